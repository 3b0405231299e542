//! What seeking, reversing and restarting a clip do to its time and to its state's progress.

use playgraph::Character;

use crate::common::near;
use crate::common::probe::{Probe, character};

/// Some of these steps add up to a little under a second, and some to a little over.
const FRAME_RATES: [usize; 8] = [2, 10, 24, 30, 50, 60, 90, 144];

/// A clock that has events to stop at is moved by other code than one that only goes round.
const SETTINGS: [&str; 2] = ["", "clips: {'a': (events: [(0, 'x'), (0.6, 'y')])},"];

/// Plays the 1 s clip `a`, named `clip`, for `seconds` at each frame rate, and hands over each character.
fn at_each_rate(mode: &str, speed: i32, seconds: f64, mut check: impl FnMut(&mut Character, usize)) {
    let state = format!("Named(name: 'clip', input: Speed(by: {speed}, input: {mode}('a')))");
    let transitions = "[(from: 'A', to: 'B', when: 'p', after_passes: 4)]";
    for (settings, rate) in SETTINGS.into_iter().flat_map(|settings| FRAME_RATES.map(|rate| (settings, rate))) {
        let machine =
            format!("StateMachine(name: 'm', states: {{'A': {state}, 'B': Rest}}, transitions: {transitions})");
        let mut character = character(&format!("{settings} root: {machine}"));
        character.run((seconds * rate as f64) as usize, 1.0 / rate as f64);
        check(&mut character, rate);
    }
}

fn progress(character: &Character) -> f64 {
    character.machine("m").unwrap().unwrap().progress
}

#[test]
fn a_seek_keeps_the_whole_passes_played_at_any_frame_rate() {
    // The mode and speed, the seconds played, the time sought, and the progress after that.
    let cases = [
        ("Loop", 1, 2.0, 0.25, 2.25),
        ("Loop", 1, 3.0, 0.0, 3.0),
        ("Loop", 1, 1.5, 0.125, 1.125),
        ("Loop", 1, 1.0, 7.75, 1.75),
        ("Loop", 2, 1.5, 0.5, 3.5),
        ("Loop", -1, 2.0, 0.25, 2.75),
        ("PingPong", 1, 1.0, 0.25, 1.75),
        ("PingPong", 1, 2.0, 0.25, 2.25),
    ];
    for case @ (mode, speed, seconds, sought, want) in cases {
        at_each_rate(mode, speed, seconds, |character, rate| {
            character.seek("clip", sought).and_then(|()| character.set("p", true)).unwrap();
            assert!((progress(character) - want).abs() < 1e-6, "{} in {case:?} at {rate} Hz", progress(character));
            character.step(5.0).unwrap();
            let left = character.events().iter().find(|event| event.to_string() == "exit A").unwrap().seconds();
            assert!((left - (4.0 - want) / f64::from(speed.abs())).abs() < 1e-5, "{left} in {case:?} at {rate} Hz");
        });
    }
}

#[test]
fn a_seek_takes_a_one_shot_at_its_end_back_into_its_only_pass() {
    for case @ (speed, seconds, want) in [(1, 1.0, 0.25), (1, 2.5, 0.25), (-1, 1.0, 0.75), (2, 3.0, 0.25)] {
        at_each_rate("Once", speed, seconds, |character, rate| {
            assert_eq!(progress(character), f64::INFINITY, "{case:?} at {rate} Hz");
            character.seek("clip", 0.25).unwrap();
            assert!((progress(character) - want).abs() < 1e-6, "{} in {case:?} at {rate} Hz", progress(character));
            assert_eq!(character.run(1, 2.0).iter().filter(|event| *event == "finished a").count(), 1);
        });
    }
}

#[test]
fn a_clip_that_is_reversed_at_the_end_of_a_pass_counts_on_at_any_frame_rate() {
    // The mode, the seconds played, and the time after a quarter of a second in reverse.
    for case @ (mode, seconds, time) in
        [("Loop", 2.0, 0.75), ("PingPong", 1.0, 0.75), ("PingPong", 2.0, 0.25), ("Once", 1.0, 0.75)]
    {
        at_each_rate(mode, 1, seconds, |character, rate| {
            character.set_speed("clip", -1).and_then(|()| character.step(0.25)).unwrap();
            let got = [progress(character), character.clip_seconds("clip").unwrap()];
            assert!((got[0] - seconds - 0.25).abs() + (got[1] - time).abs() < 1e-5, "{got:?} in {case:?} at {rate} Hz");
        });
    }
}

#[test]
fn a_restarted_clip_with_markers_plays_at_its_own_speed_as_a_blends_only_weight() {
    let clips = "clips: {'a': (markers: [(0.1, 'L'), (0.3, 'R')]), 'b': (markers: [(0.2, 'L'), (1.5, 'R')])}";
    let blend = "Blend1D(by: 0, points: [(0, Named(name: 'clip', input: Loop('a'))), (1, Loop('b'))])";
    // The markers cut the clip into a short stretch and a long one. Each case restarts from one into the other.
    for (played, phase) in [(0.05, 0.5), (0.6, 0.125)] {
        let mut character = character(&format!("{clips}, root: {blend}"));
        character.run(1, played);
        character.restart("clip", phase).unwrap();
        character.run(1, 0.0);
        let started = character.time("a");
        character.run(1, 0.04);
        near([started, character.time("a")], [phase, phase + 0.04], 1e-4);
    }
}
