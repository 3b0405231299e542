//! Mending what exporters get wrong in parts of a glTF file that change no pose: padding, lengths, whole numbers that are
//! written as `12.0`, and vertex data that is never read. The library that unpacks files refuses or misreads those.

use draco_gltf::JsonRef;
use serde_json::{Map, Value};

use crate::base::error::{Error, Place, Result};
use crate::io::import::files::Files;

/// About what a value takes once it is parsed.
const BYTES_IN_A_VALUE: usize = 160;

/// A GLB's JSON and binary chunk, or else all the bytes as JSON.
pub(in crate::io) fn chunks(file: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    fn next<'a>(left: &mut &'a [u8], kind: &[u8]) -> Option<&'a [u8]> {
        let (length, found) = left.split_off(..8)?.split_first_chunk()?;
        left.split_off(..u32::from_le_bytes(*length) as usize).filter(|_| found == kind)
    }
    if !file.starts_with(b"glTF") {
        return Some((file, None));
    }
    let mut left = file.strip_prefix(b"glTF\x02\0\0\0")?.get(4..)?;
    let json = next(&mut left, b"JSON")?;
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Some((&json[..end], next(&mut left, b"BIN\0")))
}

/// A GLB of this JSON and binary chunk, unless it would be over 4 GiB.
pub(in crate::io) fn glb(json: &Value, binary: &[u8]) -> Option<Vec<u8>> {
    let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
    for (kind, bytes, padding) in [(b"JSON", json.to_string().as_bytes(), b' '), (b"BIN\0", binary, 0)] {
        if !bytes.is_empty() {
            file.extend(u32::try_from(bytes.len().next_multiple_of(4)).ok()?.to_le_bytes());
            file.extend(kind.iter().chain(bytes));
            file.resize(file.len().next_multiple_of(4), padding);
        }
    }
    let length = u32::try_from(file.len()).ok()?;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    Some(file)
}

fn as_whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&whole| f64::from(whole).to_bits() == number.to_bits())
}

/// Whether a field holds indices, offsets or a code. Those in capitals are a primitive's attributes.
fn holds_whole_numbers(field: &str) -> bool {
    const FIELDS: &str = "bones bufferView byteOffset byteStride center children colliderGroups colliders firstPersonBone ids \
        index indices inverseBindMatrices joints material mesh mode node nodes sampler scene skin source";
    field.starts_with(|first: char| first.is_ascii_uppercase()) || FIELDS.split(' ').any(|known| known == field)
}

/// Refuses an index or an offset that is written as `12.0`, so that the file is mended and read again. An optional one
/// would otherwise count as left out, and the wrong data be read. One that cannot be mended gets a warning.
pub(super) fn check_whole_numbers(root: JsonRef, warnings: &mut Vec<String>) -> Result<()> {
    let (mut pending, mut unusable) = (vec![("", root)], None);
    while let Some((field, value)) = pending.pop() {
        let is_suspect =
            |field: &str, value: JsonRef| field != "extras" && value.as_u64().is_none() && !value.is_null();
        if let Some(items) = value.as_array() {
            pending.extend(items.iter().filter(|item| is_suspect(field, *item)).map(|item| (field, item)));
        } else if let Some(object) = value.as_object() {
            pending.extend(object.iter().filter(|&(field, value)| is_suspect(field, value)));
        } else if value.as_f64().and_then(as_whole).is_some() {
            if holds_whole_numbers(field) {
                return Err(Error::invalid(format!("its `{field:.40}` is not written as a whole number")));
            }
        } else if ["byteOffset", "byteStride", "bufferView", "indices"].contains(&field) {
            // Some exporters write -1 for none.
            unusable = unusable.or(Some(field).filter(|_| value.as_f64() != Some(-1.0)));
        }
    }
    warnings.extend(unusable.map(|field| format!("a field `{field}` is not a whole number, and counts as left out")));
    Ok(())
}

/// Parses JSON with whole numbers as such. A mistake is given its line and column in the file `name`.
pub(in crate::io) fn parse(json: &[u8], files: &Files, name: &str) -> Result<Value> {
    let values = json.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    files.spend(values.saturating_mul(BYTES_IN_A_VALUE).saturating_add(json.len()))?;
    let mut root: Value = serde_json::from_slice(json).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        Error::invalid(format!("its JSON is damaged: {cause}")).located(name, Some(Place { line, column }))
    })?;
    let mut pending = vec![&mut root];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {
                value.as_f64().and_then(as_whole).into_iter().for_each(|whole| *value = whole.into());
            }
        }
    }
    Ok(root)
}

/// The file, mended. None if it cannot even be taken apart.
pub(super) fn tidied(file: &[u8], files: &Files, name: &str, warnings: &mut Vec<String>) -> Result<Option<Vec<u8>>> {
    let Some((json, binary)) = chunks(file) else { return Ok(None) };
    let mut root = parse(json, files, name)?;
    let left_out = drop_unreadable_attributes(&mut root);
    if let Some(example) = left_out.first() {
        warnings
            .push(format!("left out {} vertex attributes that have no usable data, such as {example}", left_out.len()));
    }
    let length = root["buffers"][0]["byteLength"].as_u64().map_or(usize::MAX, |length| length as usize);
    Ok(match binary {
        Some(binary) => glb(&root, &binary[..length.min(binary.len())]),
        None => Some(root.to_string().into_bytes()),
    })
}

pub(in crate::io) fn list<'a>(object: &'a mut Value, field: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Takes out each attribute that neither places nor skins a vertex, and is missing or of another length than the
/// positions. Returns where they were. A morph target's -1 only says that it has none.
pub(in crate::io) fn drop_unreadable_attributes(root: &mut Value) -> Vec<String> {
    let describe = |accessor: &mut Value| {
        let has_data = accessor.get("bufferView").or(accessor.get("sparse")).is_some();
        (accessor["count"].as_u64(), has_data)
    };
    let accessors: Vec<_> = list(root, "accessors").filter(|accessor| accessor.is_object()).map(describe).collect();
    let (of, mut left_out) = (|index: &Value| accessors.get(index.as_u64()? as usize).copied(), Vec::new());
    for (mesh_index, mesh) in list(root, "meshes").enumerate() {
        for primitive in list(mesh, "primitives") {
            for target in list(primitive, "targets").filter_map(Value::as_object_mut) {
                target.retain(|_, index| index.as_i64() != Some(-1));
            }
            let is_compressed = primitive.pointer("/extensions/KHR_draco_mesh_compression").is_some();
            let attributes: Option<&mut Map<_, _>> = primitive.get_mut("attributes").and_then(Value::as_object_mut);
            let Some(attributes) = attributes.filter(|_| !is_compressed) else { continue };
            let count = attributes.get("POSITION").and_then(of).and_then(|(count, _)| count);
            attributes.retain(|semantic, index| {
                let is_needed = ["POSITION", "JOINTS_", "WEIGHTS_"].iter().any(|needed| semantic.starts_with(needed));
                let is_kept = is_needed || of(index) == Some((count, true));
                left_out.extend((!is_kept).then(|| format!("`{semantic:.40}` of meshes[{mesh_index}]")));
                is_kept
            });
        }
    }
    left_out
}
