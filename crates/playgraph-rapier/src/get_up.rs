//! From physics back to animation.

use playgraph::{Clip, Error, RagdollState, Result};
use rapier3d::prelude::*;

use crate::ragdoll::rigid_body;
use crate::{PhysicsRagdoll, Placement};

impl PhysicsRagdoll {
    /// Chooses the clip whose first frame is most like the way that the body lies, and returns its index. `placement` is
    /// moved and turned so that this frame lies where the body does, on the ground under the hips. That is the nearest
    /// collider that is neither dynamic, a sensor, nor outside the ragdoll's collision groups.
    ///
    /// Then [`remove`](Self::remove) the ragdoll, start the clip with a short fade, and after that fade the job's
    /// weight to 0.
    ///
    /// # Errors
    /// If there is no ground under the hips, or as [`write`](Self::write) and [`RagdollState::get_up`].
    pub fn get_up(
        &self,
        world: &PhysicsWorld,
        state: &mut RagdollState,
        placement: &mut Placement,
        clips: &[&Clip],
    ) -> Result<usize> {
        self.write(world, state, *placement)?;
        let hips = rigid_body(world, self.bodies[0].handle)?;
        let is_other = |_, collider: &Collider| self.bodies.iter().all(|own| collider.parent() != Some(own.handle));
        let mut filter = QueryFilter::exclude_dynamic().exclude_sensors().predicate(&is_other);
        filter.groups = hips.colliders().first().map(|&own| world.colliders[own].collision_groups());
        let hit = world.cast_ray(&Ray::new(hips.translation(), Vector::NEG_Y), f32::MAX, true, filter);
        let (_, drop) = hit.ok_or_else(|| Error::invalid("there is no ground under the ragdoll's hips"))?;
        let chosen = state.get_up(clips, hips.translation().y - drop - placement.position.y)?;
        chosen.motion.apply(&mut placement.position, &mut placement.yaw);
        Ok(chosen.clip)
    }
}
