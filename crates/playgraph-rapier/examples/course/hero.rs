//! What a game does for its character in every frame: moving it, casting its rays and stepping its ragdoll.

use playgraph::glam::Vec3;
use playgraph::{Character, GraphDef, RagdollDef, RagdollState, Result, SureFeetState};
use playgraph_rapier::rapier3d::prelude::PhysicsWorld;
use playgraph_rapier::{PhysicsRagdoll, Placement, RagdollSettings};

use crate::level::ground;

pub const DT: f32 = 1.0 / 60.0;

pub struct Hero {
    pub character: Character,
    pub place: Placement,
    pub world: PhysicsWorld,
    /// With the name of its job.
    pub ragdoll: Option<(&'static str, PhysicsRagdoll)>,
}

impl Hero {
    pub fn new(graph: &GraphDef, world: PhysicsWorld, place: Placement) -> Self {
        Self { character: Character::new(graph), place, world, ragdoll: None }
    }

    /// Does all of a frame but posing. `velocity` is in model space, and moves the character when root motion does not.
    pub fn advance(&mut self, velocity: Vec3) -> Result<()> {
        let is_in_air = |character: &Character| character.in_window("rise") || character.in_window("drop");
        let was_in_air = is_in_air(&self.character);
        self.character.advance(DT)?;
        let mut motion = self.character.root_motion();
        motion.translation += velocity * (1.0 - motion.weight) * DT;
        motion.apply(&mut self.place.position, &mut self.place.yaw);
        if !is_in_air(&self.character) {
            // Like a capsule, it takes each stair in one frame.
            self.place.position = ground(&self.world, self.place.position);
        }
        self.character.set("airborne", was_in_air || is_in_air(&self.character))?;
        self.find_ground()?;
        self.simulate()
    }

    fn find_ground(&mut self) -> Result<()> {
        self.character.set("position", self.place.position)?;
        self.character.set("yaw", self.place.yaw)?;
        let footing = *self.character.job_state::<SureFeetState>("feet")?;
        for (foot, names) in [["left_heel", "left_toes"], ["right_heel", "right_toes"]].into_iter().enumerate() {
            for (name, ray) in names.into_iter().zip(footing.rays(foot).unwrap_or([self.place.position; 2])) {
                self.character.set(name, self.place.to_model(ground(&self.world, ray)))?;
            }
        }
        Ok(())
    }

    fn simulate(&mut self) -> Result<()> {
        let Some((job, ragdoll)) = &self.ragdoll else { return Ok(()) };
        let state = self.character.job_state_mut::<RagdollState>(*job)?;
        ragdoll.drive(&mut self.world, state, self.place)?;
        self.world.step();
        ragdoll.write(&self.world, state, self.place)
    }

    /// Hands the bodies of a job over to physics, and gives its chest a blow.
    pub fn hit(&mut self, job: &'static str, def: &RagdollDef, strength: f32, impulse: Vec3) -> Result<()> {
        self.remove_ragdoll();
        let (state, settings) = (self.character.job_state(job)?, RagdollSettings::new().strength(strength));
        let ragdoll = PhysicsRagdoll::new(&mut self.world, def, state, self.place, settings)?;
        ragdoll.push(&mut self.world, playgraph::Part::Chest, impulse, None)?;
        self.ragdoll = Some((job, ragdoll));
        Ok(())
    }

    pub fn get_up(&mut self) -> Result<()> {
        const CLIPS: [&str; 2] = ["get_up_back", "get_up_front"];
        let Some((job, ragdoll)) = &self.ragdoll else { return Ok(()) };
        let [back, front] = CLIPS.map(|name| self.character.clips().get(name).cloned());
        let state = self.character.job_state_mut(*job)?;
        let clip = ragdoll.get_up(&self.world, state, &mut self.place, &[&back?, &front?])?;
        self.remove_ragdoll();
        self.character.fire(CLIPS[clip])
    }

    fn remove_ragdoll(&mut self) {
        if let Some((_, ragdoll)) = self.ragdoll.take() {
            ragdoll.remove(&mut self.world);
        }
    }
}
