//! Writing a graph's model and its converted clips as one GLB file.

mod animations;
mod copied;
mod made;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::import::files::NamedBy;
use super::import::gltf::tidy;
use super::text::Document;
use super::{FileContents, Loader};
use crate::base::error::{Error, Result};
use crate::base::save::replace;
use crate::math::Transform;

/// What [`Loader::export`] has made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The GLB file.
    pub bytes: Vec<u8>,
    /// The names of its clips, in order.
    pub clips: Vec<String>,
    /// The files that it was made from.
    pub files: Vec<PathBuf>,
    /// What it could not hold.
    pub warnings: Vec<String>,
}

impl Exported {
    /// Writes the file in one step, so that a reader sees the old one or the new one, whole.
    ///
    /// # Errors
    /// If it cannot be written. Any old file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), &[&self.bytes])
    }
}

/// A glTF file that is being put together.
struct Gltf {
    root: Value,
    binary: Vec<u8>,
    /// Each joint's node, if it has one.
    nodes: Vec<Option<usize>>,
    warnings: Vec<String>,
}

impl Loader {
    /// Writes the model of a graph, a clip pack or a bundle as a GLB file, with the clips [as they play](crate::Clip::to_raw) in
    /// place of its own. A glTF model keeps its materials, textures and extensions; another, or a bundle's, gets its base colours.
    ///
    /// ```
    /// let export = playgraph::Loader::new().export("graphs/hero.ron")?;
    /// assert!(playgraph::Model::from_bytes(&export.bytes)?.raw_clip("flinch").is_ok());
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`load_pack`](Self::load_pack), or if the file would be past a limit or over 4 GiB.
    pub fn export(&self, graph: impl AsRef<Path>) -> Result<Exported> {
        let (export, files) = self.afresh().keep_models().logged(|loader| loader.export_now(graph.as_ref()));
        export.map(|export| Exported { files: files.into_keys().collect(), ..export })
    }

    fn export_now(&self, graph: &Path) -> Result<Exported> {
        let document = match self.contents(graph, NamedBy::Host)? {
            FileContents::Bundle(bundle) => Document::of_bundle(self, &bundle)?,
            FileContents::Other(text) => Document::read(self, graph, &text)?,
        };
        let builder = self.builder(&document, None, document.root.is_some() || document.clips.is_empty())?;
        Error::gather(builder.errors)?;
        let (files, model) = (&self.files, builder.model.as_ref().expect("the loader keeps models"));
        let hidden = Vec::from_iter(document.hide.iter().map(|name| &*name.value));
        let copied = document.rig.as_ref().map_or(Ok(None), |file| {
            let bytes = files.read(&file.value, NamedBy::Graph, files.limits.on_file())?;
            copied::copy(&bytes, (files, &file.value), model, &hidden).map_err(|error| file.locate(error))
        });
        let mut gltf = copied?.unwrap_or_else(|| made::make(model));
        for (joint, raw) in model.rig().raw_joints().iter().enumerate() {
            gltf.place(joint, raw.rest);
        }
        for (name, clip) in builder.clips.iter() {
            gltf.add_animation(name, clip, &clip.to_raw(&files.limits)?);
            files.foresee(gltf.binary.len())?;
        }
        gltf.finish(builder.clips.iter().map(|(name, _)| name.to_owned()).collect())
    }
}

impl Gltf {
    fn new(root: Value, nodes: Vec<Option<usize>>) -> Self {
        Self { root, binary: Vec::new(), nodes, warnings: Vec::new() }
    }

    /// Appends to one of the top-level lists, and returns the index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        match &mut self.root[list] {
            Value::Array(items) => items.push(item),
            missing => *missing = json!([item]),
        }
        self.root[list].as_array().map_or(0, Vec::len) - 1
    }

    /// Adds a buffer view of these bytes, with the other fields of `view`.
    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.binary.len().into(), bytes.len().into());
        self.binary.extend_from_slice(bytes);
        self.push("bufferViews", view)
    }

    /// Adds an accessor of floats, `width` to an element. `target` is its view's, for vertex data.
    fn floats(&mut self, numbers: &[f32], width: usize, target: Option<u32>) -> usize {
        let bytes = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
        let view = self.view(&bytes, target.map_or(json!({}), |target| json!({"target": target})));
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let mut accessor =
            json!({"bufferView": view, "componentType": 5126, "count": numbers.len() / width, "type": kind});
        // Times and positions must have their bounds.
        for (field, pick) in
            [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)].into_iter().filter(|_| width % 2 == 1)
        {
            let bound = |axis: usize| numbers.iter().skip(axis).step_by(width).copied().reduce(pick).map(f64::from);
            accessor[field] = (0..width).map(bound).collect();
        }
        self.push("accessors", accessor)
    }

    /// Gives a joint's node this transform, in the parts that an animated node needs.
    fn place(&mut self, joint: usize, rest: Transform) {
        let Some(node) = self.nodes[joint].and_then(|node| self.root["nodes"][node].as_object_mut()) else { return };
        let numbers = |of: Transform| {
            [&of.translation.to_array()[..], &of.rotation.to_array(), &of.scale.to_array()].map(Value::from)
        };
        node.remove("matrix");
        for ((field, own), default) in
            ["translation", "rotation", "scale"].into_iter().zip(numbers(rest)).zip(numbers(Transform::IDENTITY))
        {
            _ = if own == default { node.remove(field) } else { node.insert(field.to_owned(), own) };
        }
    }

    fn finish(mut self, clips: Vec<String>) -> Result<Exported> {
        if !self.binary.is_empty() {
            self.root["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        (self.root["asset"]["version"], self.root["asset"]["generator"]) = ("2.0".into(), "playgraph".into());
        // The format has no empty lists.
        self.root.as_object_mut().into_iter().for_each(|root| root.retain(|_, field| *field != json!([])));
        let bytes =
            tidy::glb(&self.root, &self.binary).ok_or_else(|| Error::limit("a GLB file holds at most 4 GiB"))?;
        Ok(Exported { bytes, clips, files: Vec::new(), warnings: self.warnings })
    }
}
