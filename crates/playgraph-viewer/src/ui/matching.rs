//! Motion matchers: steering one with the keys, and what each is choosing from.

use eframe::egui::{Context, Grid, Key, RichText, Ui};
use playgraph::glam::Vec3;
use playgraph::{MatchReport, NodeReport};

use super::{Out, section, theme};
use crate::scene::{Command, Scene};
use crate::session::Stick;

/// The share of its clips' top speed that a character goes at, and with Shift.
const PACES: [f32; 2] = [0.42, 0.95];

pub fn running(report: &NodeReport) -> impl Iterator<Item = (&str, &MatchReport)> {
    let nodes = report.nodes().filter(|node| node.is_running);
    nodes.filter_map(|node| Some((node.name.as_deref()?, node.matching.as_deref()?)))
}

/// W, A, S and D move the first that has a parameter for its velocity, as the camera sees it. F has it face away.
pub fn keys(context: &Context, scene: &Scene, report: &NodeReport, out: &mut Out) {
    let matchers = report.nodes().filter_map(|node| node.matching.as_deref());
    let Some((velocity, own)) = matchers.into_iter().find_map(|own| Some((own.velocity_param.clone()?, own))) else {
        return;
    };
    let is_typing = context.egui_wants_keyboard_input();
    let held = |key| f32::from(!is_typing && context.input(|input| input.key_down(key)));
    let to_clip = scene.camera.world_to_clip(1.0);
    let right = Vec3::new(to_clip.x_axis.x, 0.0, to_clip.z_axis.x).normalize_or(Vec3::X);
    let away = Vec3::Y.cross(right);
    let way = (away * (held(Key::W) - held(Key::S)) + right * (held(Key::D) - held(Key::A))).normalize_or_zero();
    let pace = PACES[usize::from(context.input(|input| input.modifiers.shift))];
    let facing = own.facing_param.clone().map(|name| (name, away * held(Key::F)));
    let directions = Vec::from_iter([(velocity, way * pace * own.top_speed)].into_iter().chain(facing));
    let stick = Some(Stick(directions)).filter(|stick| stick.0.iter().any(|(_, direction)| *direction != Vec3::ZERO));
    if stick != scene.session.stick {
        out.commands.push(Command::Steer(stick));
    }
}

pub fn show(ui: &mut Ui, report: &NodeReport) {
    for (name, own) in running(report) {
        section(ui, &format!("Matching: {name}"), name, true, |ui| {
            if own.velocity_param.is_some() {
                let strafe = if own.facing_param.is_some() { " · F to strafe" } else { "" };
                ui.label(RichText::new(format!("W A S D to move · Shift to run{strafe}")).color(theme::FAINT));
            }
            Grid::new(name).min_col_width(0.0).spacing([6.0, 2.0]).show(ui, |ui| candidates(ui, own));
            own.gaps.iter().for_each(|gap| _ = ui.label(RichText::new(gap).size(11.0).color(theme::FAINT)));
        });
    }
}

/// A column for each, and a row for each feature.
fn candidates(ui: &mut Ui, own: &MatchReport) {
    let Some(playing) = own.candidates.first() else { return };
    let cell = |text: String, place: usize| {
        RichText::new(text).size(11.0).color(if place == 0 { theme::AMBER } else { theme::TEXT })
    };
    let mut row = |title: &str, of: &dyn Fn(usize) -> String| {
        ui.label(RichText::new(title).size(11.0).color(theme::FAINT));
        for (place, candidate) in own.candidates.iter().enumerate() {
            ui.label(cell(of(place), place)).on_hover_text(&candidate.clip);
        }
        ui.end_row();
    };
    row("clip", &|place| own.candidates[place].clip.chars().take(6).collect());
    row("at", &|place| {
        format!("{:.1}{}", own.candidates[place].seconds, if own.candidates[place].is_mirrored { " m" } else { "" })
    });
    row("cost", &|place| format!("{:.2}", own.candidates[place].cost));
    for (feature, (name, _)) in playing.costs.iter().enumerate() {
        row(name, &|place| format!("{:.2}", own.candidates[place].costs[feature].1));
    }
}
