//! Getting up from where a ragdoll lies.

use glam::{DVec3, Quat, Vec3, Vec3Swizzles};

use super::{RagdollState, relative};
use crate::base::error::{Error, Result};
use crate::clip::{Clip, Travel};
use crate::math::quat;
use crate::play::event::RootMotion;

/// How to get up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GetUp {
    /// The index of the clip whose first frame is most like the way that the body lies.
    pub clip: usize,
    /// [Apply](RootMotion::apply) this to the character's place, and that frame then lies where the body does.
    pub motion: RootMotion,
}

impl RagdollState {
    /// Chooses among clips that get up, such as one from the back and one from the front, and finds where the character
    /// has to stand for it. `floor` is the height of the ground under the body, in model space.
    ///
    /// The simulated bodies are put into the character's new frame, so nothing jumps. Move the character, and start the clip
    /// with a short fade, which only joints with no body show. When that is over, fade the job's weight to 0.
    ///
    /// # Errors
    /// If there is no clip, one is for another rig, `floor` is not finite, or a body has not been simulated.
    pub fn get_up(&mut self, clips: &[&Clip], floor: f32) -> Result<GetUp> {
        let (links, list) = (&self.0.job.links, &mut self.0.list);
        if !clips.iter().all(|clip| clip.rig().has_joint(links[0].joint)) {
            return Err(Error::handle("a clip to get up with is for another rig"));
        } else if !floor.is_finite() || list.iter().any(|kept| kept.simulated.is_none()) {
            return Err(Error::invalid("getting up needs a finite floor, and every body's simulated place"));
        }
        let lying = |body: usize| list[body].simulated.unwrap_or_default();
        let fit = |(clip, own): (usize, &&Clip)| {
            let first = |body: usize| own.joint_matrix_at(links[body].joint, 0.0);
            // The turn about the hips that takes the clip's joints nearest to the bodies, by least squares.
            let (mut sine, mut cosine) = (0.0, 0.0);
            for body in 1..links.len() {
                let (from, to) =
                    ((first(body).translation() - first(0).translation()).xz(), (lying(body).0 - lying(0).0).xz());
                (sine, cosine) = (sine + to.perp_dot(from), cosine + to.dot(from));
            }
            let yaw = libm::atan2f(sine, cosine);
            let turn = quat::from_axis_angle(Vec3::Y, yaw);
            let likeness = quat::dot(quat::mul(turn, first(0).rotation()), lying(0).1).abs();
            (likeness, clip, (lying(0).0 - quat::rotate(turn, first(0).translation())).with_y(floor), yaw)
        };
        let best = clips.iter().enumerate().map(fit).reduce(|best, next| if next.0 > best.0 { next } else { best });
        let (_, clip, position, yaw) = best.ok_or_else(|| Error::invalid("getting up needs a clip"))?;
        let frame: (Vec3, Quat) = (position, quat::from_axis_angle(Vec3::Y, yaw));
        list.iter_mut().for_each(|kept| kept.simulated = kept.simulated.map(|placed| relative(frame, placed)));
        Ok(GetUp { clip, motion: RootMotion::new(Travel { translation: DVec3::from(position), yaw: yaw.into() }, 1.0) })
    }
}
