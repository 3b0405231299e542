//! What `Loader::export` writes, read back.

use playgraph::*;
use serde_json::{Value, json};

use crate::common::vrm;
use crate::support::*;

fn exported(graph: &str, model: Vec<u8>) -> (GraphDef, Exported) {
    let graph = graph.to_owned();
    let loader = Loader::new().files(move |path| match path.to_str().unwrap() {
        "a.ron" => Ok(graph.clone().into()),
        "model" => Ok(model.clone()),
        other => std::fs::read(other),
    });
    (loader.load("a.ron").unwrap(), loader.export("a.ron").unwrap())
}

#[test]
fn converted_clips_come_back_as_they_play_with_their_travel() {
    let graph = r#"Graph(rig: "model", root: Once("tumble"), clips: {"tumble": (
        file: "assets/mannequin.glb", clip: "roll", retarget: true, mirror: true, range: (0.1, 0.7),
        root_motion: (joint: "hips", turn: false))})"#;
    let (def, export) = exported(graph, vrm::version_1().glb());
    let back = Model::from_bytes(&export.bytes).unwrap();
    assert_eq!(Vec::from_iter(back.clip_names()), ["sway", "tumble"]);
    for seconds in [0.0, 0.21, 0.6] {
        let (mut own, read) = (Character::new(&def), played(&back.clip("tumble").unwrap(), seconds));
        own.step(seconds).unwrap();
        for joint in ["leftHand", "rightFoot", "head"] {
            near(at(&read, joint), at(&own, joint) + own.root_motion().translation, 3e-3);
        }
    }
}

#[test]
fn materials_textures_and_extensions_are_kept() {
    let mut file = vrm::version_1();
    let view = file.view(b"\x89PNG picture");
    file.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    file.push("textures", json!({"source": 0}));
    file.push("materials", json!({"name": "\"skin\"", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    let bytes = exported(r#"Graph(rig: "model", root: Rest)"#, file.glb()).1.bytes;
    let (json, binary) = bytes[20..].split_at(u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
    let json: Value = serde_json::from_slice(json).unwrap();
    assert_eq!(json["materials"], file.json["materials"]);
    assert_eq!(json["extensions"]["VRMC_vrm"]["humanoid"], file.json["extensions"]["VRMC_vrm"]["humanoid"]);
    let view = &json["bufferViews"][json["images"][0]["bufferView"].as_u64().unwrap() as usize];
    assert!(binary[8 + view["byteOffset"].as_u64().unwrap() as usize..].starts_with(b"\x89PNG picture"));
}

#[test]
fn an_fbx_keeps_its_skin() {
    let Some(path) = crate::common::shared("assets/fbx/Male_Casual.fbx") else { return };
    let bytes = std::fs::read(path).unwrap();
    let own = Model::from_bytes(&bytes).unwrap();
    let back = Model::from_bytes(&exported(r#"Graph(rig: "model", root: Rest)"#, bytes).1.bytes).unwrap();
    let name = &own.raw_clips()[1].name;
    let [own, back] = [&own, &back].map(|model| {
        let (character, mesh) = (played(&model.clip(name).unwrap(), 0.3), &model.meshes()[0]);
        mesh.posed_positions(character.joint_matrices(), character.floats()).unwrap()
    });
    assert_eq!(own.len(), back.len());
    own.iter().zip(back).for_each(|(own, back)| near(back, *own, 3e-3));
}
