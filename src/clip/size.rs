//! Refusing a clip that would be too large to pack, or would throw its joints out of the range of `f32`.

use super::raw::{Curves, RawClip, Target};
use super::settings::ClipSettings;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::rig::Rig;

/// A time and a padded value.
const BYTES_IN_A_KEY: usize = 24;

impl RawClip {
    /// About how many bytes it takes to make a clip of it from one rig for another.
    pub(crate) fn bytes_to_make(&self, settings: &ClipSettings, root_motion: bool, from: &Rig, to: &Rig) -> usize {
        let (start, end) = settings.range.unwrap_or((0.0, self.seconds()));
        let keys: usize = self.tracks.iter().map(|track| track.keys_within((start, end)).len()).sum();
        // Retargeting and root motion fill in between keys that are far apart.
        let frames = (((end - start) * 60.0) as usize).min(keys.saturating_mul(1024));
        let tracks = if settings.retarget || settings.seamless || settings.footsteps {
            100
        } else {
            8 * usize::from(root_motion)
        };
        let keys = keys.saturating_add(frames.saturating_mul(tracks));
        keys.saturating_mul(BYTES_IN_A_KEY).saturating_add(from.posed_bytes().max(to.posed_bytes()))
    }
}

/// Tracks that move share their frames, so each may take as many as the longest has keys.
pub(super) fn check_keys(curves: &Curves, limits: &Limits) -> Result<()> {
    let moving = curves.values().filter(|curve| curve.spread(curve.values[0]) > 0.0);
    let (count, longest) = moving.fold((0usize, 0), |(count, most), curve| (count + 1, curve.times.len().max(most)));
    let what = format_args!("its {count} moving tracks of up to {longest} keys are too many keys");
    limits.on_keys().check(count.saturating_mul(longest), what)
}

/// Bounds each joint's scale and distance in model space, by the largest values on the way down to it.
pub(super) fn check_reach(rig: &Rig, curves: &Curves) -> Result<()> {
    /// It leaves room for what layers add.
    const MOST: f32 = 1e24;
    let largest = |target: Target| match curves.get(&target) {
        Some(curve) if !curve.values.iter().all(|value| value.is_finite()) => f32::INFINITY,
        Some(curve) => curve.bound(),
        None => target.rest(rig).abs().max_element(),
    };
    let mut bounds = vec![(1.0f32, 0.0f32); rig.joint_count()];
    for (joint, parent) in rig.hierarchy().parents_first() {
        let (scale, distance) = parent.map_or((1.0, 0.0), |parent| bounds[parent]);
        let own @ [translation, _, own_scale] = Target::all_of(joint).map(largest);
        bounds[joint] = (scale * own_scale, distance + scale * translation);
        if !own.into_iter().chain(<[f32; 2]>::from(bounds[joint])).all(|number| number <= MOST) {
            let name = rig.joint_names().name(joint);
            return Err(Error::invalid(format!("it moves or scales joint `{name}` out of range")));
        }
    }
    match (0..rig.channel_count()).find(|&channel| largest(Target::Float(channel)) > MOST) {
        Some(channel) => Err(Error::invalid(format!("it takes `{}` out of range", rig.channel_names().name(channel)))),
        None => Ok(()),
    }
}
