//! Bending root motion to a target, and keeping a clip level with a distance.

use std::f64::consts::{FRAC_PI_2, PI};

use playgraph::glam::{DQuat, DVec3};
use playgraph::*;

use crate::common::probe::{Probe, loader};
use crate::common::{near, refused};

/// A character and where its root motion has taken it.
struct Walker {
    character: Character,
    position: DVec3,
    yaw: f64,
    seconds: f64,
}

fn load(root: &str) -> Result<GraphDef> {
    let text = format!(
        "Graph(rig: 'probe.glb', root_motion: (joint: 'root'),
        clips: {{'forward': (windows: [(0.25, 0.75, 'w'), (0.8, 0.3, 'seam')], events: [(0.5, 'half')]), 'arc': (windows: [(0.25, 0.75, 'w')]),
            'still': (clip: 'a', root_motion: None, windows: [(0.25, 0.75, 'w')])}},
        params: {{'to': Vec3(0, 0, 0), 'way': Vec3(0, 0, 0), 'v': Float(0)}},\nroot: {root})"
    );
    loader(&[]).load_str(&text.replace('\'', "\""), "test.ron")
}

impl Walker {
    fn new(root: &str) -> Self {
        Self { character: Character::new(&load(root).unwrap()), position: DVec3::ZERO, yaw: 0.0, seconds: 0.0 }
    }

    /// Walks on in equal steps, toward a target and a yaw that are given in the world at each time.
    fn walk(&mut self, seconds: f64, steps: usize, goal: impl Fn(f64) -> (DVec3, f64)) -> &mut Self {
        let dt = seconds / steps as f64;
        for _ in 0..steps {
            self.seconds += dt;
            let ((target, yaw), back) = (goal(self.seconds), DQuat::from_rotation_y(-self.yaw));
            self.character.set("to", (back * (target - self.position)).as_vec3()).unwrap();
            self.character.set("way", (back * DQuat::from_rotation_y(yaw) * DVec3::Z).as_vec3()).unwrap();
            self.character.advance(dt).unwrap();
            self.character.root_motion().apply_f64(&mut self.position, &mut self.yaw);
        }
        self
    }

    fn place(&self) -> [f32; 4] {
        self.position.as_vec3().extend(self.yaw as f32).into()
    }
}

const GOAL: (DVec3, f64) = (DVec3::new(1.0, 0.5, 3.0), -1.0);

#[test]
fn a_warp_lands_on_its_target_facing_its_way_at_any_step_size() {
    for input in
        ["Once('forward')", "Once('arc')", "Once('still')", "Mixer([(0.5, Once('arc')), (0.5, Loop('forward'))])"]
    {
        for steps in [1, 3, 45] {
            let mut walker = Walker::new(&format!("Warp(window: 'w', target: 'to', facing: 'way', input: {input})"));
            let within = if input.starts_with("Mixer") { 0.01 } else { 1e-4 };
            near(walker.walk(0.75, steps, |_| GOAL).place(), [1.0, 0.5, 3.0, -1.0], within);
        }
    }
}

#[test]
fn outside_its_window_the_clip_moves_as_it_would() {
    let mut walker = Walker::new("Warp(window: 'w', target: 'to', input: Once('forward'))");
    near(walker.walk(0.25, 5, |_| GOAL).place(), [0.0, 0.0, 0.5, 0.0], 1e-5);
    near(walker.walk(0.25, 5, |_| GOAL).place(), [0.5, 0.25, 1.75, 0.0], 1e-4);
    near(walker.walk(1.0, 3, |_| GOAL).place(), [1.0, 0.5, 3.5, 0.0], 1e-4);
}

#[test]
fn the_path_is_the_same_at_any_frame_rate() {
    let halfway = |steps| {
        Walker::new("Warp(window: 'w', target: 'to', facing: 'way', input: Once('arc'))")
            .walk(0.5, steps, |_| GOAL)
            .place()
    };
    near(halfway(1), halfway(60), 1e-3);
}

#[test]
fn a_moving_target_is_met_where_it_is_as_the_window_closes() {
    let mut walker = Walker::new("Warp(window: 'w', target: 'to', input: Once('forward'))");
    near(walker.walk(0.75, 45, |time| (DVec3::new(2.0 * time, 0.0, 2.0), 0.0)).place(), [1.5, 0.0, 2.0, 0.0], 1e-4);
}

#[test]
fn two_characters_meet_face_to_face() {
    let mut pair =
        [0.0, 1.0].map(|_| Walker::new("Warp(window: 'w', target: 'to', facing: 'way', input: Once('forward'))"));
    (pair[1].position, pair[1].yaw) = (DVec3::new(2.0, 0.0, 4.0), 3.0);
    for _ in 0..45 {
        let middle = 0.5 * (pair[0].position + pair[1].position);
        pair[0].walk(1.0 / 60.0, 1, |_| (middle - DVec3::Z * 0.4, 0.0));
        pair[1].walk(1.0 / 60.0, 1, |_| (middle + DVec3::Z * 0.4, PI));
    }
    near((pair[1].position - pair[0].position).as_vec3().to_array(), [0.0, 0.0, 0.8], 1e-4);
    near([pair[0].yaw as f32, pair[1].yaw as f32], [0.0, PI as f32], 1e-4);
}

#[test]
fn it_works_on_a_play_through_a_mirror_backward_and_across_a_seam() {
    for (window, input, seconds) in [
        ("w", "Slots(name: 's', fade: 0.1, input: Rest)", 0.75),
        ("w", "Mirror(by: 'true', input: Once('arc'))", 0.75),
        ("w", "Speed(by: -2, input: Once('arc'))", 0.375),
        ("seam", "Loop('forward')", 1.3),
    ] {
        let mut walker = Walker::new(&format!("Warp(window: '{window}', target: 'to', facing: 'way', input: {input})"));
        walker.character.play("s", "arc").ok();
        near(walker.walk(seconds, 13, |_| GOAL).place(), [1.0, 0.5, 3.0, -1.0], 1e-3);
    }
}

#[test]
fn a_facing_alone_turns_a_character_in_place() {
    let mut walker = Walker::new("Warp(window: 'w', facing: 'way', input: Once('still'))");
    near(walker.walk(1.0, 7, |_| (DVec3::ONE, FRAC_PI_2)).place(), [0.0, 0.0, 0.0, FRAC_PI_2 as f32], 1e-5);
}

#[test]
fn a_warp_that_could_do_nothing_is_refused() {
    refused(load("Warp(window: 'w', input: Once('arc'))"), &["test.ron:5", "`target`, a `facing` or both"]);
    let over_cache = "Cache(name: 'c', pose: Once('arc'), input: Warp(window: 'w', target: 'to', input: Cached('c')))";
    refused(load(over_cache), &["into the cache's `pose`"]);
    refused(load("Warp(window: 'seem', target: 'to', input: Once('forward'))"), &["did you mean `seam`"]);
    refused(load("Warp(window: 'w', target: Joint('hips', (0, 0, 0)), input: Once('arc'))"), &["joint"]);
}

#[test]
fn a_clip_keeps_level_with_a_distance_and_fires_its_events_on_the_way() {
    let time = |character: &Character| {
        character.report().nodes().find_map(|node| node.clips.first().map(|clip| clip.seconds as f32))
    };
    for (clip, how, values, times) in [
        ("forward", "travelled: 'v'", [0.5, 0.2, 1.5], [0.25, 0.25, 0.75]),
        ("forward", "remaining: 'v'", [1.5, 1.5, 0.5], [0.25, 0.25, 0.75]),
        ("arc", "turning: true, remaining: 'v'", [60.0, 45.0, -9.0], [1.0 / 3.0, 0.5, 0.9]),
    ] {
        let mut character = Walker::new(&format!("MatchDistance(clip: '{clip}', {how})")).character;
        let mut events = Vec::new();
        for (value, want) in values.into_iter().zip(times) {
            character.set("v", value).unwrap();
            events.extend(character.run(1, 0.02));
            near([time(&character).unwrap()], [want], 1e-3);
            assert_eq!(character.root_motion().translation.length(), 0.0, "the game moves it");
        }
        assert_eq!(events.contains(&"clip half".to_owned()), clip == "forward");
    }
    refused(load("MatchDistance(clip: 'still', remaining: 'v')"), &["`still` has no `root_motion`"]);
    refused(load("MatchDistance(clip: 'arc')"), &["`travelled` or `remaining`"]);
}

#[test]
fn plain_numbers_stay_where_they_were_as_the_window_opened_at_any_step_size() {
    // The window opens half a metre along.
    for (points, want) in [
        ("target: (1, 0.5, 2), facing: (1, 0, 0)", [1.0, 0.5, 2.5, FRAC_PI_2]),
        ("target: 'to', facing: (1, 0, 0)", [1.0, 0.5, 3.0, FRAC_PI_2]),
        ("target: (1, 0.5, 2), facing: 'way'", [1.0, 0.5, 2.5, -1.0]),
    ] {
        for (is_mirrored, steps) in [(false, 1), (false, 7), (true, 180)] {
            let warp = format!("Warp(window: 'w', {points}, input: Once('forward'))");
            let mut walker = Walker::new(&format!("Mirror(by: '{is_mirrored}', input: {warp})"));
            near(walker.walk(0.75, steps, |_| GOAL).place(), want.map(|number| number as f32), 1e-3);
        }
    }
}

#[test]
fn a_save_in_mid_warp_remembers_where_the_window_opened() {
    let root = "Warp(window: 'w', target: (1, 0.5, 2), input: Once('forward'))";
    let (mut walker, mut bytes) = (Walker::new(root), Vec::new());
    walker.walk(0.5, 5, |_| GOAL).character.save_state(StateForm::Logic, &mut bytes).unwrap();
    walker.character = Walker::new(root).character;
    assert!(walker.character.load_state(&bytes).unwrap().is_exact());
    near(walker.walk(0.25, 5, |_| GOAL).place(), [1.0, 0.5, 2.5, 0.0], 1e-4);
}

#[test]
fn swapping_to_the_same_clips_does_not_disturb_a_clip_that_keeps_level_with_a_distance() {
    let text = r#"Graph(rig: "assets/action.glb", clips: {"start": (root_motion: (joint: "root"))},
        params: {"v": Float(0)}, root: MatchDistance(clip: "start", travelled: "v"))"#;
    let def = Loader::new().load_str(text, "test.ron").unwrap();
    let mut pair = [(); 2].map(|()| Character::new(&def));
    for frame in 1..30 {
        if frame == 15 {
            pair[1].swap_moveset(&def, 0.25).unwrap();
        }
        for character in &mut pair {
            character.set("v", 0.02 * frame as f32).unwrap();
            character.step(0.02).unwrap();
        }
        near(pair[1].at("foot.L").to_array(), pair[0].at("foot.L").to_array(), 1e-4);
    }
}
