//! Colours and spacing. Blue is what can be changed, amber what is happening, and red what is wrong.

use eframe::egui::ecolor::HsvaGamma;
use eframe::egui::style::ScrollStyle;
use eframe::egui::{Color32, Context, Frame, Margin, Panel, ScrollArea, Stroke, Theme, Ui, vec2};

pub const WELL: Color32 = Color32::from_rgb(20, 22, 27);
pub const PANEL: Color32 = Color32::from_rgb(29, 32, 39);
pub const RAISED: Color32 = Color32::from_rgb(46, 51, 62);
pub const LINE: Color32 = Color32::from_rgb(72, 79, 94);
pub const FAINT: Color32 = Color32::from_rgb(136, 144, 160);
pub const TEXT: Color32 = Color32::from_rgb(204, 210, 221);
pub const BRIGHT: Color32 = Color32::from_rgb(244, 246, 250);
pub const BLUE: Color32 = Color32::from_rgb(104, 172, 255);
pub const DEEP_BLUE: Color32 = Color32::from_rgb(46, 96, 164);
pub const AMBER: Color32 = Color32::from_rgb(255, 190, 92);
pub const DEEP_AMBER: Color32 = Color32::from_rgb(134, 90, 26);
pub const GREEN: Color32 = Color32::from_rgb(116, 214, 148);
pub const RED: Color32 = Color32::from_rgb(255, 124, 116);

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 4.0), vec2(8.0, 2.0));
        (style.interaction.selectable_labels, style.interaction.tooltip_delay) = (false, 0.2);
        style.spacing.scroll = ScrollStyle::thin();
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (DEEP_BLUE, BRIGHT);
        (visuals.window_stroke, visuals.slider_trailing_fill) = (Stroke::new(1.0, LINE), true);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = RAISED;
        for (look, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, LINE, BRIGHT),
            (&mut widgets.active, DEEP_BLUE, BRIGHT),
        ] {
            (look.bg_fill, look.weak_bg_fill, look.fg_stroke.color, look.corner_radius) = (fill, fill, text, 4.into());
        }
    });
}

pub fn panel() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin::symmetric(10, 7))
}

/// A side panel that scrolls. In a small window it gives way to the middle.
pub fn side(panel: Panel, width: f32, ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let most = (ui.content_rect().width() * width / 1200.0).max(200.0);
    panel.frame(self::panel()).default_size(width).size_range(200.0..=most).show(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, contents);
    });
}

/// For what floats over the picture.
pub fn card(edge: Color32) -> Frame {
    Frame::NONE.fill(WELL.gamma_multiply(0.94)).stroke(Stroke::new(1.0, edge)).corner_radius(6).inner_margin(10)
}

/// A muted colour that is always the same for a name.
pub fn of_name(name: &str) -> Color32 {
    let hash = name.bytes().fold(7u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1));
    HsvaGamma { h: (hash >> 16) as f32 / 65536.0, s: 0.45, v: 0.5, a: 1.0 }.into()
}
