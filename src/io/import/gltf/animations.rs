//! glTF animations to raw clips.

use draco_gltf::JsonRef;

use super::document::{Document, items, name};
use super::nodes::Nodes;
use crate::base::error::{Error, Result};
use crate::clip::{Interpolation, RawClip, RawTrack, Target};

#[derive(Clone, Copy)]
enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    Weight(usize),
}

pub(super) struct Channel<'a> {
    index: usize,
    pub node: usize,
    property: Property,
    sampler: JsonRef<'a>,
}

/// The channels of an animation that move a node or its morph weights. Their keys are read once the rig is known.
pub(super) struct Animation<'a> {
    json: JsonRef<'a>,
    pub channels: Vec<Channel<'a>>,
    /// The others that drive a curve, each with its index, its pointer and its sampler.
    pub pointers: Vec<(usize, &'a str, JsonRef<'a>)>,
}

pub(super) fn find<'a>(document: &Document<'a>, warnings: &mut Vec<String>) -> Result<Vec<Animation<'a>>> {
    let mut animations = Vec::new();
    for (number, json) in document.list("animations").iter().enumerate() {
        let (mut channels, mut pointers) = (Vec::new(), Vec::new());
        for (index, channel) in items(json, "channels").iter().enumerate() {
            let at = |error: Error| error.context(format_args!("animations[{number}].channels[{index}]"));
            let sampler =
                channel.at("sampler").as_u64().and_then(|index| items(json, "samplers").get(index.try_into().ok()?));
            let sampler = sampler.ok_or_else(|| at(Error::invalid("its sampler does not exist")));
            if let Some((node, property)) = target(document, channel.at("target")).map_err(at)? {
                channels.push(Channel { index, node, property, sampler: sampler? });
            } else if let Some(pointer) =
                pointer(channel.at("target")).filter(|own| super::pointers::owner(document, own).is_some())
            {
                pointers.extend(sampler.ok().map(|sampler| (index, pointer, sampler)));
            }
        }
        let skipped = items(json, "channels").len() - channels.len() - pointers.len();
        if skipped > 0 {
            let clip = name(json);
            warnings
                .push(format!("animations[{number}] `{clip}`: left out {skipped} channels that move no node, morph, material, light or camera"));
        }
        animations.push(Animation { json, channels, pointers });
    }
    Ok(animations)
}

fn pointer(target: JsonRef<'_>) -> Option<&str> {
    target.at("extensions").at("KHR_animation_pointer").at("pointer").as_str()
}

fn target(document: &Document, target: JsonRef) -> Result<Option<(usize, Property)>> {
    let property = |path: &str| match path {
        "translation" => Some(Property::Translation),
        "rotation" => Some(Property::Rotation),
        "scale" => Some(Property::Scale),
        "weights" => Some(Property::Weights),
        _ => path.strip_prefix("weights/")?.parse().ok().map(Property::Weight),
    };
    if let Some(pointer) = pointer(target) {
        let parts = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
        let found = parts.and_then(|(node, path)| Some((node.parse().ok()?, property(path)?)));
        return Ok(found.filter(|&(node, _)| node < document.list("nodes").len()));
    }
    match (target.get("node"), target.at("path").as_str().and_then(property)) {
        (Some(node), Some(property)) => Ok(Some((document.follow(node, "nodes")?.0, property))),
        _ => Ok(None),
    }
}

pub(super) fn read(
    document: &Document,
    animations: &[Animation],
    nodes: &Nodes,
    warnings: &mut Vec<String>,
) -> Result<Vec<RawClip>> {
    let mut clips = Vec::new();
    for (number, animation) in animations.iter().enumerate() {
        let mut clip = RawClip::new(name(animation.json), Vec::new());
        for channel in &animation.channels {
            let place = || format!("animations[{number}].channels[{}]", channel.index);
            let tracks = tracks(document, channel, nodes).map_err(|error| error.context(place()))?;
            if tracks.is_empty() {
                warnings.push(format!("{}: left out, as it has no keys or its node no such morph", place()));
            }
            clip.tracks.extend(tracks);
        }
        // Channels that were left out still count toward the length.
        if animation.channels.len() < items(animation.json, "channels").len() {
            let times = items(animation.json, "samplers")
                .iter()
                .map(|sampler| document.floats(sampler.at("input"), "SCALAR", 1));
            let ends = times.filter_map(|times| times.ok()?.pop()).filter(|end| end.is_finite());
            clip.min_seconds = ends.fold(0.0, f32::max);
        }
        clips.push(clip);
    }
    Ok(clips)
}

/// With the number of values that each of its keys has.
pub(super) fn interpolation(sampler: JsonRef) -> Result<(Interpolation, usize)> {
    match sampler.at("interpolation").as_str() {
        None | Some("LINEAR") => Ok((Interpolation::Linear, 1)),
        Some("STEP") => Ok((Interpolation::Step, 1)),
        Some("CUBICSPLINE") => Ok((Interpolation::CubicSpline, 3)),
        Some(other) => Err(Error::invalid(format!("`{other}` is not STEP, LINEAR or CUBICSPLINE"))),
    }
}

fn tracks(document: &Document, channel: &Channel, nodes: &Nodes) -> Result<Vec<RawTrack>> {
    let (interpolation, values_in_a_key) = interpolation(channel.sampler)?;
    let times = document.floats(channel.sampler.at("input"), "SCALAR", 1)?;
    let (Some(joint), false) = (nodes.joints[channel.node], times.is_empty()) else { return Ok(Vec::new()) };
    let mut morphs = nodes.channels[channel.node].clone();
    let (targets, kind): (Vec<Target>, _) = match channel.property {
        Property::Translation => (vec![Target::Translation(joint)], "VEC3"),
        Property::Rotation => (vec![Target::Rotation(joint)], "VEC4"),
        Property::Scale => (vec![Target::Scale(joint)], "VEC3"),
        Property::Weights => (morphs.map(Target::Float).collect(), "SCALAR"),
        Property::Weight(index) => (morphs.nth(index).map(Target::Float).into_iter().collect(), "SCALAR"),
    };
    let Some(width) = targets.first().map(|target| target.width()) else { return Ok(Vec::new()) };
    let values = document.floats(channel.sampler.at("output"), kind, width)?;
    let (found, needed) = (values.len() / width, times.len().saturating_mul(values_in_a_key * targets.len()));
    if found != needed {
        return Err(Error::invalid(format!("it has {found} values for {} keys; it needs {needed}", times.len())));
    }
    document.files.spend((targets.len() - 1).saturating_mul(size_of::<RawTrack>() + 4 * times.len()))?;
    let track = |(index, &target): (usize, &Target)| {
        let own = values.chunks(width).skip(index).step_by(targets.len());
        RawTrack::new(target, interpolation, times.clone(), own.flatten().copied().collect())
    };
    Ok(targets.iter().enumerate().map(track).collect())
}
