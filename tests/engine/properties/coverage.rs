//! The random games really hold what the other properties are said to be tried on.

use std::collections::{HashMap, HashSet};

use playgraph::NodeKind::*;

use crate::random::{Call, Game, JOB_TYPES, Outcome};

/// Every property is tried on at least the games of these seeds.
pub const GAMES: u64 = 150;
pub const FRAMES: u64 = 120;

#[test]
fn random_games_show_every_kind_of_node_and_make_every_call_before_and_after_advancing() {
    let (mut kinds, mut jobs, mut layers, mut calls) = (HashSet::new(), HashSet::new(), HashSet::new(), HashMap::new());
    let mut inertial_frames = 0;
    for game in Game::all(0..GAMES) {
        let mut character = game.spawn();
        for frame in 0..FRAMES {
            let before = game.before_advance(&mut character, frame);
            character.advance(game.dt(frame)).unwrap();
            let after = game.before_pose(&mut character, frame);
            character.pose().unwrap();
            Outcome::of(&character);
            for (is_after, made) in [(false, before), (true, after)] {
                made.into_iter().for_each(|call| *calls.entry((call, is_after)).or_insert(0) += 1);
            }
            if frame % 10 > 0 {
                continue;
            }
            inertial_frames += usize::from(character.describe_plan().to_lowercase().contains("inertia"));
            for node in character.report().nodes().filter(|node| node.is_running && node.weight > 0.0) {
                kinds.insert(node.kind);
                jobs.extend(node.name.iter().filter_map(|name| Some(name.split_once('/')?.1.to_owned())));
                let showing = node.inputs.iter().filter(|input| node.kind == Layers && input.share > 0.0);
                layers.extend(showing.map(|input| input.label.clone()));
            }
        }
    }
    // `NodeKind` is not exhaustive, so a new kind has to be added here by hand.
    let clips = [Rest, Loop, Once, PingPong, Scrub];
    let mixes = [Mixer, Direct, Blend1D, Blend2D, Layers];
    let others = [StateMachine, Select, Random, Sequence, Slots, Job, Mirror, Warp, MatchDistance, Sync, Cache, Cached];
    assert_eq!(kinds, clips.into_iter().chain(mixes).chain(others).chain([Match]).collect());
    assert_eq!(jobs, JOB_TYPES.into_iter().chain(["rota"]).map(str::to_owned).collect());
    // Override, additive and model-space layers, each with and without a mask.
    assert_eq!(layers.len(), 3 * 2, "{layers:?}");
    assert!(inertial_frames > 30, "{inertial_frames}");
    for &call in Call::ALL {
        let counts = [false, true].map(|is_after| calls.get(&(call, is_after)).copied().unwrap_or(0));
        assert!(counts.iter().all(|&count| count >= 3), "{call:?} was accepted {counts:?} times");
    }
}
