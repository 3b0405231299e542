//! Meshes that are worn on another file's rig.

use playgraph::ErrorKind;

use super::*;

/// A rig of loose joints with these names, at the rest positions that `model` has for those that it knows.
fn rig_of(model: &Model, names: &[&str], channels: &[&str]) -> Rig {
    let rest = |name| model.rig().joint(name).map(|joint| model.rig().rest_matrices()[joint.index()].to_transform());
    let joints = names.iter().map(|&name| RawJoint::new(name, None, rest(name).unwrap_or_default()));
    Rig::new(joints.collect(), channels.iter().map(|&name| RawChannel::curve(name, 0.5)).collect()).unwrap()
}

#[test]
fn equipment_follows_joints_and_morphs_by_name_in_any_order() {
    let model = mannequin();
    let scarf = |rig: &Rig| {
        let mut raw = RawMesh::default();
        raw.positions = vec![Vec3::new(0.1, 1.5, 0.1), Vec3::new(0.0, 1.7, 0.1)];
        raw.joints = ["head", "chest"].map(|name| rig.joint(name).unwrap()).into();
        raw.joints.extend(rig.joint("tail").ok());
        raw.influences = vec![(0, 0.3), (1, 0.7), (0, 1.0), (1, 0.0)];
        raw.morphs = vec![RawMorph::new(rig.channel("smile").unwrap(), vec![Vec3::X; 2])];
        raw.morphs.extend(rig.channel("torn").map(|torn| RawMorph::new(torn, vec![Vec3::ZERO, Vec3::Z * 1e-5])));
        Mesh::new(rig, raw).unwrap()
    };
    let own = rig_of(&model, &["tail", "head", "chest"], &["torn", "smile"]);
    let character = posed(&model.clip("wave").unwrap(), 1.0);
    let (joints, floats) = (character.joint_matrices(), character.floats());
    assert!(floats[0] > 0.5, "the clip smiles");
    let worn = scarf(&own).bind_to(&own, model.rig()).unwrap().posed_positions(joints, floats).unwrap();
    assert!(furthest(&worn, &scarf(model.rig()).posed_positions(joints, floats).unwrap()) < 1e-4);
}

#[test]
fn a_whole_model_binds_to_its_rig_in_reverse_order() {
    let model = mannequin();
    let mut names: Vec<_> = model.rig().joints().map(|joint| model.rig().joint_name(joint)).collect();
    names.reverse();
    let character = posed(&model.clip("kick").unwrap(), 0.4);
    let reversed: Vec<_> = character.joint_matrices().iter().rev().copied().collect();
    for (worn, own) in model.meshes_for(&rig_of(&model, &names, &[])).unwrap().iter().zip(model.meshes()) {
        let wanted = own.posed_positions(character.joint_matrices(), &[0.0; 3]).unwrap();
        assert_eq!(worn.posed_positions(&reversed, &[]).unwrap(), wanted);
    }
}

#[test]
fn every_missing_joint_is_named() {
    let model = mannequin();
    let own = rig_of(&model, &["cape.1", "chest", "cape.2", "Head"], &[]);
    let bind = |influences: &[_]| mesh(&own, &[[0.0; 3]], influences).bind_to(&own, model.rig()).unwrap_err();
    let error = bind(&[(0, 0.2), (1, 0.3), (2, 0.5)]);
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert_eq!(error.to_string(), "mesh `test`: the rig lacks 2 joints: `cape.1`, `cape.2`");
    assert_eq!(bind(&[(3, 1.0)]).to_string(), "mesh `test`: no joint `Head`; did you mean `head`?");
    assert_eq!(model.meshes()[0].bind_to(&own, model.rig()).unwrap_err().kind(), ErrorKind::Handle);
}

#[test]
fn a_rigid_part_keeps_its_place_under_its_joint() {
    let model = mannequin();
    let node = |name: &str, parent, at: [f32; 3], is_bone| {
        let mut joint = RawJoint::new(name, parent, Transform::from_translation(at));
        joint.is_bone = is_bone;
        joint
    };
    let sword = |hand: &str, is_bone| {
        let joints = vec![node("blade", Some(1), [0.0, 0.0, 0.5], false), node(hand, None, [9.0; 3], is_bone)];
        let rig = Rig::new(joints, Vec::new()).unwrap();
        let part = mesh(&rig, &[[0.0, 0.1, 0.0]], &[]).attached_to(rig.joint("blade").unwrap(), Transform::IDENTITY);
        part.bind_to(&rig, model.rig())
    };
    let character = posed(&model.clip("cross").unwrap(), 0.3);
    let wanted = character.joint_matrix(model.rig().joint("hand.R").unwrap()).transform_point(Vec3::new(0.0, 0.1, 0.5));
    let held = sword("hand.R", true).unwrap();
    assert!(
        !held.is_skinned()
            && furthest(&held.posed_positions(character.joint_matrices(), &[]).unwrap(), &[wanted]) < 1e-6
    );
    assert!(sword("hand.r", true).unwrap_err().to_string().contains("did you mean `hand.R`"));
    assert!(sword("Scene", false).unwrap_err().to_string().contains("looked for `blade`, `Scene`"));
}
