//! Where bytes come from: the disk, or the host's own archive.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::confine;
pub(crate) use super::confine::NamedBy;
use crate::base::cache::{Digest, digest};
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
    /// Takes the digest of each file that is read.
    pub digests: Option<Arc<Mutex<Digests>>>,
}

/// When a file was saved, and its length.
pub(crate) type FileStamp = (SystemTime, u64);

/// Files, each with its time and length from just before it was read; None if the disk has no such file.
pub(crate) type Stamps = BTreeMap<PathBuf, Option<FileStamp>>;

/// Files in the order read, each with the digest of its bytes.
pub(crate) type Digests = Vec<(PathBuf, Digest)>;

/// A file that has been found, and whose first bytes have been looked at.
pub(crate) enum Opened {
    Bytes(Vec<u8>),
    /// A bundle on the disk, with its length. It is read a part at a time.
    Bundle(File, u64),
}

/// How every bundle begins. No text or model does.
pub(crate) const BUNDLE_START: &[u8] = b"\x89PLAYGRAPH";

pub(crate) fn stamp(path: &Path) -> Option<FileStamp> {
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
        let Opened::Bytes(bytes) = self.open_as(path, by, limit, false)? else {
            unreachable!("no bundle was asked for")
        };
        Ok(bytes)
    }

    /// As [`read`](Self::read), where the file may be a bundle. That has the limit of a model.
    pub fn open(&self, path: &Path, by: NamedBy, limit: Limit) -> Result<Opened> {
        self.open_as(path, by, limit, true)
    }

    fn open_as(&self, path: &Path, by: NamedBy, limit: Limit, takes_bundle: bool) -> Result<Opened> {
        self.expect(1);
        let limit =
            |start: &[u8]| if takes_bundle && start.starts_with(BUNDLE_START) { self.limits.on_file() } else { limit };
        let opened = self.item(|| self.open_now(path, by, &limit, takes_bundle));
        if let (Ok(Opened::Bytes(bytes)), Some(digests)) = (&opened, &self.digests) {
            digests.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), digest([&bytes[..]])));
        }
        opened.map_err(|error| {
            if error.kind() == ErrorKind::Cancelled { error } else { error.located(&path.display().to_string(), None) }
        })
    }

    /// Logs a file that the load depends on, if it may be read, and returns the path to read it by.
    pub fn note(&self, path: &Path) -> Result<PathBuf> {
        let confined = |root| confine::by_text(root, path, self.host.is_none());
        let path = self.confined_to.as_deref().map_or(Ok(path.to_owned()), confined)?;
        if let Some(log) = &self.log {
            let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
            log.entry(path.clone()).or_insert_with(|| self.is_watched.then(|| stamp(&path)).flatten());
        }
        Ok(path)
    }

    /// `limit` is given the file's first bytes.
    fn open_now(&self, path: &Path, by: NamedBy, limit: &dyn Fn(&[u8]) -> Limit, takes_bundle: bool) -> Result<Opened> {
        let (root, path) = (self.confined_to.as_deref(), &*self.note(path)?);
        let opened = match &self.host {
            Some(read) => Opened::Bytes(read(&with_slashes(path)).map_err(Error::unreadable)?),
            None if root.is_none() && matches!(by, NamedBy::Host) => self.open_on_disk(path, limit, takes_bundle)?,
            None => self.open_on_disk(&confine::on_disk(root, path, by)?, limit, takes_bundle)?,
        };
        if let Opened::Bytes(bytes) = &opened {
            limit(bytes).check(bytes.len(), TOO_LARGE)?;
            self.spend(bytes.len())?;
        }
        Ok(opened)
    }

    /// A pipe or a device has no length, so the reading is bounded as well.
    fn open_on_disk(&self, path: &Path, limit: &dyn Fn(&[u8]) -> Limit, takes_bundle: bool) -> Result<Opened> {
        let (file, mut bytes) = (File::open(path).map_err(Error::unreadable)?, Vec::new());
        let metadata = file.metadata().map_err(Error::unreadable)?;
        (&file).take(BUNDLE_START.len() as u64).read_to_end(&mut bytes).map_err(Error::unreadable)?;
        let (length, limit) = (usize::try_from(metadata.len()).unwrap_or(usize::MAX), limit(&bytes));
        limit.check(length, TOO_LARGE)?;
        if takes_bundle && bytes == BUNDLE_START && metadata.is_file() {
            return Ok(Opened::Bundle(file, metadata.len()));
        }
        self.foresee(length)?;
        bytes.try_reserve_exact(length.saturating_sub(bytes.len())).map_err(|error| Error::unreadable(error.into()))?;
        let most = limit.most.min(self.bytes_left()) as u64;
        file.take(most.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::unreadable)?;
        Ok(Opened::Bytes(bytes))
    }
}

pub(crate) const TOO_LARGE: &str = "the file has too many bytes";

/// The path that `written` means inside `file`. Backslashes separate folders on every system.
pub(crate) fn beside(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}

/// Joining paths on Windows puts backslashes between them, and an archive's names have none.
fn with_slashes(path: &Path) -> Cow<'_, Path> {
    // In a verbatim path, a slash separates nothing.
    let text = path.to_str().filter(|text| cfg!(windows) && !text.starts_with(r"\\?\"));
    text.map_or(path.into(), |text| PathBuf::from(text.replace('\\', "/")).into())
}
