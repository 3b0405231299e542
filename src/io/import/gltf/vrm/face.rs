//! A VRM's expressions and gaze, and a VRMA's keys for them.

use draco_gltf::JsonRef;
use glam::{Quat, Vec3};

use super::{Reading, fields, number, vector};
use crate::clip::{Curve, RawClip, RawTrack, Target};
use crate::io::import::gltf::document::{items, name};
use crate::math::quat;
use crate::rig::vrm::{Expression, Gaze, Override, PROCEDURAL};

/// The presets that 1.0 has renamed.
const RENAMED: [(&str, &str); 14] = [
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// The presets and then the custom ones, of a VRM 1.0 or a VRMA.
fn listed(extension: JsonRef<'_>) -> impl Iterator<Item = (&str, JsonRef<'_>)> {
    ["preset", "custom"].into_iter().flat_map(move |kind| fields(extension.at("expressions").at(kind)))
}

impl Reading<'_, '_> {
    pub(super) fn expressions(&mut self) -> Vec<Expression> {
        let (mut expressions, mut with_materials) = (Vec::new(), Vec::new());
        let groups = items(self.extension("VRM").at("blendShapeMaster"), "blendShapeGroups").iter().map(|group| {
            let preset = group.at("presetName").as_str().filter(|preset| !["", "unknown"].contains(preset));
            let renamed = RENAMED.iter().find(|(old, _)| Some(*old) == preset).map(|(_, new)| *new);
            (renamed.or(preset).unwrap_or(name(group)), group)
        });
        for (name, json) in listed(self.extension("VRMC_vrm")).chain(groups).take(super::MOST_EXPRESSIONS) {
            let new = items(json, "morphTargetBinds").iter().filter_map(|bind| self.morph(bind.at("node"), bind, 1.0));
            let old = items(json, "binds").iter().flat_map(|bind| {
                let shows = move |node: &(usize, JsonRef)| {
                    node.1.at("mesh").as_u64().is_some_and(|mesh| Some(mesh) == bind.at("mesh").as_u64())
                };
                self.with_morphs.iter().copied().filter(shows).map(move |(node, _)| (node, bind))
            });
            let old = old.filter_map(|(node, bind)| self.morph_of(node, bind, 100.0));
            let morphs = new.chain(old).take(super::MOST_MORPHS).collect();
            let overrides =
                ["overrideMouth", "overrideBlink", "overrideLookAt"].map(|field| match json.at(field).as_str() {
                    Some("block") => Override::Block,
                    Some("blend") => Override::Blend,
                    _ => Override::None,
                });
            let materials = ["materialColorBinds", "textureTransformBinds", "materialValues"];
            with_materials.extend(materials.iter().any(|field| !items(json, field).is_empty()).then_some(name));
            let (channel, group) =
                (self.channel("expression", name), PROCEDURAL.iter().position(|group| group.contains(&name)));
            let is_binary = json.at("isBinary").as_bool() == Some(true);
            expressions.push(Expression { name: name.to_owned(), channel, is_binary, morphs, overrides, group });
        }
        if let Some(example) = with_materials.first() {
            let count = with_materials.len();
            self.warnings.push(format!("left out what {count} expressions, such as `{example:.40}`, do to materials"));
        }
        expressions
    }

    fn morph(&self, node: JsonRef, bind: JsonRef, full: f32) -> Option<(usize, f32)> {
        self.morph_of(self.document.follow(node, "nodes").ok()?.0, bind, full)
    }

    /// A bind's channel and weight, where `full` is a weight of 1.
    fn morph_of(&self, node: usize, bind: JsonRef, full: f32) -> Option<(usize, f32)> {
        let channel = self.nodes.channels[node].clone().nth(bind.at("index").as_u64()?.try_into().ok()?)?;
        Some((channel, number(bind, "weight", full) / full))
    }

    pub(super) fn gaze(&mut self) -> Option<Gaze> {
        let (new, old) = (self.extension("VRMC_vrm").get("lookAt"), self.extension("VRM").get("firstPerson"));
        let (json, head) = (new.or(old)?, self.bone("head")?);
        let kind = json.at(if new.is_some() { "type" } else { "lookAtTypeName" }).as_str().unwrap_or("bone");
        let has_bones = kind.eq_ignore_ascii_case("bone");
        let eyes = if has_bones { Some([self.bone("leftEye")?, self.bone("rightEye")?]) } else { None };
        let ranges = ["HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp"].map(|way| {
            let [prefix, input, output] = if new.is_some() {
                ["rangeMap", "inputMaxValue", "outputScale"]
            } else {
                ["lookAt", "xRange", "yRange"]
            };
            let range = json.at(&format!("{prefix}{way}"));
            (number(range, input, 90.0).max(0.001), number(range, output, if has_bones { 10.0 } else { 1.0 }))
        });
        let (offset, forward) = match new {
            Some(_) => (vector(json.at("offsetFromHeadBone")), Vec3::Z),
            None => (vector(json.at("firstPersonBoneOffset")).map(|offset| offset * super::FROM_UNITY), Vec3::NEG_Z),
        };
        let channels = ["yaw", "pitch"].map(|way| self.channel("gaze", way));
        Some(Gaze { head, offset: offset.unwrap_or_default(), forward, eyes, ranges, channels })
    }

    /// A VRMA keys an expression as a node's place along X, and the gaze as a node's rotation. This gives those channels.
    pub(super) fn key_channels(&mut self, clips: &mut [RawClip]) {
        let extension = self.extension("VRMC_vrm_animation");
        for (name, json) in listed(extension).take(super::MOST_EXPRESSIONS) {
            let Some(joint) = self.joint(json.at("node")) else { continue };
            let channel = Target::Float(self.channel("expression", name));
            derive(clips, Target::Translation(joint), |track| {
                let weights = track.values.iter().step_by(3).copied().collect();
                vec![RawTrack::new(channel, track.interpolation, track.times.clone(), weights)]
            });
        }
        let Some(joint) = self.joint(extension.at("lookAt").at("node")) else { return };
        let channels = ["yaw", "pitch"].map(|way| Target::Float(self.channel("gaze", way)));
        derive(clips, Target::Rotation(joint), |track| {
            let ways = Vec::from_iter(
                Curve::new(track).values.into_iter().map(|key| quat::rotate(Quat::from_vec4(key), Vec3::Z)),
            );
            let degrees = |way: &Vec3| {
                [libm::atan2f(way.x, way.z), libm::atan2f(-way.y, way.with_y(0.0).length())].map(f32::to_degrees)
            };
            let keys =
                |angle: usize| track.times.iter().zip(&ways).map(move |(&time, way)| (time, [degrees(way)[angle]]));
            vec![RawTrack::linear(channels[0], keys(0)), RawTrack::linear(channels[1], keys(1))]
        });
    }
}

/// Adds other tracks for each that has this target.
fn derive(clips: &mut [RawClip], target: Target, others: impl Fn(&RawTrack) -> Vec<RawTrack>) {
    for clip in clips {
        let derived = Vec::from_iter(clip.tracks.iter().filter(|track| track.target == target).flat_map(&others));
        clip.tracks.extend(derived);
    }
}
