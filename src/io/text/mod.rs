//! Graph files: RON text to builder calls, with the place of everything in it.

mod args;
mod avatar;
mod clips;
mod document;
mod examples;
mod maker;
mod matching;
mod mistakes;
mod model;
mod nodes;
mod reader;
mod sources;
mod syntax;
mod timeline;

use std::path::Path;
use std::sync::Arc;

use super::import::files::NamedBy;
use super::{FileContents, Loader, expansion};
use crate::base::cache::digest;
use crate::base::error::{Error, ErrorKind, Result};
use crate::clip::ClipSet;
use crate::def::NodeDef;
use crate::inspect::Recording;
use crate::matching::Database;
use crate::program::{GraphBuilder, GraphDef};
use crate::retarget::doubts;
use crate::rig::Rig;

pub(super) use args::ArgsText;
pub(super) use document::Document;
use maker::ClipMaker;
pub(super) use sources::Memory;
use sources::Sources;

impl Loader {
    /// Reads a file of what [`Recording::to_json`] wrote, to be played on a new character of `def`.
    ///
    /// # Errors
    /// If it cannot be read or is past a limit, or as for [`Recording::from_json`].
    pub fn load_recording(&self, path: impl AsRef<Path>, def: &GraphDef) -> Result<Recording> {
        let (path, files) = (path.as_ref(), self.files.afresh());
        let bytes = files.read(path, NamedBy::Host, files.limits.on_file())?;
        Recording::from_source(&reader::decode(&path.display().to_string(), &bytes)?, def)
    }

    /// Reads a graph from text, as if it were in the file at `path`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_str(&self, text: &str, path: impl AsRef<Path>) -> Result<GraphDef> {
        self.logged(|loader| loader.graph_of_text(path.as_ref(), text.as_bytes())).0
    }

    pub(super) fn graph_of_text(&self, path: &Path, text: &[u8]) -> Result<GraphDef> {
        self.graph(Document::read(self, path, text)?, None)
    }

    pub(super) fn pack_of_text(&self, path: &Path, text: &[u8], rig: Option<&Rig>) -> Result<ClipSet> {
        let document = Document::read(self, path, text)?;
        let builder = self.builder(&document, rig, document.clips.is_empty())?;
        Error::gather(builder.errors).map(|()| builder.clips)
    }

    pub(super) fn document(&self, path: &Path) -> Result<Document> {
        match self.contents(path, NamedBy::Host)? {
            FileContents::Other(text) => Document::read(self, path, &text),
            FileContents::Bundle(_) => {
                let error = Error::invalid("this is a bundle; give the graph file that it was made from");
                Err(error.located(&path.display().to_string(), None))
            }
        }
    }

    /// A builder with the document's clips.
    pub(super) fn builder(&self, document: &Document, rig: Option<&Rig>, all: bool) -> Result<GraphBuilder> {
        let sources = Sources::new(self);
        let (mut model, of_model) = self.model_of(document, &sources)?;
        if let Some(avatar) = &document.avatar {
            let applied = sources.with_avatar(&model, &avatar.value);
            model = applied.map_err(|error| avatar.locate(error))?;
        }
        let file = document.rig.as_ref().map_or_else(|| document.start.clone(), |file| file.with(()));
        let rig = rig.unwrap_or(model.rig()).with_curves(document.all_curves()).map_err(|error| file.locate(error))?;
        let mut builder = GraphDef::builder(&rig).limits(self.files.limits);
        if let Some(avatar) = &document.avatar {
            builder.warnings.extend(doubts(model.rig()).into_iter().map(|doubt| avatar.locate(Error::invalid(doubt))));
        }
        ClipMaker::new(&sources, document, (&model, of_model), &rig).add_to(&mut builder, all)?;
        builder.model = self.keeps_models.then_some(model);
        Ok(builder)
    }

    pub(super) fn graph(&self, mut document: Document, rig: Option<&Rig>) -> Result<GraphDef> {
        if document.root.is_none() {
            let error = if document.clips.is_empty() && document.bundled.clips.is_empty() {
                Error::invalid("the graph needs a `root`: the node whose pose is the character's")
            } else {
                Error::new(
                    ErrorKind::NoRoot,
                    "this is a clip pack, which `Loader::load_pack` reads; a graph needs a `root`",
                )
            };
            return Err(document.start.locate(error));
        }
        let fits = expansion::check_written_out(&document.root_extent, &document.extents, &self.files.limits);
        fits.map_err(|error| document.start.locate(error))?;
        let builder = self.builder(&document, rig, true)?;
        let root = document.root.take().unwrap_or_else(NodeDef::rest);
        let Document { params, mut goals, masks, subgraphs, start, bundled, .. } = document;
        let files = self.files.logged().into_keys().collect();
        let goals = params.iter().filter_map(|(name, _)| goals.remove_entry(&name.value)).collect();
        let builder = GraphBuilder { params, goals, masks: masks.into_iter().collect(), subgraphs, files, ..builder };
        // The motion matchers of this file's last load may have had the same clips.
        let name = start.origin.as_ref().map_or("", |origin| &origin.source.name);
        let key = |place: usize| digest([&b"matching"[..], name.as_bytes(), &place.to_le_bytes()]);
        let databases = (0..).map_while(|place| self.cache.get::<Arc<Database>>(key(place)));
        let databases = databases.chain(bundled.databases).collect();
        let def = GraphBuilder { databases, ..builder }.build(root).map_err(|error| start.locate(error))?;
        def.ingredients().databases.iter().enumerate().for_each(|(place, data)| self.cache.insert(key(place), data));
        Ok(def)
    }
}
