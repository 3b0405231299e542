//! Two-bone IK: batched, for each character by itself, and the solver alone.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::lab::{Crowd, Lab, all_threads, race};
use crate::report::Report;

const TARGET: Vec3 = Vec3::new(0.2, 0.9, 0.3);

/// The same solve as an ordinary job, written as a game would.
#[derive(Clone)]
struct OneByOne([Joint; 3]);

impl Job for OneByOne {
    fn pose(&mut self, pose: &mut PoseContext) {
        let [root, mid, tip] = self.0;
        let ([a, b, c], [at_root, at_mid, at_tip]) =
            (self.0.map(|joint| pose.model_position(joint)), self.0.map(|joint| pose.model_rotation(joint)));
        let (upper, lower) = (b - a, c - b);
        let cosine = ((TARGET - a).length_squared() - upper.length_squared() - lower.length_squared())
            / (2.0 * upper.length() * lower.length());
        let bend = Quat::from_axis_angle(
            upper.cross(lower).normalize_or(Vec3::X),
            cosine.clamp(-1.0, 1.0).acos() - upper.angle_between(lower),
        );
        let swing =
            Quat::from_rotation_arc((upper + bend * lower).normalize_or(Vec3::Y), (TARGET - a).normalize_or(Vec3::Y));
        pose.set_model_rotation(root, swing * at_root);
        pose.set_local_rotation(mid, at_root.inverse() * bend * at_mid);
        pose.set_local_rotation(tip, (swing * bend * at_mid).inverse() * at_tip);
    }
}

/// Solves limbs that are already in lanes, and keeps the time that it took.
struct SolverAlone(Vec<(TwoBones, LaneVec3, LaneVec3)>);

impl BatchJob for SolverAlone {
    type State = Duration;

    fn pose(&self, batch: &mut Batch<Duration>) {
        let start = std::time::Instant::now();
        for (bones, target, pole) in black_box(&self.0) {
            black_box(bones.solve(*target, Some(*pole), 0.0));
        }
        let time = start.elapsed();
        batch.write(Lanes::default(), |state, _| *state = time);
    }
}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let rig = lab.model.rig();
    let has_length = |joint: Joint| rig.raw_joint(joint).rest.translation.length() > 1e-3;
    let limbs = rig.joints().filter_map(|tip| Some([rig.parent(rig.parent(tip)?)?, rig.parent(tip)?, tip]));
    let limbs: Vec<_> = limbs.filter(|limb| has_length(limb[1]) && has_length(limb[2])).collect();
    let spread = |solves: usize| -> Vec<_> { (0..solves).map(|index| limbs[index * limbs.len() / solves]).collect() };
    let crowd = |solves, threads, node: &dyn Fn(NodeDef, [Joint; 3]) -> NodeDef| {
        Crowd { count: 300, threads, ..lab.crowd(spread(solves).into_iter().fold(lab.two_clips(), node)) }.frame()
    };
    let one_by_one = |input, limb| NodeDef::job(move |_| Ok(OneByOne(limb)), [input]);
    let batched = |input, limb: [Joint; 3]| {
        let [root, mid, tip] = limb.map(|joint| rig.joint_name(joint));
        TwoBoneIk::new(root, mid, tip, TARGET).over(input)
    };
    report.frames(
        "ik16",
        "300 characters on one thread, 16 solves each",
        &race(vec![
            ("a job for each character", crowd(16, 1, &one_by_one)),
            ("batch jobs", crowd(16, 1, &batched)),
            ("no IK", crowd(0, 1, &batched)),
        ]),
    )?;
    report.frames(
        "ik64",
        "300 characters, 64 solves each",
        &race(vec![
            ("for each character, one thread", crowd(64, 1, &one_by_one)),
            ("for each character, every core", crowd(64, all_threads(), &one_by_one)),
            ("batch jobs, every core", crowd(64, all_threads(), &batched)),
        ]),
    )?;

    const BATCHES: usize = 128;
    let mut dice = fastrand::Rng::with_seed(1);
    let mut point = || LaneVec3::from(Vec3::new(dice.f32(), dice.f32(), dice.f32()) - 0.5);
    let limbs: Arc<Vec<_>> = Arc::new(
        (0..BATCHES).map(|_| (TwoBones { upper: point(), lower: point(), hinge: point() }, point(), point())).collect(),
    );
    let mut character =
        Character::new(&lab.def(NodeDef::batch_job(move |_| Ok(SolverAlone(limbs.to_vec())), NodeDef::rest())));
    let times = (0..2000).map(|_| {
        character.step(0.0).unwrap();
        *character.job_state::<Duration>(character.root()).unwrap()
    });
    println!(
        "\nThe solver alone, with a pole: {:.1} ns a solve",
        FrameStats::of(times).median_ms * 1e6 / (8 * BATCHES) as f64
    );
    Ok(())
}
