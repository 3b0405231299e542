//! A character's jobs, and the guard round their hooks.

use std::any::{Any, TypeId};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use slotmap::SlotMap;
use smallvec::SmallVec;

use super::batch::{Member, RunBatch};
use super::{Job, LogicContext, PoseContext};
use crate::base::error::{Error, ErrorKind, Result};
use crate::math::lanes::LANES;
use crate::math::{Fnv, SimdLevel};
use crate::param::{Param, ParamTable, ParamValue, ParamValues};
use crate::play::event::RootMotion;
use crate::pose::Pose;
use crate::rig::Rig;
use crate::state::{Assign, Checksum, Logic};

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
    fn state_name(&self) -> &'static str {
        self.type_name()
    }
    fn duplicate(&self) -> Box<dyn AnyJob>;
    /// Becomes a clone of `source`, and says so, if that is of its type.
    fn copy_from(&mut self, source: &dyn AnyJob) -> bool;
    fn checksum(&self) -> u64 {
        0
    }
    /// For a batch job, what is the same for its clones alone, and the way to run them.
    fn batch(&self) -> Option<(usize, RunBatch)> {
        None
    }
    /// What the host may reach.
    fn state(&self) -> &dyn Any;
    fn state_mut(&mut self) -> &mut dyn Any;
    fn start(&mut self);
    /// Says whether it has a hook of its own.
    fn logic(&mut self, logic: &mut LogicContext) -> bool;
    fn pose(&mut self, pose: &mut PoseContext);
}

impl<J: Job> AnyJob for J {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<J>()
    }

    fn duplicate(&self) -> Box<dyn AnyJob> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn AnyJob) -> bool {
        (source as &dyn Any).downcast_ref().map(|source| self.clone_from(source)).is_some()
    }

    fn checksum(&self) -> u64 {
        Job::checksum(self)
    }

    fn state(&self) -> &dyn Any {
        self
    }

    fn state_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn start(&mut self) {
        Job::start(self);
    }

    fn logic(&mut self, logic: &mut LogicContext) -> bool {
        Job::logic(self, logic);
        logic.ignored_by != Some(TypeId::of::<J>())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        Job::pose(self, pose);
    }
}

struct Entry {
    job: Box<dyn AnyJob>,
    batch: Option<(usize, RunBatch)>,
    switched_off: bool,
}

impl Clone for Entry {
    fn clone(&self) -> Self {
        Self { job: self.job.duplicate(), ..*self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Jobs(Option<Box<Store>>);

#[derive(Clone, Default)]
struct Store {
    entries: SlotMap<JobKey, Entry>,
    batches: u32,
    /// The first panic that has not been reported yet.
    failure: Option<Error>,
}

impl Jobs {
    #[inline]
    fn entry(&self, key: JobKey) -> &Entry {
        &self.0.as_ref().expect("a job's key comes from this store").entries[key]
    }

    #[inline]
    fn store(&mut self) -> &mut Store {
        self.0.get_or_insert_default()
    }

    pub fn insert(&mut self, job: Box<dyn AnyJob>) -> JobKey {
        let batch = job.batch();
        self.store().batches += u32::from(batch.is_some());
        self.store().entries.insert(Entry { job, batch, switched_off: false })
    }

    pub fn remove(&mut self, key: JobKey) {
        let store = self.store();
        store.batches -= u32::from(store.entries.remove(key).is_some_and(|entry| entry.batch.is_some()));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|store| store.entries.is_empty())
    }

    #[inline]
    pub fn has_batches(&self) -> bool {
        self.0.as_ref().is_some_and(|store| store.batches > 0)
    }

    /// What a batch job has in common with those that it can run with.
    #[inline]
    pub fn group(&self, key: JobKey) -> Option<usize> {
        let entry = self.entry(key);
        entry.batch.filter(|_| !entry.switched_off).map(|(group, _)| group)
    }

    pub fn type_name(&self, key: JobKey) -> &'static str {
        self.entry(key).job.type_name()
    }

    pub fn get<T: Any>(&self, key: JobKey) -> Result<&T> {
        let job = &*self.entry(key).job;
        job.state().downcast_ref().ok_or_else(|| wrong_type::<T>(job.state_name()))
    }

    pub fn get_mut<T: Any>(&mut self, key: JobKey) -> Result<&mut T> {
        let job = &mut *self.store().entries[key].job;
        let name = job.state_name();
        job.state_mut().downcast_mut().ok_or_else(|| wrong_type::<T>(name))
    }

    #[inline]
    pub fn take_failure(&mut self) -> Result<()> {
        self.0.as_mut().and_then(|store| store.failure.take()).map_or(Ok(()), Err)
    }

    /// Says whether the hook ran to its end.
    #[inline]
    fn guard(&mut self, key: JobKey, hook: impl FnOnce(&mut dyn AnyJob)) -> bool {
        let store = self.store();
        let entry = &mut store.entries[key];
        if entry.switched_off {
            return false;
        }
        let Err(payload) = catch_unwind(AssertUnwindSafe(|| hook(&mut *entry.job))) else { return true };
        entry.switched_off = true;
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        let message =
            format!("job `{}` panicked, and is switched off: {}", entry.job.type_name(), cause.unwrap_or("?"));
        store.failure.get_or_insert(Error::new(ErrorKind::JobPanicked, message));
        false
    }

    pub fn start(&mut self, key: JobKey) {
        self.guard(key, |job| job.start());
    }

    /// None if the job has no logic hook of its own, or is switched off.
    pub fn logic(&mut self, key: JobKey, env: JobEnv, root_motion: RootMotion) -> Option<RootMotion> {
        let (mut context, mut has_hook) = (LogicContext { env, root_motion, ignored_by: None }, false);
        (self.guard(key, |job| has_hook = job.logic(&mut context)) && has_hook).then_some(context.root_motion)
    }

    pub fn pose(&mut self, key: JobKey, env: JobEnv, inputs: &mut [Pose], level: SimdLevel) {
        match self.entry(key).batch {
            Some((_, run)) => self.guard(key, |job| run(&mut [Member { job, pose: &mut inputs[0], env }])),
            None => self.guard(key, |job| job.pose(&mut PoseContext { env, inputs, level })),
        };
    }

    /// Runs one batch job for up to eight characters. After a panic each runs it alone, to find whose it was.
    pub fn pose_batch<'a>(
        characters: impl Iterator<Item = (&'a mut Jobs, JobKey, JobEnv<'a>, &'a mut Pose)>,
        level: SimdLevel,
    ) {
        let mut characters: SmallVec<[_; LANES]> = characters.collect();
        let Some((_, run)) = characters.first().and_then(|(jobs, key, ..)| jobs.entry(*key).batch) else { return };
        let together = || {
            let members = characters.iter_mut().map(|(jobs, key, env, pose)| Member {
                job: &mut *jobs.store().entries[*key].job,
                pose,
                env: *env,
            });
            run(&mut members.collect::<SmallVec<[_; LANES]>>());
        };
        if catch_unwind(AssertUnwindSafe(together)).is_err() {
            characters
                .into_iter()
                .for_each(|(jobs, key, env, pose)| jobs.pose(key, env, std::slice::from_mut(pose), level));
        }
    }
}

fn wrong_type<J>(found: &str) -> Error {
    Error::invalid(format!("the job keeps a `{found}`, and not a `{}`", std::any::type_name::<J>()))
}

impl fmt::Debug for Jobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.0.iter().flat_map(|store| store.entries.values()).map(|entry| entry.job.type_name()))
            .finish()
    }
}

impl Assign for Jobs {
    #[inline]
    fn assign(&mut self, source: &Self) {
        self.0.assign(&source.0);
    }
}

impl Assign for Store {
    fn assign(&mut self, source: &Self) {
        if !self.entries.keys().eq(source.entries.keys()) {
            return self.clone_from(source);
        }
        for (own, source) in self.entries.values_mut().zip(source.entries.values()) {
            if !own.job.copy_from(&*source.job) {
                own.job = source.job.duplicate();
            }
            (own.batch, own.switched_off) = (source.batch, source.switched_off);
        }
        (self.batches, self.failure) = (source.batches, source.failure.clone());
    }
}

/// In no order, since a job's place in the store depends on edits that a restore has undone.
impl Logic for Jobs {
    fn add_to(&self, sum: &mut Checksum) {
        let entries = self.0.iter().flat_map(|store| store.entries.values());
        let sums = entries.map(|entry| Fnv::START.number(entry.job.checksum()).0);
        sums.fold(0, u64::wrapping_add).add_to(sum);
    }
}
