//! A machine of 5,000 states against one of 5. Only what is running should cost anything.

use std::hint::black_box;

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Crowd, Frame, Lab, race};
use crate::report::Report;

const SIZES: [usize; 2] = [5, 5000];
const CALLS: usize = 1000;

type Call = fn(&mut Snapshot, &mut Character);

const CALLS_TO_TIME: [(&str, Call); 4] = [
    ("snapshot", |saved, character| character.snapshot_into(saved)),
    ("restore", |saved, character| character.restore(saved)),
    ("checksum", |_, character| _ = black_box(character.checksum())),
    // No window of this name is open, so the search cannot end early.
    ("`in_window`", |_, character| _ = black_box(character.in_window("cancel"))),
];

/// A machine that goes round its states.
fn ring(lab: &Lab, states: usize) -> GraphDef {
    lab.def((0..states).fold(StateMachineDef::new("ring"), |machine, state| {
        let onward = Transition::new(state.to_string(), ((state + 1) % states).to_string()).after_passes(0.9);
        machine.state(state.to_string(), NodeDef::looping(&lab.clips[state % 2])).transition(onward)
    }))
}

pub fn run(lab: &Lab, _: &Report) -> std::io::Result<()> {
    let defs = SIZES.map(|states| ring(lab, states));
    let row = |name: &str, [few, many]: [f64; 2]| println!("| {name} | {few:.0} | {many:.0} | {:.2} |", many / few);
    let nanoseconds = |frames: [Frame; 2], each_of: usize| {
        let times = race(frames.map(|frame| ("", frame)).into());
        [0, 1].map(|index| times[index].1.median_ms * 1e6 / each_of as f64)
    };
    println!("\n| A character | 5 states | 5,000 states | Ratio |\n|---|---|---|---|");

    let count = Crowd::of(Vec::new()).count;
    let crowds = defs.each_ref().map(|def| {
        usage(|| {
            let mut frame = Crowd::of(vec![def.clone()]).frame();
            (0..240).for_each(|_| frame());
            frame
        })
    });
    let matrices = size_of_val(lab.model.rig().rest_matrices());
    row("bytes, besides its matrices", crowds.each_ref().map(|(_, usage)| (usage.kept / count - matrices) as f64));
    row("step, ns", nanoseconds(crowds.map(|(frame, _)| frame), count));

    for (name, call) in CALLS_TO_TIME {
        let frames = defs.each_ref().map(|def| {
            let mut character = Character::new(def);
            character.step(0.1).unwrap();
            let mut saved = character.snapshot();
            Box::new(move || (0..CALLS).for_each(|_| call(black_box(&mut saved), black_box(&mut character)))) as Frame
        });
        row(&format!("{name}, ns"), nanoseconds(frames, CALLS));
    }
    Ok(())
}
