//! Making crowds, and timing them against each other.

use std::sync::Arc;
use std::time::{Duration, Instant};

use playgraph::*;

pub const DT: f64 = 1.0 / 60.0;
const WARM_UP: usize = 30;
const FRAMES: usize = 200;

pub type Frame = Box<dyn FnMut()>;

/// Times the contenders in turns of ten frames, so that the machine's drift falls on all alike. The first frame of a
/// turn refills the cache, and is not counted.
pub fn race(mut contenders: Vec<(&str, impl FnMut())>) -> Vec<(&str, FrameStats)> {
    let mut times = vec![Vec::<Duration>::new(); contenders.len()];
    for _ in 0..(WARM_UP + FRAMES) / 10 {
        for ((_, frame), times) in contenders.iter_mut().zip(&mut times) {
            frame();
            times.extend((0..10).map(|_| timed(&mut *frame)));
        }
    }
    let stats = times.into_iter().map(|times| FrameStats::of(times.into_iter().skip(WARM_UP)));
    contenders.iter().map(|(name, _)| *name).zip(stats).collect()
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn all_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub struct Lab {
    pub model: Model,
    pub model_file: String,
    pub clips: [Clip; 2],
    /// The graph files of the live crowd. There is at least one.
    pub live_graphs: Vec<String>,
    /// The files of captures to match motion among.
    pub takes: Vec<String>,
}

pub fn mix_of(clips: [&Clip; 2]) -> NodeDef {
    NodeDef::mixer(clips.map(|clip| (0.5, NodeDef::looping(clip))))
}

impl Lab {
    pub fn two_clips(&self) -> NodeDef {
        mix_of(self.clips.each_ref())
    }

    pub fn def(&self, root: impl Into<NodeDef>) -> GraphDef {
        GraphDef::builder(self.model.rig()).build(root).unwrap()
    }

    pub fn crowd(&self, root: impl Into<NodeDef>) -> Crowd {
        Crowd::of(vec![self.def(root)])
    }

    pub fn plain(&self) -> Crowd {
        self.crowd(self.two_clips())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// An automatic graph for each character.
    Automatic,
    Shared,
    /// A manual graph for each, stepped one by one.
    Each,
}

/// 600 characters in one graph, on one thread, unless changed. Each starts at its own phase.
pub struct Crowd {
    /// Each gets an equal stretch of the crowd.
    pub defs: Vec<GraphDef>,
    pub count: usize,
    pub mode: Mode,
    pub threads: usize,
    pub simd: SimdLevel,
}

impl Crowd {
    pub fn of(defs: Vec<GraphDef>) -> Self {
        Self { defs, count: 600, mode: Mode::Shared, threads: 1, simd: SimdLevel::best() }
    }

    pub fn frame(self) -> Frame {
        self.prepared(|_| {})
    }

    pub fn prepared(self, prepare: impl Fn(&mut Character)) -> Frame {
        let (mut scheduler, graphs) = self.spawn(prepare);
        Box::new(move || self.step(&mut scheduler, &graphs))
    }

    /// `drive` gets each character before each frame, with the frame's number.
    pub fn driven(self, drive: impl Fn(&mut Character, usize) + 'static) -> Frame {
        let ((mut scheduler, graphs), mut frame) = (self.spawn(|_| {}), 0);
        Box::new(move || {
            scheduler.iter_mut().flat_map(|(_, graph)| graph.characters_mut()).for_each(|one| drive(one, frame));
            frame += 1;
            self.step(&mut scheduler, &graphs);
        })
    }

    fn spawn(&self, prepare: impl Fn(&mut Character)) -> (Scheduler, Vec<GraphId>) {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().unwrap());
        let (mut scheduler, mut graphs) = (Scheduler::new().with_pool(pool).with_simd(self.simd), Vec::new());
        for index in 0..self.count {
            if self.mode != Mode::Shared || graphs.is_empty() {
                graphs.push(scheduler.add(if self.mode == Mode::Automatic { Graph::new() } else { Graph::manual() }));
            }
            let graph = &mut scheduler[graphs[graphs.len() - 1]];
            let id = graph.spawn(&self.defs[index * self.defs.len() / self.count]);
            let character = &mut graph[id];
            character.restart(character.root(), character.seed_fraction()).unwrap();
            prepare(character);
        }
        (scheduler, graphs)
    }

    fn step(&self, scheduler: &mut Scheduler, graphs: &[GraphId]) {
        match self.mode {
            Mode::Automatic => scheduler.update(DT).unwrap(),
            _ => graphs.iter().for_each(|&graph| scheduler.step_manual(&[graph], DT).unwrap()),
        }
    }
}
