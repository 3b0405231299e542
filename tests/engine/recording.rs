//! Recording a character's inputs, and replaying them.

use playgraph::{Character, Ease, Fade, Graph, GraphDef, NodeDef, ParamDef, PlayOptions, PoseRate, Recording};

use crate::common::probe::{Probe, try_def};
use crate::common::refused;

/// What a step showed.
fn outcome(character: &Character) -> String {
    let events: Vec<_> = character.events().iter().map(|event| (event.kind(), event.name(), event.seconds())).collect();
    format!("{:x} {:?} {events:?}", character.pose_hash(), character.root_motion())
}

fn replayed(recording: &Recording) -> Vec<String> {
    let mut replay = recording.replay();
    std::iter::from_fn(|| replay.step().unwrap().then(|| outcome(replay.character()))).collect()
}

#[test]
fn a_saved_recording_of_every_kind_of_input_replays_with_the_same_bits() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let (mut graph, mut random) = (Graph::new(), fastrand::Rng::with_seed(3));
    let id = [0, 1].map(|_| graph.spawn(&def))[1];
    graph[id].start_recording();
    let report = graph[id].report();
    let walk = report.nodes().find(|node| node.clips.iter().any(|clip| clip.name == "walk")).unwrap().id;
    let layer = report.inputs[0].inputs[2].id;
    let step = |_| {
        let (hero, number) = (&mut graph[id], random.f32());
        match random.u32(0..40) {
            act @ 0..4 => hero.fire(["jump", "roll", "attack", "hit"][act as usize]),
            4 => hero.set("speed", 4.0 * number),
            5 => hero.set_undamped("strafe", number),
            6 => hero.set("aiming", number < 0.5),
            7 => hero.play_with("gesture", "wave", PlayOptions::new().speed(1.1).fade_in(0.07)).map(drop),
            8 => hero.stop_with("gesture", Fade::new(0.1, Ease::Inertial)),
            9 => hero.fade_to("body", "move", 0.3),
            10 => hero.seek(walk, number),
            11 => hero.set_speed(walk, number + 0.5),
            12 => hero.set_weight(layer, number),
            13 => hero.set_paused("reaction", number < 0.3),
            14 => hero.restart("body", number),
            15 => hero.set_pose_rate(PoseRate::Every(random.u32(1..4))),
            _ => Ok(()),
        }
        .unwrap();
        graph.step(random.f64() / 30.0).unwrap();
        outcome(&graph[id])
    };
    let live: Vec<_> = (0..1000).map(step).collect();
    let recording = graph[id].stop_recording().unwrap();
    assert_eq!(replayed(&recording), live);
    assert_eq!(replayed(&Recording::from_json(&recording.to_json().unwrap(), &def).unwrap()), live);
}

#[test]
fn live_edits_and_a_late_start_replay_in_memory_and_from_a_file() {
    let def = try_def("root: Named(name: 'mix', input: Mixer([(0.5, Loop('a'))]))").unwrap();
    for late in [false, true] {
        let mut character = Character::new(&def);
        character.run(late.into(), 0.3);
        character.start_recording();
        let step = |frame| {
            if frame == 2 {
                let added = character.add(NodeDef::looping("b")).unwrap();
                character.connect("mix", added, "v").and(character.set("v", 0.25)).unwrap();
            }
            character.step(0.1).unwrap();
            outcome(&character)
        };
        let live: Vec<_> = (0..5).map(step).collect();
        let recording = character.stop_recording().unwrap();
        assert_eq!(replayed(&recording), live);
        let json = recording.to_json().unwrap();
        assert!(json.starts_with("{\"version\": 2,"));
        assert_eq!(replayed(&Recording::from_json(&json, &def).unwrap()), live);
        let patched = Recording::from_json(&json, &try_def("root: Loop('a')").unwrap()).unwrap();
        let mut replay = patched.replay();
        refused((0..5).try_for_each(|_| replay.step().map(drop)), &["step 2", "live edits are lost"]);
    }
}

#[test]
fn a_recording_is_of_version_1_unless_it_holds_state_and_cannot_hold_a_reload() {
    let mut character = Character::new(&try_def("root: Loop('a')").unwrap());
    let mut json_after = |change: fn(&mut Character)| {
        character.start_recording();
        change(&mut character);
        character.step(0.1).unwrap();
        character.stop_recording().unwrap().to_json()
    };
    assert!(json_after(|_| {}).unwrap().starts_with("{\"version\": 1,"));
    refused(json_after(|character| character.reload(&try_def("root: Loop('b')").unwrap())), &["a reload"]);
}

#[test]
fn a_recording_of_version_1_reads_and_a_damaged_one_says_where() {
    let def = try_def("root: Slots(name: 's', input: Mixer([('v', Loop('a'))]))").unwrap();
    let text = r#"{"version": 1, "inputs": [
{"seed":0}, {"set":["v",[0.5]]}, {"advance":0.25}, "pose",
{"seek":[[0,0],0.5]}, {"play":{"slots":"s","clip":"b","options":{"fade_in":{"seconds":0.5,"ease":"Linear"}}}}, {"advance":0.25}, "pose"
]}"#;
    let recording = Recording::from_json(text, &def).unwrap();
    let mut replay = recording.replay();
    while replay.step().unwrap() {}
    replay.character().weighs(&[("a", 0.25), ("b", 0.5)]);
    assert!((replay.character().time("a") - 0.75).abs() < 1e-4);

    refused(Recording::from_json(&text.replace("seek", "sneak"), &def), &["the recording:3:", "sneak"]);
    refused(Recording::from_json(&text.replace("n\": 1", "n\": 3"), &def), &["version 3"]);
    let other = Recording::from_json(&text.replace("\"v\"", "\"gone\""), &def).unwrap();
    refused(other.replay().step(), &["step 0", "no parameter `gone`"]);
}

#[test]
fn a_recording_is_refused_a_file_if_a_clips_name_would_find_another_clip() {
    let graph = |clips: &str| try_def(&format!("clips: {{{clips}}}, root: Slots(name: 's', input: Rest)")).unwrap();
    let record = |played: &GraphDef| {
        let mut character = Character::new(&graph(""));
        character.start_recording();
        character.play("s", played.clips().get("a").unwrap()).unwrap();
        character.step(0.6).unwrap();
        (character.stop_recording().unwrap(), outcome(&character))
    };
    for settings in ["events: [(0.5, 'x')]", "range: (0, 0.25)", "weight: 0.5", "clip: 'b'"] {
        let (recording, live) = record(&graph(&format!("'a': ({settings})")));
        assert_eq!(replayed(&recording), [live], "{settings}");
        refused(recording.to_json(), &["cannot be saved", "`a`"]);
    }
    // Another copy of the same clip plays alike.
    let (recording, live) = record(&graph(""));
    assert_eq!(replayed(&Recording::from_json(&recording.to_json().unwrap(), &graph("")).unwrap()), [live]);
}

#[test]
fn refused_calls_leave_no_trace_in_a_recording() {
    let ik = "TwoBoneIk(name: 'ik', root: 'spine', mid: 'arm', tip: 'finger', target: (0, 1, 0), input: Loop('a'))";
    let def = try_def(&format!("root: StateMachine(name: 'm', states: {{'A': {ik}}})")).unwrap();
    let saved = |is_misused: bool| {
        let mut character = Character::new(&def);
        character.start_recording();
        if is_misused {
            refused(character.job_state_mut::<u8>("ik"), &["u8"]);
            refused(character.job_state_mut::<u8>("m"), &["a job"]);
            refused(character.add(NodeDef::looping("missing")), &["missing"]);
            refused(character.set_speed("ik", "missing + 1"), &["missing"]);
            refused(character.remove_state("m", "A"), &["start state"]);
            refused(character.add_param("v", ParamDef::Int(0)), &["`v`"]);
        }
        character.step(0.1).unwrap();
        character.stop_recording().unwrap().to_json().unwrap()
    };
    assert_eq!(saved(true), saved(false));
}
