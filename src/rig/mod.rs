//! The joint tree and its float channels.

mod avatar;
mod body;
mod check;
mod handles;
mod mask;
mod names;
mod part;
mod raw;
mod stored;
pub(crate) mod vrm;
pub(crate) mod words;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::{Fnv, JointMatrix, Transform, quat};
use crate::pose::{Hierarchy, RestPose};

pub use avatar::AvatarSettings;
pub(crate) use body::Body;
use check::{check, check_count, in_range};
pub use handles::{Channel, Joint};
pub use mask::Mask;
pub(crate) use names::Names;
pub use part::Part;
pub use raw::{RawChannel, RawJoint};
use vrm::VrmParts;

/// A tree of joints with a rest pose, and a list of float channels. Cloning shares it.
///
/// Rigs with the same contents are interchangeable, so handles and clips from one load of a file fit another.
#[derive(Clone)]
pub struct Rig(Arc<Data>);

struct Data {
    joints: Vec<RawJoint>,
    channels: Vec<RawChannel>,
    joint_names: Names,
    channel_names: Names,
    channels_by_short_name: HashMap<String, Vec<usize>>,
    /// By the full and the short names that the first release gave them, where those differ.
    channels_by_former_name: HashMap<String, Vec<usize>>,
    hierarchy: Hierarchy,
    rest: RestPose,
    rest_matrices: Vec<JointMatrix>,
    size: f32,
    /// Entry `n` is a hash of the joints and the first `n` channels.
    prints: Vec<Fnv>,
    /// As `prints`, without the rest values, so that handles outlive a reload of a model whose rest pose was edited.
    tags: Vec<Fnv>,
    avatar: AvatarSettings,
    vrm: Option<Arc<VrmParts>>,
    body: OnceLock<Option<Body>>,
}

impl Rig {
    /// A rig from plain arrays. Joints and channels keep the indices that they have here.
    ///
    /// # Errors
    /// If a parent is missing or its own ancestor, a number is not finite, or there are too many joints or channels.
    pub fn new(mut joints: Vec<RawJoint>, channels: Vec<RawChannel>) -> Result<Self> {
        check(&joints, &channels)?;
        for (index, joint) in joints.iter_mut().enumerate() {
            joint.rest.rotation = quat::normalize(joint.rest.rotation);
            joint.rest.scale =
                joint.rest.scale.map(|by| if by != 0.0 && by.abs() < *limits::REST_SCALES.start() { 0.0 } else { by });
            if joint.name.is_empty() {
                joint.name = format!("node{}", joint.file_node.unwrap_or(index));
            }
        }
        Self::assemble(joints, channels, AvatarSettings::default(), None)
    }

    fn assemble(
        joints: Vec<RawJoint>,
        channels: Vec<RawChannel>,
        avatar: AvatarSettings,
        vrm: Option<Arc<VrmParts>>,
    ) -> Result<Self> {
        let hierarchy = Hierarchy::new(joints.iter().map(|joint| joint.parent).collect())
            .map_err(|index| Error::invalid(format!("the parents of joint `{}` form a cycle", joints[index].name)))?;
        let mut bones_first: Vec<usize> = (0..joints.len()).collect();
        bones_first.sort_by_key(|&index| !joints[index].is_bone);
        let joint_names = Names::new(joints.iter().map(|joint| joint.name.clone()).collect(), bones_first);
        let full_name = |channel: &RawChannel, name: &String| match channel.joint {
            Some(joint) => format!("{}.{name}", joint_names.name(joint)),
            None => name.clone(),
        };
        let names = |name: fn(&RawChannel) -> &String| {
            Names::new(channels.iter().map(|channel| full_name(channel, name(channel))).collect(), 0..channels.len())
        };
        let (channel_names, mut channels_by_former_name) =
            (names(|channel| &channel.name), HashMap::<_, Vec<_>>::new());
        if channels.iter().any(|channel| channel.former_name.is_some()) {
            let former = names(|channel| channel.former_name.as_ref().unwrap_or(&channel.name));
            for (index, (full, channel)) in former.iter().zip(&channels).enumerate() {
                for name in [full].into_iter().chain(channel.former_name.as_deref()) {
                    channels_by_former_name.entry(name.to_owned()).or_default().push(index);
                }
            }
        }
        let mut channels_by_short_name = HashMap::<_, Vec<_>>::new();
        for (index, channel) in channels.iter().enumerate() {
            channels_by_short_name.entry(channel.name.clone()).or_default().push(index);
        }
        let mut rest_matrices = vec![JointMatrix::IDENTITY; joints.len()];
        for (index, parent) in hierarchy.parents_first() {
            let above = parent.map_or(JointMatrix::IDENTITY, |parent| rest_matrices[parent]);
            rest_matrices[index] = above * joints[index].rest.into();
            let rows = &rest_matrices[index].rows;
            let is_huge = rows.iter().flat_map(|row| &row[..3]).any(|by| by.abs() > *limits::REST_SCALES.end());
            if is_huge || !in_range(rows.as_flattened()) {
                let name = joint_names.name(index);
                return Err(Error::invalid(format!("joint `{name}` is moved or scaled out of range at rest")));
            }
        }
        Ok(Self(Arc::new(Data {
            rest: RestPose::new(joints.iter().map(|joint| joint.rest), channels.iter().map(|channel| channel.rest)),
            size: size_of_bones(&joints, &rest_matrices),
            prints: fingerprints(&joints, &channels, Fnv::floats),
            tags: fingerprints(&joints, &channels, |hash, _| hash),
            joints,
            channels,
            joint_names,
            channel_names,
            channels_by_short_name,
            channels_by_former_name,
            hierarchy,
            rest_matrices,
            avatar,
            vrm,
            body: OnceLock::new(),
        })))
    }

    /// This rig with changes to its joints.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut [RawJoint])) -> Result<Self> {
        let mut joints = self.0.joints.clone();
        edit(&mut joints);
        check(&joints, &[])?;
        Self::assemble(joints, self.0.channels.clone(), self.0.avatar.clone(), self.0.vrm.clone())
    }

    pub(crate) fn with_avatar(&self, avatar: AvatarSettings) -> Result<Self> {
        Self::assemble(self.0.joints.clone(), self.0.channels.clone(), avatar, self.0.vrm.clone())
    }

    /// This rig with a VRM's parts, and with the channels that those add after its own.
    #[cfg(feature = "gltf")]
    pub(crate) fn with_vrm(&self, vrm: VrmParts, added: Vec<RawChannel>) -> Result<Self> {
        let channels = [self.0.channels.clone(), added].concat();
        check(&self.0.joints, &channels)?;
        Self::assemble(self.0.joints.clone(), channels, self.0.avatar.clone(), Some(Arc::new(vrm)))
    }

    pub(crate) fn vrm(&self) -> Option<&Arc<VrmParts>> {
        self.0.vrm.as_ref()
    }

    pub(crate) fn avatar_settings(&self) -> &AvatarSettings {
        &self.0.avatar
    }

    /// What `find` says of it as a humanoid, which is asked only once.
    pub(crate) fn body_by(&self, find: impl FnOnce() -> Option<Body>) -> Option<&Body> {
        self.0.body.get_or_init(find).as_ref()
    }

    /// This rig with named curves added after its own channels. Its joints, channels and clips fit the result.
    /// A name that is already a channel is left as it is.
    ///
    /// # Errors
    /// If a rest value is not finite, or there are too many channels.
    pub fn with_curves<'a>(&self, curves: impl IntoIterator<Item = (&'a str, f32)>) -> Result<Self> {
        let mut seen = std::collections::HashSet::new();
        let mut channels = self.0.channels.clone();
        for (name, rest) in curves {
            if seen.insert(name) && self.channels_named(name).next().is_none() {
                channels.push(RawChannel::curve(name, rest));
            }
        }
        if channels.len() == self.channel_count() {
            return Ok(self.clone());
        }
        check(&[], &channels[self.channel_count()..])?;
        check_count("float channels", channels.len(), limits::FLOAT_CHANNELS)?;
        Self::assemble(self.0.joints.clone(), channels, self.0.avatar.clone(), self.0.vrm.clone())
    }

    /// How many joints it has.
    pub fn joint_count(&self) -> usize {
        self.0.joints.len()
    }

    /// Every joint, by index.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Joint> + use<> {
        let rig = self.0.tags[0].0 as u32;
        (0..self.joint_count() as u32).map(move |index| Joint { index, rig })
    }

    /// The joint with this name. An unnamed one is `node7`, after its index in the file; a second `hand` is `hand#2`.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name.
    pub fn joint(&self, name: &str) -> Result<Joint> {
        let found = self.0.joint_names.index(name).map(|index| self.joint_at(index));
        found.ok_or_else(|| Error::not_found("joint", name, self.0.joint_names.iter()))
    }

    /// Whether `joint` is one of this rig's. Methods that take a joint panic if it is not.
    pub fn has_joint(&self, joint: Joint) -> bool {
        joint.rig == self.0.tags[0].0 as u32 && joint.index() < self.joint_count()
    }

    /// The joint's unique name.
    pub fn joint_name(&self, joint: Joint) -> &str {
        self.0.joint_names.name(self.joint_index(joint))
    }

    /// The joint's parent, unless it is at the top.
    pub fn parent(&self, joint: Joint) -> Option<Joint> {
        self.raw_joint(joint).parent.map(|index| self.joint_at(index))
    }

    /// The joint as it was given: its rest pose, its node in the file, and whether it is a bone.
    pub fn raw_joint(&self, joint: Joint) -> &RawJoint {
        &self.0.joints[self.joint_index(joint)]
    }

    /// Every joint's model-space matrix in the rest pose.
    pub fn rest_matrices(&self) -> &[JointMatrix] {
        &self.0.rest_matrices
    }

    /// How many float channels it has.
    pub fn channel_count(&self) -> usize {
        self.0.channels.len()
    }

    /// Every float channel, by index. A mesh's morph weights follow one another in the file's order.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = Channel> {
        (0..self.channel_count()).map(|index| self.channel_at(index))
    }

    /// The float channel with this name. A morph weight is `body.smile`, or `smile` where one mesh alone has it.
    ///
    /// # Errors
    /// If there is none, or several meshes have a morph of that name.
    pub fn channel(&self, name: &str) -> Result<Channel> {
        let names = &self.0.channel_names;
        let mut found = self.channels_named(name);
        match (found.next(), found.next()) {
            (Some(index), None) => Ok(self.channel_at(index)),
            (Some(a), Some(b)) => {
                Err(Error::invalid(format!("`{name}` could be `{}` or `{}`", names.name(a), names.name(b))))
            }
            (None, _) => Err(Error::not_found("float channel", name, names.iter())),
        }
    }

    /// Whether `channel` is one of this rig's. Methods that take a channel panic if it is not.
    pub fn has_channel(&self, channel: Channel) -> bool {
        self.0.tags.get(channel.index() + 1).is_some_and(|print| print.0 as u32 == channel.rig)
    }

    /// The channel's unique name.
    pub fn channel_name(&self, channel: Channel) -> &str {
        self.0.channel_names.name(self.channel_index(channel))
    }

    /// The channel as it was given: its short name, rest value and mesh.
    pub fn raw_channel(&self, channel: Channel) -> &RawChannel {
        &self.0.channels[self.channel_index(channel)]
    }

    /// Whether clips and masks made for `other` fit this rig: it is the same, or the same with more curves.
    pub fn accepts(&self, other: &Rig) -> bool {
        self.0.prints.get(other.channel_count()) == other.0.prints.last()
    }

    /// Whether the two differ in their float channels at most.
    pub(crate) fn has_joints_of(&self, other: &Rig) -> bool {
        self.0.prints.first() == other.0.prints.first()
    }

    /// The channel with this full name, or else all with this short one.
    pub(crate) fn channels_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        let exact = self.0.channel_names.index(name);
        let others = self
            .0
            .channels_by_short_name
            .get(name)
            .or(self.0.channels_by_former_name.get(name))
            .filter(|_| exact.is_none());
        exact.into_iter().chain(others.into_iter().flatten().copied())
    }

    pub(crate) fn joint_at(&self, index: usize) -> Joint {
        Joint { index: index as u32, rig: self.0.tags[0].0 as u32 }
    }

    pub(crate) fn channel_at(&self, index: usize) -> Channel {
        Channel { index: index as u32, rig: self.0.tags[index + 1].0 as u32 }
    }

    #[track_caller]
    pub(crate) fn joint_index(&self, joint: Joint) -> usize {
        assert!(self.has_joint(joint), "the joint handle belongs to another rig");
        joint.index()
    }

    #[track_caller]
    pub(crate) fn channel_index(&self, channel: Channel) -> usize {
        assert!(self.has_channel(channel), "the channel handle belongs to another rig");
        channel.index()
    }

    pub(crate) fn joint_names(&self) -> &Names {
        &self.0.joint_names
    }

    pub(crate) fn channel_names(&self) -> &Names {
        &self.0.channel_names
    }

    pub(crate) fn raw_joints(&self) -> &[RawJoint] {
        &self.0.joints
    }

    pub(crate) fn raw_channels(&self) -> &[RawChannel] {
        &self.0.channels
    }

    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.0.hierarchy
    }

    pub(crate) fn rest(&self) -> &RestPose {
        &self.0.rest
    }

    /// A hash of its joints' and channels' names and parents. It is stored in saved state.
    pub(crate) fn outline(&self) -> u32 {
        self.0.tags[self.channel_count()].fold()
    }

    /// Its joints and its channels.
    pub(crate) fn counts(&self) -> (usize, usize) {
        (self.joint_count(), self.channel_count())
    }

    /// What a clip, a mask or a node for it is counted as, against the limit on a load.
    pub(crate) fn posed_bytes(&self) -> usize {
        (self.joint_count() + self.channel_count()) * limits::BYTES_IN_A_POSED_JOINT
    }

    /// The longest side of the box round the resting bones; 0 for a lone bone.
    pub(crate) fn size(&self) -> f32 {
        self.0.size
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rig").field("joints", &self.joint_count()).field("channels", &self.channel_count()).finish()
    }
}

fn size_of_bones(joints: &[RawJoint], matrices: &[JointMatrix]) -> f32 {
    let bones = joints.iter().zip(matrices).filter(|(joint, _)| joint.is_bone).map(|(_, at)| at.translation());
    let (low, high) = bones.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
    (high - low).max_element().max(0.0)
}

fn fingerprints(joints: &[RawJoint], channels: &[RawChannel], rest: fn(Fnv, &[f32]) -> Fnv) -> Vec<Fnv> {
    let link = |index: Option<usize>| index.map_or(0, |index| index as u64 + 1);
    let mut prints = vec![joints.iter().fold(Fnv::START, |hash, joint| {
        let Transform { translation, rotation, scale } = joint.rest;
        let hash = hash.text(&joint.name).number(link(joint.parent));
        rest(rest(rest(hash, &translation.to_array()), &rotation.to_array()), &scale.to_array())
    })];
    for (index, channel) in channels.iter().enumerate() {
        prints.push(rest(prints[index].text(&channel.name).number(link(channel.joint)), &[channel.rest]));
    }
    prints
}
