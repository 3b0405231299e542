//! Random edits, on graphs with a comment wherever one can stand.

use std::collections::BTreeMap;

use fastrand::Rng;
use playgraph::{GraphDef, Result};
use playgraph_edit::schema::{NODES, Type};
use playgraph_edit::{Edit, Place, View, quoted};

use crate::{Folder, load, sample};

/// Puts numbered comments after some of the brackets and commas that are in no string or comment.
pub fn littered(text: &str, dice: &mut Rng, count: &mut usize) -> String {
    let mut result = String::new();
    for line in text.lines() {
        let ((code, comment), mut is_quoted) = (line.split_at(line.find("//").unwrap_or(line.len())), false);
        for letter in code.chars() {
            result.push(letter);
            is_quoted ^= letter == '"';
            if !is_quoted && "([{,:".contains(letter) && dice.u8(..6) == 0 {
                *count += 1;
                result +=
                    &if dice.bool() { format!(" /* #{count}# \" ) */") } else { format!(" // #{count}# ], \"\n") };
            }
        }
        *count += usize::from(!comment.is_empty());
        result += &if comment.is_empty() { "\n".into() } else { format!("{comment} #{count}#\n") };
    }
    match dice.u8(..3) {
        0 => format!("\u{feff}{}", result.replace('\n', "\r\n")),
        1 => result.replace("    ", "\t"),
        _ => result,
    }
}

/// Returns which kind of edit it was.
pub fn random_edit(edit: &mut Edit, dice: &mut Rng, def: &GraphDef) -> Result<u8> {
    let values = Vec::from_iter(edit.values().filter(|view| view.place.parent().is_some()));
    let values = Vec::from_iter(values.iter().filter(|view| !view.place.to_string().starts_with("include")));
    let mut pick = |fits: &dyn Fn(&View) -> bool| -> Place {
        dice.choice(Vec::from_iter(values.iter().filter(|view| fits(view))))
            .map_or(edit.field("root"), |view| view.place.clone())
    };
    let [any, node, other] = [pick(&|_| true), pick(&|view| view.ty.is_node()), pick(&|view| view.ty.is_node())];
    let list = pick(&|view| matches!(view.ty, Type::List(_) | Type::Table(..)));
    let inputs = pick(&|view| matches!(view.ty, Type::List(_)) && view.ty.holds_nodes());
    let named = pick(&|view| {
        view.place.parent().is_some_and(|table| ["params", "states", "masks"].contains(&table.name().unwrap_or("")))
    });
    let state = pick(&|view| view.place.parent().is_some_and(|table| table.name() == Some("states")));
    let machine = state.parent().and_then(|states| states.parent()).unwrap_or_default();
    let (kind, word) = (dice.u8(..14), format!("name_{}", dice.u16(..)));
    match kind {
        0 => edit.set(&any, dice.choice(["1", "\"a // b\"", "[\n    Rest,\n]"]).unwrap()),
        1 => edit.remove(&any),
        2 => edit.move_up(&any),
        3 => edit.add_item(&list, None, def).map(drop),
        4 => edit.set_kind(&node, dice.choice(NODES).unwrap(), def),
        5 => edit.unwrap_node(&node),
        6 => edit.remove_node(&node),
        7 => edit.exchange_nodes(&node, &other),
        8 => edit.move_node(&node, &inputs, def),
        9 => edit.make_subgraph(&node).map(drop),
        10 => edit.rename(&named, &word).map(drop),
        11 => edit.add_transition(&machine, "*", state.name().unwrap_or("")).map(drop),
        12 => edit.put_on_canvas("body", [(&*word, [dice.f32(), 7.0])]),
        _ => edit
            .insert(&edit.clip("walk").field("events"), dice.usize(..3), &format!("(0.1, {})", quoted(&word)))
            .map(drop),
    }
    .map(|()| kind)
}

#[test]
fn random_edits_keep_every_comment_and_undoing_them_restores_the_bytes() {
    let (folder, mut made) = (Folder::new(), BTreeMap::<u8, usize>::new());
    let def = load(&folder.open("base.ron", sample("hero"))).unwrap();
    let files = || ["base.ron", "top.ron"].map(|name| folder.read(name));
    for seed in 0..std::env::var("SEEDS").map_or(24, |seeds| seeds.parse().unwrap()) {
        let (dice, mut comments) = (&mut Rng::with_seed(seed), 0);
        folder.write("base.ron", littered(&sample("hero"), dice, &mut comments));
        let top = sample(["action", "matching", "talker"][seed as usize % 3])
            .replace("Graph(", "Graph(\n    include: [\"base.ron\"],");
        let mut project = folder.open("top.ron", littered(&top, dice, &mut comments));
        let before = files();
        for _ in 0..20 {
            match project.edit("", |edit| random_edit(edit, dice, &def)) {
                Ok(kind) => *made.entry(kind).or_default() += 1,
                // Those that are refused are so before the text is spoiled.
                Err(error) => assert!(
                    !error.to_string().contains("text editor") || error.to_string().contains("Prefixed"),
                    "{seed}: {error}"
                ),
            }
        }
        project.save().unwrap();
        let after = files();
        for text in &after {
            ron::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}'))
                .unwrap_or_else(|error| panic!("{seed}: {error}\n{text}"));
        }
        let all = after.concat();
        assert_eq!(
            (1..=comments).find(|number| all.matches(&format!("#{number}#")).count() != 1),
            None,
            "{seed}: {all}"
        );
        while project.undo() {}
        project.save().unwrap();
        assert!(files() == before && !folder.path("top.ron.layout").exists(), "{seed}");
        while project.redo() {}
        project.save().unwrap();
        assert!(files() == after && after != before, "{seed}");
        _ = std::fs::remove_file(folder.path("top.ron.layout"));
    }
    assert!(made.len() == 14 && made.values().all(|count| *count >= 5), "{made:?}");
}
