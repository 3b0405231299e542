//! Reflecting a pose as it plays: rotations in lanes, and translations and scales only for the joints that have any.

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{Quat, Vec3};

use super::{Link, Mirror};
use crate::math::SimdLevel;
use crate::math::lanes::{LANES, Quats, Row};
use crate::pose::{Layout, Pose, RestPose};
use crate::rig::Rig;

/// How the rotations of a block's joints follow from their twins'. A joint with no twin is its own, unchanged.
#[derive(Debug)]
pub(super) struct LinkBlock {
    twins: [usize; LANES],
    before: [Row; 4],
    after: [Row; 4],
}

impl LinkBlock {
    pub fn all(links: &[Option<Link>]) -> Vec<Self> {
        let block = |first: usize| {
            let link = |lane: usize| links.get(first + lane).copied().flatten();
            let rows = |turn: fn(Link) -> Quat| {
                [0, 1, 2, 3].map(|axis| {
                    Row(std::array::from_fn(|lane| link(lane).map_or(Quat::IDENTITY, turn).to_array()[axis]))
                })
            };
            let twins = std::array::from_fn(|lane| link(lane).map_or(first + lane, |link| link.twin));
            Self { twins, before: rows(|link| link.before), after: rows(|link| link.after) }
        };
        (0..links.len()).step_by(LANES).map(block).collect()
    }
}

/// Two twins, or a joint that is its own.
#[derive(Debug)]
pub(super) struct TwinPair {
    joints: [(usize, Link); 2],
    /// Their resting translations and scales are each other's reflections, but for the exporter's rounding.
    is_even: bool,
}

impl TwinPair {
    pub fn all(links: &[Option<Link>], rig: &Rig) -> Vec<Self> {
        let is_even = |&(joint, link): &(usize, Link)| {
            let [own, other] = [joint, link.twin].map(|joint| rig.raw_joints()[joint].rest);
            let is_near = |own: Vec3, reflected: Vec3| own.abs_diff_eq(reflected, 1e-5 * own.length());
            is_near(own.translation, link.translation(other.translation) + link.shift)
                && is_near(own.scale, link.scale(other.scale))
        };
        let pair = |(joint, link): (usize, &Option<Link>)| {
            let link = link.filter(|link| link.twin >= joint)?;
            let joints = [(joint, link), (link.twin, links[link.twin]?)];
            Some(Self { joints, is_even: joints.iter().all(is_even) })
        };
        links.iter().enumerate().filter_map(pair).collect()
    }

    #[inline(never)]
    fn reflect(&self, pose: &mut Pose, rest: &RestPose, share: f32) {
        let [own, other] = self.joints.map(|(joint, _)| pose.local(rest, joint));
        let mix = |plain: Vec3, reflected: Vec3| plain * (1.0 - share) + reflected * share;
        for ((joint, link), (plain, from)) in self.joints.iter().zip([(own, other), (other, own)]) {
            pose.set_translation(rest, *joint, mix(plain.translation, link.translation(from.translation) + link.shift));
            pose.set_scale(rest, *joint, mix(plain.scale, link.scale(from.scale)));
        }
    }
}

impl Mirror {
    /// Moves a pose with unit rotations toward its mirror image by `share`. `rotations` is scratch memory.
    pub fn apply(
        &self,
        level: SimdLevel,
        pose: &mut Pose,
        rest: &RestPose,
        share: f32,
        rotations: &mut Vec<[Quat; LANES]>,
    ) {
        if rotations.len() < self.blocks.len() {
            rotations.resize(self.blocks.len(), [Quat::IDENTITY; LANES]);
        }
        dispatch!(level.0, simd => self.reflect_rotations(simd, pose, share, rotations));
        for pair in &self.pairs {
            if !(pair.is_even && pair.joints.iter().all(|&(joint, _)| pose.is_in_place(joint))) {
                pair.reflect(pose, rest, share);
            }
        }
        let layout = rest.layout();
        for (channel, &twin) in self.channels.iter().enumerate().filter(|&(channel, &twin)| twin > channel) {
            for cell in [Layout::float_cell, Layout::coverage_cell] {
                let (cells, a, b) = (pose.float_cells_mut(), cell(layout, channel), cell(layout, twin));
                (cells[a], cells[b]) =
                    (cells[a] + (cells[b] - cells[a]) * share, cells[b] + (cells[a] - cells[b]) * share);
            }
        }
    }

    #[inline(always)]
    fn reflect_rotations<S: Simd>(&self, simd: S, pose: &mut Pose, share: f32, rotations: &mut [[Quat; LANES]]) {
        for (block, rotations) in pose.blocks().iter().zip(&mut *rotations) {
            Quats::load(simd, &block.rotation).scatter(rotations);
        }
        let (keep, take, rotations) =
            (f32x8::splat(simd, 1.0 - share), f32x8::splat(simd, share), rotations.as_flattened());
        for (block, LinkBlock { twins, before, after }) in pose.rotations_mut().iter_mut().zip(&self.blocks) {
            let (plain, from) =
                (Quats::load(simd, &block.rotation), Quats::gather(simd, |lane| rotations[twins[lane]]));
            let reflected = Quats::load(simd, before).times(from.times(Quats::load(simd, after)));
            plain.scale(keep).plus(reflected.toward(plain).scale(take)).normalize().store(&mut block.rotation);
        }
    }
}
