//! glTF 2.0 and VRM. `draco-gltf` unpacks the container; every index, type and count is checked here.

mod animations;
mod document;
mod meshes;
mod nodes;
mod pointers;
mod size;
pub(in crate::io) mod tidy;
mod visibility;
mod vrm;

use std::cell::RefCell;
use std::path::Path;

use draco_gltf::{DecodeLimits, GltfError, Import, ImportOptions, JsonRef, ResourceLimits, ResourceResolver};
use serde_json::Value;

use super::confine::{self, BUFFERS_WAY_OUT};
use super::files::{Files, NamedBy, beside};
use crate::base::error::{Error, ErrorKind, Result};
use crate::model::Contents;

use document::Document;

pub(super) fn parse(bytes: &[u8], files: &Files, path: Option<&Path>) -> Result<Contents> {
    let error = match read(bytes, files, path, Vec::new()) {
        Err(error) if error.kind() == ErrorKind::Invalid => error,
        result => return result,
    };
    let (name, mut warnings) = (path.map_or("the model".into(), Path::to_string_lossy), Vec::new());
    tidy::tidied(bytes, files, &name, &mut warnings)?.map_or(Err(error), |bytes| read(&bytes, files, path, warnings))
}

/// A file's JSON and its buffers, with meshopt's unpacked. None if it is not glTF.
pub(in crate::io) fn unpack(bytes: &[u8], files: &Files, path: &Path) -> Result<Option<(Value, Vec<Vec<u8>>)>> {
    let (text, name) = (super::as_utf8(bytes), path.to_string_lossy());
    let tidied = super::is_gltf(&text).then(|| tidy::tidied(&text, files, &name, &mut Vec::new())).transpose()?;
    let Some((bytes, (json, _))) =
        tidied.as_ref().and_then(|bytes| bytes.as_ref().and_then(|bytes| Some((bytes, tidy::chunks(bytes)?))))
    else {
        return Ok(None);
    };
    Ok(Some((tidy::parse(json, files, &name)?, open(bytes, files, Some(path))?.resources.buffers)))
}

/// A file that a model names by its URI.
pub(in crate::io) fn read_beside(files: &Files, model: &Path, uri: &str) -> Result<Vec<u8>> {
    Buffers { files, path: Some(model), failure: RefCell::new(None) }.read(uri)
}

fn open(bytes: &[u8], files: &Files, path: Option<&Path>) -> Result<Import> {
    files.spend(size::of_compressed_views(bytes))?;
    let (buffers, left) = (Buffers { files, path, failure: RefCell::new(None) }, files.bytes_left());
    let most = Some(left);
    let limits = ResourceLimits { max_resource_bytes: most, max_total_buffer_bytes: most, ..ResourceLimits::default() };
    // Draco's tables take some tens of bytes for each point and face.
    let corners = left as u64 / 64;
    let draco = DecodeLimits::default().with_max_points(corners).with_max_faces(corners);
    let draco_decode_limits = draco.with_max_decoded_bytes(left as u64);
    let options = ImportOptions { resolver: Some(&buffers), limits, draco_decode_limits, ..ImportOptions::default() };
    draco_gltf::import_slice_with_options(bytes, &options)
        .map_err(|error| buffers.failure.take().unwrap_or_else(|| document::foreign(error, files)))
}

fn read(bytes: &[u8], files: &Files, path: Option<&Path>, mut warnings: Vec<String>) -> Result<Contents> {
    let import = open(bytes, files, path)?;
    let document = Document { import: &import, files };
    size::check_objects(import.document().as_json())?;
    tidy::check_whole_numbers(import.document().as_json(), &mut warnings)?;
    check_extensions(&document)?;
    size::foresee(&document)?;
    let animations = animations::find(&document, &mut warnings)?;
    let nodes = nodes::read(&document, &animations)?;
    let mut clips = animations::read(&document, &animations, &nodes, &mut warnings)?;
    let rig = vrm::complete(&document, &nodes, &mut clips, &mut warnings)?;
    let rig = pointers::add(&document, &animations, rig, &mut clips, &mut warnings)?;
    let meshes = meshes::read(&document, &nodes)?;
    let is_instanced = |node: &JsonRef| node.at("extensions").get("EXT_mesh_gpu_instancing").is_some();
    if let Some(node) = document.list("nodes").iter().find(is_instanced) {
        warnings.push(format!("left out the instances of node `{:.40}`; its mesh is drawn once", document::name(node)));
    }
    Ok(Contents { rig, clips, meshes, hidden_nodes: visibility::hidden_nodes(&document), warnings })
}

/// Refuses a required extension, unless it is understood or changes only how things look.
fn check_extensions(document: &Document) -> Result<()> {
    const HARMLESS: [&str; 7] = ["materials", "texture", "light", "technique", "image", "VRM", "xmp"];
    const UNDERSTOOD: [&str; 7] = [
        "node_visibility",
        "MSFT_lod",
        "mesh_gpu_instancing",
        "draco_mesh_compression",
        "meshopt_compression",
        "mesh_quantization",
        "animation_pointer",
    ];
    let mut required = document.list("extensionsRequired").iter().filter_map(|name| name.as_str());
    match required.find(|name| !HARMLESS.iter().chain(&UNDERSTOOD).any(|part| name.contains(part))) {
        Some(name) => Err(Error::invalid(format!("it requires the extension `{name}`, which is not supported"))),
        None => Ok(()),
    }
}

/// Opens a model's external buffers.
struct Buffers<'a> {
    files: &'a Files,
    path: Option<&'a Path>,
    /// The library's errors cannot carry ours.
    failure: RefCell<Option<Error>>,
}

impl Buffers<'_> {
    fn read(&self, uri: &str) -> Result<Vec<u8>> {
        let (files, Some(model)) = (self.files, self.path) else {
            let way_out = "load it by its path, or give a `Loader` a source of files";
            return Err(Error::new(ErrorKind::Io, format!("it needs the file `{uri}`; {way_out}")));
        };
        let open = |name: &str| {
            if files.buffers_anywhere {
                return files.read(&beside(model, name), NamedBy::Graph, files.limits.on_file());
            }
            let outside = || Error::invalid(format!("its buffer `{uri}` is outside its folder; {BUFFERS_WAY_OUT}"));
            let (below, folder) = (confine::below(name).ok_or_else(outside)?, model.parent().unwrap_or(Path::new("")));
            files.read(&folder.join(below), NamedBy::Model(folder), files.limits.on_file())
        };
        // Some tools write a name with a percent sign as it is.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let as_it_is = |error| open(uri).inspect(|_| files.forget(&beside(model, &decoded))).map_err(|_| error);
        open(&decoded).or_else(|error| if decoded == uri { Err(error) } else { as_it_is(error) })
    }
}

impl ResourceResolver for Buffers<'_> {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        self.read(uri).map_err(|error| {
            self.failure.replace(Some(error));
            GltfError::ExternalResourceDenied(uri.to_owned())
        })
    }
}
