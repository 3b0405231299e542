//! Events and windows.

use crate::common::near;
use crate::common::probe::{Probe, character};

#[test]
fn event_at_zero_fires_once_per_loop() {
    let mut character = character("clips: {'a': (events: [(0, 'x'), (0.5, 'y')])}, root: Loop('a')");
    let counts = [(); 8].map(|()| character.run(1, 0.25).join(""));
    assert_eq!(counts, ["clip x", "clip y", "", "clip x", "", "clip y", "", "clip x"]);
}

#[test]
fn a_one_shots_first_and_last_events_fire_once() {
    for dt in [0.25, 0.3] {
        let mut character = character("clips: {'a': (events: [(0, 'begin'), (1, 'end')])}, root: Once('a')");
        let steps = [(); 8].map(|()| character.run(1, dt).join(", "));
        assert_eq!(steps, ["clip begin", "", "", "clip end, finished a", "", "", "", ""]);
    }
}

#[test]
fn a_step_of_whole_loops_fires_each_with_its_moment_and_weight() {
    let mut character = character("clips: {'a': (events: [(0.5, 'x')])}, root: Mixer([(0.25, Loop('a'))])");
    character.run(1, 0.25);
    character.run(1, 3.0);
    let fired: Vec<_> = character
        .events()
        .iter()
        .map(|event| (event.seconds(), event.weight(), event.clip().unwrap().name()))
        .collect();
    assert_eq!(fired, [(0.25, 0.25, "a"), (1.25, 0.25, "a"), (2.25, 0.25, "a")]);
}

#[test]
fn an_event_does_not_fire_again_while_time_stands_still() {
    for way in ["pause", "speed", "dt"] {
        let mut character = character("clips: {'a': (events: [(0.5, 'x')])}, root: Loop('a')");
        let (root, mut fired) = (character.root(), character.run(2, 0.25));
        character.set_paused(root, way == "pause").unwrap();
        character.set_speed(root, i32::from(way != "speed")).unwrap();
        fired.extend(character.run(100, if way == "dt" { 0.0 } else { 0.25 }));
        character.set_paused(root, false).unwrap();
        character.set_speed(root, 1).unwrap();
        fired.extend(character.run(1, 0.25));
        assert_eq!(fired, ["clip x"]);
    }
}

#[test]
fn a_blend_fires_only_its_heaviest_clips_footsteps() {
    let clips =
        "clips: {'a': (events: [(0.25, 'walk'), (0.75, 'walk')]), 'd': (events: [(0.25, 'run'), (0.75, 'run')])}";
    let mut character = character(&format!(
        "{clips}, root: Blend1D(by: 'v', points: [(0, Loop('b')), (1, Loop('a')), (2, Loop('d'))])"
    ));
    assert!(character.run(50, 0.1).is_empty());
    for (v, name) in [(1.0, "clip walk"), (1.5, "clip walk"), (1.6, "clip run")] {
        character.set("v", v).unwrap();
        assert_eq!(character.run(50, 0.1), [name; 10]);
    }
}

#[test]
fn backward_play_fires_in_reverse_and_opens_windows_at_their_ends() {
    let clips = "clips: {'a': (events: [(0, 'zero'), (1, 'one')], windows: [(0.25, 0.75, 'w')])}";
    let mut character = character(&format!("{clips}, root: Speed(by: -1, input: Loop('a'))"));
    assert_eq!(character.run(1, 1.0), ["clip one", "open w", "close w", "clip zero", "clip one"]);
    near(
        character.events().iter().map(|event| event.seconds() as f32).collect::<Vec<_>>(),
        [0.0, 0.25, 0.75, 1.0, 1.0],
        1e-6,
    );
}

#[test]
fn reversing_on_a_loops_seam_fires_nothing_twice() {
    let mut character = character("clips: {'a': (events: [(0, 'zero'), (1, 'one')])}, root: Loop('a')");
    assert_eq!(character.run(1, 1.0), ["clip zero", "clip one", "clip zero"]);
    character.set_speed(character.root(), -1).unwrap();
    assert!(character.run(1, 0.25).is_empty());
    near([character.time("a")], [0.75], 1e-6);
}

#[test]
fn a_window_closes_when_its_clip_is_silenced_or_sought_away() {
    let mut character = character(
        "clips: {'a': (windows: [(0.1, 0.9, 'w')])}, root: Mixer([('1 - v', Named(name: 'clip', input: Loop('a')))])",
    );
    assert_eq!(character.run(1, 0.2), ["open w"]);
    character.set("v", 1.0).unwrap();
    assert_eq!(character.run(1, 0.2), ["close w"]);
    character.set("v", 0.0).unwrap();
    assert_eq!(character.run(1, 0.2), ["open w"]);
    character.seek("clip", 0.95).unwrap();
    assert_eq!(character.run(1, 0.0), ["close w"]);
}

#[test]
fn one_instant_ends_a_pass_then_takes_transitions_then_starts_passes() {
    let clips = "clips: {'a': (events: [(0, 'a0'), (1, 'a1')], windows: [(0.5, 1, 'w')]), 'b': (events: [(0, 'b0')])}";
    let machine = "StateMachine(name: 'm', states: {'A': Loop('a'), 'B': Loop('b')}, transitions: [(from: 'A', to: 'B', at_phase: 1)])";
    let mut character = character(&format!("{clips}, root: {machine}"));
    character.run(1, 0.75);
    assert_eq!(character.run(1, 0.25), ["close w", "clip a1", "exit A", "enter B", "clip a0", "clip b0"]);
    assert_eq!(
        character.events().iter().map(|event| event.is_outgoing()).collect::<Vec<_>>(),
        [false, false, false, false, true, false]
    );
}

#[test]
fn events_and_windows_carry_their_data() {
    let mut character = character(
        "clips: {'a': (events: [(0.1, 'step', {'foot': 'left'})], windows: [(0.2, 0.3, 'hit', {'damage': 12})])}, root: Loop('a')",
    );
    assert_eq!(character.run(1, 0.5), ["clip step", "open hit", "close hit"]);
    let data = Vec::from_iter(
        character.events().iter().map(|event| (event.data().text("foot"), event.data().number("damage"))),
    );
    assert_eq!(data, [(Some("left"), None), (None, Some(12.0)), (None, Some(12.0))]);
}

#[test]
fn a_window_across_a_loops_seam_opens_and_closes_once_a_pass_either_way() {
    for speed in [1, -1] {
        let mut character = character(&format!(
            "clips: {{'a': (windows: [(0.75, 0.25, 'w')])}}, root: Speed(by: {speed}, input: Loop('a'))"
        ));
        let quarters = [0.1, 0.25, 0.25, 0.25, 0.25, 0.25].map(|dt| character.run(1, dt).join(" "));
        assert_eq!(quarters, ["open w", "close w", "", "open w", "", "close w"]);
    }
}

#[test]
fn an_attack_weighs_only_what_is_not_covered() {
    let covered = |cover: &str| {
        let mut character = character(&format!(
            "clips: {{'a': (events: [(0.5, 'e')], windows: [(0.25, 0.75, 'hit')])}}, masks: {{'arm': {{'arm': 1}}}},
            root: Slots(name: 's', fade: 0, input: Layers([(input: Loop('a')), (input: Loop('b'), {cover})]))"
        ));
        character.run(1, 0.6);
        let weight = character.events().iter().find(|event| event.name() == "e").map_or(0.0, |event| event.weight());
        let [at_arm, at_spine] =
            ["arm", "spine"].map(|joint| character.window_weight_at("hit", character.rig().joint(joint).unwrap()));
        let before_play = character.window_weight("hit");
        character.play("s", "d").unwrap();
        character.run(1, 0.1);
        [weight, before_play, at_arm, at_spine, character.window_weight("hit")]
    };
    assert_eq!(covered("weight: 0.75"), [0.25, 0.25, 0.25, 0.25, 0.0]);
    assert_eq!(covered("weight: 1"), [0.0; 5]);
    assert_eq!(covered("mask: 'arm'"), [1.0, 1.0, 0.0, 1.0, 0.0]);
    assert_eq!(covered("mode: Add"), [1.0, 1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_cancelled_attack_opens_no_window_and_its_events_say_so() {
    let mut character = character(
        "clips: {'a': (events: [(0.5, 'e')], windows: [(0.25, 0.75, 'hit')])}, root: StateMachine(name: 'm', states: {'x': Once('a'), 'y': Rest})",
    );
    character.run(1, 0.2);
    character.fade_to("m", "y", 1.0).unwrap();
    assert_eq!(character.run(1, 0.4), ["exit x", "enter y", "clip e"]);
    assert!(character.events()[2].is_outgoing() && character.window_weight("hit") == 0.0);
}

#[test]
fn a_press_during_a_hit_stop_is_still_there_after_it() {
    let mut character = character(
        "root: StateMachine(name: 'm', states: {'x': Once('a'), 'y': Rest}, transitions: [(from: 'x', to: 'y', when: 'soon', after_passes: 0.5)])",
    );
    character.run(1, 0.3);
    character.set_speed("m", 0).and_then(|()| character.fire("soon")).unwrap();
    character.run(10, 0.1);
    character.set_speed("m", 1).unwrap();
    assert_eq!(character.run(1, 0.25), ["exit x", "enter y"]);
}
