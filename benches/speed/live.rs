//! The live crowd, whose inputs change on every frame: its time, its memory, and what a second thread gains.

use std::path::Path;

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Frame, Lab, race};
use crate::player::LiveCrowd;
use crate::report::Report;

const SIZES: [usize; 2] = [600, 5000];

/// One row of the tables.
struct Case<'a> {
    name: String,
    file: &'a str,
    output: Output,
}

impl<'a> Case<'a> {
    fn posed(file: &'a str) -> Self {
        let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, file, output: Output::ALL }
    }

    /// Each crowd gets a definition of its own, so that it does not find pools that another has filled.
    fn def(&self) -> std::io::Result<GraphDef> {
        GraphDef::load(self.file).map_err(std::io::Error::other)
    }
}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let mut cases: Vec<_> = lab.live_graphs.iter().map(|file| Case::posed(file)).collect();
    cases.push(Case { name: format!("{}, logic alone", cases[0].name), file: cases[0].file, output: Output::NONE });

    for count in SIZES {
        let (mut contenders, mut memory) = (Vec::new(), Vec::new());
        for case in &cases {
            let def = case.def()?;
            let (mut crowd, spawned) = usage(|| LiveCrowd::new(&def, count, &case.output, 1));
            let allocations = usage(|| (0..100).for_each(|_| _ = crowd.play_frame())).1.allocations;
            memory.push((spawned.kept / count - size_of_val(def.rig().rest_matrices()), allocations));
            contenders.push((&*case.name, Box::new(move || _ = crowd.play_frame()) as Frame));
        }
        let times = race(contenders);
        report.frames(&format!("live{count}"), &format!("{count} live characters on one thread"), &times)?;

        println!("\n| Each of the {count} | Nanoseconds | Bytes, besides its matrices | Allocations in 100 frames |");
        println!("|---|---|---|---|");
        for ((name, stats), (bytes, allocations)) in times.iter().zip(memory) {
            println!("| {name} | {:.0} | {bytes} | {allocations} |", stats.median_ms * 1e6 / count as f64);
        }
    }
    Ok(())
}

/// The host sets the inputs on one thread, so the whole frame gains less than the step does.
pub fn run_on_two_threads(lab: &Lab, _: &Report) -> std::io::Result<()> {
    println!(
        "\n| Two threads against one, 5,000 live characters | The step | With setting the inputs |\n|---|---|---|"
    );
    for case in lab.live_graphs.iter().map(|file| Case::posed(file)) {
        let (mut steps, mut contenders) = ([Vec::new(), Vec::new()], Vec::new());
        for (threads, steps) in (1..).zip(&mut steps) {
            let mut crowd = LiveCrowd::new(&case.def()?, 5000, &case.output, threads);
            contenders.push(("", move || steps.push(crowd.play_frame())));
        }
        let frames = race(contenders);
        let [one, two] = steps.map(|times| FrameStats::of(times).median_ms);
        println!("| {} | {:.2} | {:.2} |", case.name, one / two, frames[0].1.median_ms / frames[1].1.median_ms);
    }
    Ok(())
}
