//! The data that people have: long raw takes, short cuts, T-poses, glitches, and creatures.

use playgraph::glam::{DVec3, Quat, Vec3};
use playgraph::*;

use super::{DT, Walker, load};
use crate::common::{near, shared};

fn matching(rig: &Rig, clips: &[Clip], edit: impl FnOnce(MatchDef) -> MatchDef) -> Walker {
    let builder = GraphDef::builder(rig).param("velocity", ParamDef::Vec3(0.0, 0.0, 0.0));
    Walker::new(&builder.build(edit(MatchDef::new("move", clips).velocity("velocity"))).unwrap())
}

/// Ten seconds of the mannequin's walk as a capture has it: the hips go off at an angle, far from the origin. The first
/// second is a T-pose, and one frame at 6 s is thrown aside.
fn raw_take() -> (Rig, Clip) {
    let model = Model::load("assets/mannequin.glb").unwrap();
    let (rig, walk, turn) = (model.rig(), model.clip("walk").unwrap(), Quat::from_rotation_y(2.0));
    let local = |joint: Joint, frame: u16| {
        let seconds = f64::from(frame.saturating_sub(60)) * DT;
        let mut local =
            if frame < 60 { rig.raw_joint(joint).rest } else { walk.local_transform_at(joint, seconds % 1.0) };
        if rig.joint_name(joint) == "hips" {
            let ahead = Vec3::new(if frame == 360 { 0.5 } else { 0.0 }, 0.0, 1.5 * seconds as f32);
            local.translation = Vec3::new(7.0, 0.0, -3.0) + turn * (local.translation + ahead);
            local.rotation = turn * local.rotation;
        }
        local
    };
    let tracks = rig.joints().flat_map(|joint| {
        let keys = || (0..=600).map(move |frame| (f32::from(frame) / 60.0, local(joint, frame)));
        [
            RawTrack::linear(
                Target::Translation(joint.index()),
                keys().map(|(time, own)| (time, own.translation.to_array())),
            ),
            RawTrack::linear(
                Target::Rotation(joint.index()),
                keys().map(|(time, own)| (time, own.rotation.to_array())),
            ),
        ]
    });
    let model = Model::new(rig.clone(), vec![RawClip::new("take", tracks.collect())]).unwrap();
    (rig.clone(), model.clip("take").unwrap())
}

#[test]
fn a_raw_take_is_centred_and_its_t_pose_its_glitch_and_its_end_are_never_played() {
    let (rig, take) = raw_take();
    let mut walker = matching(&rig, &[take], |def| def);
    let left_out = walker.report().left_out;
    assert!(
        matches!(&left_out[..], [a, b] if a.contains("T-pose") && b.contains("glitch in `take`, from 5.9")),
        "{left_out:?}"
    );
    let travel = walker.watch(30, [0.0, 1.5], |now| {
        let (seconds, hips) = (now.playing().1, now.in_world("hips") - now.position);
        assert!((1.0..5.99).contains(&seconds) || (6.01..9.99).contains(&seconds), "{seconds}");
        assert!(hips.with_y(0.0).length() < 0.06, "{hips}");
        assert!(now.in_world("thigh.L").x - now.in_world("thigh.R").x > 0.15);
    });
    near(travel.to_array(), [0.0, 0.0, 1.5], 0.02);
}

#[test]
fn finding_a_root_leaves_the_body_moving_through_the_world_as_it_was_recorded() {
    let (rig, take) = raw_take();
    let mut walker =
        matching(&rig, std::slice::from_ref(&take), |def| def.steer(0).lock_feet(false).mirror(false).fade(0.0));
    let (hand, mut before, mut frames) = (rig.joint("hand.L").unwrap(), (0.0, DVec3::ZERO), 0);
    walker.watch(5, [0.0, 1.5], |now| {
        let (seconds, at) = (now.playing().1, now.in_world("hand.L"));
        if (seconds - before.0 - DT).abs() < 1e-6 {
            let [from, to] = [before.0, seconds].map(|seconds| take.joint_matrix_at(hand, seconds).translation());
            near([at.distance(before.1) as f32], [to.distance(from)], 2e-5);
            frames += 1;
        }
        before = (seconds, at);
    });
    assert!(frames > 280, "{frames}");
}

#[test]
fn a_crouch_with_no_tag_is_warned_of_and_a_raised_hand_is_not_idled_in() {
    let of = |clips: &str| load(&format!("root: Match(name: 'move', velocity: 'velocity', clips: [{clips}])")).unwrap();
    let warnings = Vec::from_iter(of("GAITS, 'crouch_walk'").warnings().iter().map(|one| one.message.clone()));
    assert_eq!(
        Vec::from_iter(warnings.iter().filter_map(|one| one.split_once(" is crouched")).map(|one| one.0)),
        ["clip `crouch_walk`"]
    );
    assert!(load("").unwrap().warnings().is_empty());

    // A bias favours each of these over the idle.
    for (clip, is_played) in [("clip: 'wave', range: (0.5, 1.5)", false), ("clip: 'idle', range: (0.5, 1.5)", true)] {
        let clips =
            format!("clips: {{'own': ({clip}), 'long': (cues: [(at: 0, clip: 'walk', looping: true)], seconds: 9)}}");
        let fields = "clips: ['own', 'long', 'idle'], tags: [(clips: ['own'], bias: -1)]";
        let def = load(&format!("{clips}, root: Match(name: 'move', velocity: 'velocity', {fields})")).unwrap();
        let mut frames = 0;
        Walker::new(&def).watch(5, [0.0, 0.0], |now| frames += usize::from(now.playing().0 == "own"));
        assert_eq!(frames > 0, is_played, "{clip}");
    }
}

#[test]
fn an_animators_root_motion_is_kept() {
    let clips = "clips: {'stop': (file: '../assets/action.glb', root_motion: (joint: 'root'))}";
    let def = load(&format!("{clips}, root: Match(name: 'move', velocity: 'velocity', clips: [GAITS])")).unwrap();
    let (mut walker, mut frames) = (Walker::new(&def), 0);
    walker.go(2, [0.0, 1.5]);
    walker.watch(2, [0.0, 0.0], |now| {
        frames += usize::from(now.playing().0 == "stop");
        assert!(now.playing().0 != "stop" || !now.character.describe_plan().contains("travel"));
    });
    assert!(frames > 20, "{frames}");
}

#[test]
fn captures_cut_into_seconds_and_a_half_are_followed_on_their_own_rig() {
    let Some(folder) = shared("assets/mocap") else { return };
    let models = ["WalkStopTurnPivot1", "Jog1"].map(|name| Model::load(folder.join(format!("{name}.fbx"))).unwrap());
    let cuts = models.iter().flat_map(|model| {
        let raw = &model.raw_clips()[0];
        (0..(raw.seconds() / 1.5) as u32).map(|cut| {
            let settings = ClipSettings::new().range(1.5 * f64::from(cut), 1.5 * f64::from(cut + 1));
            model.clip_for(models[0].rig(), &raw.name, &settings).unwrap()
        })
    });
    let mut walker = matching(models[0].rig(), &Vec::from_iter(cuts), |def| def);
    for velocity in [[0.0, 1.1], [-1.2, 0.0], [0.0, 0.0], [1.4, -1.4]] {
        let travel = walker.watch(4, velocity, |now| assert!(now.playing().1 < 1.49));
        near([travel.x, travel.z], velocity.map(|axis| axis as f32), 0.1);
    }
}

#[test]
fn a_fox_finds_its_feet_and_goes_where_it_is_told() {
    let Some(path) = shared("assets/khronos/Fox.glb") else { return };
    let model = Model::load(path).unwrap();
    let clips = ["Survey", "Walk", "Run"].map(|name| model.clip(name).unwrap());
    let (mut fox, pace) = (matching(model.rig(), &clips, |def| def), f64::from(clips[1].ground_velocity().length()));
    let report = fox.report();
    assert!(
        report.has_mirrors && report.feet.iter().all(|foot| foot.contains("Foot") || foot.contains("Hand")),
        "{report:?}"
    );
    for way in [[0.0, 1.0], [-1.0, 0.0], [0.0, 0.0], [0.6, -0.8]] {
        let travel = fox.go(4, way.map(|axis| axis * pace)) / pace as f32;
        near([travel.x, travel.z], way.map(|axis| axis as f32), 0.05);
        assert_eq!(fox.playing().0 == "Survey", way == [0.0; 2]);
    }
    let builder = GraphDef::builder(model.rig());
    crate::common::refused(
        builder.build(MatchDef::new("move", &clips).velocity(Vec3::Z).lock_feet(true)),
        &["humanoids"],
    );
}

#[test]
fn an_actors_crouch_is_warned_of_and_a_run_is_not() {
    let Some(folder) = crate::common::shared("assets/mocap") else { return };
    let clips = ["Crouching1", "Run1", "Walk1"]
        .map(|name| format!("'{name}': (file: '{name}.fbx', range: (1, 40))"))
        .join(", ");
    let root = "Match(name: 'move', velocity: (0, 0, 1), clips: ['Crouching1', 'Run1', 'Walk1'])";
    let text = format!("Graph(rig: 'Walk1.fbx', clips: {{{clips}}}, root: {root})").replace('\'', "\"");
    let def = Loader::new().lazy_clips().load_str(&text, folder.join("graph.ron")).unwrap();
    let low = def.warnings().iter().filter_map(|one| Some(one.message.split_once(" is crouched")?.0));
    assert_eq!(Vec::from_iter(low), ["clip `Crouching1`"]);
}
