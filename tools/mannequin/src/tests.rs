//! Facts about the character that the examples and docs rely on.

mod action;

use std::sync::LazyLock;

use glam::Vec3;
use serde_json::Value;

use crate::body::Body;
use crate::clips::{Clip, KEYS_PER_SECOND, bake_actions, bake_basics};
use crate::rig::*;
use crate::solve::HEEL;
use crate::{ACTION_ASSET, ASSET, glb};

static BODY: LazyLock<Body> = LazyLock::new(Body::build);
static CLIPS: LazyLock<Vec<Clip>> = LazyLock::new(|| bake_basics(&BODY));
static ACTIONS: LazyLock<Vec<Clip>> = LazyLock::new(|| bake_actions(&BODY));

fn every_clip() -> impl Iterator<Item = &'static Clip> {
    CLIPS.iter().chain(ACTIONS.iter())
}

fn poses(name: &str) -> &'static [Pose] {
    &every_clip().find(|clip| clip.name == name).unwrap().poses
}

fn last(name: &str) -> &'static Pose {
    poses(name).last().unwrap()
}

/// The furthest that any vertex moves between two poses, apart from root motion.
fn gap(a: &Pose, b: &Pose) -> f32 {
    let root = |pose: &Pose| pose.skin_transforms()[ROOT];
    let shift = root(b) * root(a).inverse();
    BODY.skin(a)
        .0
        .into_iter()
        .zip(BODY.skin(b).0)
        .map(|(a, b)| b.distance(shift.transform_point3(a)))
        .fold(0.0, f32::max)
}

/// The pose that a player shows halfway between two keys.
fn halfway(a: &Pose, b: &Pose) -> Pose {
    Pose {
        translations: std::array::from_fn(|i| a.translations[i].midpoint(b.translations[i])),
        rotations: std::array::from_fn(|i| a.rotations[i].lerp(b.rotations[i], 0.5)),
        morphs: Vec3::ZERO,
    }
}

fn heights(pose: &Pose) -> (f32, f32) {
    BODY.skin(pose).0.iter().fold((f32::MAX, f32::MIN), |(low, high), point| (low.min(point.y), high.max(point.y)))
}

/// Where the heel and the toes of a foot are.
fn sole(pose: &Pose, side: usize) -> [Vec3; 2] {
    let under = |joint| rest_position(on(side, joint)).with_y(0.0);
    let transforms = pose.skin_transforms();
    [(FOOT, under(FOOT) + HEEL), (TOE, under(TOE))].map(|(joint, at)| transforms[on(side, joint)].transform_point3(at))
}

fn chunks(bytes: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), &bytes[28 + length..])
}

fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(_), Value::Number(_)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-5,
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b)),
        (Value::Object(a), Value::Object(b)) => a.keys().eq(b.keys()) && a.iter().all(|(key, a)| alike(a, &b[key])),
        _ => a == b,
    }
}

#[test]
fn the_committed_files_are_what_the_generator_writes() {
    assert_fresh(ASSET, &CLIPS);
    assert_fresh(ACTION_ASSET, &ACTIONS);
}

fn assert_fresh(path: &str, clips: &[Clip]) {
    let stale = format!("{path} is stale; run `cargo run -p playgraph-mannequin`");
    let (committed, fresh) = (std::fs::read(path).unwrap(), glb::write(&BODY, clips));
    let ((old_document, old), (document, new)) = (chunks(&committed), chunks(&fresh));
    assert!(alike(&old_document, &document), "{stale}");
    // SIMD sums round differently from one processor to another, so floats get a tolerance.
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    for accessor in document["accessors"].as_array().unwrap().iter().filter(|accessor| accessor["byteOffset"] == 0) {
        let view = &document["bufferViews"][number(&accessor["bufferView"])];
        let [old, new] = [old, new].map(|bytes| &bytes[number(&view["byteOffset"])..][..number(&view["byteLength"])]);
        if accessor["componentType"] == glb::FLOAT {
            let float = |bytes: &[u8]| f32::from_le_bytes(bytes.try_into().unwrap());
            assert!(old.chunks(4).zip(new.chunks(4)).all(|(a, b)| (float(a) - float(b)).abs() < 2e-4), "{stale}");
        } else {
            assert!(old == new, "{stale}");
        }
    }
}

#[test]
fn the_file_is_small_and_the_figure_is_1_8_metres() {
    let bytes = glb::write(&BODY, &CLIPS);
    assert!(bytes.len() < 600_000, "{} bytes", bytes.len());
    let document = chunks(&bytes).0;
    let count = |primitive: &Value| {
        document["accessors"][primitive["attributes"]["POSITION"].as_u64().unwrap() as usize]["count"].as_u64().unwrap()
    };
    let vertices: u64 = document["meshes"][0]["primitives"].as_array().unwrap().iter().map(count).sum();
    assert!((1300..1750).contains(&vertices), "{vertices} vertices");
    let (low, high) = heights(&Pose::rest());
    assert!(low.abs() < 1e-4 && (high - 1.8).abs() < 1e-4, "{low} to {high}");
}

/// The preview draws both sides of a triangle, so its pictures would not show a part that is inside out.
#[test]
fn every_part_faces_outwards() {
    for joint in [HIPS, CHEST, HEAD, UPPER_ARM, FOREARM, HAND, THUMB, THIGH, SHIN, TOE] {
        for side in SIDES {
            let part = BODY.vertices.iter().filter(|vertex| vertex.joints[0] == on(side, joint));
            let front = part.max_by(|a, b| a.position.z.total_cmp(&b.position.z)).unwrap();
            assert!(front.normal.z > 0.0, "{}", name(on(side, joint)));
        }
    }
}

#[test]
fn loops_close_and_one_shots_meet_their_neighbours() {
    for clip in CLIPS.iter().filter(|clip| clip.looping) {
        assert!(gap(&clip.poses[0], last(clip.name)) < 1e-4, "{}", clip.name);
    }
    let idle = &poses("idle")[0];
    for name in ["jump", "wave", "punch", "cross", "kick", "hit", "death", "roll"] {
        assert!(gap(idle, &poses(name)[0]) < 1e-4, "start of {name}");
    }
    for name in ["land", "wave", "punch", "cross", "kick", "hit", "roll"] {
        assert!(gap(idle, last(name)) < 1e-4, "end of {name}");
    }
    assert!(gap(last("jump"), &poses("fall")[0]) < 1e-4);
}

#[test]
fn nothing_goes_through_the_floor_at_or_between_keys() {
    for clip in every_clip() {
        for (key, pair) in clip.poses.windows(2).enumerate() {
            let between = halfway(&pair[0], &pair[1]);
            let (at, between) = (heights(&pair[1]).0, heights(&between).0);
            assert!(at > -0.005 && between > -0.015, "{} after key {key}: {between}, then {at}", clip.name);
        }
    }
}

#[test]
fn no_joint_jumps_between_keys() {
    for clip in every_clip() {
        for (key, pair) in clip.poses.windows(2).enumerate() {
            for joint in 0..JOINTS {
                let degrees = pair[0].rotations[joint].angle_between(pair[1].rotations[joint]).to_degrees();
                assert!(degrees < 65.0, "{} after key {key}: {} turns {degrees}", clip.name, name(joint));
            }
        }
    }
}

#[test]
fn feet_land_on_the_beat_and_move_with_the_ground() {
    let gaits = [
        ("walk", 30, Vec3::Z * 1.5),
        ("run", 18, Vec3::Z * 3.5),
        ("walk_back", 30, Vec3::Z * -1.2),
        ("strafe_left", 30, Vec3::X * 1.2),
        ("strafe_right", 30, Vec3::X * -1.2),
        ("crouch_walk", 30, Vec3::Z),
    ];
    let down = |point: Vec3| point.y < 0.001;
    for (name, keys, velocity) in gaits {
        assert_eq!(poses(name).len(), keys + 1);
        for side in SIDES {
            let sole = |key: usize| sole(&poses(name)[(key + side * keys / 2) % keys], side);
            assert!(!sole(keys - 1).into_iter().any(down), "{name} lands early");
            for key in 0..keys / 3 {
                let mut planted = sole(key).into_iter().zip(sole(key + 1)).filter(|&(a, b)| down(a) && down(b));
                let (from, to) = planted.next().unwrap_or_else(|| panic!("{name} is off the ground at key {key}"));
                let slip = (to - from + velocity / KEYS_PER_SECOND).length();
                assert!(slip < 0.002, "{name} slips {slip} at key {key}");
            }
        }
    }
}

#[test]
fn standing_clips_keep_their_toes_planted() {
    for name in ["idle", "talk", "crouch_idle", "land", "wave", "aim"] {
        for side in SIDES {
            let toe = |pose: &Pose| pose.model_position(on(side, TOE));
            assert!(poses(name).iter().all(|pose| toe(pose).distance(toe(&poses(name)[0])) < 0.002), "{name}");
        }
    }
}

#[test]
fn attacks_reach_furthest_when_they_connect() {
    for (name, joint, key) in [("punch", HAND, 6), ("cross", on(RIGHT, HAND), 9), ("kick", on(RIGHT, FOOT), 12)] {
        let reach = |pose: &Pose| pose.model_position(joint).z;
        assert!(poses(name).iter().all(|pose| reach(pose) <= reach(&poses(name)[key]) + 0.005), "{name}");
    }
}

#[test]
fn only_the_roll_moves_the_root_and_nothing_turns_it() {
    for clip in CLIPS.iter() {
        let metres = if clip.name == "roll" { 2.5 } else { 0.0 };
        assert!(last(clip.name).translations[ROOT].abs_diff_eq(Vec3::Z * metres, 1e-5), "{}", clip.name);
        assert!(clip.poses.is_sorted_by(|a, b| a.translations[ROOT].z <= b.translations[ROOT].z));
        assert!(clip.poses.iter().all(|pose| pose.rotations[ROOT] == glam::Quat::IDENTITY));
    }
}

#[test]
fn death_ends_flat_on_the_ground() {
    let (low, high) = heights(last("death"));
    assert!(low < 0.005 && high < 0.35, "{low} to {high}");
}

#[test]
fn the_aim_rises_four_degrees_a_key() {
    for (key, pose) in poses("aim").iter().enumerate() {
        let between = |joint| pose.model_position(joint).midpoint(pose.model_position(on(RIGHT, joint)));
        let line = between(HAND) - between(UPPER_ARM);
        assert!((line.y.atan2(line.z).to_degrees() - (4.0 * key as f32 - 60.0)).abs() < 0.1, "key {key}");
    }
}
