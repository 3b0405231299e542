//! Each edit leaves what a person would have typed.

use playgraph_edit::{Project, number, quoted};

use crate::{at, edited};

fn set(text: &str, path: &str, value: &str) -> String {
    edited(text, path, |edit, place| edit.set(place, value))
}

fn remove(text: &str, path: &str) -> String {
    edited(text, path, |edit, place| edit.remove(place))
}

#[test]
fn a_value_changes_alone_however_it_is_spelled() {
    let odd =
        "#![enable(implicit_some)]\n/* a /* nested */ one */ Graph ( r#scale /**/ : Some( 1e0 ) , rig: r#\"a\")\\\"# )";
    assert_eq!(set(odd, "scale", "2"), odd.replace("1e0", "2"));
    let project = Project::draft("graph.ron", odd).unwrap();
    assert_eq!(project.get(&at(&project, "rig")).unwrap().text(), Some("a\")\\"));
}

#[test]
fn a_field_goes_where_the_manual_has_it_and_is_laid_out_as_its_neighbours() {
    assert_eq!(set("Graph(rig: \"a\", root: Rest)", "scale", "2"), "Graph(rig: \"a\", scale: 2, root: Rest)");
    assert_eq!(set("Graph(rig: \"a\")", "root", "Rest"), "Graph(rig: \"a\", root: Rest)");
    assert_eq!(set("Graph(root: Rest)", "rig", "\"a\""), "Graph(rig: \"a\", root: Rest)");
    assert_eq!(
        set("Graph(\n  rig: \"a\" // mine\n)", "root", "Rest"),
        "Graph(\n  rig: \"a\", // mine\n  root: Rest\n)"
    );
    assert_eq!(
        set("Graph(\n  // why\n  root: Rest,\n)", "rig", "\"a\""),
        "Graph(\n  rig: \"a\",\n  // why\n  root: Rest,\n)"
    );
}

#[test]
fn what_has_to_hold_a_new_value_is_made_with_the_files_tabs_and_line_ends() {
    let new = set("Graph(\r\n\trig: \"a\",\r\n)\r\n", "clips/walk/root_motion/joint", "\"hips\"");
    assert_eq!(
        new,
        "Graph(\r\n\trig: \"a\",\r\n\tclips: {\r\n\t\t\"walk\": (root_motion: (joint: \"hips\")),\r\n\t},\r\n)\r\n"
    );
}

#[test]
fn a_field_that_would_make_its_line_too_long_begins_another() {
    let graph = |fields: &str| format!("Graph(clips: {{\n\t\"a\": (file: \"{}\"{fields}),\n}})", "x".repeat(84));
    assert_eq!(set(&graph(""), "clips/a/range", "(1, 2)"), graph(", range: (1, 2)"));
    let broken = set(&graph(", range: (1, 2)"), "clips/a/footsteps", "true");
    assert_eq!(broken, graph(", range: (1, 2),\n\t\tfootsteps: true"));
    assert_eq!(set(&broken, "clips/a/mirror", "true"), graph(", range: (1, 2),\n\t\tfootsteps: true, mirror: true"));
    assert_eq!(set(&graph(", mirror: true"), "clips/a/range", "(1, 2)"), graph(",\n\t\trange: (1, 2), mirror: true"));
}

#[test]
fn a_removed_item_takes_its_comma_and_its_line() {
    let list = |items: &str| format!("Graph(hide: [{items}])");
    for (index, left) in [(0, "2, 3"), (1, "1, 3"), (2, "1, 2")] {
        assert_eq!(remove(&list("1, 2, 3"), &format!("hide/{index}")), list(left));
    }
    assert_eq!(remove(&list("\n  1,\n  2,\n"), "hide/0"), list("\n  2,\n"));
    assert_eq!(remove(&list("\n  1, 2,\n  3,\n"), "hide/1"), list("\n  1,\n  3,\n"));
    assert_eq!(
        remove("Graph(clips: {\"a\": (events: [(0, \"x\")])})", "clips/a/events/0"),
        "Graph(clips: {\"a\": ()})"
    );
}

#[test]
fn comments_outlive_their_values() {
    let text = "Graph(\n  hide: [ // one\n    1, /* two */\n  ], // three\n  root: Rest,\n)";
    assert_eq!(remove(text, "hide"), "Graph(\n  // one\n  /* two */\n  // three\n  root: Rest,\n)");
    assert_eq!(set(text, "hide", "[]"), "Graph(\n  // one\n  /* two */\n  hide: [], // three\n  root: Rest,\n)");
}

#[test]
fn an_item_that_moves_up_takes_its_comment() {
    let moved = edited("Graph(hide: [\n  1, // one\n  2,\n])", "hide/1", |edit, place| edit.move_up(place));
    assert_eq!(moved, "Graph(hide: [\n  2,\n  1, // one\n])");
}

#[test]
fn a_failed_edit_changes_nothing() {
    let mut project = Project::draft("graph.ron", "Graph(root: Rest)").unwrap();
    let [rig, root] = ["rig", "root"].map(|path| at(&project, path));
    for bad in ["Loop(", "1, scale: 2", "Rest // and the rest of the line", "\"open", "", &"[".repeat(100_000)] {
        let error = project.edit("", |edit| edit.set(&rig, "\"a\"").and_then(|()| edit.set(&root, bad))).unwrap_err();
        assert!(error.to_string().contains("is not a value"), "{error}");
        assert_eq!((project.text(), project.undo_and_redo()), ("Graph(root: Rest)", [None, None]));
    }
}

#[test]
fn a_file_whose_brackets_do_not_match_says_where() {
    let mut project = Project::draft("graph.ron", "Graph(\n  root: Loop(\"a\"],\n)").unwrap();
    let rig = at(&project, "rig");
    let error = project.edit("", |edit| edit.set(&rig, "\"a\"")).unwrap_err().to_string();
    assert!(error.starts_with("graph.ron:2:17: a comma or a closing bracket"), "{error}");
}

#[test]
fn one_gesture_is_one_step_to_undo() {
    let mut project = Project::draft("graph.ron", "Graph(scale: 1)").unwrap();
    let scale = at(&project, "scale");
    for (gesture, value) in [(7, "1.5"), (7, "2"), (8, "3")] {
        project.edit_within(Some(gesture), "scale", |edit| edit.set(&scale, value)).unwrap();
    }
    let texts = [true, true, false]
        .map(|is_undo| (if is_undo { project.undo() } else { project.redo() }).then(|| project.text().to_owned()));
    assert_eq!(texts.map(Option::unwrap), ["Graph(scale: 2)", "Graph(scale: 1)", "Graph(scale: 2)"]);
}

#[test]
fn a_users_text_stays_text() {
    let name = "a\"), root: Rest // \\ \n\u{0}é<clip>";
    let project = Project::draft("graph.ron", set("Graph()", "rig", &quoted(name))).unwrap();
    assert_eq!(project.get(&at(&project, "rig")).unwrap().text(), Some(name));
    assert_eq!([number(-0.0001, 2), number(1.499_999, 3), number(0.1 + 0.2, 4)], ["0", "1.5", "0.3"]);
}
