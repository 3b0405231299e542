//! Handing work to the host's own threads.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

/// The host's job system.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgThreads {
    /// Passed to `spread`.
    pub user: *mut c_void,
    /// Calls `work(task)` once on each of as many threads as it likes, this one among them or not, and returns once all
    /// those calls have. They share the work between them. Null keeps all work on the calling thread.
    pub spread: Option<
        unsafe extern "C" fn(user: *mut c_void, work: unsafe extern "C" fn(task: *mut c_void), task: *mut c_void),
    >,
}

// SAFETY: only the thread that is calling the library calls `spread`.
unsafe impl Send for PgThreads {}
// SAFETY: as above.
unsafe impl Sync for PgThreads {}

impl PgThreads {
    pub(crate) fn spread(&self, work: &(dyn Fn() + Sync)) {
        struct Task<'a> {
            work: &'a (dyn Fn() + Sync),
            /// A panic may not unwind through the host's code, so it waits here.
            panic: Mutex<Option<Box<dyn std::any::Any + Send>>>,
        }

        unsafe extern "C" fn run(task: *mut c_void) {
            let Task { work, panic } = &*task.cast::<Task>();
            if let Err(caught) = catch_unwind(AssertUnwindSafe(work)) {
                *panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(caught);
            }
        }

        let Some(spread) = self.spread else { return work() };
        let task = Task { work, panic: Mutex::default() };
        // SAFETY: the host has promised to be done with the task when it returns.
        unsafe { spread(self.user, run, (&raw const task).cast_mut().cast()) };
        if let Some(panic) = task.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            resume_unwind(panic);
        }
    }
}
