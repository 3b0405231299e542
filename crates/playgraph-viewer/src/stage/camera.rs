//! A camera that orbits the character. Its world has the origin under the character, however far that has travelled.

use playgraph::glam::camera::rh::{proj::directx, view};
use playgraph::glam::{Mat4, Vec2, Vec3};

use super::figure::Figure;

const FIELD_OF_VIEW: f32 = 0.6;
/// How far the body may be from where the camera looks, in its sizes, and the time constant of catching up.
const SLACK: f32 = 0.25;
const LAG_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// The figure's centre, how far the user has panned from there, and how far the body has strayed in its pose.
    center: Vec3,
    panned: Vec3,
    strayed: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    /// The figure's size, which sets the limits of zooming.
    size: f32,
}

impl Camera {
    pub fn framing(figure: &Figure) -> Self {
        Self::around(figure.center, figure.size)
    }

    fn around(center: Vec3, size: f32) -> Self {
        Self { center, panned: Vec3::ZERO, strayed: Vec3::ZERO, yaw: 0.6, pitch: 0.22, distance: 2.5 * size, size }
    }

    pub fn target(&self) -> Vec3 {
        self.center + self.panned + self.strayed
    }

    /// Keeps a body in sight that is this far from where it was measured. A crouch or a hop does not move the camera.
    pub fn follow(&mut self, strayed: Vec3, seconds: f32) {
        let slack = SLACK * self.size;
        let goal = strayed.with_y(strayed.y - strayed.y.clamp(-slack, slack));
        let behind = (self.strayed - goal) * (-seconds / LAG_SECONDS).exp();
        self.strayed = Some(goal + behind.clamp_length_max(slack)).filter(|own| own.is_finite()).unwrap_or_default();
    }

    /// `drag` is in heights of the picture, with y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 3.0 * drag.y).clamp(-1.5, 1.5);
    }

    pub fn pan(&mut self, drag: Vec2) {
        let right = Vec3::Y.cross(self.outward()).normalize();
        let height = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan();
        self.panned += (self.outward().cross(right) * drag.y - right * drag.x) * height;
        // Far enough to look at a hand, and not so far as to lose the body.
        self.panned = self.panned.clamp_length_max((0.6 * self.size).max(0.25 * self.distance));
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(0.1 * self.size, 200.0 * self.size);
    }

    /// Moves out and up, to see over the heads of a crowd.
    pub fn stand_back(&mut self) {
        (self.distance, self.pitch) = (self.distance.max(7.0 * self.size), self.pitch.max(0.4));
    }

    fn outward(&self) -> Vec3 {
        Vec3::new(self.yaw.sin() * self.pitch.cos(), self.pitch.sin(), self.yaw.cos() * self.pitch.cos())
    }

    pub fn eye(&self) -> Vec3 {
        self.target() + self.outward() * self.distance
    }

    pub fn world_to_clip(&self, aspect: f32) -> Mat4 {
        // A narrow picture stays wide enough for outstretched arms.
        let field = 2.0 * ((FIELD_OF_VIEW / 2.0).tan() / (aspect / 0.75).min(1.0)).atan();
        directx::perspective(field, aspect, 0.02 * self.distance, 500.0 * self.size)
            * view::look_at_mat4(self.eye(), self.target(), Vec3::Y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pan_carries_the_target_with_the_pointer() {
        let mut camera = Camera::around(Vec3::Y, 2.0);
        camera.orbit(Vec2::new(0.3, 0.1));
        camera.zoom(2.0);
        camera.pan(Vec2::new(0.25, 0.1));
        // The picture is two units of clip space high, with y up.
        let at = camera.world_to_clip(1.0).project_point3(Vec3::Y).truncate();
        assert!(at.abs_diff_eq(Vec2::new(0.5, -0.2), 1e-4), "{at}");
    }

    #[test]
    fn a_body_that_jumps_far_away_is_in_sight_at_once() {
        let (mut camera, strayed) = (Camera::around(Vec3::Y, 2.0), Vec3::new(40.0, 9.0, -7.0));
        camera.follow(strayed, 0.0);
        let at = camera.world_to_clip(1.0).project_point3(Vec3::Y + strayed);
        assert!(at.truncate().abs().max_element() < 0.7 && at.z > 0.0, "{at}");
    }
}
