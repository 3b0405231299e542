//! Work that must grow in proportion to its size: twice as much should take about twice as long.

use std::hint::black_box;
use std::time::Duration;

use playgraph::*;

use crate::lab::{Lab, timed};
use crate::report::Report;

const SIZES: [usize; 3] = [2000, 4000, 8000];
const ROUNDS: usize = 15;

/// Alternates the sizes. For each, `prepare` gives a function that does the work once, and says how long that took.
fn compare<F: FnMut() -> Duration>(title: &str, prepare: impl Fn(usize) -> F) {
    let mut cases = SIZES.map(|size| (prepare(size), Vec::new()));
    for _ in 0..ROUNDS {
        cases.iter_mut().for_each(|(work, times)| times.push(work()));
    }
    println!("\n| {title} | Median ms | Of half the size |\n|---|---|---|");
    let mut before = None;
    for (size, (_, times)) in SIZES.into_iter().zip(cases) {
        let median_ms = FrameStats::of(times).median_ms;
        let ratio = before.replace(median_ms).map_or(String::new(), |half| format!("{:.2}", median_ms / half));
        println!("| {size} | {median_ms:.3} | {ratio} |");
    }
}

fn node_name(state: usize) -> String {
    format!("clip {state}")
}

/// A machine in which each state's node has a name. Each call makes a new version of it.
fn named_states(lab: &Lab, states: usize) -> GraphDef {
    lab.def((0..states).fold(StateMachineDef::new("body"), |machine, state| {
        machine.state(state.to_string(), NodeDef::looping(&lab.clips[state % 2]).named(node_name(state)))
    }))
}

fn running(def: &GraphDef) -> Character {
    let mut character = Character::new(def);
    character.step(0.1).unwrap();
    character
}

pub fn reloads(lab: &Lab, _: &Report) -> std::io::Result<()> {
    compare("Reloading a character, by its named states", |states| {
        let [old, new] = [(); 2].map(|()| named_states(lab, states));
        move || {
            let mut character = running(&old);
            timed(|| character.reload(&new))
        }
    });
    Ok(())
}

pub fn handles(lab: &Lab, _: &Report) -> std::io::Result<()> {
    compare("Using each handle from three reloads ago, by their number", |states| {
        let first = named_states(lab, states);
        let handles: Vec<_> = (0..states).map(|state| first.node(&node_name(state)).unwrap()).collect();
        let mut character = running(&first);
        (0..3).for_each(|_| character.reload(&named_states(lab, states)));
        move || timed(|| handles.iter().for_each(|&node| _ = black_box(character.clip_seconds(node).unwrap())))
    });
    Ok(())
}

pub fn followers(lab: &Lab, _: &Report) -> std::io::Result<()> {
    let def = &lab.def(lab.two_clips());
    for (title, group) in
        [("Despawning a crowd with a leader in every four", 4), ("Despawning a crowd with one leader", usize::MAX)]
    {
        compare(title, |count| {
            move || {
                let mut graph = Graph::new();
                let mut ids: Vec<_> = (0..count).map(|_| graph.spawn(def)).collect();
                for group in ids.chunks(group) {
                    group[1..].iter().for_each(|&follower| graph.set_leader(follower, Some(group[0])).unwrap());
                }
                fastrand::Rng::with_seed(1).shuffle(&mut ids);
                // The characters are dropped after the clock stops, since the allocator's time is not the graph's.
                let mut removed = Vec::with_capacity(count);
                timed(|| removed.extend(ids.iter().map(|&id| graph.remove(id).unwrap())))
            }
        });
    }
    Ok(())
}
