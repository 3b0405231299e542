//! A glTF model, copied with all but its animations into one binary chunk.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::Gltf;
use crate::base::error::{Error, Result};
use crate::io::import::files::Files;
use crate::io::import::gltf::{self, tidy, tidy::list};
use crate::model::Model;

/// These have been unpacked by the time that a view is copied.
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

struct Copying {
    gltf: Gltf,
    buffers: Vec<Vec<u8>>,
    /// The source's lists, and the new index of each entry that has been copied.
    accessors: (Value, BTreeMap<u64, usize>),
    views: (Value, BTreeMap<u64, usize>),
}

/// None if `bytes` are not glTF. The nodes that are named in `hidden` lose their meshes.
pub(super) fn copy(
    bytes: &[u8],
    (files, path): (&Files, &Path),
    model: &Model,
    hidden: &[&str],
) -> Result<Option<Gltf>> {
    let Some((mut root, buffers)) = gltf::unpack(bytes, files, path)? else { return Ok(None) };
    tidy::drop_unreadable_attributes(&mut root);
    let mut take = |field| root.as_object_mut().and_then(|root| root.remove(field)).unwrap_or_default();
    let [accessors, views, ..] = ["accessors", "bufferViews", "buffers", "animations"].map(&mut take);
    let [mut meshes, mut skins, mut images, mut nodes] = ["meshes", "skins", "images", "nodes"].map(take);
    for field in ["extensionsUsed", "extensionsRequired"] {
        let names = root.get_mut(field).and_then(Value::as_array_mut).into_iter();
        names.for_each(|names| {
            names.retain(|name| !MESHOPT.iter().chain(&["KHR_animation_pointer"]).any(|gone| name == gone))
        });
    }
    let gltf = Gltf::new(root, model.rig().raw_joints().iter().map(|joint| joint.file_node).collect());
    let mut copying =
        Copying { gltf, buffers, accessors: (accessors, BTreeMap::new()), views: (views, BTreeMap::new()) };
    let each = |all: &mut Value| std::mem::take(all).as_array().cloned().unwrap_or_default();
    for mut mesh in each(&mut meshes) {
        list(&mut mesh, "primitives").try_for_each(|primitive| copying.primitive(primitive))?;
        copying.gltf.push("meshes", mesh);
    }
    for mut skin in each(&mut skins) {
        copying.accessors(skin.get_mut("inverseBindMatrices"))?;
        copying.gltf.push("skins", skin);
    }
    for mut image in each(&mut images) {
        copying.image(&mut image, files, path)?;
        copying.gltf.push("images", image);
    }
    for mut node in each(&mut nodes) {
        copying.accessors(fields(node.pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes")))?;
        let is_hidden = hidden.contains(&node["name"].as_str().unwrap_or_default());
        let fields = node.as_object_mut().filter(|_| is_hidden).into_iter();
        fields.for_each(|fields| fields.retain(|field, _| !["mesh", "skin", "weights"].contains(&&**field)));
        copying.gltf.push("nodes", node);
    }
    Ok(Some(copying.gltf))
}

fn fields(object: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    object.and_then(Value::as_object_mut).into_iter().flat_map(|object| object.values_mut())
}

/// An object in a list of the source's.
fn entry(list: &Value, index: &Value, name: &str) -> Result<(u64, Value)> {
    let found = index
        .as_u64()
        .and_then(|index| Some((index, list.get(index as usize).filter(|entry| entry.is_object())?.clone())));
    found.ok_or_else(|| Error::invalid(format!("it refers to {name}[{index}], which does not exist")))
}

impl Copying {
    fn primitive(&mut self, primitive: &mut Value) -> Result<()> {
        self.accessors(fields(primitive.get_mut("attributes")))?;
        self.accessors(primitive.get_mut("indices"))?;
        self.accessors(list(primitive, "targets").flat_map(|target| fields(Some(target))))?;
        self.view(primitive.pointer_mut("/extensions/KHR_draco_mesh_compression/bufferView"))
    }

    /// Copies those that these indices point to, once each, and points the indices at the copies.
    fn accessors<'a>(&mut self, indices: impl IntoIterator<Item = &'a mut Value>) -> Result<()> {
        for index in indices {
            let (old, mut accessor) = entry(&self.accessors.0, index, "accessors")?;
            if !self.accessors.1.contains_key(&old) {
                for place in ["/bufferView", "/sparse/indices/bufferView", "/sparse/values/bufferView"] {
                    self.view(accessor.pointer_mut(place))?;
                }
                self.accessors.1.insert(old, self.gltf.push("accessors", accessor));
            }
            *index = self.accessors.1[&old].into();
        }
        Ok(())
    }

    fn view(&mut self, index: Option<&mut Value>) -> Result<()> {
        let Some(index) = index else { return Ok(()) };
        let (old, mut view) = entry(&self.views.0, index, "bufferViews")?;
        if !self.views.1.contains_key(&old) {
            let whole = |field: &str| view[field].as_u64().unwrap_or(0) as usize;
            let bytes = self
                .buffers
                .get(whole("buffer"))
                .and_then(|all| all.get(whole("byteOffset")..)?.get(..whole("byteLength")));
            let bytes = bytes.ok_or_else(|| Error::invalid(format!("bufferViews[{old}] lies outside its buffer")))?;
            // Views may overlap, so a few could otherwise ask for all memory.
            if self.gltf.binary.len() + bytes.len() > 16 * self.buffers.iter().map(Vec::len).sum::<usize>() + (1 << 30)
            {
                return Err(Error::limit("its buffer views overlap too much to be copied"));
            }
            view.as_object_mut().into_iter().for_each(|view| _ = view.remove("extensions"));
            self.views.1.insert(old, self.gltf.view(bytes, view));
        }
        *index = self.views.1[&old].into();
        Ok(())
    }

    /// Puts an image that is a file of its own into the binary chunk. One that cannot be read keeps its path.
    fn image(&mut self, image: &mut Value, files: &Files, model: &Path) -> Result<()> {
        self.view(image.get_mut("bufferView"))?;
        let Some(uri) = image["uri"].as_str().filter(|uri| !uri.starts_with("data:")).map(str::to_owned) else {
            return Ok(());
        };
        const KINDS: [(&[u8], &str); 4] = [
            (b"\x89PNG", "image/png"),
            (b"\xff\xd8", "image/jpeg"),
            (b"RIFF", "image/webp"),
            (b"\xabKTX", "image/ktx2"),
        ];
        let read = gltf::read_beside(files, model, &uri).and_then(|bytes| {
            let kind = KINDS.iter().find(|(magic, _)| bytes.starts_with(magic));
            Ok((kind.ok_or_else(|| Error::invalid("it is not a PNG, JPEG, WebP or KTX2 image"))?.1, bytes))
        });
        match read {
            Ok((kind, bytes)) => {
                (image["bufferView"], image["mimeType"]) = (self.gltf.view(&bytes, json!({})).into(), kind.into());
                image.as_object_mut().into_iter().for_each(|image| _ = image.remove("uri"));
            }
            Err(error) => self.gltf.warnings.push(format!("the image `{uri}` is named and not included: {error}")),
        }
        Ok(())
    }
}
