//! A cached pose.

use crate::common::probe::{Probe, character, try_def};
use crate::common::{near, refused};

const READERS: &str =
    "clips: {'a': (events: [(0.5, 'e')])}, root: Cache(name: 'legs', pose: Loop('a'), input: StateMachine(name: 'm',
    states: {'plain': Cached('legs'), 'mixed': Mixer([(0.5, Cached('legs')), (0.5, Loop('b'))]), 'other': Loop('d')}))";

#[test]
fn its_readers_share_one_clock_one_sampling_and_one_event() {
    let mut character = character(READERS);
    character.run(1, 0.25);
    character.fade_to("m", "mixed", 0.5).unwrap();
    assert_eq!(character.run(1, 0.25), ["exit plain", "enter mixed", "clip e"]);
    near([character.events()[2].weight(), character.time("a")], [0.75, 0.5], 1e-5);
    character.weighs(&[("a", 0.75), ("b", 0.25)]);
    assert_eq!(character.describe_plan().matches("sample a").count(), 1, "{}", character.describe_plan());
}

#[test]
fn with_no_reader_it_runs_on_in_silence() {
    let mut character = character(READERS);
    character.fade_to("m", "other", 0.0).unwrap();
    assert!(!character.run(1, 0.7).contains(&"clip e".to_owned()));
    character.fade_to("m", "plain", 0.0).unwrap();
    character.run(1, 0.1);
    near([character.weight("a"), character.time("a")], [1.0, 0.8], 1e-5);
}

#[test]
fn root_motion_is_the_readers_share_of_the_poses() {
    let mut character = character(
        "root_motion: (joint: 'root'), root: Cache(name: 'c', pose: Loop('forward'), input: Mixer([(0.25, Cached('c')), (0.5, Cached('c'))]))",
    );
    character.run(1, 0.5);
    near([character.root_motion().translation.z], [0.75], 1e-5);
}

#[test]
fn a_reader_needs_a_cache_above_it_and_cannot_be_in_its_own_pose() {
    refused(
        try_def("root: Cache(name: 'legs', pose: Rest, input: Cached('leg'))"),
        &["test.ron:3", "did you mean `legs`"],
    );
    refused(try_def("root: Cache(name: 'legs', pose: Cached('legs'), input: Rest)"), &["no cache above it"]);
}
