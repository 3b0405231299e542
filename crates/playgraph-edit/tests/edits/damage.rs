//! Damaged graphs, journals and layouts are refused, or are edited without being spoiled.

use std::fs;

use playgraph_edit::schema::Type;
use playgraph_edit::{Names, Project};

use crate::dice::{Dice, Rng, campaign};
use crate::properties::{littered, random_edit};
use crate::{Folder, JOURNAL_V1, LAYOUT_V1, load, mutate, sample};

fn damaged(dice: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = mutate::text(dice, text).into_bytes();
    if dice.one_in(4) {
        mutate::bytes(dice, &mut bytes);
    }
    bytes
}

#[test]
fn a_damaged_graph_is_refused_or_edited_and_restored() {
    let folder = Folder::new();
    let def = load(&folder.open("hero.ron", sample("hero"))).unwrap();
    let samples = ["hero", "action", "matching", "talker"].map(sample);
    campaign("edited graphs", 200, |dice| {
        let text = dice.pick(&samples);
        let text = if dice.bool() { littered(&text, dice, &mut 0) } else { text };
        let text = String::from_utf8_lossy(&damaged(dice, &text)).into_owned();
        let mut project = Project::draft(folder.path("draft.ron"), &text).unwrap();
        let (is_read, names) = (project.graphs().count() > 0, Names::new(&project, Some(&def)));
        for view in project.values() {
            if let Some(typed) = view.text().filter(|_| dice.one_in(10)) {
                let (span, _) = names.complete(Type::Expression, &view.place, typed);
                assert!(typed.get(span).is_some(), "{typed}");
            }
        }
        for _ in 0..4 {
            let before = project.text().to_owned();
            if let Err(error) = project.edit("", |edit| random_edit(edit, dice, &def)) {
                assert_eq!(project.text(), before);
                assert!(!is_read || !error.to_string().contains("mend that"), "the edit spoiled it: {error}\n{before}");
            }
        }
        while project.undo() {}
        assert_eq!(project.text(), text);
        is_read
    });
}

#[test]
fn a_damaged_journal_is_refused_and_kept_or_recovered_and_undone() {
    const SAVED: &str = "Graph(\n    scale: 1,\n)\n";
    let folder = Folder::new();
    let journal = folder.path(".a.ron.1-2-3.unsaved");
    campaign("journals", 400, |dice| {
        let mut json = serde_json::from_str(JOURNAL_V1).unwrap();
        mutate::json(dice, &mut json);
        let bytes = if dice.one_in(3) { json.to_string().into_bytes() } else { damaged(dice, JOURNAL_V1) };
        fs::write(&journal, &bytes).unwrap();
        let mut project = folder.open("a.ron", SAVED);
        let is_read = project.recover().is_ok();
        project.conflicts().for_each(drop);
        project.undo();
        assert!(project.text() == SAVED && folder.read("a.ron") == SAVED && fs::read(&journal).unwrap() == bytes);
        is_read
    });
}

#[test]
fn a_damaged_layout_is_refused_or_keeps_what_is_put_in_it() {
    let folder = Folder::new();
    folder.write("a.ron", "Graph()");
    campaign("layouts", 400, |dice| {
        folder.write("a.ron.layout", damaged(dice, LAYOUT_V1));
        let Ok(mut project) = Project::open(folder.path("a.ron")) else { return false };
        let (page, node) = (dice.pick(&["body", "root", "subgraphs/new"]), dice.pick(&["move", "/input", "new"]));
        assert!(project.canvas(page).values().flatten().all(|axis| axis.is_finite()));
        let is_put = project.edit("", |edit| edit.put_on_canvas(page, [(node, [3.0, 4.0])])).is_ok();
        assert!(!is_put || project.canvas(page)[node] == [3.0, 4.0]);
        is_put
    });
}
