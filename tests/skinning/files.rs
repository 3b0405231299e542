//! Third-party files, with their many influences, several skins, rigid parts and scaled armatures.

use playgraph::{BakeSettings, BakedMap, InfluenceLimit, MapKind, MeshBounds, MeshSet};

use super::*;

#[test]
fn real_characters_stay_in_bounds_and_bake_to_a_thousandth_of_their_size() {
    for (file, clip) in [
        ("humanoids/ual/AnimationLibrary_Godot_Standard.gltf", "Roll_RM"),
        ("humanoids/kaykit/Knight.glb", "Running_A"),
        ("humanoids/quaternius/CyberpunkCharacter.glb", "CharacterArmature|Run"),
        ("humanoids/kenney/platformer-character.glb", "walk"),
        ("khronos/CesiumMan.glb", "#0"),
        ("khronos/AnimatedMorphCube.glb", "#0"),
        ("formats/Fox-quantized.glb", "Run"),
    ] {
        let Some(model) = shared(file) else { return };
        let clip = model.clip(clip).unwrap();
        let character = posed(&clip, 0.3);
        let (joints, floats) = (character.joint_matrices(), character.floats());
        let [linear, dual] = METHODS.map(|method| {
            let settings = SkinSettings::new().method(method);
            let bounds = MeshBounds::new(&MeshSet::new(model.meshes(), settings)).of_pose(joints, floats).unwrap();
            let all: Vec<_> =
                model.meshes().iter().flat_map(|mesh| positions(mesh, settings, joints, floats)).collect();
            assert!(all.iter().all(|&at| bounds.contains(at)), "{file}");
            (all, 2.0 * bounds.half_size().max_element())
        });
        assert!(furthest(&linear.0, &dual.0) < 0.1 * linear.1, "{file}: the two methods differ only at the joints");
        for kind in [MapKind::Vertices, MapKind::Joints] {
            let set = MeshSet::new(model.meshes(), SkinSettings::new());
            let map = BakedMap::bake(&set, std::slice::from_ref(&clip), &BakeSettings::new(kind)).unwrap();
            assert!(map.error_at_frames() < 1e-3 * linear.1, "{file}: {}", map.error_at_frames());
        }
    }
}

#[test]
fn ten_influences_and_tangents_are_read() {
    let Some(quad) = shared("formats/quad_skin.glb") else { return };
    let counts = |limit| (0..4).map(|vertex| quad.meshes()[0].influences(vertex, limit).len()).max();
    assert!(counts(InfluenceLimit::Unlimited) > Some(8) && counts(InfluenceLimit::Four) == Some(4));
    let Some(cube) = shared("khronos/AnimatedMorphCube.glb") else { return };
    let (mesh, target) = (&cube.meshes()[0], cube.meshes()[0].morphs().nth(1).unwrap());
    assert_eq!([mesh.normals().len(), mesh.tangents().len(), target.normals.len(), target.tangents.len()], [24; 4]);
}

#[test]
fn a_file_without_normals_gets_them_from_its_triangles() {
    let Some(model) = shared("khronos/SimpleSkin.gltf") else { return };
    assert_eq!(model.meshes()[0].normals(), [Vec3::Z; 10]);
}

#[test]
fn one_files_knight_wears_on_another_rig_with_its_rigid_props() {
    let Some(model) = shared("humanoids/kaykit/Knight.glb") else { return };
    let bones: Vec<_> = model.rig().joints().filter(|&joint| model.rig().raw_joint(joint).is_bone).collect();
    let loose = bones.iter().map(|&joint| RawJoint::new(model.rig().joint_name(joint), None, Transform::IDENTITY));
    let worn = model.meshes_for(&Rig::new(loose.collect(), Vec::new()).unwrap()).unwrap();
    let character = posed(&model.clip("Cheer").unwrap(), 0.5);
    let joints: Vec<_> = bones.iter().map(|&joint| character.joint_matrix(joint)).collect();
    assert!(worn.iter().any(|mesh| !mesh.is_skinned()));
    for (worn, own) in worn.iter().zip(model.meshes()) {
        let wanted = own.posed_positions(character.joint_matrices(), &[]).unwrap();
        assert!(furthest(&worn.posed_positions(&joints, &[]).unwrap(), &wanted) < 1e-5, "{}", own.name());
    }
}
