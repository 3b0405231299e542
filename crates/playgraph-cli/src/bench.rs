//! `playgraph bench`.

use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use playgraph::{FrameStats, Graph, Loader, Scheduler};
use playgraph_tooling::save;
use serde_json::json;

use crate::crowd::Crowd;
use crate::loading::load_graph;
use crate::output::Output;
use crate::save::{spare_inputs, write_file};

const WARM_UP: u32 = 30;
const DT: f64 = 1.0 / 60.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    crowd: Crowd,
    /// How many frames to time, after 30 of warm-up
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u32).range(1..=10_000_000))]
    frames: u32,
    /// How the characters are grouped and stepped
    #[arg(long, value_enum, default_value_t = Mode::Auto)]
    mode: Mode,
    /// Profile as many frames again: print where the time goes, and write a timeline for Perfetto to this file
    #[arg(long, value_name = "FILE")]
    profile: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// One automatic graph for each character
    Auto,
    /// One manual graph for all
    Shared,
    /// One manual graph for each character, stepped one by one
    Each,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let def = load_graph(loader, &args.crowd.graph)?;
    if let Some(file) = &args.profile {
        spare_inputs("--profile", file, def.files().iter().chain([&args.crowd.graph]))?;
    }
    let (template, mut scheduler) = (args.crowd.character(&def)?, args.crowd.scheduler()?);
    let mut graphs = Vec::new();
    for index in 0..args.crowd.characters {
        if args.mode != Mode::Shared || graphs.is_empty() {
            graphs.push(scheduler.add(if args.mode == Mode::Auto { Graph::new() } else { Graph::manual() }));
        }
        let mut character = template.clone();
        character.set_seed(index.into());
        character.restart(character.root(), character.seed_fraction())?;
        scheduler[graphs[graphs.len() - 1]].insert(character);
    }
    let mut times = Vec::with_capacity((WARM_UP + args.frames) as usize);
    let frame = |scheduler: &mut Scheduler| match args.mode {
        Mode::Auto => scheduler.update(DT),
        Mode::Shared | Mode::Each => graphs.iter().try_for_each(|&graph| scheduler.step_manual(&[graph], DT)),
    };
    for _ in 0..WARM_UP + args.frames {
        let start = Instant::now();
        frame(&mut scheduler)?;
        times.push(start.elapsed());
    }
    if let Some(path) = &args.profile {
        scheduler.start_profile();
        (0..args.frames).try_for_each(|_| frame(&mut scheduler))?;
        let (profile, mut trace) = (scheduler.stop_profile(), Vec::new());
        profile.write_trace(&mut trace)?;
        write_file(path, save::Mode::Replace, &trace)?;
        // The results matter more than this aside.
        _ = writeln!(std::io::stderr(), "with the profiler on, {profile}");
    }
    let (stats, rig) = (FrameStats::of(times.into_iter().skip(WARM_UP as usize)), template.rig());
    let (characters, simd) = (args.crowd.characters, args.crowd.simd.name());
    let joints = rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone).count();
    if out.json {
        return Ok(out.json_line(&json!({
            "joints": joints, "characters": characters, "frames": stats.frames, "simd": simd,
            "mean_ms": stats.mean_ms, "median_ms": stats.median_ms, "p95_ms": stats.p95_ms, "p99_ms": stats.p99_ms,
            "max_ms": stats.max_ms, "stddev_ms": stats.stddev_ms,
        }))?);
    }
    let each = stats.median_ms * 1e6 / (f64::from(characters) * joints.max(1) as f64);
    Ok(writeln!(out, "{characters} characters of {joints} joints, on {simd}: {each:.1} ns a joint\n{stats}")?)
}
