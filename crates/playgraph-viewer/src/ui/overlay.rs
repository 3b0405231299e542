//! Lines and joints, drawn over a picture of the stage.

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};
use playgraph::Joint;
use playgraph::glam::{Mat4, Vec3};

use super::{Out, text, theme};
use crate::stage::camera::Camera;
use crate::stage::figure::Figure;

/// A pointer this near to a joint, on the screen, is on it.
const REACH: f32 = 12.0;

pub struct Overlay {
    pub painter: Painter,
    pub rect: Rect,
    world_to_clip: Mat4,
}

/// How a skeleton is drawn.
pub struct Skeleton<'a> {
    pub figure: &'a Figure,
    /// Where a joint is in the picture's world.
    pub position: &'a dyn Fn(Joint) -> Vec3,
    pub color: &'a dyn Fn(Joint) -> Color32,
    /// What follows a joint's name, under the pointer.
    pub caption: &'a dyn Fn(Joint) -> String,
    /// Begins each joint's name among the controls.
    pub name: &'a str,
}

impl Overlay {
    pub fn new(painter: Painter, rect: Rect, camera: &Camera) -> Self {
        Self { painter, rect, world_to_clip: camera.world_to_clip(rect.aspect_ratio()) }
    }

    /// None behind the camera.
    pub fn project(&self, at: Vec3) -> Option<Pos2> {
        let clip = self.world_to_clip * at.extend(1.0);
        (clip.z > 0.0 && clip.is_finite())
            .then(|| self.rect.center() + vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0)
    }

    /// The point under `pointer` that is as far away as `near` or, if `is_level`, as high.
    pub fn unproject(&self, pointer: Pos2, near: Vec3, is_level: bool) -> Option<Vec3> {
        let (clip, back) = ((pointer - self.rect.center()) / self.rect.size() * 2.0, self.world_to_clip.inverse());
        let at_depth = |depth| back.project_point3(Vec3::new(clip.x, -clip.y, depth));
        let (front, behind) = (at_depth(0.0), at_depth(self.world_to_clip.project_point3(near).z));
        let along = if is_level { (near.y - front.y) / (behind.y - front.y) } else { 1.0 };
        (0.0..20.0).contains(&along).then(|| front.lerp(behind, along))
    }

    pub fn line(&self, from: Vec3, to: Vec3, stroke: Stroke) {
        if let (Some(from), Some(to)) = (self.project(from), self.project(to)) {
            self.painter.line_segment([from, to], stroke);
        }
    }

    pub fn dot(&self, at: Vec3, radius: f32, color: Color32) {
        if let Some(at) = self.project(at) {
            self.painter.circle_filled(at, radius, color);
        }
    }

    pub fn path(&self, points: impl IntoIterator<Item = Vec3>, stroke: Stroke) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to, stroke);
            to
        });
    }

    pub fn label(&self, at: Pos2, words: &str, color: Color32) {
        let backing = self.painter.add(Shape::Noop);
        let is_left = at.x > self.rect.center().x + 0.2 * self.rect.width();
        let (offset, anchor) = if is_left { (-12.0, Align2::RIGHT_BOTTOM) } else { (12.0, Align2::LEFT_BOTTOM) };
        let label = text(&self.painter, at + vec2(offset, -6.0), anchor, words, 320.0, color);
        self.painter.set(backing, Shape::rect_filled(label.expand(3.0), 3, theme::WELL));
    }

    /// A line along the bottom.
    pub fn hint(&self, words: &str, color: Color32) {
        super::hint(&self.painter, self.rect, words, color);
    }

    /// Returns the joint under the pointer.
    pub fn skeleton(&self, skeleton: &Skeleton, pointer: Option<Pos2>, out: &mut Out) -> Option<Joint> {
        let (Skeleton { figure, position, color, caption, name }, mut nearest) = (skeleton, (REACH, None));
        for &(bone, above) in &figure.bones {
            let Some(above) = above else { continue };
            // A root at the origin is no part of the body, and IK targets hang from it too.
            let is_root = figure.rig.rest_matrices()[above.index()].translation().length() < 1e-3 * figure.size;
            let is_faint = is_root && !figure.meshes.meshes().is_empty();
            self.line(
                position(above),
                position(bone),
                Stroke::new(1.8, color(above).gamma_multiply(if is_faint { 0.25 } else { 1.0 })),
            );
        }
        // Joints that have no colour of their own are smaller, and lie under the others.
        let mut joints =
            Vec::from_iter(figure.bones.iter().filter_map(|(bone, _)| Some((*bone, self.project(position(*bone))?))));
        joints.sort_by_cached_key(|(bone, _)| color(*bone) != theme::LINE);
        for (bone, at) in joints {
            self.painter.circle(
                at,
                if color(bone) == theme::LINE { 2.5 } else { 3.5 },
                color(bone),
                Stroke::new(1.0, theme::WELL),
            );
            out.controls
                .push((format!("{name} {}", figure.rig.joint_name(bone)), Rect::from_center_size(at, vec2(2.0, 2.0))));
            if let Some(away) = pointer.map(|pointer| pointer.distance(at)).filter(|away| *away < nearest.0) {
                nearest = (away, Some((bone, at)));
            }
        }
        let (bone, at) = nearest.1?;
        self.label(at, &format!("{}{}", figure.rig.joint_name(bone), caption(bone)), theme::BRIGHT);
        self.painter.circle_stroke(at, 6.0, Stroke::new(2.0, theme::BRIGHT));
        Some(bone)
    }
}
