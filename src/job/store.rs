//! A character's jobs, and the guard round their hooks.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use smallvec::SmallVec;

use super::batch::{Gathered, Member, RunBatch, Undo};
use super::{AnyJob, Inputs, JobPrototype, LogicContext, Order, PoseContext, Steering};
use crate::base::checksum::Checksum;
use crate::base::error::{Error, ErrorKind, Result};
use crate::math::lanes::LANES;
use crate::math::{SimdLevel, prefetch};
use crate::param::{Param, ParamTable, ParamValue, ParamValues, Trigger};
use crate::play::event::RootMotion;
use crate::pose::Pose;
use crate::rig::Rig;

/// Which of a character's jobs: the index of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JobKey(pub u16);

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

    pub fn fired(&self, trigger: Param<Trigger>) -> bool {
        self.table.resolve(trigger.into()).is_ok_and(|entry| self.params.was_fired(entry))
    }
}

/// What a thread lends to pose hooks.
#[derive(Default)]
pub(crate) struct JobScratch {
    pub level: SimdLevel,
    pub(super) undo: Vec<Undo>,
    pub(super) gathered: Gathered,
}

pub(super) struct Entry {
    pub key: JobKey,
    pub prototype: Arc<JobPrototype>,
    pub job: Box<dyn AnyJob>,
    pub batch: Option<RunBatch>,
    pub status: Status,
    /// What saved state is loaded into, and the status that it is to have once all has been read.
    pub spare: Option<Box<dyn AnyJob>>,
    pub staged: Option<Status>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    /// It has been started, handed to the host or loaded, and so may differ from its prototype.
    pub is_touched: bool,
    pub is_switched_off: bool,
    /// Whether it has a logic hook of its own, which only calling the hook can tell.
    pub has_logic: Option<bool>,
}

impl Status {
    pub fn new(is_batch: bool) -> Self {
        Self { has_logic: is_batch.then_some(false), ..Self::default() }
    }
}

impl Clone for Entry {
    fn clone(&self) -> Self {
        Self { prototype: self.prototype.clone(), job: self.job.duplicate(), spare: None, ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        if Arc::ptr_eq(&self.prototype, &source.prototype) && self.job.copy_from(&*source.job) {
            (self.key, self.status) = (source.key, source.status);
        } else {
            *self = source.clone();
        }
    }
}

/// The message of a panic.
pub(super) fn cause_of(payload: &Box<dyn Any + Send>) -> &str {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied()).unwrap_or("?")
}

/// The jobs that a character has its own clones of. Those of idle states may have none until they first start.
#[derive(Clone, Default)]
pub(crate) struct Jobs(pub(super) Option<Box<Store>>);

#[derive(Clone, Default)]
pub(super) struct Store {
    /// In order of key.
    entries: Vec<Entry>,
    has_batches: bool,
    pub held_channels: Vec<(usize, f32)>,
    /// The first panic that has not been reported yet.
    failure: Option<Error>,
}

impl Jobs {
    #[inline]
    pub(super) fn entries(&self) -> &[Entry] {
        self.0.as_ref().map_or(&[], |store| &store.entries)
    }

    #[inline]
    pub(super) fn entries_mut(&mut self) -> &mut [Entry] {
        self.0.as_mut().map_or(&mut [], |store| &mut store.entries)
    }

    #[inline]
    fn place(&self, key: JobKey) -> Result<usize, usize> {
        self.entries().binary_search_by_key(&key, |entry| entry.key)
    }

    #[inline]
    pub(super) fn entry(&self, key: JobKey) -> Option<&Entry> {
        self.place(key).ok().map(|place| &self.entries()[place])
    }

    #[inline]
    pub(super) fn entry_mut(&mut self, key: JobKey) -> Option<&mut Entry> {
        let place = self.place(key).ok()?;
        Some(&mut self.0.as_mut()?.entries[place])
    }

    /// Gives the character its own clone of a job, unless it has one.
    pub fn adopt(&mut self, key: JobKey, prototype: &Arc<JobPrototype>) {
        if let Err(place) = self.place(key) {
            let (job, batch) = (prototype.job.duplicate(), prototype.job.batch());
            let (prototype, status) = (prototype.clone(), Status::new(batch.is_some()));
            let store = self.0.get_or_insert_default();
            store.entries.insert(place, Entry { key, prototype, job, batch, status, spare: None, staged: None });
            store.has_batches |= batch.is_some();
        }
    }

    pub fn remove(&mut self, key: JobKey) {
        if let (Ok(place), Some(store)) = (self.place(key), &mut self.0) {
            store.entries.remove(place);
        }
    }

    /// Exchanges one job with its counterpart in `other`, if both have it.
    pub fn swap(&mut self, key: JobKey, other: &mut Self) {
        if let Some((own, other)) = self.entry_mut(key).zip(other.entry_mut(key)) {
            std::mem::swap(own, other);
        }
    }

    /// Takes the state of one of `old`'s jobs, whose node has been compiled again into this prototype.
    pub fn inherit(&mut self, (key, prototype): (JobKey, &Arc<JobPrototype>), old: &mut Self) {
        if let Some(old) = old.entry_mut(key).filter(|old| old.status.is_touched) {
            self.adopt(key, prototype);
            if let Some(own) = self.entry_mut(key) {
                std::mem::swap(&mut own.job, &mut old.job);
                own.status = old.status;
            }
        }
    }

    /// As `clone_from`, reusing its memory.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        match (&mut self.0, &source.0) {
            (Some(own), Some(source)) => {
                own.entries.clone_from(&source.entries);
                own.held_channels.clone_from(&source.held_channels);
                (own.has_batches, own.failure) = (source.has_batches, source.failure.clone());
            }
            (own, source) => own.clone_from(source),
        }
    }

    /// Whether any of them is, or was, a batch job.
    #[inline]
    pub fn has_batches(&self) -> bool {
        self.0.as_ref().is_some_and(|store| store.has_batches)
    }

    /// Starts to fetch the list of jobs.
    #[inline]
    pub fn prefetch_list(&self) {
        prefetch::lines(self.entries());
    }

    /// Starts to fetch the beginning of each job's state.
    #[inline]
    pub fn prefetch_states(&self) {
        for entry in self.entries() {
            let address = std::ptr::from_ref(&*entry.job).addr();
            (0..size_of_val(&*entry.job).min(512)).step_by(64).for_each(|offset| prefetch::line(address + offset));
        }
    }

    /// For a batch job, a number that it shares with those that it can run with.
    #[inline]
    pub fn group(&self, key: JobKey) -> Option<usize> {
        let entry = self.entry(key).filter(|entry| entry.batch.is_some() && !entry.status.is_switched_off)?;
        Some(Arc::as_ptr(&entry.prototype).addr())
    }

    pub fn name(&self, key: JobKey) -> &'static str {
        self.entry(key).map_or("?", |entry| entry.prototype.name)
    }

    /// Whether steps have to call its logic hook.
    pub fn may_have_logic(&self, key: JobKey) -> bool {
        self.entry(key).is_some_and(|entry| entry.status.has_logic != Some(false) && !entry.status.is_switched_off)
    }

    /// What the character's clone keeps or, if it has none yet, what the prototype does.
    pub fn get<'a, T: Any>(&'a self, key: JobKey, prototype: &'a JobPrototype) -> Result<&'a T> {
        let job = self.entry(key).map_or(&*prototype.job, |entry| &*entry.job);
        job.state(TypeId::of::<T>()).downcast_ref().ok_or_else(|| {
            let (found, wanted) = (job.state_name(), std::any::type_name::<T>());
            Error::invalid(format!("the job keeps a `{found}`, and not a `{wanted}`"))
        })
    }

    /// None if the job keeps another type.
    pub fn get_mut<T: Any>(&mut self, key: JobKey, prototype: &Arc<JobPrototype>) -> Option<&mut T> {
        self.adopt(key, prototype);
        let entry = self.entry_mut(key)?;
        entry.status.is_touched = true;
        entry.job.state_mut(TypeId::of::<T>()).downcast_mut()
    }

    #[inline]
    pub fn take_failure(&mut self) -> Result<()> {
        self.0.as_mut().and_then(|store| store.failure.take()).map_or(Ok(()), Err)
    }

    /// Keeps a failure for the next [`take_failure`](Self::take_failure), unless there is one already.
    pub fn fail(&mut self, error: Error) {
        self.0.get_or_insert_default().failure.get_or_insert(error);
    }

    /// Runs a hook, and switches the job off if it panics. None unless it ran to its end.
    #[inline]
    fn guard<R>(&mut self, key: JobKey, hook: impl FnOnce(&mut Entry) -> R) -> Option<R> {
        let entry = self.entry_mut(key).filter(|entry| !entry.status.is_switched_off)?;
        let payload = match catch_unwind(AssertUnwindSafe(|| hook(entry))) {
            Ok(result) => return Some(result),
            Err(payload) => payload,
        };
        entry.status.is_switched_off = true;
        let message = format!("job `{}` panicked, and is switched off: {}", entry.prototype.name, cause_of(&payload));
        self.fail(Error::new(ErrorKind::JobPanicked, message));
        None
    }

    pub fn start(&mut self, key: JobKey, prototype: &Arc<JobPrototype>) {
        self.adopt(key, prototype);
        self.guard(key, |entry| {
            entry.status.is_touched = true;
            entry.job.start();
        });
    }

    /// The root motion as the hook leaves it. None if the job has no logic hook of its own, or is switched off.
    pub fn logic(
        &mut self,
        key: JobKey,
        env: JobEnv,
        inputs: &dyn Inputs,
        root_motion: RootMotion,
    ) -> Option<RootMotion> {
        self.guard(key, |Entry { job, prototype, status, .. }| {
            let (points, inputs) = (&prototype.points, AssertUnwindSafe(inputs));
            let mut context = LogicContext { env, points, inputs, root_motion, ignored_by: None };
            status.has_logic.insert(job.logic(&mut context)).then_some(context.root_motion)
        })?
    }

    /// Leaves what a logic node asks for in `orders`; nothing if it panics.
    pub fn steer(&mut self, key: JobKey, env: JobEnv, inputs: &dyn Inputs, orders: &mut Vec<Order>) {
        let steer = |Entry { job, prototype, .. }: &mut Entry| {
            job.steer(&mut Steering { env, points: &prototype.points, inputs, orders });
        };
        if self.guard(key, steer).is_none() {
            orders.clear();
        }
    }

    pub fn pose(&mut self, key: JobKey, env: JobEnv, inputs: &mut [Pose], scratch: &mut JobScratch) {
        if !self.held_channels().is_empty() && self.entry(key).is_some_and(|entry| entry.batch.is_none()) {
            self.write_channels(env.rig, &mut inputs[0]);
        }
        self.guard(key, |Entry { job, batch, prototype, .. }| {
            let JobPrototype { points, blocks, .. } = &**prototype;
            match batch {
                Some(run) => run(&mut [Member { job: &mut **job, pose: &mut inputs[0], env }], prototype, scratch),
                None => job.pose(&mut PoseContext { env, inputs, points, level: scratch.level, blocks: *blocks }),
            }
        });
    }

    /// Runs one batch job for up to eight characters. After a panic each runs it alone, to find whose it was.
    pub fn pose_batch<'a>(
        characters: impl Iterator<Item = (&'a mut Jobs, JobKey, JobEnv<'a>, &'a mut Pose)>,
        scratch: &mut JobScratch,
    ) {
        let mut characters: SmallVec<[_; LANES]> = characters.collect();
        let together = || {
            let (mut shared, mut members) = (None, SmallVec::<[_; LANES]>::new());
            for (jobs, key, env, pose) in &mut characters {
                if let Some(Entry { job, prototype, batch, .. }) = jobs.entry_mut(*key) {
                    shared = batch.zip(Some(&**prototype));
                    members.push(Member { job: &mut **job, pose, env: *env });
                }
            }
            if let Some((run, prototype)) = shared {
                run(&mut members, prototype, scratch);
            }
        };
        if catch_unwind(AssertUnwindSafe(together)).is_err() {
            for (jobs, key, env, pose) in characters {
                jobs.pose(key, env, std::slice::from_mut(pose), scratch);
            }
        }
    }

    /// Adds what each job keeps, and the parameters of those that have a logic hook. A job that is still as its
    /// prototype adds nothing, so it does not matter whether the character has cloned it yet.
    pub fn add_to(&self, table: &ParamTable, params: &ParamValues, sum: &mut Checksum) {
        for entry in self.entries() {
            let own = entry.job.checksum();
            if own != entry.prototype.job.checksum() {
                sum.word(entry.key.0);
                sum.word(own);
            }
            if entry.status.has_logic == Some(true) {
                let read = entry.prototype.params.iter().filter_map(|&cell| table.entry_at(cell));
                read.for_each(|param| sum.numbers(&params.cells()[param.cells()]));
            }
        }
    }
}
