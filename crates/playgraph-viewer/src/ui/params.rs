//! A control for every parameter.

use eframe::egui::{Button, DragValue, Label, Response, RichText, Slider, SliderClamping, Ui, vec2};
use playgraph::{NodeReport, ParamDef};

use super::{Out, section, theme};
use crate::play::input::Input;
use crate::scene::Scene;

const ROW: f32 = 20.0;
const NUMBER_WIDTH: f32 = 52.0;

pub fn show(ui: &mut Ui, scene: &mut Scene, report: &NodeReport, out: &mut Out) {
    let keys = Vec::from_iter(super::drive::buttons(scene).into_iter().map(|(name, _)| name.to_owned()));
    let with_key = |control: Response, name: &str| match keys.iter().position(|own| own == name) {
        Some(index) => control.on_hover_text(format!("Key {}", index + 1)),
        None => control,
    };
    let (now, ranges) = (scene.session.now(), &mut scene.ranges);
    let character = &now.character;

    section(ui, "Parameters", "", true, |ui| {
        if character.params().next().is_none() {
            ui.colored_label(theme::FAINT, "The graph has none.");
        }
        ui.horizontal_wrapped(|ui| {
            for (name, _) in
                character.params().filter(|(_, def)| matches!(def, ParamDef::Trigger | ParamDef::Buffered(_)))
            {
                let button = Button::new(RichText::new(name).color(theme::BRIGHT)).fill(theme::DEEP_BLUE);
                if out
                    .name(format!("param {name}"), with_key(ui.add(button.min_size(vec2(56.0, 24.0))), name))
                    .clicked()
                {
                    out.give(Input::Fire(name.into()));
                }
            }
        });
        ui.horizontal_wrapped(|ui| {
            for (name, _) in character.params().filter(|(_, def)| matches!(def, ParamDef::Bool(_))) {
                let mut value = character.get(name).unwrap_or_default();
                if out.name(format!("param {name}"), with_key(ui.checkbox(&mut value, name), name)).changed() {
                    out.give(Input::Flag(name.into(), value));
                }
            }
        });
        for (name, def) in character.params() {
            let control = format!("param {name}");
            match def {
                ParamDef::Float(_) | ParamDef::Damped(..) => row(ui, name, |ui| {
                    let is_free = character.follows_expression(name) == Ok(false);
                    let mut value = now.number(name);
                    let range = ranges.of(name, value, report);
                    let pace = (range.end() - range.start()) / 200.0;
                    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - 8.0).max(20.0);
                    let slider = Slider::new(&mut value, range).show_value(false).clamping(SliderClamping::Never);
                    let slider = out.name(control, ui.add_enabled(is_free, slider));
                    let slid = slider.on_disabled_hover_text("It follows an expression.").changed();
                    let number = DragValue::new(&mut value).speed(pace).max_decimals(2);
                    let typed =
                        ui.add_enabled_ui(is_free, |ui| ui.add_sized([NUMBER_WIDTH, ROW], number)).inner.changed();
                    if slid || typed {
                        out.give(Input::Number(name.into(), value));
                    }
                }),
                ParamDef::Int(_) => row(ui, name, |ui| {
                    let old: i32 = character.get(name).unwrap_or_default();
                    let mut value = old.saturating_sub(ui.button("−").clicked().into());
                    ui.add_sized([NUMBER_WIDTH, ROW], DragValue::new(&mut value).speed(0.05));
                    value = value.saturating_add(out.name(control, ui.button("+")).clicked().into());
                    if value != old {
                        out.give(Input::Whole(name.into(), value));
                    }
                }),
                ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => row(ui, name, |ui| {
                    let old: [f32; 3] = character.get(name).unwrap_or_default();
                    let mut value = old;
                    for axis in &mut value {
                        ui.add(DragValue::new(axis).speed(0.005 * scene.figure.size).max_decimals(2));
                    }
                    if value != old {
                        out.give(Input::Point(name.into(), value));
                    }
                }),
                _ => {}
            }
        }
    });
}

pub fn row(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui)) {
    let width = 0.27 * ui.available_width();
    ui.horizontal(|ui| {
        ui.allocate_ui(vec2(width, ROW), |ui| {
            ui.set_min_size(vec2(width, ROW));
            ui.add(Label::new(name).truncate());
        });
        control(ui);
    });
}
