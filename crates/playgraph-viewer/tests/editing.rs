//! Editing, in the real window and with no text editor.

#![cfg(target_os = "linux")]

mod desk;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use desk::{Desk, ROOT, number};
use playgraph::{Character, GraphDef};
use serde_json::json;

/// Copies a file of `../shared/assets` to the desk. False if that folder is not there.
fn take_asset(desk: &Desk, from: &str, to: &str) -> bool {
    let from = Path::new(ROOT).join("../shared/assets").join(from);
    if !from.exists() {
        let has_folder = Path::new(ROOT).join("../shared").exists();
        assert!(std::env::var_os("CI").is_none() || !has_folder, "{} is missing", from.display());
        // The test runner hides what `eprintln!` prints for a test that passes.
        writeln!(std::io::stderr(), "skipped: {} is missing", from.display()).ok();
        return false;
    }
    fs::create_dir_all(desk.path(to).parent().unwrap()).unwrap();
    fs::copy(from, desk.path(to)).is_ok()
}

/// The command is another package's. A test of the whole workspace has already built it.
fn playgraph_check(graph: &Path) {
    let built = Path::new(env!("CARGO_BIN_EXE_playgraph-viewer")).with_file_name("playgraph");
    let mut command = Command::new(if built.exists() { &built } else { Path::new(env!("CARGO")) });
    let building = ["run", "--quiet", "--package", "playgraph-cli", "--"].into_iter().filter(|_| !built.exists());
    let output = command.args(building).arg("check").arg(graph).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The lines that have been put into the hero's text, trimmed.
fn new_lines(desk: &Desk) -> Vec<String> {
    let (saved, text) = (desk.read("hero.ron"), desk.text());
    text.lines().filter(|line| !saved.lines().any(|own| own == *line)).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_bare_model_its_clips_and_a_raw_take_become_a_saved_graph() {
    let Some(mut desk) = Desk::new() else { return };
    let files = [
        ("fbx/pab_arnaud.fbx", "pab_arnaud.fbx"),
        ("fbx/pab_locomotions.fbx", "clips/pab_locomotions.fbx"),
        ("mocap/Crouching1.fbx", "Crouching1.fbx"),
    ];
    if !files.iter().all(|(from, to)| take_asset(&desk, from, to)) {
        return;
    }
    desk.open("");
    ["pab_arnaud.fbx", "clips", "Crouching1.fbx"].into_iter().for_each(|file| desk.drop_file(file).unwrap());

    // The take is cut to a loop, whose end is then dragged a few frames on.
    desk.click("loop 0");
    let suggested = desk.text();
    desk.drag_by("trim end", [40, 0]);
    assert_ne!(desk.text(), suggested);
    desk.clicks(&["center", "footsteps"]);
    desk.type_in("name clips/Crouching1", "sneak");
    desk.xdotool("key Return");

    // The starter's one clip goes into a blend, and that into a machine.
    let node = "root/input/input";
    desk.clicks(&["tab Graph", "card /input/input"]);
    desk.type_in(&format!("field {node}/0"), "wal");
    desk.clicks(&[
        "suggestion walk",
        &format!("kind {node}"),
        "make Blend1D",
        &format!("add {node}/points"),
        "choose jog",
    ]);
    desk.clicks(&[&format!("kind {node}"), "make StateMachine", "open node", "add a state", "Loop sneak"]);
    desk.drag(&desk.place("knob move", 0.5), &desk.place("card sneak", 0.5));
    desk.drag(&desk.place("knob sneak", 0.5), &desk.place("card move", 0.5));
    assert_eq!(desk.click("param sneak")["states"]["body"], "sneak");
    fs::write(desk.path("pab_arnaud.ron"), "an earlier try").unwrap();
    desk.clicks(&["save", "confirm", "replace"]);
    assert_eq!(desk.read("pab_arnaud.ron.replaced1"), "an earlier try");

    playgraph_check(&desk.path("pab_arnaud.ron"));
    let def = GraphDef::load(desk.path("pab_arnaud.ron")).unwrap();
    let (sneak, mut character) = (def.clips().get("sneak").unwrap(), Character::new(&def));
    assert!(
        (0.5..2.0).contains(&sneak.seconds()) && sneak.events().len() == 2 && sneak.markers().len() == 2,
        "{}",
        desk.text()
    );
    let travel = sneak.root_motion_between(0.0, sneak.seconds()).translation;
    assert!(travel.z > 0.4 && travel.x.abs() < 0.01, "{travel}");
    assert_eq!(["walk", "jog", "run"].map(|gait| def.clips().get(gait).unwrap().markers().len()), [2; 3]);
    let speeds = ["walk", "jog"].map(|clip| def.clips().get(clip).unwrap().ground_velocity().length());
    character.set_undamped("speed", (speeds[0] + speeds[1]) / 2.0).unwrap();
    character.step(0.1).unwrap();
    assert!(
        character.clip_weights().count() == 2 && character.clip_weights().all(|clip| (clip.weight - 0.5).abs() < 0.01)
    );
    character.fire("sneak").unwrap();
    character.step(0.1).unwrap();
    assert!(character.in_state("body", "sneak").unwrap());
}

#[test]
fn fields_complete_and_complain_as_the_character_runs_on() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open("hero.ron");
    desk.clicks(&["tab Graph", "arrow move jab"]);
    let (when, place) = ("subgraphs/body/transitions/10/when", desk.place("card kick", 0.5));
    desk.type_in(&format!("field {when}"), "attack && grou");
    let broken = desk.settle();
    assert!(
        broken["controls"][format!("problem {when}")].is_array()
            && broken["errors"][0]["message"].as_str().unwrap().contains("`grou`")
    );
    desk.until("the old graph to run on", |status| number(&status["scene"]["step"]) > number(&broken["scene"]["step"]));
    desk.xdotool("key Tab");
    desk.xdotool("key Return");
    assert_eq!(new_lines(&desk), [r#"(from: "move", to: "jab", when: "attack && grounded", fade: 0.1),"#]);

    desk.type_in(&format!("field {when}"), "poke");
    desk.click("declare Trigger");
    assert_eq!((new_lines(&desk)[0].as_str(), &desk.settle()["errors"]), (r#""poke": Trigger,"#, &json!([])));

    // Leaving a field writes nothing: not to the transition that has moved up, and not to a field that Tab passes.
    desk.type_in(&format!("field {when}"), "hit");
    desk.clicks(&["delete", "arrow jab cross", "field subgraphs/body/transitions/10/from"]);
    desk.xdotool("key Tab");
    desk.xdotool("key Tab");
    assert_eq!(new_lines(&desk), [r#""poke": Trigger,"#]);

    desk.click("card kick");
    desk.type_in("name subgraphs/body/states/kick", "jab");
    desk.place("refusal", 0.0);
    desk.xdotool("key Escape");
    desk.click("card kick");

    desk.xdotool("key Delete");
    assert!(!desk.text().contains("Once(\"kick\")") && desk.settle()["errors"] == json!([]));
    (0..6).for_each(|_| drop(desk.xdotool("key ctrl+z")));
    assert_eq!((desk.text(), desk.place("card kick", 0.5)), (desk.read("hero.ron"), place));
}

#[test]
fn fades_marks_blends_wires_masks_and_bodies_are_edited_with_the_pointer() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open("hero.ron");
    desk.clicks(&["pause", "param attack", "pause"]);
    desk.until("the punch to end", |status| status["controls"]["fade body jab move"].is_array());
    desk.click("pause");
    let (before, end) = (desk.place("fade body move jab", 1.0), desk.settle()["scene"]["step"].take());
    assert_eq!(desk.drag_by("fade body move jab", [40, 0])["step"], end);
    assert_ne!(desk.place("fade body move jab", 1.0), before, "the past has been played again");
    // The lanes show 8 s in 1,344 points, and the drag begins in the middle of a fade of 0.1 s. A pixel is 0.012 s.
    let line = new_lines(&desk).remove(0);
    let fade: f64 = line
        .strip_prefix(r#"(from: "move", to: "jab", when: "attack", fade: "#)
        .unwrap()
        .trim_end_matches("),")
        .parse()
        .unwrap();
    assert!((fade - 0.293).abs() < 0.02, "{line}");
    desk.click("undo");

    desk.clicks(&["tab Graph", "entry masks/upper", "joint upper_arm.L"]);
    assert_eq!(new_lines(&desk), [r#"masks: { "upper": { "spine": 0.5, "chest": 1, "upper_arm.L": 0 } },"#]);
    desk.clicks(&["undo", "entry subgraphs/on_foot", "card /inputs/1"]);
    desk.drag_by("point crouch_walk", [-100, 0]);
    assert!(new_lines(&desk)[0].contains(r#"(0.6"#), "{:?}", new_lines(&desk));
    desk.click("undo");
    desk.drag(
        &desk.place("knob /inputs/0/points/1/1", 0.5),
        &desk.place("port subgraphs/on_foot/inputs/0/points/2/1", 0.1),
    );
    assert_eq!(new_lines(&desk), [r#"((0, 1.5), Loop("run")),"#, r#"((0, 3.5), Loop("walk")),"#]);
    desk.click("undo");

    // The kick lasts a second, at 30 frames a second.
    desk.clicks(&["tab Clips", "clip kick", "pause"]);
    desk.drag(&desk.place("drag clips/kick/windows/0/1", 0.5), &desk.place("trim end", 0.5));
    desk.clicks(&["back", "back", "back", "mark events"]);
    assert_eq!(new_lines(&desk), [r#""kick": (events: [(0.9, "event")], windows: [(0.35, 1, "hit")]),"#]);
    // A new curve has one key, at 0 s and 0. Its lane shows 0 to 1 in 40 points.
    desk.clicks(&["add clips/kick/curves", "mark curve"]);
    desk.drag_by("drag clips/kick/curves/curve/0", [0, -40]);
    assert!(new_lines(&desk)[0].ends_with(r#"curves: { "curve": [(0, 1), (0.9, 1)] }),"#), "{:?}", new_lines(&desk));
    desk.clicks(&["tab Body", "rest pose", "part Head", "joint neck", "save"]);
    assert!(
        desk.read("hero.avatar.ron").contains(r#""Head": "neck","#)
            && desk.read("hero.ron").contains(r#"avatar: "hero.avatar.ron""#)
    );
}

#[test]
fn no_edit_is_lost_to_a_text_editor_a_crash_or_closing() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open("hero.ron");
    desk.clicks(&["tab Graph", "arrow move jab"]);
    desk.type_in("field subgraphs/body/transitions/10/fade", "0.75");
    desk.edit("hero.ron", "Buffered(0.35)", "Buffered(0.45)");
    let has_both = |status: &serde_json::Value| {
        ["0.45", "fade: 0.75"].iter().all(|own| status["text"].as_str().is_some_and(|text| text.contains(own)))
    };
    desk.until("the merge", has_both);
    desk.kill();
    desk.open("hero.ron");
    desk.until("the recovered edits", has_both);

    desk.edit("hero.ron", r#""attack", fade: 0.1)"#, r#""attack", fade: 0.55)"#);
    desk.click("answer Keep the editor's");
    desk.drop_file("hero.ron").unwrap();
    desk.click("answer Save");
    assert!(desk.read("hero.ron").contains("fade: 0.75") && desk.read("hero.ron.conflict1").contains("fade: 0.55"));

    desk.clicks(&["tab Graph", "arrow move jab"]);
    desk.type_in("field subgraphs/body/transitions/10/fade", "0.85");
    desk.ask_to_close().unwrap();
    desk.click("answer Cancel");
    assert!(desk.text().contains("fade: 0.85") && desk.read("hero.ron").contains("fade: 0.75"));
    desk.ask_to_close().unwrap();
    desk.leave_by("answer Save");
    assert!(desk.read("hero.ron").contains("fade: 0.85"));
}

#[test]
fn a_state_among_five_hundred_is_found_moved_and_renamed() {
    let Some(mut desk) = Desk::new() else { return };
    let states = String::from_iter((0..500).map(|state| format!("    \"s{state}\": Loop(\"walk\"),\n")));
    let transitions = String::from_iter(
        (0..500).map(|state| format!("    (from: \"s{state}\", to: \"s{}\", after_passes: 1),\n", (state + 1) % 500)),
    );
    let graph = format!(
        "Graph(rig: \"mannequin.glb\", root: StateMachine(name: \"many\", states: {{\n{states}}}, transitions: [\n{transitions}]))"
    );
    fs::write(desk.path("many.ron"), &graph).unwrap();
    desk.open("many.ron");
    desk.click("tab Graph");
    desk.type_in("find", "s377");
    desk.click("found s377");
    desk.drag_by("card s377", [0, 44]);
    desk.type_in("name root/states/s377", "found");
    desk.xdotool("key ctrl+s");
    assert_eq!(desk.read("many.ron"), graph.replace("\"s377\"", "\"found\""));
    assert!(desk.read("many.ron.layout").contains("\"found\": (3230, 1844)"));
}
