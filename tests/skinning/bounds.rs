//! Bounds hold every vertex, and not much more.

use playgraph::{Aabb, ClipSettings, MeshBounds, MeshSet, RawClip, RawTrack, Target};

use super::*;

#[test]
fn bounds_hold_every_vertex_of_any_pose() {
    let (rig, mut random) = (loose_rig(6, 2), Random::new(5));
    for round in 0..300 {
        // Few vertices leave the boxes tight, so that a bulge would show.
        let mesh = random.mesh(&rig, 1 + round % 5, 1 + round % 6);
        let (joints, floats) = (random.pose(6, (round % 3) as f32), [random.number() * 3.0, random.number()]);
        for method in METHODS {
            let settings = SkinSettings::new().method(method);
            let bounds = MeshBounds::new(&MeshSet::new([&mesh], settings)).of_pose(&joints, &floats).unwrap();
            assert!(
                positions(&mesh, settings, &joints, &floats).iter().all(|&at| bounds.contains(at)),
                "{round} {method:?}"
            );
        }
    }
}

#[test]
fn bounds_follow_a_joint_that_travels() {
    let rig = loose_rig(1, 0);
    let set = MeshSet::new([&mesh(&rig, &[[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0]], &[(0, 1.0); 2])], SkinSettings::new());
    let track = RawTrack::linear(Target::Translation(0), [(0.0, [0.0; 3]), (1.0, [10.0, 0.0, 0.0])]);
    let clip = Clip::new(&rig, &RawClip::new("slide", vec![track]), &ClipSettings::new()).unwrap();
    let half = MeshBounds::new(&set).of_pose(posed(&clip, 0.5).joint_matrices(), &[]).unwrap();
    assert!((half.min.x - 4.5).abs() < 1e-3 && (half.max.x - 5.5).abs() < 1e-3, "{half:?}");
    let whole = MeshBounds::new(&set).of_clip(&clip).unwrap();
    assert!((-0.53..=-0.5).contains(&whole.min.x) && (10.5..=10.53).contains(&whole.max.x), "{whole:?}");
}

#[test]
fn the_mannequins_bounds_hold_it_closely_through_every_clip() {
    let model = mannequin();
    for (method, slack) in METHODS.into_iter().zip([0.25, 0.6]) {
        let settings = SkinSettings::new().method(method);
        let bounds = MeshBounds::new(&MeshSet::new(model.meshes(), settings));
        for raw in model.raw_clips() {
            let clip = model.clip(&raw.name).unwrap();
            let whole = bounds.of_clip(&clip).unwrap();
            for step in 0..13 {
                let character = posed(&clip, clip.seconds() * f64::from(step) / 13.0);
                let (joints, floats) = (character.joint_matrices(), character.floats());
                let all = model.meshes().iter().flat_map(|mesh| positions(mesh, settings, joints, floats));
                let exact = all.fold(Aabb::EMPTY, |all, at| all.union(Aabb { min: at, max: at }));
                let now = bounds.of_pose(joints, floats).unwrap();
                assert!(now.union(exact) == now && whole.union(exact) == whole, "{}", raw.name);
                let spare = (now.max - exact.max).max(exact.min - now.min).max_element();
                assert!(spare < slack, "{} {method:?}: {spare}", raw.name);
            }
        }
    }
}

#[test]
fn no_mesh_has_empty_bounds_and_another_rigs_pose_is_refused() {
    let model = mannequin();
    let none = MeshBounds::new(&MeshSet::new([], SkinSettings::new()));
    assert!(
        none.of_pose(&[], &[]).unwrap().is_empty() && none.of_clip(&model.clip("walk").unwrap()).unwrap().is_empty()
    );
    assert!(MeshBounds::new(&MeshSet::new(model.meshes(), SkinSettings::new())).of_pose(&[], &[0.0; 3]).is_err());
}
