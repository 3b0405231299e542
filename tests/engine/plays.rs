//! Changing a play that is under way, and swapping a moveset.

use playgraph::*;

use crate::common::probe::{Probe, character, loader};
use crate::common::{near, refused};

fn playing(settings: &str) -> (Character, PlayId) {
    let mut character = character(&format!(
        "clips: {{'b': (windows: [(0.5, 1, 'hold'), (1.5, 2, 'end')], events: [(0.75, 'e')], {settings})}},
        root: Slots(name: 's', fade: 0, input: Loop('a'))"
    ));
    let play = character.play("s", "b").unwrap();
    (character, play)
}

#[test]
fn a_play_is_sought_slowed_and_reweighted_and_its_input_is_not() {
    for has_begun in [false, true] {
        let (mut character, play) = playing("");
        character.run(has_begun.into(), 0.0);
        character.seek_play(play, 1.2).unwrap();
        character.set_play_speed(play, 0.25).unwrap();
        character.set_play_weight(play, 0.4).unwrap();
        assert!(character.run(1, 0.4).is_empty());
        character.weighs(&[("a", 0.6), ("b", 0.4)]);
        near([character.time("a"), character.time("b")], [0.4, 1.3], 1e-5);
    }
}

#[test]
fn a_section_repeats_until_it_is_released_at_any_step_size() {
    for steps in [1, 9] {
        let (mut character, play) = playing("repeat: 'hold'");
        let events = character.run(steps, 2.2 / steps as f64);
        assert_eq!(events.iter().filter(|event| *event == "clip e").count(), 3, "{events:?}");
        near([character.time("b")], [0.7], 1e-5);
        character.release_play(play).unwrap();
        assert_eq!(
            character.run(steps, 1.4 / steps as f64),
            ["clip e", "close hold", "open end", "close end", "finished b"]
        );
    }
}

#[test]
fn a_play_jumps_to_a_section_and_can_be_told_to_repeat_it() {
    let (mut character, play) = playing("");
    character.run(1, 0.1);
    character.jump_play(play, "end").and_then(|()| character.repeat_play(play, "end")).unwrap();
    assert_eq!(character.run(1, 0.1), ["open end"]);
    character.run(1, 3.0);
    near([character.weight("b"), character.time("b")], [1.0, 1.6], 1e-5);
    refused(character.jump_play(play, "hole"), &["did you mean `hold`"]);
}

#[test]
fn a_play_that_is_over_cannot_be_changed() {
    let (mut character, play) = playing("");
    refused(character.set_play_weight(play, 1.5), &["weight"]);
    character.run(1, 3.0);
    assert_eq!(character.seek_play(play, 0.0).unwrap_err().kind(), ErrorKind::NotFound);
}

#[derive(Clone)]
struct CountSteps(u32);

impl Job for CountSteps {
    fn logic(&mut self, _: &mut LogicContext) {
        self.0 += 1;
    }
}

#[test]
fn a_moveset_swaps_without_a_jump_keeps_jobs_and_brings_its_own_curves() {
    let loader =
        loader(&[("axe.ron", r#"Graph(rig: "probe.glb", clips: {"a": (clip: "d", curves: {"trail": [(0, 1)]})})"#)]);
    let model = loader.load_model("probe.glb").unwrap();
    let root = NodeDef::job(|_| Ok(CountSteps(0)), [NodeDef::looping("a")]).named("j");
    let def = GraphDef::builder(model.rig()).clips_of(&model).build(root).unwrap();
    let axe = def.with_clips(&loader.load_pack_for("axe.ron", def.rig()).unwrap()).unwrap();
    let mut character = Character::new(&def);
    character.run(3, 0.1);
    character.swap_moveset(&axe, 0.2).unwrap();
    character.run(1, 0.0);
    character.weighs(&[("a", 1.0)]);
    character.run(1, 0.1);
    assert!((0.3..0.7).contains(&character.weight("d")));
    character.run(1, 0.2);
    near([character.weight("d"), character.time("d")], [1.0, 0.6], 1e-5);
    assert_eq!(character.job_state::<CountSteps>("j").unwrap().0, 6);
    assert_eq!(character.float(character.rig().channel("trail").unwrap()), 1.0);

    let other = GraphDef::builder(model.rig()).build(NodeDef::rest()).unwrap();
    refused(character.swap_moveset(&other, 0.2), &["`reload` takes any graph"]);
}
