//! One character's bodies in a rapier world.

use playgraph::glam::{Quat, Vec3};
use playgraph::{Error, Part, RagdollBody, RagdollDef, RagdollState, Result};
use rapier3d::parry::query::intersection_test;
use rapier3d::prelude::*;

use crate::check::{check_body, check_state, require};
use crate::joints;
use crate::mass::{centre, inertia, weigh};
use crate::placement::{Placement, pose_after, vector};
use crate::settings::{RagdollSettings, check_strength};

/// A body is at rest below this speed, and this many radians a second.
const RESTING_SPEED: f32 = 0.05;
const RESTING_SPIN: f32 = 0.5;
/// Light limbs on a heavy trunk need more of the solver than loose bodies do.
const EXTRA_ITERATIONS: usize = 20;
/// Contacts are found this far ahead. A limb that is stopped only once it has hit is pulled off its joint for a frame.
const LOOK_AHEAD: f32 = 0.3;
const GONE: &str = "the ragdoll's bodies are not all in this world";

/// One character's bodies and joints in a rapier world.
///
/// In each frame, advance and move the character, [`drive`](Self::drive), step the world, [`write`](Self::write), and
/// pose the character. Dropping it leaves the bodies in the world: call [`remove`](Self::remove).
#[derive(Debug)]
#[must_use]
pub struct PhysicsRagdoll {
    /// In the order of the [`RagdollDef`].
    pub(crate) bodies: Vec<Body>,
    /// It follows the animated hips, and a powered ragdoll hangs from it.
    guide: RigidBodyHandle,
    mass: f32,
    strength: f32,
}

#[derive(Debug)]
pub(crate) struct Body {
    def: RagdollBody,
    pub handle: RigidBodyHandle,
    /// To its parent or, for the hips, to the guide.
    joint: ImpulseJointHandle,
    /// The moment of inertia of this body and all that hang from it, about its joint.
    inertia: f32,
}

impl PhysicsRagdoll {
    /// Adds bodies to the world, placed and moving as the character's last pose had them. Call it after posing, with the
    /// `placement` of that pose. Bodies outside the job's mask are kinematic, and follow the animation.
    ///
    /// Bodies collide with each other, unless they are joined or overlap at the start.
    ///
    /// # Errors
    /// If the job has not been posed, `def` is not for its rig, or a number is out of range. Nothing is then added.
    pub fn new(
        world: &mut PhysicsWorld,
        def: &RagdollDef,
        state: &RagdollState,
        placement: Placement,
        settings: RagdollSettings,
    ) -> Result<Self> {
        settings.check()?;
        def.bodies.iter().enumerate().try_for_each(|(index, body)| check_body(index, body))?;
        check_state(state, def.bodies.len())?;
        let origin = placement.pose()?;
        let motions = Vec::from_iter((0..def.bodies.len()).flat_map(|body| state.animated(body)));
        let guide = RigidBodyBuilder::kinematic_position_based().pose(origin * pose_after(&motions[0], 0.0));
        let guide = world.insert_body(guide);
        let RagdollSettings { mass, strength, .. } = settings;
        let mut ragdoll = Self { bodies: Vec::new(), guide, mass, strength };
        let mut placed: Vec<(Pose, SharedShape)> = Vec::new();
        for (index, (body, motion)) in def.bodies.iter().zip(&motions).enumerate() {
            let pose = origin * pose_after(motion, 0.0);
            let shape = SharedShape::capsule(vector(body.capsule[0]), vector(body.capsule[1]), body.radius);
            let collider = ColliderBuilder::new(shape.clone()).mass_properties(weigh(&shape, mass * body.mass));
            let collider = collider.friction(settings.friction);
            let is_simulated = state.mask_weight(index) > 0.0;
            let kind = if is_simulated { RigidBodyType::Dynamic } else { RigidBodyType::KinematicPositionBased };
            // Rapier's velocity is that of the centre of mass.
            let velocity = motion.velocity + motion.angular_velocity.cross(centre(body, motion) - motion.position);
            let rigid = RigidBodyBuilder::new(kind)
                .pose(pose)
                .linvel(origin.rotation * vector(velocity) + vector(settings.velocity))
                .angvel(origin.rotation * vector(motion.angular_velocity))
                .soft_ccd_prediction(LOOK_AHEAD)
                .additional_solver_iterations(EXTRA_ITERATIONS);
            let (handle, _) = world.insert(rigid, collider.collision_groups(settings.collision_groups));
            let (parent, joint) = body.link.map_or((guide, joints::loose()), |link| {
                let mut joint = joints::ball(&link);
                joints::fit(&mut joint, &link, [&motions[link.parent], motion]);
                (ragdoll.bodies[link.parent].handle, joint)
            });
            for (other, (other_pose, other_shape)) in ragdoll.bodies.iter().zip(&placed) {
                let overlap = intersection_test(&pose, &*shape, other_pose, &**other_shape);
                if other.handle != parent && overlap.is_ok_and(|overlap| overlap.intersecting) {
                    world.insert_impulse_joint(other.handle, handle, joints::loose());
                }
            }
            let (joint, inertia) = (world.insert_impulse_joint(parent, handle, joint), inertia(def, &motions, index));
            ragdoll.bodies.push(Body { def: body.clone(), handle, joint, inertia: mass * inertia });
            placed.push((pose, shape));
        }
        ragdoll.power(world, state)?;
        Ok(ragdoll)
    }

    /// Changes how hard it strives for the animated pose, from the next [`drive`](Self::drive).
    ///
    /// # Errors
    /// If it is not from 0 to 10.
    pub fn set_strength(&mut self, strength: f32) -> Result<()> {
        check_strength(strength).map(|()| self.strength = strength)
    }

    /// Aims the kinematic bodies and the motors at the animation. Call it before each step of the world, with the placement
    /// that the character has at the end of that step.
    ///
    /// # Errors
    /// If the bodies are not in this world, the state is another rig's or has no pose, or `placement` is not finite.
    pub fn drive(&self, world: &mut PhysicsWorld, state: &RagdollState, placement: Placement) -> Result<()> {
        check_state(state, self.bodies.len())?;
        let (origin, dt) = (placement.pose()?, world.integration_parameters.dt);
        let handles = self.bodies.iter().map(|body| body.handle).enumerate();
        for (index, handle) in handles.chain([(0, self.guide)]) {
            if rigid_body(world, handle)?.is_kinematic() {
                // The last pose is a step behind.
                let next = origin * pose_after(&state.animated(index).unwrap_or_default(), dt);
                world.bodies[handle].set_next_kinematic_position(next);
            }
        }
        self.power(world, state)
    }

    fn power(&self, world: &mut PhysicsWorld, state: &RagdollState) -> Result<()> {
        let (is_powered, dt) = (self.strength > 0.0, world.integration_parameters.dt);
        for (index, body) in self.bodies.iter().enumerate() {
            let joint = world.impulse_joints.get_mut(body.joint, is_powered).ok_or_else(|| Error::invalid(GONE))?;
            let Some(link) = &body.def.link else {
                joints::hold_up(&mut joint.data, self.mass, body.inertia, self.strength);
                continue;
            };
            let [parent, own] = [link.parent, index].map(|body| state.animated(body).unwrap_or_default());
            if is_powered {
                joints::fit(&mut joint.data, link, [&parent, &own]);
            }
            joints::power(&mut joint.data, [&parent, &own], body.inertia, self.strength, dt);
        }
        Ok(())
    }

    /// Gives the job the simulated pose. Call it after stepping the world, and before posing the character at `placement`.
    ///
    /// # Errors
    /// If the bodies are not in this world, the state is another rig's or has no pose, or `placement` is not finite.
    pub fn write(&self, world: &PhysicsWorld, state: &mut RagdollState, placement: Placement) -> Result<()> {
        check_state(state, self.bodies.len())?;
        let to_model = placement.pose()?.inverse();
        self.bodies.iter().enumerate().try_for_each(|(index, body)| {
            let rotation = to_model.rotation * *rigid_body(world, body.handle)?.rotation();
            let position = to_model * self.joined_position(world, body)?;
            state.set_simulated(index, position.to_array().into(), Quat::from_array(rotation.to_array()))
        })
    }

    /// Where a body would be if no joint above it had come apart, as one can for a frame in a hard landing.
    fn joined_position(&self, world: &PhysicsWorld, body: &Body) -> Result<Vector> {
        let own = rigid_body(world, body.handle)?;
        let Some(link) = body.def.link.filter(|_| own.is_dynamic()) else { return Ok(own.translation()) };
        let joint = world.impulse_joints.get(body.joint).ok_or_else(|| Error::invalid(GONE))?;
        let parent = &self.bodies[link.parent];
        let anchor = *rigid_body(world, parent.handle)?.rotation() * joint.data.local_anchor1();
        Ok(self.joined_position(world, parent)? + anchor)
    }

    /// The rapier body of a part, if the ragdoll has one.
    pub fn body(&self, part: Part) -> Option<RigidBodyHandle> {
        self.bodies.iter().find(|body| body.def.part == part).map(|body| body.handle)
    }

    /// Gives a part an impulse in world space, at a point of the world or else at its centre of mass.
    ///
    /// # Errors
    /// If the part has no body in this world or is outside the job's mask, or a number is not finite.
    pub fn push(&self, world: &mut PhysicsWorld, part: Part, impulse: Vec3, at: Option<Vec3>) -> Result<()> {
        require(impulse.is_finite() && at.is_none_or(Vec3::is_finite), "a push must be finite")?;
        let refusal = |cause: &str| Error::invalid(format!("{} cannot be pushed: {cause}", part.name()));
        let handle = self.body(part).ok_or_else(|| refusal("it has no body of its own"))?;
        if !rigid_body(world, handle)?.is_dynamic() {
            return Err(refusal("it is outside the job's mask"));
        }
        match at {
            Some(point) => world.bodies[handle].apply_impulse_at_point(vector(impulse), vector(point), true),
            None => world.bodies[handle].apply_impulse(vector(impulse), true),
        }
        Ok(())
    }

    /// Whether every simulated body has all but stopped. So has one that starts from a still pose: let it fall first.
    pub fn is_at_rest(&self, world: &PhysicsWorld) -> bool {
        let simulated = self.bodies.iter().filter_map(|body| world.bodies.get(body.handle));
        simulated
            .filter(|body| body.is_dynamic())
            .all(|body| body.linvel().length() < RESTING_SPEED && body.angvel().length() < RESTING_SPIN)
    }

    /// Takes its bodies and joints out of the world. The job keeps the last pose written, to fade from.
    pub fn remove(self, world: &mut PhysicsWorld) {
        for handle in self.bodies.iter().map(|body| body.handle).chain([self.guide]) {
            world.remove_body(handle);
        }
    }
}

pub(crate) fn rigid_body(world: &PhysicsWorld, handle: RigidBodyHandle) -> Result<&RigidBody> {
    world.bodies.get(handle).ok_or_else(|| Error::invalid(GONE))
}
