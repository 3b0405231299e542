//! Saved state that has been damaged and given a good CRC again is refused, or goes on playing.

use playgraph::*;

use crate::common::bundle::{number, take_number};
use crate::dice::{Dice, Rng, campaign};
use crate::random::{Call, Game, Recipe};

const HEADER_BYTES: usize = 5;

/// The header and the blocks of saved state.
fn split(state: &[u8]) -> (&[u8], Vec<Vec<u8>>) {
    let ((header, mut left), mut blocks) = (state[..state.len() - 4].split_at(HEADER_BYTES), Vec::new());
    while !left.is_empty() {
        let length = take_number(&mut left) as usize;
        blocks.push(left.split_off(..length).unwrap().to_vec());
    }
    (header, blocks)
}

fn join(header: &[u8], blocks: &[Vec<u8>]) -> Vec<u8> {
    let mut state = header.to_vec();
    for block in blocks {
        state.extend(number(block.len() as u64));
        state.extend(block);
    }
    [&state[..], &crc32fast::hash(&state).to_le_bytes()].concat()
}

fn damage_block(dice: &mut Rng, block: &mut Vec<u8>, other: &[u8]) {
    let (at, from) = (dice.usize(..=block.len()), dice.usize(..=other.len()));
    let end = (at + 1).min(block.len());
    let doubles: Vec<_> = (0..block.len().saturating_sub(8)).filter(|&place| block[place] == 255).collect();
    match dice.u8(..12) {
        0 => *block = other.to_vec(),
        1 => drop(block.splice(at.., other[from..].iter().copied())),
        2 => drop(block.splice(at..at, other[from..].iter().copied().take(dice.usize(..12)))),
        3 => drop(block.drain(at..block.len().min(at + dice.usize(..12)))),
        4 => drop(block.splice(at..end, [255].into_iter().chain(dice.odd().to_le_bytes()))),
        5 | 6 if !doubles.is_empty() => {
            block[dice.pick(&doubles) + 1..][..8].copy_from_slice(&dice.odd().to_le_bytes())
        }
        7..10 => block[at..end].iter_mut().for_each(|byte| *byte ^= 1 << dice.u8(..8)),
        _ => block[at..end].fill(dice.u8(..8)),
    }
}

/// Damages a few of the blocks of `state`, at times with parts of another's.
fn damage(dice: &mut Rng, state: &[u8], other: &[u8]) -> Vec<u8> {
    let ((header, mut blocks), (_, others)) = (split(state), split(other));
    let filled: Vec<_> = (0..blocks.len()).filter(|&place| !blocks[place].is_empty()).collect();
    for _ in 0..dice.usize(1..3) {
        let place = dice.pick(&filled);
        damage_block(dice, &mut blocks[place], others.get(place).map_or(&[], |other| other));
    }
    join(header, &blocks)
}

/// A random game, and one of its characters at two moments.
fn played(dice: &mut Rng) -> (Game, [Character; 2]) {
    let mut game = Game::new(dice.u64(..1 << 20), Recipe::EVERYTHING);
    game.calls.retain(|&call| call != Call::Reload || dice.one_in(4));
    let (mut character, mut frame) = (game.spawn(), 0);
    let moments = [0; 2].map(|_| {
        for _ in 0..dice.u32(1..30) {
            game.advance(&mut character, frame);
            frame += 1;
        }
        character.clone()
    });
    (game, moments)
}

/// Whatever was accepted can be asked about, stepped, edited, saved and reloaded.
fn go_on(game: &Game, character: &mut Character, dice: &mut Rng) {
    character.pose().unwrap();
    drop((character.report().to_string(), character.clip_weights().count(), character.states().count()));
    drop(character.save_state(StateForm::Full, &mut Vec::new()));
    if dice.one_in(4) {
        character.reload(&game.defs[2]);
    }
    // These two take for granted that the tree has its top, and that its numbers can be saved.
    let calls: Vec<_> = Call::ALL.iter().filter(|call| ![Call::SetRoot, Call::SaveAndLoad].contains(call)).collect();
    for dt in [0.0, 0.016, 0.3, 0.016, 5.0] {
        character.step(dt).unwrap();
        (0..2).for_each(|_| _ = dice.pick(&calls).make(game, character, dice));
    }
}

#[test]
fn damaged_characters_play_or_are_refused_and_change_nothing() {
    campaign("saved characters", 400, |dice| {
        let (game, [earlier, later]) = played(dice);
        let form = dice.pick(&[StateForm::Full, StateForm::Logic]);
        let (Some(other), Some(state)) = (game.save(&earlier, form), game.save(&later, form)) else { return false };
        let (catalog, patched) = (game.catalog(), Character::new(&game.defs[dice.usize(1..3)]));
        let accepted = (0..30).filter(|_| {
            let mut character = dice.pick(&[&earlier, &later, &patched]).clone();
            let before = game.save(&character, StateForm::Full);
            let is_accepted = character.load_state_with(&damage(dice, &state, &other), &catalog).is_ok();
            match is_accepted {
                true => go_on(&game, &mut character, dice),
                false => assert_eq!(game.save(&character, StateForm::Full), before),
            }
            is_accepted
        });
        accepted.count() > 5
    });
}

#[test]
fn state_that_gives_two_plays_one_id_has_only_the_newer_one_edited() {
    let text = r#"Graph(rig: "../assets/mannequin.glb", clips: { "wave": (windows: [(0.2, 0.5, "hold")]) },
        root: Slots(name: "gesture", input: Loop("idle")))"#;
    let def = Loader::new().load_str(text, "graphs/plays.ron").unwrap();
    let (mut character, mut state) = (Character::new(&def), Vec::new());
    let first = character.play("gesture", "punch").unwrap();
    character.step(0.1).and_then(|()| character.save_state(StateForm::Logic, &mut state)).unwrap();
    // One of its bytes counts the plays.
    let ((header, blocks), mut repeats) = (split(&state), 0);
    for (block, at) in (0..blocks.len()).flat_map(|block| (0..blocks[block].len()).map(move |at| (block, at))) {
        let (mut forged, mut character) = (blocks.clone(), Character::new(&def));
        forged[block][at] = forged[block][at].wrapping_sub(1);
        if character.load_state(&join(header, &forged)).is_ok() {
            let second = character.play("gesture", "wave").unwrap();
            character.jump_play(second, "hold").and_then(|()| character.step(0.1)).unwrap();
            assert!(character.in_window("hold"));
            repeats += usize::from(second == first);
        }
    }
    assert!(repeats > 0);
}

#[test]
fn damaged_graphs_play_or_are_refused_and_change_nothing() {
    campaign("saved graphs", 200, |dice| {
        let ((game, characters), mut graph, mut state) = (played(dice), Graph::new(), Vec::new());
        let [first, second] = characters.map(|character| graph.insert(character));
        let third = graph.spawn(&game.defs[0]);
        graph.set_leader(third, Some(second)).and_then(|()| graph.set_leader(second, Some(first))).unwrap();
        if graph.save_state(dice.pick(&[StateForm::Full, StateForm::Logic]), &game.catalog(), &mut state).is_err() {
            return false;
        }
        graph.step(0.1).unwrap();
        let accepted = (0..20).filter(|_| {
            let mut loaded = graph.clone();
            let is_accepted = loaded.load_state(&damage(dice, &state, &state), &game.catalog()).is_ok();
            assert!(is_accepted || (loaded.checksum() == graph.checksum() && loaded.ids().eq(graph.ids())));
            loaded.step(0.1).unwrap();
            loaded.ids().for_each(|id| _ = loaded.shown(id).unwrap());
            is_accepted
        });
        accepted.count() > 3
    });
}

#[test]
fn a_damaged_delta_gives_the_state_or_is_refused() {
    campaign("deltas", 200, |dice| {
        let (game, moments) = played(dice);
        let [Some(base), Some(state)] = moments.map(|one| game.save(&one, StateForm::Logic)) else { return false };
        let (mut delta, mut applied) = (Vec::new(), Vec::new());
        write_delta(&base, &state, &mut delta).unwrap();
        let accepted = (0..50).filter(|_| {
            let mut damaged = delta.clone();
            damage_block(dice, &mut damaged, &delta);
            let is_accepted = apply_delta(&base, &damaged, &mut applied).is_ok();
            assert!(applied == if is_accepted { &state[..] } else { &[] });
            assert!(applied.capacity() < 100_000);
            is_accepted
        });
        accepted.count() > 5
    });
}

#[test]
fn a_few_bytes_cannot_ask_for_a_crowd_past_the_limit_on_memory() {
    let mut limits = Limits::default();
    limits.decoded_bytes = 32 << 20;
    let def = Loader::new().limits(limits).load("graphs/two_clips.ron").unwrap();
    let (catalog, mut graph, mut state) = (Catalog::new().graph("walker", &def), Graph::new(), Vec::new());
    (0..5000).for_each(|_| _ = graph.spawn(&def));
    graph.save_state(StateForm::Logic, &catalog, &mut state).unwrap();
    crate::common::refused(Graph::new().load_state(&state, &catalog), &["too many bytes", "`Limits::decoded_bytes`"]);
}

#[test]
fn a_node_that_is_not_a_blend_cannot_wait_with_a_phase() {
    let mut character = crate::common::probe::character("root: Mixer([(1, Loop('a'))])");
    let mut state = Vec::new();
    character.save_state(StateForm::Logic, &mut state).unwrap();
    let (header, mut blocks) = split(&state);
    // It waits, with no phase.
    assert_eq!(blocks[2], [1, 0]);
    blocks[2] = vec![1, 1, 0, 0];
    crate::common::refused(character.load_state(&join(header, &blocks)), &["only a blend"]);
}
