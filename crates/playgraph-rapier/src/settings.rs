//! What a ragdoll is made with.

use playgraph::Result;
use playgraph::glam::Vec3;
use rapier3d::geometry::InteractionGroups;

use crate::check::require;

/// What a [`PhysicsRagdoll`](crate::PhysicsRagdoll) is made with. The default is a limp one of 70 kg.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct RagdollSettings {
    /// The whole character's mass, in the world's units.
    pub mass: f32,
    /// How hard it strives for the animated pose: 0 is limp, 1 is firm, and 10 is the most.
    pub strength: f32,
    /// The character's own velocity in the world, which is added to that of each animated body.
    pub velocity: Vec3,
    /// The capsules' friction; 0.8 by default.
    pub friction: f32,
    /// The capsules' collision groups. Use them to leave out the character's own capsule.
    pub collision_groups: InteractionGroups,
}

impl Default for RagdollSettings {
    fn default() -> Self {
        Self {
            mass: 70.0,
            strength: 0.0,
            velocity: Vec3::ZERO,
            friction: 0.8,
            collision_groups: InteractionGroups::all(),
        }
    }
}

impl RagdollSettings {
    /// The defaults: a limp ragdoll of 70 kg, which collides with everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the whole character's mass.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets how hard it strives for the animated pose, from 0 to 10.
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Sets the character's own velocity in the world.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Sets the capsules' friction.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the capsules' collision groups.
    pub fn collision_groups(self, collision_groups: InteractionGroups) -> Self {
        Self { collision_groups, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(self.mass > 0.0 && self.mass.is_finite(), "`mass` must be finite and above 0")?;
        require(self.velocity.is_finite(), "`velocity` must be finite")?;
        require(self.friction >= 0.0 && self.friction.is_finite(), "`friction` must be finite and at least 0")?;
        check_strength(self.strength)
    }
}

pub(crate) fn check_strength(strength: f32) -> Result<()> {
    require((0.0..=10.0).contains(&strength), "`strength` must be from 0 to 10")
}
