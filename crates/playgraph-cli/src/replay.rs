//! `playgraph replay`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use playgraph::{GraphDef, Recording};

use crate::output::Output;
use crate::run::Printer;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
    /// What `run --record` or `Recording::to_json` wrote
    recording: PathBuf,
}

pub fn main(args: &Args, out: &mut Output) -> Result<()> {
    let recording = read(&args.recording, &GraphDef::load(&args.graph)?)?;
    let (mut replay, mut printer) = (recording.replay(), Printer::default());
    while replay.step().with_context(|| args.recording.display().to_string())? {
        printer.print(std::slice::from_ref(replay.character()), out)?;
    }
    Ok(())
}

pub fn read(file: &Path, def: &GraphDef) -> Result<Recording> {
    let text = std::fs::read_to_string(file).with_context(|| format!("{}: cannot be read", file.display()))?;
    Recording::from_json(&text, def).with_context(|| file.display().to_string())
}
