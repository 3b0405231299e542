//! Root motion: taking a joint's travel out of a clip, and measuring it between any two times.

use glam::{DVec3, Quat, Vec3, Vec4};

use super::curves::{corners, leaves_rest, local_at, value_at};
use super::raw::{Curve, Curves, Interpolation, Target};
use super::settings::RootMotionSettings;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::math::{JointMatrix, Transform, quat};
use crate::rig::Rig;

/// A turn about +Y, then a move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub translation: DVec3,
    pub yaw: f64,
}

impl Travel {
    fn turn(yaw: f64, v: DVec3) -> DVec3 {
        if yaw == 0.0 {
            return v;
        }
        let (sin, cos) = libm::sincos(yaw);
        DVec3::new(cos * v.x + sin * v.z, v.y, cos * v.z - sin * v.x)
    }

    /// This travel and then `next`, which is measured from where this one ends.
    pub fn then(self, next: Self) -> Self {
        Self { translation: self.translation + Self::turn(self.yaw, next.translation), yaw: self.yaw + next.yaw }
    }

    /// The travel that leads from the end of this one to the end of `other`, both starting in one place.
    pub fn to(self, other: Self) -> Self {
        Self { translation: Self::turn(-self.yaw, other.translation - self.translation), yaw: other.yaw - self.yaw }
    }

    pub fn repeated(mut self, mut count: u64) -> Self {
        let mut total = Self::default();
        while count > 0 {
            if count & 1 == 1 {
                total = total.then(self);
            }
            (self, count) = (self.then(self), count >> 1);
        }
        total
    }

    fn inverse_matrix(self) -> JointMatrix {
        let Self { translation, yaw } = self.to(Self::default());
        let rotation = quat::from_axis_angle(Vec3::Y, yaw as f32);
        Transform { translation: translation.as_vec3(), rotation, scale: Vec3::ONE }.into()
    }
}

/// A joint's travel through a clip.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MotionTrack {
    pub joint: usize,
    /// The joint's offset from its first position, with its yaw in `w`.
    path: Curve,
    /// That first position, which the joint turns about.
    pivot: DVec3,
}

impl MotionTrack {
    /// The travel from the first frame to `time` on the file's clock.
    pub fn at(&self, time: f64) -> Travel {
        let sample = self.path.sample(time);
        let yaw = f64::from(sample.w);
        Travel { translation: sample.truncate().as_dvec3() + (self.pivot - Travel::turn(yaw, self.pivot)), yaw }
    }

    /// Takes the travel out of `curves`.
    pub fn extract(
        rig: &Rig,
        curves: &mut Curves,
        settings: &RootMotionSettings,
        (start, end): (f64, f64),
        limits: &Limits,
    ) -> Result<Self> {
        let joint = rig.joint(&settings.joint)?.index();
        let chain: Vec<usize> = rig.hierarchy().upward(joint).collect();
        let local = |joint, time| JointMatrix::from(local_at(rig, curves, joint, time));
        let model = |time| chain.iter().fold(JointMatrix::IDENTITY, |below, &joint| local(joint, time) * below);
        let first = model(start);
        let (pivot, facing) = (first.translation(), first.to_transform().rotation.conjugate());
        let mut keys = 0usize;
        let mut sample_times = |curves: &Curves, joints: &[usize]| {
            let times = sample_times(curves, joints, start, end);
            keys = keys.saturating_add(times.clone().count().saturating_mul(2 * joints.len()));
            limits.on_keys().check(keys, "its root motion makes too many keys").map(|()| times.collect::<Vec<_>>())
        };
        let times = sample_times(curves, &chain)?;
        let mut yaw = 0.0;
        let path = times.iter().map(|&time| {
            let now = model(time);
            if settings.turn {
                yaw = nearest_yaw(quat::mul(now.to_transform().rotation, facing), yaw);
            }
            ((now.translation() - pivot) * Vec3::new(1.0, f32::from(settings.vertical), 1.0)).extend(yaw)
        });
        let path: Vec<Vec4> = path.collect();
        if !(pivot.is_finite() && path.iter().all(|at| at.is_finite())) {
            return Err(Error::invalid(format!("joint `{}` is scaled or moved too far to follow", settings.joint)));
        }
        let still = |at: &Vec4| at.truncate().length() <= 1e-6 * rig.size().max(1e-3) && at.w.abs() <= 1e-6;
        if path.iter().all(still) {
            return Ok(Self {
                joint,
                path: Curve::constant(Target::Translation(joint), Vec4::ZERO),
                pivot: DVec3::ZERO,
            });
        }
        let track =
            Self { joint, path: Curve::linear(Target::Translation(joint), times, path), pivot: pivot.as_dvec3() };
        for top in branches_to_hold_back(rig, curves, &chain) {
            let times = sample_times(curves, &[&chain[..], &[top]].concat())?;
            track.hold_back(rig, curves, top, times);
        }
        Ok(track)
    }

    /// Undoes the travel on one joint, whose ancestors are all at rest.
    fn hold_back(&self, rig: &Rig, curves: &mut Curves, joint: usize, times: Vec<f64>) {
        let parent = rig.hierarchy().parent(joint).map_or(JointMatrix::IDENTITY, |parent| rig.rest_matrices()[parent]);
        let Some(parent_inverse) = parent.inverse() else { return };
        let held = times.iter().map(|&time| {
            let undo = parent_inverse * self.at(time).inverse_matrix() * parent;
            let translation = value_at(rig, curves, Target::Translation(joint), time).truncate();
            let rotation = Quat::from_vec4(value_at(rig, curves, Target::Rotation(joint), time));
            (
                undo.transform_point(translation).extend(0.0),
                Vec4::from(quat::mul(undo.to_transform().rotation, rotation)),
            )
        });
        let (translations, rotations) = held.unzip();
        for (target, values) in [(Target::Translation(joint), translations), (Target::Rotation(joint), rotations)] {
            curves.insert(target, Curve::linear(target, times.clone(), values));
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.path.times[..]) + size_of_val(&self.path.values[..])
    }
}

/// The turn about +Y in `rotation`, with whole turns added to bring it nearest to `previous`.
fn nearest_yaw(rotation: Quat, previous: f32) -> f32 {
    use std::f32::consts::TAU;
    // Upside down, as halfway through a somersault, a rotation has no heading.
    if rotation.y * rotation.y + rotation.w * rotation.w < 1e-6 {
        return previous;
    }
    let yaw = 2.0 * libm::atan2f(rotation.y, rotation.w);
    yaw + TAU * ((previous - yaw) / TAU).round()
}

/// The joints' key times, with more between them where anything turns or curves.
fn sample_times(curves: &Curves, joints: &[usize], start: f64, end: f64) -> impl Iterator<Item = f64> + Clone + use<> {
    const RATE: f64 = 120.0;
    const MOST_PARTS: f64 = 256.0;
    let own = || joints.iter().flat_map(|&joint| Target::all_of(joint)).filter_map(|target| curves.get(&target));
    let keys = corners(own(), start, end);
    let bends = |curve: &Curve| curve.is_rotation || curve.interpolation == Interpolation::CubicSpline;
    let most = if own().any(|curve| bends(curve) && curve.spread(curve.values[0]) > 1e-6) { MOST_PARTS } else { 1.0 };
    let between = (1..keys.len()).flat_map(move |next| {
        let (from, to) = (keys[next - 1], keys[next]);
        let parts = ((to - from) * RATE - 0.01).ceil().clamp(1.0, most);
        (0..parts as usize).map(move |part| from + (to - from) * part as f64 / parts)
    });
    between.chain([end])
}

/// The tops of the branches that the clip moves: the travelling joint (`chain[0]`) or its highest moving ancestor,
/// and any beside them, such as feet that are not children of the hips. What the clip leaves at rest rides along.
fn branches_to_hold_back(rig: &Rig, curves: &Curves, chain: &[usize]) -> Vec<usize> {
    let moves = |joint| leaves_rest(rig, curves, joint);
    let highest = chain.iter().rposition(|&joint| moves(joint)).unwrap_or(0);
    let mut resting_above = vec![false; rig.joint_count()];
    chain[highest + 1..].iter().for_each(|&joint| resting_above[joint] = true);
    let mut branch_moves = vec![false; rig.joint_count()];
    branch_moves[chain[highest]] = true;
    let mut tops = Vec::new();
    for (joint, parent) in rig.hierarchy().parents_first().rev() {
        if !resting_above[joint] && (branch_moves[joint] || moves(joint)) {
            match parent.filter(|&parent| !resting_above[parent]) {
                Some(parent) => branch_moves[parent] = true,
                None => tops.push(joint),
            }
        }
    }
    tops
}
