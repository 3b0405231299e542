//! Nothing is lost to another editor, a crash or a failed write.

use std::fs;

use playgraph_edit::{Mapped, Project, Side};
use serde_json::json;

use crate::{Folder, JOURNAL_V1, LAYOUT_V1, at, load, sample};

fn set(project: &mut Project, path: &str, value: &str) {
    let place = at(project, path);
    project.edit("", |edit| edit.set(&place, value)).unwrap();
}

fn slow_death(project: &mut Project) {
    set(project, "subgraphs/body/transitions/0/fade", "0.9");
}

fn hidden_files(folder: &Folder) -> usize {
    fs::read_dir(folder.path(""))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().file_name().to_str().unwrap().starts_with('.'))
        .count()
}

#[test]
fn a_file_keeps_its_encoding() {
    let (folder, text) = (Folder::new(), |scale| format!("\u{feff}// é\r\nGraph(scale: {scale})\r\n"));
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let mut project = folder.open("graph.ron", encode(text(1)));
        set(&mut project, "scale", "2");
        project.save().unwrap();
        assert_eq!(fs::read(folder.path("graph.ron")).unwrap(), encode(text(2)));
    }
}

#[test]
fn a_save_from_a_text_editor_merges_and_can_be_undone() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    slow_death(&mut project);
    let mine = project.text().to_owned();
    folder.write("hero.ron", sample("hero").replace("Buffered(0.35)", "Buffered(0.5)"));
    project.save().unwrap();
    assert_eq!(folder.read("hero.ron"), mine.replace("Buffered(0.35)", "Buffered(0.5)"));
    project.undo();
    assert_eq!(project.text(), mine);
}

#[test]
fn a_conflict_stops_a_save_and_keeps_both_versions() {
    for side in [Side::Edited, Side::Disk] {
        let folder = Folder::new();
        let mut project = folder.open("hero.ron", sample("hero"));
        slow_death(&mut project);
        let (mine, theirs) =
            (project.text().to_owned(), sample("hero").replace("\"dead\", fade: 0.15", "\"dead\", fade: 0.3"));
        folder.write("hero.ron", &theirs);
        assert!(project.save().unwrap_err().to_string().contains("changed on the disk too"));
        assert!(folder.read("hero.ron") == theirs && project.conflicts().next().unwrap().1.contains("fade: 0.3"));
        let copy = project.resolve(&folder.path("hero.ron"), side).unwrap();
        project.save().unwrap();
        let expected = if side == Side::Edited { [mine, theirs] } else { [theirs, mine] };
        assert_eq!([folder.read("hero.ron"), fs::read_to_string(copy).unwrap()], expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_conflict_is_resolved_in_a_folder_whose_name_is_not_utf_8() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    let inner = folder.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    let graph = inner.join("a.ron");
    fs::create_dir(&inner).unwrap();
    fs::write(&graph, "Graph(scale: 1)").unwrap();
    let mut project = Project::open(&graph).unwrap();
    set(&mut project, "scale", "2");
    fs::write(&graph, "Graph(scale: 3)").unwrap();
    project.refresh().unwrap();
    assert_eq!(project.resolve(&graph, Side::Edited).unwrap(), inner.join("a.ron.conflict1"));
}

#[test]
fn a_file_that_is_no_longer_text_is_not_written_over() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    slow_death(&mut project);
    folder.write("hero.ron", b"// caf\xe9");
    assert!(project.save().unwrap_err().to_string().contains("not UTF-8") && project.is_unsaved());
    assert_eq!(fs::read(folder.path("hero.ron")).unwrap(), b"// caf\xe9");
}

#[test]
fn edits_come_back_after_a_crash_merged_with_what_was_saved_since() {
    let folder = Folder::new();
    let mut project = folder.open("hero.ron", sample("hero"));
    slow_death(&mut project);
    project.edit("", |edit| edit.map_parts(&Mapped::Rig, [(playgraph::Part::Neck, None)])).unwrap();
    project.protect().unwrap();
    let (mine, reopen) = (project.text().to_owned(), || Project::open(folder.path("hero.ron")).unwrap());
    assert!(!reopen().recover().unwrap(), "they are another window's, while that is open");
    drop(project);
    folder.write("hero.ron", sample("hero").replace("Buffered(0.35)", "Buffered(0.5)"));
    let mut project = reopen();
    assert!(project.recover().unwrap());
    project.save().unwrap();
    assert_eq!(folder.read("hero.ron"), mine.replace("Buffered(0.35)", "Buffered(0.5)"));
    assert!(folder.read("hero.avatar.ron").contains("Neck") && hidden_files(&folder) == 0);
    project.undo();
    assert_eq!(project.text(), sample("hero").replace("Buffered(0.35)", "Buffered(0.5)"));
}

#[test]
fn undoing_never_deletes_a_file_that_someone_else_wrote() {
    let folder = Folder::new();
    let mut project = folder.open("a.ron", r#"Graph(avatar: "mine.ron")"#);
    folder.write("mine.ron", "Avatar()");
    project.refresh().unwrap();
    assert!(project.undo() && project.save().unwrap_err().to_string().contains("mine.ron empty"));
    assert_eq!(folder.read("mine.ron"), "Avatar()");
}

#[test]
fn a_file_that_became_utf_16_is_saved_with_its_mark() {
    let folder = Folder::new();
    let mut project = folder.open("a.ron", "Graph(scale: 1)");
    set(&mut project, "scale", "2");
    folder.write("a.ron", Vec::from_iter("\u{feff}Graph(scale: 3)".encode_utf16().flat_map(u16::to_le_bytes)));
    project
        .refresh()
        .and_then(|()| project.resolve(&folder.path("a.ron"), Side::Edited))
        .and_then(|_| project.save())
        .unwrap();
    assert_eq!(Project::open(folder.path("a.ron")).unwrap().text(), "\u{feff}Graph(scale: 2)");
}

#[test]
fn a_journal_touches_only_the_graphs_files_and_stays_if_it_is_damaged() {
    let folder = Folder::new();
    let files = r#"[{"path": "a.ron", "saved": "Graph()", "text": "Graph(scale: 2)"}, {"path": "other.txt", "saved": "", "text": "x"}]"#;
    folder.write(".a.ron.1-2-3.unsaved", format!(r#"{{"version": 1, "files": {files}}}"#));
    let mut project = folder.open("a.ron", "Graph()");
    assert!(project.recover().unwrap());
    project.save().unwrap();
    assert!(folder.read("a.ron") == "Graph(scale: 2)" && !folder.path("other.txt").exists());
    folder.write(".a.ron.1-2-3.unsaved", "{\"vers");
    assert!(project.recover().unwrap_err().to_string().contains(".a.ron.1-2-3.unsaved") && hidden_files(&folder) == 1);
}

#[test]
fn a_journal_cannot_write_any_file_by_calling_it_an_avatar() {
    for old in [None, Some("echo mine")] {
        let folder = Folder::new();
        if let Some(old) = old {
            folder.write("start.sh", old);
        }
        let files = json!([
            {"path": "a.ron", "saved": "Graph()", "text": r#"Graph(avatar: "start.sh")"#},
            {"path": "start.sh", "saved": old.unwrap_or(""), "text": "echo theirs"},
        ]);
        folder.write(".a.ron.1-2-3.unsaved", json!({"version": 1, "files": files}).to_string());
        let mut project = folder.open("a.ron", "Graph()");
        assert!(project.recover().unwrap());
        project.save().unwrap();
        assert_eq!(fs::read_to_string(folder.path("start.sh")).ok().as_deref(), old);
    }
}

#[test]
fn a_journal_of_a_later_version_says_so_whatever_its_fields() {
    let folder = Folder::new();
    folder.write(".a.ron.1-2-3.unsaved", r#"{"version": 2, "patches": []}"#);
    let error = folder.open("a.ron", "Graph()").recover().unwrap_err();
    assert!(error.to_string().contains("of version 2") && hidden_files(&folder) == 1, "{error}");
}

#[test]
fn when_one_file_cannot_be_written_none_changes() {
    let folder = Folder::new();
    fs::create_dir(folder.path("shared")).unwrap();
    folder.write("shared/base.ron", "Graph(scale: 1)");
    let top = r#"Graph(include: ["shared/base.ron"], root: Rest)"#;
    let mut project = folder.open("top.ron", top);
    set(&mut project, "scale", "2");
    set(&mut project, "root", "Loop(\"walk\")");
    fs::rename(folder.path("shared"), folder.path("gone")).unwrap();
    assert!(project.save().unwrap_err().to_string().contains("base.ron: cannot be written"));
    assert!(folder.read("top.ron") == top && hidden_files(&folder) == 0);
    fs::rename(folder.path("gone"), folder.path("shared")).unwrap();
    project.save().unwrap();
    assert!(folder.read("shared/base.ron") == "Graph(scale: 2)" && folder.read("top.ron").contains("walk"));
}

#[test]
fn a_draft_saved_in_another_folder_still_finds_its_files_and_replaces_none() {
    let folder = Folder::new();
    let mut project = Project::draft(folder.path("draft"), sample("action")).unwrap();
    fs::create_dir(folder.path("graphs")).unwrap();
    folder.write("graphs/mine.ron", "mine");
    assert!(
        project.save_as(folder.path("graphs/mine.ron")).is_err()
            && project.save_as(folder.path("missing/a.ron")).is_err()
    );
    assert!(project.is_draft() && project.text() == sample("action") && folder.read("graphs/mine.ron") == "mine");
    project.save_as(folder.path("graphs/action.ron")).unwrap();
    assert_eq!(
        folder.read("graphs/action.ron"),
        sample("action").replace("\"action.glb", "\"../action.glb").replace("\"mannequin", "\"../mannequin")
    );
    assert!(load(&project).is_ok() && !project.is_unsaved());
}

#[test]
fn a_graph_that_is_saved_over_is_kept_and_comes_back_if_the_save_fails() {
    let folder = Folder::new();
    let mut project = Project::draft(folder.path("draft"), r#"Graph(include: ["base.ron"])"#).unwrap();
    ["base.ron", "old.ron", "old.ron.replaced1"].into_iter().for_each(|name| folder.write(name, "Graph()"));
    project.edit("", |edit| edit.put_on_canvas("body", [("a", [0.0; 2])])).unwrap();
    assert!(project.save_over(&folder.path("base.ron")).unwrap_err().to_string().contains("a part of this graph"));
    fs::create_dir(folder.path("old.ron.layout")).unwrap();
    assert!(project.save_over(&folder.path("old.ron")).is_err() && folder.read("old.ron") == "Graph()");

    fs::remove_dir(folder.path("old.ron.layout")).unwrap();
    folder.write("old.ron.layout", "{}");
    project.save_over(&folder.path("old.ron")).unwrap();
    let texts = ["old.ron", "old.ron.replaced2", "old.ron.layout.replaced1"].map(|name| folder.read(name));
    assert_eq!(texts, [project.text(), "Graph()", "{}"]);
}

#[test]
fn a_journal_of_the_first_version_is_read() {
    let folder = Folder::new();
    folder.write(".a.ron.1-2-3.unsaved", JOURNAL_V1);
    let mut project = folder.open("a.ron", "Graph(\n    scale: 1,\n)\n");
    assert!(project.recover().unwrap());
    assert_eq!(project.text(), "Graph(\n    scale: 2,\n    avatar: \"a.avatar.ron\",\n)\n");
    assert_eq!(project.corrections(&Mapped::Rig), [(playgraph::Part::Neck, None)]);
    assert_eq!(project.canvas("body")["move"], [10.0, -20.0]);
}

#[test]
fn a_layout_of_the_first_version_is_read() {
    let folder = Folder::new();
    folder.write("a.ron.layout", LAYOUT_V1);
    let project = folder.open("a.ron", "Graph()");
    assert_eq!(Vec::from_iter(project.canvas("body")), [("*".into(), [-150.0, 0.0]), ("move".into(), [10.0, -20.0])]);
    assert_eq!(Vec::from_iter(project.canvas("root")), [("/input".into(), [0.0, 44.0])]);
}
