//! Loading on another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Builder, JoinHandle};

use super::Loader;
use crate::error::{Error, ErrorKind, Result};
use crate::import::files::Watch;

/// A load under way on its own thread. Dropping it cancels it.
#[derive(Debug)]
#[must_use]
pub struct Loading<T> {
    watch: Arc<Watch>,
    thread: Option<std::io::Result<JoinHandle<Result<T>>>>,
}

impl Loader {
    /// Runs any of this loader's loads on a new thread.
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
        Loading { watch, thread: Some(Builder::new().name("playgraph loader".into()).spawn(move || load(&loader))) }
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
        let ready = self.thread.as_ref()?.as_ref().map_or(true, JoinHandle::is_finished);
        ready.then(|| self.join())
    }

    /// Blocks until the result is ready.
    ///
    /// # Errors
    /// If the load failed or was cancelled, or [`poll`](Self::poll) has already returned its result.
    pub fn wait(mut self) -> Result<T> {
        self.join()
    }

    fn join(&mut self) -> Result<T> {
        let thread = self.thread.take().ok_or_else(|| Error::invalid("the load's result has already been taken"))?;
        let thread = thread.map_err(|error| Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))?;
        let result = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.watch.check().and(result)
    }
}

impl<T> Drop for Loading<T> {
    fn drop(&mut self) {
        self.cancel();
    }
}
