//! Random sequences of calls, with stale handles and odd values, on random graphs.

use playgraph::glam::{Quat, Vec3};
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
    plays: Vec<PlayId>,
    states: Vec<Vec<u8>>,
    catalog: Catalog,
}

fn number(dice: &mut Rng) -> f64 {
    dice.mostly(6, &[0.0, 0.05, 0.3, 1.0, 2.0, -1.0])
}

fn value(dice: &mut Rng) -> Value {
    if dice.one_in(4) { graphs::expression(dice, true, 1).as_str().into() } else { number(dice).into() }
}

fn point(dice: &mut Rng) -> Vec3 {
    [(); 3].map(|()| number(dice) as f32).into()
}

fn fade(dice: &mut Rng) -> Fade {
    Fade::new(number(dice), dice.pick(&[Ease::Linear, Ease::Smooth, Ease::Inertial]))
}

fn node_def(dice: &mut Rng) -> NodeDef {
    let clip = NodeDef::looping(dice.pick(&CLIPS));
    match dice.u8(..14) {
        0 => NodeDef::empty_mixer(),
        1 => NodeDef::mixer([(value(dice), clip)]).named("n0"),
        2 => NodeDef::layers([LayerDef::new(clip).additive()]),
        3 => SlotsDef::new(dice.pick(&["s0", "s1"]), clip).fade(fade(dice)).into(),
        4 => StateMachineDef::new(dice.pick(&["m0", "m1"])).state("a", clip).state("b", NodeDef::once("jump")).into(),
        5 => NodeDef::subgraph("part"),
        6 => WarpDef::new("w", NodeDef::once("go")).target(point(dice)).facing(point(dice)).into(),
        7 => NodeDef::match_distance("go", dice.pick(&[Distance::Travelled, Distance::TurnRemaining]), value(dice)),
        8 => MatchDef::new("n1", ["go"]).velocity(point(dice)).fade(number(dice)).response(value(dice)).into(),
        9 => NodeDef::cache("c", clip, NodeDef::mixer([(1, NodeDef::cached(dice.pick(&["c", "d"])))])),
        10 => {
            if dice.bool() {
                clip.leading("g")
            } else {
                clip.synced("g")
            }
        }
        11 => Ragdoll::new(value(dice)).over(clip).named("ragdoll"),
        _ => clip.speed(value(dice)),
    }
}

/// Hands a ragdoll a body's place from physics that may have blown up, or has it get up.
fn simulate(dice: &mut Rng, character: &mut Character) -> Result<()> {
    let clip = samples::MODEL.clip("jump")?;
    let ragdoll = character.job_state_mut::<RagdollState>("ragdoll")?;
    match dice.u8(..8) {
        0 => ragdoll.get_up(&[&clip][..dice.usize(..2)], number(dice) as f32).map(drop),
        1 => {
            ragdoll.clear_simulated();
            Ok(())
        }
        _ => ragdoll.set_simulated(dice.usize(..16), point(dice), Quat::from_vec4(point(dice).extend(1.0))),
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
        match dice.u8(..48) {
            0 | 1 => character.set(dice.pick(&["v", "w", "f"]), number(dice) as f32),
            2 => character.set("at", point(dice)),
            3 => character.set("n", number(dice) as i32),
            4 | 5 => character.set("p", dice.bool()),
            6 | 7 => character.fire(dice.pick(&["go", "soon"])),
            8 | 9 => character.play(slots, dice.pick(&CLIPS)).map(|play| self.plays.push(play)),
            10 => {
                let options = PlayOptions::new().fade_in(fade(dice)).fade_out(fade(dice)).speed(number(dice));
                let options = dice.pick(&[options, options.looping(), options.hold().start_seconds(0.4)]);
                character.play_with(slots, dice.pick(&CLIPS), options).map(|play| self.plays.push(play))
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
            31 => character.add_param(dice.pick(&["v", "new", "1"]), ParamDef::Damped(number(dice) as f32, 0.1)),
            32..38 => self.change_a_play(dice, character),
            38 => character.set_undamped_vec3(dice.pick(&["slow", "at"]), point(dice)),
            39 | 40 => {
                let channel = character.rig().channel(dice.pick(&["blend", "smile"]))?;
                if dice.one_in(3) {
                    character.release_channel(channel)
                } else {
                    character.set_channel(channel, number(dice) as f32)
                }
            }
            41 => {
                let to = number(dice);
                character.hide_jump(number(dice), |character| character.seek(any, to))
            }
            42 => character.swap_moveset(&dice.pick(&self.defs), number(dice)),
            43 | 44 => character.load_state_with(&dice.pick(&self.states), &self.catalog).map(drop),
            _ => simulate(dice, character),
        }
    }

    /// Mostly the latest, and at times one that has ended or is another character's.
    fn change_a_play(&self, dice: &mut Rng, character: &mut Character) -> Result<()> {
        let Some(&latest) = self.plays.last() else { return Ok(()) };
        let (play, section) =
            (if dice.one_in(4) { dice.pick(&self.plays) } else { latest }, dice.pick(&["w", "w2", ""]));
        match dice.u8(..6) {
            0 => character.seek_play(play, number(dice)),
            1 => character.set_play_speed(play, number(dice)),
            2 => character.set_play_weight(play, number(dice) as f32),
            3 => character.jump_play(play, section),
            4 => character.repeat_play(play, section),
            _ => character.release_play(play),
        }
    }

    fn look_after(&mut self, dice: &mut Rng, character: &mut Character) {
        let joints = character.rig().joints().filter(|_| dice.one_in(4)).collect::<Vec<_>>();
        match dice.u8(..12) {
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
            8 | 9 => {
                let mut state = Vec::new();
                let is_saved =
                    character.save_state(dice.pick(&[StateForm::Full, StateForm::Logic]), &mut state).is_ok();
                self.states.extend(is_saved.then_some(state));
            }
            10 => {
                let (mut locals, mut velocities) = (Vec::new(), Vec::new());
                character
                    .local_transforms(&mut locals)
                    .and_then(|()| character.joint_velocities(&mut velocities))
                    .unwrap();
                assert_eq!([locals.len(), velocities.len()], [character.rig().joint_count(); 2]);
                assert!(character.window_weight("w").is_finite());
            }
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
        let catalog =
            defs.iter().zip(0..).fold(Catalog::new(), |catalog, (def, name)| catalog.graph(format!("{name}"), def));
        let (nodes, snapshots) = (vec![first.root()], vec![first.snapshot()]);
        let mut host = Host { defs, nodes, snapshots, plays: Vec::new(), states: vec![Vec::new()], catalog };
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
                (5, _) => {
                    let mut state = Vec::new();
                    if crowd.save_state(StateForm::Full, &host.catalog, &mut state).is_ok() {
                        let before = crowd.checksum();
                        assert!(crowd.load_state(&state, &host.catalog).unwrap().is_exact());
                        assert_eq!(crowd.checksum(), before);
                    }
                }
                (6..15, Some(character)) => host.look_after(dice, character),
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
