//! Spreading work over rayon's threads, or doing it on this one without the `threads` feature.

use std::panic::resume_unwind;
use std::sync::{Mutex, PoisonError};
use std::thread;

#[cfg(not(feature = "threads"))]
pub(crate) use alone::*;
#[cfg(feature = "threads")]
pub(crate) use pooled::*;

/// Whether the standard library can start a thread on this platform.
pub(crate) const CAN_SPAWN: bool = !cfg!(target_family = "wasm");

/// As [`map`], on threads that are started for it. That suits loading, whose long tasks would hold up a frame's in a pool.
pub(crate) fn map_apart<T: Send, R: Send>(items: impl Iterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let items = Vec::from_iter(items.enumerate());
    let may_spawn = cfg!(feature = "threads") && CAN_SPAWN && items.len() > 1;
    let threads = if may_spawn { thread::available_parallelism().map_or(1, usize::from).min(items.len()) } else { 1 };
    let queue = Mutex::new(items.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || Vec::from_iter(std::iter::from_fn(next).map(|(place, item)| (place, work(item))));
    let mut done = thread::scope(|scope| {
        // The others do the work of a thread that cannot be started.
        let others =
            Vec::from_iter((1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, drain).ok()));
        let joined = others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        Vec::from_iter(drain().into_iter().chain(joined))
    });
    done.sort_unstable_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(feature = "threads")]
mod pooled {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rayon::prelude::*;
    pub use rayon::{current_thread_index, join};

    /// The host's pool, or else rayon's current one.
    #[derive(Clone, Debug, Default)]
    pub struct Pool(pub Option<Arc<rayon::ThreadPool>>);

    impl Pool {
        /// Runs `work` once for each thread, all at once, with the calling thread as one of them.
        pub fn on_each(&self, work: &(impl Fn() + Sync)) {
            let (threads, inside) = match &self.0 {
                Some(pool) => (pool.current_num_threads(), pool.current_thread_index()),
                None => (rayon::current_num_threads(), current_thread_index()),
            };
            if threads <= 1 || inside.is_some() {
                return fork(threads, work);
            }
            // Handing it all to the pool would wait for three threads to wake, one after another, the last being this
            // one. So this works while the others wake, and spins for the moment that their last chunks take.
            let is_done = AtomicBool::new(false);
            let others = || {
                fork(threads - 1, work);
                is_done.store(true, Ordering::Relaxed);
            };
            let own = || {
                work();
                (0..SPINS).take_while(|_| !is_done.load(Ordering::Relaxed)).for_each(|_| std::hint::spin_loop());
            };
            match &self.0 {
                Some(pool) => pool.in_place_scope(|scope| (scope.spawn(|_| others()), own())),
                None => rayon::in_place_scope(|scope| (scope.spawn(|_| others()), own())),
            };
        }
    }

    /// Some tens of microseconds.
    const SPINS: usize = 2000;

    /// Unlike a scope's tasks, joins live on the stack.
    fn fork(copies: usize, work: &(impl Fn() + Sync)) {
        if copies <= 1 {
            return work();
        }
        join(|| fork(copies / 2, work), || fork(copies - copies / 2, work));
    }

    /// The results are in the items' order.
    pub fn map<T: Send, R: Send>(items: impl Iterator<Item = T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        items.collect::<Vec<_>>().into_par_iter().map(work).collect()
    }
}

#[cfg(not(feature = "threads"))]
mod alone {
    #[derive(Clone, Debug, Default)]
    pub struct Pool;

    impl Pool {
        pub fn on_each(&self, work: &(impl Fn() + Sync)) {
            work();
        }
    }

    pub fn current_thread_index() -> Option<usize> {
        None
    }

    pub fn join<A, B>(first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
        (first(), second())
    }

    pub fn map<T, R>(items: impl Iterator<Item = T>, work: impl Fn(T) -> R) -> Vec<R> {
        items.map(work).collect()
    }
}
