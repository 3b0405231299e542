//! The points that IK and warps aim at, as handles in the picture.

use eframe::egui::{CursorIcon, Rect, Sense, Stroke, Ui, vec2};
use playgraph::glam::{Quat, Vec3};
use playgraph_edit::schema::Type;
use playgraph_edit::{Place, Project, View, number};

use super::overlay::Overlay;
use super::{Out, theme};
use crate::play::input::Input;
use crate::scene::Scene;

#[derive(PartialEq)]
pub enum Target {
    /// A word of an expression, which may be a vector's name. A warp's is a place in the world.
    Param { name: String, is_warp: bool },
    /// Three numbers in the file.
    Written(Place, Vec3),
}

pub fn find(project: &Project) -> Vec<Target> {
    let is_position = |view: &View| {
        matches!(view.ty, Type::Point) && project.schema_of(&view.place).is_some_and(|field| field.is_position)
    };
    let mut targets = Vec::new();
    for view in project.values().filter(is_position) {
        let is_warp = view.place.parent().and_then(|node| project.get(&node)).is_some_and(|node| node.word() == "Warp");
        let words = view.text().unwrap_or_default().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        for target in words.map(|name| Target::Param { name: name.into(), is_warp }) {
            targets.extend((!targets.contains(&target)).then_some(target));
        }
        if let [x, y, z] = Vec::from_iter(view.children().iter().filter_map(View::number))[..] {
            targets.push(Target::Written(view.place, Vec3::new(x as f32, y as f32, z as f32)));
        }
    }
    targets
}

pub fn show(ui: &Ui, overlay: &Overlay, scene: &Scene, targets: &[Target], out: &mut Out) {
    let now = scene.session.now();
    let (turn, lift) = (Quat::from_rotation_y(now.yaw as f32), Vec3::Y * now.position.y as f32);
    for (index, target) in targets.iter().enumerate() {
        let (name, own, is_warp) = match target {
            Target::Param { name, is_warp } => (name.as_str(), now.character.get::<Vec3>(name.as_str()).ok(), *is_warp),
            Target::Written(place, at) => (place.name().unwrap_or_default(), Some(*at), false),
        };
        let Some(at) = own.map(|own| turn * own + lift) else { continue };
        let Some(center) = overlay.project(at).filter(|center| overlay.rect.contains(*center)) else { continue };
        let handle = ui.interact(
            Rect::from_center_size(center, vec2(18.0, 18.0)),
            ui.scope_id().with(("target", index)),
            Sense::drag(),
        );
        let handle = out.name(format!("target {name}"), handle).on_hover_cursor(CursorIcon::Move);
        overlay.line(at, at.with_y(scene.figure.floor), Stroke::new(1.0, theme::BLUE.gamma_multiply(0.6)));
        overlay.painter.circle(
            center,
            6.0,
            theme::DEEP_BLUE,
            Stroke::new(2.0, if handle.hovered() { theme::BRIGHT } else { theme::BLUE }),
        );
        if handle.hovered() || handle.dragged() {
            overlay.label(
                center,
                &format!(
                    "{} `{name}` · Shift {}",
                    if let Target::Param { .. } = target { "Sets the parameter" } else { "Edits" },
                    if is_warp { "lifts it" } else { "keeps it level" }
                ),
                theme::BRIGHT,
            );
        }
        let is_level = is_warp != ui.input(|input| input.modifiers.shift);
        let pointer = handle.interact_pointer_pos().filter(|_| handle.drag_delta() != vec2(0.0, 0.0));
        let Some(moved) = pointer.and_then(|pointer| overlay.unproject(pointer, at, is_level)) else { continue };
        let own = turn.inverse() * (moved - lift);
        match target {
            Target::Param { is_warp: true, .. } => {
                out.give(Input::Pin(name.into(), now.position.with_y(0.0) + moved.as_dvec3()))
            }
            Target::Param { .. } => out.give(Input::Point(name.into(), own.into())),
            Target::Written(place, _) => {
                out.set(
                    "moving a target",
                    place.clone(),
                    format!("({})", own.to_array().map(|axis| number(axis.into(), 3)).join(", ")),
                );
            }
        }
    }
}
