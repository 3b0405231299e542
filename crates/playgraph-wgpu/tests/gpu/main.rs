//! Renders on whatever adapter there is, and compares what the vertex stage computes with the CPU's results.

mod crowds;
mod host;
mod promises;

use playgraph::glam::{Mat4, Quat, Vec3, Vec4};
use playgraph::{
    BakeSettings, BakedMap, Character, FrameMix, InfluenceLimit, JointMatrix, MapKind, Mesh, MeshSet, Model,
    RawChannel, RawJoint, RawMesh, RawMorph, Rig, SkinMethod, SkinSettings, SkinnedVertices, Skinner, Transform,
};
use playgraph_wgpu::{Batch, GpuModel, Instance, LivePose, Renderer, RendererSettings};

use host::{Host, SIDE, Seen, host};

const METHODS: [SkinMethod; 2] = [SkinMethod::Linear, SkinMethod::DualQuaternion];

fn mannequin() -> Model {
    Model::from_bytes(include_bytes!("../../../../assets/mannequin.glb")).unwrap()
}

fn posed(model: &Model, clip: &str, seconds: f64) -> Character {
    let mut character = Character::looping(&model.clip(clip).unwrap());
    character.step(seconds).unwrap();
    character
}

fn baked(model: &Model, settings: &BakeSettings) -> (MeshSet, BakedMap) {
    let set = MeshSet::new(model.meshes(), SkinSettings::new());
    let map = BakedMap::bake(&set, &["talk", "run", "death"].map(|name| model.clip(name).unwrap()), settings).unwrap();
    (set, map)
}

/// Positions and normals from the CPU.
fn skinned(set: &MeshSet, joints: &[JointMatrix], floats: &[f32]) -> [Vec<Vec3>; 2] {
    let [mut positions, mut normals] = [(); 2].map(|()| vec![Vec3::ZERO; set.vertex_count()]);
    for (mesh, part) in set.meshes().iter().zip(set.parts()) {
        let out =
            SkinnedVertices::new(&mut positions[part.vertices.clone()]).normals(&mut normals[part.vertices.clone()]);
        Skinner::new(mesh, set.settings()).skin(joints, floats, out).unwrap();
    }
    [positions, normals]
}

#[track_caller]
fn assert_near(seen: &[Seen], what: fn(&Seen) -> Vec3, wanted: &[Vec3], tolerance: f32) {
    assert_eq!(seen.len(), wanted.len());
    for (vertex, (got, wanted)) in seen.iter().map(what).zip(wanted).enumerate() {
        assert!(got.distance(*wanted) <= tolerance, "vertex {vertex}: {got} for {wanted}");
    }
}

#[test]
fn live_instances_match_the_cpu_with_their_own_transforms_and_tints() {
    let (Some(host), model) = (host(), mannequin()) else { return };
    let characters = [posed(&model, "talk", 0.7), posed(&model, "kick", 0.4), posed(&model, "roll", 0.5)];
    assert!(characters[0].floats().iter().any(|weight| *weight > 0.1));
    let place = |index: usize| {
        JointMatrix::from(Transform::new([index as f32, 0.0, 2.0], Quat::from_rotation_y(1.0), [1.5; 3]))
    };
    for method in METHODS {
        let set = MeshSet::new(model.meshes(), SkinSettings::new().method(method));
        let mut batch = Batch::new(&GpuModel::live(&host.device, &host.queue, &set).unwrap());
        for (index, character) in characters.iter().enumerate() {
            let instance =
                Instance::new(place(index)).tint([0.5, 1.0, index as f32 / 2.0, 1.0]).user([0, index as u32]);
            batch.push_character(instance, character, 1.0).unwrap();
        }
        for (index, (seen, character)) in host.vertices(&mut batch).iter().zip(&characters).enumerate() {
            let joints: Vec<_> = character.joint_matrices().iter().map(|joint| place(index) * *joint).collect();
            let [positions, normals] = skinned(&set, &joints, character.floats());
            assert_near(seen, |seen| seen.position, &positions, 2e-5);
            assert_near(seen, |seen| seen.normal, &normals, 2e-4);
            let color = Vec4::from(set.meshes()[0].color()) * Vec4::new(0.5, 1.0, index as f32 / 2.0, 1.0);
            assert!(seen[0].color.abs_diff_eq(color, 0.004) && seen[0].user == index as f32);
        }
    }
}

#[test]
fn many_influences_morphs_tangents_and_uneven_scale_match_the_cpu() {
    let Some(host) = host() else { return };
    let wave = |seed: usize| Vec3::from_array([1.3, 2.9, 7.1].map(|rate| (seed as f32 * rate + rate).sin()));
    let joints = (0..9).map(|_| RawJoint::new("", None, Transform::IDENTITY)).collect();
    let rig = Rig::new(joints, (0..6).map(|index| RawChannel::curve(format!("m{index}"), 0.0)).collect()).unwrap();
    let mut raw = RawMesh::default();
    raw.joints = rig.joints().collect();
    raw.positions = (0..300).map(wave).collect();
    raw.normals = (300..600).map(|seed| wave(seed).normalize()).collect();
    raw.tangents = (600..900).map(|seed| wave(seed).normalize().extend(-1.0).to_array()).collect();
    raw.influences = (0..300 * 6).map(|seed| ((seed * 7 % 9) as u16, wave(seed).x + 1.0)).collect();
    for channel in rig.channels() {
        let moves = |from: usize| {
            (0..300).map(|at| wave(at + from) * if at % 7 < channel.index() { 0.1 } else { 0.0 }).collect()
        };
        let mut morph = RawMorph::new(channel, moves(1));
        (morph.normals, morph.tangents) = (moves(2), moves(3));
        raw.morphs.push(morph);
    }
    let skin = Mesh::new(&rig, raw).unwrap();
    let prop =
        skin.attached_to(rig.joints().last().unwrap(), Transform::new([0.0; 3], Quat::IDENTITY, [-1.0, 1.0, 1.0]));
    let joint = |seed| {
        let rotation = Quat::from_scaled_axis(wave(seed + 50) * 0.5 + Vec3::new(2.2, -2.2, 0.0));
        JointMatrix::from(Transform::new(wave(seed), rotation, wave(seed + 20) * 0.3 + 1.0))
    };
    let (joints, floats): (Vec<_>, _) = ((0..9).map(joint).collect(), [0.3, -0.5, 0.0, 1.0, 0.7, 0.9]);
    for method in METHODS {
        for influences in [InfluenceLimit::One, InfluenceLimit::Two, InfluenceLimit::Four, InfluenceLimit::Unlimited] {
            let set = MeshSet::new([&prop, &skin], SkinSettings::new().method(method).influences(influences));
            let mut batch = Batch::new(&GpuModel::live(&host.device, &host.queue, &set).unwrap());
            batch.push_live(Instance::default(), LivePose::new(&joints, &floats)).unwrap();
            let (seen, [mut positions, normals]) =
                (host.vertices(&mut batch).remove(0), skinned(&set, &joints, &floats));
            assert_near(&seen, |seen| seen.position, &positions, 2e-5);
            assert_near(&seen, |seen| seen.normal, &normals, 2e-4);
            for (mesh, seen) in set.meshes().iter().zip(seen.chunks(300)) {
                let mut tangents = [[0.0; 4]; 300];
                let out = SkinnedVertices::new(&mut positions[..300]).tangents(&mut tangents);
                Skinner::new(mesh, set.settings()).skin(&joints, &floats, out).unwrap();
                assert!(seen.iter().zip(tangents).all(|(seen, wanted)| seen.tangent.abs_diff_eq(wanted.into(), 2e-4)));
            }
        }
    }
}

#[test]
fn both_kinds_of_map_match_the_cpu_tiled_or_not() {
    let (Some(host), model) = (host(), mannequin()) else { return };
    for (kind, side) in
        [(MapKind::Vertices, 8192), (MapKind::Vertices, 300), (MapKind::Joints, 8192), (MapKind::Joints, 32)]
    {
        let (set, map) = baked(&model, &BakeSettings::new(kind).max_texture_size(side));
        assert_eq!(map.layout().layers > 1 && map.layout().rows_per_frame > 1, side < 8192);
        let [talk, run, death] = map.clips() else { panic!("three were baked") };
        let mut four = FrameMix::crossfade(talk.looped(0.31), run.looped(0.2), 0.3);
        four.add(death.once(0.77), 0.5);
        four.add(run.looped(0.41), 0.1);
        let fade = FrameMix::crossfade(talk.looped(7.01), run.looped(0.599), 0.6);
        let mixes = [
            talk.looped(3.7).into(),
            run.once(0.3).into(),
            run.looped(0.59).into(),
            death.once(99.0).into(),
            fade,
            four,
        ];
        let mut batch = Batch::new(&GpuModel::baked(&host.device, &host.queue, &set, &map).unwrap());
        mixes.iter().for_each(|mix| batch.push_baked(Instance::default(), *mix).unwrap());
        let seen = host.vertices(&mut batch);
        for (seen, mix) in seen.iter().zip(mixes) {
            assert_near(seen, |seen| seen.position, &map.positions(&set, mix).unwrap(), 2e-5);
        }
        for (seen, character) in seen.iter().zip([posed(&model, "talk", 0.7), posed(&model, "run", 0.3)]) {
            let [positions, normals] = skinned(&set, character.joint_matrices(), character.floats());
            assert_near(seen, |seen| seen.position, &positions, 0.002);
            assert_near(seen, |seen| seen.normal, &normals, 0.002);
        }
    }
}

#[test]
fn maps_of_one_layer_play_on_gl_as_on_the_cpu() {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let descriptor = wgpu::InstanceDescriptor { backends: wgpu::Backends::GL, ..descriptor };
    let Some(host) = Host::on(descriptor, wgpu::Limits::downlevel_defaults().using_resolution(Default::default()))
    else {
        return host::skip("there is no GL adapter; Debian has libegl-mesa0");
    };
    let model = mannequin();
    for kind in [MapKind::Vertices, MapKind::Joints] {
        let ((set, map), runner) = (baked(&model, &BakeSettings::new(kind)), posed(&model, "run", 0.0));
        assert_eq!(map.layout().layers, 1);
        let mut batch = Batch::new(&GpuModel::baked(&host.device, &host.queue, &set, &map).unwrap());
        batch.push_baked(Instance::default(), map.clip("run").unwrap().looped(0.0)).unwrap();
        let [positions, _] = skinned(&set, runner.joint_matrices(), runner.floats());
        assert_near(&host.vertices(&mut batch)[0], |seen| seen.position, &positions, 2e-3);
    }
}

#[test]
fn a_live_share_moves_vertices_from_the_map_to_the_pose() {
    let (Some(host), model) = (host(), mannequin()) else { return };
    let (set, map) = baked(&model, &BakeSettings::new(MapKind::Vertices));
    let mut batch = Batch::new(&GpuModel::baked(&host.device, &host.queue, &set, &map).unwrap());
    // Its pose is left behind, so that the two tiers differ.
    let mut character = posed(&model, "run", 0.1);
    character.advance(0.3).unwrap();
    let [near, _] = skinned(&set, character.joint_matrices(), character.floats());
    let (far, shares) = (map.positions(&set, map.clip("run").unwrap().once(0.4)).unwrap(), [0.0, 0.25, 1.0]);
    shares.iter().for_each(|&share| batch.push_character(Instance::default(), &character, share).unwrap());
    for (seen, share) in host.vertices(&mut batch).iter().zip(shares) {
        let wanted: Vec<_> = far.iter().zip(&near).map(|(far, near)| far.lerp(*near, share)).collect();
        assert_near(seen, |seen| seen.position, &wanted, 2e-5);
    }
}

#[test]
fn one_draw_call_puts_every_instance_where_the_cpu_has_it() {
    let (Some(host), model) = (host(), mannequin()) else { return };
    let (set, map) = baked(&model, &BakeSettings::new(MapKind::Vertices));
    let gpu_model = GpuModel::baked(&host.device, &host.queue, &set, &map).unwrap();
    let mut settings = RendererSettings::new(wgpu::TextureFormat::Rgba8Unorm);
    settings.depth_stencil = None;
    let renderer = Renderer::new(&host.device, &settings);
    let to_clip = Mat4::from_translation(Vec3::new(0.0, -0.9, 0.5)) * Mat4::from_scale(Vec3::new(1.0, 1.0, -0.2));
    renderer.set_view(&host.queue, to_clip.to_cols_array(), Vec3::Z);
    let draw = |batch: &Batch| {
        let mut calls = 0;
        let [pixels] = host.render([wgpu::TextureFormat::Rgba8Unorm], |pass| calls = renderer.draw(pass, [batch]));
        (calls, pixels)
    };
    let (mut batch, character) = (Batch::new(&gpu_model), posed(&model, "run", 0.2));
    assert_eq!(draw(&batch), (0, vec![0; (4 * SIDE * SIDE) as usize]));
    let places = [(-0.5, 0.0, [1.0, 0.0, 0.0, 1.0]), (0.5, 1.0, [0.0, 1.0, 0.0, 1.0])];
    for (x, share, tint) in places {
        batch
            .push_character(Instance::new(Transform::from_translation([x, 0.0, 0.0])).tint(tint), &character, share)
            .unwrap();
    }
    batch.upload(&host.queue).unwrap();
    let (calls, pixels) = draw(&batch);
    assert_eq!(calls, 1);
    let [positions, _] = skinned(&set, character.joint_matrices(), character.floats());
    for (channel, (x, ..)) in places.into_iter().enumerate() {
        let extent = |points: Vec<Vec3>| {
            points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(*at), high.max(*at)])
        };
        let lit = (0..SIDE * SIDE).filter(|pixel| pixels[4 * *pixel as usize + channel] > 0);
        let drawn =
            extent(lit.map(|pixel| Vec3::new((pixel % SIDE) as f32 + 0.5, (pixel / SIDE) as f32 + 0.5, 0.0)).collect());
        let wanted = extent(positions.iter().map(|at| Vec3::new(at.x + x + 1.0, 1.9 - at.y, 0.0) * 64.0).collect());
        assert!(
            drawn[0].abs_diff_eq(wanted[0], 1.5) && drawn[1].abs_diff_eq(wanted[1], 1.5),
            "{drawn:?} for {wanted:?}"
        );
    }

    let mut triangles: Vec<_> = set.meshes().iter().map(Mesh::triangles).collect();
    triangles[1] = &[];
    let mut holed = Batch::new(&gpu_model.with_triangles(&triangles).unwrap());
    for batch in [&mut batch, &mut holed] {
        batch.clear();
        batch.push_character(Instance::default(), &character, 0.0).unwrap();
        batch.upload(&host.queue).unwrap();
    }
    let [by_parts] = host.render([wgpu::TextureFormat::Rgba8Unorm], |pass| {
        // An empty batch only sets the pipeline.
        renderer.draw(pass, [&Batch::new(&gpu_model)]);
        assert_eq!([0, 2, 3].map(|part| batch.draw_part(pass, 1, part)), [1, 1, 0]);
    });
    assert!(by_parts == draw(&holed).1 && by_parts != draw(&batch).1);
    let mut hidden = Batch::new(&gpu_model.with_triangles(&[[0u32; 0]; 3]).unwrap());
    hidden.push_character(Instance::default(), &character, 0.0).unwrap();
    hidden.upload(&host.queue).unwrap();
    assert_eq!(draw(&hidden).0, 0);
}

#[test]
fn mistakes_and_device_limits_are_errors_and_not_panics() {
    let (Some(_turn), model) = (host(), mannequin()) else { return };
    let limits =
        wgpu::Limits { max_texture_dimension_2d: 2048, max_storage_buffer_binding_size: 1 << 18, ..Default::default() };
    let Host { device, queue, .. } = Host::new(limits).unwrap();
    let refused = |result: playgraph::Result<()>, wanted: &str| {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    };
    let ((set, wide), (_, map)) = (
        baked(&model, &BakeSettings::new(MapKind::Vertices)),
        baked(&model, &BakeSettings::new(MapKind::Joints).frames_per_second(5.0)),
    );
    refused(GpuModel::baked(&device, &queue, &set, &wide).map(drop), "`max_texture_size` of 2048");
    refused(
        GpuModel::baked(&device, &queue, &MeshSet::new(&model.meshes()[1..], set.settings()), &map).map(drop),
        "other meshes",
    );
    refused(GpuModel::live(&device, &queue, &MeshSet::new([], set.settings())).map(drop), "no vertex");
    let mut live = Batch::new(&GpuModel::live(&device, &queue, &set).unwrap());
    refused(live.push_baked(Instance::default(), FrameMix::new()), "no baked map");

    let mut batch = Batch::new(&GpuModel::baked(&device, &queue, &set, &map).unwrap());
    refused(batch.model().with_triangles(&[[0, 1, 9999]; 3]).map(drop), "whole triangles");
    refused(batch.model().with_triangles(&[[0, 1, 2]]).map(drop), "1 lists of triangles for 3 meshes");
    refused(batch.push_baked(Instance::default(), wide.clips()[2].once(1.0)), "another map's");
    refused(batch.push_live(Instance::default(), LivePose::new(&[], &[])), "another rig");
    refused(batch.push_character(Instance::default(), &posed(&model, "walk", 0.1), 0.5), "no baked clip `walk`");
    refused(batch.push_character(Instance::default(), &posed(&model, "run", 0.1), f32::NAN), "from 0 to 1");
    assert!(batch.is_empty());
    for _ in 0..(1 << 18) / 112 {
        batch.push_baked(Instance::default(), FrameMix::new()).unwrap();
    }
    batch.upload(&queue).unwrap();
    batch.push_baked(Instance::default(), FrameMix::new()).unwrap();
    refused(batch.upload(&queue), "this device's buffers hold 262144");
}

#[test]
fn a_triangle_shows_from_behind_only_if_its_material_is_double_sided() {
    let Some(host) = host() else { return };
    let shows = |is_double_sided: bool| {
        let text = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "materials": [{"doubleSided": SIDES}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAA/AAAAAAAAgD8AAAA/AACAPwAAAAAAAAA/"}]}"#;
        let model = Model::from_bytes(text.replace("SIDES", &is_double_sided.to_string()).as_bytes()).unwrap();
        let set = MeshSet::new(model.meshes(), SkinSettings::new());
        let mut batch = Batch::new(&GpuModel::live(&host.device, &host.queue, &set).unwrap());
        batch.push_live(Instance::default(), LivePose::new(model.rig().rest_matrices(), &[])).unwrap();
        batch.upload(&host.queue).unwrap();
        let mut settings = RendererSettings::new(wgpu::TextureFormat::Rgba8Unorm);
        settings.depth_stencil = None;
        let renderer = Renderer::new(&host.device, &settings);
        renderer.set_view(&host.queue, Mat4::IDENTITY.to_cols_array(), Vec3::Z);
        let [pixels] = host.render([wgpu::TextureFormat::Rgba8Unorm], |pass| _ = renderer.draw(pass, [&batch]));
        pixels.iter().any(|&byte| byte > 0)
    };
    assert_eq!([false, true].map(shows), [false, true]);
}
