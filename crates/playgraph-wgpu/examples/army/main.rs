//! Ten thousand mannequins, each with its own graph. Far ones play a baked map, and near ones are posed.
//!
//! ```sh
//! cargo run --release -p playgraph-wgpu --example army
//! cargo run --release -p playgraph-wgpu --example army -- --characters 10000 --frames 300 --png army.png --json
//! ```

mod army;
mod gpu;
mod headless;
mod simplify;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Draws an army in a window or, with --frames, --png or --json, without one.
#[derive(Parser)]
struct Args {
    /// How many there are
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(0..=1_000_000))]
    characters: u32,
    /// Time this many frames of 1/60 s; 60 by default
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Save the last frame
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print the figures as one line of JSON
    #[arg(long)]
    json: bool,
    /// How characters get to the screen
    #[arg(long, value_enum, default_value = "tiers")]
    mode: Mode,
    /// Play a joint map in place of a vertex map
    #[arg(long)]
    joint_map: bool,
    /// Skin with dual quaternions
    #[arg(long)]
    dual_quaternion: bool,
    /// Draw every triangle of even the furthest
    #[arg(long)]
    full_detail: bool,
    /// Pose and draw even those that the camera cannot see
    #[arg(long)]
    no_culling: bool,
    /// Pixels across
    #[arg(long, default_value_t = 1920, value_parser = clap::value_parser!(u32).range(1..=8192))]
    width: u32,
    /// Pixels down
    #[arg(long, default_value_t = 1080, value_parser = clap::value_parser!(u32).range(1..=8192))]
    height: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Near ones are live, and the rest baked
    Tiers,
    /// All are baked
    Baked,
    /// All are posed, and drawn together
    Live,
    /// Each is posed, uploaded and drawn by itself, for comparison
    Each,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let headless = args.frames.is_some() || args.png.is_some() || args.json;
    match if headless { headless::run(&args) } else { window::run(&args) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
