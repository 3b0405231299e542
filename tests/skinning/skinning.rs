//! CPU skinning and palettes, against the textbook formulas.

use playgraph::glam::{DQuat, DVec3, Mat3, Mat4};
use playgraph::{DualQuaternion, ErrorKind, InfluenceLimit, SimdLevel};

use super::*;

type Skinned = (Vec<Vec3>, Vec<Vec3>, Vec<[f32; 4]>);

fn everything(mesh: &Mesh, settings: SkinSettings, joints: &[JointMatrix], floats: &[f32], parallel: bool) -> Skinned {
    let (skinner, count) = (Skinner::new(mesh, settings), mesh.positions().len());
    let mut all = (vec![Vec3::NAN; count], vec![Vec3::NAN; count], vec![[f32::NAN; 4]; count]);
    let out = SkinnedVertices::new(&mut all.0).normals(&mut all.1).tangents(&mut all.2);
    if parallel { skinner.skin_parallel(joints, floats, out) } else { skinner.skin(joints, floats, out) }.unwrap();
    all
}

/// The textbook formulas for rigid joints, a vertex at a time, in 64 bits.
fn reference(mesh: &Mesh, settings: SkinSettings, joints: &[JointMatrix], floats: &[f32], vertex: usize) -> [Vec3; 3] {
    let mut rest = [mesh.positions()[vertex], mesh.normals()[vertex], Vec3::from_slice(&mesh.tangents()[vertex])];
    for (target, weight) in mesh.morphs().zip(floats) {
        rest[0] += target.positions[vertex] * weight;
        rest[1] += target.normals[vertex] * weight;
        rest[2] += target.tangents[vertex] * weight;
    }
    let (mut sum, zero) = ([DVec3::ZERO; 3], DQuat::from_array([0.0; 4]));
    let (mut real, mut dual, mut pivot) = (zero, zero, None);
    for (joint, weight) in mesh.influences(vertex, settings.influences) {
        let (matrix, weight) = (Mat4::from(joints[joint]).as_dmat4(), f64::from(weight));
        for (index, sum) in sum.iter_mut().enumerate() {
            *sum += (matrix * rest[index].as_dvec3().extend(f64::from(index == 0))).truncate() * weight;
        }
        let (_, rotation, translation) = matrix.to_scale_rotation_translation();
        let signed = rotation * weight * pivot.get_or_insert(rotation).dot(rotation).signum();
        real += signed;
        dual += DQuat::from_vec4(translation.extend(0.0) * 0.5) * signed;
    }
    if settings.method == SkinMethod::DualQuaternion {
        sum = rest.map(|vector| real.normalize() * vector.as_dvec3());
        sum[0] += (dual * real.conjugate()).xyz() * 2.0 / real.length_squared();
    }
    [sum[0].as_vec3(), sum[1].normalize().as_vec3(), sum[2].normalize().as_vec3()]
}

#[test]
fn every_method_and_limit_follows_its_formula() {
    let (rig, mut random) = (loose_rig(12, 5), Random::new(1));
    let (mesh, joints, floats) = (random.mesh(&rig, 1301, 7), random.pose(12, 0.0), [0.5, 0.0, -1.0, 2.0, 0.25]);
    for method in METHODS {
        for influences in [InfluenceLimit::One, InfluenceLimit::Two, InfluenceLimit::Four, InfluenceLimit::Unlimited] {
            let settings = SkinSettings::new().method(method).influences(influences);
            let (all, normals, tangents) = everything(&mesh, settings, &joints, &floats, false);
            for vertex in 0..all.len() {
                let got = [all[vertex], normals[vertex], Vec3::from_slice(&tangents[vertex])];
                let wanted = reference(&mesh, settings, &joints, &floats, vertex);
                assert!(furthest(&got, &wanted) < 1e-4, "{settings:?}, vertex {vertex}: {got:?} for {wanted:?}");
            }
            assert_eq!(positions(&mesh, settings, &joints, &floats), all, "asking for less changes no bit");
            let (mut again, mut plain_normals) = (all.clone(), all.clone());
            let out = SkinnedVertices::new(&mut again).normals(&mut plain_normals);
            Skinner::new(&mesh, settings).skin(&joints, &floats, out).unwrap();
            assert_eq!((again, plain_normals), (all, normals));
        }
    }
}

#[test]
fn simd_levels_and_threads_give_the_same_bits() {
    let (rig, mut random) = (loose_rig(9, 2), Random::new(2));
    let (mesh, joints) = (random.mesh(&rig, 20_003, 4), random.pose(9, 0.5));
    let pool = playgraph::rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for method in METHODS {
        let settings = SkinSettings::new().method(method);
        let wanted = everything(&mesh, settings, &joints, &[0.3, 0.7], false);
        for level in SimdLevel::available() {
            assert!(pool.install(|| everything(&mesh, settings.simd(level), &joints, &[0.3, 0.7], true)) == wanted);
        }
    }
}

#[test]
fn a_half_turn_collapses_only_under_plain_linear_blending() {
    let linear = limb::twisted(2, SkinMethod::Linear).unwrap();
    // The radius is |1 - 2w| along four fifths of the limb, whose square averages a third.
    assert!(linear.waist() < 1e-4 && (linear.volume() - (0.2 + 0.8 / 3.0)).abs() < 0.01, "{}", linear.volume());
    let dual = limb::twisted(2, SkinMethod::DualQuaternion).unwrap();
    assert!(dual.waist() > 0.9999 && (dual.volume() - 1.0).abs() < 0.01, "{}", dual.volume());
    let shared_out = limb::twisted(7, SkinMethod::Linear).unwrap();
    assert!((shared_out.waist() - 15f32.to_radians().cos()).abs() < 1e-3 && shared_out.volume() > 0.95);
    assert!(dual.normals.iter().zip(&dual.positions).all(|(n, at)| n.distance(at.with_x(0.0) / limb::RADIUS) < 1e-4));
}

#[test]
fn weights_that_sum_to_less_than_one_do_not_drag_a_far_character() {
    let mesh = mesh(&loose_rig(3, 0), &[[0.0, 1.0, 0.0]], &[(0, 0.49), (1, 0.39), (2, 0.1), (9999, 0.0)]);
    for influences in [InfluenceLimit::Two, InfluenceLimit::Unlimited] {
        for method in METHODS {
            let settings = SkinSettings::new().influences(influences).method(method);
            let got = positions(&mesh, settings, &[moved([1000.0, 0.0, 0.0]); 3], &[]);
            assert!(got[0].distance(Vec3::new(1000.0, 1.0, 0.0)) < 1e-3);
        }
    }
}

#[test]
fn the_heaviest_influences_are_kept_and_a_repeated_joint_counts_once() {
    let mesh = mesh(&loose_rig(3, 0), &[[0.0; 3]], &[(0, 0.125), (1, 0.375), (2, 0.25), (2, 0.25)]);
    assert_eq!(mesh.influences(0, InfluenceLimit::One).collect::<Vec<_>>(), [(2, 1.0)]);
    assert_eq!(mesh.influences(0, InfluenceLimit::Four).collect::<Vec<_>>(), [(2, 0.5), (1, 0.375), (0, 0.125)]);
    assert_eq!(mesh.influences(1, InfluenceLimit::Four).len(), 0);
}

#[test]
fn scaled_sheared_and_mirrored_joints_keep_normals_square_to_the_surface() {
    let (rig, mut random) = (loose_rig(1, 0), Random::new(3));
    let mesh = random.mesh(&rig, 20, 1);
    for round in 0..40 {
        let mirror = Transform::new([0.0; 3], Quat::IDENTITY, [if round % 2 == 0 { 1.0 } else { -100.0 }, 1.0, 1.0]);
        let joint = random.pose(1, 0.7)[0] * random.pose(1, 0.0)[0] * mirror.into();
        let linear = Mat3::from_mat4(joint.into());
        for method in METHODS {
            let (all, normals, tangents) = everything(&mesh, SkinSettings::new().method(method), &[joint], &[], false);
            for vertex in 0..20 {
                assert!(all[vertex].distance(joint.transform_point(mesh.positions()[vertex])) < 1e-3);
                let wanted = (linear.inverse().transpose() * mesh.normals()[vertex]).normalize();
                assert!(normals[vertex].distance(wanted) < 1e-3, "{method:?}: {} for {wanted}", normals[vertex]);
                assert_eq!(tangents[vertex][3], mesh.tangents()[vertex][3] * linear.determinant().signum());
            }
        }
    }
}

#[test]
fn a_joint_scaled_to_nothing_gives_no_nan() {
    let mesh = Random::new(4).mesh(&loose_rig(1, 0), 9, 1);
    let gone = Transform::new([1.0, 2.0, 3.0], Quat::IDENTITY, [0.0; 3]).into();
    for method in METHODS {
        let (all, normals, tangents) = everything(&mesh, SkinSettings::new().method(method), &[gone], &[], false);
        assert!(furthest(&all, &[Vec3::new(1.0, 2.0, 3.0); 9]) < 1e-6 && furthest(&normals, &[Vec3::ZERO; 9]) == 0.0);
        assert!(tangents.as_flattened().iter().all(|number| number.is_finite()));
    }
}

#[test]
fn a_palette_goes_into_unaligned_bytes_as_rows() {
    let joints = vec![
        RawJoint::new("a", None, Transform::IDENTITY),
        RawJoint::new("b", None, Transform::from_translation([0.0, 1.0, 0.0])),
    ];
    let skin = mesh(&Rig::new(joints, Vec::new()).unwrap(), &[[0.0; 3]], &[(1, 1.0)]).skin().clone();
    let (pose, mut bytes) = ([JointMatrix::IDENTITY, moved([2.0, 4.0, 0.0])], [7u8; 170]);
    assert_eq!(skin.write_palette::<JointMatrix>(&pose, &mut bytes[1..]).unwrap(), 96);
    let second: [f32; 12] = bytemuck::pod_read_unaligned(&bytes[49..97]);
    assert_eq!(second, [1.0, 0.0, 0.0, 2.0, 0.0, 1.0, 0.0, 3.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!((bytes[0], bytes[97]), (7, 7));
    assert_eq!(skin.write_palette::<DualQuaternion>(&pose, &mut bytes[1..]).unwrap(), 160);
    assert_eq!(bytemuck::pod_read_unaligned::<[f32; 8]>(&bytes[81..113]), [0.0, 0.0, 0.0, 1.0, 1.0, 1.5, 0.0, 0.0]);
    let error = skin.write_palette::<JointMatrix>(&pose, &mut bytes[..95]).unwrap_err();
    assert_eq!(error.to_string(), "the palette takes 96 bytes, and the buffer has 95");
    assert_eq!(skin.write_palette::<JointMatrix>(&pose[..1], &mut bytes).unwrap_err().kind(), ErrorKind::Handle);
}

#[test]
fn wrong_buffers_and_poses_are_refused() {
    let model = mannequin();
    let (skinner, joints) = (Skinner::new(&model.meshes()[0], SkinSettings::new()), model.rig().rest_matrices());
    let mut out = vec![Vec3::ZERO; skinner.vertex_count()];
    let mut tangents = vec![[0.0; 4]; out.len()];
    let message = |result: playgraph::Result<()>| result.unwrap_err().to_string();
    assert!(
        message(skinner.skin(joints, &[0.0; 3], SkinnedVertices::new(&mut out[1..]))).contains("buffer of positions")
    );
    assert!(
        message(skinner.skin(joints, &[0.0; 3], SkinnedVertices::new(&mut out).normals(&mut [])))
            .contains("of normals 0")
    );
    assert!(
        message(skinner.skin(joints, &[0.0; 3], SkinnedVertices::new(&mut out).tangents(&mut tangents)))
            .contains("no tangents")
    );
    assert!(message(skinner.skin(&joints[..3], &[0.0; 3], SkinnedVertices::new(&mut out))).contains("another rig"));
    assert!(message(skinner.skin(joints, &[], SkinnedVertices::new(&mut out))).starts_with("mesh `body`: "));
    assert!(out.iter().all(|position| *position == Vec3::ZERO));
}

#[test]
fn malformed_raw_meshes_are_refused() {
    let rig = loose_rig(2, 0);
    let refused = |change: &dyn Fn(&mut RawMesh), wanted: &str| {
        let mut raw = RawMesh::default();
        (raw.positions, raw.joints) = (vec![Vec3::ZERO; 2], rig.joints().collect());
        change(&mut raw);
        let message = Mesh::new(&rig, raw).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    };
    refused(&|raw| raw.normals = vec![Vec3::Y], "1 normals for 2 vertices");
    refused(&|raw| raw.positions[1].x = f32::NAN, "not finite");
    refused(&|raw| raw.triangles = vec![0, 1, 2], "uses vertex 2");
    refused(&|raw| raw.joints.clear(), "has 0 joints");
    refused(&|raw| raw.joints = loose_rig(3, 0).joints().collect(), "another rig");
    refused(&|raw| raw.influences = vec![(0, 1.0); 3], "not the same number");
    refused(&|raw| raw.influences = vec![(2, 1.0); 2], "follows joint 2");
    refused(&|raw| raw.influences = vec![(0, -1.0); 2], "weight -1");
    refused(&|raw| raw.inverse_binds = vec![JointMatrix::IDENTITY], "inverse bind");
    assert_eq!(mesh(&rig, &[], &[]).posed_positions(rig.rest_matrices(), &[]).unwrap(), []);
}
