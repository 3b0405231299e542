//! Loading on another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};

use super::Loader;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::threads::CAN_SPAWN;
use crate::io::import::files::Watch;

/// A load under way on its own thread. Dropping it cancels it.
#[derive(Debug)]
#[must_use]
pub struct Loading<T> {
    watch: Arc<Watch>,
    work: Option<Work<T>>,
}

#[derive(Debug)]
enum Work<T> {
    Thread(JoinHandle<Result<T>>),
    /// The lock keeps a `Loading` `Sync` whatever it loads.
    Done(Mutex<Result<T>>),
}

impl Loader {
    /// Runs any of this loader's loads on a new thread. On WebAssembly, which has none, it loads before it returns.
    ///
    /// ```
    /// let mut loading = playgraph::Loader::new().in_background(|loader| loader.load("graphs/hero.ron"));
    /// let def = loop {
    ///     match loading.poll() {
    ///         Some(result) => break result?,
    ///         None => std::thread::yield_now(), // draw a frame, with `loading.progress()`
    ///     }
    /// };
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    pub fn in_background<T: Send + 'static>(
        &self,
        load: impl FnOnce(&Loader) -> Result<T> + Send + 'static,
    ) -> Loading<T> {
        let (mut loader, watch) = (self.clone(), Arc::<Watch>::default());
        loader.files.watch = Some(watch.clone());
        let work = if CAN_SPAWN {
            match Builder::new().name("playgraph loader".into()).spawn(move || load(&loader)) {
                Ok(thread) => Work::Thread(thread),
                Err(error) => {
                    Work::Done(Err(Error::new(ErrorKind::Io, format!("cannot start a thread: {error}"))).into())
                }
            }
        } else {
            Work::Done(load(&loader).into())
        };
        Loading { watch, work: Some(work) }
    }
}

impl<T> Loading<T> {
    /// The files read and clips packed so far, and how many are known of. Both rise as files name others.
    pub fn progress(&self) -> (usize, usize) {
        let done = self.watch.done.load(Relaxed);
        (done, self.watch.known.load(Relaxed).max(done))
    }

    /// Stops it before its next file or clip. Its result is then an error of kind [`Cancelled`](ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.watch.cancelled.store(true, Relaxed);
    }

    /// The result, once, if it is ready. It never blocks.
    pub fn poll(&mut self) -> Option<Result<T>> {
        match self.work.as_ref()? {
            Work::Thread(thread) if !thread.is_finished() => None,
            _ => Some(self.join()),
        }
    }

    /// Blocks until the result is ready.
    ///
    /// # Errors
    /// If the load failed or was cancelled, or [`poll`](Self::poll) has already returned its result.
    pub fn wait(mut self) -> Result<T> {
        self.join()
    }

    fn join(&mut self) -> Result<T> {
        let result = match self.work.take() {
            Some(Work::Thread(thread)) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Some(Work::Done(result)) => result.into_inner().unwrap_or_else(PoisonError::into_inner),
            None => return Err(Error::invalid("the load's result has already been taken")),
        };
        self.watch.check().and(result)
    }
}

impl<T> Drop for Loading<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}
