//! What a glTF file will decode to, from its JSON alone. Accessors and meshes can be shared, and buffers compressed,
//! so the file's size says little.

use draco_gltf::JsonRef;

use super::document::{Document, items};
use crate::base::error::Result;
use crate::base::limits::Limit;
use crate::mesh::Mesh;

/// Looking a field up goes through those before it.
const FIELDS_IN_AN_OBJECT: usize = 256;

fn whole(number: JsonRef) -> usize {
    usize::try_from(number.as_u64().unwrap_or(0)).unwrap_or(usize::MAX)
}

fn sum(sizes: impl IntoIterator<Item = usize>) -> usize {
    sizes.into_iter().fold(0, usize::saturating_add)
}

fn values(object: JsonRef<'_>) -> impl Iterator<Item = JsonRef<'_>> {
    object.as_object().into_iter().flat_map(|object| object.iter()).map(|(_, value)| value)
}

/// The bytes that meshopt reads and writes, which happens as the container is opened.
pub(super) fn of_compressed_views(file: &[u8]) -> usize {
    let Ok(container) = draco_gltf::container::parse_gltf_container(file) else { return 0 };
    // A name may be spelled with escapes.
    if !str::from_utf8(container.json).is_ok_and(|json| json.contains("meshopt") || json.contains("\\u")) {
        return 0;
    }
    let Ok(document) = draco_gltf::Document::from_json_bytes(container.json) else { return 0 };
    let all = ["buffers", "bufferViews"].into_iter().flat_map(|list| items(document.as_json(), list));
    sum(all.flat_map(|item| {
        values(item.at("extensions")).flat_map(move |packed| [item, packed].map(|part| whole(part.at("byteLength"))))
    }))
}

/// Refuses an object with more fields than any that the format defines.
pub(super) fn check_objects(root: JsonRef) -> Result<()> {
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        let nests = |value: &JsonRef| value.as_object().is_some() || value.as_array().is_some();
        pending.extend(value.as_array().unwrap_or_default().iter().filter(nests));
        let Some(object) = value.as_object() else { continue };
        Limit::ceiling(FIELDS_IN_AN_OBJECT).check(object.len(), "an object in its JSON has too many fields")?;
        let defined = object.iter().filter(|(name, _)| !matches!(*name, "extras" | "extensions"));
        pending.extend(defined.map(|(_, value)| value).filter(nests));
    }
    Ok(())
}

/// Refuses a file whose animations and meshes would not fit, before any of them is decoded.
pub(super) fn foresee(document: &Document) -> Result<()> {
    let accessors = document.list("accessors").iter().map(|accessor| {
        let width = match accessor.at("type").as_str() {
            Some("VEC2") => 2,
            Some("VEC3") => 3,
            Some("VEC4") => 4,
            _ => 1,
        };
        whole(accessor.at("count")).saturating_mul(4 * width)
    });
    let accessors: Vec<usize> = accessors.collect();
    let of = |sizes: &[usize], index: JsonRef| index.as_u64().and_then(|_| sizes.get(whole(index))).map_or(0, |&n| n);
    let keys = document.list("animations").iter().flat_map(|animation| {
        let samplers = items(animation, "samplers");
        let used = items(animation, "channels").iter().filter_map(move |one| samplers.get(whole(one.at("sampler"))));
        used.flat_map(|sampler| [sampler.at("input"), sampler.at("output")])
    });
    let primitives = document.list("meshes").iter().flat_map(|mesh| items(mesh, "primitives"));
    let vertices = primitives.flat_map(|primitive| {
        let sets = [primitive.at("attributes")].into_iter().chain(items(primitive, "targets"));
        sets.flat_map(values).chain([primitive.at("indices")])
    });
    let decoded = sum(keys.chain(vertices).map(|index| of(&accessors, index)));

    let meshes = document.list("meshes").iter().map(|mesh| {
        let parts = items(mesh, "primitives").len().saturating_mul(size_of::<Mesh>());
        sum([parts, 4 * items(mesh, "weights").len(), 4 * values(mesh.at("extras")).count()])
    });
    let meshes: Vec<usize> = meshes.collect();
    document.files.spend(sum(document.list("nodes").iter().map(|node| of(&meshes, node.at("mesh")))))?;
    document.files.foresee(decoded)
}
