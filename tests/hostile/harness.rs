//! Gives bytes to a reader, then uses whatever it accepts. Each function says whether it did accept them.

use playgraph::*;

use crate::samples::{self, DEF, MODEL};

/// Low enough that a case at the limits is still quick.
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.decoded_bytes, limits.keys, limits.events) = (64 << 20, 200_000, 200);
    limits
}

#[track_caller]
pub fn assert_finite(character: &Character) {
    let (mut position, mut yaw) = Default::default();
    character.root_motion().apply(&mut position, &mut yaw);
    assert!(position.is_finite() && yaw.is_finite(), "the root motion is {:?}", character.root_motion());
    let matrices = character.joint_matrices().iter().flat_map(|matrix| matrix.to_cols_array());
    assert!(
        matrices.chain(character.floats().iter().copied()).all(f32::is_finite),
        "the pose is not finite: {}",
        character.describe_plan()
    );
    assert!(character.events().iter().all(|event| event.weight().is_finite() && event.seconds().is_finite()));
}

pub fn play(mut character: Character) -> Character {
    for (step, dt) in [0.0, 0.016, 0.016, 0.25, 1e-7, 0.1, 1.0, 30.0].into_iter().enumerate() {
        let flags = [character.set("p", step % 3 == 1), character.fire(["go", "soon"][step % 2])];
        drop((flags, character.set("v", step as f32 * 0.4 - 1.0), character.set("n", step as i32 % 3)));
        drop(character.play("s0", ["walk", "none", "jump"][step % 3]));
        character.step(dt).unwrap();
        assert_finite(&character);
    }
    character
}

pub fn model(bytes: &[u8]) -> bool {
    samples::loader(&[("model", bytes)]).limits(limits()).load_model("model").inspect(use_model).is_ok()
}

/// Plays its clips on itself and on another rig, in every way that a clip can be made, and skins and bakes its meshes.
pub fn use_model(model: &Model) {
    let (rig, plain) = (model.rig(), ClipSettings::new().limits(limits()));
    let mut clips = Vec::new();
    let top = rig.joints().next().map_or("", |joint| rig.joint_name(joint));
    let travelling = |joint: &str| plain.clone().root_motion(RootMotionSettings::new(joint));
    let retargeted = travelling("root").retarget(true).lock_feet(true);
    for raw in model.raw_clips().iter().take(2) {
        clips.extend(model.clip_for(rig, &raw.name, &plain));
        let ways = [
            (rig, travelling(top).mirror(true)),
            (rig, plain.clone().relative_to(Reference::FirstFrame)),
            (MODEL.rig(), travelling("hips")),
            (rig, plain.clone().root_motion(RootMotionSettings::new(top).start(Start::Travel)).seamless(true)),
            (rig, plain.clone().footsteps(true)),
            (MODEL.rig(), retargeted.clone()),
        ];
        let made = ways.iter().flat_map(|(rig, settings)| model.clip_for(rig, &raw.name, settings));
        made.for_each(|clip| drop(play(Character::looping(&clip))));
        drop(model.find_loops(&raw.name, 0.1, 1.0));
    }
    let borrowed = [&plain, &retargeted].into_iter().flat_map(|settings| MODEL.clip_for(rig, "walk", settings));
    let meshes = MeshSet::new(model.meshes().iter().take(2), SkinSettings::new());
    for clip in clips.iter().cloned().chain(borrowed) {
        let character = play(Character::looping(&clip));
        for mesh in meshes.meshes() {
            let positions = mesh.posed_positions(character.joint_matrices(), character.floats()).unwrap();
            assert_eq!(positions.len(), mesh.positions().len());
        }
    }
    play(Character::new(&GraphDef::builder(rig).build(NodeDef::rest().mirrored("true", 0.1)).unwrap()));
    let avatar = Vrm::new().wind([1.0, 0.0, 0.0]).over(clips.first().map_or(NodeDef::rest(), NodeDef::looping));
    drop(GraphDef::builder(rig).build(avatar).map(|def| play(Character::new(&def))));
    clips.retain(|clip| !(10.0..=3600.0).contains(&clip.seconds()));
    drop(clips.first().map(|clip| MeshBounds::new(&meshes).of_clip(clip)));
    drop(BakedMap::bake(&meshes, &clips, &BakeSettings::new(MapKind::Joints).frames_per_second(2.0)));
    drop((model.meshes_for(MODEL.rig()), model.scaled(100.0), StarterGraph::new(model, "model", "graph.ron")));
}

/// Whatever is exported has to read back.
pub fn export(bytes: &[u8]) -> bool {
    let loader = samples::loader(&[("model", bytes), ("graph.ron", br#"Graph(rig: "model", root: Rest)"#)]);
    loader.limits(limits()).export("graph.ron").map(|export| Model::from_bytes(&export.bytes).unwrap()).is_ok()
}

pub fn graph(bytes: &[u8]) -> bool {
    graph_on(&samples::GLB, bytes)
}

pub fn graph_on(body: &[u8], bytes: &[u8]) -> bool {
    let loader = samples::loader(&[("body.glb", body), ("graph.ron", bytes)]);
    let Ok(def) = loader.limits(limits()).load("graph.ron") else { return false };
    let character = play(Character::new(&def));
    let report = character.report();
    drop((report.to_string(), report.to_dot(), report.to_svg(), character.describe_plan()));
    true
}

pub fn avatar(bytes: &[u8]) -> bool {
    let Ok(model) = samples::loader(&[("own.ron", bytes)]).load_avatar(&MODEL, "own.ron") else { return false };
    let settings = ClipSettings::new().retarget(true).lock_feet(true);
    for (from, to) in [(&model, &*MODEL), (&MODEL, &model)] {
        drop(from.clip_for(to.rig(), "walk", &settings).map(|clip| play(Character::looping(&clip))));
    }
    true
}

pub fn recording(bytes: &[u8]) -> bool {
    let Ok(recording) = samples::loader(&[("run.json", bytes)]).load_recording("run.json", &DEF) else { return false };
    let mut replay = recording.replay();
    // An input that is refused is passed over.
    while replay.step().unwrap_or(true) {
        assert_finite(replay.character());
    }
    true
}

pub fn baked_map(bytes: &[u8]) -> bool {
    let Ok(map) = BakedMap::from_ktx2(bytes) else { return false };
    let meshes = MeshSet::new(MODEL.meshes(), SkinSettings::new());
    for clip in map.clips() {
        let mix = FrameMix::crossfade(clip.looped(12.3), clip.once(1e9), 0.5);
        map.check_mix(&mix).unwrap();
        assert!(map.positions(&meshes, mix).into_iter().flatten().all(|position| position.is_finite()));
    }
    drop(map.frames_of(&play(Character::new(&DEF))));
    assert_eq!(BakedMap::from_ktx2(&map.to_ktx2()).unwrap().texels(), map.texels());
    true
}
