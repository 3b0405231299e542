//! Model files to raw data.

mod bind_pose;
#[cfg(feature = "bvh")]
mod bvh;
#[cfg(feature = "fbx")]
mod fbx;
pub(crate) mod files;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(any(feature = "gltf", feature = "fbx"))]
mod order;

use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Contents, Model};

use files::Files;

impl Model {
    /// Reads a glTF, VRM, FBX or BVH file. [`Loader`](crate::Loader) reads from elsewhere than the disk.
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

fn parse(bytes: &[u8], from: Option<(&Files, &Path)>) -> Result<Contents> {
    let mut contents = parse_format(bytes, from)?;
    if contents.meshes.iter().any(|mesh| mesh.is_skinned()) {
        let Contents { rig, meshes, .. } = &contents;
        contents.rig = rig.edited(|joints| bind_pose::record(joints, rig.rest_matrices(), meshes))?;
    }
    Ok(contents)
}

/// Tells the format by the contents, since names are often wrong.
#[cfg_attr(not(any(feature = "gltf", feature = "bvh")), expect(unused_variables))]
fn parse_format(bytes: &[u8], from: Option<(&Files, &Path)>) -> Result<Contents> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // Without its zeros, UTF-16 can be searched like any other text.
    let head: Vec<u8> = bytes.iter().take(4096).filter(|&&byte| byte != 0).map(u8::to_ascii_lowercase).collect();
    let mentions = |word: &[u8]| head.windows(word.len()).any(|found| found == word);
    let is_wide = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let feature = if bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{") {
        "gltf"
    } else if !is_wide && (bytes.starts_with(b"Kaydara FBX") || mentions(b"; fbx") || mentions(b"fbxheaderextension")) {
        "fbx"
    } else if mentions(b"hierarchy") && mentions(b"root") {
        "bvh"
    } else {
        return Err(Error::invalid(match bytes {
            [] => "the file is empty",
            _ if is_wide => "the file is UTF-16; glTF and FBX text must be saved as UTF-8",
            _ if bytes.starts_with(b"version https://git-lfs") => "this is a Git LFS pointer; run `git lfs pull`",
            _ => "this is not a glTF, GLB, VRM, FBX or BVH file",
        }));
    };
    match feature {
        #[cfg(feature = "gltf")]
        "gltf" => gltf::parse(bytes, from),
        #[cfg(feature = "fbx")]
        "fbx" => fbx::parse(bytes),
        #[cfg(feature = "bvh")]
        "bvh" => {
            let path = from.map(|(_, path)| path);
            let file = path.map_or("the model".into(), Path::to_string_lossy);
            bvh::parse(bytes, &file, &path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy())
        }
        _ => Err(Error::invalid(format!("playgraph was built without the `{feature}` feature, which this file needs"))),
    }
}
