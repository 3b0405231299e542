//! Where bytes come from: the disk, or the host's own archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::error::{Error, ErrorKind, Result};

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Files {
    /// None for the disk.
    pub host: Option<Arc<ReadFile>>,
    /// Whether a model's buffers may lie outside its folder.
    pub buffers_anywhere: bool,
    pub watch: Option<Arc<Watch>>,
    pub log: Option<Arc<Mutex<Stamps>>>,
    /// Whether the log needs more than the files' names.
    pub is_watched: bool,
}

/// Files, each with its time and length from just before it was read; None if the disk has no such file.
pub(crate) type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

pub(crate) fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// How far a background load has got, and whether it is still wanted.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub done: AtomicUsize,
    pub known: AtomicUsize,
    pub cancelled: AtomicBool,
}

impl Watch {
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "the load was cancelled"))
        } else {
            Ok(())
        }
    }
}

impl Files {
    pub fn logged(&self) -> Stamps {
        self.log.as_ref().map(|log| log.lock().unwrap_or_else(PoisonError::into_inner).clone()).unwrap_or_default()
    }

    /// Counts files or clips that are still to come.
    pub fn expect(&self, items: usize) {
        self.watch.as_ref().inspect(|watch| _ = watch.known.fetch_add(items, Relaxed));
    }

    /// Does one of those, unless the load has been cancelled.
    pub fn item<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(watch) = &self.watch else { return work() };
        watch.check().and_then(|()| work()).inspect(|_| _ = watch.done.fetch_add(1, Relaxed))
    }

    pub fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        if let Some(log) = &self.log {
            log.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(path.to_owned())
                .or_insert_with(|| self.is_watched.then(|| stamp(path)).flatten());
        }
        self.expect(1);
        self.item(|| self.read_now(path, limit))
    }

    fn read_now(&self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        let bytes = match &self.host {
            Some(read) => read(path).map(|bytes| Some(bytes).filter(|bytes| bytes.len() <= limit)),
            None => read_disk(path, limit),
        };
        match bytes {
            Ok(Some(bytes)) => Ok(bytes),
            Ok(None) => Err(Error::limit(format!("the file is over the limit of {} MiB", limit >> 20))),
            Err(error) => Err(Error::new(ErrorKind::Io, format!("cannot be read: {error}"))),
        }
        .map_err(|error| error.located(&path.display().to_string(), None))
    }
}

/// None if the file is over the limit. A pipe or a device has no length, so the reading is bounded as well.
fn read_disk(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() <= limit))
}

/// The path that `written` means inside `file`. Backslashes separate folders on every system.
pub(crate) fn beside(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}

/// The path without `.`, and without the `..` that it can cancel by its text alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match (component, tidied.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(tidied.pop()),
            _ => tidied.push(component),
        }
    }
    tidied
}
