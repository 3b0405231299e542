//! The picture of the character, and the camera's controls.

use eframe::egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use playgraph::glam::{Quat, Vec2, Vec3};
use playgraph::{Joint, NodeReport, PathPoint};

use super::overlay::{Overlay, Skeleton};
use super::{Out, theme};
use crate::scene::Scene;
use crate::stage::camera::Camera;
use crate::stage::figure::Figure;
use crate::stage::{Shot, Stage, trail};

pub const CAMERA_HINT: &str = "Drag to orbit · right-drag to pan · scroll to zoom";

pub struct Options {
    pub skeleton: bool,
    pub trail: bool,
    pub targets: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { skeleton: false, trail: true, targets: true }
    }
}

/// A picture that has been drawn, to be drawn over.
pub struct Picture {
    pub overlay: Overlay,
    pub response: Response,
}

/// It fills the space that is left.
pub fn picture(ui: &mut Ui, stage: &mut Stage, shot: &Shot, camera: &mut Camera, out: &mut Out) -> Picture {
    let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
    let (rect, response) = (response.rect, out.name("viewport", response));
    steer(ui, &response, camera, shot.figure);
    let strayed = world(shot, shot.figure.middle(shot.pose)) - shot.figure.first_middle;
    camera.follow(strayed, ui.input(|input| input.stable_dt));
    let (posed, pixels) = (stage.pose(shot), (rect.size() * ui.pixels_per_point()).round());
    let texture = stage.draw(shot, camera, [pixels.x as u32, pixels.y as u32].map(|side| side.max(1)));
    painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    let overlay = Overlay::new(painter, rect, camera);
    if let Err(error) = posed {
        overlay.label(rect.left_center(), &error.to_string(), theme::RED);
    }
    Picture { overlay, response }
}

/// From the character's model space to the picture's world.
fn world(shot: &Shot, at: Vec3) -> Vec3 {
    let place = shot.place();
    place.rotation * at + place.translation
}

impl Picture {
    /// Returns the joint that has been clicked.
    pub fn skeleton(
        &self,
        shot: &Shot,
        color: &dyn Fn(Joint) -> Color32,
        caption: &dyn Fn(Joint) -> String,
        out: &mut Out,
    ) -> Option<Joint> {
        let position = &|joint| world(shot, shot.pose.position(joint));
        let skeleton = Skeleton { figure: shot.figure, position, color, caption, name: "joint" };
        self.overlay.skeleton(&skeleton, self.response.hover_pos(), out).filter(|_| self.response.clicked())
    }

    /// It is drawn if it is asked for, or if there is nothing else to see.
    pub fn plain_skeleton(&self, shot: &Shot, options: &Options, out: &mut Out) {
        if options.skeleton || shot.figure.mesh_names().iter().all(|name| shot.figure.hidden.contains(*name)) {
            self.skeleton(shot, &|_| theme::BLUE, &|_| String::new(), out);
        }
    }
}

/// The character that is running, with its crowd.
pub fn running(
    ui: &mut Ui,
    stage: &mut Stage,
    scene: &mut Scene,
    (options, report): (&Options, &NodeReport),
    out: &mut Out,
) -> Picture {
    let (now, figure) = (scene.session.now(), &scene.figure);
    let trail = if options.trail { trail::triangles(&scene.session, figure) } else { Vec::new() };
    let shot =
        Shot { crowd: scene.crowd.characters(), trail, ..Shot::new(figure, &now.character, now.position, now.yaw) };
    let picture = picture(ui, stage, &shot, &mut scene.camera, out);
    picture.plain_skeleton(&shot, options, out);
    for (_, matcher) in super::matching::running(report) {
        future(&picture.overlay, &shot, &matcher.wanted, theme::GREEN);
        future(&picture.overlay, &shot, &matcher.chosen, theme::AMBER);
    }
    picture
}

/// A motion matcher's path, with a dot at each point and a tick the way that it faces.
fn future(overlay: &Overlay, shot: &Shot, path: &[PathPoint], color: Color32) {
    let (turn, mut from) = (Quat::from_rotation_y(shot.yaw as f32), Vec3::ZERO);
    for point in path {
        let at = turn * Vec3::from(point.position);
        overlay.line(std::mem::replace(&mut from, at), at, Stroke::new(1.5, color));
        overlay.line(at, at + turn * Vec3::from(point.facing) * 0.1 * shot.figure.size, Stroke::new(3.0, color));
        overlay.dot(at, 4.0, color);
    }
}

pub fn steer(ui: &Ui, response: &Response, camera: &mut Camera, figure: &Figure) {
    let drag = response.drag_delta() / response.rect.height();
    let (is_shifted, wheel, pinch) =
        ui.input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta()));
    if response.dragged_by(PointerButton::Primary) && !is_shifted {
        camera.orbit(Vec2::new(drag.x, drag.y));
    } else if response.dragged() {
        camera.pan(Vec2::new(drag.x, drag.y));
    }
    if response.hovered() {
        camera.zoom((wheel / 400.0).exp() * pinch);
    }
    if response.double_clicked() {
        *camera = Camera::framing(figure);
    }
}
