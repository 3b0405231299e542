//! Files with faults that change no pose, and with meshes that are not to be drawn.

use playgraph::*;
use serde_json::json;

use crate::common::gltf::Gltf;
use crate::support::*;

/// A triangle for each name, each on its own node.
fn triangles(names: &[&str]) -> Gltf {
    let mut file = Gltf::new();
    for name in names {
        let node = file.face(None, &["smile"]);
        file.json["nodes"][node]["name"] = (*name).into();
    }
    file
}

fn shown(model: &Model) -> Vec<&str> {
    model.meshes().iter().map(Mesh::name).collect()
}

#[track_caller]
fn warned(file: &Gltf, words: &str) -> Model {
    let model = Model::from_bytes(&file.glb()).unwrap();
    assert!(model.warnings().iter().any(|warning| warning.to_string().contains(words)), "{:?}", model.warnings());
    model
}

#[test]
fn bytes_that_are_never_used_do_not_stop_a_file() {
    let mut file = triangles(&["body"]);
    let clean = Model::from_bytes(&file.glb()).unwrap();
    let is_same =
        |bytes: &[u8]| Model::from_bytes(bytes).unwrap().meshes()[0].positions() == clean.meshes()[0].positions();
    assert!(is_same(&[&file.glb()[..], b"\r\n"].concat()));
    file.json["accessors"][0]["count"] = json!(3.0);
    file.json["meshes"][0]["primitives"][0]["targets"][0]["NORMAL"] = json!(-1);
    assert!(is_same(&file.glb()));
    file.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = file.floats(3, &[0.0; 3]).into();
    assert!(is_same(&file.glb()));
    warned(&file, "`COLOR_0`");
    refused(Model::from_bytes(b"{\"asset\": {\"version\": \"2.0\"},\n}"), &[":2:1:", "trailing comma"]);
}

#[test]
fn hidden_meshes_and_lower_levels_of_detail_are_kept_apart_with_a_warning() {
    let mut file = triangles(&["body", "ghost", "far", "elsewhere", "hat_LOD0", "hat_LOD1"]);
    file.json["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    file.json["nodes"][0]["extensions"] = json!({"MSFT_lod": {"ids": [2]}});
    file.json["scenes"] = json!([{"nodes": [0, 1, 4, 5]}, {"nodes": [3]}]);
    let model = warned(&file, "left out 4 meshes");
    assert_eq!((shown(&model), model.hidden_meshes().len()), (vec!["body", "hat_LOD0"], 4));
}

#[test]
fn a_graph_hides_meshes_by_name() {
    let bytes = triangles(&["knight", "rogue"]).glb();
    let loader = Loader::new().files(move |_| Ok(bytes.clone())).keep_models();
    let load = |name: &str| loader.load_str(&format!(r#"Graph(rig: "a.glb", hide: ["{name}"], root: Rest)"#), "a.ron");
    assert_eq!(shown(load("rogue").unwrap().model().unwrap()), ["knight"]);
    refused(load("rouge"), &["a.ron:1:28", "`rogue`"]);
}

#[test]
fn a_part_with_a_negative_scale_faces_outward_and_instances_get_a_warning() {
    let mut file = triangles(&["plain", "mirrored"]);
    file.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let model = warned(&file, "instances");
    assert_eq!(Vec::from_iter(model.meshes().iter().map(Mesh::triangles)), [[0, 1, 2], [0, 2, 1]]);
}

#[test]
fn a_morph_is_found_through_its_deformers_prefix() {
    let [plain, prefixed] = ["smile", "blendShape1.smile"].map(|name| {
        let mut file = Gltf::new();
        let face = file.face(None, &["frown", name]);
        let weights = file.floats(1, &[0.0, 0.0, 0.0, 1.0]);
        file.channel("x", face, "weights", &[0.0, 1.0], weights);
        Model::from_bytes(&file.glb()).unwrap()
    });
    for (from, to) in [(&plain, &prefixed), (&prefixed, &plain)] {
        assert_eq!(played(&from.clip_for(to.rig(), "x", &ClipSettings::new()).unwrap(), 1.0).floats(), [0.0, 1.0]);
    }
}
