//! One pass over any characters, fanned out over worker threads.
//!
//! Workers take small chunks from one queue that runs across graphs. So grouping costs no parallelism, and uneven
//! characters balance out.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use smallvec::SmallVec;

use super::Graph;
use super::chunk::{CHUNK, Phases, Task, step_chunk};
use super::profile::{Profile, Shift};
use crate::base::error::{Error, Result};
use crate::base::threads::{Pool, current_thread_index};
use crate::base::wall_clock::Instant;
use crate::character::{Stagger, check_dt};
use crate::math::SimdLevel;
use crate::node::Workspace;

/// A character's logic costs about as much as posing this many joints.
const LOGIC_IN_JOINTS: usize = 20;
/// Below this many joints' worth of work, waking the pool takes longer than it saves.
const WORTH_THREADS: usize = 12_000;

/// Calls a pass's work on each of the host's threads.
#[derive(Clone)]
pub(super) struct HostThreads(pub Arc<Spread>);

type Spread = dyn Fn(&(dyn Fn() + Sync)) + Send + Sync;

// The scheduler keeps nothing in it that a panic could leave half changed.
impl std::panic::UnwindSafe for HostThreads {}
impl std::panic::RefUnwindSafe for HostThreads {}

impl fmt::Debug for HostThreads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostThreads")
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Workers {
    pub pool: Pool,
    pub host_threads: Option<HostThreads>,
    pub level: SimdLevel,
    pub profile: Option<Profile>,
}

/// Whether these graphs hold enough work for threads, judging each by its first character.
pub(super) fn worth_threads<'a>(graphs: impl Iterator<Item = &'a Graph>) -> bool {
    let mut work = 0;
    graphs.filter(|graph| !graph.is_paused()).any(|graph| {
        work +=
            graph.characters().first().map_or(0, |first| graph.len() * (first.rig().joint_count() + LOGIC_IN_JOINTS));
        work >= WORTH_THREADS
    })
}

pub(super) fn tasks_of(graph: &mut Graph) -> impl Iterator<Item = Task<'_>> + Send {
    graph.part_unlike_rigs();
    let scale = (!graph.is_paused()).then_some(graph.time_scale());
    graph.characters_mut().iter_mut().map(move |character| Task { character, scale, host: () })
}

struct Queue<'s, I> {
    tasks: std::iter::Fuse<I>,
    stagger: &'s mut Stagger,
    taken: usize,
    /// With their characters' places in the queue.
    failures: Vec<(usize, Error)>,
    shifts: Vec<Shift>,
}

impl Workers {
    pub fn run<'a>(
        &mut self,
        tasks: impl Iterator<Item = Task<'a>> + Send,
        phases: Phases,
        stagger: &mut Stagger,
        worth_threads: bool,
    ) -> Result<()> {
        if let Some(dt) = phases.dt() {
            check_dt(dt)?;
            stagger.begin_pass();
        }
        let queue =
            Mutex::new(Queue { tasks: tasks.fuse(), stagger, taken: 0, failures: Vec::new(), shifts: Vec::new() });
        let profiled_from = self.profile.as_ref().map(|_| Instant::now());
        let work =
            || Workspace::with(self.level, |workspace| shift(&queue, phases, workspace, profiled_from.is_some()));
        match (worth_threads, &self.host_threads) {
            (true, Some(threads)) => {
                threads.0(&work);
                // The queue is empty by now, unless the host started nothing.
                Workspace::with(self.level, |workspace| drain(&queue, phases, workspace));
            }
            (true, None) => self.pool.on_each(&work),
            (false, _) => work(),
        }
        let Queue { mut failures, shifts, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((profile, start)) = self.profile.as_mut().zip(profiled_from) {
            profile.record(start.elapsed(), phases.dt().is_some(), shifts);
        }
        failures.sort_by_key(|(place, _)| *place);
        Error::gather(failures.into_iter().map(|(_, error)| error))
    }
}

/// One thread's part in a pass.
fn shift<'a>(
    queue: &Mutex<Queue<impl Iterator<Item = Task<'a>>>>,
    phases: Phases,
    workspace: &mut Workspace,
    profiled: bool,
) {
    let start = profiled.then(Instant::now);
    if profiled {
        workspace.poser.timer.start();
    }
    let characters = drain(queue, phases, workspace);
    if let Some(start) = start {
        let (thread, work) = (current_thread_index().map_or(0, |index| index + 1), workspace.poser.timer.stop());
        let shift = Shift { thread, start, length: start.elapsed(), characters, work };
        queue.lock().unwrap_or_else(PoisonError::into_inner).shifts.push(shift);
    }
}

/// Takes chunks until there are none, and returns how many characters that was.
fn drain<'a>(queue: &Mutex<Queue<impl Iterator<Item = Task<'a>>>>, phases: Phases, workspace: &mut Workspace) -> usize {
    let mut taken = 0;
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let mut chunk = SmallVec::<[Task; CHUNK]>::new();
    loop {
        let first = {
            let queue = &mut *lock();
            queue.tasks.by_ref().take(CHUNK).for_each(|task| {
                task.character.prefetch();
                chunk.push(task);
            });
            for task in chunk.iter_mut().filter(|task| task.scale.and(phases.dt()).is_some()) {
                task.character.count_step(queue.stagger);
            }
            queue.taken += chunk.len();
            queue.taken - chunk.len()
        };
        if chunk.is_empty() {
            return taken;
        }
        step_chunk(&mut chunk, phases, workspace, |task| task, |(), _, _| {});
        taken += chunk.len();
        for (index, Task { character, .. }) in chunk.drain(..).enumerate() {
            if let Err(error) = character.take_failure() {
                lock().failures.push((first + index, error));
            }
        }
    }
}

impl Graph {
    pub(super) fn run(&mut self, workers: &mut Workers, phases: Phases) -> Result<()> {
        let (mut stagger, threads) = (std::mem::take(&mut self.stagger), worth_threads([&*self].into_iter()));
        let result = workers.run(tasks_of(self), phases, &mut stagger, threads);
        self.stagger = stagger;
        result
    }

    /// Advances and poses its characters, whatever its mode, on the current rayon pool if there are many.
    ///
    /// # Errors
    /// If `dt` is negative, not finite or over an hour, and nothing changes. If a job panicked, after the whole pass.
    pub fn step(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.run(&mut Workers::default(), Phases::Step(dt.into()))
    }

    /// The first half of [`step`](Self::step): the logic alone.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn advance(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.run(&mut Workers::default(), Phases::Advance(dt.into()))
    }

    /// The second half of [`step`](Self::step): poses the characters whose turn it is.
    ///
    /// # Errors
    /// If a job panicked, after the whole pass.
    pub fn pose(&mut self) -> Result<()> {
        self.run(&mut Workers::default(), Phases::Pose)
    }
}
