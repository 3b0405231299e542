//! Each reader refuses a damaged file or makes something playable of it.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;
use serde_json::Value;

use crate::common::gltf::Gltf;
use crate::common::shared;
use crate::common::vrm;
use crate::dice::{Dice, Rng, campaign};
use crate::samples::{self, BODY, DEF, MODEL};
use crate::{graphs, harness, mutate};

#[test]
fn random_graphs_play_or_are_refused() {
    campaign("graphs", 600, |dice| harness::graph(graphs::graph(dice).as_bytes()));
}

#[test]
fn random_graphs_on_odd_bodies_play_or_are_refused() {
    let Gltf { json, bin } = samples::gltf();
    campaign("odd bodies", 400, |dice| {
        let mut file = Gltf { json: json.clone(), bin: bin.clone() };
        for _ in 0..dice.usize(1..4) {
            let (node, odd) = (dice.usize(..BODY.len()), dice.odd().clamp(-1e15, 1e15));
            let value = dice.pick(&[[odd; 3], [0.0; 3], [1.0, odd, 1.0], [0.0, odd, 0.0]]);
            file.json["nodes"][node][dice.pick(&["translation", "scale"])] = value.to_vec().into();
        }
        if dice.bool() {
            mutate::bytes(dice, &mut file.bin);
        }
        harness::graph_on(&file.glb(), graphs::graph(dice).as_bytes())
    });
}

#[test]
fn damaged_graph_files_play_or_are_refused() {
    campaign("graph files", 1000, |dice| {
        let text = if dice.one_in(4) { samples::GRAPH.to_owned() } else { graphs::graph(dice) };
        let mut bytes = mutate::text(dice, &text).into_bytes();
        if dice.one_in(10) {
            mutate::bytes(dice, &mut bytes);
        }
        harness::graph(&bytes)
    });
}

#[test]
fn damaged_expressions_are_finite_or_refused() {
    let builder = ["v", "w", "f"]
        .into_iter()
        .fold(GraphDef::builder(MODEL.rig()), |builder, name| builder.param(name, ParamDef::Float(3e38)));
    let builder = builder.param("n", ParamDef::Int(i32::MIN)).param("p", ParamDef::Bool(true));
    let builder = builder.param("at", ParamDef::Vec3(0.0, 1e-40, 0.0));
    campaign("expressions", 5000, |dice| {
        let text = graphs::expression(dice, true, 4);
        let text = if dice.one_in(3) { text } else { mutate::text(dice, &text) };
        let Ok(def) = builder.clone().follow("result", text.as_str(), 0.0).build(NodeDef::rest()) else { return false };
        let mut character = Character::new(&def);
        character.advance(0.1).unwrap();
        assert!(character.get::<f32>("result").unwrap().is_finite(), "{text}");
        true
    });
}

#[test]
fn damaged_avatar_files_retarget_or_are_refused() {
    campaign("avatar files", 1000, |dice| harness::avatar(mutate::text(dice, samples::AVATAR).as_bytes()));
}

#[test]
fn damaged_recordings_replay_or_are_refused() {
    let mut character = Character::new(&DEF);
    character.start_recording();
    character.fade_to("m0", "b", 0.3).unwrap();
    let played = harness::play(character).stop_recording().unwrap().to_json().unwrap();
    campaign("recordings", 3000, |dice| {
        let text = dice.pick(&[samples::RECORDING, &played]);
        let mut json: Value = serde_json::from_str(text).unwrap();
        mutate::json(dice, &mut json);
        harness::recording(if dice.bool() { json.to_string() } else { mutate::text(dice, text) }.as_bytes())
    });
}

#[test]
fn damaged_baked_maps_play_or_are_refused() {
    let (meshes, clips) =
        (MeshSet::new(MODEL.meshes(), SkinSettings::new()), ["walk", "pose"].map(|name| MODEL.clip(name).unwrap()));
    let maps = [MapKind::Vertices, MapKind::Joints].map(|kind| {
        BakedMap::bake(&meshes, &clips, &BakeSettings::new(kind).frames_per_second(3.0).max_texture_size(4)).unwrap()
    });
    campaign("baked maps", 3000, |dice| {
        let map = dice.pick(&maps);
        let mut bytes = map.to_ktx2();
        if dice.bool() {
            mutate::bytes(dice, &mut bytes);
        } else {
            let mut json: Value = serde_json::from_str(&map.description_json()).unwrap();
            mutate::json(dice, &mut json);
            // The new key/value data goes at the end, and the header is pointed at it.
            let pair = format!("playgraph.bake\0{json}\0");
            let place = [bytes.len(), 4 + pair.len().next_multiple_of(4)].map(|number| (number as u32).to_le_bytes());
            bytes[56..64].copy_from_slice(place.as_flattened());
            bytes.extend((pair.len() as u32).to_le_bytes().into_iter().chain(pair.bytes()).chain([0; 3]));
        }
        harness::baked_map(&bytes)
    });
}

#[test]
fn damaged_bvh_files_play_or_are_refused() {
    let text = samples::bvh();
    assert!(Avatar::new(Model::from_bytes(text.as_bytes()).unwrap().rig()).is_ok());
    campaign("BVH", 400, |dice| harness::model(mutate::text(dice, &text).as_bytes()));
}

#[test]
fn damaged_gltf_files_play_or_are_refused() {
    assert!(MODEL.meshes()[0].is_skinned() && Avatar::new(MODEL.rig()).is_ok());
    let Gltf { json, bin } = samples::gltf();
    campaign("glTF", 600, |dice| {
        let mut file = Gltf { json: json.clone(), bin: bin.clone() };
        if dice.one_in(3) {
            mutate::bytes(dice, &mut file.bin);
        } else {
            mutate::json(dice, &mut file.json);
        }
        harness::model(&file.glb())
    });
}

#[test]
fn damaged_avatars_play_and_export_or_are_refused() {
    let (avatars, skinned) = ([vrm::version_0(), vrm::version_1()], samples::gltf());
    let damaged = |dice: &mut Rng, file: &Gltf| {
        let mut file = Gltf { json: file.json.clone(), bin: file.bin.clone() };
        let is_in_extension = file.json.get("extensions").is_some() && !dice.one_in(3);
        mutate::json(dice, if is_in_extension { &mut file.json["extensions"] } else { &mut file.json });
        if file.json.is_object() { file.glb() } else { Vec::new() }
    };
    campaign("VRM", 300, |dice| {
        let file = &avatars[dice.usize(..2)];
        harness::model(&damaged(dice, file))
    });
    campaign("exports", 600, |dice| {
        let file = if dice.bool() { &skinned } else { &avatars[1] };
        harness::export(&damaged(dice, file))
    });
}

#[test]
fn damaged_fbx_text_plays_or_is_refused() {
    let model = Model::from_bytes(samples::FBX.as_bytes()).unwrap();
    assert!(model.meshes()[0].is_skinned() && model.meshes()[0].morph_count() == 1);
    campaign("FBX", 600, |dice| harness::model(mutate::text(dice, samples::FBX).as_bytes()));
}

/// Binary FBX, Draco, meshopt and VRM, which the samples lack.
#[test]
fn damaged_files_of_other_tools_play_or_are_refused() {
    let names = [
        "fbx/max_transformed_skin_7500_binary.fbx",
        "fbx/maya_blend_shape_cube_7700_binary.fbx",
        "fbx/maya_null_pivots_7700_binary.fbx",
        "formats/two_triangles-meshopt.glb",
        "formats/two_triangles-quantized.glb",
        "formats/AstronautFinn-draco.glb",
        "vrm/test.vrma",
    ];
    let Some(folder) = shared("assets") else { return };
    let files = names.map(|name| std::fs::read(folder.join(name)).unwrap());
    campaign("other tools' files", 100, |dice| {
        let mut bytes = dice.pick(&files);
        if bytes.starts_with(b"glTF") {
            let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
            let (mut json, mut bin): (Value, _) =
                (serde_json::from_slice(&bytes[20..end]).unwrap(), bytes[end + 8..].to_vec());
            if dice.bool() {
                mutate::json(dice, &mut json)
            } else {
                mutate::bytes(dice, &mut bin)
            }
            bytes = crate::common::gltf::container(&json, &bin);
        } else {
            mutate::bytes(dice, &mut bytes);
        }
        harness::model(&bytes)
    });
}

fn vector(dice: &mut Rng, rarity: u32, usual: [f32; 3]) -> Vec3 {
    usual.map(|usual| dice.mostly(rarity, &[usual.into()]) as f32).into()
}

fn raw_rig(dice: &mut Rng) -> Result<Rig> {
    let count = if dice.one_in(4) { dice.usize(..BODY.len()) } else { BODY.len() };
    let joints = BODY[..count].iter().enumerate().map(|(index, &(name, parent, offset))| {
        let parent = if dice.one_in(80) { Some(dice.usize(..20)) } else { (index > 0).then_some(parent) };
        let rotation = Quat::from_vec4(vector(dice, 60, [0.0; 3]).extend(dice.mostly(60, &[1.0]) as f32));
        let rest = Transform::new(vector(dice, 60, offset), rotation, vector(dice, 60, [1.0; 3]));
        let mut joint =
            RawJoint::new(if dice.one_in(60) { dice.pick(&["", "hips", "é.L", "_"]) } else { name }, parent, rest);
        joint.is_bone = !dice.one_in(20);
        joint.part = dice.choice(Part::all().collect::<Vec<_>>()).filter(|_| dice.one_in(60));
        joint.bind = dice
            .one_in(60)
            .then(|| Transform::new(vector(dice, 3, offset), rotation, vector(dice, 3, [1.0; 3])).into());
        joint
    });
    Rig::new(joints.collect(), vec![RawChannel::morph("smile", dice.mostly(20, &[0.0]) as f32, dice.usize(..2))])
}

fn raw_track(dice: &mut Rng) -> RawTrack {
    let joint = if dice.bool() { dice.usize(..2) } else { dice.usize(..BODY.len()) };
    let (target, width) = dice.pick(&[
        (Target::Translation(joint), 3),
        (Target::Rotation(joint), 4),
        (Target::Scale(joint), 3),
        (Target::Float(0), 1),
    ]);
    let (interpolation, each) =
        dice.pick(&[(Interpolation::Step, 1), (Interpolation::Linear, 1), (Interpolation::CubicSpline, 3)]);
    let mut times: Vec<f32> = (0..dice.usize(1..5)).map(|_| dice.mostly(12, &[0.0, 0.1, 0.5, 1.0]) as f32).collect();
    times.sort_by(f32::total_cmp);
    let count = times.len() * width * each + usize::from(dice.one_in(60));
    let values = (0..count).map(|_| dice.mostly(40, &[0.0, 0.5, 1.0, -1.0]) as f32).collect();
    RawTrack::new(target, interpolation, times, values)
}

fn raw_mesh(dice: &mut Rng, rig: &Rig) -> RawMesh {
    let (mut mesh, vertices) = (RawMesh::default(), dice.usize(..12));
    let list = |dice: &mut Rng| {
        (0..if dice.one_in(20) { dice.usize(..3) } else { vertices })
            .map(|_| vector(dice, 60, [0.5; 3]))
            .collect::<Vec<_>>()
    };
    (mesh.positions, mesh.normals) = (list(dice), if dice.bool() { list(dice) } else { Vec::new() });
    mesh.morphs = rig.channels().map(|channel| RawMorph::new(channel, list(dice))).collect();
    mesh.triangles = (0..dice.pick(&[0, 3, 3, 6, 7])).map(|_| dice.u32(..=vertices as u32)).collect();
    mesh.joints = rig.joints().take(dice.usize(..6)).collect();
    mesh.influences =
        (0..vertices * dice.usize(..6)).map(|_| (dice.u16(..2), dice.mostly(30, &[0.0, 1.0]) as f32)).collect();
    mesh
}

#[test]
fn odd_arrays_play_or_are_refused() {
    campaign("arrays", 800, |dice| {
        let clip = RawClip::new("walk", (0..dice.usize(..5)).map(|_| raw_track(dice)).collect());
        let Ok(model) = raw_rig(dice).and_then(|rig| Model::new(rig, vec![clip])) else { return false };
        harness::use_model(&model);
        if let Ok(mesh) = Mesh::new(model.rig(), raw_mesh(dice, model.rig())) {
            let settings = SkinSettings::new().method(dice.pick(&[SkinMethod::Linear, SkinMethod::DualQuaternion]));
            let skinner =
                Skinner::new(&mesh, settings.influences(dice.pick(&[InfluenceLimit::One, InfluenceLimit::Unlimited])));
            let [mut positions, mut normals] = [(); 2].map(|()| vec![Vec3::ZERO; mesh.positions().len()]);
            let out = SkinnedVertices::new(&mut positions).normals(&mut normals);
            skinner.skin(model.rig().rest_matrices(), &[0.5], out).unwrap();
        }
        true
    });
}
