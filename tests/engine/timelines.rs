//! Timelines.

use playgraph::*;

use crate::common::probe::{Probe, loader};
use crate::common::{near, refused};

const ACTOR: &str = r#"Graph(rig: "probe.glb", root_motion: (joint: "root"), root: Rest,
    clips: {"a": (events: [(0.5, "step")]), "b": (windows: [(0.5, 1.5, "w")])})"#;

const SCENE: &str = r#"Timeline(tracks: {
    "poser": (clips: "actor.ron", events: [(0.25, "line", {"text": "Hello"})], cues: [
        (at: 0, clip: "a", looping: true),
        (at: 2, clip: "b", fade: 1, start: 0.25, speed: 0.5),
    ]),
    "walker": (clips: "actor.ron", position: (10, 0, 0), heading: 90, cues: [
        (at: 0, clip: "forward"), (at: 1, clip: "arc"), (at: 2, clip: "forward", fade: 0.5, looping: true),
    ], seconds: 4),
    "camera": (seconds: 3, curves: {"fov": [(0, 40), (2, 60)]}),
})"#;

fn player() -> TimelinePlayer {
    loader(&[("actor.ron", ACTOR), ("scene.ron", SCENE)]).load_timeline("scene.ron").unwrap().player().unwrap()
}

#[test]
fn tracks_play_their_cues_curves_and_events_on_one_clock() {
    let (mut player, mut events) = (player(), Vec::new());
    for _ in 0..20 {
        player.step(0.1).unwrap();
        events.extend(
            player.events().map(|(track, event)| format!("{track} {} {:?}", event.name(), event.data().text("text"))),
        );
    }
    assert_eq!(events, ["poser line Some(\"Hello\")", "poser step None", "poser step None"]);
    let (position, yaw) = player.place("walker").unwrap();
    near(position.as_vec3().extend(yaw.to_degrees() as f32 / 180.0).to_array(), [13.0, 0.0, -1.0, 1.0], 1e-3);
    player.step(0.5).unwrap();
    let (poser, camera) = (player.character("poser").unwrap(), player.character("camera").unwrap());
    poser.weighs(&[("a", 0.5), ("b", 0.5)]);
    near([poser.time("a"), poser.time("b"), camera.floats()[0]], [0.5, 0.5, 60.0], 1e-4);
    player.step(60.0).unwrap();
    assert_eq!(player.seconds(), 5.5);
}

#[test]
fn seeking_gives_the_pose_the_place_and_the_windows_that_playing_does() {
    let (mut played, mut sought) = (player(), player());
    let (mut position, mut yaw) = played.place("walker").unwrap();
    for frame in 1..=48 {
        played.step(0.125).unwrap();
        played.character("walker").unwrap().root_motion().apply_f64(&mut position, &mut yaw);
        sought.seek(f64::from(frame * 7 % 11)).and_then(|()| sought.seek(f64::from(frame) * 0.125)).unwrap();
        assert!(sought.events().all(|(_, event)| event.kind() != EventKind::Clip));
        for track in ["poser", "walker", "camera"] {
            let [a, b] = [&played, &sought].map(|player| player.character(track).unwrap());
            assert_eq!((a.pose_hash(), a.in_window("w")), (b.pose_hash(), b.in_window("w")), "{track} at {frame}");
        }
        let place = sought.place("walker").unwrap();
        assert!(place.0.distance(position) < 1e-4 && (place.1 - yaw).abs() < 1e-5, "{place:?} at {frame}");
    }
}

#[test]
fn mistakes_in_a_timeline_are_listed_with_their_places() {
    let scene = "Timeline(tracks: {\n\"x\": (clips: \"actor.ron\", cues: [(at: 0, clip: \"forwerd\")]),
        \"y\": (clips: \"nobody.ron\", cues: [(at: 0, clip: \"a\")]),
        \"z\": (clips: \"actor.ron\", cues: [(at: 0, clip: \"a\", start: 7)])})";
    let loaded = loader(&[("actor.ron", ACTOR), ("scene.ron", scene)]).load_timeline("scene.ron");
    refused(loaded, &["scene.ron:2", "did you mean `forward`", "scene.ron:3", "nobody.ron", "scene.ron:4", "`start`"]);
    let late = r#"Timeline(tracks: {"x": (seconds: 1, events: [(2, "late")])})"#;
    refused(loader(&[("scene.ron", late)]).load_timeline("scene.ron"), &["scene.ron:1:47", "past the end"]);
    refused(player().place("waker"), &["did you mean `walker`"]);
}
