//! Graph files: errors, includes, subgraphs and packs.

use playgraph::{Character, ErrorKind, GraphDef};

use crate::common::probe::{Probe, character, loader, text, try_def};
use crate::common::refused;

#[test]
fn every_error_is_reported_at_its_line_and_column() {
    let error = try_def("masks: {'k': {'amr': 1}},\nroot: Mixer([\n  ('vv', Loop('a')),\n  (1, Loop('fowrard'))])")
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "test.ron:3:15: no joint or float channel `amr`; did you mean `arm`?\n\
        test.ron:5:4: in `vv`: no parameter `vv`; did you mean `v`?\n\
        test.ron:6:12: no clip `fowrard`; did you mean `forward`?"
    );
}

#[test]
fn mistakes_name_their_cause() {
    let hop = |fields: &str| {
        format!(
            "root: StateMachine(name: 'm', states: {{'A': Rest, 'B': Rest}}, transitions: [(from: 'A', to: 'B', {fields})])"
        )
    };
    for (fields, word) in [
        ("root: Lop('a')".into(), "unknown node `Lop`; did you mean `Loop`"),
        ("root: Loop(a)".into(), "double quotes"),
        ("root: Mixer([(v, Rest)])".into(), "expression in double quotes"),
        ("root: Mixer([(inf, Rest)])".into(), "inf"),
        ("root: Mixer([('go', Rest)])".into(), "trigger"),
        ("root: Blend1D(by: 0, points: [(NaN, Rest)])".into(), "NaN"),
        ("root: Blend1D(by: 0, points: [])".into(), "needs a point"),
        ("root: Select(by: 0, inputs: [])".into(), "no inputs"),
        ("root: Slots(name: 's', input: Slots(name: 's', input: Rest))".into(), "already a node named `s`"),
        ("root: Slots(name: 's', mask: 'k', input: Rest)".into(), "no mask `k`"),
        ("root: Layers([(input: Rest, mode: Add, space: Model)])".into(), "override layers"),
        ("root: StateMachine(name: 'm', states: {'A': Rest, 'A': Rest})".into(), "state `A` is listed twice"),
        ("root: StateMachine(name: 'm', states: {})".into(), "needs a state"),
        ("root: Job(kind: 'wobble')".into(), "no registered job `wobble`"),
        ("clips: {'x': (file: 'anims\\run.glb')}, root: Rest".into(), "write `/`"),
        ("clips: {'x': (file: 'anims\\walk.glb')}, root: Rest".into(), "write `/`"),
        ("clips: {'x': (file: 'gone.glb')}, root: Loop('x')".into(), "gone.glb"),
        ("clips: {'a': (range: (0.5, 3))}, root: Loop('a')".into(), "`range`"),
        ("clips: {'a': (weight: 2)}, root: Rest".into(), "from 0 to 1"),
        ("clips: {'a': (windows: [(0.5, 0.5, 'w')])}, root: Rest".into(), "must end"),
        ("clips: {'a': (root_motion: (joint: 'rot'))}, root: Rest".into(), "did you mean `root`"),
        ("subgraphs: {'x': Use('y'), 'y': Use('x')}, root: Use('x')".into(), "`x` uses `y` uses `x`"),
        (hop("when: 'v'"), "must be true or false"),
        (hop("when: '0 < v < 1'"), "chained"),
        (hop("when: 'v = 1'"), "`==`"),
        (hop("when: 'maxx(v, 1) > 0'"), "did you mean `max`"),
        (hop(&format!("when: '{}p'", "!".repeat(9999))), "terms"),
        (hop("at_phase: 1.5"), "from 0 to 1"),
        (hop("when: 'p', except: ['B']"), "`except`"),
        (hop("when: 'p', ease: Smoth"), "did you mean `Smooth`"),
        (hop("when: 'p', when: 'q'"), "when"),
    ] {
        let error = try_def(&fields).expect_err(&fields);
        assert_eq!(error.diagnostics().len(), 1, "{error}");
        refused::<()>(Err(error), &["test.ron:3:", word]);
    }
}

#[test]
fn a_newer_version_is_reported_before_its_unknown_fields() {
    refused(try_def("version: 2, hologram: true, root: Rest"), &["test.ron:3:10:", "version 2"]);
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let nested = |depth: usize, open: &str, close: &str| {
        let opens: String = (0..depth).map(|level| open.replace('#', &level.to_string())).collect();
        try_def(&format!("root: {opens}Loop('a'){}", close.repeat(depth)))
    };
    for (open, close) in [
        ("Blend2D(x: 0, y: 0, kind: FreeformCartesian, points: [((0, 0), ", ")])"),
        ("Layers([(input: ", ")])"),
        ("StateMachine(name: '#', states: {'s': ", "})"),
    ] {
        let mut character = Character::new(&nested(99, open, close).unwrap());
        character.run(1, 0.1);
        character.weighs(&[("a", 1.0)]);
        assert_eq!([100, 5000].map(|depth| nested(depth, open, close).unwrap_err().kind()), [ErrorKind::Limit; 2]);
    }
}

#[test]
fn subgraphs_that_double_at_each_level_are_refused() {
    let levels: String = (0..40).map(|n| format!("'{n}': Mixer([(1, Use('{0}')), (1, Use('{0}'))]),", n + 1)).collect();
    refused(
        try_def(&format!("subgraphs: {{{levels} '40': Rest}}, root: Use('0')")),
        &["`Use` written out", "`Limits::text_bytes`"],
    );
}

#[test]
fn a_prefix_picks_a_subgraphs_own_names_first() {
    let subgraphs =
        "clips: {'left_x': (clip: 'a'), 'x': (clip: 'b')}, subgraphs: {'hand': Slots(name: 's', input: Loop('x'))}";
    let mut character = character(&format!(
        "{subgraphs}, root: Mixer([(1, Prefixed(by: 'left_', input: Use('hand'))), (3, Use('hand'))])"
    ));
    character.run(1, 0.1);
    character.weighs(&[("a", 0.25), ("b", 0.75)]);
    assert_ne!(character.node("left_s").unwrap(), character.node("s").unwrap());
}

#[test]
fn a_file_overrides_what_it_includes() {
    let base = r#"Graph(rig: "../probe.glb", params: {"w": Float(1)}, clips: {"walk": (clip: "a")}, root: Mixer([("w", Loop("walk"))]))"#;
    let limping = r#"Graph(include: ["parts/base.ron", "parts/base.ron"], params: {"w": Float(0.5)}, clips: {"walk": (clip: "c")})"#;
    let mut character = Character::new(&loader(&[("base.ron", base)]).load_str(limping, "limping.ron").unwrap());
    character.run(1, 0.1);
    character.weighs(&[("c", 0.5)]);
}

#[test]
fn include_cycles_are_refused_and_errors_point_into_included_files() {
    let files = [
        ("a.ron", r#"Graph(include: ["./b.ron"])"#),
        ("b.ron", r#"Graph(include: ["x/../a.ron"])"#),
        ("c.ron", "Graph(\nroot: Loop(\"z\"))"),
    ];
    refused(loader(&files).load("a.ron"), &["b.ron:1:17:", "a.ron includes b.ron includes a.ron"]);
    refused(loader(&files).load_str(&text("include: ['c.ron']"), "top.ron"), &["c.ron:2:12:", "no clip `z`"]);
}

#[test]
fn a_pack_loads_plays_and_unloads() {
    let loader =
        loader(&[("pack.ron", r#"Graph(rig: "probe.glb", clips: {"cheer": (clip: "d", events: [(0.5, "yay")])})"#)]);
    let mut character = character("curves: {'extra': 0}, root: Slots(name: 's', input: Rest)");
    let pack = loader.load_pack("pack.ron").unwrap();
    assert_eq!(pack.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["cheer"]);
    character.play("s", pack.get("cheer").unwrap()).unwrap();
    drop(pack);
    assert_eq!(character.run(1, 2.0), ["clip yay", "finished cheer"]);
    assert_eq!(loader.load("pack.ron").unwrap_err().kind(), ErrorKind::NoRoot);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("mod èle")).unwrap();
    std::fs::copy("assets/mannequin.glb", folder.path().join("mod èle/100%.GLB")).unwrap();
    let text = "// héros\nGraph(\n\trig: \"mod èle\\\\100%.GLB\", // here\n\troot: Loop(\"walk\"),\n)\n// the end";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("g.ron"), bytes).unwrap();
        GraphDef::load(folder.path().join("g.ron"))
    };
    let saved = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(load(&bytes).unwrap().clips().iter().len(), 20);
    }
    refused(load(b"// h\xe9ros\nGraph()"), &["g.ron:1:5:", "UTF-8"]);
}

#[test]
fn the_manuals_graphs_load_and_run() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let pages: Vec<_> = pages.map(|page| std::fs::read_to_string(page).unwrap().replace('\r', "")).collect();
    let tutorial = std::fs::read_to_string("graphs/tutorial.ron").unwrap().replace('\r', "");
    assert!(pages.iter().any(|page| page.contains(&tutorial)));
    let blocks = pages.iter().flat_map(|page| page.split("```ron").skip(1)).filter_map(|rest| rest.split("```").next());
    let run = |text| {
        Character::new(&playgraph::Loader::new().load_str(text, "graphs/manual.ron").unwrap()).step(0.1).unwrap()
    };
    // The others are avatar files, or need the reader's own models.
    let whole = blocks.filter(|text| text.contains("mannequin.glb") || text.contains("hero.ron"));
    assert!(whole.map(run).count() >= 7);
}

#[test]
fn a_slip_of_syntax_gives_one_message_with_its_field_what_was_found_and_an_example() {
    for (fields, words) in [
        ("root: Loop(clip: 'a')", r#"found `:`; an example is `Loop("idle")`"#),
        (
            "root: Blend1D(by: 1, points: [('0', Rest)])",
            r#"in `points`: expected a number, found `"0"`; an example is `Blend1D("#,
        ),
        (
            "root: Blend1D(by: 1, points: [(Rest, 0)])",
            "in `points`: expected the name of a node, a field or a choice, found `0`",
        ),
        ("root: Layers([Loop('a')])", "found `Loop`; an example is `Layers([(input: "),
        (
            "root: Speed(by: 2, input: [Rest])",
            r#"in `input`: expected the name of a node, a field or a choice, found `[`; an example is `input: Loop("#,
        ),
        ("root: Blend1D(points: [])", "this `Blend1D` is missing the field `by`"),
        ("root: Rest, root: Rest", "the field `root` is given twice"),
        ("# note\nroot: Rest", "a comment begins with `//`"),
        ("root: Loop(“a”)", "straight double quotes"),
        ("root: Rest)", "one closing bracket too many"),
        ("scale: (1, 1, 1), root: Rest", "in `scale`: expected a number, found `(`"),
        ("clips: {'a': (range: (0.1))}", "in `range`: expected 2 values, found 1; an example is `range: (0.5, 2)`"),
        ("clips: {'a': (events: [('step', 0.5)])}", r#"found `0.5`; an example is `events: [(0.5, "step")]`"#),
        ("clips: {'a': (sync: 'false')}", "in `sync`: expected `true` or `false`"),
        ("clips: {'a': (root_motion: true)}", r#"found `true`; an example is `root_motion: (joint: "root")`"#),
        ("clips: {'a': (loop: true)}", "`tolerance`, `storage`"),
        (
            "clips: {'a': 'a.glb'}",
            r#"in `a`: expected values in round brackets, found `"a.glb"`; an example is `Graph("#,
        ),
        (
            "root: Job(kind: 'spring', args: (root: 'spine', tip: 'arm', frequency: 'fast'))",
            "in `frequency`: expected a number",
        ),
        ("root: Job(kind: 'look_at', args: (joints: [('spine', 9)], target: 'arm'))", r#"`Joint("arm", (0, 0, 0))`"#),
        ("root: Mirror(by: 'p and q', input: Rest)", "`&&`"),
        ("root: Mirror(by: 'not p', input: Rest)", "write `!`"),
        (
            "root: StateMachine(name: 'm', states: {'A': Rest}, transitions: [(from: 'any', to: 'A', when: 'p')])",
            r#"`from: "*"`"#,
        ),
    ] {
        let error = try_def(fields).expect_err(fields);
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(words), "{fields}: {error}");
    }
    refused(GraphDef::load("assets/mannequin.glb"), &["assets/mannequin.glb: this is a model"]);
    refused(loader(&[("g.ron", "<!DOCTYPE html>")]).load("g.ron"), &["g.ron:1:1", "web page"]);
}
