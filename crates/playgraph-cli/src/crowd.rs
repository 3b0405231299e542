//! The options that `run` and `bench` share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use playgraph::rayon::ThreadPoolBuilder;
use playgraph::{Character, GraphDef, JointMatrix, PoseRate, Scheduler, SimdLevel};

#[derive(clap::Args)]
pub struct Crowd {
    /// A graph file
    pub graph: PathBuf,
    /// How many characters
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub characters: u32,
    /// Worker threads; one for each core if left out
    #[arg(long, value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Pose every N-th step
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=255))]
    lod: u32,
    /// `best`, `baseline`, or a level such as `avx2`
    #[arg(long, value_name = "LEVEL", default_value = "best")]
    pub simd: SimdLevel,
}

impl Crowd {
    /// One character, to be cloned.
    pub fn character(&self, def: &GraphDef) -> Result<Character> {
        const MOST_GIB: usize = 8;
        let mut character = Character::new(def);
        let gib =
            (self.characters as usize).saturating_mul(character.rig().joint_count() * size_of::<JointMatrix>()) >> 30;
        ensure!(
            gib < MOST_GIB,
            "the matrices of {} such characters take {gib} GiB; the limit is {MOST_GIB}",
            self.characters
        );
        character.set_pose_rate(PoseRate::Every(self.lod))?;
        Ok(character)
    }

    pub fn scheduler(&self) -> Result<Scheduler> {
        let pool = ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build();
        Ok(Scheduler::new().with_pool(Arc::new(pool.context("cannot start the worker threads")?)).with_simd(self.simd))
    }
}
