//! Restores, clones and recordings give the same bits again.

use fastrand::Rng;
use playgraph::*;

use super::coverage::{FRAMES, GAMES};
use crate::random::{Game, Outcome, rig, some_joints};

/// A frame at a level of detail that changes now and then, which a snapshot has to hold too.
fn play(game: &Game, character: &mut Character, frame: u64) -> Outcome {
    let mut dice = game.dice(frame, 9);
    match dice.u32(..40) {
        0 => character.set_pose_rate(PoseRate::Every(dice.u32(1..4))).unwrap(),
        1 => character.set_interpolation(dice.bool()),
        2 => character.set_output(&Output::exposed(rig(), some_joints(&mut dice)).unwrap()).unwrap(),
        3 | 4 => character.set_output(&Output::ALL).unwrap(),
        _ => {}
    }
    game.before_advance(character, frame);
    character.step(game.dt(frame)).unwrap();
    // These leave edits and plays pending when a snapshot is taken.
    game.before_pose(character, frame);
    Outcome::of(character)
}

#[test]
fn a_restore_or_a_clone_at_any_frame_gives_the_same_bits_again() {
    // One buffer serves every game, so it is also overwritten by characters of other shapes.
    let mut saved = Character::new(&GraphDef::load("graphs/two_clips.ron").unwrap()).snapshot();
    for game in Game::all(0..GAMES) {
        let (mut straight, mut character, mut dice) = (game.spawn(), game.spawn(), Rng::with_seed(game.seed));
        for frame in 0..FRAMES {
            match dice.u32(..16) {
                0 | 1 => {
                    character.snapshot_into(&mut saved);
                    (0..dice.u32(1..10)).for_each(|_| _ = play(&game, &mut character, dice.u64(..1 << 20)));
                    character.restore(&saved);
                }
                2 => character = character.clone(),
                3 => {
                    let snapshot = character.snapshot();
                    character = game.spawn();
                    character.restore(&snapshot);
                }
                _ => {}
            }
            let [got, want] = [&mut character, &mut straight].map(|character| play(&game, character, frame));
            assert_eq!(got, want, "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn a_restore_between_advance_and_pose_gives_the_same_pose() {
    for game in Game::all(0..GAMES) {
        let (mut straight, mut character) = (game.spawn(), game.spawn());
        let mut saved = character.snapshot();
        for frame in 0..FRAMES {
            game.advance(&mut character, frame);
            character.snapshot_into(&mut saved);
            game.play(&mut character, frame + 1000);
            character.restore(&saved);
            character.pose().unwrap();
            assert_eq!(Outcome::of(&character), game.play(&mut straight, frame), "game {}, frame {frame}", game.seed);
        }
    }
}

#[track_caller]
fn assert_replays_as(recording: &Recording, live: &[Outcome], seed: u64) {
    let mut replay = recording.replay();
    for (frame, want) in live.iter().enumerate() {
        assert!(replay.step().unwrap(), "game {seed} ends at frame {frame}");
        assert_eq!(&Outcome::of(replay.character()), want, "game {seed}, frame {frame}");
    }
    assert!(!replay.step().unwrap(), "game {seed} goes on");
}

#[test]
fn a_recording_of_any_calls_and_restores_replays_with_the_same_bits() {
    for game in Game::all(0..GAMES) {
        let mut character = game.spawn();
        let mut saved = character.snapshot();
        character.start_recording();
        let play = |frame| {
            match game.dice(frame, 9).u32(..30) {
                0 => character.snapshot_into(&mut saved),
                1 => character.restore(&saved),
                _ => {}
            }
            game.play(&mut character, frame)
        };
        let live: Vec<_> = (0..FRAMES).map(play).collect();
        assert_replays_as(&character.stop_recording().unwrap(), &live, game.seed);
    }
}

#[test]
fn a_saved_recording_that_starts_at_any_moment_and_holds_edits_and_restores_replays_with_the_same_bits() {
    let mut replayed = 0;
    for mut game in Game::all(0..GAMES) {
        game.calls.retain(|call| call.can_be_saved());
        let (mut character, first) = (game.spawn(), game.seed % 3 * 10);
        (0..first).for_each(|frame| _ = game.play(&mut character, frame));
        let saved = character.snapshot();
        character.start_recording();
        let play = |frame| {
            if game.dice(frame, 9).u32(..40) == 0 {
                character.restore(&saved);
            }
            game.play(&mut character, frame)
        };
        let live: Vec<_> = (first..FRAMES).map(play).collect();
        let json = match character.stop_recording().unwrap().to_json() {
            Err(error) if error.to_string().contains("closure") => continue,
            json => json.unwrap(),
        };
        replayed += 1;
        assert_replays_as(&Recording::from_json(&json, &game.defs[0]).unwrap(), &live, game.seed);
    }
    assert!(replayed > GAMES * 3 / 4, "{replayed}");
}
