//! Reading files: the options that say how, and loading a graph.

use std::path::{Path, PathBuf};
use std::time::Duration;

use playgraph::{Diagnostic, GraphDef, Limits, Loader};
use serde_json::{Map, Value};

use crate::output::complain;
use crate::progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading files")]
pub struct Loading {
    /// Move a limit on input, as in `keys=100000000` or `file_bytes=64MiB`; may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = limit)]
    limit: Vec<(String, Value)>,
    /// Refuse to read any file outside this folder
    #[arg(long, global = true, value_name = "FOLDER")]
    confine_to: Option<PathBuf>,
    /// Let a model's buffers lie outside its folder
    #[arg(long, global = true)]
    buffers_anywhere: bool,
}

fn limit(text: &str) -> Result<(String, Value), String> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, `=` and a number")?;
    let units = [("KiB", 10), ("MiB", 20), ("GiB", 30), ("", 0)];
    let number = units.into_iter().find_map(|(unit, shift)| {
        Some(value.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * f64::from(1u32 << shift))
    });
    let number =
        number.filter(|number| *number >= 0.0).ok_or_else(|| format!("`{value}` is not a number from 0 up"))?;
    let pair = (name.trim().to_owned(), (number as usize).into());
    limits(std::slice::from_ref(&pair)).map(|_| pair).map_err(|error| error.to_string())
}

fn limits(pairs: &[(String, Value)]) -> serde_json::Result<Limits> {
    serde_json::from_value(pairs.iter().cloned().collect::<Map<_, _>>().into())
}

impl Loading {
    pub fn loader(&self) -> anyhow::Result<Loader> {
        let loader = self.confine_to.iter().fold(Loader::new().limits(limits(&self.limit)?), Loader::confine_to);
        Ok(if self.buffers_anywhere { loader.buffers_anywhere() } else { loader })
    }
}

/// Reads a graph file. On a terminal, one that takes long shows how many of its files and clips are done.
pub fn load_graph(loader: &Loader, path: &Path) -> playgraph::Result<GraphDef> {
    let (bar, owned) = (progress::bar("loading", 0), path.to_owned());
    if bar.is_hidden() {
        return loader.load(path);
    }
    let mut loading = loader.in_background(move |loader| loader.load(owned));
    loop {
        if let Some(result) = loading.poll() {
            return result;
        }
        if bar.elapsed() > Duration::from_millis(300) {
            let (done, known) = loading.progress();
            bar.set_length(known as u64);
            bar.set_position(done as u64);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Reads a graph file to play it. Its only warnings are of jobs that are passed through, since those mean that its poses
/// are not the game's.
pub fn load_graph_to_play(loader: &Loader, path: &Path) -> playgraph::Result<GraphDef> {
    let def = load_graph(loader, path)?;
    def.warnings().iter().filter(|warning| is_of_passed_job(warning)).for_each(|warning| complain("warning", warning));
    Ok(def)
}

/// Whether a warning says that a job or a logic node of the game's own is passed through.
pub fn is_of_passed_job(warning: &Diagnostic) -> bool {
    warning.message.starts_with("no registered ")
}
