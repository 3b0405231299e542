//! One character copies another's pose as it plays, and looks aside by a muscle of its own.

use playgraph::{Avatar, Character, GraphDef, HumanPose, Job, Model, Muscle, NodeDef, Part, PoseContext, Result};

#[derive(Clone)]
struct Puppet {
    avatar: Avatar,
    pose: HumanPose,
}

impl Job for Puppet {
    fn pose(&mut self, context: &mut PoseContext) {
        self.pose.set_muscle(Part::Head, Muscle::degrees(0.0, 0.0, 40.0));
        context.set_human_pose(&self.avatar, &self.pose);
    }
}

fn main() -> Result<()> {
    let model = Model::load("assets/mannequin.glb")?;
    let (mut leader, leader_avatar) = (Character::looping(&model.clip("wave")?), Avatar::new(model.rig())?);

    // Any humanoid would do.
    let small = model.scaled(0.5)?;
    let job = NodeDef::job(|setup| Ok(Puppet { avatar: Avatar::new(setup.rig())?, pose: HumanPose::default() }), []);
    let mut follower = Character::new(&GraphDef::builder(small.rig()).build(job.named("puppet"))?);

    let hand = model.rig().joint("hand.R")?.index();
    for _ in 0..5 {
        leader.step(0.2)?;
        follower.job_state_mut::<Puppet>("puppet")?.pose = leader_avatar.read_matrices(leader.joint_matrices())?;
        follower.step(0.2)?;
        let [large, small] = [&leader, &follower].map(|character| character.joint_matrices()[hand].translation());
        println!("right hands at {large:.2} and {small:.2}");
    }
    Ok(())
}
