//! FBX takes to raw clips.

use std::collections::HashMap;

use super::{Nodes, allocator, cycles, foreign, id, morphs, turn, vector};
use crate::base::error::Result;
use crate::base::limits;
use crate::clip::{Curve, RawClip, RawTrack, Target};
use crate::io::import::files::Files;

pub(super) fn read(
    scene: &ufbx::Scene,
    files: &Files,
    nodes: &Nodes,
    warnings: &mut Vec<String>,
) -> Result<Vec<RawClip>> {
    let mut channels = HashMap::<u32, Vec<usize>>::new();
    for node in &scene.nodes {
        for (morph, channel) in morphs(node).zip(nodes.channels[id(node)].clone()) {
            channels.entry(morph.element.element_id).or_default().push(channel);
        }
    }
    // A multiple of the file's rate, so that its own frames are among the samples.
    let rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0);
    let rate = rate * (59.0 / rate).ceil();
    let mut clips = Vec::new();
    // Baking a take visits every node, whether or not it moves.
    files.spend(scene.anim_stacks.len().saturating_mul(scene.nodes.len() * limits::BYTES_IN_A_POSED_JOINT))?;
    for take in &scene.anim_stacks {
        let name: &str = &take.element.name;
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(files),
            result_allocator: allocator(files),

            resample_rate: rate,
            max_keyframe_segments: 1024,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &take.anim, options);
        let baked = baked.map_err(|error| foreign(error, files).context(format_args!("take `{name}`")))?;
        files.spend(baked.metadata.result_memory_used)?;
        // Left to `trim_start_time`, joints under a scaled parent would be placed by its scale at the wrong moment.
        let has_span = take.time_end > take.time_begin;
        let start = if has_span { take.time_begin } else { 0.0 };
        let since = |time: f64| if (time - start).abs() < 1e-9 { 0.0 } else { (time - start) as f32 };
        let mut tracks = Vec::new();
        let vectors = |target, keys: &[ufbx::BakedVec3]| {
            RawTrack::linear(target, keys.iter().map(|key| (since(key.time), vector(key.value).to_array())))
        };
        let (extrapolated, frames) = (cycles::extrapolated(take), cycles::times(take, rate));
        files.spend((extrapolated.len() * 64).saturating_mul(frames.len()))?;
        for node in &baked.nodes {
            let Some(joint) = nodes.joints[node.typed_id as usize] else { continue };
            if extrapolated.contains(&node.element_id) {
                let own = &scene.nodes[node.typed_id as usize];
                let keys =
                    Vec::from_iter(frames.clone().map(|time| (since(time), own.evaluate_transform(&take.anim, time))));
                let keys = || keys.iter().copied();
                tracks.extend([
                    RawTrack::linear(
                        Target::Translation(joint),
                        keys().map(|(time, at)| (time, vector(at.translation).to_array())),
                    ),
                    RawTrack::linear(
                        Target::Rotation(joint),
                        keys().map(|(time, at)| (time, turn(at.rotation).to_array())),
                    ),
                    RawTrack::linear(
                        Target::Scale(joint),
                        keys().map(|(time, at)| (time, vector(at.scale).to_array())),
                    ),
                ]);
                continue;
            }
            let turns = node.rotation_keys.iter().map(|key| (since(key.time), turn(key.value).to_array()));
            tracks.push(vectors(Target::Translation(joint), &node.translation_keys));
            tracks.push(RawTrack::linear(Target::Rotation(joint), turns));
            tracks.push(vectors(Target::Scale(joint), &node.scale_keys));
        }
        let mut skipped = 0;
        for (element, property) in baked.elements.iter().flat_map(|e| e.props.iter().map(|p| (e.element_id, p))) {
            let Some(driven) = channels.get(&element).filter(|_| property.name == "DeformPercent") else {
                skipped += usize::from(!property.constant_value);
                continue;
            };
            let mut keys = Vec::from_iter(property.keys.iter().map(|key| (key.time, key.value.x)));
            if extrapolated.contains(&element) {
                let percent =
                    |time| ufbx::evaluate_prop(&take.anim, &scene.elements[element as usize], "DeformPercent", time);
                keys = frames.clone().map(|time| (time, percent(time).value_vec4.x)).collect();
            }
            files.spend(driven.len().saturating_mul(size_of::<RawTrack>() + 8 * keys.len()))?;
            let weights = || keys.iter().map(|&(time, percent)| (since(time), [(percent / 100.0) as f32]));
            tracks.extend(driven.iter().map(|&channel| RawTrack::linear(Target::Float(channel), weights())));
        }
        if skipped > 0 {
            warnings.push(format!("take `{name}`: left out {skipped} properties that move no node or morph"));
        }
        tracks.retain(|track| !track.times.is_empty());
        let mut clip = RawClip::new(name, tracks);
        // Some tools give a take no span; then its keys do.
        clip.min_seconds = if has_span { since(take.time_end) } else { clip.seconds() as f32 };
        clip.tracks.iter_mut().for_each(|track| crop(track, clip.min_seconds));
        clips.push(clip);
    }
    Ok(clips)
}

/// Cuts a track down to its take, since takes may share one marks, and to one key if it never changes.
fn crop(track: &mut RawTrack, seconds: f32) {
    let width = track.target.width();
    let mut times = track.times.clone();
    if track.values.chunks(width).all(|value| *value == track.values[..width]) {
        track.times = vec![0.0];
        track.values.truncate(width);
    } else if times.iter().any(|&time| time < 0.0 || time > seconds) {
        let curve = Curve::new(track);
        times.iter_mut().for_each(|time| *time = time.max(0.0).min(seconds));
        times.dedup();
        let value = |&time: &f32| curve.sample(time.into()).to_array().into_iter().take(width);
        (track.values, track.times) = (times.iter().flat_map(value).collect(), times);
    }
}
