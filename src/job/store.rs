//! A character's jobs, and the guard round their hooks.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use slotmap::SlotMap;

use super::{Job, LogicContext, PoseContext};
use crate::error::{Error, ErrorKind, Result};
use crate::event::RootMotion;
use crate::math::SimdLevel;
use crate::param::{Param, ParamTable, ParamValue, ParamValues};
use crate::pose::Pose;
use crate::rig::Rig;

slotmap::new_key_type! {
    pub(crate) struct JobKey;
}

/// What both hooks can read.
#[derive(Clone, Copy)]
pub(crate) struct JobEnv<'a> {
    pub rig: &'a Rig,
    pub table: &'a ParamTable,
    pub params: &'a ParamValues,
    pub dt: f64,
}

impl JobEnv<'_> {
    #[track_caller]
    pub fn get<T: ParamValue>(&self, param: Param<T>) -> T {
        self.params.get(self.table.resolve(param.into()).expect("a job's parameter handle fits its graph"))
    }
}

/// [`Job`] without its type.
pub(crate) trait AnyJob: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn duplicate(&self) -> Box<dyn AnyJob>;
    fn start(&mut self);
    fn logic(&mut self, logic: &mut LogicContext);
    fn pose(&mut self, pose: &mut PoseContext);
}

impl<J: Job> AnyJob for J {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<J>()
    }

    fn duplicate(&self) -> Box<dyn AnyJob> {
        Box::new(self.clone())
    }

    fn start(&mut self) {
        Job::start(self);
    }

    fn logic(&mut self, logic: &mut LogicContext) {
        Job::logic(self, logic);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        Job::pose(self, pose);
    }
}

struct Entry {
    job: Box<dyn AnyJob>,
    switched_off: bool,
}

impl Clone for Entry {
    fn clone(&self) -> Self {
        Self { job: self.job.duplicate(), ..*self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Jobs {
    entries: SlotMap<JobKey, Entry>,
    /// The first panic that has not been reported yet.
    failure: Option<Error>,
}

impl Jobs {
    pub fn insert(&mut self, job: Box<dyn AnyJob>) -> JobKey {
        self.entries.insert(Entry { job, switched_off: false })
    }

    pub fn remove(&mut self, key: JobKey) {
        self.entries.remove(key);
    }

    pub fn get<J: Job>(&self, key: JobKey) -> Result<&J> {
        let job = &*self.entries[key].job;
        (job as &dyn Any).downcast_ref().ok_or_else(|| wrong_type::<J>(job.type_name()))
    }

    pub fn get_mut<J: Job>(&mut self, key: JobKey) -> Result<&mut J> {
        let job = &mut *self.entries[key].job;
        let name = job.type_name();
        (job as &mut dyn Any).downcast_mut().ok_or_else(|| wrong_type::<J>(name))
    }

    #[inline]
    pub fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Says whether the hook ran to its end.
    #[inline]
    fn guard(&mut self, key: JobKey, hook: impl FnOnce(&mut dyn AnyJob)) -> bool {
        let entry = &mut self.entries[key];
        if entry.switched_off {
            return false;
        }
        let Err(payload) = catch_unwind(AssertUnwindSafe(|| hook(&mut *entry.job))) else { return true };
        entry.switched_off = true;
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        let message =
            format!("job `{}` panicked, and is switched off: {}", entry.job.type_name(), cause.unwrap_or("?"));
        self.failure.get_or_insert(Error::new(ErrorKind::JobPanicked, message));
        false
    }

    pub fn start(&mut self, key: JobKey) {
        self.guard(key, |job| job.start());
    }

    pub fn logic(&mut self, key: JobKey, env: JobEnv, root_motion: RootMotion) -> RootMotion {
        let mut context = LogicContext { env, root_motion };
        if self.guard(key, |job| job.logic(&mut context)) { context.root_motion } else { root_motion }
    }

    pub fn pose(&mut self, key: JobKey, env: JobEnv, inputs: &mut [Pose], level: SimdLevel) {
        self.guard(key, |job| job.pose(&mut PoseContext { env, inputs, level }));
    }
}

fn wrong_type<J>(found: &str) -> Error {
    Error::invalid(format!("the job is a `{found}`, not a `{}`", std::any::type_name::<J>()))
}

impl fmt::Debug for Jobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entries.values().map(|entry| entry.job.type_name())).finish()
    }
}
