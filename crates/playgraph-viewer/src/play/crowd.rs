//! Copies of the character that follow the same inputs out of step, and what they cost.

use std::time::{Duration, Instant};

use playgraph::{Character, FrameStats, Graph, GraphDef, GraphId, Result, Scheduler};

use super::input::Input;

pub const MOST_CHARACTERS: usize = 10_000;
/// Keeps the matrices of a crowd of huge rigs under 200 MB.
const MOST_JOINTS: usize = 4_000_000;
/// Of this many frames, one is profiled. The others give the frame times, as profiling slows a frame.
const FRAMES_IN_A_ROUND: usize = 16;

pub struct Figures {
    pub frames: FrameStats,
    /// Each kind of work's share of a profiled frame, largest first.
    pub work: Vec<(&'static str, f32)>,
    pub threads: usize,
}

pub struct Crowd {
    scheduler: Scheduler,
    graph: GraphId,
    times: Vec<Duration>,
    figures: Option<Figures>,
}

impl Crowd {
    pub fn new() -> Self {
        let mut scheduler = Scheduler::new();
        Self { graph: scheduler.add(Graph::new()), scheduler, times: Vec::new(), figures: None }
    }

    pub fn characters(&self) -> &[Character] {
        self.scheduler[self.graph].characters()
    }

    pub fn figures(&self) -> Option<&Figures> {
        self.figures.as_ref()
    }

    /// Newcomers are copies of `model`, each with its own seed and phase.
    pub fn resize(&mut self, count: usize, model: &Character) -> Result<()> {
        let count = count.min(MOST_CHARACTERS).min(MOST_JOINTS / model.rig().joint_count().max(1));
        let graph = &mut self.scheduler[self.graph];
        if count != graph.len() {
            (self.times, self.figures) = (Vec::new(), None);
        }
        for id in graph.ids().skip(count).collect::<Vec<_>>() {
            graph.remove(id);
        }
        while graph.len() < count {
            let mut character = model.clone();
            character.set_seed(graph.len() as u64 + 1);
            character.restart(character.root(), character.seed_fraction())?;
            character.step(0.0)?;
            graph.insert(character);
        }
        Ok(())
    }

    pub fn give(&mut self, input: &Input) -> Result<()> {
        self.scheduler[self.graph].characters_mut().iter_mut().try_for_each(|character| input.give(character))
    }

    pub fn reload(&mut self, def: &GraphDef) -> Result<()> {
        self.scheduler[self.graph].characters_mut().iter_mut().for_each(|character| character.reload(def));
        self.scheduler.update(0.0)
    }

    pub fn step(&mut self, seconds: f64) -> Result<()> {
        if seconds == 0.0 || self.characters().is_empty() {
            return Ok(());
        } else if self.times.len() + 1 < FRAMES_IN_A_ROUND {
            let start = Instant::now();
            return self.scheduler.update(seconds).map(|()| self.times.push(start.elapsed()));
        }
        self.scheduler.start_profile();
        let stepped = self.scheduler.update(seconds);
        let profile = self.scheduler.stop_profile();
        let (work, frames) = (profile.work(), FrameStats::of(self.times.drain(..)));
        let total: Duration = work.iter().map(|(_, time)| *time).sum();
        let work = work.into_iter().map(|(name, time)| (name, time.div_duration_f32(total))).collect();
        self.figures = Some(Figures { frames, work, threads: profile.workers().len() });
        stepped
    }
}

/// The places on a square grid, ring by ring outward from the middle, which is left out.
pub fn places() -> impl Iterator<Item = [i32; 2]> {
    (1..).flat_map(|ring: i32| (-ring..ring).flat_map(move |at| [[at, -ring], [ring, at], [-at, ring], [-ring, -at]]))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::play::session::tests::hero;

    #[test]
    fn a_crowd_follows_inputs_out_of_step_and_is_measured() {
        let (session, mut crowd) = (hero(), Crowd::new());
        crowd.resize(9, &session.now().character).unwrap();
        crowd.resize(5, &session.now().character).unwrap();
        assert_eq!(crowd.characters().iter().map(Character::pose_hash).collect::<HashSet<_>>().len(), 5);
        crowd.give(&Input::Flag("dead".into(), true)).unwrap();
        (0..FRAMES_IN_A_ROUND).for_each(|_| crowd.step(0.02).unwrap());
        assert!(crowd.characters().iter().all(|one| one.machine("body").unwrap().unwrap().state == "dead"));
        let figures = crowd.figures().unwrap();
        assert_eq!(figures.frames.frames, FRAMES_IN_A_ROUND - 1);
        assert!((figures.work.iter().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-3);
    }

    #[test]
    fn two_rings_fill_a_square_but_for_its_middle() {
        let square: HashSet<_> = (0..25).map(|at| [at / 5 - 2, at % 5 - 2]).filter(|at| *at != [0, 0]).collect();
        assert_eq!(places().take(24).collect::<HashSet<_>>(), square);
    }
}
