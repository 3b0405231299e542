//! The runs. They read no disk and no clock, and make their inputs by exact arithmetic, so that any platform can play them.

mod crowd;
pub mod files;
#[path = "../../common/gltf.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod gltf;
mod imports;
mod saving;
mod scenes;
mod skinning;
mod sums;
#[path = "../../common/vrm.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod vrm;

use playgraph::Result;

use sums::Sums;

pub struct Run {
    pub name: &'static str,
    play: Box<dyn Fn(bool) -> Result<Sums>>,
}

impl Run {
    fn new(name: &'static str, play: impl Fn(bool) -> Result<Sums> + 'static) -> Self {
        Self { name, play: Box::new(play) }
    }

    /// Plays it as it is, or without the one thing that it is named for, to show that this reaches the hash.
    pub fn play(&self, with: bool) -> Result<Sums> {
        (self.play)(with)
    }
}

pub fn all() -> Vec<Run> {
    [imports::runs(), scenes::runs(), crowd::runs(), saving::runs(), skinning::runs()].into_iter().flatten().collect()
}

/// A line for each run: its name, the hash of its results, and that of its characters' checksums.
pub fn table() -> Result<String> {
    let line = |run: &Run| run.play(true).map(|sums| format!("{:<22} {sums}\n", run.name));
    all().iter().map(line).collect()
}
