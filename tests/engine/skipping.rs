//! Skipping work never changes a bit.
//!
//! A step visits only the nodes that read what has changed or have something due. These tests compare a character with
//! a twin that is made to visit every running node on every step.

use playgraph::{Character, GraphDef, Job, Loader, LogicContext, NodeDef, PlayOptions, PoseContext};

use crate::common::near;
use crate::common::probe::{Probe, character, model};
use crate::random::{Call, Game, Outcome, TOP};

/// Resuming a node that is not paused changes nothing, but makes the next step visit every running node.
fn visit_every_node(character: &mut Character, unpaused: &str) {
    character.set_paused(unpaused, false).unwrap();
}

fn assert_skipping_changes_no_bit(game: &Game, frames: u64) {
    let [mut skipping, mut visited] = [0, 1].map(|_| game.spawn());
    for frame in 0..frames {
        visit_every_node(&mut visited, TOP);
        let [got, want] = [&mut skipping, &mut visited].map(|character| game.play(character, frame));
        assert_eq!(got, want, "game {}, frame {frame}:\n{}\n{}", game.seed, skipping.report(), visited.report());
    }
}

#[test]
fn skipping_changes_no_bit_of_a_random_graph_under_any_calls() {
    Game::all(0..300).for_each(|game| assert_skipping_changes_no_bit(&game, 150));
}

#[test]
fn skipping_changes_no_bit_of_a_random_graph_that_only_has_its_parameters_set() {
    // Any other call makes the next step visit every node, which leaves fewer steps that skip.
    for mut game in Game::all(300..600) {
        game.calls = vec![Call::SetFloat, Call::SetUndamped, Call::SetInt, Call::SetFlag, Call::SetPoint];
        assert_skipping_changes_no_bit(&game, 300);
    }
}

#[test]
fn a_hero_left_alone_has_the_bits_of_one_whose_every_node_is_visited() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let ([mut skipping, mut visited], mut random) = ([0, 1].map(|_| Character::new(&def)), fastrand::Rng::with_seed(2));
    for frame in 0..4000 {
        let (act, number, dt) = (random.usize(0..300), random.f32(), random.f64() / 30.0);
        for hero in [&mut skipping, &mut visited] {
            match act {
                0..4 => hero.fire(["jump", "roll", "attack", "hit"][act]),
                4 | 5 => hero.set_undamped("speed", 4.0 * number),
                6 => hero.set("crouching", number < 0.3),
                7 => hero.set("aiming", number < 0.5),
                8 => hero.play("gesture", "wave").map(drop),
                9 => hero.set_speed("body", 3.0 * number - 1.0),
                _ => Ok(()),
            }
            .unwrap();
        }
        visit_every_node(&mut visited, "body");
        assert_eq!(skipping.run(1, dt), visited.run(1, dt), "frame {frame}");
        assert_eq!(Outcome::of(&skipping), Outcome::of(&visited), "frame {frame}");
        let clocks = |hero: &Character| {
            let progress = hero.machine("body").unwrap().unwrap().progress;
            let play = hero.playing_in("gesture").unwrap().map_or(0.0, |play| play.seconds);
            hero.clip_weights().map(|clip| clip.seconds).chain([progress, play]).collect::<Vec<_>>()
        };
        assert_eq!(clocks(&skipping), clocks(&visited), "frame {frame}");
    }
}

#[test]
fn a_hero_that_is_steered_has_the_bits_of_one_whose_every_node_is_visited() {
    let travelling =
        r#"Graph(include: ["hero.ron"], clips: { "crouch_walk": (clip: "roll", root_motion: (joint: "root")) })"#;
    let under_ik = r#"Graph(include: ["hero.ron"], params: { "at": Vec3(0.1, 1.3, 0.3) }, root: TwoBoneIk(
        root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: "at",
        input: Slots(name: "gesture", input: Use("body")),
    ))"#;
    for (seed, text) in [r#"Graph(include: ["hero.ron"])"#, travelling, under_ik].into_iter().enumerate() {
        let def = Loader::new().load_str(text, "graphs/steered.ron").unwrap();
        let [mut steered, mut visited] = [0, 1].map(|_| Character::new(&def));
        let mut random = fastrand::Rng::with_seed(seed as u64);
        for frame in 0..6000 {
            let (act, number, dt) = (random.usize(0..400), random.f32(), random.f64() / 30.0);
            for hero in [&mut steered, &mut visited] {
                hero.set("speed", 2.0 + 2.0 * (frame as f32 * 0.01).sin()).unwrap();
                match act {
                    0..4 => hero.fire(["jump", "roll", "attack", "hit"][act]),
                    4..8 => hero.set("crouching", number < 0.5),
                    8 | 9 => hero.set("aiming", number < 0.3),
                    10..14 => hero.set("grounded", number < 0.9),
                    14 => hero.play("gesture", "wave").map(drop),
                    15 if hero.machine("body").unwrap().is_some() => hero.fade_to("body", "move", 0.3),
                    20..60 => hero.set("aim_pitch", 60.0 * number),
                    60..70 => hero.set("strafe", number - 0.5),
                    _ => Ok(()),
                }
                .unwrap();
            }
            visit_every_node(&mut visited, "body");
            assert_eq!(steered.run(1, dt), visited.run(1, dt), "frame {frame}");
            assert_eq!(Outcome::of(&steered), Outcome::of(&visited), "graph {seed}, frame {frame}");
        }
    }
}

#[test]
fn a_parameter_that_only_a_job_reads_reaches_the_pose_and_leaves_the_clocks_alone() {
    let text = r#"Graph(include: ["two_clips.ron"], params: { "at": Vec3(0.2, 1.3, 0.3) }, root: TwoBoneIk(
        root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: "at", input: Named(name: "x", input: Loop("idle")),
    ))"#;
    let def = Loader::new().load_str(text, "graphs/reaching.ron").unwrap();
    let [mut reaching, mut idle] = [0, 1].map(|_| Character::new(&def));
    for frame in 0..50 {
        let at = [0.2, 1.2 + frame as f32 * 0.004, 0.3];
        reaching.set("at", at).and_then(|()| reaching.step(0.013)).and_then(|()| idle.step(0.013)).unwrap();
        near(reaching.at("hand.L").to_array(), at, 1e-4);
        assert_eq!(reaching.clip_seconds("x").unwrap(), idle.clip_seconds("x").unwrap());
    }
}

#[test]
fn clocks_are_up_to_date_for_whoever_reads_or_moves_them() {
    let states = "{'A': Named(name: 'x', input: Loop('a')), 'B': Named(name: 'y', input: Loop('b'))}";
    let machine = format!("StateMachine(name: 'm', states: {states})");
    let mut character = character(&format!("root: Named(name: 'mix', input: Mixer([(0.5, {machine})]))"));
    let seconds = |character: &Character, node| character.clip_seconds(node).unwrap() as f32;
    character.run(20, 0.01);
    character.fade_to("m", "B", 0.0).unwrap();
    character.run(30, 0.01);
    near([seconds(&character, "x"), seconds(&character, "y")], [0.2, 0.3], 1e-6);
    near([character.report().inputs[0].inputs[1].clips[0].seconds as f32], [0.3], 1e-6);

    let added = character.add(NodeDef::looping("c").named("z")).unwrap();
    character.connect("mix", added, 0.5).unwrap();
    character.run(10, 0.01);
    character.seek("z", 0.25).and_then(|()| character.pose()).unwrap();
    near([character.time("b"), character.time("c")], [0.4, 0.25], 1e-5);
    character.run(10, 0.01);
    character.disconnect("m").and_then(|()| character.connect("mix", "m", 0.5)).unwrap();
    character.run(10, 0.01);
    near([character.time("b"), character.time("c")], [0.6, 0.45], 1e-5);
}

#[test]
fn a_graph_without_a_reserve_gives_the_same_bits() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let hashes = [def.clone(), def.without_reserve()].map(|def| {
        let mut hero = Character::new(&def);
        let step = |frame: usize| {
            hero.play_with("gesture", "wave", PlayOptions::new().fade_in(0.5)).unwrap();
            hero.fire(["roll", "attack", "hit"][frame % 3]).unwrap();
            (hero.run(1, 0.07), hero.pose_hash())
        };
        (0..100).map(step).collect::<Vec<_>>()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// Appends its digit to the hips' X, which shows the order that jobs ran in.
#[derive(Clone)]
struct Digit(f32);

impl Job for Digit {
    fn pose(&mut self, pose: &mut PoseContext) {
        let hips = pose.rig().joint("hips").unwrap();
        let mut local = pose.local(hips);
        local.translation.x = local.translation.x.trunc() * 10.0 + self.0;
        pose.set_local(hips, local);
    }
}

#[derive(Clone)]
struct Wrapper(Digit, u32);

impl Job for Wrapper {
    fn logic(&mut self, logic: &mut LogicContext) {
        self.0.logic(logic);
        self.1 += 1;
    }
}

#[test]
fn jobs_run_in_order_and_logic_hooks_on_every_step() {
    let model = model();
    let playing = |root| Character::new(&GraphDef::builder(model.rig()).clips_of(&model).build(root).unwrap());
    for (count, want) in [(1, 1.0), (2, 12.0), (3, 123.0)] {
        let over = |input, digit| NodeDef::job(move |_| Ok(Digit(digit as f32)), [input]);
        let mut character = playing((1..=count).fold(NodeDef::looping("a"), over));
        character.run(10, 0.01);
        near([character.at("hips").x, character.time("a")], [want, 0.1], 1e-5);
    }
    let mut character = playing(NodeDef::job(|_| Ok(Wrapper(Digit(1.0), 0)), [NodeDef::looping("a")]));
    character.run(10, 0.01);
    assert_eq!(character.job_state::<Wrapper>(character.root()).unwrap().1, 10);
}
