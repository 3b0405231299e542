//! `playgraph run`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use playgraph::{Graph, Loader, StateForm};
use playgraph_tooling::save::Mode;

use crate::crowd::Crowd;
use crate::frames::Printer;
use crate::inputs::Inputs;
use crate::loading::load_graph_to_play;
use crate::output::{Output, complain};
use crate::save::{spare_inputs, write_file};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    crowd: Crowd,
    /// How many steps to take
    #[arg(long)]
    frames: u64,
    #[command(flatten)]
    inputs: Inputs,
    /// Write the first character's inputs to this file, for `replay` and `explain`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the first character's state after the last frame to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start every character from the state that `--save` wrote, even if the graph has changed since
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
}

pub fn main(args: &Args, written: &clap::ArgMatches, loader: &Loader, out: &mut Output) -> Result<()> {
    let def = load_graph_to_play(loader, &args.crowd.graph)?;
    let read = || def.files().iter().chain([&args.crowd.graph]);
    args.record.iter().try_for_each(|file| spare_inputs("--record", file, read().chain(&args.load)))?;
    args.save.iter().try_for_each(|file| spare_inputs("--save", file, read()))?;
    ensure!(args.save.is_none() || args.save != args.record, "`--save` and `--record` name the same file");
    let mut character = args.crowd.character(&def)?;
    if let Some(file) = &args.load {
        for loss in loader.load_state(file, &mut character)?.losses() {
            complain("warning", format_args!("{}: {loss}", file.display()));
        }
    }
    let mut inputs = args.inputs.begin(written, &mut character)?;
    inputs.warn_of_late(args.frames);
    let mut scheduler = args.crowd.scheduler()?;
    let crowd = scheduler.add(Graph::new());
    for _ in 0..args.crowd.characters {
        scheduler[crowd].insert(character.clone());
    }
    if args.record.is_some() {
        scheduler[crowd].characters_mut()[0].start_recording();
    }
    let mut printer = Printer::default();
    for frame in 0..args.frames {
        inputs.feed(frame, scheduler[crowd].characters_mut())?;
        scheduler.update(args.inputs.dt())?;
        printer.print(scheduler[crowd].characters(), out)?;
    }
    if let Some((file, recording)) = args.record.as_ref().zip(scheduler[crowd].characters_mut()[0].stop_recording()) {
        write_file(file, Mode::Replace, recording.to_json()?.as_bytes())?;
    }
    if let Some(file) = &args.save {
        let mut bytes = Vec::new();
        scheduler[crowd].characters()[0].save_state(StateForm::Full, &mut bytes)?;
        write_file(file, Mode::Replace, &bytes)?;
    }
    Ok(())
}
