//! The parallel pass, on Bevy's compute threads.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_time::Time;
use playgraph::HostScheduler;
use tracing::error;

use crate::Animator;
use crate::joint_pose::JointPose;

/// Characters that a thread takes at a time: two sets of SIMD lanes for batch jobs.
const CHUNK: usize = 16;
/// The longest step that the library accepts.
const MOST_SECONDS: f64 = 3600.0;

/// How long a step of all the animators should take. While steps run over, the least
/// [important](playgraph::Character::set_importance) are posed less often. The default sets no budget.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameBudget {
    duration: Option<Duration>,
}

impl FrameBudget {
    /// Keeps each step near this long.
    pub fn new(duration: Duration) -> Self {
        Self { duration: Some(duration) }
    }

    /// How long a step should take, or None if there is no budget.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }
}

pub(crate) fn step_animators(
    time: Res<Time>,
    budget: Res<FrameBudget>,
    mut scheduler: Local<HostScheduler>,
    mut animators: Query<(&mut Animator, &mut JointPose)>,
) -> Result {
    scheduler.set_budget(budget.duration);
    let mut tasks = scheduler.begin(animators.iter_mut().map(|(animator, pose)| {
        let dt = (time.delta_secs_f64() * f64::from(animator.time_scale())).min(MOST_SECONDS);
        (&mut **animator.into_inner(), dt, pose.into_inner())
    }))?;

    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let threads = pool.thread_num().min(tasks.len().div_ceil(CHUNK));
    // One queue, so that uneven characters balance out.
    let queue = Mutex::new(tasks.chunks_mut(CHUNK));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some(chunk) = next() {
            if let Err(panicked) = HostScheduler::run(chunk, |joints, character, pose| {
                joints.record(character, pose);
                Ok(())
            }) {
                error!("{panicked}");
            }
        }
    };
    if threads <= 1 {
        work();
    } else {
        pool.scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(async { work() }));
            work();
        });
    }
    scheduler.end();
    Ok(())
}
