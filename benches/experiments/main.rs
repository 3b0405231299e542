//! The experiments of `docs/performance.md`. `cargo bench --bench experiments -- MODEL [FOLDER]` prints a table for
//! each and, given a folder, draws it there. The model needs clips `walk` and `run`.

mod ik;
mod report;
mod slices;

use std::sync::Arc;
use std::time::{Duration, Instant};

use playgraph::*;

use report::Report;

const DT: f64 = 1.0 / 60.0;
const WARM_UP: usize = 30;
const FRAMES: usize = 200;

type Frame = Box<dyn FnMut()>;

/// Times the contenders in turns of ten frames, so that the machine's drift falls on all alike. The first frame of a
/// turn refills the cache, and is not counted.
fn race(mut contenders: Vec<(&'static str, Frame)>) -> Vec<(&'static str, FrameStats)> {
    let mut times = vec![Vec::<Duration>::new(); contenders.len()];
    for _ in 0..(WARM_UP + FRAMES) / 10 {
        for ((_, frame), times) in contenders.iter_mut().zip(&mut times) {
            frame();
            times.extend((0..10).map(|_| timed(&mut *frame)));
        }
    }
    contenders
        .iter()
        .zip(times)
        .map(|((name, _), times)| (*name, FrameStats::of(times.into_iter().skip(WARM_UP))))
        .collect()
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

struct Lab {
    model: Model,
    clips: [Clip; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Automatic,
    Shared,
    Each,
}

impl Lab {
    fn two_clips(&self) -> NodeDef {
        NodeDef::mixer(self.clips.iter().map(|clip| (0.5, NodeDef::looping(clip))))
    }

    fn def(&self, root: impl Into<NodeDef>) -> GraphDef {
        GraphDef::builder(self.model.rig()).build(root).unwrap()
    }

    fn crowd(
        &self,
        root: impl Into<NodeDef>,
        count: usize,
        mode: Mode,
        threads: usize,
        prepare: impl Fn(&mut Character),
    ) -> Frame {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let (def, mut scheduler, mut graphs) = (self.def(root), Scheduler::new().with_pool(pool), Vec::new());
        for _ in 0..count {
            if mode != Mode::Shared || graphs.is_empty() {
                graphs.push(scheduler.add(if mode == Mode::Automatic { Graph::new() } else { Graph::manual() }));
            }
            let graph = &mut scheduler[graphs[graphs.len() - 1]];
            let id = graph.spawn(&def);
            let character = &mut graph[id];
            character.restart(character.root(), character.seed()).unwrap();
            prepare(character);
        }
        Box::new(move || match mode {
            Mode::Automatic => scheduler.update(DT).unwrap(),
            _ => graphs.iter().for_each(|&graph| scheduler.step_manual(&[graph], DT).unwrap()),
        })
    }

    fn plain(&self, prepare: impl Fn(&mut Character)) -> Frame {
        self.crowd(self.two_clips(), 600, Mode::Shared, 1, prepare)
    }
}

#[derive(Clone)]
struct Empty;

impl Job for Empty {}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let model = Model::load(args.next().unwrap_or_else(|| "assets/mannequin.glb".into()))?;
    let (lab, report) =
        (Lab { clips: [model.clip("walk")?, model.clip("run")?], model }, Report { folder: args.next() });
    let rig = lab.model.rig();
    println!("{} joints, {}", rig.joint_count(), SimdLevel::best());

    let all_cores = |root: NodeDef, mode| lab.crowd(root, 600, mode, 0, |_| {});
    report.frames(
        "modes",
        "600 characters on every core, by update mode",
        &race(vec![
            ("one shared manual graph", all_cores(lab.two_clips(), Mode::Shared)),
            ("an automatic graph each", all_cores(lab.two_clips(), Mode::Automatic)),
            (
                "a controller each",
                all_cores(StateMachineDef::new("body").state("move", lab.two_clips()).into(), Mode::Automatic),
            ),
            ("a manual graph each", all_cores(lab.two_clips(), Mode::Each)),
        ]),
    )?;

    let spread = |count: usize| {
        Output::exposed(
            rig,
            rig.joints().skip(rig.joint_count() / count - 1).step_by(rig.joint_count() / count).take(count),
        )
    };
    let with = |output: Output| lab.plain(move |character| character.set_output(&output).unwrap());
    report.frames(
        "outputs",
        "600 characters on one thread, by output",
        &race(vec![
            ("every joint", with(Output::ALL)),
            (
                "and an empty job",
                lab.crowd(NodeDef::job(|_| Ok(Empty), [lab.two_clips()]), 600, Mode::Shared, 1, |_| {}),
            ),
            ("24 joints", with(spread(24)?)),
            ("4 joints", with(spread(4)?)),
            ("none", with(Output::NONE)),
        ]),
    )?;

    let every = |steps| lab.plain(move |character| character.set_pose_rate(PoseRate::Every(steps)).unwrap());
    report.frames(
        "rates",
        "600 characters on one thread, by pose rate",
        &race(vec![("full", every(1)), ("half", every(2)), ("quarter", every(4))]),
    )?;

    ik::run(&lab, &report)?;
    Ok(slices::run(&lab, &report)?)
}
