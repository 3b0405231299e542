//! Random sequences of calls, with stale handles and odd values, on random graphs.

use playgraph::*;

use crate::dice::{Dice, Rng, campaign};
use crate::graphs::{self, CLIPS, STATES};
use crate::harness::{self, assert_finite};
use crate::samples;

/// What a host keeps, much of which goes stale.
struct Host {
    defs: Vec<GraphDef>,
    nodes: Vec<NodeId>,
    snapshots: Vec<Snapshot>,
}

fn number(dice: &mut Rng) -> f64 {
    dice.mostly(6, &[0.0, 0.05, 0.3, 1.0, 2.0, -1.0])
}

fn value(dice: &mut Rng) -> Value {
    if dice.one_in(4) { graphs::expression(dice, true, 1).as_str().into() } else { number(dice).into() }
}

fn fade(dice: &mut Rng) -> Fade {
    Fade::new(number(dice), dice.pick(&[Ease::Linear, Ease::Smooth, Ease::Inertial]))
}

fn node_def(dice: &mut Rng) -> NodeDef {
    let clip = NodeDef::looping(dice.pick(&CLIPS));
    match dice.u8(..8) {
        0 => NodeDef::empty_mixer(),
        1 => NodeDef::mixer([(value(dice), clip)]).named("n0"),
        2 => NodeDef::layers([LayerDef::new(clip).additive()]),
        3 => SlotsDef::new(dice.pick(&["s0", "s1"]), clip).fade(fade(dice)).into(),
        4 => StateMachineDef::new(dice.pick(&["m0", "m1"])).state("a", clip).state("b", NodeDef::once("jump")).into(),
        5 => NodeDef::subgraph("part"),
        _ => clip.speed(value(dice)),
    }
}

impl Host {
    fn node(&mut self, dice: &mut Rng, character: &Character, names: &[&str]) -> NodeId {
        self.nodes.extend(character.node(dice.pick(names)).into_iter().chain(dice.one_in(8).then(|| character.root())));
        if dice.one_in(3) { dice.pick(&self.nodes) } else { self.nodes[self.nodes.len() - 1] }
    }

    fn call(&mut self, dice: &mut Rng, character: &mut Character) -> Result<()> {
        let [machine, slots, mixer] =
            [["m0", "m1"], ["s0", "s1"], ["n0", "n1"]].map(|names| self.node(dice, character, &names));
        let (any, state, other) = (dice.pick(&self.nodes), dice.pick(&STATES), dice.pick(&STATES));
        let mut keep = |node| self.nodes.extend([node; 4]);
        match dice.u8(..32) {
            0 | 1 => character.set(dice.pick(&["v", "w", "f"]), number(dice) as f32),
            2 => character.set("at", [(); 3].map(|()| number(dice) as f32)),
            3 => character.set("n", number(dice) as i32),
            4 | 5 => character.set("p", dice.bool()),
            6 | 7 => character.fire(dice.pick(&["go", "soon"])),
            8 | 9 => character.play(slots, dice.pick(&CLIPS)).map(drop),
            10 => {
                let options = PlayOptions::new().fade_in(fade(dice)).fade_out(fade(dice)).speed(number(dice));
                let options = dice.pick(&[options, options.looping(), options.hold().start_seconds(0.4)]);
                character.play_with(slots, dice.pick(&CLIPS), options).map(drop)
            }
            11 => character.stop_with(slots, fade(dice)),
            12 | 13 => character.fade_to(machine, state, fade(dice)),
            14 => character.set_paused(any, dice.one_in(3)),
            15 => character.seek(any, number(dice)),
            16 => character.restart(any, number(dice) as f32),
            17 => character.set_speed(any, value(dice)),
            18 => character.set_weight(any, value(dice)),
            19 => character.add(node_def(dice)).map(keep),
            20 | 21 => character.connect(mixer, any, value(dice)),
            22 => character.disconnect(any),
            23 => character.remove(any),
            24 => character.set_root(any).map(keep),
            25 => character.add_layer(mixer, LayerDef::new(node_def(dice)).weight(value(dice))).map(keep),
            26 => character.add_state(machine, state, node_def(dice)).map(keep),
            27 => character.remove_state(machine, state),
            28 => character
                .add_transition(machine, Transition::new(state, other).after_passes(number(dice)).fade(fade(dice))),
            29 => character.remove_transitions(machine, state, other),
            30 => character.add_graph(&dice.pick(&self.defs), dice.pick(&["", "x_"])).map(&mut keep),
            _ => character.add_param(dice.pick(&["v", "new", "1"]), ParamDef::Damped(number(dice) as f32, 0.1)),
        }
    }

    fn look_after(&mut self, dice: &mut Rng, character: &mut Character) {
        let joints = character.rig().joints().filter(|_| dice.one_in(4)).collect::<Vec<_>>();
        match dice.u8(..9) {
            0 => character.reload(&dice.pick(&self.defs)),
            1 => self.snapshots.push(character.snapshot()),
            2 => character.snapshot_into(&mut self.snapshots[0]),
            3 => character.restore(&self.snapshots[dice.usize(..self.snapshots.len())]),
            4 => drop(character.set_pose_rate(dice.pick(&[0, 1, 1, 3, 255].map(PoseRate::Every)))),
            5 => character.set_interpolation(dice.bool()),
            6 => {
                let outputs =
                    [Output::exposed(character.rig(), joints.clone()), Output::rigid_below(character.rig(), joints)];
                character.set_output(&dice.pick(&outputs).unwrap_or_default()).unwrap();
            }
            7 => character.pose().unwrap(),
            _ => drop((character.report().to_string(), character.describe_plan(), character.clip_weights().count())),
        }
    }
}

#[test]
fn any_sequence_of_calls_leaves_characters_finite_and_a_refused_call_changes_nothing() {
    let loader = samples::loader(&[]).limits(harness::limits());
    campaign("calls", 200, |dice| {
        let defs: Vec<_> = (0..3).flat_map(|_| loader.load_str(&graphs::graph(dice), "graph.ron")).collect();
        let Some(first) = defs.first().map(Character::new) else { return false };
        let mut host = Host { nodes: vec![first.root()], snapshots: vec![first.snapshot()], defs };
        let mut crowd = Graph::new();
        let (mut ids, mut saved) = (vec![crowd.insert(first)], crowd.snapshot());
        for _ in 0..300 {
            let id = dice.pick(&ids);
            match (dice.u8(..100), crowd.get_mut(id)) {
                (0, _) => ids.push(crowd.spawn(&dice.pick(&host.defs))),
                (1, _) if dice.bool() => drop(crowd.remove(id)),
                (1, _) => drop(crowd.set_leader(id, Some(dice.pick(&ids)))),
                (2, _) => crowd.snapshot_into(&mut saved),
                (3, _) => crowd.restore(&saved),
                (4, _) => drop(crowd.set_time_scale(number(dice))),
                (5..15, Some(character)) => host.look_after(dice, character),
                (15..70, Some(character)) => {
                    let before = character.checksum();
                    if let Err(error) = host.call(dice, character) {
                        assert_eq!(character.checksum(), before, "after: {error}");
                    }
                }
                (_, None) if dice.one_in(10) => ids.push(crowd.spawn(&dice.pick(&host.defs))),
                _ => {
                    let result = crowd.step(dice.mostly(12, &[0.0, 0.016, 0.016, 0.1, 0.7]));
                    assert!(result.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Invalid), "{result:?}");
                    crowd.characters().iter().for_each(assert_finite);
                }
            }
        }
        true
    });
}
