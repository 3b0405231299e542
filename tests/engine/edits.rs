//! The builder, and edits to a running character.

use playgraph::*;

use crate::common::probe::{Probe, character, model, try_def};
use crate::common::{near, refused};

const MACHINE: &str = "clips: {'a': (windows: [(0, 1, 'w')])}, root: StateMachine(name: 'm', states: {'A': Loop('a'), 'B': Loop('b')}, transitions: [(from: 'A', to: 'B', when: 'p', fade: 0)])";

#[test]
fn the_builder_and_a_file_make_the_same_nodes() {
    let model = model();
    let blend = NodeDef::blend_1d("v", [(0.0, NodeDef::looping("a")), (1.0, NodeDef::ping_pong("c").speed(2))]);
    let machine = StateMachineDef::new("m")
        .state("A", blend)
        .state("B", NodeDef::once("b"))
        .transition(Transition::from_any("B").after_passes(0.5).fade(Fade::new(0.4, Ease::Smooth)).start_phase(0.25));
    let root = NodeDef::layers([
        LayerDef::new(machine),
        LayerDef::new(NodeDef::looping("arm40")).weight(0.5).mask("k").additive(),
    ]);
    let def = GraphDef::builder(model.rig())
        .clips_of(&model)
        .param("v", ParamDef::Float(0.0))
        .mask("k", [("arm", 0.5)])
        .build(root);
    let mut pair = [Character::new(&def.unwrap()), character("masks: {'k': {'arm': 0.5}}, root: Layers([(input: StateMachine(name: 'm',
        states: {'A': Blend1D(by: 'v', points: [(0, Loop('a')), (1, Speed(by: 2, input: PingPong('c')))]), 'B': Once('b')},
        transitions: [(from: '*', to: 'B', after_passes: 0.5, fade: 0.4, ease: Smooth, start_phase: 0.25)])),
        (input: Loop('arm40'), weight: 0.5, mask: 'k', mode: Add)])")];
    for _ in 0..10 {
        let [built, read] = pair.each_mut().map(|one| (one.set("v", 0.3), one.run(1, 0.07), one.pose_hash()));
        assert_eq!(built, read);
    }
    assert_eq!(pair[0].state("m"), "B");
}

#[test]
fn a_mixer_goes_over_a_running_graph_without_disturbing_it() {
    let mut character = character(MACHINE);
    character.run(1, 0.25);
    let (mixer, added) =
        (character.add(NodeDef::empty_mixer()).unwrap(), character.add(NodeDef::looping("d")).unwrap());
    let old = character.set_root(mixer).unwrap();
    character.connect(mixer, old, 3).unwrap();
    character.connect(mixer, added, "1 - v").unwrap();
    character.pose().unwrap();
    character.weighs(&[("a", 0.75), ("d", 0.25)]);
    assert!(character.run(1, 0.25).is_empty());
    near([character.time("a"), character.time("d")], [0.5, 0.25], 1e-5);

    character.disconnect(old).unwrap();
    assert_eq!(character.run(1, 0.25), ["close w", "exit A"]);
    character.connect(mixer, old, 1).unwrap();
    assert_eq!(character.run(1, 0.25), ["enter A", "open w"]);
    character.remove(old).unwrap();
    assert_eq!(character.run(1, 0.25), ["close w", "exit A"]);
    refused(character.node("m"), &["no node `m`"]);
}

#[test]
fn one_controller_spawns_twice_with_its_own_parameters() {
    let (controller, mut character) = (try_def(MACHINE).unwrap(), character("root: Mixer([])"));
    for prefix in ["left_", "right_"] {
        let node = character.add_graph(&controller, prefix).unwrap();
        character.connect(character.root(), node, 0.5).unwrap();
    }
    character.set("right_p", true).unwrap();
    character.run(1, 0.25);
    assert_eq!(character.states().collect::<Vec<_>>(), [("left_m", "A"), ("right_m", "B")]);
    character.weighs(&[("a", 0.5), ("b", 0.5)]);
    refused(character.add_graph(&controller, "left_"), &["already a node named `left_m`"]);
}

#[test]
fn a_wrong_edit_changes_nothing() {
    let graph =
        "root: Mixer([(0.5, Named(name: 'inner', input: Mixer([(1, Named(name: 'clip', input: Loop('a')))])))])";
    let (mut edited, mut stranger) = (character(graph), character(graph));
    let (gone, foreign) = (edited.add(NodeDef::rest()).unwrap(), stranger.add(NodeDef::rest()).unwrap());
    edited.remove(gone).unwrap();
    let (loose, root) = (edited.add(NodeDef::empty_mixer().named("loose")).unwrap(), edited.root());
    refused(edited.connect(root, gone, 1), &["removed"]);
    refused(edited.connect(root, foreign, 1), &["another character"]);
    refused(edited.set_weight(stranger.node("clip").unwrap(), 1), &["another character"]);
    refused(edited.connect(loose, loose, 1), &["cycle"]);
    refused(edited.connect("inner", root, 1), &["cycle"]);
    refused(edited.connect(loose, "clip", 1), &["`clip` is already connected"]);
    refused(edited.connect("clip", loose, 1), &["not a mixer"]);
    refused(edited.connect(root, loose, f32::NAN), &["NaN"]);
    refused(edited.connect(root, loose, "vv"), &["did you mean `v`"]);
    refused(edited.remove(root), &["not an input"]);
    refused(
        edited.add(NodeDef::mixer([(1, NodeDef::rest().named("new")), (1, NodeDef::looping("nope"))])),
        &["no clip `nope`"],
    );
    refused(edited.node("new"), &["no node"]);
    edited.run(1, 0.25);
    stranger.run(1, 0.25);
    assert_eq!(edited.pose_hash(), stranger.pose_hash());
    edited.connect(root, loose, 1).unwrap();
}

#[test]
fn states_and_transitions_come_and_go_while_it_runs() {
    let def = try_def(MACHINE).unwrap();
    let (mut character, untouched) = (Character::new(&def), Character::new(&def));
    character.run(1, 0.25);
    character.add_param("dance", ParamDef::Trigger).unwrap();
    character.add_state("m", "C", NodeDef::once("c")).unwrap();
    character.add_transition("m", Transition::from_any("C").when("dance").fade(0.25)).unwrap();
    character.add_transition("m", Transition::new("C", "A").after_passes(1.0)).unwrap();
    character.fire("dance").unwrap();
    character.run(1, 0.125);
    refused(character.remove_state("m", "C"), &["showing"]);
    refused(character.remove_state("m", "A"), &["start state"]);
    refused(character.add_transition("m", Transition::new("A", "E").when("p")), &["no state `E`"]);
    character.remove_state("m", "B").unwrap();
    character.set("p", true).unwrap();
    assert_eq!(character.run(1, 0.75), ["finished c", "exit C", "enter A", "open w"]);
    character.remove_transitions("m", "*", "C").unwrap();
    character.fire("dance").unwrap();
    assert!(character.run(1, 0.1).is_empty());
    refused(character.remove_transitions("m", "*", "C"), &["no transition"]);
    refused(untouched.clone().fade_to("m", "C", 0.1), &["no state `C`"]);
}

#[test]
fn a_layer_is_added_and_removed() {
    let mut character = character("masks: {'k': {'d': 0.5}}, root: Layers([(input: Loop('a'))])");
    let layer = character.add_layer(character.root(), LayerDef::new(NodeDef::looping("d")).mask("k")).unwrap();
    character.run(1, 0.1);
    character.weighs(&[("a", 1.0), ("d", 0.5)]);
    character.remove(layer).unwrap();
    character.run(1, 0.1);
    character.weighs(&[("a", 1.0)]);
}

#[test]
fn a_controller_plays_with_other_clips_and_keeps_its_handles() {
    let def = try_def(MACHINE).unwrap();
    let mut limping = ClipSet::new(def.rig());
    limping.insert("b", def.clips().get("c").unwrap().clone()).unwrap();
    let mut character = Character::new(&def.with_clips(&limping).unwrap());
    character.set(def.param::<bool>("p").unwrap(), true).unwrap();
    character.run(1, 0.1);
    character.weighs(&[("c", 1.0)]);
    assert_eq!(character.machine(def.node("m").unwrap()).unwrap().unwrap().state, "B");
}

#[test]
fn a_state_that_shows_cannot_be_removed_while_its_machine_is_being_moved() {
    let machine = "StateMachine(name: 'm', states: {'A': Loop('a'), 'B': Loop('b'), 'C': Loop('c'), 'D': Loop('d')})";
    let moves: [fn(&mut Character) -> Result<()>; 2] = [
        |character| {
            let layers = character.add(NodeDef::layers([]))?;
            character.set_root(layers).and_then(|old| character.connect(layers, old, 1))
        },
        |character| {
            let inner = character.add(NodeDef::empty_mixer())?;
            character.disconnect("m")?;
            character.connect(inner, "m", 1).and_then(|()| character.connect(character.root(), inner, 1))
        },
    ];
    for move_it in moves {
        let mut character = character(&format!("root: Mixer([(1, {machine})])"));
        for (state, fade) in [("B", 0.0), ("C", 1.0)] {
            character.fade_to("m", state, fade).and_then(|()| character.step(0.25)).unwrap();
        }
        move_it(&mut character).unwrap();
        refused(character.remove_state("m", "B"), &["showing"]);
        refused(character.remove_state("m", "C"), &["showing"]);
        character.remove_state("m", "D").unwrap();
        assert_eq!(character.run(1, 0.25), [""; 0]);
        character.weighs(&[("b", 0.5), ("c", 0.5)]);
    }
}
