//! The user's own jobs.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::common::probe::{Probe, loader, model, text, turn};
use crate::common::{near, refused};

#[derive(Clone)]
struct Script {
    logic: fn(&mut LogicContext),
    pose: fn(&mut PoseContext),
    starts: usize,
    steps: Vec<f64>,
}

impl Job for Script {
    fn start(&mut self) {
        self.starts += 1;
    }

    fn logic(&mut self, logic: &mut LogicContext) {
        self.steps.push(logic.dt());
        (self.logic)(logic);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        (self.pose)(pose);
    }
}

fn scripted(fields: &str, logic: fn(&mut LogicContext), pose: fn(&mut PoseContext)) -> GraphDef {
    let loader = loader(&[]).job("script", move |(): (), _| Ok(Script { logic, pose, starts: 0, steps: Vec::new() }));
    loader.load_str(&text(fields), "test.ron").unwrap()
}

#[test]
fn a_model_space_write_moves_descendants_at_once() {
    let mut character = Character::new(&scripted(
        "root: Job(kind: 'script', inputs: [Loop('lean')])",
        |_| {},
        |pose| {
            let [arm, finger] = ["arm", "finger"].map(|name| pose.rig().joint(name).unwrap());
            pose.set_model_rotation(arm, turn(Vec3::Y, 20.0));
            pose.set_model_position(arm, Vec3::new(1.0, 2.0, 3.0));
            near(pose.model_position(finger).to_array(), [1.0, 2.0, 3.0], 1e-5);
            pose.set_float(pose.rig().channel("blink").unwrap(), pose.model(finger).translation().y);
        },
    ));
    character.run(1, 0.1);
    character.faces("finger", turn(Vec3::Y, 30.0));
    near(character.floats(), [0.0, 2.0], 1e-5);
}

#[test]
fn a_job_reads_and_mixes_several_inputs() {
    let graph = "root: Mixer([(1, Loop('d')), (1, Job(kind: 'script', inputs: [Loop('a'), Loop('b'), Loop('c')]))])";
    let mut character = Character::new(&scripted(
        graph,
        |_| {},
        |pose| {
            let share = pose.input(2).local(pose.rig().joint("c").unwrap()).translation.y;
            pose.mix_in(1, share, None);
        },
    ));
    character.run(1, 0.25);
    character.weighs(&[("d", 0.5), ("a", 0.375), ("b", 0.125)]);
}

#[test]
fn the_logic_hook_runs_once_a_step_without_a_pose_and_changes_root_motion() {
    let graph = "clips: {'forward': (root_motion: (joint: 'root'), events: [(0.1, 'x'), (0.2, 'y')])}, root: Job(kind: 'script', name: 'j', inputs: [Loop('forward')])";
    let double = |logic: &mut LogicContext| {
        let mut motion = logic.root_motion();
        motion.translation *= 2.0;
        logic.set_root_motion(motion);
    };
    let mut character = Character::new(&scripted(graph, double, |_| panic!("posed")));
    for _ in 0..2 {
        character.advance(0.5).unwrap();
        near(character.root_motion().translation.to_array(), [0.0, 0.0, 2.0], 1e-5);
    }
    let script = character.job_state::<Script>("j").unwrap();
    assert_eq!((script.starts, &script.steps[..]), (1, &[0.5, 0.5][..]));
}

#[test]
fn a_panic_switches_off_one_characters_job_and_spares_the_rest() {
    let def = scripted(
        "root: Job(kind: 'script', name: 'j', inputs: [Loop('a')])",
        |_| {},
        |pose| {
            pose.set_local_translation(pose.rig().joint("b").unwrap(), Vec3::X);
        },
    );
    let mut graph = Graph::new();
    let ids: Vec<_> = (0..700).map(|_| graph.spawn(&def)).collect();
    graph[ids[345]].job_state_mut::<Script>("j").unwrap().pose = |_| panic!("oh no");
    let error = graph.step(0.25).unwrap_err();
    assert!(error.kind() == ErrorKind::JobPanicked && error.to_string().contains("oh no"));
    assert!(graph.characters().iter().all(|character| character.time("a") == 0.25));
    graph.step(0.25).unwrap();
    for (index, character) in graph.characters().iter().enumerate() {
        assert_eq!((character.time("a"), character.weight("b")), (0.5, f32::from(index != 345)));
    }
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Wobble {
    joint: String,
    axis: Option<Axis>,
    amount: f32,
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
enum Axis {
    X,
}

impl Job for Wobble {}

#[test]
fn a_file_gives_a_job_its_arguments_as_a_map_or_a_struct() {
    let loader = loader(&[]).job("wobble", |args: Wobble, setup| setup.joint(&args.joint).map(|_| args));
    let load =
        |args: &str| loader.load_str(&text(&format!("root: Job(kind: 'wobble', name: 'j', args: {args})")), "test.ron");
    for args in ["{'joint': 'arm', 'axis': X, 'amount': 2}", "(joint: 'arm', axis: X, amount: 2)"] {
        let character = Character::new(&load(args).unwrap());
        assert_eq!(
            character.job_state::<Wobble>("j").unwrap(),
            &Wobble { joint: "arm".into(), axis: Some(Axis::X), amount: 2.0 }
        );
        refused(character.job_state::<Script>("j"), &["Wobble", "Script"]);
    }
    refused(load("{'joint': 'arm', 'amuont': 2}"), &["test.ron:3:", "did you mean `amount`"]);
    refused(load("{'joint': 'amr', 'amount': 2}"), &["test.ron:3:", "did you mean `arm`"]);
}

#[test]
fn a_job_sees_a_trigger_in_its_step_only() {
    #[derive(Clone)]
    struct Counter(Param<Trigger>, usize);
    impl Job for Counter {
        fn logic(&mut self, logic: &mut LogicContext) {
            self.1 += usize::from(logic.fired(self.0));
        }
    }
    let root = NodeDef::job(|setup| Ok(Counter(setup.param("go")?, 0)), []);
    let mut character =
        Character::new(&GraphDef::builder(model().rig()).param("go", ParamDef::Trigger).build(root).unwrap());
    character.fire("go").unwrap();
    character.run(3, 0.1);
    assert_eq!(character.job_state::<Counter>(character.root()).unwrap().1, 1);
}
