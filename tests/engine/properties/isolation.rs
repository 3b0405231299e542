//! A character's bits are its own: no thread, SIMD level or neighbour changes them.

use std::sync::Arc;

use playgraph::*;

use super::coverage::{FRAMES, GAMES};
use crate::common::probe::character;
use crate::random::{Game, Outcome, rig, some_joints};

/// Every other character has a partial output, as that leaves the most scratch memory unwritten.
fn spawn(game: &Game, number: u64) -> Character {
    let mut character = game.spawn();
    if (game.seed + number) % 2 == 1 {
        character.set_output(&Output::exposed(rig(), some_joints(&mut game.dice(number, 9))).unwrap()).unwrap();
    }
    character
}

#[test]
fn a_pose_does_not_depend_on_whom_the_thread_posed_before() {
    let games: Vec<_> = Game::all(0..GAMES).collect();
    // A new thread has new scratch memory.
    let alone = |game: &Game| {
        let mut character = spawn(game, 0);
        let play = || (0..FRAMES).map(|frame| game.play(&mut character, frame)).collect::<Vec<_>>();
        std::thread::scope(|scope| scope.spawn(play).join().unwrap())
    };
    let mut crowd: Vec<_> = games.iter().map(|game| (game, spawn(game, 0), alone(game))).collect();
    let mut other_rig =
        character("root: Layers([(input: Loop('arc')), (input: Loop('smile'), space: Model, weight: 0.5)])");
    let mut dice = fastrand::Rng::with_seed(1);
    for frame in 0..FRAMES {
        dice.shuffle(&mut crowd);
        for (game, character, want) in &mut crowd {
            if dice.u32(..4) == 0 {
                other_rig.step(0.1).unwrap();
            }
            assert_eq!(game.play(character, frame), want[frame as usize], "game {}, frame {frame}", game.seed);
        }
    }
}

#[test]
fn a_crowd_on_any_threads_and_simd_level_has_the_bits_of_its_members_alone() {
    // Characters of one game are neighbours, and so share batch jobs. Each plays other frames of that game.
    const MEMBERS: u64 = 3;
    const DT: f64 = 0.037;
    let games: Vec<_> = Game::all(0..GAMES).collect();
    let members: Vec<_> = games.iter().flat_map(|game| (0..MEMBERS).map(move |number| (game, number))).collect();
    let frames = 0..FRAMES / 3;
    let alone = |&(game, number): &(&Game, u64)| {
        let mut character = spawn(game, number);
        let play = |frame| {
            game.before_advance(&mut character, 1000 * number + frame);
            character.advance(DT).unwrap();
            game.before_pose(&mut character, 1000 * number + frame);
            character.pose().unwrap();
            Outcome::of(&character)
        };
        frames.clone().map(play).collect::<Vec<_>>()
    };
    let want: Vec<_> = members.iter().map(alone).collect();

    let levels = SimdLevel::available().into_iter().zip([3, 2].into_iter().cycle());
    for (level, threads) in levels.chain([(SimdLevel::best(), 1)]) {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let mut scheduler = Scheduler::new().with_pool(pool).with_simd(level);
        let crowd = scheduler.add(Graph::new());
        members.iter().for_each(|&(game, number)| _ = scheduler[crowd].insert(spawn(game, number)));
        for frame in frames.clone() {
            for (character, (game, number)) in scheduler[crowd].characters_mut().iter_mut().zip(&members) {
                game.before_advance(character, 1000 * number + frame);
            }
            scheduler.advance(DT).unwrap();
            for (character, (game, number)) in scheduler[crowd].characters_mut().iter_mut().zip(&members) {
                game.before_pose(character, 1000 * number + frame);
            }
            scheduler.pose().unwrap();
            for ((character, (game, number)), want) in scheduler[crowd].characters().iter().zip(&members).zip(&want) {
                let place = format_args!("game {}, member {number}, frame {frame}", game.seed);
                assert_eq!(Outcome::of(character), want[frame as usize], "{place}, {level} on {threads} threads");
            }
        }
    }
}
