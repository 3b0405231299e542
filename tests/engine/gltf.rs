//! glTF files as tools really write them.

use playgraph::glam::Vec3;
use playgraph::{Character, ClipSettings, Loader, Model};
use serde_json::json;

use crate::common::gltf::Gltf;
use crate::common::probe::{Probe, model, turn};
use crate::common::{near, refused};

fn posed(file: &Gltf, seconds: f64) -> Character {
    let mut character = Character::looping(&Model::from_bytes(&file.glb()).unwrap().clip("#0").unwrap());
    character.run(1, seconds);
    character
}

fn slider() -> Gltf {
    let mut file = Gltf::new();
    let node = file.node(None, json!({"name": "x"}));
    file.keys("slide", node, "translation", &[(0.0, [0.0; 3]), (1.0, [4.0, 0.0, 0.0])]);
    file
}

#[test]
fn normalised_integers_read_as_their_floats() {
    let mut file = Gltf::new();
    let face = file.face(None, &["smile"]);
    let (rotation, weight) = (file.view(&[0i16, 23170, 0, 23170].map(i16::to_le_bytes).concat()), file.view(&[128]));
    for (path, view, component, kind) in [("rotation", rotation, 5122, "VEC4"), ("weights", weight, 5121, "SCALAR")] {
        let output = file.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "normalized": true, "type": kind, "count": 1}),
        );
        file.channel("clip", face, path, &[0.0], output);
    }
    let character = posed(&file, 0.0);
    character.faces("face", turn(Vec3::Y, 90.0));
    near(character.floats(), [0.502], 1e-4);
}

#[test]
fn sparse_and_strided_keys_read() {
    let mut file = Gltf::new();
    let nodes = ["sparse", "strided"].map(|name| file.node(None, json!({"name": name})));
    let (indices, values) = (file.view(&[1]), file.view(&[0f32, 2.0, 0.0].map(f32::to_le_bytes).concat()));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let sparse = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 2, "sparse": sparse}));
    let view = file.view(&[0f32, 0.0, 0.0, 99.0, 0.0, 0.0, 4.0, 99.0].map(f32::to_le_bytes).concat());
    file.json["bufferViews"][view]["byteStride"] = 16.into();
    let strided =
        file.push("accessors", json!({"bufferView": view, "componentType": 5126, "type": "VEC3", "count": 2}));
    file.channel("clip", nodes[0], "translation", &[0.0, 1.0], sparse);
    file.channel("clip", nodes[1], "translation", &[0.0, 1.0], strided);
    let character = posed(&file, 0.25);
    assert_eq!([character.at("sparse"), character.at("strided")], [Vec3::Y * 0.5, Vec3::Z]);
}

#[test]
fn a_cubic_spline_follows_its_tangents() {
    let mut file = Gltf::new();
    let node = file.node(None, json!({"name": "x"}));
    let output = file.floats(3, [0.0, 0.0, 3.0, 0.0, 1.0, 0.0].map(|x| [x, 0.0, 0.0]).as_flattened());
    file.channel("clip", node, "translation", &[0.0, 2.0], output)["interpolation"] = "CUBICSPLINE".into();
    // At a quarter, the Hermite weights are 9/64 for the tangent (times the 2 s interval) and 10/64 for the end.
    near([posed(&file, 0.5).at("x").x], [(9.0 * 6.0 + 10.0) / 64.0], 1e-4);
}

#[test]
fn unnamed_and_twice_named_nodes_get_unique_names_and_bones_keep_theirs() {
    let mut file = Gltf::new();
    let nodes = [json!({"name": "hand"}), json!({}), json!({"name": "hand"}), json!({"name": "hand#2"})]
        .map(|node| file.node(None, node));
    file.keys("", nodes[2], "scale", &[(0.0, [2.0; 3])]);
    let model = Model::from_bytes(&file.glb()).unwrap();
    assert_eq!(
        model.rig().joints().map(|joint| model.rig().joint_name(joint)).collect::<Vec<_>>(),
        ["hand#3", "node1", "hand", "hand#2"]
    );
    assert_eq!(model.raw_clips()[0].name, "#0");
}

#[test]
fn unsupported_channels_are_left_out_with_a_warning() {
    let mut file = slider();
    file.keys("slide", 0, "pointer", &[(0.0, [0.0]), (2.0, [1.0])]);
    let model = Model::from_bytes(&file.glb()).unwrap();
    assert_eq!(
        (model.warnings().len(), model.raw_clips()[0].tracks.len(), model.raw_clips()[0].seconds()),
        (1, 1, 2.0)
    );
}

#[test]
fn a_clip_from_another_file_binds_by_name_and_reports_the_rest() {
    let mut file = Gltf::new();
    for name in ["tail", "arm"] {
        let node = file.node(None, json!({"name": name}));
        file.keys("wag", node, "rotation", &[(0.0, turn(Vec3::Z, 45.0).to_array())]);
    }
    let clip = Model::from_bytes(&file.glb()).unwrap().clip_for(model().rig(), "wag", &ClipSettings::new()).unwrap();
    assert_eq!((clip.bind_report().matched, &clip.bind_report().unmatched[..]), (1, &["tail".to_owned()][..]));
    let mut character = Character::looping(&clip);
    character.run(1, 0.0);
    character.faces("arm", turn(Vec3::Z, 45.0));
    refused(
        Model::from_bytes(&slider().glb()).unwrap().clip_for(model().rig(), "slide", &ClipSettings::new()),
        &["`slide`", "`x`"],
    );
}

#[test]
fn buffers_are_found_beside_the_file_and_nowhere_else() {
    let load = |loader: Loader, uri: &str, stored: &'static str| {
        let (text, bin) = ([&b"\xef\xbb\xbf"[..], &slider().text(uri)].concat(), slider().bin);
        let read = move |path: &std::path::Path| match path.to_str() {
            Some("art/model.gltf") => Ok(text.clone()),
            found if found == Some(stored) => Ok(bin.clone()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        };
        loader.files(read).load_model("art/model.gltf")
    };
    for (uri, stored) in
        [("my%20keys.bin", "art/my keys.bin"), ("50%25.bin", "art/50%25.bin"), ("bin\\keys.bin", "art/bin/keys.bin")]
    {
        load(Loader::new(), uri, stored).unwrap();
    }
    let missing = std::path::Path::new("art").join("keys.bin");
    refused(load(Loader::new(), "keys.bin", ""), &["art/model.gltf", missing.to_str().unwrap()]);
    refused(load(Loader::new(), "..%2Fkeys.bin", "art/../keys.bin"), &["outside its folder"]);
    load(Loader::new().buffers_anywhere(), "../keys.bin", "art/../keys.bin").unwrap();
}

#[test]
fn damaged_files_name_the_place_and_the_cause() {
    for (pointer, value, words) in [
        ("/nodes/0", json!({"children": [0]}), &["nodes[0]", "cycle"]),
        ("/nodes/0", json!({"translation": [1, 2]}), &["nodes[0]", "needs 3"]),
        ("/animations/0/channels/0/target/node", json!(9), &["channels[0]", "nodes[9]"]),
        ("/accessors/0/type", json!("VEC2"), &["accessors[0]", "VEC3"]),
        ("/accessors/0/count", json!(1), &["channels[0]", "1 values for 2 keys"]),
        ("/accessors/0/count", json!(1u64 << 40), &["decodes to too many", "`Limits::decoded_bytes`"]),
    ] {
        let mut file = slider();
        *file.json.pointer_mut(pointer).unwrap() = value;
        refused(Model::from_bytes(&file.glb()), words);
    }
}

#[test]
fn no_truncation_or_changed_byte_panics() {
    let mut file = slider();
    file.face(Some(0), &["smile"]);
    let (bytes, mut dice, mut refusals) = (file.glb(), fastrand::Rng::with_seed(7), 0);
    for at in (0..bytes.len()).cycle().take(4 * bytes.len()) {
        assert!(Model::from_bytes(&bytes[..at]).is_err());
        let mut changed = bytes.clone();
        changed[at] = if dice.bool() { dice.u8(b'0'..=b'9') } else { dice.u8(..) };
        let played = Model::from_bytes(&changed).and_then(|model| Character::looping(&model.clip("#0")?).step(0.3));
        refusals += usize::from(played.is_err());
    }
    assert!(refusals > bytes.len());
}

#[test]
fn fingers_come_after_the_body_and_every_joint_after_its_parent() {
    let mut file = Gltf::new();
    let mut parent = None;
    for name in ["hips", "spine", "arm", "hand"] {
        parent = Some(file.node(parent, json!({"name": name})));
    }
    for _ in 0..5 {
        let finger = file.node(parent, json!({"name": "finger"}));
        file.node(Some(finger), json!({"name": "tip"}));
    }
    file.node(Some(0), json!({"name": "leg"}));
    let model = Model::from_bytes(&file.glb()).unwrap();
    let rig = model.rig();
    assert_eq!(rig.joint("leg").unwrap().index(), 4);
    assert!(rig.joints().all(|joint| rig.parent(joint).is_none_or(|parent| parent.index() < joint.index())));
}
