//! The Body tab: which joint each part of a humanoid is, on the character and on the source of a clip beside it.

use eframe::egui::{Align2, Button, Color32, Grid, Label, RichText, Sense, Stroke, Ui, UiBuilder, vec2};
use playgraph::glam::{DVec3, Vec3};
use playgraph::{Avatar, Joint, Model, Part};
use playgraph_edit::{Mapped, Project};

use super::clips::{ClipsTab, Player};
use super::form::Form;
use super::overlay::{Overlay, Skeleton};
use super::{Out, file_name, note, text, theme, viewport};
use crate::document::load::model_of;
use crate::scene::Scene;
use crate::stage::figure::{Figure, Pose};
use crate::stage::{Shot, Stage};

/// One model's mapping.
struct Mapping {
    whose: Mapped,
    /// Each with its joint's name.
    parts: Vec<(Part, String)>,
    corrected: Vec<Part>,
    /// From hip to ankle, or else the figure's size.
    leg: Option<f32>,
    /// Why it is not a humanoid.
    fault: Option<String>,
}

#[derive(Default)]
pub struct BodyTab {
    /// The part that the next click on a joint is for.
    pub part: Option<Part>,
    is_resting: bool,
    shows_fingers: bool,
    /// The project's revision and the counts of reloads and takes, when the mappings were found.
    seen: Option<(u64, u32, u32, bool)>,
    /// The character's, and then the source's.
    mappings: Vec<Mapping>,
    source_bones: Option<Figure>,
    players: [Player; 2],
}

impl Mapping {
    /// The text's corrections count even while they keep the graph from loading.
    fn new(model: &Model, whose: Mapped, project: &Project) -> Self {
        let (avatar, corrections, rig) = (model.avatar(), project.corrections(&whose), model.rig());
        let found = match &avatar {
            Ok(avatar) => Part::all().filter_map(|part| Some((part, avatar.joint(part)?))).collect(),
            Err(_) => Avatar::find_parts(rig),
        };
        let corrected = Vec::from_iter(corrections.iter().map(|(part, _)| *part));
        let found = found
            .into_iter()
            .filter(|(part, _)| !corrected.contains(part))
            .map(|(part, joint)| (part, rig.joint_name(joint).to_owned()));
        let parts = corrections.into_iter().filter_map(|(part, joint)| Some((part, joint?))).chain(found).collect();
        Self {
            whose,
            parts,
            corrected,
            leg: avatar.as_ref().ok().map(Avatar::leg_length),
            fault: avatar.err().map(|error| error.to_string()),
        }
    }

    fn joint(&self, part: Part) -> Option<&str> {
        self.parts.iter().find(|(own, _)| *own == part).map(|(_, joint)| joint.as_str())
    }

    fn part(&self, figure: &Figure, joint: Joint) -> Option<Part> {
        self.parts.iter().find(|(_, own)| own == figure.rig.joint_name(joint)).map(|(part, _)| *part)
    }

    fn title(&self) -> &'static str {
        if self.whose == Mapped::Rig { "character" } else { "source" }
    }
}

fn color(part: Option<Part>) -> Color32 {
    match part.map(Part::name) {
        None => theme::LINE,
        Some(name) if name.starts_with("Left") => theme::BLUE,
        Some(name) if name.starts_with("Right") => theme::AMBER,
        Some(_) => theme::GREEN,
    }
}

impl BodyTab {
    /// Call it before the panels.
    pub fn catch_up(&mut self, project: &Project, scene: &Scene, clips: &ClipsTab) {
        let has_file = clips.clip.as_ref().is_some_and(|clip| project.get(&project.clip(clip).field("file")).is_some());
        let source = clips.take.as_ref().zip(clips.source()).filter(|_| has_file);
        let now = Some((project.revision(), scene.reloads, clips.takes, source.is_some()));
        if std::mem::replace(&mut self.seen, now) != now {
            self.mappings = vec![Mapping::new(model_of(scene.session.def()), Mapped::Rig, project)];
            self.mappings
                .extend(source.map(|(take, path)| Mapping::new(&take.model, Mapped::Source(path.into()), project)));
            self.source_bones = source.and_then(|(take, _)| Figure::of_bones(take.model.rig()).ok());
        }
    }

    pub fn table(&mut self, ui: &mut Ui, form: &mut Form) {
        ui.label(RichText::new("Humanoid mapping").color(theme::BRIGHT).size(15.0));
        note(ui, "To correct a part, choose it here and then click its joint in the picture.");
        ui.horizontal(|ui| {
            form.out.name("rest pose", ui.checkbox(&mut self.is_resting, "Rest pose"));
            form.out.name("fingers", ui.checkbox(&mut self.shows_fingers, "Fingers"));
        });
        self.mappings
            .iter()
            .filter_map(|own| Some((own.title(), own.fault.as_ref()?)))
            .for_each(|(whose, fault)| _ = ui.colored_label(theme::RED, format!("The {whose}: {fault}")));
        let width = (ui.available_width() - 130.0) / self.mappings.len() as f32;
        Grid::new("mapping").spacing([6.0, 1.0]).max_col_width(width.max(124.0)).show(ui, |ui| {
            ui.label("");
            for mapping in &self.mappings {
                let (title, whose, parts) = (mapping.title(), mapping.whose.clone(), mapping.parts.clone());
                let file = form
                    .project
                    .avatar_file(&whose)
                    .map_or("an avatar file beside the graph".into(), |path| file_name(&path));
                ui.vertical(|ui| {
                    ui.colored_label(theme::BRIGHT, title).on_hover_text(format!("Corrections go into {file}"));
                    if form.out.button(
                        ui,
                        format!("swap {title}"),
                        "Swap sides",
                        "Exchange every left part with its right one",
                    ) {
                        form.out.edit("swapping sides", move |edit, _| edit.swap_sides(&whose, &parts));
                    }
                });
            }
            ui.end_row();
            let is_finger =
                |part: Part| ["Proximal", "Intermediate", "Distal"].iter().any(|end| part.name().ends_with(end));
            let (shows_fingers, chosen) = (self.shows_fingers, self.part);
            Part::all()
                .filter(|part| shows_fingers || !is_finger(*part) || chosen == Some(*part))
                .for_each(|part| self.row(ui, form.out, part));
        });
    }

    fn row(&mut self, ui: &mut Ui, out: &mut Out, part: Part) {
        let is_chosen = self.part == Some(part);
        let name = ui.add(Button::selectable(
            is_chosen,
            RichText::new(part.name()).color(if is_chosen { theme::BRIGHT } else { color(Some(part)) }),
        ));
        if out.name(format!("part {}", part.name()), name).clicked() {
            self.part = Some(part).filter(|_| !is_chosen);
        }
        for mapping in &self.mappings {
            let (words, ink) = match (mapping.joint(part), mapping.corrected.contains(&part)) {
                (None, _) if part.is_required() => ("missing", theme::RED),
                (joint, true) => (joint.unwrap_or("none"), theme::BRIGHT),
                (joint, false) => (joint.unwrap_or("none"), theme::FAINT),
            };
            ui.add(Label::new(RichText::new(words).color(ink)).truncate());
        }
        ui.end_row();
        if is_chosen {
            note(ui, "Click its joint, or:");
            for mapping in &self.mappings {
                let (whose, title) = (|| mapping.whose.clone(), mapping.title());
                ui.horizontal(|ui| {
                    if !part.is_required() && out.button(ui, format!("no {title} joint"), "None", "It has no such part")
                    {
                        let whose = whose();
                        out.edit("correcting a part", move |edit, _| edit.map_parts(&whose, [(part, None)]));
                    }
                    if mapping.corrected.contains(&part)
                        && out.button(ui, format!("find {title} joint"), "Auto", "Forget the correction")
                    {
                        let whose = whose();
                        out.edit("correcting a part", move |edit, _| edit.unmap_part(&whose, part));
                    }
                });
            }
            ui.end_row();
        }
    }

    /// The source on the left and the character on the right, from one camera.
    pub fn pictures(&mut self, ui: &mut Ui, stage: &mut Stage, scene: &mut Scene, clips: &ClipsTab, out: &mut Out) {
        let (figure, take) = (&scene.figure, clips.take.as_ref().filter(|_| !self.is_resting));
        let (whole, [player, source_player]) = (ui.max_rect(), &mut self.players);
        let rest = Pose { joints: figure.rig.rest_matrices(), floats: scene.session.now().character.floats() };
        let pose = take
            .and_then(|take| take.at(clips.seconds))
            .map_or(rest, |(clip, seconds)| player.pose(clip, seconds).into());
        let (shot, split) = (
            Shot::new(figure, pose, DVec3::ZERO, 0.0),
            if self.source_bones.is_some() { whole.center().x } else { whole.left() },
        );
        let picture = ui
            .scope_builder(UiBuilder::new().max_rect(whole.with_min_x(split)), |ui| {
                viewport::picture(ui, stage, &shot, &mut scene.camera, out)
            })
            .inner;
        let chosen = self.part;
        let ink = |mapping: &Mapping, figure, joint| {
            mapping
                .part(figure, joint)
                .map_or(color(None), |part| if Some(part) == chosen { theme::BRIGHT } else { color(Some(part)) })
        };
        let caption = |mapping: &Mapping, figure, joint| {
            mapping.part(figure, joint).map_or(String::new(), |part| format!(" · {}", part.name()))
        };
        let Some(own) = self.mappings.first() else { return };
        let mut clicked = picture
            .skeleton(&shot, &|joint| ink(own, figure, joint), &|joint| caption(own, figure, joint), out)
            .map(|joint| (own, figure, joint));
        picture.overlay.hint("The character · left is blue, and right is amber", theme::TEXT);

        if let Some((bones, mapping)) = self.source_bones.as_ref().zip(self.mappings.get(1)) {
            let rect = whole.with_max_x(split - 1.0);
            let response = ui.interact(rect, ui.scope_id().with("source"), Sense::click_and_drag());
            viewport::steer(ui, &response, &mut scene.camera, figure);
            let overlay = Overlay::new(ui.painter_at(rect), rect, &scene.camera);
            let rest = Pose { joints: bones.rig.rest_matrices(), floats: &[] };
            let source = take.map_or(rest, |take| source_player.pose(&take.original, clips.seconds).into());
            let scale = own.leg.zip(mapping.leg).map_or(figure.size / bones.size, |(own, other)| own / other);
            let (here, there) = (figure.middle(pose), bones.middle(source));
            // At rest, a capture's hips are often at the origin.
            let lift = if take.is_some() { Vec3::new(1.0, 0.0, 1.0) } else { Vec3::ONE };
            let position = &|joint| (source.position(joint) - there * lift) * scale + here * lift;
            floor(&overlay, figure, here);
            let skeleton = Skeleton {
                figure: bones,
                position,
                color: &|joint| ink(mapping, bones, joint),
                caption: &|joint| caption(mapping, bones, joint),
                name: "source",
            };
            clicked = overlay
                .skeleton(&skeleton, response.hover_pos(), out)
                .filter(|_| response.clicked())
                .map(|joint| (mapping, bones, joint))
                .or(clicked);
            overlay.hint(&format!("The source, {}", clips.source().map(file_name).unwrap_or_default()), theme::TEXT);
        } else {
            let advice = "Choose a clip from another file to see its skeleton beside this one";
            text(
                &picture.overlay.painter,
                whole.left_top() + vec2(10.0, 8.0),
                Align2::LEFT_TOP,
                advice,
                whole.width() - 20.0,
                theme::FAINT,
            );
        }
        let Some((mapping, figure, joint)) = clicked else { return };
        match self.part.take() {
            Some(part) => {
                let (whose, joint) = (mapping.whose.clone(), figure.rig.joint_name(joint).to_owned());
                out.edit("correcting a part", move |edit, _| edit.map_parts(&whose, [(part, Some(&*joint))]));
            }
            None => self.part = mapping.part(figure, joint),
        }
    }
}

/// A patch of grid under a body that is at `middle`.
fn floor(overlay: &Overlay, figure: &Figure, middle: Vec3) {
    overlay.painter.rect_filled(overlay.rect, 0, theme::WELL);
    let spacing = playgraph_tooling::figure::grid_spacing(figure.size) / 2.0;
    let center = ((middle / spacing).round() * spacing).with_y(figure.floor);
    for (step, (along, across)) in (-3..=3).flat_map(|step| [(step, (Vec3::X, Vec3::Z)), (step, (Vec3::Z, Vec3::X))]) {
        let [from, to] = [-3.0, 3.0].map(|end| center + (along * end + across * step as f32) * spacing);
        overlay.line(from, to, Stroke::new(1.0, theme::RAISED));
    }
}
