//! A pass that an engine spreads over its own threads, and which hands it each pose in local space.

use std::time::Duration;

use super::budget::Budget;
use super::chunk::{Phases, Task, step_chunk};
use crate::base::error::{Error, Result};
use crate::base::wall_clock::Instant;
use crate::character::{Character, LocalPose, Stagger, check_dt};
use crate::math::SimdLevel;
use crate::node::Workspace;

/// Steps characters on the host's own job system, with the same results as a [`Scheduler`](crate::Scheduler).
///
/// ```
/// # use playgraph::{Character, GraphDef, HostScheduler, JointMatrix};
/// let mut crowd = vec![Character::new(&GraphDef::load("graphs/hero.ron")?); 64];
/// let mut hips = vec![JointMatrix::IDENTITY; 64];
/// let (mut scheduler, joint) = (HostScheduler::new(), crowd[0].rig().joint("hips")?);
///
/// let mut tasks = scheduler.begin(crowd.iter_mut().zip(&mut hips).map(|(one, hips)| (one, 1.0 / 60.0, hips)))?;
/// std::thread::scope(|scope| {
///     let run = |chunk| {
///         scope.spawn(move || {
///             HostScheduler::run(chunk, |hips: &mut &mut JointMatrix, character, _| {
///                 if character.matrices_changed() {
///                     **hips = character.joint_matrix(joint); // or write its palette
///                 }
///                 Ok(())
///             })
///         })
///     };
///     let workers: Vec<_> = tasks.chunks_mut(32).map(run).collect();
///     workers.into_iter().try_for_each(|worker| worker.join().unwrap())
/// })?;
/// assert!(hips.iter().all(|hips| hips.translation().y > 0.8));
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct HostScheduler {
    stagger: Stagger,
    budget: Option<Budget>,
    /// When the pass under way began, if there is a budget.
    began: Option<Instant>,
}

/// One character's part in a [`HostScheduler`]'s pass, with the host's data for it. Run it once.
#[derive(Debug)]
pub struct HostTask<'a, T>(Task<'a, T>);

impl HostScheduler {
    /// A scheduler that has run no pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps passes near this long, as [`Scheduler::set_budget`](crate::Scheduler::set_budget) does. Each is timed from
    /// [`begin`](Self::begin) to [`end`](Self::end).
    pub fn set_budget(&mut self, budget: Option<Duration>) {
        self.budget = budget.map(Budget::new);
        self.stagger.pressure *= f32::from(budget.is_some());
    }

    /// Says that all of a pass's tasks have been run. Only a [budget](Self::set_budget) needs it.
    pub fn end(&mut self) {
        if let Some((budget, began)) = self.budget.as_mut().zip(self.began.take()) {
            budget.spend(began.elapsed(), true, &mut self.stagger.pressure);
        }
    }

    /// Starts a pass over characters, each with its own `dt`. It decides whose turn it is to be posed, spreading each
    /// [rate](Character::set_pose_rate) evenly over the passes.
    ///
    /// # Errors
    /// If a `dt` is negative, not finite or over an hour, and nothing changes.
    pub fn begin<'a, D: Into<f64>, T>(
        &mut self,
        characters: impl IntoIterator<Item = (&'a mut Character, D, T)>,
    ) -> Result<Vec<HostTask<'a, T>>> {
        self.began = self.budget.as_ref().map(|_| Instant::now());
        let task = |(character, dt, host): (_, D, _)| {
            let dt = dt.into();
            check_dt(dt).map(|()| HostTask(Task { character, scale: Some(dt), host }))
        };
        let mut tasks = characters.into_iter().map(task).collect::<Result<Vec<_>>>()?;
        self.stagger.begin_pass();
        tasks.iter_mut().for_each(|task| task.0.character.count_step(&mut self.stagger));
        Ok(tasks)
    }

    /// Steps some of a pass's characters on this thread, running their batch jobs together. `done` is called once for
    /// each, in any order, with its pose if it was posed.
    ///
    /// # Errors
    /// If a job panicked or `done` failed, after all have been stepped.
    pub fn run<T>(
        tasks: &mut [HostTask<T>],
        mut done: impl FnMut(&mut T, &Character, Option<LocalPose>) -> Result<()>,
    ) -> Result<()> {
        let mut failures = Vec::new();
        let done = |host: &mut T, character: &Character, pose: Option<LocalPose>| {
            failures.extend(done(host, character, pose).err());
        };
        // Each one's own `dt` is its scale.
        Workspace::with(SimdLevel::best(), |workspace| {
            step_chunk(tasks, Phases::Step(1.0), workspace, |task| &mut task.0, done)
        });
        Error::gather(tasks.iter_mut().filter_map(|task| task.0.character.take_failure().err()).chain(failures))
    }
}
