//! The hidden `--status`: what the window shows, as JSON. It is for the viewer's tests, and may change with them.

use std::collections::BTreeMap;

use eframe::egui::Rect;
use serde_json::{Value, json};

use super::App;
use crate::play::history::Moment;
use crate::scene::Scene;
use crate::ui::Out;

impl App<'_> {
    pub(super) fn describe(&self, out: &Out, frame_ms: f64) -> Value {
        let (corners, remote) = (|rect: &Rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y], &self.game.remote);
        let errors = self.errors().iter().map(|error| json!({"place": error.location, "message": error.message}));
        let project = self.document.as_ref().and_then(|document| document.project.as_ref());
        json!({
            "frame": self.context.cumulative_frame_nr(),
            "frame_ms": frame_ms,
            "edit_ms": self.edit_ms,
            "busy": self.is_busy() || self.edited_at.is_some(),
            "file": self.document.as_ref().map(|document| document.path.to_string_lossy()),
            "text": project.map(|project| project.text()),
            "unsaved": project.map(|project| project.is_unsaved()),
            "tab": format!("{:?}", self.tab),
            "selected": self.panels.graph.selected.as_ref().map(ToString::to_string),
            "clip": {"name": self.panels.clips.clip, "seconds": self.panels.clips.seconds},
            "notice": self.notice.as_ref().map(|(words, _)| words),
            "errors": errors.collect::<Value>(),
            "controls": out.controls.iter().map(|(name, rect)| (name, corners(rect))).collect::<BTreeMap<_, _>>(),
            "scene": self.scene.as_ref().map(describe_scene),
            "game": remote.history.as_ref().map(|history| json!({"picked": remote.picked, "step": history.now().step, "states": states(history.now())})),
        })
    }
}

fn states<T>(now: &Moment<T>) -> BTreeMap<&str, &str> {
    now.activity.states.iter().map(|own| (&*own.machine, &*own.state)).collect()
}

fn describe_scene(scene: &Scene) -> Value {
    let (now, camera) = (scene.session.now(), &scene.camera);
    let numbers = now.character.params().filter(|(name, _)| now.character.param::<f32>(name).is_ok());
    let points = now.character.params().filter_map(|(name, _)| Some((name, now.character.get::<[f32; 3]>(name).ok()?)));
    json!({
        "step": now.step,
        "paused": scene.session.is_paused,
        "reloads": scene.reloads,
        "position": now.position.as_vec3().to_array(),
        "states": states(now),
        "numbers": numbers.map(|(name, _)| (name, now.number(name))).collect::<BTreeMap<_, _>>(),
        "points": points.collect::<BTreeMap<_, _>>(),
        "floats": now.character.floats(),
        "clips": now.character.clip_weights().map(|clip| (clip.clip.name(), clip.weight)).collect::<BTreeMap<_, _>>(),
        "crowd": scene.crowd.characters().len() + 1,
        "crowd_ms": scene.crowd.figures().map(|figures| figures.frames.median_ms),
        "camera": {"yaw": camera.yaw, "pitch": camera.pitch, "distance": camera.distance},
    })
}
