//! `KHR_animation_pointer` on materials, lights, cameras and visibility. Each number that it drives becomes a curve, named
//! as in `materials.Glow.emissiveFactor.0`.

use std::collections::BTreeMap;

use draco_gltf::JsonRef;

use super::animations::{Animation, interpolation};
use super::document::{Document, items, name};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::clip::{RawClip, RawTrack, Target};
use crate::rig::Rig;

/// The properties whose default is 1. The others' is 0, but for `alphaCutoff`, `ior` and `outerConeAngle`.
const ONES: [&str; 12] = [
    "baseColorFactor",
    "metallicFactor",
    "roughnessFactor",
    "scale",
    "strength",
    "emissiveStrength",
    "specularFactor",
    "specularColorFactor",
    "attenuationColor",
    "color",
    "intensity",
    "visible",
];

/// What a pointer points into.
pub(super) struct Owner<'a, 'p> {
    json: JsonRef<'a>,
    /// As in `materials.Glow`. An index stands for a name that is missing or repeated.
    label: String,
    path: &'p str,
}

pub(super) fn owner<'a, 'p>(document: &Document<'a>, pointer: &'p str) -> Option<Owner<'a, 'p>> {
    let (list, rest) = pointer
        .strip_prefix("/extensions/KHR_lights_punctual")
        .unwrap_or(pointer)
        .strip_prefix('/')?
        .split_once('/')?;
    let (index, path) = rest.split_once('/').filter(|_| pointer.len() < 256)?;
    let all = match list {
        "materials" | "cameras" => document.list(list),
        "nodes" if path == "extensions/KHR_node_visibility/visible" => document.list(list),
        "lights" => items(document.import.document().as_json().at("extensions").at("KHR_lights_punctual"), list),
        _ => return None,
    };
    let json = all.get(index.parse().ok()?)?;
    let is_unique = all.iter().take(4096).filter(|other| name(*other) == name(json)).count() == 1;
    let label = format!(
        "{list}.{}",
        Some(name(json)).filter(|own| is_unique && (1..=128).contains(&own.len())).unwrap_or(index)
    );
    Some(Owner { json, label, path })
}

impl Owner<'_, '_> {
    /// The name and the rest value of one of the property's `width` numbers.
    fn curve(&self, axis: usize, width: usize) -> (String, f32) {
        let is_wrapper = |part: &&str| {
            part.starts_with("KHR_")
                || ["extensions", "pbrMetallicRoughness", "perspective", "orthographic", "spot"].contains(part)
        };
        let parts = Vec::from_iter(self.path.split('/').filter(|part| !is_wrapper(part)));
        let default = match parts.last().copied().unwrap_or_default() {
            "alphaCutoff" => 0.5,
            "ior" => 1.5,
            "outerConeAngle" => std::f32::consts::FRAC_PI_4,
            property => ONES.contains(&property).into(),
        };
        let value = self.path.split('/').fold(self.json, |json, part| json.at(part));
        let value = value.as_array().and_then(|all| all.get(axis)).unwrap_or(value);
        let rest = value.as_f64().map(|number| number.clamp(-1e9, 1e9) as f32).or(value.as_bool().map(f32::from));
        let suffix = if width > 1 { format!(".{axis}") } else { String::new() };
        (format!("{}.{}{suffix}", self.label, parts.join(".")), rest.unwrap_or(default))
    }
}

/// One pointer's curves, each with its name and rest value, and a track that has yet to get its channel.
fn curves(document: &Document, owner: &Owner, sampler: JsonRef) -> Result<Vec<((String, f32), RawTrack)>> {
    let (interpolation, values_in_a_key) = interpolation(sampler)?;
    let kind = document.follow(sampler.at("output"), "accessors")?.1.at("type").as_str().unwrap_or_default();
    let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|known| *known == kind).map(|place| place + 1);
    let width = width.ok_or_else(|| Error::invalid("its values are not numbers or vectors"))?;
    let (times, values) =
        (document.floats(sampler.at("input"), "SCALAR", 1)?, document.floats(sampler.at("output"), kind, width)?);
    if times.is_empty() || values.len() != times.len() * values_in_a_key * width {
        return Err(Error::invalid(format!("it has {} values for {} keys", values.len() / width, times.len())));
    }
    document.files.spend(width * (size_of::<RawTrack>() + 512 + 4 * times.len()))?;
    let curve = |axis: usize| {
        let values = values.iter().skip(axis).step_by(width).copied().collect();
        let (curve, track) =
            (owner.curve(axis, width), RawTrack::new(Target::Float(0), interpolation, times.clone(), values));
        limits::check_name(&curve.0).and_then(|()| track.check().map_err(Error::invalid)).map(|()| (curve, track))
    };
    (0..width).map(curve).collect()
}

/// Gives the rig the curves, and each animation's clip its tracks. A pointer that makes no sense is left out.
pub(super) fn add(
    document: &Document,
    animations: &[Animation],
    rig: Rig,
    clips: &mut [RawClip],
    warnings: &mut Vec<String>,
) -> Result<Rig> {
    let (mut found, mut rests) = (Vec::new(), BTreeMap::new());
    for (number, animation) in animations.iter().enumerate() {
        for &(index, pointer, sampler) in &animation.pointers {
            match owner(document, pointer).map_or(Ok(Vec::new()), |owner| curves(document, &owner, sampler)) {
                Ok(curves) => found.extend(curves.into_iter().map(|curve| (number, curve))),
                Err(error) if error.kind() == crate::base::error::ErrorKind::Limit => return Err(error),
                Err(error) => warnings.push(format!("animations[{number}].channels[{index}]: left out, as {error}")),
            }
        }
    }
    rests.extend(found.iter().map(|(_, ((name, rest), _))| (&**name, *rest)));
    let rig = rig.with_curves(rests)?;
    for (number, ((name, _), mut track)) in found {
        track.target = Target::Float(rig.channel(&name)?.index());
        clips[number].tracks.push(track);
    }
    Ok(rig)
}
