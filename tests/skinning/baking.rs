//! Baked maps: their accuracy, their files, and handing over to a live pose.

use playgraph::{
    BakeSettings, BakedMap, ClipSettings, ErrorKind, FrameMix, GraphDef, Handover, LayerDef, MapKind, MeshSet, NodeDef,
    RawClip, RawTrack, Target,
};
use serde_json::Value;

use super::*;

const KINDS: [MapKind; 2] = [MapKind::Vertices, MapKind::Joints];

fn baked(names: &[&str], settings: &BakeSettings) -> (Model, MeshSet, BakedMap) {
    let model = mannequin();
    let set = MeshSet::new(model.meshes(), SkinSettings::new());
    let clips: Vec<_> = names.iter().map(|name| model.clip(name).unwrap()).collect();
    let map = BakedMap::bake(&set, &clips, settings).unwrap();
    (model, set, map)
}

fn live(model: &Model, character: &Character) -> Vec<Vec3> {
    let each = model.meshes().iter().map(|mesh| mesh.posed_positions(character.joint_matrices(), character.floats()));
    each.flat_map(Result::unwrap).collect()
}

/// One vertex that goes through these x, a second apart.
fn slide(rig: &Rig, name: &str, stops: &[f32]) -> Clip {
    let keys = stops.iter().enumerate().map(|(second, &x)| (second as f32, [x, 0.0, 0.0]));
    Clip::new(rig, &RawClip::new(name, vec![RawTrack::linear(Target::Translation(0), keys)]), &ClipSettings::new())
        .unwrap()
}

#[test]
fn every_mannequin_clip_is_within_two_millimetres_of_live_and_the_report_is_true() {
    let names: Vec<_> = mannequin().raw_clips().iter().map(|raw| raw.name.clone()).collect();
    let sizes = KINDS.map(|kind| {
        let (model, set, map) = baked(&names.iter().map(String::as_str).collect::<Vec<_>>(), &BakeSettings::new(kind));
        for entry in map.clips() {
            let (clip, mut worst) = (model.clip(&entry.name).unwrap(), [0.0f32; 2]);
            assert_eq!(entry.frames, (clip.seconds() * 30.0).round() as u32 + 1);
            let graph = GraphDef::builder(model.rig()).build(NodeDef::once(&clip)).unwrap();
            for half in 0..2 * entry.frames - 1 {
                let (seconds, mut character) = (f64::from(half) / 60.0, Character::new(&graph));
                character.step(seconds).unwrap();
                let played = map.positions(&set, entry.once(seconds)).unwrap();
                worst[half as usize % 2] = worst[half as usize % 2].max(furthest(&played, &live(&model, &character)));
            }
            assert!(worst[0] < 0.002, "{kind:?} {}: {worst:?}", entry.name);
            assert!(
                (worst[0] - entry.error_at_frames).abs() < 1e-5 && (worst[1] - entry.error_between_frames).abs() < 1e-5
            );
        }
        assert!(map.clip("walk").unwrap().seamless && !map.clip("death").unwrap().seamless);
        map.texels().len()
    });
    assert!(sizes[0] > 15 * sizes[1], "{sizes:?}");
}

#[test]
fn a_loop_turns_back_to_its_own_start_and_never_into_the_next_clip() {
    let rig = loose_rig(1, 0);
    let set = MeshSet::new([&mesh(&rig, &[[0.0; 3]], &[])], SkinSettings::new());
    let clips = [
        slide(&rig, "open", &[0.0, 1.0, 2.0, 3.0]),
        slide(&rig, "far", &[100.0, 101.0]),
        slide(&rig, "closed", &[0.0, 3.0, 0.0]),
        slide(&rig, "pose", &[7.0]),
    ];
    for kind in KINDS {
        let settings = BakeSettings::new(kind).frames_per_second(1.0).close_loop("open").close_loop("closed");
        let map = BakedMap::bake(&set, &clips, &settings).unwrap();
        let near = |frame: playgraph::BakedFrame, x: f32| {
            let got = map.positions(&set, frame).unwrap()[0].x;
            assert!((got - x).abs() < 0.02, "{kind:?}: {got} for {x}");
        };
        let [open, far, closed, pose] = map.clips() else { panic!("four were baked") };
        assert_eq!([open.frames, far.frames, closed.frames, pose.frames], [5, 2, 3, 1]);
        near(open.looped(3.5), 1.5);
        near(open.looped(-0.5), 1.5);
        near(open.looped(4e6 + 1.0), 1.0);
        near(open.once(3.5), 3.0);
        near(far.once(-5.0), 100.0);
        near(far.once(1e300), 101.0);
        near(far.looped(1.0 - 1e-12), 101.0);
        near(closed.looped(1.5), 1.5);
        for seconds in [0.0, 0.5, f64::NAN, f64::INFINITY] {
            near(pose.looped(seconds), 7.0);
            near(pose.once(seconds), 7.0);
        }
    }
}

#[test]
fn a_mix_keeps_its_four_heaviest() {
    let (_, _, map) = baked(&["walk"], &BakeSettings::new(MapKind::Joints));
    let mut mix = FrameMix::new();
    for (index, weight) in [1.0, 8.0, f32::NAN, 0.5, 4.0, -3.0, 3.0].into_iter().enumerate() {
        mix.add(map.clips()[0].once(index as f64 / 30.0), weight);
    }
    assert_eq!((mix.frames().map(|frame| frame.index()), mix.weights()), ([1, 4, 6, 0], [0.5, 0.25, 0.1875, 0.0625]));
}

/// Reads the file by `docs/baked-maps.md` alone, as another engine would.
#[test]
fn a_tiled_file_is_laid_out_as_documented() {
    let (model, set, map) = baked(&["idle", "run"], &BakeSettings::new(MapKind::Vertices).max_texture_size(200));
    let bytes = map.to_ktx2();
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let (width, height, layers, start) = (word(20), word(24), word(32), word(80));
    assert!(word(12) == 97 && width <= 200 && height <= 200 && layers > 1 && start % 8 == 0);
    assert_eq!(start + width * height * layers * 8, bytes.len());
    let pairs = String::from_utf8_lossy(&bytes[word(56)..][..word(60)]);
    let json: Value =
        serde_json::from_str(pairs.split("playgraph.bake\0").nth(1).unwrap().split('\0').next().unwrap()).unwrap();
    let number = |pointer: &str| json.pointer(pointer).unwrap().as_u64().unwrap() as usize;
    let corner = |name: &str| Vec3::from(serde_json::from_value::<[f32; 3]>(json[name].clone()).unwrap());
    let (rows, per_layer) = (number("/layout/rows_per_frame"), number("/layout/frames_per_layer"));
    let frame = number("/clips/1/first_frame") + 9;
    let texel = |column: usize| {
        let (x, y, layer) = (column % width, frame % per_layer * rows + column / width, frame / per_layer);
        let at = start + ((layer * height + y) * width + x) * 8;
        Vec3::from_array([0, 2, 4].map(|i| half::f16::from_le_bytes([bytes[at + i], bytes[at + i + 1]]).to_f32()))
    };
    let (min, max, count) = (corner("bounds_min"), corner("bounds_max"), set.vertex_count());
    let decoded: Vec<_> = (0..count).map(|vertex| (min + max) / 2.0 + texel(vertex) * (max - min) / 2.0).collect();
    let character = posed(&model.clip("run").unwrap(), 0.3);
    assert!(number("/version") == 1 && rows > 1 && furthest(&decoded, &live(&model, &character)) < 0.002);
    let first = &model.meshes()[0];
    let (mut scratch, mut normals) = (first.positions().to_vec(), first.normals().to_vec());
    let out = SkinnedVertices::new(&mut scratch).normals(&mut normals);
    Skinner::new(first, SkinSettings::new()).skin(character.joint_matrices(), character.floats(), out).unwrap();
    assert!(furthest(&(0..normals.len()).map(|vertex| texel(count + vertex)).collect::<Vec<_>>(), &normals) < 1e-3);
}

#[test]
fn files_round_trip_and_are_replaced_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.ktx2");
    for kind in KINDS {
        let (_, set, map) = baked(&["talk", "run"], &BakeSettings::new(kind));
        let before = std::fs::read(&path).ok().zip(std::fs::File::open(&path).ok());
        map.save(&path).unwrap();
        if let Some((old, still_open)) = before {
            assert_eq!(still_open.metadata().unwrap().len(), old.len() as u64, "the old file was never written to");
        }
        let loaded = BakedMap::load(&path).unwrap();
        loaded.check_fits(&set).unwrap();
        assert!(loaded.clips() == map.clips() && loaded.to_ktx2() == map.to_ktx2());
        let pool = playgraph::rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert!(pool.install(|| baked(&["talk", "run"], &BakeSettings::new(kind)).2.to_ktx2()) == map.to_ktx2());
        for wrong in [folder.path(), &folder.path().join("missing/map.ktx2")] {
            assert_eq!(map.save(wrong).unwrap_err().kind(), ErrorKind::Io);
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn damaged_files_are_refused_or_play_safely() {
    let (_, set, map) = baked(&["run"], &BakeSettings::new(MapKind::Joints).frames_per_second(2.0));
    let bytes = map.to_ktx2();
    assert!((0..bytes.len()).all(|length| BakedMap::from_ktx2(&bytes[..length]).is_err()));
    for at in 0..bytes.len() - map.texels().len() {
        for byte in [0, b'0', b'9', 0xff] {
            let mut changed = bytes.clone();
            changed[at] = byte;
            let Ok(map) = BakedMap::from_ktx2(&changed) else { continue };
            if let Ok(played) = map.positions(&set, map.clips()[0].looped(0.59)) {
                assert_eq!(played.len(), set.vertex_count());
            }
        }
    }
    let mut newer = bytes.clone();
    newer[bytes.windows(9).position(|text| text == b"\"version\"").unwrap() + 10] = b'2';
    assert!(BakedMap::from_ktx2(&newer).unwrap_err().to_string().contains("version 2, and this build reads 1"));
}

#[test]
fn bad_requests_are_refused() {
    let settings = BakeSettings::new(MapKind::Vertices);
    let (model, set, map) = baked(&["run"], &settings);
    let (walk, rig) = (model.clip("walk").unwrap(), loose_rig(1, 0));
    let refused = |clips: &[Clip], settings: BakeSettings, wanted: &str| {
        let message = BakedMap::bake(&set, clips, &settings).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    };
    let (one, other) = ([walk.clone()], slide(&rig, "other", &[0.0]));
    refused(&[], settings.clone(), "no clip to bake");
    refused(&[walk.clone(), walk.clone()], settings.clone(), "named `walk`");
    refused(&[walk, other.clone()], settings.clone(), "another rig");
    refused(&[other], settings.clone(), "another rig");
    refused(&one, settings.clone().frames_per_second(f64::NAN), "the frame rate");
    refused(&one, settings.clone().max_texture_size(16), "do not fit a texture of 16 by 16");
    refused(&one, settings.clone().max_texture_size(64).frames_per_second(1000.0), "layers");
    refused(&one, settings.clone().close_loop("wlak"), "did you mean `walk`");
    refused(&[slide(&rig, "long", &[0.0; 3700])], settings, "the limit is 3600 s");
    let fewer = MeshSet::new(&model.meshes()[1..], SkinSettings::new());
    assert!(map.check_fits(&fewer).unwrap_err().to_string().contains("bake it again"));
    let (_, _, longer) = baked(&["idle"], &BakeSettings::new(MapKind::Joints));
    assert!(map.positions(&set, longer.clips()[0].once(2.0)).is_err());
}

#[test]
fn a_far_character_plays_its_graph_from_the_map_and_comes_near_without_a_pop() {
    let (model, set, map) = baked(&["walk", "run"], &BakeSettings::new(MapKind::Vertices));
    let builder = || GraphDef::builder(model.rig()).clips_of(&model).mask("arm", [("shoulder.R", 1.0)]);
    let blend = NodeDef::blend_1d(0.25, [(0.0, NodeDef::looping("walk")), (1.0, NodeDef::looping("run"))]);
    // The map has no waving arm, so the two tiers are far apart.
    let layers = [LayerDef::new(blend), LayerDef::new(NodeDef::scrub("wave", 0.5)).mask("arm")];
    let mut character = Character::new(&builder().build(NodeDef::layers(layers)).unwrap());
    let mut handover = Handover::default();
    let mut show = |character: &mut Character, near| {
        handover.set_live(near);
        handover.update(character, 1.0 / 60.0).unwrap();
        character.step(0.0).unwrap();
        let (share, far) = (handover.live_share(), map.positions(&set, map.frames_of(character).unwrap()).unwrap());
        assert_eq!(character.was_posed(), share > 0.0);
        far.iter().zip(live(&model, character)).map(|(far, near)| far.lerp(near, share)).collect::<Vec<_>>()
    };
    character.advance(0.2).unwrap();
    assert_eq!(map.frames_of(&character).unwrap().weights(), [0.75, 0.25, 0.0, 0.0]);
    let frames: Vec<_> = (0..40).map(|frame| show(&mut character, (1..20).contains(&frame))).collect();
    let apart = furthest(&frames[0], &frames[19]);
    assert!(apart > 0.5 && furthest(&frames[19], &live(&model, &character)) < 1e-6 && frames[39] == frames[0]);
    assert!(frames.windows(2).all(|pair| furthest(&pair[0], &pair[1]) < 0.101 * apart));

    let alone = posed(&model.clip("run").unwrap(), 1.0);
    assert!(furthest(&map.positions(&set, map.frames_of(&alone).unwrap()).unwrap(), &live(&model, &alone)) < 0.002);
    let error = map.frames_of(&posed(&model.clip("walk_back").unwrap(), 0.1)).unwrap_err();
    assert!(error.to_string().starts_with("no baked clip `walk_back`"));
    let cut = model.clip_for(model.rig(), "walk", &ClipSettings::new().range(0.0, 0.5)).unwrap();
    assert!(map.frames_of(&posed(&cut, 0.1)).unwrap_err().to_string().contains("bake it again"));
}
