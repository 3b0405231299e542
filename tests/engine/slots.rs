//! Slots.

use playgraph::{Character, ClipSettings, Ease, Fade, Model, PlayOptions};

use crate::common::probe::{Probe, character, model};
use crate::common::{near, refused};

fn slots() -> Character {
    character(
        "clips: {'a': (windows: [(0.1, 0.9, 'w')], meta: {'kind': 'wave'})}, root: Slots(name: 's', fade: 0.25, input: Loop('b'))",
    )
}

#[test]
fn a_play_reports_once_with_its_id_and_metadata() {
    let mut character = slots();
    let ids = [(); 2].map(|()| character.play("s", "a").unwrap());
    assert_eq!(character.run(1, 3.0), ["interrupted a", "open w", "close w", "finished a"]);
    let (first, last) = (&character.events()[0], &character.events()[3]);
    assert_eq!([first.play(), last.play()], ids.map(Some));
    assert_eq!((last.node_name(), last.clip().unwrap().meta("kind"), last.seconds()), (Some("s"), Some("wave"), 1.0));
    character.weighs(&[("b", 1.0)]);
}

#[test]
fn a_short_clip_holds_its_last_frame_until_it_has_faded_in_and_out() {
    let mut character = slots();
    character.play_with("s", "c", PlayOptions::new().fade_in(1.0).fade_out(1.0)).unwrap();
    assert_eq!(character.run(1, 1.5), ["finished c"]);
    near([character.weight("c"), character.time("c")], [0.5, 0.5], 1e-5);
}

#[test]
fn a_play_takes_its_own_speed_start_and_weight() {
    let mut character = slots();
    character
        .play_with("s", "d", PlayOptions::new().speed(-0.5).start_seconds(0.5).weight(0.5).fade_in(Fade::NONE))
        .unwrap();
    character.run(1, 0.875);
    near([character.weight("d"), character.time("d")], [0.25, 0.0625], 1e-5);
    refused(character.play_with("s", "d", PlayOptions::new().weight(2.0)), &["weight"]);
}

#[test]
fn looping_and_held_plays_stay_until_stopped() {
    for (options, early, late) in [
        (PlayOptions::new().looping(), vec![], vec!["interrupted d"]),
        (PlayOptions::new().hold(), vec!["finished d"], vec![]),
    ] {
        let mut character = slots();
        let id = character.play_with("s", "d", options).unwrap();
        assert_eq!(character.run(1, 5.5), early);
        character.weighs(&[("d", 1.0)]);
        assert_eq!(character.playing_in("s").unwrap().map(|play| play.id), Some(id));
        character.stop_with("s", 1.0).unwrap();
        assert_eq!(character.run(1, 0.25), late);
        character.weighs(&[("d", 0.75), ("b", 0.25)]);
        assert!(character.playing_in("s").unwrap().is_none());
    }
}

#[test]
fn an_inertial_play_never_jumps_and_still_finishes() {
    let (mut character, fade) = (slots(), Fade::new(0.3, Ease::Inertial));
    character.play_with("s", "d", PlayOptions::new().fade_in(fade).fade_out(fade)).unwrap();
    let (mut before, mut most, mut events) = (0.0, 0.0f32, Vec::new());
    for _ in 0..120 {
        events.extend(character.run(1, 0.01));
        assert!((character.weight("d") - before).abs() < 0.06);
        (before, most) = (character.weight("d"), most.max(before));
    }
    assert_eq!((events, before, most), (vec!["finished d".to_owned()], 0.0, 1.0));
}

#[test]
fn a_play_ends_with_its_state_and_at_once_outside_it() {
    let states = "'in': Slots(name: 's', input: Rest), 'out': Rest";
    let mut character = character(&format!(
        "clips: {{'a': (windows: [(0, 1, 'w')])}}, root: StateMachine(name: 'm', states: {{{states}}})"
    ));
    character.play("s", "a").unwrap();
    character.run(1, 0.5);
    character.fade_to("m", "out", 0.25).unwrap();
    assert_eq!(character.run(1, 0.1), ["close w", "interrupted a", "exit in", "enter out"]);
    character.play("s", "c").unwrap();
    assert_eq!(character.run(9, 0.1), ["interrupted c"]);
}

#[test]
fn two_regions_play_their_own_clips() {
    let mut character = character(
        "masks: {'legs': {'a': 1}, 'hand': {'d': 1}}, root: Slots(name: 'legs', mask: 'legs', input: Slots(name: 'hand', mask: 'hand', input: Loop('b')))",
    );
    character.play("legs", "a").unwrap();
    character.play("hand", "d").unwrap();
    character.run(1, 0.5);
    character.weighs(&[("a", 1.0), ("b", 1.0), ("d", 1.0)]);
}

#[test]
fn a_clip_loaded_late_plays_and_one_for_another_rig_is_refused() {
    let mut character = slots();
    character.run(1, 0.5);
    let late = model().clip_for(character.rig(), "d", &ClipSettings::new().weight(0.5)).unwrap();
    character.play("s", &late).unwrap();
    drop(late);
    character.run(1, 0.5);
    character.weighs(&[("b", 0.5), ("d", 0.5)]);
    let foreign = Model::load("assets/mannequin.glb").unwrap().clip("wave").unwrap();
    refused(character.play("s", &foreign), &["wave", "another rig"]);
}

#[test]
fn a_finished_play_that_is_rewound_into_a_window_closes_it_when_it_has_faded_out() {
    for (steps, dt) in [(1, 3.0), (180, 1.0 / 60.0)] {
        let mut character = slots();
        // The 1 s clip ends as it has faded in, and then takes 0.5 s to fade out.
        character.play_with("s", "a", PlayOptions::new().fade_in(1.0).fade_out(0.5)).unwrap();
        assert_eq!(character.run(1, 1.1), ["open w", "close w", "finished a"]);
        character.set_speed("s", -1).unwrap();
        assert_eq!(character.run(steps, dt), ["open w", "close w"]);
        assert!(!character.in_window("w"));
    }
}
