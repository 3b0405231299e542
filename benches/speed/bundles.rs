//! Compact clips against the default ones, and how long bundles and sources take to load.

use std::io::Error;
use std::path::Path;

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Lab, mix_of, race, timed};
use crate::report::Report;

const ROUNDS: usize = 5;
const FILES: usize = 200;

fn storage(lab: &Lab, report: &Report) -> Result<()> {
    let crowd = |(name, storage, metres)| {
        let (model, settings) = (&lab.model, ClipSettings::new().storage(storage).tolerance(metres));
        let [first, second] = lab.clips.each_ref().map(|clip| model.clip_for(model.rig(), clip.name(), &settings));
        Ok((name, lab.crowd(mix_of([&first?, &second?])).frame()))
    };
    let crowds = [("fast", Storage::Fast, 1e-4), ("compact", Storage::Compact, 2e-4)].into_iter().map(crowd);
    let times = race(crowds.collect::<Result<_>>()?);
    report.frames("storage", "The two-clip crowd", &times).map_err(|error| playgraph::Error::invalid(error.to_string()))
}

/// Times two things in turn, and returns their medians in milliseconds.
fn in_turn(mut first: impl FnMut(), mut second: impl FnMut()) -> [f64; 2] {
    let (firsts, seconds): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| (timed(&mut first), timed(&mut second))).unzip();
    [firsts, seconds].map(|times| FrameStats::of(times).median_ms)
}

/// A graph on the lab's model, with a clip from each of these files.
fn graph(lab: &Lab, files: &[String], fields: &str) -> String {
    let entry = |(place, file)| format!("\"take {place}\": (file: {file:?}, retarget: true),");
    let clips: String = files.iter().enumerate().map(entry).collect();
    format!("Graph(rig: {:?}, clips: {{{clips}}}, {fields})", std::path::absolute(&lab.model_file).unwrap())
}

fn opening(lab: &Lab, takes: &[String], folder: &Path) -> Result<()> {
    let (source, bundle) = (folder.join("takes.ron"), folder.join("takes.playgraph"));
    let names = Vec::from_iter((0..takes.len()).map(|place| format!("take {place}")));
    let matcher = format!("root: Match(name: \"move\", velocity: (0, 0, 1), clips: {names:?})");
    println!(
        "\n| {} takes | Bytes | Sources, ms | Bundle, ms | Times as fast | Peak, of its size |\n|---|---|---|---|---|---|",
        takes.len()
    );
    let compact = "storage: Compact, tolerance: 0.0002, root: Rest";
    for (name, fields) in [("default", "root: Rest"), ("compact", compact), ("default, and matched", &matcher)] {
        std::fs::write(&source, graph(lab, takes, fields)).unwrap();
        let bundled = Loader::new().bundle(&source, &BundleSettings::new().meshes(false))?;
        bundled.save(&bundle)?;
        let [slow, quick] = in_turn(|| _ = GraphDef::load(&source).unwrap(), || _ = GraphDef::load(&bundle).unwrap());
        let (bytes, peak) = (bundled.bytes.len(), usage(|| GraphDef::load(&bundle)).1.peak);
        println!(
            "| {name} | {bytes} | {slow:.0} | {quick:.1} | {:.0} | {:.2} |",
            slow / quick,
            peak as f64 / bytes as f64
        );
    }
    Ok(())
}

/// Each file holds the lab's model, with its mesh and one clip.
fn reloading(lab: &Lab, folder: &Path) -> Result<()> {
    let (bytes, source) = (Loader::new().export(folder.join("one.ron"))?.bytes, folder.join("many.ron"));
    let files = Vec::from_iter((0..FILES).map(|place| folder.join(format!("{place}.glb")).display().to_string()));
    files.iter().for_each(|file| std::fs::write(file, &bytes).unwrap());
    let text = graph(lab, &files, "root: Loop(\"take 0\")");
    std::fs::write(&source, &text).unwrap();
    let (loader, mut edits) = (Loader::new(), 0);
    let mut def = loader.load(&source)?;
    let edit = || {
        edits += 1;
        std::fs::write(&source, text.clone() + &" ".repeat(edits)).unwrap();
        def = loader.load(&source).unwrap();
    };
    let [first, again] = in_turn(|| _ = GraphDef::load(&source).unwrap(), edit);
    println!(
        "\n{FILES} files of {} bytes: {first:.0} ms at first, and {again:.1} ms after an edit to the graph's text",
        bytes.len()
    );
    Ok(())
}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let (folder, model) = (tempfile::tempdir()?, std::path::absolute(&lab.model_file)?);
    let clip = lab.clips[0].name();
    std::fs::write(folder.path().join("one.ron"), format!("Graph(rig: {model:?}, clips: {{{clip:?}: ()}})"))?;
    let takes = lab.takes.iter().map(|file| Ok(std::path::absolute(file)?.display().to_string()));
    let takes = takes.collect::<std::io::Result<Vec<_>>>()?;
    storage(lab, report).and_then(|()| reloading(lab, folder.path())).map_err(Error::other)?;
    if takes.is_empty() { Ok(()) } else { opening(lab, &takes, folder.path()).map_err(Error::other) }
}
