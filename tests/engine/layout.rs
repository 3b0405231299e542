//! The source keeps to the layout that its documents give.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

fn files_in(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

#[test]
fn a_module_uses_only_those_that_the_architecture_lists_before_it() {
    let page = read_to_string("docs/architecture.md").unwrap();
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| Module |")).skip(2).take_while(|line| !line.is_empty());
    let order = Vec::from_iter(rows.flat_map(|row| words(row.split('|').nth(1).unwrap())));
    let place = |module: &str| order.iter().position(|listed| *listed == module);
    let is_module = |file: &PathBuf| file.extension() == Some("rs".as_ref()) && !file.ends_with("lib.rs");
    for file in files_in("src".as_ref()).into_iter().filter(is_module) {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        let own = place(module).unwrap_or_else(|| panic!("`{module}` is not listed"));
        for line in read_to_string(&file).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")) {
            let paths = line.split("crate::").skip(1);
            let mut used = paths.flat_map(|path| words(path).take(if path.starts_with('{') { usize::MAX } else { 1 }));
            assert!(used.all(|used| place(used).is_none_or(|other| other <= own)), "{}: {line}", file.display());
        }
    }
}

#[test]
fn the_front_page_of_the_reference_has_a_place_for_every_export() {
    let page = read_to_string("src/exports.md").unwrap();
    let listing = read_to_string("api/playgraph.txt").unwrap();
    let items = listing.lines().filter_map(|line| {
        ["struct", "enum", "trait"].iter().find_map(|kind| line.split_once(&format!("pub {kind} playgraph::")))
    });
    let names = Vec::from_iter(items.filter_map(|(_, rest)| words(rest).next()));
    let missing = Vec::from_iter(names.iter().filter(|name| !page.contains(&format!("[`{name}`]"))));
    assert!(names.len() > 100 && missing.is_empty(), "{missing:?}");
}
