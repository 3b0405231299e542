//! The bodies' centres of mass and inertias.

use playgraph::glam::Vec3;
use playgraph::{BodyMotion, RagdollBody, RagdollDef};
use rapier3d::prelude::*;

/// A capsule is made as hard to twist as to swing. A thin one would spin through its joint's limits.
pub(crate) fn weigh(shape: &SharedShape, mass: f32) -> MassProperties {
    let solid = shape.mass_properties(1.0);
    let inertia = solid.principal_inertia().max_element() * mass / solid.mass();
    MassProperties::new(solid.local_com, mass, Vector::splat(inertia))
}

/// A body's centre of mass, in model space.
pub(crate) fn centre(body: &RagdollBody, motion: &BodyMotion) -> Vec3 {
    motion.position + motion.rotation * body.capsule[0].midpoint(body.capsule[1])
}

/// About how much inertia hangs from a body's joint, in a character of mass 1.
pub(crate) fn inertia(def: &RagdollDef, motions: &[BodyMotion], top: usize) -> f32 {
    let upward = |body| std::iter::successors(Some(body), |&body: &usize| Some(def.bodies[body].link?.parent));
    let moment = |index: usize| {
        let body = &def.bodies[index];
        body.mass * (centre(body, &motions[index]).distance_squared(motions[top].position) + body.radius * body.radius)
    };
    (top..motions.len()).filter(|&body| upward(body).any(|above| above == top)).map(moment).sum()
}
