//! One long step and many short ones play the same game.

use playgraph::Character;

use super::coverage::GAMES;
use crate::common::probe::Probe;
use crate::random::{Game, Recipe};

/// The weight of each running node, and the time and share of each clip that it plays.
fn clocks_and_weights(character: &Character) -> Vec<f64> {
    let mut numbers = Vec::new();
    for node in character.report().nodes().filter(|node| node.is_running) {
        numbers.push(node.weight.into());
        numbers.extend(node.clips.iter().flat_map(|clip| [clip.seconds, clip.share.into()]));
        numbers.extend(node.machine.iter().map(|machine| machine.progress.min(1e6)));
    }
    numbers
}

#[test]
fn states_events_clocks_and_weights_are_the_same_at_any_frame_rate() {
    // It is no simple multiple of a clip's length, so that a loop does not end within rounding of a round's end.
    const ROUND_SECONDS: f64 = 0.7193;
    let mut events = 0;
    for game in Game::all_of(Recipe { depends_on_step_size: false, ..Recipe::EVERYTHING }, 0..2 * GAMES) {
        let seed = game.seed;
        let mut all = [1, 7, 43].map(|steps| (steps, game.spawn()));
        for round in 0..12 {
            let [long, shorter @ ..] = all.each_mut().map(|(steps, character)| {
                let calls = game.make_calls(character, 4, &mut game.dice(round, 0));
                // A machine that is restarted cannot take one transition twice at an instant, and takes it in the next
                // step, as a ring does. Steps of no length let it.
                let mut events = character.run(3, 0.0);
                events.extend(character.run(*steps, ROUND_SECONDS / *steps as f64));
                (events, calls, &*character)
            });
            for (short_events, calls, short) in shorter {
                let place =
                    || format!("game {seed}, round {round}, after {calls:?}:\n{}\n{}", short.report(), long.2.report());
                assert_eq!(short_events, long.0, "{}", place());
                assert!(short.states().eq(long.2.states()), "{}", place());
                let [got, want] = [short, long.2].map(clocks_and_weights);
                let is_near = got.len() == want.len() && got.iter().zip(&want).all(|(a, b)| (a - b).abs() < 1e-4);
                assert!(is_near, "{got:?} against {want:?} in {}", place());
            }
            events += long.0.len();
        }
    }
    assert!(events > 5000, "{events}");
}
