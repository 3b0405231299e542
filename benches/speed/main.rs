//! Every benchmark of `docs/performance.md` that needs no other engine.
//!
//! `cargo bench --bench speed -- [PART..] [--model FILE] [--clips A,B] [--graph FILE].. [--plots FOLDER]` runs those
//! parts, or all, and prints a table for each experiment. The model is the mannequin unless given, and the clips
//! `walk,run`. The parts `live`, `threads` and `saving` play each `--graph`, or else the hero without and with IK; `player.rs`
//! has the inputs that they look for. `matching` retargets each `--take FILE` onto the model, or else plays the mannequin's gaits.
//! `bundles` also times loading those takes.

#[path = "../../tests/common/counting.rs"]
mod counting;
#[path = "../../tests/common/gltf.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod gltf;

mod bundles;
mod crowds;
mod detail;
mod ik;
mod import;
mod kernels;
mod lab;
mod live;
mod matching;
mod memory;
mod player;
mod plays;
mod report;
mod rollback;
mod saving;
mod scaling;
mod skinning;
mod slices;
mod states;

use playgraph::{Model, SimdLevel};

use lab::Lab;
use report::Report;

type Part = fn(&Lab, &Report) -> std::io::Result<()>;

const PARTS: [(&str, Part); 19] = [
    ("live", live::run),
    ("threads", live::run_on_two_threads),
    ("matching", matching::run),
    ("crowds", crowds::run),
    ("kernels", kernels::run),
    ("states", states::run),
    ("plays", plays::run),
    ("rollback", rollback::run),
    ("saving", saving::run),
    ("reloads", scaling::reloads),
    ("handles", scaling::handles),
    ("followers", scaling::followers),
    ("memory", memory::run),
    ("import", import::run),
    ("bundles", bundles::run),
    ("detail", detail::run),
    ("ik", ik::run),
    ("slices", slices::run),
    ("skinning", skinning::run),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut model, mut clips) = ("assets/mannequin.glb".to_owned(), "walk,run".to_owned());
    let (mut report, mut parts, mut args) = (Report { folder: None }, Vec::new(), std::env::args().skip(1));
    let (mut live_graphs, mut takes) = (Vec::new(), Vec::new());
    while let Some(arg) = args.next() {
        let mut value = || args.next().ok_or(format!("{arg} needs a value"));
        match &*arg {
            "--model" => model = value()?,
            "--clips" => clips = value()?,
            "--graph" => live_graphs.push(value()?),
            "--take" => takes.push(value()?),
            "--plots" => report.folder = Some(value()?),
            "--bench" => {}
            name => {
                let unknown = format!("no part `{name}`; there are {}", PARTS.map(|part| part.0).join(", "));
                parts.push(PARTS.into_iter().find(|part| part.0 == name).ok_or(unknown)?);
            }
        }
    }
    let model_file = model;
    let (model, (first, second)) = (Model::load(&model_file)?, clips.split_once(',').ok_or("--clips takes two names")?);
    if live_graphs.is_empty() {
        live_graphs = ["graphs/hero.ron", "benches/speed/hero_ik.ron"].map(str::to_owned).into();
    }
    let lab = Lab { clips: [model.clip(first)?, model.clip(second)?], model, model_file, live_graphs, takes };
    println!("{} joints, {}, {} threads", lab.model.rig().joint_count(), SimdLevel::best(), lab::all_threads());
    let parts = if parts.is_empty() { &PARTS[..] } else { &parts };
    Ok(parts.iter().try_for_each(|(_, run)| run(&lab, &report))?)
}
