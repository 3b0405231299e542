//! A motion matcher among other nodes, and the engine's guarantees for it.

use playgraph::glam::DVec3;
use playgraph::*;

use super::{DT, Walker, load};
use crate::common::near;
use crate::common::probe::Probe;

const COURSE: [[f64; 2]; 5] = [[0.0, 1.4], [3.0, 1.0], [0.0, 0.0], [-1.0, -1.0], [2.0, 0.0]];

#[test]
fn the_frame_rate_changes_neither_the_takes_nor_the_path() {
    let [slow, others @ ..] = [1, 24, 144].map(|rate| {
        let mut walker = Walker::with("velocity: 'velocity'");
        for [x, z] in COURSE.into_iter().flat_map(|velocity| std::iter::repeat_n(velocity, 2 * rate)) {
            walker.aim("velocity", DVec3::new(x, 0.0, z));
            walker.step(1.0 / rate as f64);
        }
        walker
    });
    for walker in others {
        assert_eq!(walker.playing().0, slow.playing().0);
        near(
            walker.position.as_vec3().extend(walker.yaw as f32).to_array(),
            slow.position.as_vec3().extend(slow.yaw as f32).to_array(),
            1e-3,
        );
    }
}

#[test]
fn a_server_that_never_poses_takes_the_same_path_and_so_does_a_character_loaded_from_it() {
    let def = load("").unwrap();
    let (mut client, mut server, mut bytes) = (Walker::new(&def), Walker::new(&def), Vec::new());
    server.character.set_output(&Output::NONE).unwrap();
    for velocity in COURSE {
        server.character.save_state(StateForm::Logic, &mut bytes).unwrap();
        let mut loaded = Walker { character: Character::new(&def), ..server.clone() };
        assert!(loaded.character.load_state(&bytes).unwrap().is_exact());
        let [a, b, c] =
            [&mut client, &mut server, &mut loaded].map(|one| (one.go(1, velocity), one.character.checksum()));
        assert_eq!((a, b), (c, c));
    }
}

#[test]
fn a_takes_events_are_heard() {
    let clips = "clips: {'walk': (events: [(0.1, 'step'), (0.6, 'step')])}";
    let def =
        load(&format!("{clips}, root: Match(name: 'move', velocity: (0, 0, 1.5), clips: ['idle', 'walk'])")).unwrap();
    assert_eq!(Character::new(&def).run(1, 5.0), ["clip step"; 10]);
}

#[test]
fn a_reload_that_reorders_the_clips_plays_on_from_the_same_frame() {
    let mut walker = Walker::with("velocity: 'velocity'");
    walker.go(2, [0.0, 3.5]);
    let (mut bytes, before) = (Vec::new(), walker.playing());
    walker.character.save_state(StateForm::Full, &mut bytes).unwrap();
    let patched =
        load("root: Match(name: 'move', velocity: 'velocity', clips: ['talk', 'walk', 'idle', 'run'])").unwrap();
    let mut loaded = Walker::new(&patched);
    assert_eq!(loaded.character.load_state(&bytes).unwrap().losses(), []);
    walker.character.reload(&patched);
    for mut one in [walker, loaded] {
        one.step(0.0);
        assert_eq!(one.playing(), before);
        near(one.go(1, [0.0, 3.5]).to_array(), [0.0, 0.0, 3.5], 0.02);
    }
}

#[test]
fn one_that_was_added_live_is_saved() {
    let def = load("root: Named(name: 'top', input: Mixer([]))").unwrap();
    let (mut walker, mut bytes) = (Walker::new(&def), Vec::new());
    let matcher =
        MatchDef::new("move", ["idle", "walk", "start"]).velocity("velocity").tag(MatchTag::new(["start"]).bias(0.1));
    let added = walker.character.add(matcher).unwrap();
    walker.character.connect("top", added, 1).unwrap();
    walker.go(1, [1.0, 1.0]);
    walker.character.save_state(StateForm::Full, &mut bytes).unwrap();
    let mut loaded = Walker { character: Character::new(&def), ..walker.clone() };
    assert!(loaded.character.load_state(&bytes).unwrap().is_exact());
    assert_eq!(loaded.go(2, [-1.0, 0.0]), walker.go(2, [-1.0, 0.0]));
    assert_eq!(loaded.character.joint_matrices(), walker.character.joint_matrices());
}

#[test]
fn match_pose_enters_a_state_with_the_same_foot_forward() {
    // The mirrored source stands on the other foot, so no fixed phase would do for both.
    let sources = [
        "Loop('walk')",
        "Mirror(by: 'true', input: Loop('walk'))",
        "Match(name: 'a', velocity: (0, 0, 1.5), clips: ['walk'])",
    ];
    let targets = [
        "Loop('walk')",
        "Blend1D(by: 1, points: [(0, Loop('idle')), (1, Loop('walk'))])",
        "Match(name: 'b', velocity: (0, 0, 1.5), clips: [GAITS])",
    ];
    for (source, target) in sources.into_iter().flat_map(|source| targets.map(|target| (source, target))) {
        let transition = "(from: 'a', to: 'b', when: 'crouch', fade: 0, match_pose: true)";
        let root = format!(
            "root: StateMachine(name: 'body', states: {{'a': {source}, 'b': {target}}}, transitions: [{transition}])"
        );
        let def = load(&root).unwrap();
        for frames in [20, 41, 55] {
            let mut character = Character::new(&def);
            character.run(frames, DT);
            let before = ["foot.L", "foot.R"].map(|foot| character.at(foot).z);
            character.set("crouch", true).unwrap();
            character.step(0.0).unwrap();
            assert_eq!(character.state("body"), "b");
            near(["foot.L", "foot.R"].map(|foot| character.at(foot).z), before, 0.07);
        }
    }
}

#[test]
fn characters_search_at_their_own_times() {
    let def = load("").unwrap();
    let mut frames = [0; 6];
    for seed in 0..300 {
        let mut character = Character::with_seed(&def, seed);
        character.run(60, DT);
        character.set("crouch", true).unwrap();
        let has_crouched = |_: &usize| {
            character.step(DT).unwrap();
            character.clip_weights().any(|playing| playing.clip.name().starts_with("crouch"))
        };
        frames[(0..6).find(has_crouched).unwrap()] += 1;
    }
    assert!(frames.iter().all(|count| (30..70).contains(count)), "{frames:?}");
}

/// A walker after a turn, and the farthest that a joint then moves in one of the frames after `change`.
fn stride_after(change: impl FnOnce(&mut Character)) -> (Walker, f64) {
    let joints = |walker: &Walker| ["foot.L", "foot.R", "hand.L", "head"].map(|joint| walker.in_world(joint));
    let mut walker = Walker::with("velocity: 'velocity'");
    walker.go(1, [0.0, 1.0]);
    walker.go(1, [1.5, 0.0]);
    change(&mut walker.character);
    let (mut before, mut farthest) = (joints(&walker), 0.0_f64);
    walker.watch(1, [1.5, 0.0], |walker| {
        let now = joints(walker);
        farthest = now.iter().zip(before).fold(farthest, |most, (now, before)| most.max(now.distance(before)));
        before = now;
    });
    (walker, farthest)
}

#[test]
fn reloading_the_same_graph_changes_no_bit_of_a_matcher_or_its_locked_feet() {
    let same = load("root: Match(name: 'move', clips: [GAITS], velocity: 'velocity')").unwrap();
    let ((reloaded, _), (untouched, _)) = (stride_after(|own| own.reload(&same)), stride_after(|_| {}));
    assert_eq!(reloaded.position, untouched.position);
    let (mut walker, mut other) = (untouched.clone(), untouched);
    for _ in 0..30 {
        walker.character.reload(&same);
        [&mut walker, &mut other].into_iter().for_each(|one| one.step(DT));
        assert_eq!(walker.character.pose_hash(), other.character.pose_hash());
    }
}

#[test]
fn a_matcher_fades_from_a_take_that_a_reload_has_removed_or_cut() {
    let (walker, usual) = stride_after(|_| {});
    assert_eq!(walker.playing().0, "walk");
    let cut = "clips: {'walk': (range: (0.3, 0.95), root_motion: (joint: 'root'))},";
    for (clips, takes) in [("", "'idle', 'run'"), (cut, "GAITS")] {
        let patched =
            load(&format!("{clips} root: Match(name: 'move', clips: [{takes}], velocity: 'velocity')")).unwrap();
        let (_, farthest) = stride_after(|own| own.reload(&patched));
        assert!(farthest < 2.0 * usual, "{farthest} m in a frame, where {usual} is usual");

        let mut bytes = Vec::new();
        walker.character.save_state(StateForm::Full, &mut bytes).unwrap();
        let report = Character::new(&patched).load_state(&bytes).unwrap();
        assert!(report.losses().iter().any(|loss| loss.name() == "move"), "{report:?}");
    }
}
