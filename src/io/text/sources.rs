//! The model and avatar files of one load. Each is read at most once, and only if something has to be made from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use crate::base::cache::{Digest, digest};
use crate::base::error::Result;
use crate::io::import::files::{Digests, FileStamp, Files, NamedBy, stamp};
use crate::io::{Loader, import};
use crate::model::Model;

/// A file that was saved less long ago could be saved again with no change to its time, on a coarse file system.
const SETTLING: Duration = Duration::from_secs(3);

/// What a loader remembers from one load to the next.
#[derive(Default)]
pub(in crate::io) struct Memory {
    /// For each model, the files that importing it read: itself, and then its buffers.
    files: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
    /// The digests of files on the disk that had [settled](SETTLING), with their times and lengths then.
    settled: Mutex<HashMap<PathBuf, (FileStamp, Digest)>>,
    /// The rig's model of a watched graph, which is sure to be wanted again.
    watched: Mutex<Option<Model>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Source {
    digest: OnceLock<Option<Digest>>,
    model: OnceLock<Result<(Model, Digest)>>,
    text: OnceLock<Result<Arc<[u8]>>>,
}

pub(super) struct Sources<'a> {
    pub loader: &'a Loader,
    known: Mutex<HashMap<PathBuf, Arc<Source>>>,
}

fn digest_of(files: &Digests) -> Digest {
    let parts = Vec::from_iter(files.iter().map(|(path, own)| (path, own.to_le_bytes())));
    digest(parts.iter().flat_map(|(path, own)| [path.as_os_str().as_encoded_bytes(), own]))
}

impl<'a> Sources<'a> {
    pub fn new(loader: &'a Loader) -> Self {
        Self { loader, known: Mutex::default() }
    }

    fn source(&self, path: &Path) -> Arc<Source> {
        lock(&self.known).entry(path.to_owned()).or_default().clone()
    }

    /// Of what a model's files hold now. None if the loader has never imported it, or they cannot be read.
    pub fn digest(&self, path: &Path) -> Option<Digest> {
        *self.source(path).digest.get_or_init(|| {
            let paths = lock(&self.loader.memory.files).get(path)?.clone();
            let digests = paths.into_iter().map(|path| self.digest_of_file(&path).map(|own| (path, own)));
            Some(digest_of(&digests.collect::<Option<_>>()?))
        })
    }

    /// A file is read unless its time and length show that it is as it was.
    fn digest_of_file(&self, path: &Path) -> Option<Digest> {
        let Loader { files, memory, .. } = self.loader;
        let noted = files.note(path).ok()?;
        let now = files.host.is_none().then(|| stamp(&noted)).flatten();
        if let Some((_, known)) = lock(&memory.settled).get(path).filter(|(then, _)| Some(*then) == now) {
            return Some(*known);
        }
        let settled = now.filter(|(saved, _)| saved.elapsed().is_ok_and(|age| age > SETTLING));
        // These bytes are not kept, and so do not count against the load.
        let own = digest([&files.afresh().read(path, NamedBy::Graph, files.limits.on_file()).ok()?[..]]);
        lock(&memory.settled).extend(settled.map(|stamp| (path.to_owned(), (stamp, own))));
        Some(own)
    }

    /// A text file, which is the same for the whole load even if it is saved meanwhile.
    pub fn text(&self, path: &Path) -> Result<Arc<[u8]>> {
        let files = &self.loader.files;
        self.source(path)
            .text
            .get_or_init(|| Ok(files.read(path, NamedBy::Graph, files.limits.on_text())?.into()))
            .clone()
    }

    pub fn with_avatar(&self, model: &Model, path: &Path) -> Result<Model> {
        super::avatar::apply(model, path, &self.text(path)?)
    }

    /// The model, with the digest of the bytes that it came from. It is not imported if it is still in memory.
    pub fn model(&self, path: &Path) -> Result<(Model, Digest)> {
        let Loader { cache, memory, files, .. } = self.loader;
        let import = || {
            let digests = Arc::<Mutex<Digests>>::default();
            let model = import::load(&Files { digests: Some(digests.clone()), ..files.clone() }, path, NamedBy::Graph)?;
            let digests = lock(&digests);
            lock(&memory.files).insert(path.to_owned(), digests.iter().map(|(path, _)| path.clone()).collect());
            let digest = digest_of(&digests);
            cache.insert(digest, &model);
            Ok((model, digest))
        };
        let kept = || self.digest(path).and_then(|digest| Some((cache.get(digest)?, digest)));
        self.source(path).model.get_or_init(|| kept().map_or_else(import, Ok)).clone()
    }

    /// As [`model`](Self::model), for the one that every load needs.
    pub fn rig_model(&self, path: &Path) -> Result<(Model, Digest)> {
        let (model, digest) = self.model(path)?;
        if self.loader.files.is_watched {
            *lock(&self.loader.memory.watched) = Some(model.clone());
        }
        Ok((model, digest))
    }
}
