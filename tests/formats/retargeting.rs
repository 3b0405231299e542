//! Playing a clip on a humanoid of another build.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::support::*;

fn on(source: &Model, target: &Skeleton, seconds: f64) -> Character {
    played(&source.clip_for(&target.rig(), "x", &retarget()).unwrap(), seconds)
}

fn lowering_the_arm() -> Model {
    let body = Skeleton::person();
    body.model([body.turning("upper_arm.L", Vec3::Z, -90.0)])
}

#[test]
fn an_a_pose_follows_a_t_pose_whatever_its_axes() {
    let mut target = Skeleton::person();
    target.rest("upper_arm.L").rotation = turn(Vec3::Z, -45.0);
    for target in [target.clone(), target.with_odd_axes()] {
        near(direction(&on(&lowering_the_arm(), &target, 0.0), "upper_arm.L", "hand.L"), Vec3::X, 1e-3);
        near(direction(&on(&lowering_the_arm(), &target, 1.0), "upper_arm.L", "hand.L"), Vec3::NEG_Y, 1e-3);
    }
}

#[test]
fn a_limb_with_a_negative_scale_follows_too() {
    let mut target = Skeleton::person();
    target.rest("upper_arm.L").scale.x = -1.0;
    ["forearm.L", "hand.L"].iter().for_each(|joint| target.rest(joint).translation *= -1.0);
    near(direction(&on(&lowering_the_arm(), &target, 1.0), "upper_arm.L", "hand.L"), Vec3::NEG_Y, 1e-3);
}

#[test]
fn travel_scales_with_the_resting_legs() {
    let body = Skeleton::person();
    let source = body.model([body.moving("hips", [0.0, 0.0, 2.0])]);
    let small = Skeleton::person().sized(0.5);
    near(at(&on(&source, &small, 1.0), "hips"), [0.0, 0.5, 1.0], 1e-3);

    // Written over a pose that crouches on a platform.
    let (avatar, mut locals) = (Avatar::new(&small.rig()).unwrap(), small.0.iter().map(|j| j.rest).collect::<Vec<_>>());
    locals[small.index("root")].translation.y = 3.0;
    locals[small.index("shin.L")].rotation = turn(Vec3::X, 90.0);
    let clip = HumanClip::new(&Avatar::new(source.rig()).unwrap(), &source.raw_clips()[0]).unwrap();
    avatar.write_pose(&clip.pose_at(1.0), &mut locals).unwrap();
    near(locals[small.index("root")].translation + locals[small.index("hips")].translation, [0.0, 0.5, 1.0], 1e-3);
    refused(avatar.write_pose(&HumanPose::default(), &mut locals[1..]), &["joints"]);
}

#[test]
fn root_motion_scales_whether_the_root_or_the_hips_carry_it() {
    let (body, small) = (Skeleton::person(), Skeleton::person().sized(0.5).rig());
    for carrier in ["root", "hips"] {
        let settings = retarget().root_motion(RootMotionSettings::new("root"));
        let character =
            played(&body.model([body.moving(carrier, [0.0, 0.0, 2.0])]).clip_for(&small, "x", &settings).unwrap(), 1.0);
        near(character.root_motion().translation, Vec3::Z, 1e-3);
        near(at(&character, "hips"), [0.0, 0.5, 0.0], 1e-3);
    }
}

#[test]
fn unmapped_joints_keep_their_rest_pose() {
    let (body, mut target) = (Skeleton::person(), Skeleton::person());
    target.add("prop", "hand.L", [0.1, 0.0, 0.0]).add("arm_helper.L", "upper_arm.L", [0.15, 0.0, 0.0]);
    target.hang("forearm.L", "arm_helper.L", [0.15, 0.0, 0.0]);
    (target.rest("prop").rotation, target.rest("arm_helper.L").rotation) = (turn(Vec3::X, 90.0), turn(Vec3::Z, 30.0));
    let character = on(&body.model([body.turning("forearm.L", Vec3::Y, -60.0)]), &target, 1.0);
    near(direction(&character, "upper_arm.L", "forearm.L"), Vec3::X, 1e-3);
    near(direction(&character, "forearm.L", "hand.L"), [0.5, 0.0, 0.866], 1e-3);
    for name in ["prop", "arm_helper.L"] {
        let (joint, matrices) = (&target.0[target.index(name)], character.joint_matrices());
        let local = (matrices[joint.parent.unwrap()].inverse().unwrap() * matrices[target.index(name)]).to_transform();
        near(local.translation, joint.rest.translation, 1e-4);
        assert!(local.rotation.abs_diff_eq(joint.rest.rotation, 1e-3));
    }
}

#[test]
fn a_rig_that_faces_another_way_keeps_to_its_own_forward() {
    let (body, mut turned) = (Skeleton::person(), Skeleton::person());
    turned.rest("root").rotation = turn(Vec3::Y, 90.0);
    near(at(&on(&body.model([body.moving("hips", [0.0, 0.0, 2.0])]), &turned, 1.0), "hips"), [2.0, 1.0, 0.0], 1e-3);
    near(at(&on(&turned.model([turned.moving("root", [2.0, 0.0, 0.0])]), &body, 1.0), "hips"), [0.0, 1.0, 2.0], 1e-3);
}

#[test]
fn a_short_back_bends_as_far_as_a_long_one() {
    let (mut long, short) = (Skeleton::person(), Skeleton::person());
    long.add("spine2", "spine", [0.0, 0.1, 0.0]).hang("chest", "spine2", [0.0, 0.1, 0.0]);
    let source = long.model(["spine", "spine2", "chest"].map(|joint| long.turning(joint, Vec3::X, 30.0)));
    near(direction(&on(&source, &short, 1.0), "chest", "head"), Vec3::Z, 1e-3);
}

#[test]
fn feet_that_hang_from_the_root_follow_their_legs_and_lead_them() {
    let (body, mut loose) = (Skeleton::person(), Skeleton::person());
    loose.hang("foot.L", "root", [0.1, 0.1, 0.0]);
    near(at(&on(&body.model([body.turning("thigh.L", Vec3::X, -90.0)]), &loose, 1.0), "foot.L"), [0.1, 1.0, 0.9], 1e-3);
    let source = loose.model([loose.moving("foot.L", [0.0, 0.45, -0.45])]);
    near(at(&on(&source, &body, 1.0), "foot.L"), [0.1, 0.55, -0.45], 1e-3);
}

#[test]
fn a_source_that_rests_in_a_heap_is_measured_by_its_first_frame() {
    // Every bone lies along X, as some motion capture has it, and only the keys stand it up.
    let (body, mut heap) = (Skeleton::person(), Skeleton::person());
    let mut tracks = vec![];
    for side in ["L", "R"] {
        ["shin", "foot"].iter().for_each(|j| heap.rest(&format!("{j}.{side}")).translation = Vec3::Y * 0.45);
        let thigh = Target::Rotation(heap.index(&format!("thigh.{side}")));
        tracks.push(RawTrack::linear(
            thigh,
            [(0.0, turn(Vec3::X, 180.0).to_array()), (1.0, turn(Vec3::X, 90.0).to_array())],
        ));
    }
    near(at(&on(&heap.model(tracks), &body, 1.0), "foot.L"), [0.1, 1.0, 0.9], 1e-3);
}

#[test]
fn muscles_mean_the_same_on_both_sides_and_survive_a_rig() {
    let body = Skeleton::person().with_odd_axes();
    let avatar = Avatar::new(&body.rig()).unwrap();
    let (mut pose, mut locals) = (HumanPose::default(), avatar.rest_pose());
    let muscles = [
        (Part::LeftLowerArm, [90.0, 0.0, 40.0]),
        (Part::RightLowerArm, [90.0, 0.0, 40.0]),
        (Part::Head, [10.0, -20.0, 30.0]),
    ];
    muscles.iter().for_each(|&(part, [a, b, c])| pose.set_muscle(part, Muscle::degrees(a, b, c)));
    avatar.write_pose(&pose, &mut locals).unwrap();
    let mut posed = body.clone();
    posed.0.iter_mut().zip(&locals).for_each(|(joint, local)| joint.rest = *local);
    near(rest_at(&posed.rig(), "hand.L"), [0.5, 1.45, 0.25], 1e-4);
    near(rest_at(&posed.rig(), "hand.R"), [-0.5, 1.45, 0.25], 1e-4);
    let degrees = |m: Muscle| Vec3::new(m.bend, m.spread, m.twist).map(f32::to_degrees);
    for read in [avatar.read_pose(&locals).unwrap(), avatar.read_matrices(posed.rig().rest_matrices()).unwrap()] {
        muscles.iter().for_each(|&(part, wanted)| near(degrees(read.muscle(part)), wanted, 0.01));
        near(degrees(read.mirrored().muscle(Part::Head)), [10.0, 20.0, -30.0], 0.01);
    }
}

#[test]
fn a_job_reads_and_writes_muscles() {
    #[derive(Clone)]
    struct CopyArm(Avatar);
    impl Job for CopyArm {
        fn pose(&mut self, context: &mut PoseContext) {
            let mut pose = context.human_pose(&self.0);
            pose.set_muscle(Part::RightUpperArm, pose.muscle(Part::LeftUpperArm));
            context.set_human_pose(&self.0, &pose);
        }
    }
    let clip = lowering_the_arm().clip("x").unwrap();
    let node = NodeDef::job(|setup| Ok(CopyArm(Avatar::new(setup.rig())?)), [NodeDef::once(&clip)]);
    let mut character = Character::new(&GraphDef::builder(clip.rig()).build(node).unwrap());
    character.step(1.0).unwrap();
    near(at(&character, "hand.L"), [0.2, 0.9, 0.0], 1e-3);
    near(at(&character, "hand.R"), [-0.2, 0.9, 0.0], 1e-3);
}

#[test]
fn a_step_stays_a_step_and_morphs_come_along() {
    let (body, rig) =
        (Skeleton::person(), |body: Skeleton| Rig::new(body.0, vec![RawChannel::curve("smile", 0.0)]).unwrap());
    let keys = [Quat::IDENTITY, turn(Vec3::Z, 90.0), Quat::IDENTITY].map(|key| key.to_array()).concat();
    let step =
        RawTrack::new(Target::Rotation(body.index("upper_arm.L")), Interpolation::Step, vec![0.0, 0.5, 1.0], keys);
    let smile = RawTrack::linear(Target::Float(0), [(0.0, [0.0]), (1.0, [1.0])]);
    let source = Model::new(rig(body.clone()), vec![RawClip::new("x", vec![step, smile])]).unwrap();
    let clip = source.clip_for(&rig(body.sized(2.0)), "x", &retarget()).unwrap();
    near(direction(&played(&clip, 0.499), "upper_arm.L", "hand.L"), Vec3::X, 1e-3);
    near(direction(&played(&clip, 0.5), "upper_arm.L", "hand.L"), Vec3::Y, 1e-3);
    assert!((played(&clip, 0.5).floats()[0] - 0.5).abs() < 1e-4);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let (source, mut stick) = (lowering_the_arm(), Skeleton::default());
    stick.add("a", "", [0.0; 3]);
    refused(source.clip_for(&stick.rig(), "x", &retarget()), &["retarget to the rig", "LeftUpperLeg"]);
    refused(stick.model([]).clip_for(source.rig(), "x", &retarget()), &["retarget from its file"]);
    refused(source.clip_for(source.rig(), "x", &ClipSettings::new().lock_feet(true)), &["`retarget: true`"]);
    refused(source.clip_for(&Skeleton::person().sized(0.0).rig(), "x", &retarget()), &["not a humanoid"]);
}

#[test]
fn hips_keep_the_height_that_their_take_gives_them() {
    let mut capture = Skeleton::person();
    capture.0[1].parent = None;
    let hips = |from: f32| RawTrack::linear(Target::Translation(1), [(0.0, [0.0, from, 0.0]), (1.0, [0.0, 2.0, 1.0])]);
    near(at(&on(&capture.model([hips(2.0)]), &Skeleton::person(), 1.0), "hips"), [0.0, 2.0, 1.0], 1e-3);
    near(at(&on(&capture.model([hips(1.0)]), &Skeleton::person(), 1.0), "hips"), [0.0, 2.0, 1.0], 1e-3);
}
