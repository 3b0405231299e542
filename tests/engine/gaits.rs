//! Gaits that match the ground and each other.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::common::probe::{Probe, character, try_def};
use crate::common::{near, refused};

fn mannequin(root: &str) -> Character {
    let text = format!("Graph(rig: 'mannequin.glb', params: {{'x': Float(0), 'z': Float(0)}}, root: {root})");
    Character::new(&Loader::new().load_str(&text.replace('\'', "\""), "assets/test.ron").unwrap())
}

/// The mean velocity of the left ball in the part of the cycle when the gaits in the mix all have it down.
fn planted_velocity(character: &mut Character) -> Vec3 {
    let (mut moved, mut steps) = (Vec3::ZERO, 0.0);
    for _ in 0..480 {
        let before = character.at("toe.L");
        character.run(1, 1.0 / 120.0);
        let clips = Vec::from_iter(character.report().nodes().flat_map(|node| node.clips.clone()));
        let gait = clips.iter().find(|clip| clip.name == "walk").unwrap();
        if (0.1..if character.get::<f32>("z").unwrap() > 1.5 { 0.25 } else { 0.4 }).contains(&gait.seconds) {
            (moved, steps) = (moved + character.at("toe.L") - before, steps + 1.0);
        }
    }
    (moved * 120.0 / steps).with_y(0.0)
}

#[test]
fn a_blend_that_matches_its_speed_has_its_feet_keep_pace_with_the_ground() {
    let points = "points: [(0, Loop('idle')), (1, Loop('walk')), (3, Loop('run'))]";
    for speed in [0.7, 1.0, 2.0, 3.0, 4.5] {
        let [matched, plain] = [true, false].map(|matches| {
            let mut character = mannequin(&format!("Blend1D(by: 'z', match_speed: {matches}, {points})"));
            character.set("z", speed).unwrap();
            (planted_velocity(&mut character).z + speed).abs() / speed
        });
        assert!(matched < 0.06 && matched < plain / 2.0, "at {speed}: {matched} with it, {plain} without");
    }
}

#[test]
fn a_two_dimensional_blend_matches_its_speed_on_a_diagonal() {
    let mut character = mannequin(
        "Blend2D(x: 'x', y: 'z', kind: FreeformDirectional, match_speed: true, points: [((0, 0), Loop('idle')),
            ((0, 1.5), Loop('walk')), ((0, -1.2), Loop('walk_back')), ((1.2, 0), Loop('strafe_left')), ((-1.2, 0), Loop('strafe_right'))])",
    );
    character.set("x", 0.85).and_then(|()| character.set("z", -0.85)).unwrap();
    near(planted_velocity(&mut character).to_array(), [-0.85, 0.0, 0.85], 0.08);
}

#[test]
fn matching_speed_needs_a_clip_that_goes_somewhere() {
    refused(
        try_def("root: Blend1D(by: 'v', match_speed: true, points: [(0, Loop('smile')), (1, Loop('blink'))])"),
        &["test.ron:3", "match_speed"],
    );
}

#[test]
fn a_warped_stride_is_longer_and_goes_another_way_under_a_chest_that_does_not() {
    let warped = |args: &str| {
        mannequin(&format!(
            "Job(kind: 'stride', inputs: [Loop('walk')], args: (pelvis: 'hips', spine: ['spine', 'chest'], {args},
                legs: [('thigh.L', 'shin.L', 'foot.L'), ('thigh.R', 'shin.R', 'foot.R')]))"
        ))
    };
    near(planted_velocity(&mut warped("scale: 1.3")).to_array(), [0.0, 0.0, -1.95], 0.12);
    near(planted_velocity(&mut warped("scale: 0.5")).to_array(), [0.0, 0.0, -0.75], 0.12);
    let (mut turned, mut plain) = (warped("turn: 30"), mannequin("Loop('walk')"));
    near(planted_velocity(&mut turned).to_array(), [-0.75, 0.0, -1.3], 0.03);
    planted_velocity(&mut plain);
    turned.faces("chest", plain.rotation("chest"));
}

const TWO_LAYERS: &str = "masks: {'b': {'b': 1}}, root: Layers([(input: Sync(group: 'g', leads: true, input: Speed(by: 'v', input: Loop('a')))),
    (mask: 'b', input: Select(by: 'n', fade: 0, inputs: [Rest, Sync(group: 'g', input: Named(name: 'wrapped', input: Loop('b')))]))])";

#[test]
fn a_gait_that_joins_a_sync_group_starts_in_step_and_follows_the_leaders_pace() {
    for steps in [1, 7] {
        let mut character = character(TWO_LAYERS);
        character.set("v", 1.0).unwrap();
        character.run(1, 0.3);
        character.set("n", 1).unwrap();
        character.run(steps, 0.2 / steps as f64);
        near([character.time("a"), character.time("b")], [0.5, 1.0], 1e-4);
        character.set("v", 3.0).unwrap();
        character.run(steps, 0.25 / steps as f64);
        near([character.time("a"), character.time("b")], [0.25, 0.5], 1e-4);
    }
}

#[test]
fn a_sync_group_goes_from_marker_to_marker_led_by_its_heaviest() {
    let mut character = character(
        "clips: {'a': (markers: [(0, 'left'), (0.8, 'right')]), 'b': (markers: [(0, 'left'), (1, 'right')])},
        root: Mixer([(0.25, Sync(group: 'g', input: Loop('a'))), (0.75, Sync(group: 'g', input: Loop('b')))])",
    );
    character.run(1, 0.5);
    near([character.time("a"), character.time("b")], [0.4, 0.5], 1e-4);
    character.run(1, 1.0);
    near([character.time("a"), character.time("b")], [0.9, 1.5], 1e-4);
}
