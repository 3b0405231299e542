//! Reading graph files through Bevy's asset sources.

use std::collections::HashMap;
use std::io;
use std::marker::PhantomData;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetId, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer, Handle, LoadContext};
use bevy_ecs::prelude::{Local, MessageReader, Res};
use bevy_reflect::TypePath;
use playgraph::{Error, Loader};
use tracing::warn;

use crate::{GraphAsset, PackAsset};

/// An asset that is read from a graph file or a bundle.
pub(crate) trait FromGraphFile: Asset {
    const EXTENSIONS: &[&str];

    fn read(loader: &Loader, path: &Path) -> playgraph::Result<Self>
    where
        Self: Sized;

    fn warn(&self) {}
}

impl FromGraphFile for GraphAsset {
    const EXTENSIONS: &[&str] = &["playgraph.ron", "playgraph"];

    fn read(loader: &Loader, path: &Path) -> playgraph::Result<Self> {
        loader.load(path).map(Self::from)
    }

    fn warn(&self) {
        self.def().warnings().iter().for_each(|warning| warn!("{warning}"));
    }
}

impl FromGraphFile for PackAsset {
    const EXTENSIONS: &[&str] = &["pack.ron"];

    fn read(loader: &Loader, path: &Path) -> playgraph::Result<Self> {
        loader.load_pack(path).map(Self::from)
    }
}

#[derive(TypePath)]
pub(crate) struct GraphFileLoader<A>(Loader, PhantomData<A>);

impl<A> GraphFileLoader<A> {
    pub fn new(loader: &Loader) -> Self {
        Self(loader.clone(), PhantomData)
    }
}

impl<A: FromGraphFile> AssetLoader for GraphFileLoader<A> {
    type Asset = A;
    type Settings = ();
    type Error = Error;

    async fn load(&self, file: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<A, Error> {
        read_file(&self.0, file, context).await.inspect(A::warn)
    }

    fn extensions(&self) -> &[&str] {
        A::EXTENSIONS
    }
}

/// Stands for the files that a failed load read. Bevy watches only those of a load that succeeds, so without this, mending
/// an included file would not retry the graph that it broke.
#[derive(Asset, TypePath)]
pub(crate) struct FailedFiles<A: Asset>(PhantomData<A>);

#[derive(TypePath)]
pub(crate) struct FilesLoader<A>(pub GraphFileLoader<A>);

impl<A: FromGraphFile> AssetLoader for FilesLoader<A> {
    type Asset = FailedFiles<A>;
    type Settings = ();
    type Error = Error;

    async fn load(&self, file: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<Self::Asset, Error> {
        // The asset's own load reports the error.
        _ = read_file::<A>(&self.0.0, file, context).await;
        Ok(FailedFiles(PhantomData))
    }
}

/// Bevy reloads every asset at a path together, so a [`FailedFiles`] brings its graph or pack with it.
pub(crate) fn watch_failures<A: Asset>(
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<A>>,
    mut watched: Local<HashMap<AssetId<A>, Handle<FailedFiles<A>>>>,
) {
    watched.retain(|&asset, _| server.is_managed(asset));
    for failure in failures.read().filter(|_| server.watching_for_changes()) {
        watched.entry(failure.id).or_insert_with(|| server.load(&failure.path));
    }
}

#[derive(Default)]
struct Fetched {
    files: HashMap<PathBuf, Result<Vec<u8>, String>>,
    wanted: Vec<PathBuf>,
}

/// The library reads synchronously, and Bevy does not. So each attempt notes the files that it lacks, and the next has
/// them. Nothing blocks, which a browser would not allow.
async fn read_file<A: FromGraphFile>(
    loader: &Loader,
    file: &mut dyn Reader,
    context: &mut LoadContext<'_>,
) -> playgraph::Result<A> {
    let (path, source) = (context.path().path().to_owned(), context.path().source().clone_owned());
    let fetched = Arc::new(Mutex::new(Fetched::default()));
    let lock = || fetched.lock().unwrap_or_else(PoisonError::into_inner);

    let mut bytes = Vec::new();
    let read = file.read_to_end(&mut bytes).await;
    lock().files.insert(tidy(&path), read.map(|_| bytes).map_err(|error| error.to_string()));

    let shared = fetched.clone();
    let loader = loader.clone().files(move |path| {
        let (path, mut fetched) = (tidy(path), shared.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = fetched.files.get(&path) {
            return known.clone().map_err(io::Error::other);
        }
        if !fetched.wanted.contains(&path) {
            fetched.wanted.push(path);
        }
        Err(io::ErrorKind::WouldBlock.into())
    });
    loop {
        let result = A::read(&loader, &path);
        let wanted = std::mem::take(&mut lock().wanted);
        if wanted.is_empty() {
            return result;
        }
        for path in wanted {
            let asset = AssetPath::from_path_buf(path.clone()).with_source(source.clone());
            let bytes = if asset.is_unapproved() {
                Err("it lies outside the asset folder".to_owned())
            } else {
                context.read_asset_bytes(asset).await.map_err(|error| error.to_string())
            };
            lock().files.insert(path, bytes);
        }
    }
}

/// The path as Bevy's file watcher spells it: without `.`, and without the `..` that cancel. `AssetPath::resolve` would
/// also turn an absolute path into one inside the asset folder.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match (component, tidied.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidied.pop(),
            _ => tidied.push(component),
        }
    }
    tidied
}
