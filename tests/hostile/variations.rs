//! A file reads the same however it was saved, and whatever it is called.

use std::fs;

use playgraph::*;

use crate::common::refused;
use crate::harness::play;
use crate::samples::{self, DEF, MODEL};

fn savings(text: &str) -> Vec<Vec<u8>> {
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    let saved = ["\n", "\r\n", "\r", " \t\n\n"].into_iter().flat_map(|ending| {
        let text = text.replace('\n', ending);
        [
            format!("\u{feff}{text}").into_bytes(),
            wide(&text, u16::to_le_bytes),
            wide(&text, u16::to_be_bytes),
            text.into(),
        ]
    });
    saved.collect()
}

#[track_caller]
fn reads_alike<T: PartialEq + std::fmt::Debug>(text: &str, read: impl Fn(Loader) -> Result<T>) {
    let bin = samples::gltf().bin;
    let read = |bytes: &[u8]| read(samples::loader(&[("file", bytes), ("clés.bin", &bin)])).unwrap();
    let clean = read(text.as_bytes());
    savings(text).iter().for_each(|saved| assert_eq!(read(saved), clean));
}

fn played(clip: Clip) -> u64 {
    play(Character::looping(&clip)).pose_hash()
}

#[test]
fn marks_encodings_and_line_ends_change_nothing() {
    reads_alike(samples::GRAPH, |loader| Ok(play(Character::new(&loader.load("file")?)).pose_hash()));
    let gltf: serde_json::Value = serde_json::from_slice(&samples::gltf().text("clés.bin")).unwrap();
    for text in [format!("{gltf:#}"), samples::bvh()] {
        reads_alike(&text.replace("head", "tête"), |loader| {
            let model = loader.load_model("file")?;
            Ok((model.rig().joint("tête")?, played(model.clip("#0")?)))
        });
    }
    reads_alike(samples::AVATAR, |loader| {
        let corrected = loader.load_avatar(&MODEL, "file")?;
        Ok(played(MODEL.clip_for(corrected.rig(), "walk", &ClipSettings::new().retarget(true))?))
    });
    reads_alike(samples::RECORDING, |loader| {
        let recording = loader.load_recording("file", &DEF)?;
        let mut replay = recording.replay();
        while replay.step()? {}
        Ok(replay.character().pose_hash())
    });
}

#[test]
fn an_error_has_the_same_place_however_its_file_was_saved() {
    for saved in savings("{\"version\": 1, \"inputs\": [\n{\"fire\": \"é\"}, 7]}").iter().take(12) {
        let error = samples::loader(&[("run.json", saved)]).load_recording("run.json", &DEF).unwrap_err();
        let Diagnostic { file, place, .. } = &error.diagnostics()[0];
        assert_eq!((file.as_deref(), place.as_ref().map(|at| (at.line, at.column))), (Some("run.json"), Some((2, 16))));
    }
    refused(samples::loader(&[("own.ron", b"")]).load_avatar(&MODEL, "own.ron"), &["own.ron", "empty"]);
    for saved in savings("Graph(rig: \"body.glb\",\n/* é */ root: Loop(\"wlak\"))").iter().take(12) {
        refused(samples::loader(&[("graph.ron", saved)]).load("graph.ron"), &["graph.ron:2:20:", "`walk`"]);
    }
}

#[test]
fn spaces_percent_signs_accents_capitals_and_backslashes_are_fine_in_paths() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("Mes données 100%");
    let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes).unwrap();
    fs::create_dir_all(folder.join("ü b%20c")).unwrap();
    write("ü b%20c/clés 50%.BIN", &samples::gltf().bin);
    write("ü b%20c/Marche é.BVH", samples::bvh().as_bytes());
    write("ü b%20c/Héros.RON", samples::AVATAR.as_bytes());
    write("ü b%20c/Base 1%.RON", r#"Graph(rig: "..\\Héros 1%.GLTF", avatar: r".\Héros.RON")"#.as_bytes());
    let graph = r#"Graph(include: ["ü b%20c\\Base 1%.RON"], root: Loop("marché 1%"),
        clips: {"marché 1%": (file: "ü b%20c/Marche é.BVH", clip: "Marche é")})"#;
    write("Héros 1%.RON", graph.as_bytes());
    write("Partie é 1%.JSON", samples::RECORDING.as_bytes());
    for uri in ["%C3%BC%20b%2520c/cl%C3%A9s%2050%25.BIN", "ü b%20c\\clés 50%.BIN"] {
        write("Héros 1%.GLTF", &samples::gltf().text(uri));
        for loader in [Loader::new(), Loader::new().confine_to(&folder)] {
            let def = loader.load(folder.join("Héros 1%.RON")).unwrap();
            assert_eq!((def.files().len(), def.clips().get("marché 1%").unwrap().bind_report().matched), (6, 16));
            assert_eq!(loader.load_recording(folder.join("Partie é 1%.JSON"), &DEF).unwrap().steps(), 4);
        }
    }
}
