//! Jobs of a user's own, and a random choice among those and the built-in ones.

use std::sync::Arc;

use fastrand::Rng;
use playgraph::glam::Vec3;
use playgraph::*;

use super::graphs::Recipe;
use super::pick;

/// Mixes in its other inputs, and sets a float from a model-space read. It makes no promise about its joints.
#[derive(Clone)]
struct Merge {
    share: BoundValue,
    hand: Joint,
    grip: Channel,
}

impl Job for Merge {
    fn save_state(&self, _: StateForm, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        for input in 1..pose.input_count() {
            pose.mix_in(input, pose.value(&self.share).clamp(0.0, 1.0), None);
        }
        pose.set_float(self.grip, pose.model_position(self.hand).y);
    }
}

/// Counts firings in its logic hook, which also scales root motion, and shows the count in a joint.
#[derive(Clone)]
pub struct Tally {
    pub count: u32,
    trigger: Param<Trigger>,
    /// It moves the first joint to where the second is, so it reads a block of the pose that an output may leave out.
    joints: [Joint; 2],
}

impl Job for Tally {
    fn start(&mut self) {
        self.count = 0;
    }

    fn logic(&mut self, logic: &mut LogicContext) {
        self.count += u32::from(logic.fired(self.trigger));
        let mut motion = logic.root_motion();
        motion.translation *= 1.5;
        logic.set_root_motion(motion);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let [moved, read] = self.joints;
        pose.set_model_position(moved, pose.model_position(read) + Vec3::Y * 0.01 * self.count as f32);
    }

    fn checksum(&self) -> u64 {
        self.count.into()
    }

    fn save_state(&self, _: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend((self.count as u16).to_le_bytes());
        Ok(())
    }

    fn load_state(&mut self, _: StateForm, bytes: &[u8]) -> Result<()> {
        self.count = u16::from_le_bytes(bytes.try_into().map_err(|_| Error::invalid("it is not a count"))?).into();
        Ok(())
    }
}

/// Gives the first joint the second's rotation, and lifts it.
struct Imitate([Joint; 2], BoundValue);

impl BatchJob for Imitate {
    type State = ();

    fn pose(&self, batch: &mut Batch<()>) {
        let [moved, read] = self.0;
        let lift = LaneVec3::from(Vec3::Y * 0.05).scale(batch.value(&self.1));
        batch.set_local_translation(moved, batch.local(moved).translation + lift);
        batch.set_local_rotation(moved, batch.local(read).rotation);
    }
}

/// Goes on to its next input, from the start, at each firing.
#[derive(Clone)]
struct Rota {
    current: u8,
    trigger: Param<Trigger>,
    speed: BoundValue,
    event: Arc<str>,
}

impl LogicNode for Rota {
    fn start(&mut self) {
        self.current = 0;
    }

    fn steer(&mut self, node: &mut Steering) {
        // Edits may have taken its inputs away.
        if node.fired(self.trigger) && node.input_count() > 0 {
            let [current, next] = [0, 1].map(|ahead| (usize::from(self.current) + ahead) % node.input_count());
            node.set_weight(current, 0.0);
            node.set_weight(next, 1.0);
            node.set_speed(next, node.value(&self.speed));
            node.restart(next, 0.1231);
            node.fire(&self.event, &EventData::new());
            self.current = next as u8;
        }
    }

    fn checksum(&self) -> u64 {
        self.current.into()
    }

    fn save_state(&self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.push(self.current);
        Ok(())
    }

    fn load_state(&mut self, bytes: &[u8]) -> Result<()> {
        [self.current] = bytes.try_into().map_err(|_| Error::invalid("it is not a place"))?;
        Ok(())
    }
}

/// A logic node, named as a [job] is.
pub fn logic(name: &str, inputs: Vec<NodeDef>) -> NodeDef {
    let make = |setup: &mut JobSetup| {
        Ok(Rota { current: 0, trigger: setup.param("go")?, speed: setup.value("v + 0.4")?, event: "next".into() })
    };
    NodeDef::logic(make, inputs).named(format!("{name}/rota"))
}

/// The first three remember earlier poses.
pub const JOB_TYPES: [&str; 14] = [
    "spring",
    "sure_feet",
    "ragdoll",
    "two_bone",
    "grip",
    "feet",
    "stride",
    "look_at",
    "chain",
    "twist",
    "corrective",
    "merge",
    "tally",
    "imitate",
];

/// A job over the first of `inputs`, or all of them if it takes several. It is named `{name}/{its type}`.
pub fn job(dice: &mut Rng, recipe: Recipe, name: &str, mut inputs: Vec<NodeDef>) -> NodeDef {
    let (job_type, input) = (pick(dice, &JOB_TYPES[if recipe.has_springs { 0 } else { 3 }..]), inputs.remove(0));
    let weight = Value::from(pick(dice, &["1", "0.6", "v", "w", "if(p, 0, 1)"]));
    let side = pick(dice, &["L", "R"]);
    let [upper_arm, forearm, hand, fingers] =
        ["upper_arm", "forearm", "hand", "fingers"].map(|joint| format!("{joint}.{side}"));
    let pair = pick(dice, &[["head", "toe.R"], ["hand.L", "hand.R"], ["foot.L", "neck"]]);
    let bind = move |setup: &mut JobSetup| -> Result<[Joint; 2]> {
        let joints = [setup.joint(pair[0])?, setup.joint(pair[1])?];
        if recipe.jobs_declare_joints {
            setup.uses_only(joints);
        }
        Ok(joints)
    };
    let legs = [["thigh.L", "shin.L", "foot.L"], ["thigh.R", "shin.R", "foot.R"]];
    let feet = legs.map(|[thigh, shin, foot]| Foot::new(thigh, shin, foot, "ground"));
    let node = match job_type {
        "spring" => Spring::new(&upper_arm, &fingers).weight(weight).over(input),
        "two_bone" => {
            TwoBoneIk::new(&upper_arm, &forearm, &hand, "at").pole([0.0, 1.0, -1.0]).weight(weight).over(input)
        }
        "grip" => {
            let point = Point::on_joint(pair[0], Vec3::Z * 0.1);
            TwoBoneIk::new(&upper_arm, &forearm, &hand, point.clone()).rotation(point).weight(weight).over(input)
        }
        "feet" => PlantFeet::new("hips", feet).weight(weight).over(input),
        "sure_feet" => {
            let feet =
                feet.into_iter().zip(["toe.L", "toe.R"]).map(|(foot, toe)| foot.toe(toe).toe_ground("ground / 2"));
            PlantFeet::new("hips", feet).smoothing(0.1).place("at", "v").lock().weight(weight).over(input)
        }
        "stride" => Stride::new("hips", legs).scale("v + 0.5").turn("40 * w", ["spine"]).weight(weight).over(input),
        "ragdoll" => Ragdoll::new(weight).mask([("hips", 0.5), (&*upper_arm, 1.0)]).over(input),
        "look_at" => LookAt::new([("neck", 30.0), ("head", 50.0)], "at").weight(weight).over(input),
        "chain" => ChainIk::new("chest", &hand, "at").iterations(3).weight(weight).over(input),
        "twist" => Twist::new(&hand, [(&*forearm, 0.5)]).over(input),
        "corrective" => Corrective::new(&forearm, "grip", (0.0, 90.0)).over(input),
        "merge" => {
            let make = move |setup: &mut JobSetup| {
                Ok(Merge { share: setup.value(&weight)?, hand: setup.joint(&hand)?, grip: setup.channel("grip")? })
            };
            NodeDef::job(make, [input].into_iter().chain(inputs))
        }
        "tally" => NodeDef::job(
            move |setup| Ok(Tally { count: 0, trigger: setup.param("go")?, joints: bind(setup)? }),
            [input],
        ),
        _ => NodeDef::batch_job(move |setup| Ok(Imitate(bind(setup)?, setup.value(&weight)?)), input),
    };
    node.named(format!("{name}/{job_type}"))
}
