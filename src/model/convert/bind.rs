//! Moving a clip from its file's rig to another, by name, whatever the namespaces, units and nodes on top.

use std::cell::Cell;
use std::collections::BTreeSet;

use glam::{Quat, Vec3, Vec4};

use super::fit::{Bone, fit};
use super::names::{ChannelFinder, match_joints};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::clip::{BindReport, Curve, Curves, Source, Target, frame_times, leaves_rest, local_at};
use crate::math::{JointMatrix, Transform, quat, ratio_or};
use crate::retarget::half_turn;
use crate::rig::Rig;

/// The curves as they apply to `to`, up to `seconds`. `unit` is one unit of `from`'s model space in `to`'s, if it is known.
pub(super) fn bind(
    curves: &Curves,
    (from, to): (&Rig, &Rig),
    unit: Option<f32>,
    seconds: f64,
    limits: &Limits,
    source: &mut Source,
) -> Result<Curves> {
    let mut binding = Binding {
        from,
        to,
        matches: match_joints(from, to),
        unit: 1.0,
        scale: 1.0,
        sources: vec![None; to.joint_count()],
        limits,
        made: Cell::new(0),
    };
    for (joint, found) in binding.matches.iter().enumerate() {
        found.iter().for_each(|&found| binding.sources[found] = Some(joint));
    }
    let scales =
        binding.matches.iter().enumerate().filter_map(|(joint, found)| Some(binding.scale_ratio(joint, (*found)?)));
    binding.scale = median(scales).unwrap_or(1.0);
    binding.unit = unit.unwrap_or_else(|| binding.measure_unit());
    let (mut bound, mut report) = bind_floats(curves, from, to, limits)?;
    let holders = binding.holders();
    let (mut carried, mut bones) = (BTreeSet::new(), Vec::new());
    for (joint, found) in binding.matches.iter().enumerate() {
        if let Some(found) = *found {
            bones.extend(binding.carry(curves, (joint, found), &holders, seconds, &mut bound, &mut carried)?);
        }
    }
    for joint in curves.keys().filter_map(|target| target.joint()).collect::<BTreeSet<_>>() {
        if binding.matches[joint].is_some() || carried.contains(&joint) {
            report.matched += 1;
        } else {
            report.unmatched.push(from.joint_names().name(joint).to_owned());
        }
    }
    report.unmatched.sort();
    match report.unmatched.first() {
        Some(example) if report.matched == 0 => Err(Error::invalid(format!(
            "it animates nothing that the rig has: it names {} joints or channels, such as `{example}`; \
             if both are humanoids, set `retarget: true`",
            report.unmatched.len()
        ))),
        _ => {
            // A scale that is given is the whole of it.
            let bodies = from.body().zip(to.body()).filter(|_| unit.is_none());
            let legs = bodies.map(|(from, to)| to.leg / (from.leg * binding.unit));
            source.warnings.extend(fit(to, &mut bound, &bones, legs.filter(|legs| (0.2..5.0).contains(legs))));
            source.report = report;
            Ok(bound)
        }
    }
}

/// The morph weights and curves alone. With no mesh of the same name, a morph drives every mesh that has it.
pub(super) fn bind_floats(curves: &Curves, from: &Rig, to: &Rig, limits: &Limits) -> Result<(Curves, BindReport)> {
    let (mut bound, mut report, mut made) = (Curves::new(), BindReport::default(), 0usize);
    let finder = ChannelFinder::new(to);
    for (&target, curve) in curves {
        let Target::Float(channel) = target else { continue };
        let (name, short) = (from.channel_names().name(channel), &from.raw_channels()[channel].name);
        let found = finder.find(name, short);
        match found.len() {
            0 => report.unmatched.push(name.to_owned()),
            _ => report.matched += 1,
        }
        made = made.saturating_add(found.len().saturating_mul(curve.times.len()));
        limits.on_keys().check(made, "binding it to the rig makes too many keys")?;
        bound.extend(found.into_iter().map(|index| (Target::Float(index), curve.clone())));
    }
    Ok((bound, report))
}

fn median(ratios: impl Iterator<Item = f32>) -> Option<f32> {
    let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f32::total_cmp);
    ratios.get(ratios.len() / 2).copied()
}

struct Binding<'a> {
    from: &'a Rig,
    to: &'a Rig,
    matches: Vec<Option<usize>>,
    /// The reverse of `matches`.
    sources: Vec<Option<usize>>,
    unit: f32,
    /// The usual [`Self::scale_ratio`].
    scale: f32,
    limits: &'a Limits,
    /// How many keys folding joints together has made.
    made: Cell<usize>,
}

impl Binding<'_> {
    /// How much more `to` scales a joint than `from` does, all the way from the top.
    fn scale_ratio(&self, joint: usize, found: usize) -> f32 {
        let (own, other) = (self.from.rest_matrices()[joint], self.to.rest_matrices()[found]);
        libm::cbrtf(ratio_or(other.determinant(), own.determinant(), 1.0).abs())
    }

    /// The usual ratio of bone lengths. Less than double or half, before or after the joints' scale, is a difference in
    /// build and not in units.
    fn measure_unit(&self) -> f32 {
        let length = |rig: &Rig, a: usize, b: usize| {
            rig.rest_matrices()[a].translation().distance(rig.rest_matrices()[b].translation())
        };
        let ratio = |(joint, parent): (usize, Option<usize>)| {
            let (parent, found) = (parent?, self.matches[joint]?);
            Some(length(self.to, found, self.matches[parent]?) / length(self.from, joint, parent))
        };
        let is_build = |ratio: f32| (0.5..=2.0).contains(&ratio);
        match median(self.from.hierarchy().parents_first().filter_map(ratio)) {
            Some(ratio) if is_build(ratio / self.scale) => self.scale,
            Some(ratio) if !is_build(ratio) => ratio,
            _ => 1.0,
        }
    }

    /// Whether each joint of `from` only holds the skeleton: an armature or a root, at the origin in both rigs.
    /// Exporters turn those as they please.
    fn holders(&self) -> Vec<bool> {
        let at_origin = |rig: &Rig, j: usize| rig.rest_matrices()[j].translation().length() < 1e-4 * rig.size();
        let mut holders = vec![false; self.matches.len()];
        for (joint, parent) in self.from.hierarchy().parents_first() {
            let in_both = at_origin(self.from, joint) && self.matches[joint].is_none_or(|j| at_origin(self.to, j));
            holders[joint] = in_both && parent.is_none_or(|parent| holders[parent]);
        }
        let mut has_children = vec![false; holders.len()];
        self.from.hierarchy().parents_first().filter_map(|(_, parent)| parent).for_each(|p| has_children[p] = true);
        holders.into_iter().zip(has_children).map(|(holds, has_children)| holds && has_children).collect()
    }

    /// The turn and the scale that make a joint's axes in `from` into its axes in `to`.
    fn correction(&self, (joint, found): (usize, usize), holders: &[bool]) -> Transform {
        let (own, other) = (self.from.rest_matrices()[joint], self.to.rest_matrices()[found]);
        let ratio = if holders[joint] { self.scale_ratio(joint, found) } else { self.scale } / self.unit;
        let scale = Vec3::splat(if ratio.is_normal() && (ratio - 1.0).abs() > 1e-4 { ratio } else { 1.0 });
        let turn = quat::mul(own.to_transform().rotation.conjugate(), other.to_transform().rotation);
        Transform { translation: Vec3::ZERO, rotation: if holders[joint] { turn } else { Quat::IDENTITY }, scale }
    }

    /// Writes one joint's curves. Joints above it that the other rig lacks are folded in, and noted in `carried`.
    /// Returns its bone, unless the two trees disagree there.
    fn carry(
        &self,
        curves: &Curves,
        (joint, found): (usize, usize),
        holders: &[bool],
        seconds: f64,
        bound: &mut Curves,
        carried: &mut BTreeSet<usize>,
    ) -> Result<Option<Bone>> {
        // No real skeleton has a longer run of extra joints.
        const MOST_EXTRA: usize = 32;
        let extra = |rig: &Rig, joint, others: &[Option<usize>]| {
            let above = rig.hierarchy().upward(joint).skip(1).take_while(|&above| others[above].is_none());
            let extra: Vec<usize> = above.take(MOST_EXTRA).collect();
            (rig.hierarchy().parent(extra.last().copied().unwrap_or(joint)), extra)
        };
        let (own_top, mut own_extra) = extra(self.from, joint, &self.matches);
        let (other_top, other_extra) = extra(self.to, found, &self.sources);
        let matrix = |rig: &Rig, joints: &[usize]| {
            joints.iter().fold(JointMatrix::IDENTITY, |below, &j| JointMatrix::from(rig.raw_joints()[j].rest) * below)
        };
        let scaled = |by: f32| JointMatrix::from(Transform { scale: Vec3::splat(by), ..Transform::IDENTITY });
        let is_limb =
            |&j: &usize| self.to.raw_joints()[j].is_bone && self.to.raw_joints()[j].rest.translation != Vec3::ZERO;
        let across = match (own_top, other_top) {
            // A file with only an arm in it says nothing about where the arm hangs.
            (None, None) if own_extra.is_empty() && other_extra.iter().any(is_limb) => None,
            (None, None) => Some(scaled(self.unit)),
            (Some(own), Some(other)) if self.matches[own] == Some(other) => {
                JointMatrix::from(self.correction((own, other), holders)).inverse()
            }
            _ => None,
        };
        let mut after = self.correction((joint, found), holders);
        let before = across.and_then(|across| Some(matrix(self.to, &other_extra).inverse()? * across));
        let do_trees_agree = before.is_some();
        // Where the trees disagree, local values are all there is to go by.
        let before = before.unwrap_or_else(|| {
            own_extra.clear();
            after.rotation = Quat::IDENTITY;
            scaled(1.0 / after.scale.x)
        });
        // A reflection can be written with its sign on any axis and a half turn. A mix needs the rig's own way.
        let [own_rest, rest] = [self.from.raw_joints()[joint].rest, self.to.raw_joints()[found].rest];
        let signs = own_rest.scale.signum() * rest.scale.signum();
        if signs.element_product() > 0.0 && signs != Vec3::ONE {
            (after.rotation, after.scale) = (quat::mul(after.rotation, half_turn(signs)), after.scale * signs);
        }
        let at_rest = before * matrix(self.from, &own_extra);
        let rotation = quat::mul(at_rest.to_transform().rotation, quat::mul(own_rest.rotation, after.rotation));
        let own_rest = Transform { translation: at_rest.transform_point(own_rest.translation), rotation, ..own_rest };
        let is_top = own_top.is_none_or(|top| holders[top]);
        let bone = do_trees_agree.then_some(Bone { joint: found, own_rest, is_top });
        if own_extra.iter().any(|&j| leaves_rest(self.from, curves, j)) {
            let chain = || [joint].into_iter().chain(own_extra.iter().copied());
            let times = frame_times(curves, chain(), (0.0, seconds), self.limits)?;
            self.made.set(self.made.get().saturating_add(3 * times.len()));
            self.limits.on_keys().check(self.made.get(), "binding it to the rig makes too many keys")?;
            let local = |&time: &f64| {
                let own = chain()
                    .fold(after.into(), |below, j| JointMatrix::from(local_at(self.from, curves, j, time)) * below);
                let Transform { translation, rotation, scale } = (before * own).to_transform();
                [translation.extend(0.0), rotation.into(), scale.extend(0.0)]
            };
            let locals: Vec<[Vec4; 3]> = times.iter().map(local).collect();
            for (index, target) in Target::all_of(found).into_iter().enumerate() {
                bound.insert(target, Curve::linear(target, times.clone(), locals.iter().map(|l| l[index]).collect()));
            }
            carried.extend(own_extra);
            return Ok(bone);
        }
        let parts = at_rest.to_transform();
        for target in Target::all_of(joint) {
            let Some(mut curve) = curves.get(&target).cloned() else { continue };
            let turn = |q| quat::mul(parts.rotation, quat::mul(Quat::from_vec4(q), after.rotation)).into();
            match target {
                Target::Rotation(_) => curve.transform(turn, Vec4::ZERO),
                Target::Scale(_) => curve.transform(|s| s * (parts.scale * after.scale).extend(0.0), Vec4::ZERO),
                _ => curve
                    .transform(|t| at_rest.transform_vector(t.truncate()).extend(0.0), parts.translation.extend(0.0)),
            }
            bound.insert(target.with_index(found), curve);
        }
        Ok(bone)
    }
}
