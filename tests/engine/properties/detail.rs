//! Outputs, pose rates and memory set aside change what a frame costs, and nothing else.

use fastrand::Rng;
use playgraph::*;

use super::coverage::{FRAMES, GAMES};
use crate::random::{Game, Outcome, Recipe, pick, rig, some_joints};

fn ancestry(joint: Joint) -> impl Iterator<Item = Joint> {
    std::iter::successors(Some(joint), |&joint| rig().parent(joint))
}

/// A partial output, with the joints that it animates.
fn partial_output(dice: &mut Rng) -> (Output, Vec<Joint>) {
    let joints = some_joints(dice);
    if dice.u32(..3) > 0 {
        return (Output::exposed(rig(), joints.clone()).unwrap(), joints.into_iter().flat_map(ancestry).collect());
    }
    let is_animated = |&joint: &Joint| !ancestry(joint).skip(1).any(|above| joints.contains(&above));
    (Output::rigid_below(rig(), joints.clone()).unwrap(), rig().joints().filter(is_animated).collect())
}

#[track_caller]
fn assert_same_bits(thin: &Character, full: &Character, joints: &[Joint], (seed, frame): (u64, u64)) {
    let bits = |character: &Character, joint| character.joint_matrix(joint).to_cols_array().map(f32::to_bits);
    for &joint in joints {
        let name = rig().joint_name(joint);
        assert_eq!(
            bits(thin, joint),
            bits(full, joint),
            "{name}, game {seed}, frame {frame}:\n{}",
            full.describe_plan()
        );
    }
    assert_eq!(thin.floats(), full.floats(), "game {seed}, frame {frame}:\n{}", full.describe_plan());
}

#[test]
fn no_output_pose_rate_or_interpolation_changes_the_game() {
    for game in Game::all(0..GAMES) {
        let (mut full, mut far, mut dice) = (game.spawn(), Graph::new(), Rng::with_seed(game.seed));
        let id = far.insert(game.spawn());
        for frame in 0..FRAMES {
            let rates = [PoseRate::Every(1), PoseRate::Every(2), PoseRate::Every(5), PoseRate::Never];
            let outputs = [Output::ALL, Output::NONE, partial_output(&mut dice).0];
            match dice.u32(..20) {
                0 => far[id].set_pose_rate(pick(&mut dice, &rates)).unwrap(),
                1 | 2 => far[id].set_output(&pick(&mut dice, &outputs)).unwrap(),
                3 => far[id].set_interpolation(dice.bool()),
                4 => far[id].pose().unwrap(),
                _ => {}
            }
            // A graph's `pose`, unlike a character's, keeps to the rate.
            game.advance(&mut far[id], frame);
            far.pose().unwrap();
            let want = game.play(&mut full, frame).gameplay;
            assert_eq!(Outcome::of(&far[id]).gameplay, want, "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn a_partial_output_gives_its_joints_the_bits_of_the_full_one() {
    for game in Game::all(0..GAMES) {
        let mut dice = Rng::with_seed(game.seed);
        let (mut full, mut thin) = (game.spawn(), [0; 3].map(|_| (game.spawn(), partial_output(&mut dice))));
        thin.iter_mut().for_each(|(character, (output, _))| character.set_output(output).unwrap());
        for frame in 0..FRAMES {
            game.play(&mut full, frame);
            for (character, (_, joints)) in &mut thin {
                game.play(character, frame);
                assert_same_bits(character, &full, joints, (game.seed, frame));
            }
        }
    }
}

#[test]
fn a_pose_without_springs_does_not_depend_on_earlier_poses_or_outputs() {
    for game in Game::all_of(Recipe { has_springs: false, ..Recipe::EVERYTHING }, 0..GAMES) {
        let mut dice = Rng::with_seed(game.seed);
        let [mut full, mut thin] = [0; 2].map(|_| game.spawn());
        for frame in 0..FRAMES {
            game.play(&mut full, frame);
            game.advance(&mut thin, frame);
            let (output, joints) = match dice.u32(..4) {
                0 => (Output::ALL, rig().joints().collect()),
                1 => partial_output(&mut dice),
                _ => continue,
            };
            thin.set_output(&output).and_then(|()| thin.pose()).unwrap();
            assert_same_bits(&thin, &full, &joints, (game.seed, frame));
        }
    }
}

#[test]
fn jobs_that_declare_their_joints_give_the_bits_of_those_that_do_not() {
    for declared in Game::all(0..GAMES) {
        let silent = Game::new(declared.seed, Recipe { jobs_declare_joints: false, ..declared.recipe });
        let (output, _) = partial_output(&mut Rng::with_seed(declared.seed));
        let mut pair = [&declared, &silent].map(|game| (game, game.spawn()));
        pair.iter_mut().for_each(|(_, character)| character.set_output(&output).unwrap());
        for frame in 0..FRAMES {
            let [got, want] = pair.each_mut().map(|(game, character)| game.play(character, frame));
            assert_eq!(got, want, "game {}, frame {frame}", declared.seed);
        }
    }
}

#[test]
fn reserving_more_memory_or_none_changes_no_bit() {
    for game in Game::all(0..GAMES) {
        let [mut bare, stocked] = [0; 2].map(|_| Game::new(game.seed, game.recipe));
        bare.defs = bare.defs.map(|def| def.without_reserve());
        let mut all = [&game, &bare, &stocked].map(|game| (game, game.spawn()));
        for frame in 0..FRAMES {
            if frame % 40 == 10 {
                stocked.defs.iter().for_each(|def| def.reserve(frame as usize / 10));
            }
            let [want, others @ ..] = all.each_mut().map(|(game, character)| game.play(character, frame));
            assert_eq!(others, [want.clone(), want], "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn a_checksum_notices_a_missed_firing_and_a_longer_step() {
    let mut noticed = 0;
    for game in Game::all(0..GAMES) {
        let mut character = game.spawn();
        (0..FRAMES / 2).for_each(|frame| game.advance(&mut character, frame));
        character.advance(0.5).unwrap();
        let (mut late, mut fired) = (character.clone(), character.clone());
        fired.fire("go").unwrap();
        assert_ne!(fired.checksum(), character.checksum(), "game {}", game.seed);
        // Where every clip has ended, time leaves no trace.
        late.advance(0.011).and(character.advance(0.01)).unwrap();
        if late.report() != character.report() {
            assert_ne!(late.checksum(), character.checksum(), "game {}", game.seed);
            noticed += 1;
        }
    }
    assert!(noticed > GAMES / 2, "{noticed}");
}
