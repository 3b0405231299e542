//! glTF 2.0 and VRM. `draco-gltf` unpacks the container; every index, type and count is checked here.

mod animations;
mod document;
mod meshes;
mod nodes;
mod vrm;

use std::cell::RefCell;
use std::path::{Component, Path};

use draco_gltf::{GltfError, ImportOptions, ResourceLimits, ResourceResolver};

use super::files::{Files, beside, tidy};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::model::Contents;

use document::Document;

pub(super) fn parse(bytes: &[u8], from: Option<(&Files, &Path)>) -> Result<Contents> {
    let buffers = Buffers { from, failure: RefCell::new(None) };
    let most = Some(limits::FILE_BYTES);
    let limits = ResourceLimits { max_resource_bytes: most, max_total_buffer_bytes: most, ..ResourceLimits::default() };
    let options = ImportOptions { resolver: Some(&buffers), limits, ..ImportOptions::default() };
    let import = draco_gltf::import_slice_with_options(bytes, &options)
        .map_err(|error| buffers.failure.take().unwrap_or_else(|| document::foreign(error)))?;
    let document = Document::new(&import);
    check_extensions(&document)?;
    let mut warnings = Vec::new();
    let animations = animations::find(&document, &mut warnings)?;
    let nodes = nodes::read(&document, &animations)?;
    let clips = animations::read(&document, &animations, &nodes, &mut warnings)?;
    let meshes = meshes::read(&document, &nodes)?;
    Ok(Contents { rig: nodes.rig, clips, meshes, warnings })
}

/// Refuses a required extension, unless it is understood or changes only how things look.
fn check_extensions(document: &Document) -> Result<()> {
    const HARMLESS: [&str; 7] = ["materials", "texture", "light", "technique", "image", "VRM", "xmp"];
    const UNDERSTOOD: [&str; 4] =
        ["draco_mesh_compression", "meshopt_compression", "mesh_quantization", "animation_pointer"];
    let mut required = document.list("extensionsRequired").iter().filter_map(|name| name.as_str());
    match required.find(|name| !HARMLESS.iter().chain(&UNDERSTOOD).any(|part| name.contains(part))) {
        Some(name) => Err(Error::invalid(format!("it requires the extension `{name}`, which is not supported"))),
        None => Ok(()),
    }
}

/// Opens a model's external buffers.
struct Buffers<'a> {
    from: Option<(&'a Files, &'a Path)>,
    /// The library's errors cannot carry ours.
    failure: RefCell<Option<Error>>,
}

impl Buffers<'_> {
    fn read(&self, uri: &str) -> Result<Vec<u8>> {
        let Some((files, model)) = self.from else {
            let way_out = "load it by its path, or give a `Loader` a source of files";
            return Err(Error::new(ErrorKind::Io, format!("it needs the file `{uri}`; {way_out}")));
        };
        let open = |name: &str| {
            let inside = |part| matches!(part, Component::Normal(_));
            if !files.buffers_anywhere && !tidy(&beside(Path::new(""), name)).components().all(inside) {
                let way_out = "move it there, or allow this with `Loader::buffers_anywhere`";
                return Err(Error::invalid(format!("its buffer `{uri}` is outside its folder; {way_out}")));
            }
            files.read(&beside(model, name), limits::FILE_BYTES)
        };
        // Some tools write a name with a percent sign as it is.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        open(&decoded).or_else(|error| if decoded == uri { Err(error) } else { open(uri).map_err(|_| error) })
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
