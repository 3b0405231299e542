//! Facts about the clips of `action.glb` that graphs and games rely on.

use glam::{Vec3, vec3};

use super::{ACTIONS, BODY, CLIPS, chunks, gap, halfway, heights, last, poses, sole};
use crate::clips::KEYS_PER_SECOND;
use crate::glb;
use crate::math::about;
use crate::rig::*;

fn path(name: &str) -> Vec<Vec3> {
    poses(name).iter().map(|pose| pose.translations[ROOT]).collect()
}

/// The root's speed along +Z after each key.
fn speeds(name: &str) -> Vec<f32> {
    path(name).windows(2).map(|pair| (pair[1].z - pair[0].z) * KEYS_PER_SECOND).collect()
}

/// The keys at which no part of the body is on the ground.
fn airborne(name: &str) -> Vec<usize> {
    (0..poses(name).len()).filter(|&key| heights(&poses(name)[key]).0 > 0.002).collect()
}

#[test]
fn the_file_is_small_and_has_the_mannequins_skeleton() {
    let (action, basic) = (glb::write(&BODY, &ACTIONS), glb::write(&BODY, &CLIPS));
    assert!(action.len() < 400_000, "{} bytes", action.len());
    for part in ["nodes", "skins"] {
        assert_eq!(chunks(&action).0[part], chunks(&basic).0[part]);
    }
}

#[test]
fn ends_meet_their_neighbours() {
    let ends = [
        ("start", Some("idle"), "walk"),
        ("stop", Some("walk"), "idle"),
        ("pivot", Some("walk"), "walk"),
        ("turn_left", Some("idle"), "idle"),
        ("turn_right", Some("idle"), "idle"),
        ("vault", Some("walk"), "idle"),
        ("lunge", Some("idle"), "idle"),
        ("get_up_back", None, "idle"),
        ("get_up_front", None, "idle"),
    ];
    assert_eq!(ends.len(), ACTIONS.len());
    for (name, before, after) in ends {
        assert!(before.is_none_or(|before| gap(&poses(before)[0], &poses(name)[0]) < 1e-4), "start of {name}");
        assert!(gap(&poses(after)[0], last(name)) < 1e-4, "end of {name}");
    }
}

#[test]
fn planted_feet_do_not_slip() {
    let down = |point: Vec3| point.y < 0.001;
    for clip in ACTIONS.iter() {
        let flight = if ["vault", "lunge"].contains(&clip.name) { airborne(clip.name) } else { Vec::new() };
        for (key, pair) in clip.poses.windows(2).enumerate() {
            let points = SIDES.into_iter().flat_map(|side| sole(&pair[0], side).into_iter().zip(sole(&pair[1], side)));
            let planted = points.filter(|&(from, to)| down(from) && down(to));
            let slip = planted.map(|(from, to)| from.distance(to)).reduce(f32::max);
            assert!(slip.is_none_or(|slip| slip < 0.002), "{} slips {slip:?} after key {key}", clip.name);
            // A foot that hovered would escape the check above.
            let seated = clip.name == "get_up_back" && key < 18;
            let excused = seated || flight.contains(&key) || flight.contains(&(key + 1));
            assert!(slip.is_some() || excused, "{} has no foot planted after key {key}", clip.name);
        }
    }
}

#[test]
fn roots_go_from_the_origin_to_their_marks() {
    let marks = [
        ("start", 30, 0.85, 0.0),
        ("stop", 39, 0.85, 0.0),
        ("pivot", 39, -0.27, 180.0),
        ("turn_left", 27, 0.0, 90.0),
        ("turn_right", 27, 0.0, -90.0),
        ("vault", 48, 2.3, 0.0),
        ("lunge", 39, 1.5, 0.0),
        ("get_up_back", 57, 0.0, 0.0),
        ("get_up_front", 60, 0.0, 0.0),
    ];
    assert_eq!(marks.len(), ACTIONS.len());
    for (name, keys, metres, degrees) in marks {
        let path = path(name);
        assert_eq!(path.len(), keys + 1, "{name}");
        assert!(path[0] == Vec3::ZERO && path[keys].abs_diff_eq(Vec3::Z * metres, 1e-5), "{name}");
        assert!(path.iter().all(|at| at.x == 0.0 && (at.y == 0.0 || name == "vault")), "{name}");
        assert!(name == "pivot" || path.is_sorted_by(|a, b| a.z <= b.z), "{name}");

        let turns: Vec<_> = poses(name).iter().map(|pose| pose.rotations[ROOT]).collect();
        assert!(turns[0] == glam::Quat::IDENTITY && turns[keys].abs_diff_eq(about(Vec3::Y, degrees), 1e-5), "{name}");
        assert!(turns.iter().all(|turn| turn.x == 0.0 && turn.z == 0.0 && turn.y * degrees >= 0.0), "{name}");
        assert!(turns.is_sorted_by(|a, b| a.w >= b.w), "{name}");
    }
}

#[test]
fn roots_join_the_walk_at_its_speed() {
    for name in ["stop", "pivot", "vault"] {
        assert!((speeds(name)[0] - 1.5).abs() < 0.05, "start of {name}");
    }
    for (name, speed) in [("start", 1.5), ("pivot", -1.5)] {
        assert!((speeds(name).last().unwrap() - speed).abs() < 0.05, "end of {name}");
    }
}

#[test]
fn start_only_speeds_up_and_stop_only_slows_down() {
    let (start, stop) = (speeds("start"), speeds("stop"));
    assert!(start[0] > 0.0 && start[0] < 0.05 && start.is_sorted());
    assert!(stop.is_sorted_by(|a, b| a >= b) && stop[29] > 0.0 && stop[30..] == [0.0; 9]);
}

#[test]
fn the_vaults_root_peaks_on_the_middle_of_the_box() {
    let path = path("vault");
    assert_eq!(airborne("vault"), Vec::from_iter(16..34));
    for (key, at) in [(15, vec3(0.0, 0.0, 0.8)), (24, vec3(0.0, 0.9, 1.45)), (34, vec3(0.0, 0.0, 2.2))] {
        assert!(path[key].abs_diff_eq(at, 1e-5), "key {key}: {}", path[key]);
    }
    assert!(path[..=15].iter().chain(&path[34..]).all(|at| at.y == 0.0));
    assert!(path[15..=24].is_sorted_by(|a, b| a.y < b.y) && path[24..=34].is_sorted_by(|a, b| a.y > b.y));
    assert!((poses("vault")[24].model_position(HIPS).z - 1.45).abs() < 0.01);
}

#[test]
fn the_vault_plants_a_hand_on_the_box_and_nothing_goes_through_it() {
    let depth = |point: &Vec3| (0.9 - point.y).min(point.z - 1.2).min(1.7 - point.z);
    let deepest = |pose: &Pose| BODY.skin(pose).0.iter().map(depth).fold(f32::MIN, f32::max);
    for (key, pair) in poses("vault").windows(2).enumerate() {
        let (between, at) = (deepest(&halfway(&pair[0], &pair[1])), deepest(&pair[1]));
        assert!(between < 0.005 && at < 0.0, "after key {key}: {between}, then {at}");
    }
    for (key, pose) in poses("vault").iter().enumerate().take(26).skip(20) {
        let wrist = pose.model_position(HAND);
        assert!(wrist.distance(vec3(0.2, 0.938, 1.42)) < 0.002 && deepest(pose) > -0.01, "key {key}: {wrist}");
    }
}

#[test]
fn the_lunge_travels_in_the_air_and_reaches_furthest_at_the_hit() {
    let path = path("lunge");
    assert_eq!(airborne("lunge"), Vec::from_iter(10..21));
    assert!(path[21].z - path[9].z > 1.39);
    let fist = |pose: &Pose| pose.model_position(on(RIGHT, FINGERS)) - pose.translations[ROOT];
    let hit = fist(&poses("lunge")[18]);
    assert!(hit.distance(vec3(0.01, 1.4, 0.86)) < 0.01, "{hit}");
    assert!(poses("lunge").iter().all(|pose| fist(pose).z <= hit.z));
}

#[test]
fn getting_up_starts_flat_on_the_ground() {
    for (name, up) in [("get_up_back", 1.0), ("get_up_front", -1.0)] {
        let first = &poses(name)[0];
        let (low, high) = heights(first);
        assert!(low < 0.005 && high < 0.4, "{name}: {low} to {high}");
        assert!((first.model_rotation(CHEST) * Vec3::Z).y * up > 0.99, "{name}");
    }
}
