//! Edits that know what a graph is.

use playgraph::{Avatar, Model, Part, StarterGraph};
use playgraph_edit::schema::{NODES, Type};
use playgraph_edit::{Edit, Mapped, Names, Place, Project, Section};

use crate::{Folder, at, diff, edited, load, sample};

/// What an edit does to the hero's text. The hero has to load after it.
fn on_hero<T>(
    path: &str,
    change: impl FnOnce(&mut Edit, &Place, &playgraph::GraphDef) -> playgraph::Result<T>,
) -> Vec<String> {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    let (place, def) = (at(&project, path), load(&project).unwrap());
    project.edit("", |edit| change(edit, &place, &def)).unwrap();
    load(&project).unwrap();
    diff(&sample("hero"), project.text())
}

#[test]
fn a_state_is_renamed_in_its_transitions_and_in_expressions() {
    let changes = on_hero("subgraphs/body/states/move", |edit, place, _| edit.rename(place, "on foot"));
    assert!(
        changes.contains(&r#"+"aim_weight": Follow("if(aiming && in_state(body, 'on foot'), 1, 0)", 0.06),"#.into()),
        "{changes:?}"
    );
    assert!(changes.iter().filter(|line| line.starts_with('+')).all(|line| !line.contains("\"move\"")));
    // The clip, the subgraph and the state are all called `flinch`.
    let changes = on_hero("subgraphs/flinch/states/flinch", |edit, place, _| edit.rename(place, "hurt"));
    assert!(
        changes.contains(&r#"+states: { "calm": Rest, "hurt": Once("flinch") },"#.into()) && changes.len() == 6,
        "{changes:?}"
    );
}

#[test]
fn a_parameter_is_renamed_in_every_file_and_only_as_a_whole_word() {
    let folder = Folder::new();
    folder.write("base.ron", r#"Graph(rig: "mannequin.glb", params: {"at": Vec3(0, 1, 0), "at2": Float(0)})"#);
    let root = |name| {
        format!(r#"Graph(include: ["base.ron"], root: Speed(by: "{name}.x + at2 + length({name})", input: Rest))"#)
    };
    let mut project = folder.open("top.ron", root("at"));
    let place = project.entry(Section::Params, "at").unwrap().place;
    for (name, fault) in
        [("at2", "already"), ("2x", "digit"), ("at.x", "letters"), ("seed", "a meaning"), ("", "needs a name")]
    {
        assert!(project.check_name(&place, name).unwrap_err().to_string().contains(fault));
    }
    project.edit("", |edit| edit.rename(&place, "goal")).unwrap();
    project.save().unwrap();
    assert!(folder.read("base.ron").contains(r#"{"goal": Vec3(0, 1, 0), "at2""#));
    assert_eq!(folder.read("top.ron"), root("goal"));
}

#[test]
fn a_name_that_a_prefix_finds_is_not_renamed() {
    let text = r#"Graph(params: {"up": Float(0), "left_up": Float(1)}, root: Prefixed(by: "left_", input: Scrub(clip: "aim", by: "up")))"#;
    let project = Project::draft("graph.ron", text).unwrap();
    for name in ["up", "left_up"] {
        let error = project.check_name(&at(&project, &format!("params/{name}")), "other").unwrap_err();
        assert!(error.to_string().contains("Prefixed"), "{error}");
    }
}

#[test]
fn a_renamed_clip_keeps_its_take() {
    let changes = on_hero("root", |edit, _, def| edit.rename_clip("idle", "stand", Some("idle"), def));
    assert_eq!(
        changes,
        [r#"-((0, 0), Loop("idle")),"#, r#"+"stand": (clip: "idle"),"#, r#"+((0, 0), Loop("stand")),"#]
    );
}

#[test]
fn a_deleted_state_takes_its_transitions_and_leaves_the_lists_that_it_was_in() {
    let changes = on_hero("subgraphs/body/states/cross", |edit, place, _| edit.remove_node(place));
    assert_eq!(changes.iter().filter(|line| line.starts_with('-')).count(), 5);
    assert_eq!(
        changes[5..],
        [
            r#"+(from: ["jab"], to: "roll", when: "roll", in_window: "cancel", ease: Inertial),"#,
            r#"+(from: ["land", "jab", "kick"], to: "move", after_passes: 0.85),"#,
        ]
    );
}

#[test]
fn a_new_state_and_its_transitions_work_at_once() {
    let changes = on_hero("subgraphs/body", |edit, machine, def| {
        let state = edit.add_item(&machine.field("states"), Some("wave"), def)?;
        edit.set_kind(&state, &NODES[1], def)?;
        edit.add_transition(machine, "move", "wave")?;
        edit.add_transition(machine, "wave", "move")
    });
    assert_eq!(
        changes,
        [
            r#"+"wave": Trigger,"#,
            r#"+"wave": Once("wave"),"#,
            r#"+(from: "move", to: "wave", when: "wave"),"#,
            r#"+(from: "wave", to: "move", after_passes: 1),"#,
        ]
    );
}

#[test]
fn a_node_that_is_wrapped_again_and_again_goes_on_to_a_new_line() {
    let folder = Folder::new();
    let mut project =
        folder.open("graph.ron", "Graph(\n\trig: \"mannequin.glb\",\n\troot: Loop(\"run\"), // mine\n)\n");
    let (root, def) = (at(&project, "root"), load(&project).unwrap());
    let [slots, reach] = ["Slots", "TwoBoneIk"].map(|word| NODES.iter().find(|kind| kind.word == word).unwrap());
    project.edit("", |edit| edit.set_kind(&root, slots, &def)).unwrap();
    let inner = project.text().lines().nth(2).unwrap().strip_prefix("\troot: ").unwrap().replace(", // mine", "");
    assert!(inner.ends_with(r#", input: Loop("run"))"#), "a short line stays whole: {inner}");
    project.edit("", |edit| edit.set_kind(&root, reach, &def)).unwrap();
    assert!(project.text().ends_with(&format!(",\n\t\tinput: {inner}), // mine\n)\n")), "{}", project.text());
    load(&project).unwrap();
}

#[test]
fn a_blends_points_go_in_order_at_their_clips_speeds() {
    let folder = Folder::new();
    let mut project = folder.open("graph.ron", "Graph(\n    rig: \"mannequin.glb\",\n    root: Loop(\"run\"),\n)\n");
    let (root, def) = (at(&project, "root"), load(&project).unwrap());
    let blend = NODES.iter().find(|kind| kind.word == "Blend1D").unwrap();
    project.edit("", |edit| edit.set_kind(&root, blend, &def)).unwrap();
    for clip in ["idle", "walk", "talk"] {
        project.edit("", |edit| edit.add_item(&root.field("points"), Some(clip), &def)).unwrap();
    }
    let points = project.get(&root).unwrap().children_of("points");
    let points = Vec::from_iter(
        points
            .iter()
            .map(|point| ((point.item(0).unwrap().number().unwrap() * 10.0).round(), point.first_clip().unwrap())),
    );
    // The mannequin walks at 1.5 m/s and runs at 3.5. `talk` stands, where `idle` already is.
    assert_eq!(points, [(0.0, "idle"), (15.0, "walk"), (35.0, "run"), (40.0, "talk")]);
    assert!(load(&project).unwrap().param::<f32>("speed").is_ok());
}

#[test]
fn wiring_moves_text_with_its_comments() {
    let text = "Graph(\n    root: Mixer([\n        (1, Loop(/* a */ \"a\")),\n        (1, Speed(by: 2, input: Rest)),\n    ]),\n)";
    let swapped = edited(text, "root", |edit, root| {
        edit.exchange_nodes(&root.item(0).item(0).item(1), &root.item(0).item(1).item(1).field("input"))
    });
    assert_eq!(diff(text, &swapped)[2..], ["+(1, Rest),", "+(1, Speed(by: 2, input: Loop(/* a */ \"a\"))),"]);
    let shared = edited(text, "root", |edit, root| edit.make_subgraph(root));
    assert!(
        shared.starts_with("Graph(\n    subgraphs: {\n        \"a\": Mixer([\n            (1, Loop(/* a */ \"a\")),\n"),
        "{shared}"
    );
    let changes = on_hero("subgraphs/on_foot/inputs", |edit, inputs, def| {
        edit.move_node(&inputs.item(0).field("points").item(2).item(1), &inputs.item(1).field("points"), def)
    });
    assert!(changes[0] == r#"-((0, 3.5), Loop("run")),"# && changes[2].ends_with(r#"Loop("run"))]),"#), "{changes:?}");
}

#[test]
fn dropped_files_become_clips_once() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    let (def, files) =
        (load(&project).unwrap(), [(Model::load(folder.path("action.glb")).unwrap(), folder.path("action.glb"))]);
    let starter =
        StarterGraph::with_clips(def.model().unwrap(), folder.path("mannequin.glb"), &files, project.path()).unwrap();
    let added = project.edit("", |edit| edit.add_clips(&starter, &files, &def)).unwrap();
    assert!(added.contains(&"vault".into()) && load(&project).unwrap().clips().get("vault").unwrap().has_root_motion());
    assert_eq!(project.edit("", |edit| edit.add_clips(&starter, &files, &def)).unwrap(), [""; 0]);
}

#[test]
fn corrections_go_into_an_avatar_file_that_undoing_takes_away() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    let joint = |project: &Project, part| {
        let avatar = Avatar::new(load(project).unwrap().rig()).unwrap();
        avatar.joint(part).map(|joint| avatar.rig().joint_name(joint).to_owned())
    };
    project.edit("", |edit| edit.map_parts(&Mapped::Rig, [(Part::Neck, None)])).unwrap();
    project.save().unwrap();
    assert_eq!(
        folder.read("hero.avatar.ron"),
        "Avatar(\n    version: 1,\n    joints: {\n        \"Neck\": None,\n    },\n)\n"
    );
    let now = Vec::from_iter(Part::all().filter_map(|part| Some((part, joint(&project, part)?))));
    project.edit("", |edit| edit.swap_sides(&Mapped::Rig, &now)).unwrap();
    assert_eq!([joint(&project, Part::Neck), joint(&project, Part::LeftHand)], [None, Some("hand.R".into())]);
    while project.undo() {}
    project.save().unwrap();
    assert!(folder.read("hero.ron") == sample("hero") && !folder.path("hero.avatar.ron").exists());
}

#[test]
fn the_canvas_has_a_file_of_its_own_that_follows_renames() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    let (before, jab) = (project.unsaved(), at(&project, "subgraphs/body/states/jab"));
    project.edit("", |edit| edit.put_on_canvas("body", [("jab", [10.2, -20.0])])).unwrap();
    assert_eq!(project.unsaved(), before);
    project.edit("", |edit| edit.rename(&jab, "poke")).unwrap();
    project.save().unwrap();
    assert_eq!(
        Vec::from_iter(Project::open(folder.path("hero.ron")).unwrap().canvas("body")),
        [("poke".into(), [10.0, -20.0])]
    );
}

#[test]
fn a_node_that_its_layout_lists_twice_can_be_moved() {
    let folder = Folder::new();
    folder.write("a.ron.layout", r#"{"body": {"jab": (1, 1), "jab": (2, 2)}}"#);
    let mut project = folder.open("a.ron", "Graph()");
    project.edit("", |edit| edit.put_on_canvas("body", [("jab", [3.0, 4.0])])).unwrap();
    assert_eq!(project.canvas("body")["jab"], [3.0, 4.0]);
}

#[test]
fn an_error_is_traced_to_its_field_through_wide_letters_and_windows_line_ends() {
    let folder = Folder::new();
    let text = "\u{feff}Graph(\r\n rig: \"mannequin.glb\",\r\n /* é漢 */ root: Speed(by: \"fats\", input: Rest))";
    let project = folder.open("graph.ron", text);
    let error = load(&project).unwrap_err();
    assert_eq!(project.place_of(&error.diagnostics()[0]), Some(at(&project, "root/by")));
}

#[test]
fn names_complete_by_where_they_stand() {
    let folder = Folder::new();
    let project = folder.open("hero.ron", sample("hero"));
    let (names, place) =
        (Names::new(&project, Some(&load(&project).unwrap())), at(&project, "subgraphs/body/transitions/0"));
    let complete = |ty, typed: &str| {
        let (span, found) = names.complete(ty, &place, typed);
        (typed[..span.start].to_owned(), found.join(" "))
    };
    assert_eq!(complete(Type::Expression, "!dead && gro"), ("!dead && ".into(), "grounded".into()));
    assert_eq!(complete(Type::Expression, "in_state(reaction, "), ("in_state(reaction, ".into(), "calm flinch".into()));
    assert_eq!(complete(Type::Sources, "move, j"), ("move, ".into(), "jab jump".into()));
    assert_eq!(names.unknown_params("wave && speed > abs(seed) && in_window(hit)"), ["wave"]);
}

#[test]
fn renaming_from_a_variant_leaves_the_included_graph_whole() {
    let folder = Folder::new();
    folder.write("hero.ron", sample("hero"));
    let body = r#"StateMachine(name: "body", states: {"move": Use("on_foot")})"#;
    let mut project = folder.open(
        "variant.ron",
        format!(r#"Graph(include: ["hero.ron"], clips: {{"walk": (clip: "talk")}}, subgraphs: {{"body": {body}}})"#),
    );
    let (def, state) = (load(&project).unwrap(), at(&project, "subgraphs/body/states/move"));
    for (old, new, fault) in [("walk", "stroll", "included file"), ("run", "idle", "already a `idle`")] {
        let error = project.edit("", |edit| edit.rename_clip(old, new, Some(old), &def)).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
    project
        .edit("", |edit| edit.rename_clip("idle", "stand", Some("idle"), &def).and(edit.rename(&state, "go")))
        .unwrap();
    project.save().unwrap();
    assert!(
        load(&project).is_ok() && playgraph::GraphDef::load(folder.path("hero.ron")).unwrap().clips().contains("stand")
    );
}

#[test]
fn detected_footsteps_replace_plain_ones_and_can_be_written_out_once() {
    let folder = Folder::new();
    let clip = r#"(events: [(0.1, "step"), (0.2, "step", {"loud": true})])"#;
    let mut project =
        folder.open("a.ron", format!(r#"Graph(rig: "mannequin.glb", clips: {{"walk": {clip}}}, root: Rest)"#));
    let steps = |project: &Project| {
        Vec::from_iter(
            load(project).unwrap().clips().get("walk").unwrap().events().map(|step| (step.seconds * 1e3).round()),
        )
    };
    project.edit("", |edit| edit.detect_footsteps("walk")).unwrap();
    let (found, def) = (steps(&project), load(&project).unwrap());
    assert!(found.len() == 3 && found.contains(&200.0) && !found.contains(&100.0), "{found:?}");
    project.edit("", |edit| edit.write_footsteps("walk", &def)).unwrap();
    assert!(steps(&project) == found && !project.text().contains("footsteps"), "{}", project.text());
}

#[test]
fn a_loop_that_turns_has_root_motion_take_the_turn() {
    let text = r#"Graph(root_motion: (joint: "root", turn: false), clips: {"a": ()})"#;
    let looped = edited(text, "root", |edit, _| edit.loop_clip("a", (1.0, 2.5), true));
    assert_eq!(looped, text.replace("()", r#"(range: (1, 2.5), seamless: true, root_motion: (joint: "root"))"#));
}

#[test]
fn an_entrys_first_use_is_found_in_expressions_too() {
    let project = Project::draft(
        "a.ron",
        r#"Graph(params: {"a": Float(0), "b": Follow("b", 1)}, root: Speed(by: "1 + a", input: Rest))"#,
    )
    .unwrap();
    assert_eq!(
        ["a", "b"].map(|name| project.first_use(&at(&project, &format!("params/{name}")))),
        [Some(at(&project, "root/by")), None]
    );
}

#[test]
fn a_mesh_is_hidden_and_shown_again_with_no_trace() {
    let text = "Graph(\n    rig: \"a\",\n)";
    let hidden = edited(text, "rig", |edit, _| edit.show_mesh("axe", false).and(edit.show_mesh("bow", false)));
    assert_eq!(diff(text, &hidden), [r#"+hide: ["axe", "bow"],"#]);
    assert_eq!(edited(&hidden, "rig", |edit, _| edit.show_mesh("axe", true).and(edit.show_mesh("bow", true))), text);
}

#[test]
fn an_empty_list_stays_where_it_overrides_an_included_one() {
    let folder = Folder::new();
    folder.write("base.ron", r#"Graph(hide: ["axe"])"#);
    let mut project = folder.open("top.ron", r#"Graph(include: ["base.ron"], hide: ["bow"])"#);
    project.edit("", |edit| edit.show_mesh("bow", true)).unwrap();
    assert_eq!(project.text(), r#"Graph(include: ["base.ron"], hide: [])"#);
}
