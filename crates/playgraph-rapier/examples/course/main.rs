//! Takes the mannequin through a course with `graphs/action.ron`, and prints how well it kept its feet.
//!
//! `--gif FILE` draws the run, and `--strip STAGE FILE` draws one stage of it as a PNG.

mod film;
mod hero;
mod level;
mod measure;
mod script;
#[cfg(test)]
mod tests;

use playgraph::{GraphDef, Loader, RagdollDef};

use measure::Figures;
use script::Run;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const GRAPHS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs");

fn load() -> playgraph::Result<GraphDef> {
    Loader::new().keep_models().load(format!("{GRAPHS}/action.ron"))
}

fn main() -> Outcome<()> {
    let graph = load()?;
    let model = graph.model().ok_or("the loader kept no model")?;
    let Run { frames, misses, .. } = Run::course(&graph, &RagdollDef::new(model)?)?;
    let mut stages = Vec::new();
    for frame in &frames {
        if !stages.contains(&frame.stage) {
            stages.push(frame.stage);
            println!("{:8}{}", frame.stage, Figures::of(&frames, |stage| stage == frame.stage));
        }
    }
    for (window, miss) in misses {
        println!("the warp `{window}` ended {:.2} mm from its target", 1000.0 * miss);
    }
    let args = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(args.iter().map(String::as_str))[..] {
        [] => Ok(()),
        ["--gif", path] => film::write_gif(model, &frames, path),
        ["--strip", stage, path] if stages.contains(&stage) => film::write_strip(model, &frames, stage, path),
        _ => Err("usage: course [--gif FILE | --strip STAGE FILE], with one of the stages above".into()),
    }
}
