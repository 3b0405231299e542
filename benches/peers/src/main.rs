//! The two-clip crowd, in playgraph and in ozz-animation-rs, on one thread. `docs/performance.md` says how to run it.

use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ozz_animation_rs::*;
use playgraph::glam::Vec3;
use playgraph::{FrameStats, Graph, GraphDef, Model, NodeDef, Scheduler, rayon};

const DT: f32 = 1.0 / 60.0;
const WARM_UP: usize = 30;
const FRAMES: usize = 200;

type Locals = Rc<RefCell<Vec<SoaTransform>>>;

/// One character's jobs. Local poses are scratch memory, which all share.
struct Peer {
    samplers: [SamplingJobRc; 2],
    ratios: [f32; 2],
    to_model: LocalToModelJobRc,
}

struct Peers {
    characters: Vec<Peer>,
    blend: BlendingJobRc,
    ratio_steps: [f32; 2],
}

impl Peers {
    fn new(skeleton: &Rc<Skeleton>, clips: &[Rc<Animation>; 2], phases: &[f32]) -> Self {
        let locals: [Locals; 3] =
            [(); 3].map(|()| ozz_rc_buf(vec![SoaTransform::default(); skeleton.num_soa_joints()]));
        let mut blend = BlendingJobRc::default();
        blend.set_skeleton(skeleton.clone());
        blend.layers_mut().extend([0, 1].map(|index| BlendingLayer::with_weight(locals[index].clone(), 0.5)));
        blend.set_output(locals[2].clone());
        let character = |&phase: &f32| {
            let samplers = [0, 1].map(|index| {
                let mut job = SamplingJobRc::default();
                job.set_context(SamplingContext::from_animation(&clips[index]));
                job.set_animation(clips[index].clone());
                job.set_output(locals[index].clone());
                job
            });
            let mut to_model = LocalToModelJobRc::default();
            to_model.set_skeleton(skeleton.clone());
            to_model.set_input(locals[2].clone());
            to_model.set_output(ozz_rc_buf(vec![Default::default(); skeleton.num_joints()]));
            Peer { samplers, ratios: [phase; 2], to_model }
        };
        let ratio_steps = clips.each_ref().map(|clip| DT / clip.duration());
        Self { characters: phases.iter().map(character).collect(), blend, ratio_steps }
    }

    fn step(&mut self) -> Result<(), OzzError> {
        for character in &mut self.characters {
            for ((job, ratio), step) in character.samplers.iter_mut().zip(&mut character.ratios).zip(self.ratio_steps) {
                *ratio = (*ratio + step).fract();
                job.set_ratio(*ratio);
                job.run()?;
            }
            self.blend.run()?;
            character.to_model.run()?;
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [model, prefix, first, second] = &args[..] else {
        return Err("it takes MODEL PREFIX CLIP CLIP, and reads PREFIX-skeleton.ozz and PREFIX-CLIP.ozz".into());
    };
    let (model, skeleton) = (Model::load(model)?, Rc::new(Skeleton::from_path(format!("{prefix}-skeleton.ozz"))?));
    let animation = |name| Animation::from_path(format!("{prefix}-{name}.ozz")).map(Rc::new);
    let (animations, rig) = ([animation(first)?, animation(second)?], model.rig());
    let mix = NodeDef::mixer([first, second].map(|name| (0.5, NodeDef::looping(name.as_str()))));
    let def = GraphDef::builder(rig).clips_of(&model).build(mix)?;

    println!(
        "| Characters | playgraph, ns a joint | ozz-animation-rs | Times as fast | Apart, mm |\n|---|---|---|---|---|"
    );
    for count in [600, 10_000] {
        let mut scheduler =
            Scheduler::new().with_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(1).build()?));
        let (crowd, mut phases) = (scheduler.add(Graph::new()), Vec::new());
        for _ in 0..count {
            let id = scheduler[crowd].spawn(&def);
            let character = &mut scheduler[crowd][id];
            character.restart(character.root(), character.seed_fraction())?;
            phases.push(character.seed_fraction());
        }
        let (mut peers, mut times) =
            (Peers::new(&skeleton, &animations, &phases), [(); 2].map(|()| Vec::<Duration>::new()));
        // In turns of ten frames, so that the machine's drift falls on both alike.
        for frame in 0..2 * (WARM_UP + FRAMES) {
            let (turn, start) = (frame / 10 % 2, Instant::now());
            if turn == 0 {
                scheduler.update(DT)?
            } else {
                peers.step()?
            }
            times[turn].push(start.elapsed());
        }
        let mut apart = 0.0f32;
        for (ours, peer) in scheduler[crowd].characters().iter().zip(&peers.characters).take(100) {
            for (index, matrix) in peer.to_model.output().ok_or("no output")?.borrow().iter().enumerate() {
                let joint = rig.joint(skeleton.name_by_joint(index as i16).unwrap_or_default())?;
                let theirs = Vec3::from(matrix.w_axis.truncate().to_array());
                apart = apart.max(ours.joint_matrix(joint).translation().distance(theirs));
            }
        }
        if apart > 0.01 {
            return Err(format!("the poses are {apart} m apart, so the two did not do the same work").into());
        }
        let each = 1e6 / (count * skeleton.num_joints()) as f64;
        let [ours, theirs] = times.map(|times| FrameStats::of(times.into_iter().skip(WARM_UP)).median_ms * each);
        println!("| {count} | {ours:.1} | {theirs:.1} | {:.1} | {:.2} |", theirs / ours, apart * 1000.0);
    }
    Ok(())
}
