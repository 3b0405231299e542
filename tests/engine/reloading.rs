//! Putting a changed graph under a running character, and watching files.

use std::time::{Duration, Instant};

use playgraph::{Character, Graph, GraphDef, Loader, NodeDef, Output, PoseRate, Scheduler, StateMachineDef, Watcher};
use serde_json::json;

use crate::common::gltf::Gltf;
use crate::common::probe::{Probe, character, loader, try_def};
use crate::common::{near, refused};

fn reload(character: &mut Character, fields: &str) {
    character.reload(&try_def(fields).unwrap());
}

const MACHINE: &str = "StateMachine(name: 'm', states: {'A': Loop('a'), 'B': Loop('b')}, transitions: [(from: 'A', to: 'B', when: 'p', fade: 0.5)])";

#[test]
fn reloading_the_same_hero_on_every_frame_changes_no_bit_and_no_event() {
    let defs = [0, 1].map(|_| GraphDef::load("graphs/hero.ron").unwrap());
    let [mut plain, mut reloaded] = [0, 1].map(|_| Character::new(&defs[0]));
    let mut random = fastrand::Rng::with_seed(7);
    for frame in 0..1500 {
        let (act, number) = (random.u32(0..60), random.f32());
        for hero in [&mut plain, &mut reloaded] {
            match act {
                0..4 => hero.fire(["jump", "roll", "attack", "hit"][act as usize]).unwrap(),
                4 => hero.set("speed", 4.0 * number).unwrap(),
                5 => hero.set("crouching", number < 0.3).unwrap(),
                6 => hero.set("aiming", number < 0.5).unwrap(),
                7 => _ = hero.play("gesture", "wave").unwrap(),
                _ => {}
            }
        }
        (0..=frame % 2).for_each(|again| reloaded.reload(&defs[again]));
        assert_eq!(reloaded.run(1, 1.0 / 60.0), plain.run(1, 1.0 / 60.0), "frame {frame}");
        assert_eq!(reloaded.pose_hash(), plain.pose_hash(), "frame {frame}");
        assert_eq!(reloaded.root_motion(), plain.root_motion(), "frame {frame}");
    }
}

#[test]
fn a_fade_goes_on_when_states_are_added_reordered_and_wrapped() {
    let mut character = character(&format!("root: {MACHINE}"));
    character.run(1, 0.2);
    character.set("p", true).unwrap();
    character.run(1, 0.1);
    let before = character.pose_hash();
    let machine = "StateMachine(name: 'm', states: {'C': Loop('c'), 'B': Speed(by: 2, input: Loop('b')), 'A': Mixer([(1, Loop('a'))])})";
    reload(&mut character, &format!("root: Slots(name: 's', input: Layers([(input: {machine})]))"));
    assert_eq!((character.pose_hash(), character.state("m"), character.get("p")), (before, "B", Ok(true)));
    assert_eq!(character.run(1, 0.1), [""; 0]);
    character.weighs(&[("a", 0.6), ("b", 0.4)]);
    near([character.time("a"), character.time("b")], [0.4, 0.3], 1e-4);
}

#[test]
fn what_has_gone_is_reported_as_left_closed_and_interrupted() {
    let clips = "clips: {'a': (windows: [(0.1, 0.9, 'w')])}";
    let mut character = character(&format!("{clips}, root: Slots(name: 's', input: {MACHINE})"));
    character.play("s", "b").unwrap();
    assert_eq!(character.run(1, 0.3), ["enter A", "open w"]);
    reload(&mut character, "root: StateMachine(name: 'm', states: {'C': Loop('c')})");
    assert_eq!(character.run(1, 0.1), ["close w", "exit A", "interrupted b", "enter C"]);
    character.weighs(&[("c", 1.0)]);
}

#[test]
fn a_window_stays_open_if_it_still_covers_the_time() {
    let with = |windows: &str| format!("clips: {{'a': (windows: [{windows}])}}, root: Loop('a')");
    let mut character = character(&with("(0.1, 0.9, 'kept'), (0.1, 0.9, 'moved')"));
    character.run(1, 0.3);
    reload(&mut character, &with("(0.2, 0.4, 'new'), (0.7, 0.9, 'moved'), (0.2, 0.5, 'kept')"));
    assert_eq!(character.run(1, 0.3), ["close moved", "open new", "close new", "close kept"]);
}

#[test]
fn a_clip_that_joins_a_blend_comes_in_step() {
    let mut character = character("root: Loop('a')");
    character.run(1, 0.25);
    reload(&mut character, "root: Blend1D(by: 0.5, points: [(0, Loop('a')), (1, Loop('b'))])");
    character.run(1, 0.0);
    near([character.time("a"), character.time("b")], [0.25, 0.5], 1e-4);
    reload(&mut character, "root: Blend1D(by: 0.5, points: [(0, Loop('c')), (1, Loop('b'))])");
    character.run(1, 0.0);
    near([character.time("c"), character.time("b")], [0.125, 0.5], 1e-4);
}

#[test]
fn a_parameter_keeps_what_the_host_set_and_otherwise_takes_its_new_default() {
    let load = |params: &str| {
        let text = format!("Graph(rig: 'probe.glb', params: {{{params}}}, root: Rest)").replace('\'', "\"");
        loader(&[]).load_str(&text, "test.ron").unwrap()
    };
    let old = load("'set': Float(0), 'left': Float(1), 'retyped': Int(0)");
    let (mut character, set) = (Character::new(&old), old.param::<f32>("set").unwrap());
    character.set(set, 5.0).and(character.set("retyped", 1)).unwrap();
    character.reload(&load("'retyped': Bool(false), 'left': Float(2), 'set': Damped(9, 0.1)"));
    assert_eq!((character.get(set), character.get("left"), character.get("retyped")), (Ok(5.0), Ok(2.0f32), Ok(false)));
}

#[test]
fn a_scheduler_reloads_only_that_graphs_characters_and_their_handles_still_fit() {
    let [old, other] = [0, 1].map(|_| try_def(&format!("root: {MACHINE}")).unwrap());
    let new = try_def(&format!("root: Slots(name: 's', input: {MACHINE})")).unwrap();
    let mut scheduler = Scheduler::new();
    let graph = scheduler.add(Graph::new());
    let ids = [&old, &other, &old].map(|def| scheduler[graph].spawn(def));
    assert_eq!(scheduler.reload(&old, &new), 2);
    assert_eq!(ids.map(|id| scheduler[graph][id].is_from(&new)), [true, false, true]);
    let machine = old.node("m").unwrap();
    assert_eq!(scheduler[graph][ids[0]].machine(machine).unwrap().unwrap().state, "A");
    refused(scheduler[graph][ids[1]].machine(machine), &["another character"]);
}

/// The joint `hand` goes from 0 to `reach` along X in `seconds`.
fn model(reach: f32, seconds: f32, arm_height: f32, extra_joint: bool) -> Vec<u8> {
    let mut file = Gltf::new();
    if extra_joint {
        file.node(None, json!({"name": "tail"}));
    }
    let arm = file.node(None, json!({"name": "arm", "translation": [0, arm_height, 0]}));
    let hand = file.node(Some(arm), json!({"name": "hand"}));
    file.keys("walk", arm, "scale", &[(0.0, [1.0; 3])]);
    file.keys("walk", hand, "translation", &[(0.0, [0.0; 3]), (seconds, [reach, 0.0, 0.0])]);
    file.glb()
}

fn walker(glb: Vec<u8>) -> GraphDef {
    let loader = Loader::new().files(move |_| Ok(glb.clone()));
    loader.load_str(r#"Graph(rig: "m.glb", root: Loop("walk"))"#, "g.ron").unwrap()
}

#[test]
fn a_walk_plays_on_with_new_keys_and_never_shows_the_rest_pose() {
    let mut character = Character::new(&walker(model(1.0, 1.0, 1.0, false)));
    let hand = character.rig().joint("hand").unwrap();
    character.run(1, 0.4);
    character.set_pose_rate(PoseRate::Every(8)).unwrap();
    character.set_output(&Output::exposed(character.rig(), [hand]).unwrap()).unwrap();
    character.reload(&walker(model(10.0, 2.0, 3.0, false)));
    near(character.joint_matrix(hand).translation().to_array(), [4.0, 3.0, 0.0], 1e-3);
    for _ in 0..10 {
        character.reload(&walker(model(10.0, 1.0, 3.0, true)));
        near(character.at("hand").to_array(), [4.0, 3.0, 0.0], 1e-3);
    }
    character.advance(0.1).and_then(|()| character.pose()).unwrap();
    near(character.at("hand").to_array(), [5.0, 3.0, 0.0], 1e-3);
    assert_eq!(character.pose_rate(), PoseRate::Every(8));
}

#[test]
fn a_watcher_follows_the_graph_its_includes_and_its_model_through_broken_saves() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join("saving"), bytes).unwrap();
        std::fs::rename(folder.path().join("saving"), folder.path().join(name)).unwrap();
    };
    save("m.glb", &model(1.0, 1.0, 1.0, false));
    save("base.ron", br#"Graph(rig: "m.glb")"#);
    save("g.ron", br#"Graph(include: ["base.ron"], root: Loop("walk"))"#);
    let mut watcher = Watcher::new(Loader::new(), folder.path().join("g.ron"));
    let mut next = || {
        // Only so that a fault fails the test, and does not hang it.
        let give_up = Instant::now() + Duration::from_secs(120);
        loop {
            std::thread::sleep(Duration::from_millis(5));
            assert!(Instant::now() < give_up, "the save went unnoticed");
            if let Some(result) = watcher.poll() {
                return result;
            }
        }
    };
    assert_eq!(next().unwrap().files(), ["base.ron", "g.ron", "m.glb"].map(|name| folder.path().join(name)));
    save("base.ron", br#"Graph(rig: "m.g"#);
    refused(next(), &["base.ron:1:"]);
    save("base.ron", br#"Graph(rig: "later.glb")"#);
    refused(next(), &["later.glb", "cannot be read"]);
    let glb = model(1.0, 2.0, 1.0, true);
    save("later.glb", &glb[..glb.len() / 2]);
    refused(next(), &["later.glb"]);
    save("later.glb", &glb);
    assert_eq!(next().unwrap().clips().get("walk").unwrap().seconds(), 2.0);
}

#[test]
fn what_has_gone_from_a_state_or_a_choice_that_stays_is_reported_too() {
    let clips = "clips: {'a': (windows: [(0.1, 0.9, 'w')])}";
    for around in ["StateMachine(name: 'outer', states: {'S': @})", "Select(by: 0, inputs: [@])"] {
        let graph = |inside: &str| format!("{clips}, root: {}", around.replace('@', inside));
        let mut character = character(&graph(&format!("Slots(name: 's', input: {MACHINE})")));
        character.play("s", "b").unwrap();
        character.run(1, 0.3);
        reload(&mut character, &graph("Loop('c')"));
        assert_eq!(character.run(1, 0.1), ["close w", "exit A", "interrupted b"], "{around}");
    }
}

#[test]
fn a_handle_fits_characters_that_are_made_after_any_number_of_reloads() {
    let wrapped = |times| (0..times).fold(MACHINE.to_owned(), |inner, _| format!("Mixer([(1, {inner})])"));
    let defs = [0, 1, 2].map(|times| try_def(&format!("root: {}", wrapped(times))).unwrap());
    let (machine, mut scheduler) = (defs[0].node("m").unwrap(), Scheduler::new());
    let graph = scheduler.add(Graph::new());
    // Nobody has to be alive for the first reload.
    scheduler.reload(&defs[0], &defs[1]);
    let early = scheduler[graph].spawn(&defs[1]);
    scheduler.reload(&defs[1], &defs[2]);
    let late = scheduler[graph].spawn(&defs[2]);
    for mut character in [scheduler[graph][early].clone(), scheduler[graph][late].clone(), Character::new(&defs[2])] {
        character.fade_to(machine, "B", 0.0).unwrap();
        character.run(1, 0.1);
        character.weighs(&[("b", 1.0)]);
    }
}

#[test]
fn a_reload_does_not_make_a_stale_or_foreign_handle_fit_by_its_name() {
    let fields = format!("root: Named(name: 'mix', input: Mixer([(1, {MACHINE})]))");
    let (mut character, unrelated) = (character(&fields), try_def(&fields).unwrap());
    let first = character.node("m").unwrap();
    reload(&mut character, &fields);
    refused(character.machine(unrelated.node("m").unwrap()), &["another character"]);

    let second = character.node("m").unwrap();
    character.remove(first).unwrap();
    let namesake = character.add(StateMachineDef::new("m").state("A", NodeDef::rest())).unwrap();
    character.connect("mix", namesake, 1).unwrap();
    for stale in [first, second] {
        refused(character.set_paused(stale, true), &["removed"]);
    }
    assert!(character.in_state(namesake, "A").unwrap());
}

#[test]
fn a_play_that_has_not_begun_is_interrupted_if_its_slots_become_another_kind_of_node() {
    for other in ["Loop('a')", "Mixer([(1, Loop('a'))])", "Select(by: 0, inputs: [Loop('a')])"] {
        let mut character = character("root: Slots(name: 's', input: Loop('a'))");
        character.run(1, 0.1);
        let ids = ["b", "c"].map(|clip| character.play("s", clip).ok());
        reload(&mut character, &format!("root: Named(name: 's', input: {other})"));
        assert_eq!(character.run(1, 0.1), ["interrupted b", "interrupted c"], "{other}");
        assert!(character.events().iter().map(|event| event.play()).eq(ids));
        assert_eq!(character.run(1, 3.0), [""; 0]);
    }
}

#[test]
fn a_follower_poses_itself_once_a_reload_leaves_it_and_its_leader_on_different_rigs() {
    for reloaded in [0, 1] {
        let (def, mut graph) = (walker(model(1.0, 1.0, 1.0, false)), Graph::new());
        let ids @ [leader, follower] = [0, 1].map(|_| graph.spawn(&def));
        graph.set_leader(follower, Some(leader)).unwrap();
        graph[ids[reloaded]].reload(&walker(model(2.0, 1.0, 1.0, true)));
        assert!(std::ptr::eq(graph.shown(follower).unwrap(), &graph[follower]));
        graph.step(0.25).unwrap();
        near([graph.shown(follower).unwrap().at("hand").x], [[0.25, 0.5][reloaded]], 1e-3);
    }
}

#[test]
fn a_random_node_with_a_name_keeps_its_place_in_its_draws_while_it_is_not_running() {
    let inputs = ["a", "b", "c", "d"].map(|clip| format!("(1, Loop('{clip}'))")).join(", ");
    let root =
        format!("root: Select(by: 'n', fade: 0, inputs: [Rest, Named(name: 'r', input: Random(inputs: [{inputs}]))])");
    let mut pair = [character(&root), character(&root)];
    for round in 0..24 {
        reload(&mut pair[1], &root);
        for one in &mut pair {
            one.set("n", round % 2).unwrap();
            one.run(1, 0.1);
        }
        assert_eq!(pair[1].pose_hash(), pair[0].pose_hash(), "in round {round}");
    }
}
