//! `playgraph explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use playgraph::{Character, GraphDef, Loader};
use serde_json::json;

use crate::inputs::Inputs;
use crate::loading::load_graph_to_play;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
    /// Show it as it is about to take this step, counted from 0, with that step's inputs given
    #[arg(long, default_value_t = 1)]
    frame: u64,
    #[command(flatten)]
    inputs: Inputs,
    /// Take the steps and inputs from a recording
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["dt", "seed", "set", "point", "direction", "fire", "play", "stop"])]
    recording: Option<PathBuf>,
    /// Print the graph for Graphviz
    #[arg(long, conflicts_with_all = ["svg", "json"])]
    dot: bool,
    /// Print the graph as a picture
    #[arg(long, conflicts_with = "json")]
    svg: bool,
}

pub fn main(args: &Args, written: &clap::ArgMatches, loader: &Loader, out: &mut Output) -> Result<()> {
    let def = load_graph_to_play(loader, &args.graph)?;
    let character = match &args.recording {
        Some(file) => {
            replayed(&loader.load_recording(file, &def)?, args.frame).with_context(|| file.display().to_string())?
        }
        None => stepped(args, written, &def)?,
    };
    let (report, plan) = (character.report(), character.describe_plan());
    Ok(match (args.dot, args.svg, out.json) {
        (true, ..) => write!(out, "{}", report.to_dot()),
        (_, true, _) => write!(out, "{}", report.to_svg()),
        (.., true) => out.json_line(&json!({"tree": report, "plan": plan})),
        _ => write!(out, "{report}\nThe pose plan:\n{plan}"),
    }?)
}

fn stepped(args: &Args, written: &clap::ArgMatches, def: &GraphDef) -> Result<Character> {
    let mut character = Character::new(def);
    let mut inputs = args.inputs.begin(written, &mut character)?;
    for frame in 0..=args.frame {
        inputs.feed(frame, std::slice::from_mut(&mut character))?;
        if frame < args.frame {
            character.advance(args.inputs.dt())?;
        }
    }
    Ok(character)
}

fn replayed(recording: &playgraph::Recording, frame: u64) -> Result<Character> {
    let mut replay = recording.replay();
    for _ in 0..frame {
        anyhow::ensure!(replay.step()?, "the recording has only {} steps", recording.steps());
    }
    replay.give_inputs()?;
    Ok(replay.character().clone())
}
