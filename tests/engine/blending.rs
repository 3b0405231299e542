//! Mixers, blends, layers and masks.

use playgraph::glam::Vec3;
use playgraph::{Character, Fade};

use crate::common::probe::{Probe, character, try_def, turn};
use crate::common::{near, refused};

fn posed(fields: &str) -> Character {
    let mut character = character(fields);
    character.run(1, 0.25);
    character
}

#[test]
fn a_joint_that_a_clip_leaves_alone_is_at_rest() {
    let mut character = posed("root: StateMachine(name: 'm', states: {'A': Loop('finger60'), 'B': Loop('a')})");
    character.fade_to("m", "B", 0.5).unwrap();
    character.run(1, 0.25);
    character.faces("finger", turn(Vec3::Y, 35.0));
    character.run(1, 0.25);
    character.faces("finger", turn(Vec3::Y, 10.0));
    character.fade_to("m", "A", Fade::NONE).unwrap();
    character.run(1, 0.0);
    character.faces("finger", turn(Vec3::Y, 60.0));
}

#[test]
fn rotations_mix_along_the_shorter_arc_whatever_their_signs() {
    for other in ["arm-170", "arm190"] {
        posed(&format!("root: Mixer([(0.5, Loop('arm170')), (0.5, Loop('{other}'))])"))
            .faces("arm", turn(Vec3::Y, 180.0));
    }
}

#[test]
fn an_additive_clip_turns_in_the_joints_own_frame() {
    let over = |base: &str| {
        let clips = "clips: {'add': (clip: 'arm_x90_y90', relative_to: Frame('arm_x90', 0))}";
        posed(&format!("{clips}, root: Layers([(input: Loop('{base}')), (input: Loop('add'), mode: Add)])"))
    };
    over("arm_x90").faces("arm", turn(Vec3::X, 90.0) * turn(Vec3::Y, 90.0));
    over("arm_z90").faces("arm", turn(Vec3::Z, 90.0) * turn(Vec3::Y, 90.0));
}

#[test]
fn an_additive_layer_is_never_promoted_to_the_base() {
    let (base, add) = ("(input: Loop('arm170'), mask: 'k')", "(input: Loop('arm40'), mode: Add, weight: 0.25)");
    for layers in [[base, add], [add, base]] {
        let character =
            posed(&format!("masks: {{'k': {{'spine': 1, 'arm': 0}}}}, root: Layers([{}])", layers.join(",")));
        // nlerp makes it 9.92 degrees.
        near([character.rotation("arm").to_axis_angle().1.to_degrees()], [10.0], 0.1);
    }
}

#[test]
fn morphs_obey_a_layers_weight() {
    for weight in [0.3, 0.0] {
        let character =
            posed(&format!("root: Layers([(input: Loop('blink')), (input: Loop('smile'), weight: {weight})])"));
        near(
            [character.floats()[0], character.floats()[1], character.at("arm").x],
            [weight, 1.0 - weight, weight],
            1e-6,
        );
    }
}

#[test]
fn a_layer_or_slot_leaves_alone_the_floats_that_its_clips_do_not_animate() {
    assert_eq!(posed("root: Layers([(input: Loop('smile')), (input: Loop('a'))])").floats(), [1.0, 0.0]);
    let half = posed("root: Layers([(input: Loop('smile')), (input: Mixer([(1, Loop('a')), (1, Loop('blink'))]))])");
    assert_eq!(half.floats(), [0.5, 0.5]);
    let mut slots = character("root: Slots(name: 's', fade: 0, input: Loop('smile'))");
    slots.play("s", "a").unwrap();
    slots.run(1, 0.25);
    assert_eq!((slots.floats(), slots.at("arm").x), (&[1.0, 0.0][..], 0.0));
}

#[test]
fn a_morph_takes_its_own_mask_entry_or_else_its_meshs() {
    let masked = |mask| {
        posed(&format!("masks: {{'k': {{{mask}}}}}, root: Layers([(input: Loop('smile'), mask: 'k')])")).floats()[0]
    };
    assert_eq!(["'spine': 0.5", "'spine': 0.5, 'smile': 0.25", "'arm': 1"].map(masked), [0.5, 0.25, 0.0]);
}

#[test]
fn a_model_space_layer_keeps_its_aim_over_a_lean() {
    let aim = |space| {
        format!(
            "masks: {{'k': {{'arm': 1}}}}, root: Layers([(input: Loop('lean')), (input: Loop('arm40'), mask: 'k', space: {space})])"
        )
    };
    posed(&aim("Model")).faces("arm", turn(Vec3::Y, 40.0));
    posed(&aim("Model")).faces("spine", turn(Vec3::X, 30.0));
    posed(&aim("Local")).faces("arm", turn(Vec3::X, 30.0) * turn(Vec3::Y, 40.0));
}

#[test]
fn direct_shows_a_smile_and_a_blink_in_full() {
    assert_eq!(posed("root: Direct([(1, Loop('smile')), (1, Loop('blink'))])").floats(), [1.0, 1.0]);
}

#[test]
fn a_blend_shares_one_phase_even_after_a_spell_at_weight_zero() {
    let mut character = character("root: Blend1D(by: 'v', points: [(0, Loop('a')), (1, Loop('c'))])");
    for (v, steps) in [(0.5, 300), (0.0, 3), (0.5, 3)] {
        character.set("v", v).unwrap();
        character.run(steps, 0.1);
    }
    // 40 cycles of 0.75 s, 0.3 of one of 1 s, and 0.4 of one of 0.75 s.
    near([character.time("a"), character.time("c")], [0.7, 0.35], 1e-4);
}

#[test]
fn nested_blends_share_the_phase_and_speeds_count_in_the_mean() {
    let inner = "Blend1D(by: 0.5, points: [(0, Loop('a')), (1, Speed(by: -2, input: Loop('b')))])";
    let character =
        posed(&format!("root: Blend1D(by: 0.5, points: [(0, {inner}), (1, Speed(by: 0.25, input: Loop('c')))])"));
    // The passes take 1, 1 and 2 s, so the mean is 1.5 s and the phase 1/6.
    near(["a", "b", "c"].map(|clip| character.time(clip)), [1.0 / 6.0, 2.0 - 2.0 / 6.0, 0.5 / 6.0], 1e-4);
}

#[test]
fn markers_align_a_clip_that_holds_the_cycle_twice() {
    let clips = "clips: {'a': (markers: [(0.25, 'L'), (0.75, 'R')]), 'b': (markers: [(0, 'R'), (0.5, 'L'), (1, 'R'), (1.5, 'L')])}";
    let mut character =
        character(&format!("{clips}, root: Blend1D(by: 0.5, points: [(0, Loop('a')), (1, Loop('b'))])"));
    character.run(1, 1.25);
    near([character.time("a"), character.time("b")], [0.5, 1.75], 1e-4);
}

#[test]
fn blends_that_cannot_work_are_refused() {
    let plane = |kind, points: &[&str]| {
        let points: Vec<_> = points.iter().map(|point| format!("({point}, Rest)")).collect();
        try_def(&format!("root: Blend2D(x: 0, y: 0, kind: {kind}, points: [{}])", points.join(",")))
    };
    refused(plane("SimpleDirectional", &["(0, 1)", "(1, 0)", "(0, -1)"]), &["test.ron:3:", "180°"]);
    refused(plane("SimpleDirectional", &["(0, 1)", "(0, 2)", "(1, -1)", "(-1, -1)"]), &["direction of (0, 1)"]);
    refused(plane("FreeformCartesian", &["(0, 1)", "(1, 1)", "(-0.0, 1)"]), &["two of the blend's points"]);
    assert!(plane("FreeformDirectional", &["(0, 1)", "(1, 0)"]).unwrap().warnings()[0].message.contains("270°"));
    let clips = "clips: {'a': (markers: [(0, 'L'), (0.5, 'R')]), 'b': (markers: [(0, 'L'), (1, 'hop')])}";
    refused(
        try_def(&format!("{clips}, root: Blend1D(by: 0, points: [(0, Loop('a')), (1, Loop('b'))])")),
        &["L, R", "L, hop"],
    );
}

#[test]
fn a_named_curve_mixes_like_any_channel() {
    let clips = "curves: {'grip': 1}, clips: {'a': (curves: {'grip': [(0, 0), (1, 0.8)], 'dust': [(0, 2)]})}";
    let character = posed(&format!("{clips}, root: Mixer([(1, Loop('a')), (1, Loop('b'))])"));
    near(["grip", "dust"].map(|name| character.float(character.rig().channel(name).unwrap())), [0.6, 1.0], 1e-6);
}

#[test]
fn a_scrubbed_clip_follows_its_parameter() {
    let mut character = character("root: Scrub(clip: 'b', by: 'v')");
    for (v, seconds) in [(0.25, 0.5), (7.0, 2.0), (-1.0, 0.0)] {
        character.set("v", v).unwrap();
        character.run(1, 0.1);
        near([character.time("b")], [seconds], 1e-6);
    }
}

#[test]
fn clip_weights_list_what_shows() {
    let character = posed(
        "masks: {'k': {'arm': 1}}, root: Layers([(input: Loop('a')), (input: Loop('b'), weight: 0.25), (input: Loop('c'), mask: 'k')])",
    );
    let showing: Vec<_> =
        character.clip_weights().map(|one| (one.clip.name(), one.seconds, one.weight, one.is_partial)).collect();
    assert_eq!(showing, [("a", 0.25, 0.75, false), ("b", 0.25, 0.25, false), ("c", 0.25, 1.0, true)]);
}

#[test]
fn clip_weights_are_those_of_the_last_step_however_many_steps_skipped_work() {
    for steps in [1, 2, 30] {
        let mut character = character("root: Mixer([(0.25, Named(name: 'x', input: Loop('a'))), ('v', Loop('b'))])");
        let weights = |character: &Character| character.clip_weights().map(|clip| clip.weight).collect::<Vec<_>>();
        character.set("v", 0.5).unwrap();
        character.run(steps, 0.01);
        character.set_weight("x", 3).and_then(|()| character.set("v", 1.0)).unwrap();
        assert_eq!(weights(&character), [0.25, 0.5], "after {steps} steps");
        character.run(1, 0.01);
        assert_eq!(weights(&character), [0.75, 0.25]);
    }
}
