//! Logic nodes, and what hooks see of their inputs.

use std::sync::Arc;

use playgraph::*;

use crate::common::probe::{Probe, loader, text};
use crate::common::{near, refused};

/// Hands over to its second input, from half way through that, when the first opens its window.
#[derive(Clone)]
struct Relay {
    speed: BoundValue,
    name: Arc<str>,
    data: EventData,
}

impl LogicNode for Relay {
    fn steer(&mut self, node: &mut Steering) {
        if node.input(0).in_window("w") {
            let speed = node.value(&self.speed);
            node.set_weight(0, 0.0);
            node.restart(1, 0.5);
            node.set_weight(1, 1.0);
            node.set_speed(1, speed);
            node.fire(&self.name, &self.data);
        }
    }

    fn save_state(&self, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}

/// Notes its input's time, window and curve.
#[derive(Clone)]
struct Watch(Channel, [f32; 4]);

impl Job for Watch {
    fn logic(&mut self, logic: &mut LogicContext) {
        let input = logic.input(0);
        self.1 = [input.seconds() as f32, input.progress() as f32, input.in_window("w").into(), input.curve(self.0)];
    }
}

const CLIPS: &str = "clips: {'a': (windows: [(0.2, 0.4, 'w')], curves: {'grip': [(0, 0), (1, 2)]})},";
const RELAY: &str = "Logic(kind: 'relay', name: 'r', args: 'v', inputs: [Loop('a'), Loop('b')])";

fn load(root: &str) -> Result<GraphDef> {
    let relay = |speed: Value, setup: &mut JobSetup| {
        Ok(Relay { speed: setup.value(speed)?, name: "handed".into(), data: EventData::new().with("lap", 2) })
    };
    let loader =
        loader(&[]).logic("relay", relay).job("watch", |(): (), setup| Ok(Watch(setup.channel("grip")?, [0.0; 4])));
    loader.load_str(&text(&format!("{CLIPS} root: {root}")), "test.ron")
}

#[test]
fn a_logic_node_steers_its_inputs_and_fires_events_and_that_is_saved() {
    let def = load(&format!("Mixer([(0.5, {RELAY})])")).unwrap();
    let mut character = Character::new(&def);
    character.set("v", 2.0).unwrap();
    assert_eq!(character.run(1, 0.3), ["open w"]);
    character.weighs(&[("a", 0.5)]);
    assert_eq!(character.run(1, 0.1), ["logic handed", "close w"]);
    let event = &character.events()[0];
    assert_eq!((event.node_name(), event.weight(), event.data().number("lap")), (Some("r"), 0.5, Some(2.0)));

    let (mut bytes, mut loaded) = (Vec::new(), Character::new(&def));
    character.save_state(StateForm::Full, &mut bytes).unwrap();
    assert!(loaded.load_state(&bytes).unwrap().is_exact());
    assert!(loaded.run(1, 0.1).is_empty());
    near([loaded.weight("b"), loaded.time("b")], [0.5, 1.4], 1e-5);
}

#[test]
fn one_that_panics_is_switched_off() {
    let mut character = Character::new(&load("Logic(kind: 'relay', args: 1, inputs: [Loop('a')])").unwrap());
    character.run(1, 0.3);
    refused(character.step(0.05), &["has no input 1"]);
    character.run(1, 0.01);
    character.weighs(&[("a", 1.0)]);
}

#[test]
fn a_jobs_logic_hook_sees_time_windows_and_curves_as_the_step_ends() {
    let mut character = Character::new(&load("Job(kind: 'watch', name: 'j', inputs: [Loop('a')])").unwrap());
    for (dt, want) in [(0.05, [0.05, 0.05, 0.0, 0.1]), (0.05, [0.1, 0.1, 0.0, 0.2]), (1.2, [0.3, 1.3, 1.0, 0.6])] {
        character.advance(dt).unwrap();
        near(character.job_state::<Watch>("j").unwrap().1, want, 1e-4);
    }
}

#[test]
fn a_tool_can_pass_over_the_games_own_jobs_but_not_over_a_slip() {
    let load = |root: &str| loader(&[]).pass_unknown_jobs().load_str(&text(&format!("root: {root}")), "test.ron");
    let def = load(&format!("Job(kind: 'cloth', args: (wind: 'v'), inputs: [{RELAY}])")).unwrap();
    let warnings = Vec::from_iter(def.warnings().iter().map(ToString::to_string)).join("\n");
    assert!(warnings.contains("job `cloth`") && warnings.contains("logic node `relay`"), "{warnings}");
    let mut character = Character::new(&def);
    character.run(1, 0.5);
    character.weighs(&[("a", 1.0)]);
    refused(load("Job(kind: 'look_att', inputs: [Rest])"), &["did you mean `look_at`"]);
}

#[test]
fn a_logic_node_that_has_stopped_leaves_nothing_for_a_patch_to_lose() {
    let choice = format!("Select(by: 'n', fade: 0, inputs: [{RELAY}, Rest])");
    let (mut character, mut bytes) = (Character::new(&load(&choice).unwrap()), Vec::new());
    assert!(character.run(2, 0.3).contains(&"logic handed".to_owned()));
    character.set("n", 1).unwrap();
    character.run(1, 0.1);
    character.save_state(StateForm::Full, &mut bytes).unwrap();
    let report = Character::new(&load(&format!("Mixer([(1, {choice})])")).unwrap()).load_state(&bytes).unwrap();
    assert_eq!((report.is_exact(), report.losses()), (false, &[][..]));
}
