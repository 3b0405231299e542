//! The schema agrees with the library.

use std::collections::BTreeSet;

use playgraph::{GraphDef, Loader};
use playgraph_edit::schema::{CLIP, GRAPH, NODES, PARAMS, Type};
use playgraph_edit::{Place, Project};

use crate::{Folder, ROOT, at};

/// Every word and field's name in a type.
fn words(ty: Type, found: &mut BTreeSet<&'static str>) {
    match ty {
        Type::Word(all) => found.extend(all),
        Type::List(item) | Type::Table(_, item) => words(item.ty, found),
        Type::Choice(kinds) => kinds.iter().for_each(|kind| {
            found.insert(kind.word);
            words(kind.contents, found);
            words(kind.args, found);
        }),
        _ => ty.fields().iter().for_each(|field| {
            found.insert(field.name);
            words(field.ty, found);
        }),
    }
}

#[test]
fn it_has_every_word_that_the_library_reads() {
    let mut known = BTreeSet::new();
    [GRAPH, CLIP, Type::Choice(NODES), Type::Choice(PARAMS)].into_iter().for_each(|ty| words(ty, &mut known));
    let syntax = std::fs::read_to_string(format!("{ROOT}/src/io/text/syntax.rs")).unwrap();
    let members = syntax[syntax.find("struct Graph").unwrap()..].lines().filter(|line| line.starts_with("    "));
    let members = members.filter_map(|line| line.trim().trim_start_matches("pub ").split([':', '(', ',', ' ']).next());
    let members = Vec::from_iter(members.filter(|word| word.starts_with(char::is_alphabetic)));
    assert!(members.len() > 150);
    assert_eq!(Vec::from_iter(members.into_iter().filter(|word| !known.contains(word))), [""; 0]);
}

#[test]
fn a_new_node_of_any_kind_loads_and_the_library_knows_each_of_its_fields() {
    let folder = Folder::new();
    let text = r#"Graph(rig: "mannequin.glb", clips: {"roll": (root_motion: (joint: "root"), windows: [(0, 0.5, "go")])}, subgraphs: {"part": Rest},
        root: Cache(name: "pose", pose: Rest, input: Loop("roll")))"#;
    let mut project = folder.open("graph.ron", text);
    let (node, loader) = (at(&project, "root/input"), Loader::new().keep_models().pass_unknown_jobs());
    let load = |project: &Project| loader.load_str(project.text(), project.path());
    let def: GraphDef = load(&project).unwrap();
    for kind in NODES {
        project.edit("", |edit| edit.set_kind(&node, kind, &def)).unwrap();
        assert_eq!(project.get(&node).unwrap().kind().unwrap().title(), kind.title());
        match load(&project) {
            // The mannequin is no VRM.
            Err(error) => {
                assert!(kind.job == Some("vrm") && error.to_string().contains("VRM"), "{}\n{error}", project.text())
            }
            Ok(_) => assert!(kind.job != Some("vrm")),
        }
        let inside = |holder: &Place, ty: Type| {
            Vec::from_iter(ty.fields().iter().filter(|own| !own.is_required).map(|own| holder.field(own.name)))
        };
        for field in [inside(&node, kind.contents), inside(&node.field("args"), kind.args)].concat() {
            if project.get(&field).is_none() {
                project.edit("", |edit| edit.add_field(&field, &def)).unwrap();
                let error = load(&project).err().map(|error| error.to_string()).unwrap_or_default();
                assert!(
                    !error.contains("unknown field") && !error.contains("unknown word"),
                    "{}\n{error}",
                    project.text()
                );
                project.undo();
            }
        }
        while project.undo() {}
    }
}
