//! The built-in jobs, and batching.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::common::probe::{Probe, character, try_def, turn};
use crate::common::{near, refused};

/// `top` holds a chain `j0`, `j1`.. with these local transforms.
fn chain(top: Transform, joints: &[Transform]) -> Rig {
    let below = joints.iter().enumerate().map(|(index, &rest)| RawJoint::new(format!("j{index}"), Some(index), rest));
    Rig::new(
        [RawJoint::new("top", None, top)].into_iter().chain(below).collect(),
        vec![RawChannel::curve("bulge", 0.0)],
    )
    .unwrap()
}

fn bone(x: f32, rotation: Quat) -> Transform {
    Transform::new([x, 0.0, 0.0], rotation, Vec3::ONE)
}

fn scaled(scale: [f32; 3]) -> Transform {
    Transform::new(Vec3::ZERO, Quat::IDENTITY, scale)
}

fn arm(top: Transform, length: f32, elbow: Quat) -> Rig {
    chain(top, &[Transform::IDENTITY, bone(length, elbow), bone(length, Quat::IDENTITY)])
}

fn posed(rig: &Rig, node: NodeDef) -> Character {
    let def = GraphDef::builder(rig).param("at", ParamDef::Vec3(0.0, 0.0, 0.0)).build(node).unwrap();
    let mut character = Character::new(&def);
    character.run(1, 0.1);
    character
}

fn reach(rig: &Rig, target: Vec3, change: impl FnOnce(TwoBoneIk) -> TwoBoneIk) -> Character {
    posed(rig, change(TwoBoneIk::new("j0", "j1", "j2", target)).over(NodeDef::rest()))
}

fn reached(character: &Character) -> bool {
    character.job_state::<IkState>(character.root()).unwrap().reached
}

fn holding(rig: &Rig, joint: usize, rotation: Quat) -> NodeDef {
    let raw = RawClip::new("hold", vec![RawTrack::linear(Target::Rotation(joint), [(0.0, rotation.to_array())])]);
    NodeDef::once(&Clip::new(rig, &raw, &ClipSettings::new()).unwrap())
}

#[test]
fn ik_reaches_under_any_scale_and_keeps_bone_lengths() {
    let doubled = reach(&arm(scaled([2.0; 3]), 1.0, Quat::IDENTITY), Vec3::X * 3.0, |ik| ik);
    near(doubled.at("j2").to_array(), [3.0, 0.0, 0.0], 1e-4);
    near([doubled.at("j1").length(), doubled.at("j1").distance(doubled.at("j2"))], [2.0, 2.0], 1e-4);
    let mirrored = reach(&arm(scaled([-2.0, 0.5, 3.0]), 1.0, turn(Vec3::Z, 10.0)), Vec3::new(-1.0, 0.4, 2.0), |ik| ik);
    near(mirrored.at("j2").to_array(), [-1.0, 0.4, 2.0], 1e-4);
}

#[test]
fn the_upper_arm_rolls_with_the_pole_and_the_elbow_stays_a_hinge() {
    for pole in [Vec3::Y, Vec3::Z, -Vec3::Y] {
        let character =
            reach(&arm(Transform::IDENTITY, 1.0, turn(Vec3::Z, 20.0)), Vec3::X * 2f32.sqrt(), |ik| ik.pole(pole));
        near(character.at("j1").to_array(), ((Vec3::X + pole) * 0.5f32.sqrt()).to_array(), 1e-4);
        character.faces("j1", character.rotation("j0") * turn(Vec3::Z, 90.0));
    }
}

#[test]
fn elbows_with_any_hinge_reach_and_say_whether_they_did() {
    for hinge in [Vec3::Z, -Vec3::Y] {
        let rig = arm(Transform::IDENTITY, 0.3, turn(hinge, 5.0));
        let (close, far) = (reach(&rig, Vec3::new(-0.4, 0.0, 0.0), |ik| ik), reach(&rig, Vec3::Y, |ik| ik));
        near([close.at("j2").to_array(), far.at("j2").to_array()].concat(), [-0.4, 0.0, 0.0, 0.0, 0.6, 0.0], 1e-4);
        assert!(reached(&close) && !reached(&far));
    }
}

#[test]
fn ik_passes_over_twist_bones_and_sets_the_tips_rotation() {
    let twist = bone(0.5, turn(Vec3::X, 40.0));
    let rig = chain(
        bone(1.0, turn(Vec3::Y, 30.0)),
        &[Transform::IDENTITY, twist, bone(0.5, turn(Vec3::Z, 30.0)), twist, twist],
    );
    let (ik, wanted) = (TwoBoneIk::new("j0", "j2", "j4", [1.5, 1.0, 0.2]), turn(Vec3::ONE.normalize(), 170.0));
    let ik = ik.rotation(wanted.to_scaled_axis());
    let character = posed(&rig, ik.over(NodeDef::rest()));
    near(character.at("j4").to_array(), [1.5, 1.0, 0.2], 1e-4);
    character.faces("j4", wanted);
}

#[test]
fn a_soft_limb_straightens_gradually() {
    let rig = arm(Transform::IDENTITY, 1.0, turn(Vec3::Z, 20.0));
    let reaches = [1.5, 1.8, 2.0, 100.0].map(|distance| reach(&rig, Vec3::X * distance, |ik| ik.soft(0.1)).at("j2").x);
    near(reaches, [1.5, 1.8, 1.9, 2.0], 1e-3);
}

#[test]
fn degenerate_limbs_and_targets_stay_finite() {
    for (top, length) in [(1.0, 1.0), (1.0, 0.0), (0.0, 1.0)] {
        for target in [Vec3::ZERO, Vec3::X, -Vec3::X * 2.0, Vec3::splat(1e30)] {
            for pole in [None, Some(Vec3::ZERO), Some(target)] {
                let character = reach(&arm(scaled([top; 3]), length, Quat::IDENTITY), target, |ik| {
                    pole.into_iter().fold(ik, TwoBoneIk::pole)
                });
                assert!(character.joint_matrices().iter().all(JointMatrix::is_finite));
                if top * length == 1.0 && target.y == 0.0 {
                    near(character.at("j2").to_array(), target.to_array(), 1e-4);
                }
            }
        }
    }
}

#[test]
fn neighbours_and_simd_levels_change_no_bit_of_a_batch_job() {
    let rig = arm(bone(0.1, turn(Vec3::Y, 30.0)), 1.0, turn(Vec3::Z, 20.0));
    let ik = |input| TwoBoneIk::new("j0", "j1", "j2", "at").over(input);
    let kinds = [ik(NodeDef::rest()), ik(LookAt::new([("j0", 20.0)], "at").over(ik(NodeDef::rest()))), NodeDef::rest()]
        .map(|node| posed(&rig, node));
    let mut dice = fastrand::Rng::with_seed(1);
    let mut alone: Vec<_> = (0..45).map(|_| kinds[dice.usize(..3)].clone()).collect();
    alone.iter_mut().for_each(|one| one.set("at", [(); 3].map(|()| dice.f32() * 2.0)).unwrap());
    let hashes = |characters: &[Character]| characters.iter().map(Character::pose_hash).collect::<Vec<_>>();
    let crowds = SimdLevel::available().into_iter().map(|level| {
        let mut crowd = alone.clone();
        Scheduler::new().with_simd(level).step_characters(&mut crowd, 0.1).unwrap();
        hashes(&crowd)
    });
    let crowds: Vec<_> = crowds.collect();
    alone.iter_mut().for_each(|one| one.step(0.1).unwrap());
    assert!(crowds.iter().all(|crowd| *crowd == hashes(&alone)));
}

#[test]
fn a_panic_in_a_batch_switches_off_only_the_character_that_caused_it() {
    struct Lift(Joint);
    impl BatchJob for Lift {
        type State = f32;
        fn pose(&self, batch: &mut Batch<f32>) {
            let height = batch.read(|&height| (assert!(height >= 0.0, "below ground"), height).1);
            batch.set_local_translation(self.0, LaneVec3::from(Vec3::Y).scale(height));
        }
    }
    let node = NodeDef::batch_job(|setup| Ok(Lift(setup.joint("top")?)), NodeDef::rest());
    let mut crowd = vec![posed(&chain(Transform::IDENTITY, &[]), node); 4];
    for (one, height) in crowd.iter_mut().zip([1.0, -1.0, 2.0, 3.0]) {
        *one.job_state_mut::<f32>(one.root()).unwrap() = height;
    }
    refused(Scheduler::new().step_characters(&mut crowd, 0.1), &["below ground"]);
    assert_eq!(crowd.iter().map(|one| one.at("top").y).collect::<Vec<_>>(), [1.0, 0.0, 2.0, 3.0]);
}

#[test]
fn look_at_shares_the_turn_and_stops_at_its_limits() {
    let rig = chain(scaled([100.0; 3]), &[Transform::IDENTITY; 2]);
    let look = |degrees| {
        posed(&rig, LookAt::new([("j0", 20.0), ("j1", 60.0)], turn(Vec3::Y, degrees) * Vec3::Z).over(NodeDef::rest()))
    };
    for (degrees, first, whole) in [(40.0, 10.0, 40.0), (-150.0, -20.0, -80.0)] {
        look(degrees).faces("j0", turn(Vec3::Y, first));
        look(degrees).faces("j1", turn(Vec3::Y, whole));
    }
}

#[test]
fn a_long_chain_reaches_even_along_its_own_line() {
    let rig = chain(scaled([0.5; 3]), &[bone(1.0, Quat::IDENTITY); 6]);
    for [target, tip] in [[[1.0, 1.0, 0.5]; 2], [[2.0, 0.0, 0.0]; 2], [[0.5, 9.0, 0.0], [0.5, 2.5, 0.0]]] {
        let character = posed(&rig, ChainIk::new("j0", "j5", target).over(NodeDef::rest()));
        near(character.at("j5").to_array(), tip, 2e-3);
        near([character.at("j2").distance(character.at("j3"))], [0.5], 1e-5);
    }
}

#[test]
fn feet_land_on_ground_given_after_the_advance() {
    let foot = |side| {
        format!(r#"(root: "thigh.{side}", mid: "shin.{side}", tip: "foot.{side}", ground: "{side}", normal: "up")"#)
    };
    let text = format!(
        r#"Graph(rig: "assets/mannequin.glb", params: {{"L": Vec3(0, 0, 0), "R": Vec3(0, 0, 0), "up": Vec3(0, 1, 0)}},
        root: Job(kind: "plant_feet", args: {{"pelvis": "hips", "feet": [{}, {}]}}, inputs: [Loop("idle")]))"#,
        foot("L"),
        foot("R")
    );
    let mut level = Character::new(&Loader::new().load_str(&text, "feet.ron").unwrap());
    level.advance(0.5).unwrap();
    let (mut stairs, mut slope) = (level.clone(), level.clone());
    stairs
        .set("L", Vec3::Y * 0.1)
        .and(stairs.set("R", Vec3::Y * -0.2))
        .and(slope.set("up", turn(Vec3::Z, 20.0) * Vec3::Y))
        .unwrap();
    [&mut level, &mut stairs, &mut slope].into_iter().for_each(|one| one.pose().unwrap());
    near(["foot.L", "foot.R", "hips"].map(|joint| (stairs.at(joint) - level.at(joint)).y), [0.1, -0.2, -0.2], 1e-4);
    near([(slope.at("foot.L") - level.at("foot.L")).y], [level.at("foot.L").x * 20f32.to_radians().tan()], 1e-4);
    slope.faces("foot.L", turn(Vec3::Z, 20.0) * level.rotation("foot.L"));
    let feet = stairs.job_state::<FeetState>(stairs.root()).unwrap();
    assert_eq!([0, 1, 2].map(|foot| feet.reached(foot)), [Some(true), Some(true), None]);
    near(feet.animated_position(1).unwrap().to_array(), level.at("foot.R").to_array(), 1e-4);
}

#[test]
fn feet_that_remember_still_have_a_feet_state_and_go_by_their_kind() {
    let foot = Foot::new("thigh.L", "shin.L", "foot.L", [0.0, 0.1, 0.0]);
    let feet = PlantFeet::new("hips", [foot]).smoothing(0.1).over(NodeDef::rest());
    let model = Model::load("assets/mannequin.glb").unwrap();
    let mut character = Character::new(&GraphDef::builder(model.rig()).build(feet).unwrap());
    character.step(0.1).unwrap();
    let root = character.root();
    assert_eq!(character.job_state::<FeetState>(root).unwrap().reached(0), Some(true));
    assert_eq!(character.job_state::<SureFeetState>(root).unwrap().is_locked(0), Some(false));
    assert!(character.report().to_string().contains("plant_feet"), "{}", character.report());
}

#[test]
fn a_twist_joint_takes_its_share_and_the_hand_stays_put() {
    let (rig, hand) = (arm(scaled([3.0; 3]), 1.0, Quat::IDENTITY), turn(Vec3::Z, 30.0) * turn(Vec3::X, 120.0));
    let character = posed(&rig, Twist::new("j2", [("j1", 0.5)]).over(holding(&rig, 3, hand)));
    character.faces("j1", turn(Vec3::X, 60.0));
    character.faces("j2", hand);
    near(character.at("j2").to_array(), [6.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_corrective_follows_the_angle_from_rest() {
    let rig = arm(Transform::IDENTITY, 1.0, turn(Vec3::Z, 10.0));
    let bulge = |degrees, axis: Option<[f32; 3]>| {
        let corrective = axis.into_iter().fold(Corrective::new("j1", "bulge", (20.0, 100.0)), Corrective::axis);
        posed(&rig, corrective.over(holding(&rig, 2, turn(Vec3::Z, degrees)))).floats()[0]
    };
    near(
        [bulge(50.0, None), bulge(-50.0, None), bulge(-50.0, Some([0.0, 0.0, 1.0])), bulge(170.0, None)],
        [0.25, 0.5, 0.0, 1.0],
        1e-5,
    );
}

#[test]
fn a_spring_trails_a_sudden_start_and_settles() {
    let spring = Spring::new("j0", "j2").velocity("at");
    let mut character = posed(&arm(scaled([0.5; 3]), 1.0, Quat::IDENTITY), spring.over(NodeDef::rest()));
    character.set("at", Vec3::Z * 2.0).unwrap();
    character.run(6, 1.0 / 60.0);
    assert!(character.at("j2").z < -0.05);
    near([character.at("j1").length(), character.at("j1").distance(character.at("j2"))], [0.5, 0.5], 1e-5);
    character.run(20, 0.5);
    near(character.at("j2").to_array(), [1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn files_name_every_built_in_job_and_locate_their_mistakes() {
    for (kind, args) in [
        ("look_at", "'joints': [('spine', 30), ('arm', 60)], 'target': (1, 1, 1), 'weight': 'v + 1'"),
        ("chain_ik", "'root': 'spine', 'tip': 'arm', 'target': (1, 0, 0)"),
        ("twist", "'source': 'finger', 'joints': [('arm', 0.5)], 'axis': (0, 1, 0)"),
        ("corrective", "'joint': 'finger', 'channel': 'smile', 'degrees': (0, 90)"),
        ("spring", "'root': 'spine', 'tip': 'arm', 'force': (9, 0, 0)"),
    ] {
        let mut pair =
            [format!("Job(kind: '{kind}', args: {{{args}}}, inputs: [Loop('finger60')])"), "Loop('finger60')".into()]
                .map(|root| character(&format!("root: {root}")));
        let [with, without] = pair.each_mut().map(|one| {
            (
                one.run(1, 0.1),
                one.joint_matrices()
                    .iter()
                    .flat_map(JointMatrix::to_cols_array)
                    .chain(one.floats().to_vec())
                    .sum::<f32>(),
            )
                .1
        });
        assert!((with - without).abs() > 1e-3, "{kind}");
    }
    let ik = |fields| try_def(&format!("root: TwoBoneIk(root: 'spine', {fields}, input: Rest)"));
    refused(ik("mid: 'finger', tip: 'arm', target: (0, 0, 0)"), &["test.ron:3:", "`arm` is not below `finger`"]);
    refused(ik("mid: 'arm', tip: 'finger', target: 'v'"), &["test.ron:3:", "Vec3"]);
    refused(ik("mid: 'arm', tip: 'finger', target: (0, NaN, 0)"), &["test.ron:3:", "finite"]);
    refused(ik("mid: 'arm', tip: 'finger', target: (0, 0)"), &["test.ron:3:", "(x, y, z)"]);
}

#[test]
fn a_batch_that_panics_after_writing_is_applied_once_to_the_others() {
    #[derive(Clone, Default)]
    struct Visits {
        count: f32,
        is_faulty: bool,
    }
    struct Nudge(Joint);
    impl BatchJob for Nudge {
        type State = Visits;
        fn pose(&self, batch: &mut Batch<Visits>) {
            // Both writes build on what is there, so a second run over the first's result would show.
            for _ in 0..2 {
                batch.set_local_translation(self.0, batch.local(self.0).translation + LaneVec3::from(Vec3::Y));
            }
            batch.write(batch.read(|visits| visits.count), |visits, count| visits.count = count + 1.0);
            batch.read(|visits| if visits.is_faulty { panic!("too late") } else { 0.0 });
        }
    }
    let node = NodeDef::batch_job(|setup| Ok(Nudge(setup.joint("top")?)), NodeDef::rest());
    let def = GraphDef::builder(&chain(Transform::IDENTITY, &[])).build(node).unwrap();
    // Eleven characters make a full batch and a short one.
    for faulty in [&[0][..], &[7], &[3, 4, 10]] {
        let mut crowd = vec![Character::new(&def); 11];
        for &index in faulty {
            crowd[index].job_state_mut::<Visits>(Character::new(&def).root()).unwrap().is_faulty = true;
        }
        refused(Scheduler::new().step_characters(&mut crowd, 0.1), &["too late"]);
        for (index, one) in crowd.iter().enumerate().filter(|(index, _)| !faulty.contains(index)) {
            let visits = one.job_state::<Visits>(one.root()).unwrap().count;
            assert_eq!((one.at("top").y, visits), (2.0, 1.0), "{index} beside {faulty:?}");
        }
        assert!(faulty.iter().all(|&index| crowd[index].at("top").y == 0.0));
    }
}

/// A graph on the mannequin. `'` stands for `"`.
fn on_mannequin(fields: &str) -> GraphDef {
    let text = format!("Graph(rig: 'mannequin.glb', {fields})").replace('\'', "\"");
    Loader::new().load_str(&text, "assets/test.ron").unwrap()
}

#[test]
fn a_spring_swings_on_through_edits_between_advance_and_pose() {
    let mix = "Named(name: 'mix', input: Mixer([(1, Loop('wave')), (0, Named(name: 'spare', input: Loop('idle')))]))";
    let def = on_mannequin(&format!(
        "root: Job(kind: 'spring', args: (root: 'upper_arm.R', tip: 'hand.R'), inputs: [{mix}])"
    ));
    let hand_path = |def: &GraphDef, edit: fn(&mut Character) -> Result<()>| {
        let mut character = Character::new(def);
        let frame = |_| {
            character.advance(0.02).and_then(|()| edit(&mut character)).and_then(|()| character.pose()).unwrap();
            character.at("hand.R").to_array()
        };
        (0..50).flat_map(frame).collect::<Vec<_>>()
    };
    let (sprung, stiff) = (hand_path(&def, |_| Ok(())), hand_path(&on_mannequin(&format!("root: {mix}")), |_| Ok(())));
    assert!(sprung.iter().zip(&stiff).any(|(sprung, stiff)| (sprung - stiff).abs() > 0.02));
    near(hand_path(&def, |character| character.restart("spare", 0.5)), &sprung, 1e-5);
    near(hand_path(&def, |character| character.set_weight("spare", 0)), &sprung, 1e-5);
    let reconnect =
        |character: &mut Character| character.disconnect("spare").and_then(|()| character.connect("mix", "spare", 0));
    near(hand_path(&def, reconnect), &sprung, 1e-5);
}

#[test]
fn a_checksum_leaves_out_a_parameter_only_while_nothing_but_posing_reads_it() {
    for (speed, is_left_out) in [("1", true), ("'1 + at.x'", false)] {
        let def = on_mannequin(&format!(
            "params: {{'at': Vec3(0, 1, 1)}}, root: Job(kind: 'look_at', args: (joints: [('head', 80)], target: 'at'),
                inputs: [Speed(by: {speed}, input: Loop('idle'))])"
        ));
        let [left, right] = [0.5, -0.5].map(|x| {
            let mut character = Character::new(&def);
            character.advance(0.1).and_then(|()| character.set("at", [x, 1.0, 1.0])).unwrap();
            character.pose().unwrap();
            character
        });
        assert_ne!(left.pose_hash(), right.pose_hash());
        assert_eq!(left.checksum() == right.checksum(), is_left_out);
    }
}
