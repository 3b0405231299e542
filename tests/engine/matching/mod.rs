//! Motion matching: following a goal, coping with raw data, and being a node like any other.

mod control;
mod data;
mod node;

use playgraph::glam::{DQuat, DVec3, Vec3};
use playgraph::*;

const DT: f64 = 1.0 / 60.0;
const GAITS: &str = "'idle', 'walk', 'run', 'start', 'stop', 'pivot', 'turn_left'";

/// A graph with the example's clips and parameters, and these fields.
fn load(fields: &str) -> Result<GraphDef> {
    let text = format!("Graph(include: ['matching.ron'], {fields})").replace("GAITS", GAITS);
    Loader::new().load_str(&text.replace('\'', "\""), "graphs/test.ron")
}

/// A character, and where its root motion has taken it.
#[derive(Clone)]
struct Walker {
    character: Character,
    position: DVec3,
    yaw: f64,
}

impl Walker {
    fn new(def: &GraphDef) -> Self {
        Self { character: Character::new(def), position: DVec3::ZERO, yaw: 0.0 }
    }

    /// With a matcher of the mannequin's gaits that has these fields too.
    fn with(fields: &str) -> Self {
        Self::new(&load(&format!("root: Match(name: 'move', clips: [GAITS], {fields})")).unwrap())
    }

    /// Sets a parameter to a direction in the world.
    fn aim(&mut self, param: &str, direction: DVec3) {
        self.character.set(param, (DQuat::from_rotation_y(-self.yaw) * direction).as_vec3()).unwrap();
    }

    fn step(&mut self, dt: f64) {
        self.character.step(dt).unwrap();
        self.character.root_motion().apply_f64(&mut self.position, &mut self.yaw);
    }

    /// Is steered with a velocity along X and Z, calls `watch` after each frame, and returns the last second's travel.
    fn watch(&mut self, seconds: usize, [x, z]: [f64; 2], mut watch: impl FnMut(&Self)) -> Vec3 {
        let mut from = self.position;
        for frame in 0..60 * seconds {
            from = if frame % 60 == 0 { self.position } else { from };
            self.aim("velocity", DVec3::new(x, 0.0, z));
            self.step(DT);
            watch(self);
        }
        (self.position - from).as_vec3()
    }

    fn go(&mut self, seconds: usize, velocity: [f64; 2]) -> Vec3 {
        self.watch(seconds, velocity, |_| {})
    }

    fn in_world(&self, joint: &str) -> DVec3 {
        let at = self.character.joint_matrix(self.character.rig().joint(joint).unwrap()).translation();
        self.position + DQuat::from_rotation_y(self.yaw) * at.as_dvec3()
    }

    /// The clip that has most of its pose, and that clip's time.
    fn playing(&self) -> (String, f64) {
        let heaviest = self.character.clip_weights().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
        (heaviest.clip.name().to_owned(), heaviest.seconds)
    }

    fn report(&self) -> MatchReport {
        *self.character.report().nodes().find_map(|node| node.matching.clone()).unwrap()
    }
}
