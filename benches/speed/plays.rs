//! A new play in a slot on every frame, against one that goes on.

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Crowd, Lab, race};
use crate::report::Report;

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let def = lab.def(SlotsDef::new("slots", lab.two_clips()));
    let (slots, clips, crowd) = (def.node("slots").unwrap(), lab.clips.clone(), || Crowd::of(vec![def.clone()]));
    let looping = PlayOptions::new().looping().weight(0.5);
    let steady = crowd().prepared(|one| _ = one.play_with(slots, &clips[0], looping).unwrap());
    let mut restless = crowd().driven(move |one, frame| _ = one.play(slots, &clips[frame % 2]).unwrap());
    (0..20).for_each(|_| restless());
    let allocations = usage(|| (0..20).for_each(|_| restless())).1.allocations;
    let plays =
        vec![("one play goes on", steady), ("a new play on every frame", restless), ("no play", crowd().frame())];
    report.frames("slots", "600 characters with slots over two clips", &race(plays))?;
    println!("The new plays made {allocations} allocations in 20 frames.");
    Ok(())
}
