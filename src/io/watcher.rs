//! Loading a graph again whenever one of its files is saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::Builder;
use std::time::Duration;

use super::Loader;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::threads::CAN_SPAWN;
use crate::io::import::files::{Stamps, stamp};
use crate::program::GraphDef;

/// Asking for times and lengths works on every file system, and for editors that save by renaming.
const INTERVAL: Duration = Duration::from_millis(50);

/// Loads a graph on its own thread, and again whenever it, a file that it includes or a model changes on the disk.
/// On WebAssembly, it loads within [`new`](Self::new) and [`load_again`](Self::load_again), and at no other time.
///
/// ```no_run
/// # use playgraph::{Graph, Loader, Watcher};
/// let mut watcher = Watcher::new(Loader::new(), "graphs/hero.ron");
/// let mut def = watcher.wait()?;
/// let mut crowd = Graph::new();
/// crowd.spawn(&def);
/// loop {
///     match watcher.poll() {
///         Some(Ok(new)) => _ = crowd.reload(&std::mem::replace(&mut def, new), &def),
///         Some(Err(error)) => eprintln!("{error}"), // the old graph runs on
///         None => {}
///     }
///     crowd.step(1.0 / 60.0)?;
/// }
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Debug)]
pub struct Watcher {
    results: Mutex<Receiver<Result<GraphDef>>>,
    source: Source,
}

#[derive(Debug)]
enum Source {
    /// Takes requests. Dropping it ends the thread.
    Thread(Sender<()>),
    Caller {
        loader: Box<Loader>,
        path: PathBuf,
        loaded: Sender<Result<GraphDef>>,
    },
}

impl Watcher {
    /// Starts the first load.
    pub fn new(mut loader: Loader, path: impl Into<PathBuf>) -> Self {
        let (path, (loaded, results)) = (path.into(), channel());
        if !CAN_SPAWN {
            let source = Source::Caller { loader: Box::new(loader), path, loaded };
            let watcher = Self { results: Mutex::new(results), source };
            watcher.load_again();
            return watcher;
        }
        loader = loader.forgetful();
        loader.files.is_watched = true;
        let ((requests, asked), sender) = (channel(), loaded.clone());
        let thread = Builder::new().name("playgraph watcher".into());
        if let Err(error) = thread.spawn(move || watch(&loader, &path, &asked, &sender)) {
            drop(loaded.send(Err(Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")))));
        }
        Self { results: Mutex::new(results), source: Source::Thread(requests) }
    }

    /// The next load's result, if there is one. It never blocks.
    pub fn poll(&mut self) -> Option<Result<GraphDef>> {
        self.results.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }

    /// Blocks until there is a result.
    ///
    /// # Errors
    /// If that load failed, or the thread has ended because one of the host's functions panicked. On WebAssembly,
    /// if there is no result, since none could come.
    pub fn wait(&mut self) -> Result<GraphDef> {
        if let Source::Caller { .. } = self.source {
            return self
                .poll()
                .unwrap_or_else(|| Err(Error::invalid("there is no load to wait for; call `load_again`")));
        }
        let result = self.results.get_mut().unwrap_or_else(PoisonError::into_inner).recv();
        result.unwrap_or_else(|_| Err(Error::new(ErrorKind::Io, "the watcher's thread has ended")))
    }

    /// Asks for another load, as when files that are not on the disk have changed.
    pub fn load_again(&self) {
        match &self.source {
            Source::Thread(requests) => _ = requests.send(()),
            Source::Caller { loader, path, loaded } => drop(loaded.send(loader.load(path))),
        }
    }
}

fn watch(loader: &Loader, path: &Path, asked: &Receiver<()>, loaded: &Sender<Result<GraphDef>>) {
    loop {
        let (result, read) = loader.logged(|loader| loader.graph_at(path));
        drop(loaded.send(result));
        let mut last = read.clone();
        loop {
            match asked.recv_timeout(INTERVAL) {
                Ok(()) => break,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let now: Stamps = read.keys().map(|path| (path.clone(), stamp(path))).collect();
            // A file that is still changing is still being written.
            if now != read && now == last {
                break;
            }
            last = now;
        }
    }
}
