//! Every benchmark of `docs/performance.md` that needs no other engine.
//!
//! `cargo bench --bench speed -- [PART..] [--model FILE] [--clips A,B] [--plots FOLDER]` runs those parts, or all, and
//! prints a table for each experiment. The model is the mannequin unless given, and the clips `walk,run`.

#[path = "../../tests/common/counting.rs"]
mod counting;
#[path = "../../tests/common/gltf.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod gltf;

mod crowds;
mod detail;
mod ik;
mod import;
mod kernels;
mod lab;
mod logic;
mod memory;
mod report;
mod skinning;
mod slices;

use playgraph::{Model, SimdLevel};

use lab::Lab;
use report::Report;

type Part = fn(&Lab, &Report) -> std::io::Result<()>;

const PARTS: [(&str, Part); 9] = [
    ("crowds", crowds::run),
    ("kernels", kernels::run),
    ("logic", logic::run),
    ("memory", memory::run),
    ("import", import::run),
    ("detail", detail::run),
    ("ik", ik::run),
    ("slices", slices::run),
    ("skinning", skinning::run),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut model, mut clips) = ("assets/mannequin.glb".to_owned(), "walk,run".to_owned());
    let (mut report, mut parts, mut args) = (Report { folder: None }, Vec::new(), std::env::args().skip(1));
    while let Some(arg) = args.next() {
        let mut value = || args.next().ok_or(format!("{arg} needs a value"));
        match &*arg {
            "--model" => model = value()?,
            "--clips" => clips = value()?,
            "--plots" => report.folder = Some(value()?),
            "--bench" => {}
            name => {
                let unknown = format!("no part `{name}`; there are {}", PARTS.map(|part| part.0).join(", "));
                parts.push(PARTS.into_iter().find(|part| part.0 == name).ok_or(unknown)?);
            }
        }
    }
    let (model, (first, second)) = (Model::load(model)?, clips.split_once(',').ok_or("--clips takes two names")?);
    let lab = Lab { clips: [model.clip(first)?, model.clip(second)?], model };
    println!("{} joints, {}, {} threads", lab.model.rig().joint_count(), SimdLevel::best(), lab::all_threads());
    let parts = if parts.is_empty() { &PARTS[..] } else { &parts };
    Ok(parts.iter().try_for_each(|(_, run)| run(&lab, &report))?)
}
