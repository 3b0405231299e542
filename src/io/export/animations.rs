//! Clips as glTF animations.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Gltf;
use crate::clip::{Clip, Curve, RawClip, RawTrack, Target};

/// One sampler's keys, and the node and path that they animate.
struct Channel {
    node: usize,
    path: &'static str,
    times: Vec<f32>,
    values: Vec<f32>,
}

impl Gltf {
    /// Adds a clip by its `keys`. Its events, markers and windows go in `extras`, in seconds from its start.
    pub(super) fn add_animation(&mut self, name: &str, clip: &Clip, keys: &RawClip) {
        let mut channels = Vec::from_iter(keys.tracks.iter().filter_map(|track| self.joint_channel(track)));
        channels.extend(self.morph_channels(name, clip, keys));
        // An animation needs a channel, and lasts until its last key.
        let resting = |joint: usize| {
            let rest = clip.rig().raw_joints()[joint].rest.rotation.to_array();
            self.joint_channel(&RawTrack::linear(Target::Rotation(joint), [(0.0, rest)]))
        };
        channels.extend(channels.is_empty().then(|| (0..self.nodes.len()).find_map(resting)).flatten());
        let Some(Channel { times, values, .. }) = channels.first_mut() else { return };
        if times[times.len() - 1] < keys.min_seconds {
            values.extend_from_within(values.len() - values.len() / times.len()..);
            times.push(keys.min_seconds);
        }
        let (mut samplers, mut targets, mut inputs) = (Vec::new(), Vec::new(), BTreeMap::new());
        for Channel { node, path, times, values } in channels {
            let width = if path == "weights" { 1 } else { values.len() / times.len() };
            let bits = Vec::from_iter(times.iter().map(|time| time.to_bits()));
            let input = *inputs.entry(bits).or_insert_with(|| self.floats(&times, 1, None));
            targets.push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
            samplers.push(json!({"input": input, "output": self.floats(&values, width, None)}));
        }
        let marks = clip.marks();
        let [events, markers] = [&marks.events, &marks.markers]
            .map(|marks| marks.iter().map(|mark| json!([mark.time, &*mark.name])).collect::<Value>());
        let windows: Value =
            marks.windows.iter().map(|window| json!([window.from, window.to, &*window.name])).collect();
        let extras = json!({"events": events, "markers": markers, "windows": windows});
        self.push("animations", json!({"name": name, "samplers": samplers, "channels": targets, "extras": extras}));
    }

    fn joint_channel(&self, track: &RawTrack) -> Option<Channel> {
        let (joint, path) = match track.target {
            Target::Translation(joint) => (joint, "translation"),
            Target::Rotation(joint) => (joint, "rotation"),
            Target::Scale(joint) => (joint, "scale"),
            Target::Float(_) => return None,
        };
        Some(Channel { node: self.nodes[joint]?, path, times: track.times.clone(), values: track.values.clone() })
    }

    /// A node's morph weights share their keys.
    fn morph_channels(&mut self, name: &str, clip: &Clip, keys: &RawClip) -> Vec<Channel> {
        let (all, mut by_joint) = (clip.rig().raw_channels(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for track in &keys.tracks {
            if let Target::Float(channel) = track.target {
                by_joint.entry(all[channel].joint).or_default().insert(channel, track);
            }
        }
        if let Some(&curve) = by_joint.remove(&None).as_ref().and_then(|curves| curves.keys().next()) {
            self.warnings
                .push(format!("clip `{name}`: left out the curves that are no morph, such as `{}`", all[curve].name));
        }
        let channel = |(joint, tracks): (Option<usize>, BTreeMap<usize, &RawTrack>)| {
            let node = self.nodes[joint?].filter(|&node| self.root["nodes"][node].get("mesh").is_some())?;
            let mut times = Vec::from_iter(tracks.values().flat_map(|track| track.times.iter().copied()));
            times.sort_by(f32::total_cmp);
            times.dedup();
            let own = (0..all.len()).filter(|&channel| all[channel].joint == joint);
            let curves = Vec::from_iter(
                own.map(|channel| (tracks.get(&channel).map(|track| Curve::new(track)), all[channel].rest)),
            );
            let weight = |time: f32, (curve, rest): &(Option<Curve>, f32)| {
                curve.as_ref().map_or(*rest, |curve| curve.sample(time.into()).x)
            };
            let values = times.iter().flat_map(|&time| curves.iter().map(move |curve| weight(time, curve))).collect();
            Some(Channel { node, path: "weights", times, values })
        };
        by_joint.into_iter().filter_map(channel).collect()
    }
}
