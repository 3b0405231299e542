//! The hero controller, driven as a game would: on the mannequin, and with another rig's clips.

use playgraph::glam::Vec3;
use playgraph::{Character, GraphDef, Loader};

use crate::common::probe::Probe;
use crate::common::{near, shared};

const DT: f64 = 1.0 / 60.0;

struct Body {
    head: &'static str,
    hand: &'static str,
    roll_metres: f32,
}

/// The events of so many seconds that start with one of these words.
fn play(hero: &mut Character, seconds: f64, words: &[&str]) -> Vec<String> {
    hero.run((seconds / DT).round() as usize, DT)
        .into_iter()
        .filter(|event| words.iter().any(|word| event.starts_with(word)))
        .collect()
}

fn drive(def: &GraphDef, body: &Body) {
    let hero = &mut Character::new(def);
    assert_eq!(play(hero, 1.0, &["enter", "clip"]), ["enter move", "enter calm"]);
    let standing = hero.at(body.head).y;

    let footfalls = [1.5, 3.5].map(|speed| (hero.set("speed", speed), play(hero, 6.0, &["clip step"]).len()).1);
    assert!(footfalls[0] >= 8 && footfalls[1] > footfalls[0], "{footfalls:?}");
    hero.set("speed", 0.0).and(hero.set("crouching", true)).unwrap();
    play(hero, 2.0, &[]);
    assert!(hero.at(body.head).y < standing - 0.25);

    hero.set("crouching", false).and(hero.fire("jump")).unwrap();
    assert_eq!(play(hero, 0.3, &["enter", "clip take"]), ["enter jump", "clip take_off"]);
    hero.set("grounded", false).unwrap();
    assert_eq!(play(hero, 1.5, &["enter"]), ["enter fall"]);
    hero.set("grounded", true).unwrap();
    assert_eq!(play(hero, 2.0, &["enter"]), ["enter land", "enter move"]);

    hero.fire("roll").unwrap();
    let (mut position, mut yaw) = (Vec3::ZERO, 0.0);
    for _ in 0..150 {
        hero.step(DT).unwrap();
        hero.root_motion().apply(&mut position, &mut yaw);
    }
    near(position.to_array(), [0.0, 0.0, body.roll_metres], 0.01);

    // Each press comes before the cancel window opens, and waits for it.
    let mut combo = Vec::new();
    for seconds in [0.1, 0.4, 3.0] {
        hero.fire("attack").unwrap();
        combo.extend(play(hero, seconds, &["enter", "open hit", "close hit"]));
    }
    let blow = |name: &str| [format!("enter {name}"), "open hit".into(), "close hit".into()];
    assert_eq!(combo, [&["jab", "cross", "kick"].map(blow).concat()[..], &["enter move".into()]].concat());
    hero.fire("attack").unwrap();
    play(hero, 0.2, &[]);
    hero.fire("roll").unwrap();
    assert_eq!(play(hero, 3.0, &["enter"]), ["enter roll", "enter move"]);

    hero.set("aiming", true).and(hero.set("speed", 3.5)).unwrap();
    let [down, up] =
        [-60.0, 60.0].map(|pitch| (hero.set("aim_pitch", pitch), play(hero, 1.0, &[]), hero.at(body.hand).y).2);
    assert!(up > down + 0.4, "{down} and {up}");

    let mut unhurt = hero.clone();
    hero.fire("hit").unwrap();
    assert_eq!(play(hero, 0.15, &["enter"]), ["enter flinch"]);
    play(&mut unhurt, 0.15, &[]);
    assert!(hero.at(body.head).distance(unhurt.at(body.head)) > 0.01);

    hero.set("dead", true).unwrap();
    assert_eq!(play(hero, 4.0, &["enter dead", "finished death"]), ["enter dead", "finished death"]);
    assert!(hero.at(body.head).y < 0.4 && hero.get::<f32>("aim_weight").unwrap() == 0.0);
}

#[test]
fn the_hero_does_everything_in_under_a_hundred_lines() {
    assert!(std::fs::read_to_string("graphs/hero.ron").unwrap().lines().count() < 100);
    drive(&GraphDef::load("graphs/hero.ron").unwrap(), &Body { head: "head", hand: "hand.R", roll_metres: 2.5 });
}

#[test]
fn the_same_controller_drives_a_real_rig() {
    let Some(rig) = shared("assets/humanoids/ual/AnimationLibrary_Godot_Standard.gltf") else { return };
    let steps = |clip: &str, half: f32| {
        format!(
            r#"(clip: "{clip}", events: [(0, "step"), ({half}, "step")], markers: [(0, "left"), ({half}, "right")])"#
        )
    };
    let (walk, run, crouch) = (steps("Walk_Loop", 0.667), steps("Jog_Fwd_Loop", 0.458), steps("Crouch_Fwd_Loop", 1.0));
    let text = format!(
        r#"Graph(
        include: ["hero.ron"],
        rig: {rig:?},
        clips: {{
            "idle": (clip: "Idle_Loop"), "crouch_idle": (clip: "Crouch_Idle_Loop"), "crouch_walk": {crouch},
            "walk": {walk}, "walk_back": {walk}, "strafe_left": {walk}, "strafe_right": {walk}, "run": {run},
            "jump": (clip: "Jump_Start", events: [(0.1, "take_off")]), "fall": (clip: "Jump_Loop"), "land": (clip: "Jump_Land"),
            "roll": (clip: "Roll_RM", root_motion: (joint: "root")),
            "punch": (clip: "Punch_Jab", windows: [(0.15, 0.25, "hit"), (0.3, 0.7, "cancel")]),
            "cross": (clip: "Punch_Cross", windows: [(0.2, 0.35, "hit"), (0.4, 0.8, "cancel")]),
            "kick": (clip: "Sword_Attack", windows: [(0.3, 0.6, "hit")]),
            "flinch": (clip: "Hit_Chest", relative_to: FirstFrame), "death": (clip: "Death01"),
        }},
        masks: {{ "upper": {{ "DEF-spine.001": 0.5, "DEF-spine.002": 1 }} }},
        subgraphs: {{
            "aim": Blend1D(by: "aim_pitch", points: [(-60, Loop("Pistol_Aim_Down")), (0, Loop("Pistol_Aim_Neutral")), (60, Loop("Pistol_Aim_Up"))]),
        }},
    )"#
    );
    drive(
        &Loader::new().load_str(&text, "graphs/ual.ron").unwrap(),
        &Body { head: "DEF-head", hand: "DEF-hand.R", roll_metres: 4.99 },
    );
}

#[test]
fn states_and_windows_can_be_asked_for_as_they_were_reported() {
    let mut hero = Character::new(&GraphDef::load("graphs/hero.ron").unwrap());
    let (mut is_open, mut open_steps, roll) = (false, 0, "roll".to_owned());
    hero.fire(&roll).unwrap();
    for _ in 0..100 {
        hero.step(0.02f32).unwrap();
        is_open ^= hero.events().iter().any(|event| event.name() == "dodging");
        assert_eq!(hero.in_window("dodging"), is_open);
        assert_eq!(hero.in_state("body", &roll), Ok(hero.state("body") == roll));
        open_steps += usize::from(is_open);
    }
    assert_eq!(open_steps, 35);
    assert!(hero.in_state("body", "rol").is_err());
}

#[test]
fn a_damped_parameter_has_a_goal() {
    let mut hero = Character::new(&GraphDef::load("graphs/hero.ron").unwrap());
    hero.set("speed", 3.0).and(hero.set("aiming", true)).and(hero.set("aim_pitch", 5.0)).unwrap();
    hero.run(2, 0.01);
    assert!(hero.get::<f32>("speed").unwrap() < 1.0);
    assert_eq!(["speed", "aim_weight", "aim_pitch"].map(|name| hero.goal(name).unwrap()), [3.0, 1.0, 5.0]);
}

#[test]
fn matrices_never_change_without_saying_so() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let (mut hero, mut dice) = (Character::new(&def), fastrand::Rng::with_seed(3));
    hero.set_pose_rate(playgraph::PoseRate::Never).unwrap();
    let (mut uploaded, mut uploads, saved) = (None, 0, hero.snapshot());
    for _ in 0..2000 {
        hero.step(0.02).unwrap();
        if hero.matrices_changed() {
            (uploaded, uploads) = (Some(hero.pose_hash()), uploads + 1);
        }
        assert_eq!(uploaded, Some(hero.pose_hash()));
        match dice.u32(..60) {
            0 => hero.restore(&saved),
            1 => hero.set_interpolation(dice.bool()),
            rate @ 2..8 => hero.set_pose_rate(playgraph::PoseRate::Every(rate)).unwrap(),
            _ => {}
        }
    }
    assert!(uploads < 1500, "{uploads}");
}

#[test]
fn a_joint_matrix_converts_to_glam_and_back() {
    use playgraph::glam::{Affine3A, Mat4, Quat, Vec3};
    let (rotation, at) = (Quat::from_rotation_y(1.0), Vec3::new(1.0, 2.0, 3.0));
    let affine = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), rotation, at);
    let matrix = playgraph::JointMatrix::from(affine);
    assert_eq!((Affine3A::from(matrix), Mat4::from(affine).into(), matrix.translation()), (affine, matrix, at));
    assert!(matrix.rotation().abs_diff_eq(rotation, 1e-6));
}
