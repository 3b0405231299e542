//! Where bytes come from: the disk, or the host's own archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::confine;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limit, Limits};

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Files {
    /// None for the disk.
    pub host: Option<Arc<ReadFile>>,
    /// Whether a model's buffers may lie outside its folder.
    pub buffers_anywhere: bool,
    /// The folder that every file has to lie in.
    pub confined_to: Option<PathBuf>,
    pub limits: Limits,
    /// The bytes that this load has read and decoded.
    pub spent: Arc<AtomicUsize>,
    pub watch: Option<Arc<Watch>>,
    pub log: Option<Arc<Mutex<Stamps>>>,
    /// Whether the log needs more than the files' names.
    pub is_watched: bool,
}

/// Who gave a path, which decides where it may lead.
#[derive(Clone, Copy)]
pub(crate) enum NamedBy<'a> {
    /// It may be a pipe or a device.
    Host,
    Graph,
    /// The model in this folder, which it may not leave.
    #[cfg_attr(not(feature = "gltf"), expect(dead_code))]
    Model(&'a Path),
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

    /// Takes a file that was looked for in vain out of the log.
    #[cfg(feature = "gltf")]
    pub fn forget(&self, path: &Path) {
        if let Some(log) = &self.log {
            log.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .retain(|known, _| confine::tidy(known) != confine::tidy(path));
        }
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

    /// The same source, for a load that has spent nothing yet.
    pub fn afresh(&self) -> Self {
        Self { spent: Arc::default(), ..self.clone() }
    }

    pub fn bytes_left(&self) -> usize {
        self.limits.decoded_bytes.saturating_sub(self.spent.load(Relaxed))
    }

    /// Refuses work of this size that is still to come, without counting it.
    pub fn foresee(&self, bytes: usize) -> Result<()> {
        if bytes > self.bytes_left() { Err(self.too_much()) } else { Ok(()) }
    }

    /// Counts bytes before they are decoded.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.foresee(bytes).map(|()| _ = self.spent.fetch_add(bytes, Relaxed))
    }

    pub fn too_much(&self) -> Error {
        self.limits.on_decoded().refuse("the load decodes to too many bytes")
    }

    pub fn read(&self, path: &Path, by: NamedBy, limit: Limit) -> Result<Vec<u8>> {
        self.expect(1);
        self.item(|| self.read_now(path, by, limit).map_err(|error| error.located(&path.display().to_string(), None)))
    }

    fn read_now(&self, path: &Path, by: NamedBy, limit: Limit) -> Result<Vec<u8>> {
        let root = self.confined_to.as_deref();
        let path = &*root.map_or(Ok(path.to_owned()), |root| confine::by_text(root, path, self.host.is_none()))?;
        if let Some(log) = &self.log {
            log.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(path.to_owned())
                .or_insert_with(|| self.is_watched.then(|| stamp(path)).flatten());
        }
        let bytes = match &self.host {
            Some(read) => read(path).map_err(unreadable)?,
            None if root.is_none() && matches!(by, NamedBy::Host) => self.read_disk(path, limit)?,
            None => self.read_disk(&confine::on_disk(root, path, by)?, limit)?,
        };
        limit.check(bytes.len(), TOO_LARGE)?;
        self.spend(bytes.len()).map(|()| bytes)
    }

    /// A pipe or a device has no length, so the reading is bounded as well.
    fn read_disk(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        let file = File::open(path).map_err(unreadable)?;
        let length = usize::try_from(file.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
        limit.check(length, TOO_LARGE)?;
        self.foresee(length)?;
        let (mut bytes, most) = (Vec::new(), limit.most.min(self.bytes_left()) as u64);
        bytes.try_reserve_exact(length).map_err(|error| unreadable(error.into()))?;
        file.take(most.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }
}

pub(super) const TOO_LARGE: &str = "the file has too many bytes";

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot be read: {error}"))
}

/// The path that `written` means inside `file`. Backslashes separate folders on every system.
pub(crate) fn beside(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}
