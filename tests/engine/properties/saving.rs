//! State that is saved as bytes at any moment goes on as the character that wrote it does.

use fastrand::Rng;
use playgraph::*;

use super::coverage::{FRAMES, GAMES};
use crate::random::{Call, Game, Gameplay, Outcome};

/// A character of the same graph as `saved`: a new one, or one that has had other frames.
fn receiver(game: &Game, saved: &Character, dice: &mut Rng) -> Character {
    let mut character = Character::new(game.def_of(saved));
    (0..dice.u32(..2) * 20).for_each(|_| _ = game.play(&mut character, dice.u64(..1 << 20)));
    if !character.is_from(game.def_of(saved)) {
        character.reload(game.def_of(saved));
    }
    character
}

/// Replaces the character with another that has loaded its state, unless that cannot be saved.
fn resume(game: &Game, character: &mut Character, form: StateForm, dice: &mut Rng) -> bool {
    let Some(bytes) = game.save(character, form) else { return false };
    let mut loaded = receiver(game, character, dice);
    let report = loaded.load_state_with(&bytes, &game.catalog()).unwrap();
    assert_eq!(report, LoadReport::default(), "game {}", game.seed);
    assert_eq!(loaded.checksum(), character.checksum(), "game {}:\n{}", game.seed, character.report());
    assert_eq!(loaded.report().to_string(), character.report().to_string(), "game {}", game.seed);
    *character = loaded;
    true
}

/// Most games are busy, and so seldom settled. Every third only has its parameters set.
fn games() -> impl Iterator<Item = Game> {
    Game::all(0..2 * GAMES).map(|mut game| {
        if game.seed % 3 == 0 {
            game.calls = vec![Call::SetFloat, Call::SetInt, Call::SetFlag, Call::Fire, Call::FireBuffered, Call::Play];
        }
        game
    })
}

#[test]
fn the_full_form_resumes_with_the_same_bits_from_before_or_after_any_pose() {
    let mut resumed = 0;
    for game in games() {
        let (mut straight, mut character, mut dice) = (game.spawn(), game.spawn(), Rng::with_seed(game.seed));
        for frame in 0..FRAMES {
            let (want, moment) = (game.play(&mut straight, frame), dice.u32(..16));
            let mut resume_at = |own, character: &mut Character| {
                resumed += u64::from(moment == own && resume(&game, character, StateForm::Full, &mut dice));
            };
            resume_at(0, &mut character);
            game.before_advance(&mut character, frame);
            resume_at(1, &mut character);
            character.advance(game.dt(frame)).unwrap();
            game.before_pose(&mut character, frame);
            assert_eq!(Gameplay::of(&character), want.gameplay, "game {}, frame {frame}", game.seed);
            resume_at(2, &mut character);
            character.pose().unwrap();
            assert_eq!(Outcome::of(&character).pose_hash, want.pose_hash, "game {}, frame {frame}", game.seed);
        }
    }
    assert!(resumed > 2 * GAMES * FRAMES / 8, "{resumed}");
}

#[test]
fn the_logic_form_gives_a_client_the_game_of_a_server_that_never_poses() {
    for game in games() {
        let (mut server, mut client, mut dice) = (game.spawn(), game.spawn(), Rng::with_seed(game.seed));
        server.set_output(&Output::NONE).unwrap();
        for frame in 0..FRAMES {
            if dice.u32(..6) == 0 {
                let mut corrected = server.clone();
                if resume(&game, &mut corrected, StateForm::Logic, &mut dice) {
                    client = corrected;
                }
            }
            game.advance(&mut server, frame);
            let got = game.play(&mut client, frame).gameplay;
            assert_eq!(got, Gameplay::of(&server), "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn a_delta_against_any_earlier_state_gives_the_same_bytes_back() {
    let (mut delta, mut applied) = (Vec::new(), Vec::new());
    for game in Game::all(0..GAMES) {
        let form = [StateForm::Full, StateForm::Logic][game.seed as usize % 2];
        let (mut character, mut states, mut dice) = (game.spawn(), Vec::new(), Rng::with_seed(game.seed));
        for frame in 0..FRAMES {
            game.play(&mut character, frame);
            let Some(state) = game.save(&character, form) else { continue };
            states.push(state.clone());
            let base = &states[dice.usize(states.len().saturating_sub(20)..states.len())];
            write_delta(base, &state, &mut delta).and_then(|()| apply_delta(base, &delta, &mut applied)).unwrap();
            assert_eq!(applied, state, "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn loading_into_a_changed_graph_goes_on_as_a_reload_does() {
    let mut compared = 0;
    for mut game in Game::all(0..4 * GAMES) {
        game.calls.retain(|&call| call != Call::HideJump);
        let (mut character, mut dice) = (game.spawn(), Rng::with_seed(game.seed));
        let cut = dice.u64(..60);
        (0..cut).for_each(|frame| _ = game.play(&mut character, frame));
        let (patched, Some(bytes)) = (&game.defs[dice.usize(1..3)], game.save(&character, StateForm::Full)) else {
            continue;
        };
        let mut loaded = Character::new(patched);
        let report = loaded.load_state_with(&bytes, &game.catalog()).unwrap();
        // Only a load carries jobs over.
        let has_jobs = loaded.report().nodes().any(|node| node.kind == NodeKind::Job);
        let is_alike = !report.is_exact() && !has_jobs;
        character.reload(patched);
        for frame in cut..cut + 40 {
            let [got, want] = [&mut loaded, &mut character].map(|character| game.play(character, frame));
            assert!(!is_alike || got == want, "game {}, frame {frame} of {cut}: {got:?} {want:?}", game.seed);
        }
        compared += u64::from(is_alike);
    }
    assert!(compared > GAMES / 2, "{compared}");
}
