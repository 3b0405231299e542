//! A VRM avatar's expressions, gaze, constraints and spring bones.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;
use serde_json::json;

use crate::common::gltf::Gltf;
use crate::common::vrm::{node, version_0, version_1};
use crate::support::*;

fn avatar(file: &Gltf, args: &str, input: &str) -> Character {
    let (bytes, vrma) = (file.glb(), happy_and_glancing());
    let loader =
        Loader::new().files(move |path| Ok(if path.ends_with("a.vrm") { bytes.clone() } else { vrma.clone() }));
    let text = format!(
        r#"Graph(rig: "a.vrm", clips: {{"act": (file: "a.vrma", retarget: true)}},
            params: {{"x": Float(0), "y": Float(0), "point": Vec3(0, 0, 0)}},
            root: Job(kind: "vrm", args: {{{args}}}, inputs: [{input}]))"#
    );
    Character::new(&loader.load_str(&text, "a.ron").unwrap())
}

/// A VRMA in which `happy` rises to 1, and the gaze turns 90° to the left.
fn happy_and_glancing() -> Vec<u8> {
    let mut file = version_1();
    let bones = file.json["extensions"]["VRMC_vrm"]["humanoid"].take();
    let [happy, gaze] = ["happy", "gaze"].map(|name| file.node(None, json!({"name": name})));
    file.json["extensions"] = json!({"VRMC_vrm_animation": {
        "humanoid": bones, "expressions": {"preset": {"happy": {"node": happy}}}, "lookAt": {"node": gaze},
    }});
    file.keys("sway", happy, "translation", &[(0.0, [0.0; 3]), (0.8, [1.0, 0.0, 0.0])]);
    file.keys("sway", gaze, "rotation", &[(0.0, Quat::IDENTITY.to_array()), (0.8, turn(Vec3::Y, 90.0).to_array())]);
    file.glb()
}

fn float(character: &Character, name: &str) -> f32 {
    character.floats()[character.rig().channel(name).unwrap().index()]
}

fn axis(character: &Character, joint: &str, axis: Vec3) -> Vec3 {
    character.joint_matrix(character.rig().joint(joint).unwrap()).transform_vector(axis)
}

fn run(character: &mut Character, seconds: f64, rate: f64) {
    (0..(seconds * rate).round() as usize).for_each(|_| character.step(1.0 / rate).unwrap());
}

#[test]
fn expressions_drive_morphs_and_hold_one_another_back() {
    let mut face = avatar(&version_1(), r#""expressions": {"happy": "x", "blink": 1, "aa": "y"}"#, "Rest");
    for (happy, mouth, morphs) in
        [(0.0, 0.4, [0.0, 1.0, 0.0]), (0.25, 0.6, [0.2, 0.75, 1.0]), (3.0, 0.0, [0.8, 0.0, 0.0])]
    {
        face.set("x", happy).and(face.set("y", mouth)).and(face.step(0.0)).unwrap();
        near(["smile", "shut", "open"].map(|morph| float(&face, morph)).into(), morphs, 1e-6);
    }
    let mut old = avatar(&version_0(), r#""expressions": {"happy": 0.5}"#, "Rest");
    old.step(0.0).unwrap();
    assert!((float(&old, "smile") - 0.4).abs() < 1e-6);
}

#[test]
fn an_expression_that_the_avatar_lacks_is_refused_with_the_nearest() {
    let model = Model::from_bytes(&version_1().glb()).unwrap();
    let build = |rig, job: Vrm| GraphDef::builder(rig).build(job.over(NodeDef::rest()));
    refused(build(model.rig(), Vrm::new().expression("hapy", 1.0)), &["`hapy`", "`happy`"]);
    refused(build(mannequin().rig(), Vrm::new()), &["not a VRM"]);
}

#[test]
fn a_vrma_plays_its_expressions_and_its_gaze() {
    let mut actor = avatar(&version_1(), "", r#"Once("act")"#);
    actor.step(0.4).unwrap();
    assert!((float(&actor, "smile") - 0.4).abs() < 1e-3);
    near(axis(&actor, "leftEye", Vec3::Z), turn(Vec3::Y, 10.0) * Vec3::Z, 1e-3);
}

#[test]
fn eyes_turn_by_their_own_ranges_in_both_versions() {
    for (file, forward) in [(version_1(), 1.0), (version_0(), -1.0)] {
        let (mut face, ahead) = (avatar(&file, r#""gaze": "point""#, "Rest"), Vec3::Z * forward);
        face.set("point", Vec3::new(forward, 1.6, forward)).and(face.step(0.0)).unwrap();
        near(axis(&face, "leftEye", ahead), turn(Vec3::Y, 10.0) * ahead, 1e-5);
        near(axis(&face, "rightEye", ahead), turn(Vec3::Y, 5.0) * ahead, 1e-5);
    }
}

#[test]
fn constraints_roll_copy_and_aim() {
    let mut body = avatar(&version_1(), "", r#"Once("sway")"#);
    body.step(0.8).unwrap();
    let degrees = 2.0 * 0.6_f32.asin().to_degrees();
    near(axis(&body, "cuff", Vec3::Y), turn(Vec3::X, 0.5 * degrees) * Vec3::Y, 1e-3);
    near(axis(&body, "echo", Vec3::Y), turn(Vec3::X, degrees) * Vec3::Y, 1e-3);
    near(direction(&body, "strap", "strap1"), direction(&body, "strap", "leftHand"), 1e-3);
}

#[test]
fn constraints_in_a_ring_are_left_out_with_a_warning() {
    let mut file = version_1();
    let ring = json!({"VRMC_node_constraint": {"constraint": {"rotation": {"source": node("echo")}}}});
    file.json["nodes"][node("leftHand")]["extensions"] = ring;
    let model = Model::from_bytes(&file.glb()).unwrap();
    assert!(model.warnings().iter().any(|warning| warning.to_string().contains("form a ring")));
}

#[test]
fn hair_and_its_branches_swing_alike_from_15_to_240_hz() {
    for file in [version_1(), version_0()] {
        let tips = |rate: f64, weight: f32| {
            let mut body = avatar(&file, r#""springs": "x""#, r#"Loop("sway")"#);
            body.set("x", weight).and(body.step(0.0)).unwrap();
            let next = |_| {
                run(&mut body, 1.0 / 15.0, rate);
                ["hair2", "branch1"].map(|tip| at(&body, tip))
            };
            Vec::from_iter((0..30).map(next))
        };
        let apart = |a: &[[Vec3; 2]], b: &[[Vec3; 2]], tip: usize| {
            a.iter().zip(b).map(|(a, b)| a[tip].distance(b[tip])).fold(0.0, f32::max)
        };
        let (usual, stiff) = (tips(60.0, 1.0), tips(60.0, 0.0));
        for tip in 0..2 {
            assert!(apart(&usual, &stiff, tip) > 0.03, "it swings by {}", apart(&usual, &stiff, tip));
            [15.0, 30.0, 120.0, 240.0]
                .into_iter()
                .for_each(|rate| assert!(apart(&usual, &tips(rate, 1.0), tip) < 1e-3));
        }
    }
}

#[test]
fn wind_presses_hair_against_a_collider_and_not_through_it() {
    let mut body = avatar(&version_1(), r#""wind": (0, 0, -0.4)"#, "Rest");
    let mut nearest = f32::MAX;
    for _ in 0..240 {
        body.step(1.0 / 60.0).unwrap();
        nearest = nearest.min(at(&body, "hair2").distance(at(&body, "ball")));
        assert!((at(&body, "hair1").distance(at(&body, "hair2")) - 0.2).abs() < 1e-4);
    }
    assert!((0.165..0.175).contains(&nearest), "{nearest}");
}

#[test]
fn a_reset_puts_springs_back_on_the_animation() {
    let mut body = avatar(&version_1(), r#""velocity": "point", "reset": "x""#, "Rest");
    run(&mut body, 0.1, 60.0);
    body.set("point", Vec3::X * 3.0).unwrap();
    run(&mut body, 0.2, 60.0);
    assert!(at(&body, "hair2").x < -0.1, "it trails behind");
    body.set("point", Vec3::ZERO).and(body.set("x", 1.0)).unwrap();
    run(&mut body, 1.0 / 60.0, 60.0);
    near(at(&body, "hair2"), rest_at(body.rig(), "hair2"), 1e-4);
}

#[test]
fn swinging_hair_is_saved() {
    let [mut first, mut second] = [(); 2].map(|()| avatar(&version_1(), "", r#"Loop("sway")"#));
    run(&mut first, 0.5, 60.0);
    let mut bytes = Vec::new();
    first.save_state(StateForm::Full, &mut bytes).unwrap();
    assert!(second.load_state(&bytes).is_ok());
    [&mut first, &mut second].into_iter().for_each(|body| run(body, 0.2, 60.0));
    assert_eq!(first.joint_matrices(), second.joint_matrices());
}

#[test]
fn jobs_take_forward_from_an_old_avatar_that_faces_backward() {
    let model = Model::from_bytes(&version_0().glb()).unwrap();
    let look = LookAt::new([("head", 60.0)], [1.0, 1.6, -1.0]).over(NodeDef::rest());
    let kneel = TwoBoneIk::new("leftUpperLeg", "leftLowerLeg", "leftFoot", [-0.1, 0.4, 0.0]).over(look);
    let mut body = Character::new(&GraphDef::builder(model.rig()).build(kneel).unwrap());
    body.step(0.0).unwrap();
    near(axis(&body, "head", Vec3::NEG_Z), Vec3::new(1.0, 0.0, -1.0).normalize(), 1e-4);
    assert!(at(&body, "leftLowerLeg").z < -0.3);
}
