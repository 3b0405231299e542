//! What expressions compute, and what they can ask of the running graph.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::common::probe::{Probe, character, loader, try_def};
use crate::common::{near, refused};

/// A character that plays `input`, and shows an expression between 0 and 1 as the time of clip `d`.
fn showing(expression: &str, fields: &str, input: &str) -> Character {
    character(&format!(
        "{fields} root: Layers([(input: {input}), (mask: 'd', input: Scrub(clip: 'd', by: '{expression}'))]), masks: {{'d': {{'d': 1}}}}"
    ))
}

/// The value that the expression has once the last step is over.
fn value(character: &mut Character) -> f32 {
    character.run(1, 0.0);
    character.time("d")
}

#[test]
fn functions_and_vectors_have_their_usual_values() {
    for (expression, want) in [
        ("sqrt(v / 12)", 0.5),
        ("sqrt(-v) + 0.25", 0.25),
        ("degrees(atan2(v, v)) / 100", 0.45),
        ("sin(radians(10 * v))", 0.5),
        ("cos(radians(20 * v))", 0.5),
        ("length(v, 4) / 10", 0.5),
        ("length((v, 0, 4) + (-1, 3, 2)) / 10", 0.7),
        ("dot(normalize((v, 4, 0)), (0, 1, 0))", 0.8),
        ("length(normalize((0, 0, v - 3))) + 0.1", 0.1),
        ("length(if(v > 1, (0, v, 0) * 2, (1, 0, 0)) / 10)", 0.6),
    ] {
        let mut character = showing(expression, "", "Rest");
        character.set("v", 3.0).unwrap();
        assert!((value(&mut character) - want).abs() < 1e-4, "{expression} is {}", character.time("d"));
    }
}

#[test]
fn a_vector_where_a_number_goes_is_refused_and_so_is_a_misspelt_name() {
    let scrub = |by: &str| try_def(&format!("curves: {{'grip': 0}}, root: Scrub(clip: 'a', by: '{by}')"));
    refused(scrub("(v, 1, 0)"), &["test.ron:3", "vector"]);
    refused(scrub("length(v)"), &["length", "vector"]);
    refused(scrub("sqr(v)"), &["did you mean `sqrt`"]);
    refused(scrub("curve(grop)"), &["did you mean `grip`"]);
    refused(scrub("phase(body)"), &["no state machine `body`"]);
}

#[test]
fn curves_windows_and_phases_are_read_without_a_pose() {
    let clips = "clips: {'a': (curves: {'grip': [(0, 0), (1, 0.8)]}, windows: [(0.2, 0.4, 'w')])},";
    let input = "StateMachine(name: 'm', states: {'s': Mixer([(0.75, Loop('a')), (0.25, Loop('b'))])})";
    for (expression, inside, later) in [
        ("curve(grip)", 0.75 * 0.2, 0.75 * 0.4),
        ("if(in_window(w), 0.9, 0.1)", 0.9, 0.1),
        ("window_weight(w)", 0.75, 0.0),
        ("phase(m)", 0.25, 0.5),
        ("progress(m) / 2", 0.125, 0.75),
    ] {
        let mut character = showing(expression, clips, input);
        for (dt, want) in [(0.25, inside), (1.25, later)] {
            character.advance(dt).unwrap();
            assert!((value(&mut character) - want).abs() < 1e-4, "{expression} is {}", character.time("d"));
        }
    }
}

#[test]
fn a_curve_is_the_same_asked_of_the_character_as_posed() {
    let mut character = character(
        "clips: {'a': (curves: {'grip': [(0, 0), (1, 1)]}), 'b': (curves: {'grip': [(0, 0.5)]}), 'd': (curves: {'grip': [(0, 0.1)]})},
        root: Slots(name: 's', fade: 1, input: Layers([
            (input: Loop('a')), (input: Loop('b'), weight: 0.5), (input: Loop('c')), (input: Loop('d'), mode: Add)]))",
    );
    let grip = character.rig().channel("grip").unwrap();
    character.run(1, 0.3);
    near([character.curve(grip), character.float(grip)], [0.5; 2], 1e-5);
    character.play("s", "b").unwrap();
    character.run(1, 0.5);
    near([character.curve(grip), character.float(grip)], [0.625; 2], 1e-5);
}

#[test]
fn a_fade_takes_its_length_from_an_expression_as_it_begins() {
    for root in [
        "StateMachine(name: 'm', states: {'x': Loop('a'), 'y': Loop('b')}, transitions: [(from: 'x', to: 'y', when: 'p', fade: 'v * 2')])",
        "Select(by: 'if(p, 1, 0)', fade: 'v * 2', inputs: [Loop('a'), Loop('b')])",
    ] {
        let mut character = character(&format!("root: {root}"));
        character.run(1, 0.1);
        character.set("v", 0.5).and_then(|()| character.set("p", true)).unwrap();
        character.run(1, 0.25);
        character.set("v", 9.0).unwrap();
        character.run(1, 0.5);
        character.weighs(&[("a", 0.25), ("b", 0.75)]);
    }
}

#[test]
fn a_damped_vector_closes_its_gap_by_one_e_in_its_time() {
    let text = r#"Graph(rig: "probe.glb", params: {"at": DampedVec3(0, 0, 1, 0.5)}, root: Scrub(clip: "a", by: "length(at - (0, 0, 1)) / 5"))"#;
    let mut character = Character::new(&loader(&[]).load_str(text, "test.ron").unwrap());
    character.set("at", Vec3::new(3.0, 4.0, 1.0)).unwrap();
    character.run(5, 0.1);
    character.run(1, 0.0);
    near([character.time("a")], [1.0 - (-1.0f32).exp()], 1e-4);
    character.set_undamped_vec3("at", Vec3::new(0.0, 1.0, 1.0)).unwrap();
    character.run(1, 0.0);
    near([character.time("a")], [0.2], 1e-4);
}

#[test]
fn ik_follows_a_point_that_is_an_expression_or_is_on_a_joint_in_the_same_frame() {
    let reaching = |target: &str| {
        let text = format!(
            r#"Graph(rig: "mannequin.glb", params: {{"v": Float(0.5)}}, root: TwoBoneIk(
                root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", {target}, input: Loop("aim")))"#
        );
        let mut character = Character::new(&Loader::new().load_str(&text, "assets/test.ron").unwrap());
        character.run(3, 0.1);
        character
    };
    near(reaching(r#"target: "(0.2, 1, 0) + (0, 0.4, 0.6) * v""#).at("hand.L").to_array(), [0.2, 1.2, 0.3], 1e-4);
    let gripping = reaching(r#"target: Joint("hand.R", (0.1, 0.02, 0)), rotation: Joint("hand.R", (0, 0, 0))"#);
    let other = gripping.joint_matrix(gripping.rig().joint("hand.R").unwrap());
    near(gripping.at("hand.L").to_array(), other.transform_point(Vec3::new(0.1, 0.02, 0.0)).to_array(), 1e-4);
    gripping.faces("hand.L", gripping.rotation("hand.R"));
}
