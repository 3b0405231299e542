//! The lists of clips, and baking them to keys.

mod air;
mod fight;
mod footwork;
mod gait;
mod get_up;
mod lunge;
mod pace;
mod stand;
mod tumble;
mod turn;
mod vault;

use glam::Vec3;

use crate::body::Body;
use crate::controls::Controls;
use crate::rig::{LEFT, Pose, RIGHT};
use crate::solve::solve;

pub use vault::OBSTACLE;

pub const KEYS_PER_SECOND: f32 = 30.0;

pub struct Clip {
    pub name: &'static str,
    pub looping: bool,
    /// The speed over the ground that the feet match, for a clip that plays in place.
    pub velocity: Vec3,
    pub poses: Vec<Pose>,
}

impl Clip {
    fn bake(body: &Body, name: &'static str, seconds: f32, looping: bool, controls: &dyn Fn(f32) -> Controls) -> Self {
        let last = (seconds * KEYS_PER_SECOND).round() as usize;
        let poses = (0..=last).map(|key| solve(&controls(key as f32 / KEYS_PER_SECOND), body)).collect();
        Self { name, looping, velocity: Vec3::ZERO, poses }
    }
}

/// The clips of `mannequin.glb`.
pub fn bake_basics(body: &Body) -> Vec<Clip> {
    let bake =
        |name, seconds, looping, controls: &dyn Fn(f32) -> Controls| Clip::bake(body, name, seconds, looping, controls);
    let stride = |name, gait: gait::Gait| Clip {
        velocity: gait.velocity,
        ..bake(name, gait.seconds, true, &|seconds| gait.controls(seconds))
    };
    vec![
        bake("idle", 3.0, true, &stand::idle),
        bake("talk", 3.0, true, &stand::talk),
        stride("walk", gait::WALK),
        stride("run", gait::RUN),
        stride("walk_back", gait::WALK_BACK),
        stride("strafe_left", gait::strafe(1.0)),
        stride("strafe_right", gait::strafe(-1.0)),
        bake("crouch_idle", 2.0, true, &stand::crouch_idle),
        stride("crouch_walk", gait::CROUCH_WALK),
        bake("fall", 1.0, true, &air::fall),
        bake("jump", 0.6, false, &air::jump),
        bake("land", 0.6, false, &air::land),
        bake("wave", 2.0, false, &stand::greet),
        bake("punch", 0.6, false, &fight::punch),
        bake("cross", 0.8, false, &fight::cross),
        bake("kick", 1.0, false, &fight::kick),
        bake("hit", 0.6, false, &fight::hit),
        bake("death", 1.8, false, &tumble::death),
        bake("roll", 1.3, false, &tumble::roll),
        bake("aim", 1.0, false, &fight::aim),
    ]
}

/// The clips of `action.glb`.
pub fn bake_actions(body: &Body) -> Vec<Clip> {
    let bake = |name, seconds, controls: &dyn Fn(f32) -> Controls| Clip::bake(body, name, seconds, false, controls);
    vec![
        bake("start", 1.0, &pace::start),
        bake("stop", 1.3, &pace::stop),
        bake("pivot", 1.3, &turn::pivot),
        bake("turn_left", 0.9, &|seconds| turn::on_the_spot(LEFT, seconds)),
        bake("turn_right", 0.9, &|seconds| turn::on_the_spot(RIGHT, seconds)),
        bake("vault", 1.6, &vault::vault),
        bake("lunge", 1.3, &lunge::lunge),
        bake("get_up_back", 1.9, &get_up::from_back),
        bake("get_up_front", 2.0, &get_up::from_front),
    ]
}
