//! Sampling and clocks.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::common::probe::{Probe, character, turn};
use crate::common::{near, refused};

fn three_joints() -> Rig {
    Rig::new(["x", "y", "z"].map(|name| RawJoint::new(name, None, Transform::IDENTITY)).into(), vec![]).unwrap()
}

fn along_x(joint: usize, keys: &[(f32, f32)]) -> RawTrack {
    RawTrack::linear(Target::Translation(joint), keys.iter().map(|&(time, x)| (time, [x, 0.0, 0.0])))
}

fn once(rig: &Rig, tracks: Vec<RawTrack>) -> Character {
    once_with(rig, tracks, &ClipSettings::new())
}

fn once_with(rig: &Rig, tracks: Vec<RawTrack>, settings: &ClipSettings) -> Character {
    let clip = Clip::new(rig, &RawClip::new("clip", tracks), settings).unwrap();
    Character::new(&GraphDef::builder(rig).build(NodeDef::once(&clip)).unwrap())
}

fn sample(character: &mut Character, seconds: f64) -> &Character {
    character.seek(character.root(), seconds).unwrap();
    character.step(0.0).unwrap();
    character
}

#[test]
fn a_one_shot_ends_exactly_on_its_last_key() {
    for (steps, dt) in [(70, 0.016), (4, 0.3), (1, 5.0), (1, 1.0)] {
        let mut character = once(&three_joints(), vec![along_x(0, &[(0.0, 0.0), (0.9, 9.0), (1.0, 20.0)])]);
        character.run(steps, dt);
        assert_eq!(character.at("x").x, 20.0);
    }
}

#[test]
fn a_one_shot_that_lands_on_its_end_never_wraps() {
    let mut character = once(&three_joints(), vec![along_x(0, &[(0.0, 0.0), (1.0, 10.0)])]);
    let seen = [(); 8].map(|()| (character.run(1, 0.25), character.at("x").x).1);
    assert_eq!(seen, [2.5, 5.0, 7.5, 10.0, 10.0, 10.0, 10.0, 10.0]);
}

#[test]
fn tracks_of_one_key_all_apply() {
    for last in [&[(0.0, 3.0)][..], &[(0.0, 3.0), (0.5, 3.0), (1.0, 9.0)]] {
        let mut character =
            once(&three_joints(), vec![along_x(0, &[(0.0, 1.0)]), along_x(1, &[(0.0, 2.0)]), along_x(2, last)]);
        for seconds in [0.0, 0.5] {
            assert_eq!(["x", "y", "z"].map(|joint| sample(&mut character, seconds).at(joint).x), [1.0, 2.0, 3.0]);
        }
    }
}

#[test]
fn a_looping_pose_stays_finite() {
    let mut character = character("root: Loop('pose')");
    character.run(10, 0.016);
    character.weighs(&[("pose", 1.0)]);
    assert_eq!(character.clip_seconds(character.root()).unwrap(), 0.0);
}

#[test]
fn a_step_changes_exactly_at_its_key_beside_smooth_tracks() {
    let mut steps = along_x(0, &[(0.0, 1.0), (0.1, 2.0), (0.7123, 3.0)]);
    steps.interpolation = Interpolation::Step;
    let mut character = once(&three_joints(), vec![steps, along_x(1, &[(0.0, 0.0), (1.0, 1.0)])]);
    for (seconds, want) in [(0.09999, 1.0), (0.1, 2.0), (0.71229, 2.0), (0.7123, 3.0), (1.0, 3.0)] {
        let posed = sample(&mut character, seconds);
        near([posed.at("x").x, posed.at("y").x], [want, seconds as f32], 1e-6);
    }
}

#[test]
fn tracks_with_unrelated_key_times_stay_exact_and_small() {
    let joints: Vec<_> = (0..64).map(|index| RawJoint::new(format!("j{index}"), None, Transform::IDENTITY)).collect();
    let (rig, mut dice) = (Rig::new(joints, vec![]).unwrap(), fastrand::Rng::with_seed(3));
    let mut keys = || (0..100).map(|key| (key as f32 + dice.f32(), dice.f32())).collect::<Vec<_>>();
    let keys: Vec<_> = (0..64).map(|_| keys()).collect();
    let tracks: Vec<_> = keys.iter().enumerate().map(|(joint, keys)| along_x(joint, keys)).collect();
    let clip = Clip::new(&rig, &RawClip::new("clip", tracks.clone()), &ClipSettings::new()).unwrap();
    assert!(clip.bytes() < 4 * 64 * 100 * 16, "{} bytes", clip.bytes());
    let mut character = once(&rig, tracks);
    for joint in [0, 31, 63] {
        let (time, x) = keys[joint][50];
        near([sample(&mut character, time.into()).at(&format!("j{joint}")).x], [x], 1e-4);
    }
}

#[test]
fn a_key_far_in_the_future_costs_nothing() {
    let turning =
        RawTrack::linear(Target::Rotation(0), [(0.0, Quat::IDENTITY.to_array()), (1e9, turn(Vec3::Y, 90.0).into())]);
    let (rig, raw, mut limits) = (three_joints(), RawClip::new("far", vec![turning]), playgraph::Limits::default());
    refused(Clip::new(&rig, &raw, &ClipSettings::new()), &["`far`", "`Limits::clip_seconds`"]);
    limits.clip_seconds = f64::INFINITY;
    let clip = Clip::new(&rig, &raw, &ClipSettings::new().limits(limits)).unwrap();
    let mut character = Character::new(&GraphDef::builder(&rig).build(NodeDef::once(&clip)).unwrap());
    sample(&mut character, 0.25e9).faces("x", turn(Vec3::Y, 22.5));
}

#[test]
fn malformed_tracks_are_refused_by_name() {
    let build = |track| Clip::new(&three_joints(), &RawClip::new("jog", vec![track]), &ClipSettings::new());
    refused(build(along_x(1, &[(1.0, 0.0), (0.5, 0.0)])), &["jog", "`y`", "back in time at key 1"]);
    refused(build(along_x(1, &[(0.0, 0.0), (1.0, f32::NAN)])), &["not finite, at key 1"]);
    refused(build(along_x(7, &[(0.0, 0.0)])), &["lacks"]);
    refused(build(RawTrack::linear(Target::Rotation(0), [(0.0, [0.0; 3])])), &["needs 4"]);
    let ring = [1, 0].map(|parent| RawJoint::new("ring", Some(parent), Transform::IDENTITY));
    refused(Rig::new(ring.into(), vec![]), &["cycle"]);
}

#[test]
fn a_clip_reverses_pauses_and_seeks_from_where_it_is() {
    let mut character = character("clips: {'a': (events: [(0.6, 'x')])}, root: Named(name: 'clip', input: Loop('a'))");
    character.run(1, 0.5);
    character.set_speed("clip", -2).unwrap();
    character.run(1, 0.125);
    character.set_paused("clip", true).unwrap();
    character.run(3, 0.125);
    near([character.time("a")], [0.25], 1e-6);
    character.seek("clip", 1.75).unwrap();
    assert!(character.run(1, 0.0).is_empty());
    character.set_paused("clip", false).unwrap();
    assert_eq!(character.run(1, 0.125), ["clip x"]);
    near([character.time("a")], [0.5], 1e-6);
}

#[test]
fn a_long_step_of_a_ping_pong_or_a_reversed_loop_lands_right() {
    for (root, seconds, want) in
        [("PingPong('a')", 7.25, 0.75), ("PingPong('a')", 8.25, 0.25), ("Speed(by: -1, input: Loop('a'))", 5.25, 0.75)]
    {
        let mut character = character(&format!("root: {root}"));
        character.run(1, seconds);
        near([character.time("a")], [want], 1e-6);
    }
}

#[test]
fn a_refused_step_or_value_changes_nothing() {
    let mut character = character("root: Mixer([('v', Loop('a'))])");
    character.set("v", 1.0).unwrap();
    character.run(1, 0.25);
    for dt in [-0.1, f64::NAN, f64::INFINITY, 3601.0] {
        refused(character.step(dt), &["`dt`"]);
    }
    refused(character.set("v", f32::NAN), &["`v`", "finite"]);
    refused(character.set("v", true), &["Float", "bool"]);
    character.run(1, 0.25);
    near([character.weight("a"), character.time("a")], [1.0, 0.5], 1e-6);
}

#[test]
fn a_huge_speed_returns() {
    let mut character = character(
        "clips: {'a': (events: [(0.5, 'x')], windows: [(0.1, 0.2, 'w')])}, root: Speed(by: 1e30, input: Loop('a'))",
    );
    assert!(character.run(1, 3600.0).len() <= 100_002);
    assert!(character.joint_matrices().iter().all(JointMatrix::is_finite));
}

#[test]
fn a_clip_that_slows_from_a_huge_speed_stays_within_its_length() {
    let mut character = character("clips: {'c': (events: [(0, 'e')])}, root: Speed(by: 'v', input: Loop('c'))");
    character.set("v", 1e6).unwrap();
    character.run(1, 1e-7);
    character.set("v", 1.0).unwrap();
    for step in 1..30 {
        character.run(1, 0.07);
        let seconds = character.clip_weights().next().unwrap().seconds;
        // The short step moved it by 0.1 s, which is within an instant of the next pass. It waits there.
        near([seconds as f32], [(0.07 * step as f32 - 0.4).max(0.0) % 0.5], 1e-4);
    }
}
