//! `playgraph replay`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use playgraph::Loader;

use crate::frames::Printer;
use crate::loading::load_graph_to_play;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
    /// What `run --record` or `Recording::to_json` wrote
    recording: PathBuf,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let recording = loader.load_recording(&args.recording, &load_graph_to_play(loader, &args.graph)?)?;
    let (mut replay, mut printer) = (recording.replay(), Printer::default());
    while replay.step().with_context(|| args.recording.display().to_string())? {
        printer.print(std::slice::from_ref(replay.character()), out)?;
    }
    Ok(())
}
