//! Model files to raw data.

pub(crate) mod files;
#[cfg(feature = "gltf")]
mod gltf;

use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Contents, Model};

use files::Files;

impl Model {
    /// Reads a `.gltf`, `.glb` or `.vrm` file. [`Loader`](crate::Loader) reads from elsewhere than the disk.
    ///
    /// # Errors
    /// If the file or one of its buffers cannot be read, is damaged, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(&Files::default(), path.as_ref())
    }

    /// Reads a model that needs no other file, such as a `.glb`.
    ///
    /// # Errors
    /// If it is damaged, is past a limit, or refers to another file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_contents("the model", parse(bytes, None)?)
    }
}

pub(crate) fn load(files: &Files, path: &Path) -> Result<Model> {
    let (bytes, name) = (files.read(path, limits::FILE_BYTES)?, path.display().to_string());
    let model = parse(&bytes, Some((files, path))).and_then(|contents| Model::from_contents(&name, contents));
    model.map_err(|error| error.located(&name, None))
}

/// Tells the format by the contents, since names are often wrong.
#[cfg_attr(not(feature = "gltf"), expect(unused_variables))]
fn parse(bytes: &[u8], from: Option<(&Files, &Path)>) -> Result<Contents> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{") {
        #[cfg(feature = "gltf")]
        return gltf::parse(bytes, from);
        #[cfg(not(feature = "gltf"))]
        return Err(Error::invalid("this is glTF, and playgraph was built without its `gltf` feature"));
    }
    Err(Error::invalid(match bytes {
        [] => "the file is empty",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "the file is UTF-16; glTF must be saved as UTF-8",
        _ if bytes.starts_with(b"version https://git-lfs") => "this is a Git LFS pointer; run `git lfs pull`",
        _ => "this is not a glTF, GLB or VRM file",
    }))
}
