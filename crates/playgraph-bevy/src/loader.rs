//! Reading graph files through Bevy's asset sources.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetId, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer, Handle, LoadContext};
use bevy_ecs::prelude::{Local, MessageReader, Res};
use bevy_reflect::TypePath;
use playgraph::{Error, GraphDef, Loader};
use tracing::warn;

use crate::GraphAsset;

#[derive(TypePath)]
pub(crate) struct GraphLoader(pub Loader);

impl AssetLoader for GraphLoader {
    type Asset = GraphAsset;
    type Settings = ();
    type Error = Error;

    async fn load(&self, file: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<GraphAsset, Error> {
        let def = read_graph(&self.0, file, context).await?;
        def.warnings().iter().for_each(|warning| warn!("{warning}"));
        Ok(GraphAsset::new(def))
    }

    fn extensions(&self) -> &[&str] {
        &["playgraph.ron", "playgraph"]
    }
}

/// Stands for the files that a graph's load read, whether or not it succeeded. Bevy watches only those of a load that
/// succeeds, so without this, mending an included file would not retry the graph that it broke.
#[derive(Asset, TypePath)]
pub(crate) struct GraphFiles;

#[derive(TypePath)]
pub(crate) struct GraphFilesLoader(pub Loader);

impl AssetLoader for GraphFilesLoader {
    type Asset = GraphFiles;
    type Settings = ();
    type Error = Error;

    async fn load(&self, file: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<GraphFiles, Error> {
        // The graph's own load reports the error.
        _ = read_graph(&self.0, file, context).await;
        Ok(GraphFiles)
    }
}

/// Bevy reloads every asset at a path together, so a [`GraphFiles`] brings its graph with it.
pub(crate) fn watch_failed_graphs(
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<GraphAsset>>,
    mut watched: Local<HashMap<AssetId<GraphAsset>, Handle<GraphFiles>>>,
) {
    watched.retain(|&graph, _| server.is_managed(graph));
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
async fn read_graph(
    loader: &Loader,
    file: &mut dyn Reader,
    context: &mut LoadContext<'_>,
) -> playgraph::Result<GraphDef> {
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
        let result = loader.load(&path);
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

/// The path as Bevy's file watcher spells it: without `.`, and without the `..` that cancel.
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
