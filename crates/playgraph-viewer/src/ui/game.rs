//! The Game tab: a character of a running game.

use eframe::egui::{Button, CentralPanel, DragValue, Panel, RichText, ScrollArea, Ui};
use playgraph::Rig;

use super::timeline::Owner;
use super::viewport::{self, Options};
use super::{Out, machine, note, params, search, section, theme, timeline, tree};
use crate::play::remote::Remote;
use crate::scene::Command;
use crate::stage::camera::Camera;
use crate::stage::figure::{Figure, Pose};
use crate::stage::{Shot, Stage, trail};

pub struct GameTab {
    pub remote: Remote,
    typed: String,
    /// The skeleton of the game's rig, and the camera that frames it.
    bones: Option<(Camera, Figure)>,
}

/// Whether a figure's meshes can show the poses of a rig.
fn fits(figure: &Figure, rig: &Rig) -> bool {
    let names = |rig| Rig::joints(rig).map(move |joint| Rig::joint_name(rig, joint));
    names(&figure.rig).eq(names(rig)) && figure.rig.channel_count() <= rig.channel_count()
}

impl GameTab {
    pub fn new(port: u16) -> Self {
        Self { remote: Remote::new(port), typed: String::new(), bones: None }
    }

    /// `open` is the figure of the file that is open, whose meshes are drawn if they fit.
    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage, open: Option<&Figure>, options: &Options, out: &mut Out) {
        if let Some(history) = &self.remote.history {
            let overview = &history.now().frame.overview;
            timeline::panel(ui, history, overview, Owner::Game, out);
            theme::side(Panel::right("machines"), 440.0, ui, |ui| {
                overview.machines.iter().for_each(|own| machine::show(ui, history, own, out));
                tree::show(ui, &overview.nodes);
            });
        }
        theme::side(Panel::left("game"), 260.0, ui, |ui| self.list(ui, out));
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui, stage, open, options, out));
        for command in out.commands.drain(..) {
            match (command, &mut self.remote.history) {
                (Command::Restart, _) => self.remote.go_live(),
                (Command::Step, _) => self.remote.step(),
                (Command::Seek(step), Some(history)) => history.seek(step),
                (Command::TogglePause, Some(history)) => history.is_paused ^= true,
                (Command::Speed(speed), Some(history)) => history.speed = speed,
                _ => {}
            }
        }
    }

    fn list(&mut self, ui: &mut Ui, out: &mut Out) {
        let (mut port, remote) = (self.remote.port, &mut self.remote);
        ui.horizontal(|ui| {
            let (words, ink) = if remote.is_connected() {
                ("Attached to port", theme::GREEN)
            } else {
                ("Waiting on port", theme::AMBER)
            };
            ui.colored_label(ink, words);
            ui.add(DragValue::new(&mut port).range(1..=u16::MAX).speed(0.0).update_while_editing(false));
        });
        if port != remote.port {
            *remote = Remote::new(port);
        }
        if let Some(failure) = &remote.failure {
            note(ui, failure);
        }
        section(ui, &format!("Characters ({})", remote.names.len()), "", true, |ui| {
            let is_found = search(ui, "find a character", &mut self.typed, "Find a character", out);
            let (found, mut picked) = (Vec::from_iter(remote.names.iter().filter(|name| is_found(name))), None);
            ScrollArea::vertical().id_salt("characters").max_height(240.0).auto_shrink([false, true]).show_rows(
                ui,
                18.0,
                found.len(),
                |ui, rows| {
                    for name in &found[rows] {
                        let row = ui.add(Button::selectable(Some(*name) == remote.picked.as_ref(), *name).truncate());
                        picked = out
                            .name(format!("character {name}"), row)
                            .clicked()
                            .then(|| (*name).clone())
                            .or(picked.take());
                    }
                },
            );
            if picked.is_some() {
                remote.pick(picked);
            }
        });
        if let Some(history) = &remote.history {
            section(ui, "Parameters", "game", true, |ui| {
                history
                    .now()
                    .frame
                    .params
                    .iter()
                    .for_each(|(name, value)| params::row(ui, name, |ui| drop(ui.monospace(value))));
            });
        }
    }

    fn picture(&mut self, ui: &mut Ui, stage: &mut Stage, open: Option<&Figure>, options: &Options, out: &mut Out) {
        let Some((rig, history)) = self.remote.rig.as_ref().zip(self.remote.history.as_ref()) else {
            return self.advice(ui);
        };
        if self.bones.as_ref().is_none_or(|(_, bones)| !bones.rig.accepts(rig)) {
            self.bones = Figure::of_bones(rig).ok().map(|bones| (Camera::framing(&bones), bones));
        }
        let Some((camera, bones)) = &mut self.bones else { return };
        let (now, dressed) = (history.now(), open.filter(|figure| fits(figure, rig)));
        let (figure, pose) = (dressed.unwrap_or(bones), Pose { joints: &now.matrices, floats: &now.frame.floats });
        let trail = if options.trail { trail::triangles(history, figure) } else { Vec::new() };
        let shot = Shot { trail, ..Shot::new(figure, pose, now.position, now.yaw) };
        let picture = viewport::picture(ui, stage, &shot, camera, out);
        picture.plain_skeleton(&shot, options, out);
        let hint = if dressed.is_some() {
            viewport::CAMERA_HINT
        } else {
            "Open this character's graph or model to see its meshes"
        };
        picture.overlay.hint(hint, theme::FAINT);
    }

    fn advice(&self, ui: &mut Ui) {
        ui.painter().rect_filled(ui.max_rect(), 0, theme::WELL);
        ui.vertical_centered(|ui| {
            ui.add_space(0.4 * ui.available_height());
            let title = if self.remote.is_connected() {
                "The game has not shown that character yet"
            } else {
                "Waiting for a game on this machine"
            };
            ui.label(RichText::new(title).size(22.0).color(theme::BRIGHT));
            note(ui, "A game opts in with the crate playgraph-attach, and one call in each frame:");
            ui.monospace("playgraph_attach::serve(dt, crowd.characters().iter().enumerate())?;");
        });
    }
}
