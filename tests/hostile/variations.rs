//! A file reads the same however it was saved, and whatever it is called.

use std::fs;

use playgraph::*;
use serde_json::Value;

use crate::common::gltf::Gltf;
use crate::common::{refused, vrm};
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
    let gltf: Value = serde_json::from_slice(&samples::gltf().text("clés.bin")).unwrap();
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

/// The JSON pointer of each whole number.
fn whole_numbers(value: &Value, at: String) -> Vec<String> {
    let within = |(key, value): (String, &Value)| whole_numbers(value, format!("{at}/{key}"));
    match value {
        Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).flat_map(within).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).flat_map(within).collect(),
        _ => Vec::from_iter(value.is_u64().then_some(at)),
    }
}

/// A sample with one triangle whose corners are out of order, so that its indices and their offset both matter.
fn indexed_from_an_offset() -> Gltf {
    let mut file = samples::gltf();
    let view = file.view(&[0, 0, 0, 0, 2, 1, 0]);
    let accessor =
        serde_json::json!({"bufferView": view, "byteOffset": 4, "componentType": 5121, "type": "SCALAR", "count": 3});
    file.json["meshes"][0]["primitives"][0]["indices"] = file.push("accessors", accessor).into();
    file
}

#[test]
fn any_one_whole_number_of_a_gltf_may_be_written_with_a_point() {
    let read = |file: &Gltf| {
        let model = Model::from_bytes(&file.glb()).map_err(|error| error.to_string())?;
        let clips = model.raw_clips().iter().map(|clip| NodeDef::looping(&model.clip(&clip.name).unwrap()));
        let mixed = NodeDef::mixer(clips.chain([NodeDef::rest()]).map(|clip| (0.2, clip)));
        let build = |root: NodeDef| GraphDef::builder(model.rig()).build(root);
        let def = build(Vrm::new().wind([1.0, 0.0, 0.0]).over(mixed.clone())).or_else(|_| build(mixed));
        let mut character = Character::new(&def.unwrap());
        character.step(0.3).unwrap();
        let meshes =
            model.meshes().iter().map(|mesh| format!("{:?}", (mesh.triangles(), mesh.positions(), mesh.normals())));
        Ok::<_, String>((character.pose_hash(), Vec::from_iter(meshes), model.warnings().to_vec()))
    };
    let mut misread = Vec::new();
    for mut file in [indexed_from_an_offset(), vrm::version_0(), vrm::version_1()] {
        let clean = read(&file).unwrap();
        for place in whole_numbers(&file.json, String::new()) {
            let whole = file.json.pointer(&place).unwrap().clone();
            *file.json.pointer_mut(&place).unwrap() = whole.as_f64().into();
            misread.extend((read(&file).as_ref() != Ok(&clean)).then(|| place.clone()));
            *file.json.pointer_mut(&place).unwrap() = whole;
        }
    }
    assert_eq!(misread, [""; 0]);
}

#[test]
fn a_gltf_offset_that_is_no_whole_number_gets_a_warning() {
    let mut file = indexed_from_an_offset();
    assert_eq!(Model::from_bytes(&file.glb()).unwrap().meshes()[0].triangles(), [2, 1, 0]);
    for wrong in [Value::from("4"), 4.5.into(), (-4).into()] {
        file.json["accessors"].as_array_mut().unwrap().last_mut().unwrap()["byteOffset"] = wrong;
        let model = Model::from_bytes(&file.glb()).unwrap();
        assert!(model.warnings().iter().any(|warning| warning.message.contains("`byteOffset` is not a whole number")));
    }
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
