//! The command line.

use std::path::PathBuf;

use clap::Parser;

/// Play and edit a graph or a model, in a window that follows every save.
#[derive(Parser)]
#[command(version)]
pub struct Args {
    /// A graph (.ron), a bundle, or a glTF, GLB, VRM, FBX or BVH model; one can be dropped on the window too
    pub file: Option<PathBuf>,
    /// Watch a running game that calls `playgraph_attach::serve`, on this port of this machine or the usual one
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true)]
    pub attach: Option<Option<u16>>,
    /// Draw a few frames, write the window to this PNG file, and exit
    #[arg(long, value_name = "FILE", value_parser = png_path)]
    pub screenshot: Option<PathBuf>,
    /// For the viewer's own tests: keep this JSON file up to date with its state and the places of its controls
    #[arg(long, hide = true, value_name = "FILE", value_parser = json_path)]
    pub status: Option<PathBuf>,
}

// These keep a slip such as `--screenshot hero.ron` from replacing the graph.
fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".png").then(|| text.into()).ok_or("it must end in `.png`")
}

fn json_path(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".json").then(|| text.into()).ok_or("it must end in `.json`")
}
