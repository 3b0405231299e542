//! State machines, fades, and the small nodes that pick an input.

use playgraph::*;

use crate::common::probe::{Probe, character, loader, text, try_def};
use crate::common::{near, refused};

fn machine(transitions: &str) -> String {
    format!(
        "StateMachine(name: 'm', states: {{'A': Loop('a'), 'B': Loop('b'), 'C': Loop('c'), 'D': Once('d')}}, transitions: [{transitions}])"
    )
}

fn with(transitions: &str) -> Character {
    character(&format!("root: {}", machine(transitions)))
}

#[test]
fn fading_back_restarts_the_state_without_a_jump() {
    let mut character =
        with("(from: 'A', to: 'B', when: 'p', fade: 0.25), (from: 'B', to: 'A', when: '!p', fade: 0.25)");
    character.run(1, 0.5);
    character.set("p", true).unwrap();
    character.run(1, 0.1);
    let before = character.at("a");
    character.set("p", false).unwrap();
    character.run(1, 0.0);
    near(character.at("a").to_array(), before.to_array(), 1e-6);
    character.run(1, 0.25);
    character.weighs(&[("a", 1.0)]);
    character.run(1, 1.5);
    near([character.time("a")], [0.75], 1e-5);
}

#[test]
fn the_oldest_of_more_than_four_outgoing_states_becomes_still() {
    let states: Vec<_> = ["a", "b", "pose", "pose", "pose", "pose"]
        .iter()
        .enumerate()
        .map(|(n, clip)| format!("'{n}': Loop('{clip}')"))
        .collect();
    let mut character = character(&format!("root: StateMachine(name: 'm', states: {{{}}})", states.join(",")));
    for state in 1..=5 {
        character.run(1, 0.1);
        character.fade_to("m", &state.to_string(), 1.0).unwrap();
    }
    character.run(1, 0.1);
    near([character.weight("a"), character.time("a"), character.time("b")], [0.9f32.powi(5), 0.5, 0.5], 1e-4);
}

#[test]
fn a_ring_of_instant_transitions_goes_round_once_a_step() {
    let hop = |from, to| format!("(from: '{from}', to: '{to}', when: 'true', fade: 0)");
    let mut character = with(&[hop("A", "B"), hop("B", "C"), hop("C", "B")].join(","));
    assert_eq!(character.run(1, 0.016), ["enter A", "exit A", "enter B", "exit B", "enter C", "exit C", "enter B"]);
    assert_eq!(character.run(1, 0.016), ["exit B", "enter C", "exit C", "enter B"]);
}

#[test]
fn an_unused_trigger_never_fires_late() {
    let mut character = with("(from: '*', to: 'A', when: 'go'), (from: '*', to: 'D', when: 'hit')");
    character.fire("go").unwrap();
    character.run(2, 0.5);
    character.fire("hit").unwrap();
    assert_eq!(character.run(3, 0.25), ["exit A", "enter D"]);
}

#[test]
fn a_buffered_firing_is_seen_by_every_machine_and_then_used_up() {
    let hops = "(from: 'A', to: 'B', when: 'soon', after_passes: 0.1), (from: 'B', to: 'C', when: 'soon')";
    let mut character =
        character(&format!("root: Mixer([(1, {0}), (1, Named(name: 'other', input: {0}))])", machine(hops)));
    character.fire("soon").unwrap();
    character.run(2, 0.125);
    assert_eq!(character.states().collect::<Vec<_>>(), [("m", "B"), ("other", "B")]);
}

#[test]
fn a_machine_looks_again_when_a_firing_ends() {
    let mut character = with("(from: 'A', to: 'B', when: 'p && !soon', fade: 0)");
    character.fire("soon").unwrap();
    character.set("p", true).unwrap();
    character.run(1, 1.0);
    near([character.time("b")], [0.7], 1e-5);
}

#[test]
fn a_nested_machine_shows_nothing_of_its_last_visit() {
    let air = "StateMachine(name: 'air', states: {'fall': Once('c'), 'land': Once('d')}, transitions: [(from: 'fall', to: 'land', after_passes: 1)])";
    let hops = "(from: 'air', to: 'ground', when: '!p'), (from: 'ground', to: 'air', when: 'p')";
    let mut character = character(&format!(
        "root: StateMachine(name: 'm', states: {{'ground': Loop('a'), 'air': {air}}}, transitions: [{hops}])"
    ));
    for (p, seconds) in [(true, 1.0), (false, 1.0), (true, 0.1)] {
        character.set("p", p).unwrap();
        character.run(1, seconds);
        assert_eq!(character.machine("air").unwrap().is_some(), p);
    }
    character.weighs(&[("a", 0.5), ("c", 0.5)]);
    near([character.time("c")], [0.1], 1e-5);
}

#[test]
fn interruption_modes_choose_whose_transitions_are_tried() {
    for (mode, want) in
        [("Target", "D"), ("Never", "B"), ("Source", "C"), ("SourceThenTarget", "C"), ("TargetThenSource", "D")]
    {
        let running = format!("(from: 'A', to: 'B', when: 'p', fade: 1, interrupt: {mode})");
        let mut character =
            with(&format!("(from: 'A', to: 'C', when: 'q'), {running}, (from: 'B', to: 'D', when: 'q')"));
        character.set("p", true).unwrap();
        character.run(1, 0.25);
        character.set("q", true).unwrap();
        character.run(1, 0.25);
        assert_eq!(character.state("m"), want, "{mode}");
    }
    let mut later =
        with("(from: 'A', to: 'B', when: 'true', fade: 1, interrupt: Source), (from: 'A', to: 'C', when: 'true')");
    later.run(2, 0.25);
    assert_eq!(later.state("m"), "B");
}

#[test]
fn before_passes_and_except_limit_a_transition() {
    for (seconds, want) in [(0.25, "B"), (0.5, "A")] {
        let mut character = with(
            "(from: '*', except: ['A'], to: 'C', when: 'go'), (from: 'A', to: 'B', when: 'go', before_passes: 0.5)",
        );
        character.run(1, seconds);
        character.fire("go").unwrap();
        character.run(1, 0.1);
        assert_eq!(character.state("m"), want);
    }
}

#[test]
fn a_one_shot_at_its_end_has_played_every_pass() {
    let mut character = with("(from: 'D', to: 'B', after_passes: 2.5, fade: 0)");
    character.fade_to("m", "D", Fade::NONE).unwrap();
    character.run(1, 0.5);
    assert_eq!(character.machine("m").unwrap().unwrap().progress, 0.5);
    character.run(1, 0.75);
    near([character.time("b")], [0.25], 1e-5);
}

#[test]
fn a_transition_waits_for_its_window() {
    let clips = "clips: {'a': (windows: [(0.25, 0.5, 'cancel')])}";
    for (fired_at, want) in [(0.0, 0.75), (0.375, 0.625), (0.5, f32::NAN)] {
        let mut character = character(&format!(
            "{clips}, root: {}",
            machine("(from: 'A', to: 'B', when: 'soon', in_window: 'cancel', fade: 0)")
        ));
        character.run(1, fired_at);
        character.fire("soon").unwrap();
        character.run(1, 1.0 - fired_at);
        assert_eq!(character.time("b").to_string(), want.to_string());
    }
    refused(
        try_def(&format!("{clips}, root: {}", machine("(from: 'A', to: 'B', in_window: 'cancle')"))),
        &["test.ron:3:", "`cancel`"],
    );
}

#[test]
fn a_synchronised_entry_goes_by_markers() {
    let clips = "clips: {'a': (markers: [(0, 'L'), (0.5, 'R')]), 'b': (markers: [(0.2, 'R'), (1.8, 'L')])}";
    let mut character = character(&format!(
        "{clips}, root: {}",
        machine("(from: 'A', to: 'B', after_passes: 0.625, sync: true, fade: 0)")
    ));
    character.run(1, 0.625);
    near([character.time("b")], [0.6], 1e-5);
}

#[test]
fn an_inertial_fade_keeps_pose_and_velocity_and_does_not_overshoot() {
    let mut character = with("");
    character.run(1, 0.5);
    character.fade_to("m", "B", Fade::new(0.5, Ease::Inertial)).unwrap();
    character.run(1, 0.001);
    assert_eq!(character.clip_weights().map(|showing| showing.clip.name()).collect::<Vec<_>>(), ["b"]);
    near([character.at("a").y, character.at("b").y], [0.501, 0.0], 3e-5);
    for _ in 0..50 {
        let before = character.weight("a");
        character.run(1, 0.01);
        assert!((0.0..=before).contains(&character.weight("a")) && character.at("a").y >= 0.0);
    }
    character.weighs(&[("b", 1.0)]);
}

#[test]
fn inertial_fades_in_quick_succession_gain_no_speed() {
    for dt in [0.0, 1e-4, 1e-3, 4e-3, 1.0 / 60.0] {
        let mut character = with("");
        character.run(1, 0.5);
        for fade in 0..500 {
            let before = character.at("a").y;
            character.fade_to("m", ["B", "C"][fade % 2], Fade::new(0.05, Ease::Inertial)).unwrap();
            character.run(1, dt);
            // It was rising by 1 a second, and has no cause to rise faster.
            let now = character.at("a").y;
            assert!((-1e-3..=before + dt as f32 + 1e-4).contains(&now), "{before} to {now} in {dt} s");
        }
    }
}

#[test]
fn an_inertial_fade_just_after_a_jump_of_half_a_turn_starts_from_the_pose() {
    let rig = Rig::new(vec![RawJoint::new("arm", None, Transform::IDENTITY)], Vec::new()).unwrap();
    let looping = |keys: [[f32; 4]; 3]| {
        let track = RawTrack::new(Target::Rotation(0), Interpolation::Step, vec![0.0, 0.5, 1.0], keys.concat());
        NodeDef::looping(&Clip::new(&rig, &RawClip::new("flip", vec![track]), &ClipSettings::new()).unwrap())
    };
    let (ahead, about) = ([0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]);
    for sign in [1.0, -1.0] {
        let machine = StateMachineDef::new("m").state("flip", looping([about, ahead, ahead]));
        let machine = machine.state("about", looping([[0.0, sign, 0.0, 0.0]; 3]));
        let mut character = Character::new(&GraphDef::builder(&rig).build(machine).unwrap());
        character.run(1, 0.501);
        character.fade_to("m", "about", Fade::new(0.2, Ease::Inertial)).unwrap();
        character.run(1, 0.0);
        near(character.joint_matrices()[0].rows[0], [1.0, 0.0, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn in_state_is_as_of_the_steps_start() {
    let follower = machine("(from: 'A', to: 'C', when: 'in_state(m, B)')");
    let leader = machine("(from: 'A', to: 'B', when: 'true')");
    let mut character =
        character(&format!("root: Mixer([(1, {leader}), (1, Named(name: 'follower', input: {follower}))])"));
    assert_eq!([(); 2].map(|()| (character.run(1, 0.1), character.state("follower").to_owned()).1), ["A", "C"]);
    refused(
        try_def(&format!("root: {}", machine("(from: 'A', to: 'B', when: 'in_state(m, E)')"))),
        &["test.ron:3:", "no state `E`"],
    );
}

#[test]
fn expressions_follow_rusts_precedence() {
    let cases = [
        ("1 - 2 * 0.25", 0.5),
        ("-(v - 1) / 4 - -0.125", 0.0),
        ("1 / 0 + 0.25", 0.25),
        ("clamp(v, 0, 0.75)", 0.75),
        ("min(abs(-0.5), max(v, 2))", 0.5),
        ("if(p || !q && v >= 1.5, 1e-1, 1)", 0.1),
        ("if(p == q && n != 1, 0.25, 0)", 0.25),
    ];
    for (expression, want) in cases {
        let mut character = character(&format!("root: Mixer([('{expression}', Loop('a'))])"));
        character.set("v", 1.5).unwrap();
        character.run(1, 0.1);
        character.weighs(&[("a", want)]);
    }
    let mut character = with("(from: 'A', to: 'B', when: 'v >= 0.7 && v <= 0.7')");
    character.set("v", 0.7).unwrap();
    character.run(1, 0.1);
    assert_eq!(character.state("m"), "B");
}

#[test]
fn a_follower_eases_toward_its_expression() {
    let graph = text("root: Mixer([('eased', Loop('a'))])")
        .replace("params: {", r#"params: {"eased": Follow("if(p, 1, 0)", 0.5), "#);
    let mut character = Character::new(&loader(&[]).load_str(&graph, "test.ron").unwrap());
    character.set("p", true).unwrap();
    character.run(4, 0.125);
    character.weighs(&[("a", 1.0 - (-1.0f32).exp())]);
    refused(character.set("eased", 0.0), &["follows"]);
}

#[test]
fn select_fades_to_the_input_that_an_int_picks() {
    let mut character = character("root: Select(by: 'n', fade: 0.5, sync: true, inputs: [Loop('a'), Loop('b')])");
    character.run(1, 0.25);
    character.set("n", 9).unwrap();
    assert!(character.run(1, 0.125).is_empty());
    character.weighs(&[("a", 0.75), ("b", 0.25)]);
    near([character.time("b")], [0.625], 1e-5);
}

#[test]
fn a_sequence_plays_each_input_and_counts_as_one_pass() {
    let states = "'S': Sequence(fade: 0, inputs: [Once('c'), Loop('a'), Once('d')]), 'B': Loop('b')";
    let mut character = character(&format!(
        "root: StateMachine(name: 'm', states: {{{states}}}, transitions: [(from: 'S', to: 'B', after_passes: 1, fade: 0)])"
    ));
    for (clip, seconds) in [("a", 0.5), ("d", 0.5), ("b", 0.5)] {
        character.run(1, 1.0);
        near([character.weight(clip), character.time(clip)], [1.0, seconds], 1e-5);
    }
}

#[test]
fn a_random_choice_follows_its_weights_and_the_seed() {
    let def = try_def("root: Random(inputs: [(3, Loop('a')), (1, Loop('b')), (0, Loop('c'))])").unwrap();
    let draw = |seed| {
        let mut character = Character::new(&def);
        character.set_seed(seed);
        character.run(1, 0.1);
        assert_eq!(character.weight("c"), 0.0);
        character.weight("a")
    };
    let draws: Vec<f32> = (0..1000).map(draw).collect();
    near([draws.iter().sum()], [750.0], 45.0);
    assert_eq!(draws, (0..1000).map(draw).collect::<Vec<_>>());
    let mut repeating = character("root: Random(repeat: true, fade: 0, inputs: [(1, Once('a')), (1, Once('d'))])");
    let finished = repeating.run(1, 40.0);
    assert!(finished.len() == 40 && finished.contains(&"finished a".into()) && finished.contains(&"finished d".into()));
}

/// The clip that a random node shows after each of 40 restarts.
fn draws(def: &GraphDef, character_seed: u64) -> String {
    let mut character = Character::with_seed(def, character_seed);
    let draw = |_| {
        character.restart(character.root(), 0.0).and_then(|()| character.step(0.1)).unwrap();
        ["a", "b", "c"].into_iter().find(|clip| character.weight(clip) > 0.0).unwrap()
    };
    (0..40).map(draw).collect()
}

#[test]
fn a_random_node_with_a_seed_draws_alike_wherever_it_is_and_however_it_is_written() {
    let placed = |seed: &str| {
        let random = format!("Random({seed} inputs: [(1, Loop('a')), (1, Loop('b')), (1, Loop('c'))])");
        let moved = format!("Layers([(input: Mixer([(1, Loop('d')), (1, Rest)])), (input: {random}, weight: 0.5)])");
        [random, moved].map(|root| try_def(&format!("root: {root}")).unwrap())
    };
    let ([first, moved], [plain, plain_moved]) = (placed("seed: 7,"), placed(""));
    let want = draws(&first, 3);
    assert_eq!(draws(&moved, 3), want);
    assert_ne!(draws(&plain, 3), draws(&plain_moved, 3));
    assert_ne!(draws(&first, 4), want);
    assert_ne!(draws(&placed("seed: 8,")[0], 3), want);

    let random = NodeDef::random(ChoiceOptions::new().seed(7), ["a", "b", "c"].map(|clip| (1, NodeDef::looping(clip))));
    let built = GraphDef::builder(first.rig()).clips(first.clips()).build(NodeDef::mixer([(1, random)])).unwrap();
    assert_eq!(draws(&built, 3), want);
    assert_eq!(draws(&moved.with_clips(first.clips()).unwrap(), 3), want);
}
