//! Whatever begins is reported to end, once.

use std::collections::BTreeMap;

use playgraph::*;

use super::coverage::{FRAMES, GAMES};
use crate::random::{Call, Game, rig};

#[test]
fn enters_pair_with_exits_opens_with_closes_and_plays_end_once_through_any_calls() {
    let nothing = GraphDef::builder(rig()).build(NodeDef::rest()).unwrap();
    let mut checked = 0;
    for game in Game::all(0..2 * GAMES) {
        let (mut character, mut open) = (game.spawn(), BTreeMap::<String, i32>::new());
        let (mut plays, mut ended) = (0, Vec::new());
        for frame in 0..=FRAMES {
            let mut calls = game.before_pose(&mut character, frame);
            calls.extend(game.before_advance(&mut character, frame));
            plays += calls.iter().filter(|&&call| call == Call::Play).count();
            if frame == FRAMES {
                character.reload(&nothing);
            }
            character.advance(4.0 * game.dt(frame)).unwrap();
            for event in character.events() {
                let change = match event.kind() {
                    EventKind::Enter | EventKind::Open => 1,
                    EventKind::Exit | EventKind::Close => -1,
                    EventKind::Finished | EventKind::Interrupted => {
                        ended.extend(event.play());
                        continue;
                    }
                    _ => continue,
                };
                // A machine is in one state at a time, while several clips may be in windows of one name.
                let machine = event.node_name().filter(|_| event.clip().is_none());
                let count = open.entry(machine.unwrap_or(event.name()).to_owned()).or_default();
                *count += change;
                let is_paired = *count >= 0 && (machine.is_none() || *count <= 1);
                assert!(is_paired, "{event} of {machine:?} in game {}, frame {frame}, after {calls:?}", game.seed);
                checked += 1;
            }
            for window in ["air", "dodging", "hit", "cancel"] {
                let is_open = open.get(window).is_some_and(|&count| count > 0);
                assert_eq!(character.in_window(window), is_open, "{window} in game {}, frame {frame}", game.seed);
            }
        }
        assert!(open.values().all(|&count| count == 0), "{open:?} in game {}", game.seed);
        let reports = ended.len();
        ended.sort();
        ended.dedup();
        assert_eq!([reports, ended.len()], [plays; 2], "game {}", game.seed);
    }
    assert!(checked > 20_000, "{checked}");
}
