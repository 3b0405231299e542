//! Re-basing a clip for additive layers.

use glam::{Quat, Vec4};

use super::raw::{Curve, Curves, Target};
use super::settings::Reference;
use crate::base::error::{Error, Result, check_range};
use crate::math::{quat, ratio_or};
use crate::pose::Pose;
use crate::rig::Rig;

/// Makes the curves differ from the rest pose as they now differ from `reference`.
pub(super) fn rebase(rig: &Rig, curves: &mut Curves, reference: &Reference, start: f64) -> Result<()> {
    for (target, base) in reference_values(rig, curves, reference, start)? {
        let rest = target.rest(rig);
        let curve = curves.entry(target).or_insert_with(|| Curve::constant(target, rest));
        match target {
            Target::Translation(_) | Target::Float(_) => curve.transform(|value| value, rest - base),
            Target::Rotation(_) => {
                let shift = quat::mul(Quat::from_vec4(rest), Quat::from_vec4(base).conjugate());
                curve.transform(|value| quat::mul(shift, Quat::from_vec4(value)).into(), Vec4::ZERO);
            }
            Target::Scale(_) => {
                let factor = Vec4::from_array([0, 1, 2, 3].map(|axis| ratio_or(rest[axis], base[axis], 1.0)));
                curve.transform(|value| value * factor, Vec4::ZERO);
            }
        }
    }
    Ok(())
}

/// The reference's value for every target where that may not be the rest value.
fn reference_values(rig: &Rig, curves: &Curves, reference: &Reference, start: f64) -> Result<Vec<(Target, Vec4)>> {
    let Reference::Frame(clip, time) = reference else {
        return Ok(curves.iter().map(|(&target, curve)| (target, curve.sample(start))).collect());
    };
    check_range("the time of the reference frame", *time, 0.0..=f64::INFINITY)?;
    if !rig.accepts(clip.rig()) {
        return Err(Error::handle(format!("the reference clip `{}` is for another rig", clip.name())));
    }
    let mut pose = Pose::default();
    clip.sample(rig, time - clip.start(), &mut pose);
    let joints = (0..rig.joint_count()).flat_map(|joint| {
        let local = pose.local(rig.rest(), joint);
        let values = [local.translation.extend(0.0), local.rotation.into(), local.scale.extend(0.0)];
        Target::all_of(joint).into_iter().zip(values)
    });
    let floats = (0..rig.channel_count()).map(|i| (Target::Float(i), Vec4::X * pose.float(rig.rest(), i)));
    Ok(joints.chain(floats).filter(|&(target, value)| value != target.rest(rig)).collect())
}
