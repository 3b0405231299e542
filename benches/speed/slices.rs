//! Large work at once, against the same in slices of 2 ms.

use std::time::Duration;

use playgraph::*;

use crate::lab::{Lab, timed};
use crate::report::Report;

const BUDGET: Duration = Duration::from_millis(2);
const ROUNDS: usize = 9;

/// Alternates the two ways. `start` gives a function that does a slice, and returns what was made once it is whole.
fn compare<T, F: FnMut(Duration) -> Option<T>>(
    name: &str,
    title: &str,
    report: &Report,
    start: impl Fn() -> F,
) -> std::io::Result<()> {
    let mut ways = [("at once", Duration::MAX, Vec::new(), Vec::new()), ("in slices", BUDGET, Vec::new(), Vec::new())];
    for _ in 0..ROUNDS {
        for (_, budget, slices, totals) in &mut ways {
            let (mut work, mut made, first) = (start(), None, slices.len());
            while made.is_none() {
                slices.push(timed(|| made = work(*budget)));
            }
            totals.push(slices[first..].iter().sum());
        }
    }
    let [whole, sliced] = ways.each_ref().map(|(.., totals)| FrameStats::of(totals.iter().copied()).median_ms);
    report.frames(name, title, &ways.map(|(name, _, slices, _)| (name, FrameStats::of(slices))))?;
    println!("In all, the slices take {:.2} times as long.", sliced / whole);
    Ok(())
}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let def = lab.def(lab.two_clips());
    compare("spawns", "Spawning 10,000 characters", report, || {
        let mut spawner = CrowdSpawner::new(Graph::new(), &def, 10_000);
        move |budget| spawner.work(budget, |_, _| {})
    })?;

    let rig = Model::from_bytes(&crate::import::file(13_500, 0)).unwrap().rig().clone();
    compare("hierarchy", "Handing over 13,500 nodes, to a host that builds each one's path", report, || {
        let mut export = HierarchyExport::<String>::new(&rig);
        move |budget| export.work(budget, |node| format!("{}/{}", node.parent.map_or("", |path| path), node.name))
    })
}
