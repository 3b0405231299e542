//! The picture of the character, with its skeleton drawn over it.

use eframe::egui::{Align2, Color32, Painter, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use playgraph::glam::{Mat4, Quat, Vec2, Vec3};
use playgraph::{NodeReport, PathPoint};

use super::{Out, text, theme};
use crate::scene::Scene;
use crate::stage::{Stage, camera::Camera, trail};

pub struct Options {
    pub skeleton: bool,
    pub trail: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { skeleton: false, trail: true }
    }
}

pub fn show(
    ui: &mut Ui,
    stage: &mut Stage,
    scene: &mut Scene,
    (options, report): (&Options, &NodeReport),
    out: &mut Out,
) {
    let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
    let (rect, response) = (response.rect, out.name("viewport", response));
    steer(ui, &response, scene);
    let (now, figure) = (scene.session.now(), &scene.figure);
    let posed = stage.pose(figure, now, scene.crowd.characters());
    let pixels = (rect.size() * ui.pixels_per_point()).round();
    let trail = if options.trail { trail::triangles(&scene.session, figure) } else { Vec::new() };
    let picture = stage.draw(
        figure,
        &scene.camera,
        now.position.as_vec3(),
        &trail,
        [pixels.x as u32, pixels.y as u32].map(|side| side.max(1)),
    );
    painter.image(picture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);

    let overlay = Overlay { painter, rect, world_to_clip: scene.camera.world_to_clip(rect.aspect_ratio()) };

    if options.skeleton || figure.mesh_names().iter().all(|name| figure.hidden.contains(*name)) {
        overlay.skeleton(scene, response.hover_pos());
    }
    for (_, matcher) in super::matching::running(report) {
        overlay.path(scene, &matcher.wanted, theme::GREEN);
        overlay.path(scene, &matcher.chosen, theme::AMBER);
    }
    let (words, ink) = match posed {
        Ok(()) => {
            ("Drag to orbit · right-drag to pan · scroll to zoom · double-click to reset".to_owned(), theme::FAINT)
        }
        Err(error) => (error.to_string(), theme::RED),
    };
    text(
        &overlay.painter,
        rect.left_bottom() + vec2(10.0, -8.0),
        Align2::LEFT_BOTTOM,
        &words,
        rect.width() - 20.0,
        ink,
    );
}

fn steer(ui: &Ui, response: &Response, scene: &mut Scene) {
    let (camera, drag) = (&mut scene.camera, response.drag_delta() / response.rect.height());
    let (is_shifted, wheel, pinch) =
        ui.input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta()));
    if response.dragged_by(PointerButton::Primary) && !is_shifted {
        camera.orbit(Vec2::new(drag.x, drag.y));
    } else {
        camera.pan(Vec2::new(drag.x, drag.y));
    }
    if response.hovered() {
        camera.zoom((wheel / 400.0).exp() * pinch);
    }
    if response.double_clicked() {
        *camera = Camera::framing(scene.figure.center, scene.figure.size);
    }
}

struct Overlay {
    painter: Painter,
    rect: Rect,
    world_to_clip: Mat4,
}

impl Overlay {
    /// None behind the camera.
    fn project(&self, at: Vec3) -> Option<Pos2> {
        let clip = self.world_to_clip * at.extend(1.0);
        (clip.z > 0.0 && clip.is_finite())
            .then(|| self.rect.center() + vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0)
    }

    fn line(&self, from: Vec3, to: Vec3, stroke: Stroke) {
        if let (Some(from), Some(to)) = (self.project(from), self.project(to)) {
            self.painter.line_segment([from, to], stroke);
        }
    }

    /// A motion matcher's, with a dot at each point and a tick the way that it faces.
    fn path(&self, Scene { session, figure, .. }: &Scene, path: &[PathPoint], color: Color32) {
        let (turn, mut from) = (Quat::from_rotation_y(session.now().yaw as f32), Vec3::ZERO);
        for point in path {
            let at = turn * Vec3::from(point.position);
            self.line(std::mem::replace(&mut from, at), at, Stroke::new(1.5, color));
            self.line(at, at + turn * Vec3::from(point.facing) * 0.1 * figure.size, Stroke::new(3.0, color));
            self.project(at).into_iter().for_each(|at| _ = self.painter.circle_filled(at, 4.0, color));
        }
    }

    fn skeleton(&self, Scene { session, figure, .. }: &Scene, pointer: Option<Pos2>) {
        let (now, turn) = (session.now(), Quat::from_rotation_y(session.now().yaw as f32));
        let place = |joint| turn * now.character.joint_matrix(joint).translation() + Vec3::Y * now.position.y as f32;
        let mut nearest = (12.0, None);
        for &(bone, above) in &figure.bones {
            if let Some(above) = above {
                // A root at the origin is no part of the body, and IK targets hang from it too.
                let rest = now.character.rig().rest_matrices()[above.index()].translation();
                let is_root = rest.length() < 1e-3 * figure.size && !figure.meshes.meshes().is_empty();
                self.line(
                    place(above),
                    place(bone),
                    Stroke::new(1.8, theme::BLUE.gamma_multiply(if is_root { 0.25 } else { 1.0 })),
                );
            }
            let Some(at) = self.project(place(bone)) else { continue };
            self.painter.circle(at, 2.5, theme::BRIGHT, Stroke::new(1.0, theme::WELL));
            if let Some(away) = pointer.map(|pointer| pointer.distance(at)).filter(|away| *away < nearest.0) {
                nearest = (away, Some((bone, at)));
            }
        }
        if let (_, Some((bone, at))) = nearest {
            let (name, backing) = (now.character.rig().joint_name(bone), self.painter.add(eframe::egui::Shape::Noop));
            let label = text(&self.painter, at + vec2(12.0, -6.0), Align2::LEFT_BOTTOM, name, 300.0, theme::BRIGHT);
            self.painter.set(backing, eframe::egui::Shape::rect_filled(label.expand(3.0), 3, theme::WELL));
            self.painter.circle_stroke(at, 5.0, Stroke::new(2.0, theme::AMBER));
        }
    }
}
