//! The `playgraph` command.

mod bake;
mod bench;
mod bundle;
mod check;
mod crowd;
mod explain;
mod export;
mod frames;
mod gif_file;
mod humanoid;
mod inputs;
mod inspect;
mod loading;
mod loops;
mod new;
mod output;
mod picture;
mod progress;
mod render;
mod replay;
mod run;
mod sample;
mod save;
mod seconds;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use output::Output;

/// Inspect models, and check, run and time animation graphs.
#[derive(Parser)]
#[command(name = "playgraph", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, for programs
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    loading: loading::Loading,
}

#[derive(Subcommand)]
enum Command {
    /// Show a model's joint tree, clips and meshes
    Inspect(inspect::Args),
    /// Write a working graph for a model, from its clips and those of other files
    New(new::Args),
    /// Find the cuts of a take that loop best
    Loops(loops::Args),
    /// Load a graph or a clip pack, and report every error and warning
    Check(check::Args),
    /// Pose a model with one clip
    Sample(sample::Args),
    /// Step a graph, printing a line about its first character after each step
    Run(run::Args),
    /// Run a graph with recorded inputs, printing what `run` does
    Replay(replay::Args),
    /// Show a graph's live tree, why each transition is not being taken, and its pose plan; or draw it
    Explain(explain::Args),
    /// Draw a run as a PNG strip or a GIF, with no GPU
    Render(render::Args),
    /// Time whole frames of a crowd
    Bench(bench::Args),
    /// Bake clips into a texture, for a shader to play
    Bake(bake::Args),
    /// Write a graph's model with its converted clips, as a GLB file for other tools
    Export(export::Args),
    /// Write a graph or a clip pack as one file that loads at once, with its rig, clips and meshes
    Bundle(bundle::Args),
}

fn run(cli: &Cli, matches: &ArgMatches, out: &mut Output) -> anyhow::Result<()> {
    out.json = cli.json;
    let (loader, written) = (&cli.loading.loader()?, matches.subcommand().map_or(matches, |(_, own)| own));
    // What measures or bakes a graph has no use for one that lacks its jobs.
    let passing = &loader.clone().pass_unknown_jobs();
    // These play few of a model's clips, and list no warnings about the others.
    let lazy = &passing.clone().lazy_clips();
    match &cli.command {
        Command::Inspect(args) => inspect::main(args, loader, out),
        Command::New(args) => new::main(args, loader, out),
        Command::Loops(args) => loops::main(args, loader, out),
        Command::Export(args) => export::main(args, loader, out),
        Command::Check(args) => check::main(args, passing, out),
        Command::Bundle(args) => bundle::main(args, passing, out),
        Command::Sample(args) => sample::main(args, loader, out),
        Command::Run(args) => run::main(args, written, lazy, out),
        Command::Replay(args) => replay::main(args, lazy, out),
        Command::Explain(args) => explain::main(args, written, passing, out),
        Command::Render(args) => render::main(args, written, passing, out),
        Command::Bench(args) => bench::main(args, loader, out),
        Command::Bake(args) => bake::main(args, loader, out),
    }
}

fn main() -> ExitCode {
    let out = &mut Output::new();
    let parsed = Cli::command().try_get_matches().and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let result = match parsed {
        Ok((cli, matches)) => run(&cli, &matches, out),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => help.print().map_err(|error| output::named(error).into()),
    };
    let flushed = out.flush();
    match result.and(flushed.map_err(Into::into)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(|io: &io::Error| io.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            match error.downcast_ref::<playgraph::Error>() {
                Some(error) if error.diagnostics().len() > 1 => {
                    error.diagnostics().iter().for_each(|one| output::complain("error", one))
                }
                _ => output::complain("error", format_args!("{error:#}")),
            }
            ExitCode::FAILURE
        }
    }
}
