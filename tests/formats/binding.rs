//! Playing one file's clip on another file's rig, by its joints' names.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::support::*;

/// Steps 1 m forward, and lifts the left arm straight up.
fn step_and_lift(body: &Skeleton, prefix: &str, unit: f32) -> Model {
    let name = |name| format!("{prefix}{name}");
    body.model([body.moving(&name("hips"), [0.0, 0.0, unit]), body.turning(&name("upper_arm.L"), Vec3::Z, 90.0)])
}

const LIFTED_HAND: [f32; 3] = [0.2, 2.0, 1.0];

fn bound(source: &Model, target: &Skeleton) -> Character {
    let clip = source.clip_for(&target.rig(), "x", &ClipSettings::new()).unwrap();
    assert_eq!(clip.bind_report().unmatched, [""; 0]);
    played(&clip, 1.0)
}

#[test]
fn names_match_through_namespaces_and_their_spellings() {
    let prefixes = ["", "mixamorig:", "mixamorig_", "mixamorig", "mixamorig7:", "Armature|ns:", "Character1_"];
    for (from, to) in prefixes.iter().flat_map(|from| prefixes.map(|to| (from, to))) {
        let [source, target] = [from, to].map(|prefix| Skeleton::person().renamed(|name| format!("{prefix}{name}")));
        near(at(&bound(&step_and_lift(&source, from, 1.0), &target), &format!("{to}hand.L")), LIFTED_HAND, 1e-3);
    }
    let target = Skeleton::person().renamed(|name| name.replace('.', "").to_uppercase());
    near(at(&bound(&step_and_lift(&Skeleton::person(), "", 1.0), &target), "HANDL"), LIFTED_HAND, 1e-3);
}

#[test]
fn units_are_measured_from_the_bones_unless_given() {
    let source = step_and_lift(&Skeleton::person().sized(100.0), "", 100.0);
    near(at(&bound(&source, &Skeleton::person()), "hand.L"), LIFTED_HAND, 1e-3);
    let clip = source.clip_for(&Skeleton::person().rig(), "x", &ClipSettings::new().scale(0.02)).unwrap();
    near(at(&played(&clip, 1.0), "hips"), [0.0, 2.0, 2.0], 1e-3);
}

/// The person in centimetres with Z up, under a node that puts that right.
fn exported() -> Skeleton {
    let mut body = Skeleton::person().sized(100.0);
    body.add("Armature", "", [0.0; 3]).hang("root", "Armature", [0.0; 3]);
    *body.rest("Armature") = Transform::new([0.0; 3], turn(Vec3::X, 90.0), [0.01; 3]);
    body.rest("root").rotation = turn(Vec3::X, -90.0);
    body
}

#[test]
fn top_nodes_may_differ_in_either_direction() {
    near(at(&bound(&step_and_lift(&exported(), "", 100.0), &Skeleton::person()), "hand.L"), LIFTED_HAND, 1e-3);
    near(at(&bound(&step_and_lift(&Skeleton::person(), "", 1.0), &exported()), "hand.L"), LIFTED_HAND, 1e-3);
}

#[test]
fn a_keyed_top_node_keeps_the_targets_own_scale_and_turn() {
    let (source, mut target) = (exported(), Skeleton::person());
    target.add("Armature", "", [0.0; 3]).hang("root", "Armature", [0.0; 3]);
    let (top, rest) = (source.index("Armature"), source.0[source.index("Armature")].rest);
    let mut tracks = step_and_lift(&source, "", 100.0).raw_clips()[0].tracks.clone();
    tracks.push(RawTrack::linear(Target::Scale(top), [(0.0, rest.scale.to_array())]));
    tracks.push(RawTrack::linear(Target::Rotation(top), [(0.0, rest.rotation.to_array())]));
    near(at(&bound(&source.model(tracks), &target), "hand.L"), LIFTED_HAND, 1e-3);
}

#[test]
fn travel_on_a_top_node_that_the_rig_lacks_is_kept() {
    let source = exported();
    let model = source.model([source.moving("Armature", [0.0, 0.0, 3.0])]);
    near(at(&bound(&model, &Skeleton::person()), "hips"), [0.0, 1.0, 3.0], 1e-3);
}

#[test]
fn a_clip_that_binds_to_nothing_suggests_retargeting() {
    let other = Skeleton::person().renamed(|name| name.chars().rev().collect());
    let clip = step_and_lift(&Skeleton::person(), "", 1.0).clip_for(&other.rig(), "x", &ClipSettings::new());
    refused(clip, &["clip `x`", "`hips`", "retarget"]);
}

#[test]
fn a_quadruped_binds_by_name_alone() {
    let (Some(fox), Some(packed)) = (shared("khronos/Fox.glb"), shared("formats/Fox-quantized.glb")) else { return };
    let moved = played(&fox.clip_for(packed.rig(), "Run", &ClipSettings::new()).unwrap(), 0.4);
    near(at(&moved, "b_Tail03_014"), at(&played(&fox.clip("Run").unwrap(), 0.4), "b_Tail03_014"), 0.05);
}

/// A glTF whose buffer holds the times 0 and 1, then the numbers 0, 0, 0, 2, 0, 0.
#[test]
fn animation_pointers_reach_nodes_morph_weights_materials_lights_and_cameras() {
    let json = r#"{"asset": {"version": "2.0"}, "extensionsUsed": ["KHR_animation_pointer"],
        "buffers": [{"uri": "keys.bin", "byteLength": 32}], "bufferViews": [{"buffer": 0, "byteLength": 32}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3", "min": [0,0,0], "max": [2,0,0]}],
        "materials": [{"name": "Glow", "emissiveFactor": [0, 0.25, 0]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"name": "Lamp", "type": "point"}]}},
        "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 1}, "targets": [{"POSITION": 1}, {"POSITION": 1}]}]}],
        "nodes": [{"name": "a", "mesh": 0}],
        "animations": [{"samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 0}], "channels": [
            {"sampler": 0, TO "/nodes/0/translation"}}}}, {"sampler": 1, TO "/nodes/0/weights/1"}}}},
            {"sampler": 0, TO "/materials/0/emissiveFactor"}}}}, {"sampler": 1, TO "/cameras/0/perspective/yfov"}}}},
            {"sampler": 1, TO "/extensions/KHR_lights_punctual/lights/0/intensity"}}}},
            {"sampler": 1, TO "/materials/7/alphaCutoff"}}}}]}]}"#
        .replace("TO", r#""target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer":"#);
    let keys = [0.0f32, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let loader = Loader::new()
        .files(move |path| Ok(if path.ends_with("keys.bin") { keys.clone() } else { json.clone().into() }));
    let model = loader.load_model("a.gltf").unwrap();
    let character = played(&model.clip("#0").unwrap(), 0.5);
    near(at(&character, "a"), Vec3::X, 1e-5);
    assert_eq!((&character.floats()[..2], model.warnings().len()), (&[0.0, 0.5][..], 1));
    let at_rest = Character::new(&GraphDef::builder(model.rig()).build(NodeDef::rest()).unwrap());
    for (name, rest, now) in [
        ("materials.Glow.emissiveFactor.0", 0.0, 1.0),
        ("materials.Glow.emissiveFactor.1", 0.25, 0.0),
        ("cameras.0.yfov", 0.7, 0.5),
        ("lights.Lamp.intensity", 1.0, 0.5),
    ] {
        let channel = model.rig().channel(name).unwrap();
        assert_eq!([at_rest.float(channel), character.float(channel)], [rest, now], "{name}");
    }
}

#[test]
fn a_giant_and_a_long_arm_keep_their_size() {
    let (source, mut target) = (Skeleton::person(), Skeleton::person());
    (target.rest("root").scale, target.rest("forearm.L").scale) = (Vec3::splat(1.5), Vec3::splat(2.0));
    let mut tracks = ["upper_arm.L", "forearm.L", "hand.L"].map(|joint| source.moving(joint, [0.0; 3])).to_vec();
    tracks.push(source.moving("root", [0.0, 0.0, 1.0]));
    near(at(&bound(&source.model(tracks), &target), "hand.L"), [1.5, 2.175, 1.5], 1e-3);
}
