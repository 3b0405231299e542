//! From a raw take to a clip: cuts, where the body starts, seams, loops and footsteps.

use std::f32::consts::TAU;

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::support::*;

/// Ten seconds at 30 Hz, from the hips' place and turn and the left thigh's swing in degrees. The right one opposes it.
fn take(frame: impl Fn(f32) -> (Vec3, Quat, f32)) -> Model {
    let body = Skeleton::person();
    let frames = Vec::from_iter((0..=300).map(|key| (key as f32 / 30.0, frame(key as f32 / 30.0))));
    let (hips, keys) = (body.index("hips"), || frames.iter().copied());
    let swing = |name, sign: f32| {
        let keys = keys().map(|(time, (.., swing))| (time, turn(Vec3::X, sign * swing).to_array()));
        RawTrack::linear(Target::Rotation(body.index(name)), keys)
    };
    body.model([
        RawTrack::linear(Target::Translation(hips), keys().map(|(time, (at, ..))| (time, at.to_array()))),
        RawTrack::linear(Target::Rotation(hips), keys().map(|(time, (_, turn, _))| (time, turn.to_array()))),
        swing("thigh.L", 1.0),
        swing("thigh.R", -1.0),
    ])
}

/// From (3, 2), facing +X and sliding along -Z at 1 m/s, with a stride of 1.2 s.
fn sidestep() -> Model {
    take(|time| (Vec3::new(3.0, 1.0, 2.0 - time), turn(Vec3::Y, 90.0), 25.0 * (time / 1.2 * TAU).sin()))
}

fn hips() -> RootMotionSettings {
    RootMotionSettings::new("hips")
}

fn cut(model: &Model, settings: ClipSettings) -> Clip {
    model.clip_for(model.rig(), "x", &settings).unwrap()
}

fn left(character: &Character) -> Vec3 {
    direction(character, "thigh.R", "thigh.L")
}

#[test]
fn a_cut_stands_where_the_whole_take_does() {
    let walker = played(&cut(&sidestep(), ClipSettings::new().range(6.0, 8.0).root_motion(hips())), 1.0);
    near(at(&walker, "hips"), [3.0, 1.0, 2.0], 1e-3);
    near(walker.root_motion().translation, [0.0, 0.0, -1.0], 1e-3);
}

#[test]
fn start_centres_the_body_and_turns_it_or_its_travel_forward() {
    for (settings, height, across, travel) in [
        (hips().start(Start::Body), 1.0, Vec3::X, Vec3::X),
        (hips().start(Start::Travel), 1.0, Vec3::Z, Vec3::Z),
        (hips().start(Start::Body).heading(90.0).floor(0.1), 0.9, Vec3::NEG_Z, Vec3::NEG_Z),
    ] {
        let clip = cut(&sidestep(), ClipSettings::new().range(6.0, 8.0).root_motion(settings));
        let walker = played(&clip, 1.0);
        near(at(&walker, "hips"), [0.0, height, 0.0], 1e-3);
        near(left(&walker), across, 1e-3);
        near(walker.root_motion().translation, travel, 1e-3);
        assert_eq!(clip.warnings(), [""; 0]);
    }
}

#[track_caller]
fn warns(clip: &Clip, words: &str) {
    let def = GraphDef::builder(clip.rig()).build(NodeDef::looping(clip)).unwrap();
    let all = Vec::from_iter(def.warnings().iter().map(ToString::to_string).chain(clip.warnings().iter().cloned()));
    assert!(all.iter().any(|warning| warning.contains(words)), "{all:?}");
}

#[test]
fn what_is_probably_wrong_with_a_take_gets_a_warning() {
    warns(&cut(&sidestep(), ClipSettings::new().root_motion(hips())), "`start: Body`");
    let text = r#"Graph(rig: "assets/mannequin.glb", clips: {"wave": (range: (0, 0.5), events: [(0.7, "late")])},
        root: Once("wave"))"#;
    let dropped = Loader::new().load_str(text, "cut.ron").unwrap().warnings()[0].to_string();
    assert!(dropped.contains("`late` at 0.7 s is outside the range"), "{dropped}");
    let posed = take(|time| (Vec3::Y, Quat::IDENTITY, if time == 0.0 { 0.0 } else { 50.0 + time }));
    warns(&cut(&posed, ClipSettings::new()), "T-pose");
    assert_eq!(cut(&posed, ClipSettings::new().range(0.034, 10.0)).warnings(), [""; 0]);
    let body = Skeleton::person();
    let keys = [(1.0, 0.0), (12.0, 30.0), (25.0, 0.0)].map(|(frame, by)| (frame / 24.0, turn(Vec3::X, by).to_array()));
    warns(&cut(&body.model([RawTrack::linear(Target::Rotation(2), keys)]), ClipSettings::new()), "stalls");
}

#[test]
fn a_recoil_is_not_taken_for_a_leading_pose() {
    let Some(library) = shared("humanoids/ual/AnimationLibrary_Godot_Standard.gltf") else { return };
    library.clip_names().for_each(|name| assert_eq!(library.clip(name).unwrap().warnings(), [""; 0], "{name}"));
}

#[test]
fn a_roll_does_not_spin_the_heading() {
    let roll = take(|time| (Vec3::new(0.0, 1.0, time), turn(Vec3::X, 36.0 * time) * turn(Vec3::Z, 5.0), 0.0));
    let (mut tumbler, mut yaw) = (played(&cut(&roll, ClipSettings::new().root_motion(hips())), 0.0), 0.0);
    for _ in 0..100 {
        tumbler.step(0.1).unwrap();
        yaw += tumbler.root_motion().yaw;
        assert!(yaw.abs() < 0.2, "{yaw}");
    }
}

#[test]
fn every_cut_of_a_turning_take_turns_when_it_is_retargeted() {
    let circle = take(|time| (Vec3::Y + turn(Vec3::Y, 36.0 * time) * Vec3::NEG_X, turn(Vec3::Y, 36.0 * time), 0.0));
    for (from, to) in [(0.0, 10.0), (2.0, 2.5), (4.0, 9.0)] {
        let settings = retarget().range(from, to).root_motion(RootMotionSettings::new("root"));
        let walker = played(&circle.clip_for(mannequin().rig(), "x", &settings).unwrap(), 0.5);
        assert!((walker.root_motion().yaw.to_degrees() - 18.0).abs() < 0.1, "{from} to {to}");
    }
}

#[test]
fn a_seamless_cut_meets_itself_in_pose_and_velocity() {
    let gaps = |is_seamless| {
        let clip = cut(&sidestep(), ClipSettings::new().range(1.0, 2.1).root_motion(hips()).seamless(is_seamless));
        let foot = |seconds| at(&played(&clip, seconds), "foot.L");
        let velocity = |from: f64| (foot(from + 1.0 / 30.0) - foot(from)) * 30.0;
        (foot(0.0).distance(foot(1.1)), velocity(0.0).distance(velocity(1.1 - 1.0 / 30.0)))
    };
    let (plain, closed) = (gaps(false), gaps(true));
    assert!(plain.0 > 0.03 && plain.1 > 0.5 && closed.0 < 1e-3 && closed.1 < 0.2 * plain.1, "{plain:?} {closed:?}");
}

#[test]
fn the_best_loop_is_one_stride() {
    let best = sidestep().find_loops("x", 0.5, 2.0).unwrap().remove(0);
    assert!((best.range.1 - best.range.0 - 1.2).abs() < 1e-3 && best.gap < 1e-3, "{best:?}");
    assert!((best.speed - 1.0).abs() < 1e-3 && best.turn_degrees.abs() < 0.01);
    assert_eq!(take(|time| (Vec3::Y, Quat::IDENTITY, 9.0 * time)).find_loops("x", 0.5, 2.0).unwrap(), []);
    refused(sidestep().find_loops("x", 2.0, 1.0), &["greatest length"]);
}

#[test]
fn footsteps_become_events_where_the_feet_land() {
    let model = mannequin();
    let clip = model.clip_for(model.rig(), "walk", &ClipSettings::new().footsteps(true)).unwrap();
    let mut walker = Character::looping(&clip);
    walker.step(0.25).and(walker.step(1.0)).unwrap();
    let steps = Vec::from_iter(walker.events().iter().map(|event| (event.name().to_owned(), 0.25 + event.seconds())));
    assert_eq!(steps.len(), 2);
    for ((name, seconds), wanted) in steps.into_iter().zip([0.5, 1.0]) {
        assert!(name == "step" && (seconds - wanted).abs() < 0.06, "{name} at {seconds}");
    }
}

#[test]
fn a_cut_is_held_to_the_limits_by_its_own_length() {
    let mut limits = Limits::default();
    limits.keys = 20_000;
    let convert = |settings: ClipSettings| sidestep().clip_for(mannequin().rig(), "x", &settings.limits(limits));
    refused(convert(retarget()), &["`Limits::keys`"]);
    convert(retarget().range(8.0, 9.0)).unwrap();
}

#[test]
fn a_stand_that_begins_on_a_t_pose_has_no_ground_speed() {
    let (Some(take), Some(body)) = (shared("bvh/cmu_02_05.bvh"), shared("humanoids/quaternius/Casual.glb")) else {
        return;
    };
    let motion = RootMotionSettings::new("Root").start(Start::Travel);
    let stand =
        take.clip_for(body.rig(), "#0", &ClipSettings::new().retarget(true).range(0.0, 1.2917).root_motion(motion));
    assert_eq!(stand.unwrap().ground_velocity(), Vec3::ZERO);
}
