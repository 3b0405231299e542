//! Spreading work over rayon's threads, or doing it on this one without the `threads` feature.

#[cfg(not(feature = "threads"))]
pub(crate) use alone::*;
#[cfg(feature = "threads")]
pub(crate) use pooled::*;

/// Whether the standard library can start a thread on this platform.
pub(crate) const CAN_SPAWN: bool = !cfg!(target_family = "wasm");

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
