//! State as bytes: what is saved, what is refused, and what a patch does to it.

use playgraph::*;

use crate::common::probe::{Probe, character, loader, model, text, try_def};
use crate::common::{near, refused};

fn saved(character: &Character, form: StateForm) -> Vec<u8> {
    let mut bytes = Vec::new();
    character.save_state(form, &mut bytes).unwrap();
    bytes
}

/// Loads a character's full state into a new one of another graph, and returns that with each loss's kind and name.
fn patched(old: &Character, fields: &str) -> (Character, Vec<(LossKind, String)>) {
    let mut new = character(fields);
    let report = new.load_state(&saved(old, StateForm::Full)).unwrap();
    assert!(!report.is_exact());
    (new, report.losses().iter().map(|loss| (loss.kind(), loss.name().to_owned())).collect())
}

fn machine(states: &str) -> String {
    format!("root: StateMachine(name: 'm', start: 'A', states: {{{states}}})")
}

#[test]
fn a_fade_goes_on_in_a_graph_that_has_gained_states() {
    let mut old = character(&machine("'A': Loop('a'), 'B': Loop('b')"));
    old.run(1, 0.25);
    old.fade_to("m", "B", 1.0).and_then(|()| old.set("v", 0.75)).and_then(|()| old.step(0.25)).unwrap();
    let (mut new, losses) = patched(&old, &machine("'New': Loop('c'), 'B': Loop('b'), 'A': Loop('a')"));
    assert_eq!(losses, []);
    assert_eq!(new.run(1, 0.25), [""; 0]);
    new.weighs(&[("a", 0.5), ("b", 0.5)]);
    near([new.time("a"), new.time("b"), new.get("v").unwrap()], [0.75, 0.5, 0.75], 1e-4);
}

#[test]
fn the_report_names_all_that_a_patch_has_no_place_for() {
    let clips = "clips: {'b': (windows: [(0, 2, 'w')])}";
    let states = "StateMachine(name: 'm', states: {'A': Loop('a'), 'B': Named(name: 'x', input: Loop('b'))})";
    let mut old = character(&format!("{clips}, root: Slots(name: 's', input: {states})"));
    old.add_param("gone", ParamDef::Int(0)).and_then(|()| old.set("gone", 3)).unwrap();
    old.fade_to("m", "B", 0.0).and_then(|()| old.set_speed("x", 2)).and_then(|()| old.play("s", "d")).unwrap();
    old.run(1, 0.25);
    old.stop("s").unwrap();

    let (mut new, losses) = patched(&old, &machine("'A': Loop('a')"));
    use LossKind::*;
    let want = [(Edits, ""), (Param, "gone"), (Command, "s"), (State, "m"), (Clip, "b"), (Play, "d"), (Setting, "x")];
    assert_eq!(losses, want.map(|(kind, name)| (kind, name.to_owned())));
    assert_eq!(new.run(1, 0.25), ["close w", "exit B", "interrupted d", "enter A"]);
    assert_eq!(new.events()[0].clip(), new.clips().get("b").ok());
    new.weighs(&[("a", 1.0)]);
}

#[test]
fn a_clip_whose_length_a_patch_has_changed_keeps_its_phase() {
    let mut old = character("root: Loop('b')");
    old.run(1, 1.5);
    let (mut new, losses) = patched(&old, "clips: {'b': (range: (0, 1))}, root: Loop('b')");
    new.run(1, 0.125);
    assert_eq!(losses, []);
    near([new.time("b")], [0.875], 1e-4);
}

#[test]
fn a_parameter_that_was_never_set_takes_a_patched_default() {
    let graph = |default: u32, clip: &str| {
        let params = format!("'v': Float({default}), 'set': Float({default})");
        let text = format!("Graph(rig: 'probe.glb', params: {{{params}}}, root: Loop('{clip}'))").replace('\'', "\"");
        Character::new(&loader(&[]).load_str(&text, "test.ron").unwrap())
    };
    let mut old = graph(1, "a");
    old.set("set", 0.0).unwrap();
    for (mut new, is_exact) in [(graph(2, "a"), true), (graph(2, "b"), false)] {
        assert_eq!(new.load_state(&saved(&old, StateForm::Full)).unwrap().is_exact(), is_exact);
        assert_eq!(["v", "set"].map(|name| new.get::<f32>(name).unwrap()), [2.0, 0.0]);
    }
}

#[test]
fn a_fade_through_a_captured_pose_is_cut_and_reported_on_another_rig() {
    let states = machine("'A': Loop('a'), 'B': Loop('b')");
    for ease in [Ease::Linear, Ease::Inertial] {
        let mut old = character(&states);
        old.run(1, 0.25);
        // A state that fades to itself leaves a still pose.
        old.fade_to("m", "A", Fade::new(1.0, ease)).and_then(|()| old.step(0.25)).unwrap();
        let (mut new, losses) = patched(&old, &format!("curves: {{'more': 0}}, {states}"));
        assert_eq!(losses, [(LossKind::Fade, "m".to_owned())]);
        new.run(1, 0.25);
        near([new.weight("a"), new.time("a")], [1.0, 0.5], 1e-4);
    }
}

#[test]
fn the_logic_form_is_refused_by_another_graph() {
    let bytes = saved(&character("root: Loop('a')"), StateForm::Logic);
    refused(character("root: Loop('b')").load_state(&bytes), &["cannot be loaded", "other nodes"]);
}

#[test]
fn a_play_from_a_pack_is_found_in_the_catalog_and_never_taken_for_the_graphs_namesake() {
    let graph = "root: Slots(name: 's', input: Rest)";
    let pack = try_def(&format!("clips: {{'a': (clip: 'd')}}, {graph}")).unwrap().clips().clone();
    let mut old = character(graph);
    old.play_with("s", pack.get("a").unwrap(), PlayOptions::new().fade_in(0)).unwrap();
    old.run(1, 0.25);
    for form in [StateForm::Full, StateForm::Logic] {
        let mut new = character(graph);
        assert!(new.load_state_with(&saved(&old, form), &Catalog::new().pack(&pack)).unwrap().is_exact());
        new.run(1, 0.25);
        near([new.weight("d"), new.time("d")], [1.0, 0.5], 1e-4);
    }
    refused(character(graph).load_state(&saved(&old, StateForm::Logic)), &["clip `a`", "`Catalog`"]);
    let (mut new, losses) = patched(&old, graph);
    assert_eq!((losses, new.run(1, 0.1)), (vec![(LossKind::Play, "a".to_owned())], vec!["interrupted a".to_owned()]));
}

/// Counts its steps.
#[derive(Clone, Default)]
struct Steps(u8);

impl Job for Steps {
    fn start(&mut self) {
        self.0 = 0;
    }

    fn logic(&mut self, _: &mut LogicContext) {
        self.0 += 1;
    }

    fn save_state(&self, _: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        assert!(self.0 != 66, "unsavable");
        bytes.push(self.0);
        Ok(())
    }

    fn load_state(&mut self, _: StateForm, bytes: &[u8]) -> Result<()> {
        self.0 = bytes[0];
        if self.0 < 100 { Ok(()) } else { Err(Error::invalid("too many steps")) }
    }
}

fn steps(name: &str, input: NodeDef) -> NodeDef {
    NodeDef::job(|_| Ok(Steps::default()), [input]).named(name)
}

fn built(root: NodeDef) -> GraphDef {
    let model = model();
    let spare = steps("spare", NodeDef::looping("c"));
    GraphDef::builder(model.rig()).clips_of(&model).subgraph("spare", spare).build(root).unwrap()
}

#[test]
fn a_job_with_a_name_keeps_its_state_through_a_patch_and_another_is_reported() {
    let mut old = Character::new(&built(steps("kept", steps("renamed", NodeDef::looping("a")))));
    old.run(3, 0.125);
    let mut new = Character::new(&built(steps("other", steps("kept", NodeDef::looping("a")))));
    let report = new.load_state(&saved(&old, StateForm::Full)).unwrap();
    let losses: Vec<_> = report.losses().iter().map(Loss::to_string).collect();
    assert_eq!(losses, ["job `renamed` starts afresh: the graph has no job of that name"]);
    new.run(1, 0.125);
    assert_eq!(["kept", "other"].map(|name| new.job_state::<Steps>(name).unwrap().0), [4, 1]);
    near([new.time("a")], [0.5], 1e-4);
}

#[test]
fn a_job_that_refuses_its_bytes_leaves_the_character_and_its_other_jobs_as_they_were() {
    let def = built(steps("outer", steps("inner", NodeDef::looping("a"))));
    let [mut old, mut new] = [3, 1].map(|count| {
        let mut character = Character::new(&def);
        character.run(count, 0.125);
        character
    });
    old.job_state_mut::<Steps>("inner").unwrap().0 = 200;
    let before = saved(&new, StateForm::Full);
    refused(new.load_state(&saved(&old, StateForm::Logic)), &["job `inner`", "too many steps"]);
    assert_eq!(saved(&new, StateForm::Full), before);
}

#[test]
fn what_cannot_be_saved_is_an_error_that_names_it() {
    #[derive(Clone)]
    struct Hookless(#[expect(dead_code)] u32);
    impl Job for Hookless {}
    struct Counting;
    impl BatchJob for Counting {
        type State = u32;
        fn pose(&self, _: &mut Batch<u32>) {}
    }
    let hookless = || NodeDef::job(|_| Ok(Hookless(0)), []);
    let save = |root: NodeDef, change: &dyn Fn(&mut Character), form| {
        let (mut character, mut bytes) = (Character::new(&built(root)), vec![1]);
        character.run(1, 0.1);
        change(&mut character);
        character.save_state(form, &mut bytes).inspect_err(|_| assert_eq!(bytes, [0; 0]))
    };
    for form in [StateForm::Full, StateForm::Logic] {
        refused(save(hookless().named("j"), &|_| {}, form), &["job `j`", "Hookless", "`save_state`"]);
        let add = |character: &mut Character| _ = character.add(steps("late", NodeDef::rest())).unwrap();
        refused(save(NodeDef::rest(), &add, form), &["job `late`", "closure", "subgraph"]);
        let spoil = |character: &mut Character| character.job_state_mut::<Steps>("j").unwrap().0 = 66;
        refused(save(steps("j", NodeDef::rest()), &spoil, form), &["job `j`", "panicked", "unsavable"]);
    }
    let batch = || NodeDef::batch_job(|_| Ok(Counting), NodeDef::rest());
    refused(save(batch(), &|_| {}, StateForm::Full), &["Counting", "`save_state`"]);
    save(batch(), &|_| {}, StateForm::Logic).unwrap();
    // One that has never run is still as it was made.
    save(StateMachineDef::new("m").state("A", NodeDef::rest()).state("B", hookless()).into(), &|_| {}, StateForm::Full)
        .unwrap();
}

#[test]
fn jobs_that_were_added_live_from_a_subgraph_or_another_graph_are_made_again() {
    let (def, other) = (built(NodeDef::empty_mixer()), built(steps("far", NodeDef::looping("d"))));
    let mut old = Character::new(&def);
    for added in [old.add(NodeDef::subgraph("spare")).unwrap(), old.add_graph(&other, "x_").unwrap()] {
        old.connect(old.root(), added, 0.5).unwrap();
        old.run(1, 0.125);
    }
    let (bytes, mut new) = (saved(&old, StateForm::Logic), Character::new(&def));
    refused(new.load_state(&bytes), &["live edits", "`Catalog`"]);
    assert!(new.load_state_with(&bytes, &Catalog::new().graph("other", &other)).unwrap().is_exact());
    let handle = new.node("spare").unwrap();
    // With the same edits, it needs no catalog and its handles stay.
    assert!(new.load_state(&bytes).unwrap().is_exact());
    new.run(1, 0.125);
    assert_eq!([new.job_state::<Steps>(handle).unwrap().0, new.job_state::<Steps>("x_far").unwrap().0], [3, 2]);
    new.weighs(&[("c", 0.5), ("d", 0.5)]);
}

#[test]
fn saved_edits_do_not_grow_with_the_number_of_calls() {
    let mut character = character("root: Mixer([(1, Loop('a'))])");
    let mut size_after = |rounds| {
        for _ in 0..rounds {
            let added = character.add(NodeDef::looping("b")).unwrap();
            character.connect(character.root(), added, "v").and_then(|()| character.remove(added)).unwrap();
        }
        saved(&character, StateForm::Full).len()
    };
    // The fingerprint's digits vary.
    assert!(size_after(1).abs_diff(size_after(500)) <= 2);
}

#[test]
fn every_damaged_or_cut_state_is_refused_and_changes_nothing() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let [mut hero, mut other] = [0, 1].map(|_| Character::new(&def));
    hero.play("gesture", "wave").and_then(|_| hero.step(0.1)).and_then(|()| other.step(0.3)).unwrap();
    let (bytes, before) = (saved(&hero, StateForm::Full), saved(&other, StateForm::Full));
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(other.load_state(&damaged).is_err() && other.load_state(&bytes[..place]).is_err(), "byte {place}");
    }
    assert_eq!(saved(&other, StateForm::Full), before);
    refused(other.load_state(&[&bytes[..3], &[9], &bytes[4..]].concat()), &["version 9"]);
    refused(other.load_state(b"Graph(root: Rest)"), &["not saved state"]);
    refused(Graph::new().load_state(&bytes, &Catalog::new()), &["one character's"]);
}

#[test]
fn a_delta_is_refused_against_another_base() {
    let mut character = character("root: Loop('a')");
    let states = [0; 3].map(|_| (character.run(1, 0.1), saved(&character, StateForm::Logic)).1);
    let (mut delta, mut applied) = (Vec::new(), vec![1]);
    write_delta(&states[1], &states[1], &mut delta).unwrap();
    assert_eq!(delta.len(), 7);
    refused(apply_delta(&states[0], &delta, &mut applied), &["another base"]);
    assert_eq!(applied, [0; 0]);
    refused(write_delta(&saved(&character, StateForm::Full), &states[2], &mut delta), &["another form"]);
    refused(write_delta(&states[0][1..], &states[2], &mut delta), &["the base"]);
}

#[test]
fn the_logic_form_leaves_a_client_the_poses_that_it_captured_for_the_same_fade() {
    for ease in [Ease::Linear, Ease::Inertial] {
        let mut client = character(&machine("'A': Loop('a')"));
        client.run(1, 0.75);
        client.fade_to("m", "A", Fade::new(1.0, ease)).and_then(|()| client.step(0.25)).unwrap();
        let (mut straight, mut newcomer) = (client.clone(), character(&machine("'A': Loop('a')")));
        for character in [&mut client, &mut newcomer] {
            _ = character.load_state(&saved(&straight, StateForm::Logic)).unwrap();
            character.run(1, 0.125);
        }
        straight.run(1, 0.125);
        assert_eq!(client.pose_hash(), straight.pose_hash());
        // With no pose of its own to go on with, it shows the incoming state, at its full weight.
        let want = if ease == Ease::Linear { 0.375 * 0.375 + 0.625 * 0.25 } else { 0.375 };
        near([newcomer.weight("a"), newcomer.time("a")], [1.0, want], 1e-4);
    }
}

#[test]
fn a_hidden_jump_starts_from_the_old_pose_and_velocity_and_ends_on_the_new_with_the_logic_untouched() {
    let graph = "root: Named(name: 'x', input: Once('b'))";
    let [mut server, mut client] = [1.0, 0.25].map(|seconds| {
        let mut character = character(graph);
        character.run(1, seconds);
        character
    });
    let bytes = saved(&server, StateForm::Logic);
    _ = client.hide_jump(0.5, |client| client.load_state(&bytes)).unwrap();
    // The offset of -0.75 dies away as (1 - u)² (1 + 2u).
    for (dt, want) in [(0.0, 0.25), (0.125, 1.125 - 0.75 * 0.84375), (0.125, 1.25 - 0.375), (0.25, 1.5)] {
        [&mut server, &mut client].into_iter().for_each(|character| _ = character.run(1, dt));
        near([client.time("b")], [want], 1e-3);
        assert_eq!(client.checksum(), server.checksum());
    }
    client.run(1, 0.1);
    server.run(1, 0.1);
    assert_eq!(client.pose_hash(), server.pose_hash());
    refused(client.hide_jump(-1, |client| client.seek("x", 0)), &["the fade"]);
    assert_eq!(client.checksum(), server.checksum());
}

#[test]
fn a_jump_during_a_hidden_jump_goes_on_from_what_shows() {
    let mut character = character("root: Named(name: 'x', input: Once('b'))");
    character.run(1, 0.25);
    for time in [1.0, 0.0, 1.5] {
        let shown = character.time("b");
        character.hide_jump(0.5, |character| character.seek("x", time)).and_then(|()| character.pose()).unwrap();
        near([character.time("b")], [shown], 1e-4);
        character.run(1, 0.1);
    }
}

fn crowd() -> (Graph, Catalog, [CharacterId; 3]) {
    let [first, second] =
        ["a", "b"].map(|clip| try_def(&format!("root: Speed(by: '1 + seed', input: Loop('{clip}'))")).unwrap());
    let mut graph = Graph::new();
    let ids = [&first, &second, &first].map(|def| graph.spawn(def));
    (graph, Catalog::new().graph("first", &first).graph("second", &second), ids)
}

#[test]
fn a_graph_comes_back_with_its_characters_leaders_and_seeds() {
    let ((mut old, catalog, ids), mut bytes) = (crowd(), Vec::new());
    old.set_leader(ids[2], Some(ids[1])).and_then(|()| old.set_time_scale(0.5)).and_then(|()| old.step(0.25)).unwrap();
    old.save_state(StateForm::Full, &catalog, &mut bytes).unwrap();

    // In another process, the definitions are other ones too.
    let (mut changed, catalog, own) = crowd();
    let def = GraphDef::load("graphs/two_clips.ron").unwrap();
    changed.remove(own[1]);
    let extra = [0; 2].map(|_| changed.spawn(&def));
    changed.set_leader(own[0], Some(own[2])).unwrap();
    for new in [&mut Graph::new(), &mut changed] {
        assert!(new.load_state(&bytes, &catalog).unwrap().is_exact());
        let (mut straight, loaded) = (old.clone(), Vec::from_iter(new.ids()));
        for graph in [&mut straight, &mut *new] {
            graph.spawn(&def);
            graph.step(0.25).unwrap();
        }
        assert_eq!(new.checksum(), straight.checksum());
        let shown = |graph: &Graph| graph.ids().map(|id| graph.shown(id).unwrap().pose_hash()).collect::<Vec<_>>();
        assert_eq!(shown(new), shown(&straight));
        assert!(std::ptr::eq(new.shown(loaded[2]).unwrap(), &new[loaded[1]]));
    }
    // Only the first was where it had been saved.
    assert_eq!([own[0], own[2], extra[0], extra[1]].map(|id| changed.get(id).is_some()), [true, false, false, false]);
}

#[test]
fn a_graph_with_one_character_that_cannot_be_loaded_is_left_as_it_was() {
    let ((mut graph, catalog, _), mut bytes) = (crowd(), Vec::new());
    graph.save_state(StateForm::Logic, &catalog, &mut bytes).unwrap();
    graph.step(0.25).unwrap();
    let before = (graph.checksum(), Vec::from_iter(graph.ids()));
    let patched = catalog.clone().graph("second", &try_def("root: Rest").unwrap());
    refused(graph.load_state(&bytes, &patched), &["character 1", "other nodes"]);
    refused(graph.load_state(&bytes, &Catalog::new()), &["character 0", "no graph `first`"]);
    assert_eq!((graph.checksum(), Vec::from_iter(graph.ids())), before);
    refused(graph.save_state(StateForm::Full, &patched, &mut bytes), &["character 1", "`Catalog`"]);
}

#[test]
fn a_graphs_report_says_whose_each_loss_is() {
    let ((mut graph, catalog, ids), mut bytes) = (crowd(), Vec::new());
    graph.set_leader(ids[2], Some(ids[1])).and_then(|()| graph.step(0.25)).unwrap();
    graph.save_state(StateForm::Full, &catalog, &mut bytes).unwrap();
    let other_rig = GraphDef::load("graphs/two_clips.ron").unwrap();
    let report = graph.load_state(&bytes, &catalog.graph("second", &other_rig)).unwrap();
    let want = [
        "character 1: the time of clip `b` is lost",
        "character 2: its leader now has another rig, so it shows its own pose",
    ];
    assert_eq!(report.losses().iter().map(Loss::to_string).collect::<Vec<_>>(), want);
}

#[test]
fn a_loader_names_the_file_whose_state_it_cannot_load() {
    let mut character = Character::new(&loader(&[]).load_str(&text("root: Rest"), "test.ron").unwrap());
    refused(loader(&[("hero.state", "")]).load_state("hero.state", &mut character), &["hero.state:", "0 bytes"]);
}
