//! Checked access to a glTF file's JSON and accessors.

use draco_gltf::{GltfError, Import, JsonArray, JsonRef};

use crate::base::error::{Error, Result};
use crate::io::import::files::Files;

pub(super) struct Document<'a> {
    pub import: &'a Import,
    pub files: &'a Files,
}

pub(super) fn foreign(error: draco_gltf::Error, files: &Files) -> Error {
    match error {
        draco_gltf::Error::ResourceLimit(cause)
        | draco_gltf::Error::Container(GltfError::ResourceLimitExceeded(cause)) => files.too_much().context(cause),
        draco_gltf::Error::Extension(cause) => Error::invalid(cause),
        draco_gltf::Error::Container(cause) => Error::invalid(cause.to_string()),
        draco_gltf::Error::Validation(causes) => Error::invalid(causes.join("; ")),
        other => Error::invalid(other.to_string()),
    }
}

pub(super) fn items<'a>(object: JsonRef<'a>, field: &str) -> JsonArray<'a> {
    object.at(field).as_array().unwrap_or_default()
}

pub(super) fn name(object: JsonRef<'_>) -> &str {
    object.at("name").as_str().unwrap_or_default()
}

/// A field that is a list of numbers, if it is there.
pub(super) fn numbers(object: JsonRef, field: &str) -> Result<Option<Vec<f32>>> {
    let Some(value) = object.get(field).filter(|value| !value.is_null()) else { return Ok(None) };
    let list = value.as_array().and_then(|list| list.iter().map(|item| Some(item.as_f64()? as f32)).collect());
    list.map(Some).ok_or_else(|| Error::invalid(format!("`{field}` is not a list of numbers")))
}

/// A field that is a list of exactly `N` numbers, if it is there.
pub(super) fn array<const N: usize>(object: JsonRef, field: &str) -> Result<Option<[f32; N]>> {
    let wrong = |list: Vec<f32>| Error::invalid(format!("`{field}` has {} numbers; it needs {N}", list.len()));
    numbers(object, field)?.map(|list| list.try_into().map_err(wrong)).transpose()
}

impl<'a> Document<'a> {
    /// One of the top-level lists, empty if it is missing.
    pub fn list(&self, name: &str) -> JsonArray<'a> {
        items(self.import.document().as_json(), name)
    }

    /// The entry of a top-level list that `reference` points to, with its index.
    pub fn follow(&self, reference: JsonRef, list: &str) -> Result<(usize, JsonRef<'a>)> {
        let Some(index) = reference.as_u64().and_then(|index| usize::try_from(index).ok()) else {
            return Err(Error::invalid(format!("an index into `{list}` is missing or not a whole number")));
        };
        let entry = self.list(list).get(index).map(|entry| (index, entry));
        entry.ok_or_else(|| Error::invalid(format!("it refers to {list}[{index}], which does not exist")))
    }

    /// Counts numbers against the limit before they are decoded.
    pub fn spend(&self, numbers: usize) -> Result<()> {
        self.files.spend(numbers.saturating_mul(size_of::<f32>()))
    }

    /// Every number of an accessor whose type must be `kind`, of `width` components.
    pub fn floats(&self, reference: JsonRef, kind: &str, width: usize) -> Result<Vec<f32>> {
        let (index, accessor) = self.follow(reference, "accessors")?;
        let read = || {
            let found = accessor.at("type").as_str().unwrap_or("missing");
            if found != kind {
                return Err(Error::invalid(format!("its type is {found}, where {kind} is needed")));
            }
            let count = usize::try_from(accessor.at("count").as_u64().unwrap_or(0)).unwrap_or(usize::MAX);
            self.spend(count.saturating_mul(width))?;
            if accessor.get("bufferView").is_none() && accessor.get("sparse").is_none() {
                return Ok(vec![0.0; count * width]);
            }
            let data =
                self.import.accessor_source().read_accessor(index).map_err(|error| foreign(error, self.files))?;
            decode(&data.bytes, data.component_type, data.normalized)
        };
        read().map_err(|error| error.context(format_args!("accessors[{index}]")))
    }
}

/// Packed components as floats, by the rules of the glTF specification.
pub(super) fn decode(bytes: &[u8], component_type: u32, normalized: bool) -> Result<Vec<f32>> {
    fn each<const N: usize>(bytes: &[u8], one: Option<f32>, read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        let numbers = bytes.as_chunks::<N>().0.iter().map(|&chunk| read(chunk));
        numbers.map(|number| one.map_or(number, |one| (number / one).max(-1.0))).collect()
    }
    let one = |one: f32| normalized.then_some(one);
    Ok(match component_type {
        5120 => each(bytes, one(127.0), |chunk| i8::from_le_bytes(chunk).into()),
        5121 => each(bytes, one(255.0), |chunk| u8::from_le_bytes(chunk).into()),
        5122 => each(bytes, one(32767.0), |chunk| i16::from_le_bytes(chunk).into()),
        5123 => each(bytes, one(65535.0), |chunk| u16::from_le_bytes(chunk).into()),
        5125 => each(bytes, None, |chunk| u32::from_le_bytes(chunk) as f32),
        5126 => each(bytes, None, f32::from_le_bytes),
        other => return Err(Error::invalid(format!("component type {other} is not one of glTF 2.0's"))),
    })
}
