//! The hidden `--status`: what the window shows, as JSON. It is for `tests/window.rs`, and may change with it.

use std::collections::BTreeMap;
use std::path::Path;

use eframe::egui::Rect;
use serde_json::{Value, json};

use crate::scene::Scene;
use crate::source::Problem;

pub fn describe(
    frame: u64,
    file: Option<&Path>,
    scene: Option<&Scene>,
    errors: &[Problem],
    controls: &[(String, Rect)],
) -> Value {
    let corners = |rect: &Rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y];
    json!({
        "frame": frame,
        "file": file.map(Path::to_string_lossy),
        "errors": errors.iter().map(|error| json!({"place": error.place, "message": error.message})).collect::<Value>(),
        "controls": controls.iter().map(|(name, rect)| (name, corners(rect))).collect::<BTreeMap<_, _>>(),
        "scene": scene.map(describe_scene),
    })
}

fn describe_scene(scene: &Scene) -> Value {
    let (now, camera) = (scene.session.now(), &scene.camera);
    let numbers = now.character.params().filter(|(name, _)| now.character.param::<f32>(name).is_ok());
    json!({
        "step": now.step,
        "paused": scene.session.is_paused,
        "reloads": now.version,
        "position": now.position.as_vec3().to_array(),
        "states": now.states.iter().cloned().collect::<BTreeMap<_, _>>(),
        "numbers": numbers.map(|(name, _)| (name, now.number(name))).collect::<BTreeMap<_, _>>(),
        "clips": now.character.clip_weights().map(|clip| (clip.clip.name(), clip.weight)).collect::<BTreeMap<_, _>>(),
        "crowd": scene.crowd.characters().len() + 1,
        "crowd_ms": scene.crowd.figures().map(|figures| figures.frames.median_ms),
        "camera": {"yaw": camera.yaw, "pitch": camera.pitch, "distance": camera.distance},
    })
}
