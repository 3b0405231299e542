//! Saved state of version 1 means what it did. The samples are never edited, and nor are the calls that led to them.

use playgraph::*;

use crate::common::near;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/samples/{name}")).unwrap()
}

fn graph() -> GraphDef {
    GraphDef::load("tests/samples/state-v1.ron").unwrap()
}

/// In the middle of a fade of every kind, with a play, an open window and a trigger that is waiting.
fn in_mid_fade(def: &GraphDef) -> Result<Character> {
    let mut character = Character::with_seed(def, 7);
    character.set("speed", 2.5)?;
    character.set("at", [0.3, 1.1, 0.2])?;
    character.step(0.75)?;
    character.play_with("gesture", "wave", PlayOptions::new().fade_in(0.5).speed(0.5))?;
    character.set("pick", 1)?;
    character.set("left", true)?;
    // A state that fades to itself leaves a still pose.
    character.fade_to("body", "move", 0.5)?;
    character.step(0.125)?;
    character.fire("go")?;
    character.fire("soon")?;
    character.set_speed("twitch", 0.5)?;
    character.step(0.125)?;
    Ok(character)
}

/// The same after live edits and a hidden jump, with commands that wait for the next step.
fn edited(def: &GraphDef) -> Result<Character> {
    let mut character = in_mid_fade(def)?;
    character.add_param("more", ParamDef::Float(0.125))?;
    let added = character.add(LookAt::new([("head", 40.0)], "at").over(NodeDef::looping("idle").speed("1 + x")))?;
    character.connect("mix", added, "more")?;
    character.add_state("body", "rest", NodeDef::looping("idle"))?;
    character.add_transition("body", Transition::new("talk", "rest").when("more > 0").after_passes(0.1))?;
    character.hide_jump(0.5, |character| character.seek("twitch", 0.25))?;
    character.step(0.0625)?;
    character.play("gesture", "punch")?;
    character.set_paused("twitch", true)?;
    Ok(character)
}

/// Steps both for two seconds. The last bits may differ from one release to the next.
#[track_caller]
fn go_on_alike(loaded: &mut Character, played: &mut Character, compares_poses: bool) {
    let events = |character: &Character| character.events().iter().map(Event::to_string).collect::<Vec<_>>();
    let mut count = 0;
    for _ in 0..32 {
        loaded.step(0.0625).and_then(|()| played.step(0.0625)).unwrap();
        assert_eq!(events(loaded), events(played));
        count += played.events().len();
        near(loaded.root_motion().translation.to_array(), played.root_motion().translation.to_array(), 1e-5);
        for (got, want) in loaded.joint_matrices().iter().zip(played.joint_matrices()).filter(|_| compares_poses) {
            near(got.to_cols_array(), want.to_cols_array(), 1e-3);
        }
    }
    assert!(count >= 4, "{count}");
}

#[test]
fn version_1_state_goes_on_as_the_character_that_it_was_saved_from() {
    let def = graph();
    for (name, played) in [("state-v1.bin", in_mid_fade(&def)), ("state-edited-v1.bin", edited(&def))] {
        let mut loaded = Character::new(&def);
        assert!(loaded.load_state(&sample(name)).unwrap().is_exact());
        go_on_alike(&mut loaded, &mut played.unwrap(), true);
    }
}

#[test]
fn version_1_state_carries_over_into_a_patched_graph_but_for_a_live_edit() {
    let text = String::from_utf8(sample("state-v1.ron")).unwrap();
    let text = text
        .replace("states: {", r#"states: { "new": Loop("fall"),"#)
        .replace(r#""pick": "#, r#""new": Int(0), "pick": "#);
    let mut loaded = Character::new(&Loader::new().load_str(&text, "tests/samples/patched.ron").unwrap());
    let report = loaded.load_state(&sample("state-v1.bin")).unwrap();
    assert_eq!(Vec::from_iter(report.losses().iter().map(Loss::name)), ["twitch"]);
    loaded.set_speed("twitch", 0.5).unwrap();
    go_on_alike(&mut loaded, &mut in_mid_fade(&graph()).unwrap(), true);
}

#[test]
fn a_version_1_delta_gives_the_logic_of_a_later_step() {
    let (def, mut state) = (graph(), Vec::new());
    apply_delta(&sample("state-logic-v1.bin"), &sample("state-delta-v1.bin"), &mut state).unwrap();
    let (mut loaded, mut played) = (Character::new(&def), in_mid_fade(&def).unwrap());
    assert!(loaded.load_state(&state).unwrap().is_exact());
    played.step(0.5).unwrap();
    go_on_alike(&mut loaded, &mut played, false);
}

#[test]
fn a_version_1_graphs_state_has_its_characters_and_their_leaders() {
    let (def, mut loaded) = (graph(), Graph::new());
    assert!(loaded.load_state(&sample("state-graph-v1.bin"), &Catalog::new().graph("all", &def)).unwrap().is_exact());
    let [leader, follower] = Vec::from_iter(loaded.ids())[..] else { panic!("it has {} characters", loaded.len()) };
    assert!(std::ptr::eq(loaded.shown(follower).unwrap(), &loaded[leader]) && loaded.time_scale() == 0.5);
    go_on_alike(&mut loaded[leader], &mut in_mid_fade(&def).unwrap(), true);
}

#[test]
fn a_version_2_recording_starts_from_its_state_and_holds_an_edit() {
    let def = graph();
    let recording = Loader::new().load_recording("tests/samples/recording-v2.json", &def).unwrap();
    let (mut replay, mut played) = (recording.replay(), in_mid_fade(&def).unwrap());
    played.step(0.25).and_then(|()| played.set_speed("mix", "2 * x")).and_then(|()| played.step(0.125)).unwrap();
    assert!(replay.step().unwrap() && replay.step().unwrap() && !replay.step().unwrap());
    go_on_alike(&mut replay.character().clone(), &mut played, true);
}
