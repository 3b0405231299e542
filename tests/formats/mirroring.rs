//! Mirroring, at import and while a graph runs.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::support::*;

const FLIP: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

fn mirror() -> ClipSettings {
    ClipSettings::new().mirror(true)
}

#[test]
fn mirrored_joints_and_skins_are_reflections() {
    let files = [
        ("humanoids/ual/AnimationLibrary_Godot_Standard.gltf", "Punch_Jab"),
        ("humanoids/mannequiny/mannequiny-0.3.0.glb", "fight_punch"),
        ("humanoids/kaykit/Knight.glb", "1H_Melee_Attack_Chop"),
        ("humanoids/quaternius/CyberpunkCharacter.glb", "CharacterArmature|Run_Left"),
        ("fbx/Male_Casual.fbx", "HumanArmature|Man_Punch"),
        ("khronos/RiggedFigure.glb", "#0"),
        ("khronos/Fox.glb", "Run"),
        ("creatures/Alpaca.glb", "AnimalArmature|Gallop"),
        ("bvh/cmu_02_01.bvh", "#0"),
    ];
    for (file, clip) in files {
        let Some(model) = shared(file) else { return };
        let [plain, mirrored] = [ClipSettings::new(), mirror()].map(|settings| {
            let (character, rig) = (played(&model.clip_for(model.rig(), clip, &settings).unwrap(), 0.25), model.rig());
            // These have no twin: a prop, and thumbs that hang from different joints of the two hands.
            let is_odd = |name: &str| name == "Weapon" || (file.ends_with("Casual.fbx") && name.starts_with("Thumb"));
            let bones = rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone && !is_odd(rig.joint_name(joint)));
            let skins = model.meshes().iter().filter(|mesh| mesh.is_skinned() && mesh.name() != "Sword");
            let skins =
                skins.flat_map(|mesh| mesh.posed_positions(character.joint_matrices(), character.floats()).unwrap());
            [bones.map(|joint| character.joint_matrix(joint).translation()).collect::<Vec<_>>(), skins.collect()]
        });
        let size = plain[0].iter().map(|joint| joint.distance(plain[0][0])).fold(0.0, f32::max);
        // Clothes and hair are not quite even.
        for (kind, allowed, stride) in [(0, 0.002, 1), (1, 0.08, 23)] {
            for point in plain[kind].iter().step_by(stride) {
                let miss = mirrored[kind].iter().map(|other| other.distance(*point * FLIP)).fold(f32::MAX, f32::min);
                assert!(miss < allowed * size, "{file}: {point} (kind {kind}) is off by {}", miss / size);
            }
        }
    }
}

#[test]
fn odd_axes_and_unnamed_joints_mirror_and_a_prop_stays_in_its_hand() {
    let mut body = Skeleton::person();
    body.add("sword", "hand.R", [-0.1, 0.0, 0.0]);
    let body = body.with_odd_axes();
    let tracks = [body.turning("upper_arm.L", Vec3::Z, 70.0), body.turning("spine", Vec3::Y, 30.0)];
    for rig in [body.clone(), body.clone().renamed(|_| String::new())] {
        let model = rig.model(tracks.clone());
        let [plain, mirrored] =
            [ClipSettings::new(), mirror()].map(|s| played(&model.clip_for(model.rig(), "x", &s).unwrap(), 0.6));
        let at = |character: &Character, name| character.joint_matrices()[body.index(name)].translation();
        near(at(&mirrored, "hand.R"), at(&plain, "hand.L") * FLIP, 1e-3);
        near(at(&mirrored, "head"), at(&plain, "head") * FLIP, 1e-3);
        assert!((at(&mirrored, "sword").distance(at(&mirrored, "hand.R")) - 0.1).abs() < 1e-4);
    }
}

/// Sidesteps 2 m to the left while it turns left, and winks.
fn sidestep() -> Model {
    let body = Skeleton::person();
    let wink = RawTrack::linear(Target::Float(0), [(0.0, [1.0])]);
    let tracks = vec![
        body.moving("root", [2.0, 0.0, 0.0]),
        body.turning("root", Vec3::Y, 30.0),
        body.turning("forearm.L", Vec3::Z, 90.0),
        wink,
    ];
    let rig = Rig::new(body.0, ["blinkLeft", "blinkRight"].map(|name| RawChannel::curve(name, 0.0)).into()).unwrap();
    Model::new(rig, vec![RawClip::new("x", tracks)]).unwrap()
}

#[track_caller]
fn check_sidestep(character: &Character) {
    near(character.root_motion().translation, [-2.0, 0.0, 0.0], 1e-3);
    assert!((character.root_motion().yaw.to_degrees() + 30.0).abs() < 0.01);
    near(at(character, "hand.R"), [-0.5, 1.7, 0.0], 1e-3);
    assert_eq!(character.floats(), [0.0, 1.0]);
}

fn travelling() -> ClipSettings {
    ClipSettings::new().root_motion(RootMotionSettings::new("root"))
}

#[test]
fn root_motion_and_morphs_are_mirrored_at_import_and_at_run_time() {
    let model = sidestep();
    check_sidestep(&played(&model.clip_for(model.rig(), "x", &travelling().mirror(true)).unwrap(), 1.0));
    let clip = model.clip_for(model.rig(), "x", &travelling()).unwrap();
    let mut character =
        Character::new(&GraphDef::builder(model.rig()).build(NodeDef::once(&clip).mirrored("true", 0.2)).unwrap());
    character.step(1.0).unwrap();
    check_sidestep(&character);
}

#[test]
fn marker_sides_are_mirrored_so_that_a_blend_keeps_in_step() {
    let graph = r#"Graph(rig: "assets/mannequin.glb",
        clips: {
            "walk": (markers: [(0.0, "left"), (0.5, "right")]),
            "other": (clip: "walk", mirror: true, markers: [(0.0, "left"), (0.5, "right")]),
        },
        root: Blend1D(by: 0.5, points: [(0, Loop("walk")), (1, Loop("other"))]))"#;
    let mut character = Character::new(&Loader::new().load_str(graph, "g.ron").unwrap());
    character.step(0.05).unwrap();
    near(at(&character, "foot.L"), at(&played(&mannequin().clip("walk").unwrap(), 0.05), "foot.L"), 0.01);
}

#[test]
fn a_parameter_mirrors_a_subtree_over_its_fade_at_any_step_size() {
    let graph = r#"Graph(rig: "assets/mannequin.glb", params: {"flip": Bool(false)},
        root: Mirror(by: "flip", fade: 0.1, input: Once("punch")))"#;
    let graph = Loader::new().load_str(graph, "g.ron").unwrap();
    let run = |steps: &[f64]| {
        let mut character = Character::new(&graph);
        character.step(0.1).unwrap();
        character.set("flip", true).unwrap();
        steps.iter().for_each(|&dt| character.step(dt).unwrap());
        at(&character, "hand.R")
    };
    let plain = |seconds, joint| at(&played(&mannequin().clip("punch").unwrap(), seconds), joint);
    near(run(&[0.0]), plain(0.1, "hand.R"), 1e-4);
    near(run(&[0.15]), plain(0.25, "hand.L") * FLIP, 1e-3);
    near(run(&[0.05]), run(&[0.01; 5]), 1e-4);
    assert!(
        run(&[0.05]).distance(plain(0.15, "hand.R")).min(run(&[0.05]).distance(plain(0.15, "hand.L") * FLIP)) > 0.05
    );
    refused(
        Loader::new().load_str(
            r#"Graph(rig: "assets/mannequin.glb", root: Mirror(by: "true", fade: -1, input: Rest))"#,
            "g.ron",
        ),
        &["`fade`"],
    );
}
