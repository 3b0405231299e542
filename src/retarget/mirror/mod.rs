//! Reflecting poses of any rig that has a left and a right.
//!
//! A joint takes its twin's reflected matrix, times a constant reflection that turns the twin's axes into its own.
//! Those constants make each local value a linear function of the twin's, so keys of any kind are mirrored exactly.

mod posing;

use std::collections::HashMap;

use glam::{Quat, Vec3, Vec4};

use super::stance::{half_turn, nearest_axis};
use super::{Avatar, Stance};
use crate::clip::{Curve, Curves, Target};
use crate::math::{quat, ratio_or};
use crate::rig::words::other_side;
use crate::rig::{Part, Rig};
use posing::{LinkBlock, TwinPair};

/// How a joint's local transform follows from its twin's.
#[derive(Clone, Copy, Debug)]
struct Link {
    twin: usize,
    before: Quat,
    after: Quat,
    stretch: f32,
    shift: Vec3,
    /// Which of the twin's axes lies along each of its own, and the ratio of their resting scales.
    axes: [usize; 3],
    scale: Vec3,
}

/// Each joint's and channel's twin. One with none, such as a sword in one hand, keeps its own local motion.
#[derive(Debug)]
pub(crate) struct Mirror {
    links: Vec<Option<Link>>,
    channels: Vec<usize>,
    /// The links again, as posing takes them.
    blocks: Vec<LinkBlock>,
    pairs: Vec<TwinPair>,
    /// Across the mirror, in model space.
    pub normal: Vec3,
}

impl Mirror {
    /// A joint with no twin is its own.
    pub fn twin(&self, joint: usize) -> usize {
        self.links.get(joint).copied().flatten().map_or(joint, |link| link.twin)
    }

    /// A channel with no twin is its own.
    pub fn twin_channel(&self, channel: usize) -> usize {
        self.channels.get(channel).copied().unwrap_or(channel)
    }

    pub fn new(rig: &Rig) -> Self {
        let avatar = Avatar::new(rig).ok();
        let (joints, hierarchy) = (rig.raw_joints(), rig.hierarchy());
        let (rest, bind) = (Stance::rest(rig), Stance::bind(rig));
        let by_name = |joint| rig.joint_names().index(&other_side(rig.joint_names().name(joint)));
        let mut twins: Vec<Option<usize>> = (0..joints.len()).map(|j| by_name(j).filter(|&twin| twin != j)).collect();
        for part in Part::all() {
            if let Some((a, b)) =
                avatar.as_ref().and_then(|avatar| avatar.0.joints[part].zip(avatar.0.joints[part.mirrored()]))
            {
                twins[a] = Some(b);
            }
        }
        let resting = Plane::new(&rest, &twins, rig.size()).unwrap_or(Plane { normal: Vec3::X, offset: 0.0 });
        // A rest pose may be caught in mid-stride; a bind pose is even.
        let bound = bind.as_ref().and_then(|bind| Some((bind, Plane::new(bind, &twins, 0.0)?)));
        let even = |joint: usize| bound.filter(|_| joints[joint].bind.is_some()).unwrap_or((&rest, resting));
        let twins = pair_up(rig, &twins, bound.unwrap_or((&rest, resting)));
        let axes = |joint: usize, twin: usize| {
            let (stance, plane) = if joints[twin].bind.is_some() { even(joint) } else { (&rest, resting) };
            quat::mul(stance.0[twin].rotation.conjugate(), quat::mul(plane.half_turn(), stance.0[joint].rotation))
        };
        let size = |joint: usize| libm::cbrtf(rest.0[joint].matrix.determinant());
        let link = |(joint, twin): (usize, Option<usize>)| {
            let (twin, parent) = (twin?, hierarchy.parent(joint));
            let (own, other) = (joints[joint].rest.scale, joints[twin].rest.scale);
            let parents = parent.zip(hierarchy.parent(twin));
            let turn = axes(joint, twin);
            let order = Vec3::AXES.map(|axis| quat::rotate(turn, axis).abs().max_position());
            Some(Link {
                twin,
                before: parents.map_or(resting.half_turn(), |(own, other)| axes(own, other)).conjugate(),
                after: quat::mul(half_turn(other), quat::mul(turn, half_turn(own).conjugate())),
                stretch: -parents.map_or(1.0, |(own, other)| ratio_or(size(other), size(own), 1.0)),
                shift: if parent.is_none() { resting.normal * 2.0 * resting.offset } else { Vec3::ZERO },
                axes: order,
                scale: Vec3::from_array([0, 1, 2].map(|axis| ratio_or(own[axis], other[order[axis]], 1.0))),
            })
        };
        let names = rig.channel_names();
        let channel = |index| names.index(&other_side(names.name(index))).unwrap_or(index);
        let links: Vec<_> = twins.into_iter().enumerate().map(link).collect();
        Self {
            blocks: LinkBlock::all(&links),
            pairs: TwinPair::all(&links, rig),
            links,
            channels: (0..rig.channel_count()).map(channel).collect(),
            normal: resting.normal,
        }
    }

    pub fn curves(&self, rig: &Rig, curves: &Curves) -> Curves {
        let mut mirrored = Curves::new();
        for (joint, link) in self.links.iter().enumerate() {
            for target in Target::all_of(joint) {
                let Some(link) = link else {
                    mirrored.extend(curves.get(&target).map(|curve| (target, curve.clone())));
                    continue;
                };
                let from = target.with_index(link.twin);
                let mut curve = curves.get(&from).cloned().unwrap_or_else(|| Curve::constant(from, from.rest(rig)));
                match target {
                    Target::Rotation(_) => curve.transform(|q| link.rotation(Quat::from_vec4(q)).into(), Vec4::ZERO),
                    Target::Scale(_) => curve.transform(|s| link.scale(s.truncate()).extend(0.0), Vec4::ZERO),
                    _ => curve.transform(|t| link.translation(t.truncate()).extend(0.0), link.shift.extend(0.0)),
                }
                mirrored.insert(target, curve);
            }
        }
        for (channel, &twin) in self.channels.iter().enumerate() {
            mirrored.extend(curves.get(&Target::Float(twin)).map(|curve| (Target::Float(channel), curve.clone())));
        }
        mirrored
    }
}

impl Link {
    fn translation(&self, translation: Vec3) -> Vec3 {
        quat::rotate(self.before, translation) * self.stretch
    }

    fn rotation(&self, rotation: Quat) -> Quat {
        quat::mul(self.before, quat::mul(rotation, self.after))
    }

    fn scale(&self, scale: Vec3) -> Vec3 {
        Vec3::from_array(self.axes.map(|axis| scale[axis])) * self.scale
    }
}

#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    offset: f32,
}

impl Plane {
    /// Between the twins, square to an axis, and through the origin if it comes within a fraction of `size`.
    fn new(stance: &Stance, twins: &[Option<usize>], size: f32) -> Option<Self> {
        let pairs = twins.iter().enumerate().filter_map(|(joint, twin)| Some((joint, twin.filter(|&t| t > joint)?)));
        let pairs: Vec<[Vec3; 2]> = pairs.map(|(a, b)| [stance.at(a), stance.at(b)]).collect();
        // Directions count, not distances, so that a long stride does not outweigh hips and shoulders.
        let apart = pairs.iter().map(|[a, b]| (*a - *b).normalize_or_zero().abs()).sum::<Vec3>();
        let normal = nearest_axis((apart * Vec3::new(2.0, 1.0, 1.0)).try_normalize()?);
        let offset = pairs.iter().map(|[a, b]| (*a + *b).dot(normal)).sum::<f32>() / (2 * pairs.len()) as f32;
        Some(Self { normal, offset: if offset.abs() > 0.25 * size { offset } else { 0.0 } })
    }

    /// The negative of the reflection.
    fn half_turn(self) -> Quat {
        Quat::from_vec4(self.normal.extend(0.0))
    }

    fn reflect(self, point: Vec3) -> Vec3 {
        point - self.normal * (2.0 * (point.dot(self.normal) - self.offset))
    }
}

/// Goes down the tree, so that twins always have twin parents. Where names do not pair a joint, its place does.
fn pair_up(rig: &Rig, named: &[Option<usize>], (stance, plane): (&Stance, Plane)) -> Vec<Option<usize>> {
    // Comparing every sibling with every other is for skeletons, not for scenes.
    const MOST_SIBLINGS: usize = 256;
    let (joints, hierarchy) = (rig.raw_joints(), rig.hierarchy());
    let mut children = HashMap::<Option<usize>, Vec<usize>>::new();
    let mut bones: Vec<usize> = joints.iter().map(|joint| joint.is_bone.into()).collect();
    // Whatever holds a pair of twins is in the middle, wherever it rests.
    let mut holds_pair = vec![false; joints.len()];
    for (joint, parent) in hierarchy.parents_first().rev() {
        children.entry(parent).or_default().push(joint);
        if let Some(parent) = parent {
            bones[parent] += bones[joint];
            holds_pair[parent] |=
                holds_pair[joint] || named[joint].is_some_and(|t| hierarchy.parent(t) == Some(parent));
        }
    }
    let span = |axis| {
        let places = (0..joints.len()).filter(|&joint| joints[joint].is_bone).map(|joint| stance.at(joint)[axis]);
        places.clone().fold(f32::MIN, f32::max) - places.fold(f32::MAX, f32::min)
    };
    let near = 0.05 * span(0).max(span(1)).max(span(2));
    let mut twins = vec![None; joints.len()];
    for (joint, parent) in hierarchy.parents_first() {
        let across = parent.map(|parent| twins[parent]);
        if twins[joint].is_some() || across == Some(None) {
            continue;
        }
        let across = across.flatten();
        let free = |&other: &usize| twins[other].is_none() && hierarchy.parent(other) == across;
        let name = |joint: usize| joints[joint].name.replace(char::is_numeric, "");
        let (wanted, reflected) = (other_side(&name(joint)), plane.reflect(stance.at(joint)));
        let miss = |other: usize| stance.at(other).distance(reflected);
        let by_place = || {
            let siblings = children.get(&across).filter(|all| all.len() <= MOST_SIBLINGS && bones[joint] > 0)?;
            let sided = wanted != name(joint);
            let fits = |&other: &usize| if sided { name(other) == wanted } else { miss(other) <= near };
            let alike = siblings.iter().copied().filter(free).filter(|&j| bones[j] > 0 && named[j].is_none());
            alike.filter(fits).min_by(|&a, &b| miss(a).total_cmp(&miss(b)).then((a != joint).cmp(&(b != joint))))
        };
        // A holster stays on its hip, where a tail that rests curled is still mirrored.
        let is_trinket = bones[joint] == 1 && parent.is_some_and(|parent| holds_pair[parent]);
        let in_middle = Some(joint).filter(|_| across == parent && wanted == name(joint) && bones[joint] > 0);
        let twin = named[joint]
            .filter(free)
            .or(in_middle.filter(|_| holds_pair[joint]))
            .or_else(by_place)
            .or(in_middle.filter(|_| !is_trinket));
        if let Some(twin) = twin {
            (twins[joint], twins[twin]) = (Some(twin), Some(joint));
        }
    }
    twins
}
