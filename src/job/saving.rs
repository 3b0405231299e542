//! A character's jobs as bytes.
//!
//! Loading changes nothing until all of the state has been read. So each job is first *staged*: loaded into a spare
//! clone, which then changes places with the job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::store::{Entry, Status, cause_of};
use super::{AnyJob, JobKey, JobPrototype, Jobs};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::form::StateForm;

/// One job's part of saved state.
#[derive(Clone, Copy)]
pub(crate) struct SavedJob<'a> {
    /// The index that its node had.
    pub node: usize,
    status: Status,
    /// What its hook wrote.
    pub bytes: &'a [u8],
}

impl<'a> SavedJob<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Self {
        let node = reader.index("a job's node", 0, u16::MAX.into());
        Self { node, status: Status::default().code(reader), bytes: reader.slice() }
    }
}

impl Status {
    fn code(self, coder: &mut impl Coder) -> Self {
        let [is_switched_off, is_known, has_logic] =
            coder.flags([self.is_switched_off, self.has_logic.is_some(), self.has_logic == Some(true)]);
        Self { is_touched: true, is_switched_off, has_logic: is_known.then_some(has_logic) }
    }
}

impl Entry {
    /// A job that is still as its prototype needs no saving, and a batch job has no logic.
    fn is_saved(&self, form: StateForm) -> bool {
        self.status.is_touched && (form == StateForm::Full || self.batch.is_none())
    }
}

/// Runs a hook for saving or loading, and turns a panic into an error.
fn guard(hook: impl FnOnce() -> Result<()>) -> Result<()> {
    let panicked = |payload| Error::new(ErrorKind::JobPanicked, format!("it panicked: {}", cause_of(&payload)));
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|payload| Err(panicked(payload)))
}

/// The default hooks' error, unless `T` has no size and so keeps nothing.
pub(super) fn require_empty<T>() -> Result<()> {
    let way_out = "implement them, even if only as `Ok(())` for a job that keeps nothing from step to step";
    match size_of::<T>() {
        0 => Ok(()),
        _ => Err(Error::invalid(format!("it has no `save_state` and `load_state` hooks; {way_out}"))),
    }
}

/// The default for loading, which suits a job that saves nothing.
pub(super) fn require_no_bytes(bytes: &[u8]) -> Result<()> {
    match bytes.len() {
        0 => Ok(()),
        count => Err(Error::invalid(format!("it has no `load_state` hook for the {count} bytes that were saved"))),
    }
}

impl Jobs {
    /// The jobs that this form has.
    pub fn saved(&self, form: StateForm) -> impl Iterator<Item = JobKey> {
        self.entries().iter().filter(move |entry| entry.is_saved(form)).map(|entry| entry.key)
    }

    /// Whether the job has been started, handed to the host or loaded.
    pub fn is_touched(&self, key: JobKey) -> bool {
        self.entry(key).is_some_and(|entry| entry.status.is_touched)
    }

    /// Writes one of the [saved](Self::saved) jobs. Its hook is given `scratch`, and cannot reach the other bytes.
    pub fn save(&self, key: JobKey, form: StateForm, scratch: &mut Vec<u8>, writer: &mut Writer) -> Result<()> {
        let Some(entry) = self.entry(key) else { return Ok(()) };
        scratch.clear();
        guard(|| entry.job.save(form, scratch))?;
        writer.any_whole(key.0.into());
        entry.status.code(writer);
        writer.slice(scratch);
        Ok(())
    }

    /// Forgets what has been staged.
    pub fn unstage(&mut self) {
        self.entries_mut().iter_mut().for_each(|entry| entry.staged = None);
    }

    /// Loads a job into its spare clone. The logic form leaves it what it has simulated, unless it `starts` running.
    pub fn stage(
        &mut self,
        (key, prototype): (JobKey, &Arc<JobPrototype>),
        saved: SavedJob,
        form: StateForm,
        starts: bool,
    ) -> Result<()> {
        self.adopt(key, prototype);
        let Some(Entry { job, spare, staged, batch, .. }) = self.entry_mut(key) else { return Ok(()) };
        let source: &dyn AnyJob = if form == StateForm::Full { &*prototype.job } else { &**job };
        guard(|| {
            let spare = spare.get_or_insert_with(|| source.duplicate());
            spare.copy_from(source);
            if starts && form == StateForm::Logic {
                spare.start();
            }
            spare.load(form, saved.bytes)
        })?;
        *staged = Some(Status { has_logic: batch.map(|_| false).or(saved.status.has_logic), ..saved.status });
        Ok(())
    }

    /// Puts the staged jobs in place. Any other that the form would have had goes back to its prototype.
    pub fn commit(&mut self, form: StateForm) {
        for entry in self.entries_mut() {
            if let Some((status, spare)) = entry.staged.take().zip(entry.spare.as_mut()) {
                std::mem::swap(&mut entry.job, spare);
                entry.status = status;
            } else if entry.is_saved(form) {
                entry.job.copy_from(&*entry.prototype.job);
                entry.status = Status::new(entry.batch.is_some());
            }
        }
    }

    /// Drops the jobs that `prototype_of` does not give their own prototypes, as after a change of program.
    pub fn keep_only<'a>(&mut self, prototype_of: impl Fn(JobKey) -> Option<&'a Arc<JobPrototype>>) {
        let is_gone = |entry: &&Entry| !prototype_of(entry.key).is_some_and(|own| Arc::ptr_eq(own, &entry.prototype));
        let gone: Vec<_> = self.entries().iter().filter(is_gone).map(|entry| entry.key).collect();
        gone.into_iter().for_each(|key| self.remove(key));
    }
}
