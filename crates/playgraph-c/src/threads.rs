//! The threads that a crowd runs on: the library's, its own, or the host's.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use playgraph::Scheduler;

use crate::growth::check_reserved;
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PG_STATUS_LIMIT};

const MOST_THREADS: u32 = 1024;

/// The threads that a crowd is spread over. All zeros stands for the library's own, one for each core.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgThreads {
    /// Passed to `spread`.
    pub user: *mut c_void,
    /// Calls `work(task)` once on each of as many threads as it likes, this one among them or not, and returns once all
    /// those calls have. They share the work between them. Set this to use the host's job system.
    pub spread: Option<
        unsafe extern "C" fn(user: *mut c_void, work: unsafe extern "C" fn(task: *mut c_void), task: *mut c_void),
    >,
    /// Without `spread`: 1 keeps all work on the calling thread, and more gives the crowd so many threads of its own.
    pub count: u32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

// SAFETY: only the thread that is calling the library calls `spread`.
unsafe impl Send for PgThreads {}
// SAFETY: as above.
unsafe impl Sync for PgThreads {}

/// What a `PgThreads` has asked for.
pub(crate) enum Workers {
    /// The host's threads or, if it has no `spread`, only the calling one.
    Host(PgThreads),
    /// The crowd's own pool, or None for the one that all crowds share.
    #[cfg(feature = "threads")]
    Pool(Option<std::sync::Arc<playgraph::rayon::ThreadPool>>),
}

impl Workers {
    pub fn new(threads: PgThreads) -> Outcome<Self> {
        check_reserved("PgThreads", &threads.reserved)?;
        match (threads.spread, threads.count) {
            (Some(_), 1..) => Err(Fault::new(PG_STATUS_INVALID, "a `PgThreads` takes `spread` or `count`, not both")),
            (_, count) if count > MOST_THREADS => {
                Err(Fault::new(PG_STATUS_LIMIT, format!("a crowd may have {MOST_THREADS} threads, and not {count}")))
            }
            #[cfg(feature = "threads")]
            (None, 0) => Ok(Self::Pool(None)),
            #[cfg(feature = "threads")]
            (None, count @ 2..) => match playgraph::rayon::ThreadPoolBuilder::new().num_threads(count as usize).build()
            {
                Ok(pool) => Ok(Self::Pool(Some(pool.into()))),
                Err(error) => Err(Fault::new(PG_STATUS_LIMIT, format!("{count} threads cannot be started: {error}"))),
            },
            _ => Ok(Self::Host(threads)),
        }
    }

    pub fn scheduler(&self) -> Scheduler {
        match self {
            &Self::Host(threads) => Scheduler::new().with_threads(move |work| threads.spread(work)),
            #[cfg(feature = "threads")]
            Self::Pool(pool) => pool.iter().cloned().fold(Scheduler::new(), Scheduler::with_pool),
        }
    }

    /// Calls `work` on each of the threads, and perhaps on none.
    pub fn spread(&self, work: &(dyn Fn() + Sync)) {
        match self {
            Self::Host(threads) => threads.spread(work),
            #[cfg(feature = "threads")]
            Self::Pool(Some(pool)) => _ = pool.broadcast(|_| work()),
            #[cfg(feature = "threads")]
            Self::Pool(None) => playgraph::rayon::in_place_scope(|scope| {
                (1..playgraph::rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work()));
                work();
            }),
        }
    }
}

impl PgThreads {
    fn spread(&self, work: &(dyn Fn() + Sync)) {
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
