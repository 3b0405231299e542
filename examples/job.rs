//! A job of the game's own, used from a graph file: it turns a joint by a parameter, and halves root motion in mud.

use playgraph::glam::Quat;
use playgraph::{Character, Job, Joint, Loader, LogicContext, Param, PoseContext, Result};

#[derive(Clone)]
struct Trudge {
    joint: Joint,
    lean: Param<f32>,
    in_mud: bool,
}

impl Job for Trudge {
    fn logic(&mut self, logic: &mut LogicContext) {
        let mut motion = logic.root_motion();
        motion.translation *= if self.in_mud { 0.5 } else { 1.0 };
        logic.set_root_motion(motion);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let leaning = Quat::from_rotation_x(pose.get(self.lean)) * pose.model_rotation(self.joint);
        pose.set_model_rotation(self.joint, leaning);
    }
}

#[derive(serde::Deserialize)]
struct Args {
    joint: String,
}

const GRAPH: &str = r#"Graph(
    rig: "assets/mannequin.glb",
    clips: { "roll": (root_motion: (joint: "root")) },
    params: { "lean": Float(0.3) },
    root: Job(kind: "trudge", name: "legs", args: { "joint": "spine" }, inputs: [Once("roll")]),
)"#;

fn main() -> Result<()> {
    let loader = Loader::new().job("trudge", |args: Args, setup| {
        Ok(Trudge { joint: setup.joint(&args.joint)?, lean: setup.param("lean")?, in_mud: false })
    });
    let def = loader.load_str(GRAPH, concat!(env!("CARGO_MANIFEST_DIR"), "/trudge.ron"))?;
    for in_mud in [false, true] {
        let mut character = Character::new(&def);
        character.job_state_mut::<Trudge>("legs")?.in_mud = in_mud;
        character.step(2.0)?;
        println!("in mud: {in_mud}; rolled {:.2} m", character.root_motion().translation.z);
    }
    Ok(())
}
