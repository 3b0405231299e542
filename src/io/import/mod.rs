//! Model files to raw data.

mod bind_pose;
#[cfg(feature = "bvh")]
mod bvh;
pub(crate) mod confine;
#[cfg(feature = "fbx")]
mod fbx;
pub(crate) mod files;
#[cfg(feature = "gltf")]
pub(super) mod gltf;
#[cfg(any(feature = "gltf", feature = "fbx"))]
mod order;
mod surfaces;
pub(crate) mod utf16;

use std::borrow::Cow;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::model::{Contents, Model};

use files::{Files, NamedBy};

impl Model {
    /// Reads a glTF, VRM, FBX or BVH file. [`Loader`](crate::Loader) reads from elsewhere than the disk.
    ///
    /// # Errors
    /// If the file or one of its buffers cannot be read, is damaged, or is past a limit.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(&Files::default(), path.as_ref(), NamedBy::Host)
    }

    /// Reads a model that needs no other file, such as a `.glb`.
    ///
    /// # Errors
    /// If it is damaged, is past a limit, or refers to another file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let files = Files::default();
        files.limits.on_file().check(bytes.len(), files::TOO_LARGE)?;
        Self::from_contents("the model", parse(bytes, &files, None)?, files.limits)
    }
}

pub(crate) fn load(files: &Files, path: &Path, by: NamedBy) -> Result<Model> {
    from_file(&files.read(path, by, files.limits.on_file())?, files, path)
}

pub(crate) fn from_file(bytes: &[u8], files: &Files, path: &Path) -> Result<Model> {
    let name = path.display().to_string();
    let model = parse(bytes, files, Some(path)).and_then(|found| Model::from_contents(&name, found, files.limits));
    model.map_err(|error| error.located(&name, None))
}

fn parse(bytes: &[u8], files: &Files, path: Option<&Path>) -> Result<Contents> {
    let mut contents = parse_format(&as_utf8(bytes), files, path)?;
    files.spend((contents.rig.joint_count() + contents.rig.channel_count()) * limits::BYTES_IN_A_JOINT)?;
    contents.clips.iter().try_for_each(|clip| limits::check_name(&clip.name))?;
    contents.hidden_nodes.extend(surfaces::lower_levels(&contents.meshes));
    for mesh in contents.meshes.iter_mut().filter(|mesh| surfaces::is_inside_out(mesh, contents.rig.rest_matrices())) {
        files.spend(mesh.geometry.bytes())?;
        surfaces::turn_outside_out(mesh);
    }
    if contents.meshes.iter().any(|mesh| mesh.is_skinned()) {
        let Contents { rig, meshes, .. } = &contents;
        contents.rig = rig.edited(|joints| {
            bind_pose::record(joints, rig.rest_matrices(), meshes);
            bind_pose::record_flesh(joints, meshes);
        })?;
    }
    Ok(contents)
}

/// A file with no byte order mark, and as UTF-8 if it was UTF-16.
fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    match utf16::units(bytes) {
        Some(units) => String::from_utf16_lossy(&units).trim_start_matches('\u{feff}').as_bytes().to_vec().into(),
        None => bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(),
    }
}

fn is_gltf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{")
}

/// Tells the format by the contents, since names are often wrong.
#[cfg_attr(not(any(feature = "gltf", feature = "bvh")), expect(unused_variables))]
fn parse_format(bytes: &[u8], files: &Files, path: Option<&Path>) -> Result<Contents> {
    let head = bytes[..bytes.len().min(4096)].to_ascii_lowercase();
    let mentions = |word: &[u8]| head.windows(word.len()).any(|found| found == word);
    let feature = if is_gltf(bytes) {
        "gltf"
    } else if bytes.starts_with(b"Kaydara FBX") || mentions(b"; fbx") || mentions(b"fbxheaderextension") {
        "fbx"
    } else if mentions(b"hierarchy") && mentions(b"root") {
        "bvh"
    } else {
        return Err(Error::invalid(match bytes {
            [] => "the file is empty",
            [1..128, 0, 1..128, 0, ..] | [0, 1..128, 0, 1..128, ..] => {
                "this looks like UTF-16 with no byte order mark; save it as UTF-8"
            }
            _ if bytes.starts_with(files::BUNDLE_START) => "this is a bundle, which has no keys to make clips from",
            _ if bytes.starts_with(b"version https://git-lfs") => "this is a Git LFS pointer; run `git lfs pull`",
            _ => "this is not a glTF, GLB, VRM, FBX or BVH file",
        }));
    };
    match feature {
        #[cfg(feature = "gltf")]
        "gltf" => gltf::parse(bytes, files, path),
        #[cfg(feature = "fbx")]
        "fbx" => fbx::parse(bytes, files),
        #[cfg(feature = "bvh")]
        "bvh" => {
            let file = path.map_or("the model".into(), Path::to_string_lossy);
            bvh::parse(bytes, files, &file, &path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy())
        }
        _ => Err(Error::invalid(format!("playgraph was built without the `{feature}` feature, which this file needs"))),
    }
}
