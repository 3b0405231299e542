//! Driving the character with the keys.

use eframe::egui::{Context, Key};
use playgraph::glam::Vec3;
use playgraph::{BlendAxisReport, MatchReport, NodeReport, ParamDef};

use super::Out;
use crate::play::input::{Input, Stick};
use crate::scene::Scene;

/// The share of its clips' top speed that a motion matcher goes at, and with Shift.
const PACES: [f32; 2] = [0.42, 0.95];
/// Radians a second.
const TURN_RATE: f64 = 2.5;
const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

/// What the keys ask for. The directions are from -1 to 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Held {
    forward: f32,
    left: f32,
    turn: f32,
    is_fast: bool,
    strafes: bool,
}

/// The triggers and then the flags, which the digits stand for.
pub fn buttons(scene: &Scene) -> Vec<(&str, bool)> {
    let params = || scene.session.now().character.params();
    let triggers = params()
        .filter(|(_, def)| matches!(def, ParamDef::Trigger | ParamDef::Buffered(_)))
        .map(|(name, _)| (name, true));
    let flags = params().filter(|(_, def)| matches!(def, ParamDef::Bool(_))).map(|(name, _)| (name, false));
    triggers.chain(flags).take(DIGITS.len()).collect()
}

/// `last` is what was held in the last frame. Returns a hint about the keys that work.
pub fn keys(context: &Context, scene: &Scene, report: &NodeReport, last: &mut Held, out: &mut Out) -> &'static str {
    let is_free = !context.egui_wants_keyboard_input() && !context.input(|input| input.modifiers.command);
    let down = |key| f32::from(is_free && context.input(|input| input.key_down(key)));
    let (forward, left, turn) = (down(Key::W) - down(Key::S), down(Key::A) - down(Key::D), down(Key::Q) - down(Key::E));
    let is_fast = forward.abs() + left.abs() > 0.0 && context.input(|input| input.modifiers.shift);
    let held = Held { forward, left, turn, is_fast, strafes: down(Key::F) > 0.0 };
    let (has_changed, character) = (std::mem::replace(last, held) != held, &scene.session.now().character);
    for ((name, is_trigger), key) in buttons(scene).into_iter().zip(DIGITS) {
        if is_free && context.input(|input| input.key_pressed(key)) {
            out.give(if is_trigger {
                Input::Fire(name.into())
            } else {
                Input::Flag(name.into(), character.get(name) == Ok(false))
            });
        }
    }

    let matcher = report.nodes().filter_map(|node| node.matching.as_deref()).find(|own| own.velocity_param.is_some());
    let is_param = |axis: &BlendAxisReport| character.follows_expression(&*axis.text) == Ok(false);
    let blends = report.nodes().filter_map(|node| Some((node.is_running, &node.blend.as_ref()?.axes[..])));
    let blend = blends.filter(|(_, axes)| axes.iter().all(is_param)).min_by_key(|(is_running, _)| !is_running);
    let mut stick = Stick { directions: Vec::new(), turn: f64::from(turn) * TURN_RATE };
    let mut set = |axis: &BlendAxisReport, way: f32| {
        if has_changed {
            out.give(Input::Number(axis.text.clone(), point_toward(axis, way, is_fast)));
        }
    };
    let hint = match (matcher, blend.map(|(_, axes)| axes)) {
        (Some(matcher), _) => {
            stick.directions = directions(scene, matcher, held);
            if matcher.facing_param.is_some() {
                "W A S D move · Shift runs · F strafes"
            } else {
                "W A S D move · Shift runs"
            }
        }
        (_, Some([sideways, ahead])) => {
            set(sideways, left);
            set(ahead, forward);
            "W A S D move · Shift runs · Q E turn"
        }
        (_, Some([ahead])) => {
            set(ahead, forward);
            stick.turn = f64::from((turn + left).clamp(-1.0, 1.0)) * TURN_RATE;
            "W S move · Shift runs · A D turn"
        }
        _ => "Q E turn",
    };
    // A rewound moment has the stick that it was recorded with.
    if stick != scene.session.now().stick && (has_changed || !scene.session.is_rewound()) {
        out.give(Input::Steer(stick));
    }
    hint
}

/// The nearest point on that side of 0, or with Shift the furthest.
fn point_toward(axis: &BlendAxisReport, way: f32, is_fast: bool) -> f32 {
    let along = axis.points.iter().map(|point| *point as f32 * way).filter(|along| *along > 0.0);
    along.reduce(if is_fast { f32::max } else { f32::min }).map_or(0.0, |along| along * way)
}

/// A motion matcher moves as the camera sees it, and with F faces away from the camera.
fn directions(scene: &Scene, matcher: &MatchReport, held: Held) -> Vec<(String, Vec3)> {
    let to_clip = scene.camera.world_to_clip(1.0);
    let right = Vec3::new(to_clip.x_axis.x, 0.0, to_clip.z_axis.x).normalize_or(Vec3::X);
    let away = Vec3::Y.cross(right);
    let velocity = (away * held.forward - right * held.left).normalize_or_zero()
        * PACES[usize::from(held.is_fast)]
        * matcher.top_speed;
    let params = [(&matcher.velocity_param, velocity), (&matcher.facing_param, away * f32::from(held.strafes))];
    params
        .into_iter()
        .filter(|(_, way)| *way != Vec3::ZERO)
        .filter_map(|(name, way)| Some((name.clone()?, way)))
        .collect()
}
