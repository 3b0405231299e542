//! Making a mask by clicking joints.

use std::iter::successors;

use eframe::egui::Ui;
use playgraph::Joint;
use playgraph::glam::DVec3;
use playgraph_edit::{Place, Project};

use crate::scene::Scene;
use crate::stage::{Shot, Stage};
use crate::ui::{Out, theme, viewport};

/// The character is drawn as it runs, so that a layer that uses the mask shows each click.
pub fn show(ui: &mut Ui, stage: &mut Stage, scene: &mut Scene, (project, place): (&Project, &Place), out: &mut Out) {
    let (Some(mask), now, rig) = (project.get(place), scene.session.now(), &scene.figure.rig) else { return };
    let own = |joint: Joint| mask.field(rig.joint_name(joint))?.number();
    let weight = |joint: Option<Joint>| successors(joint, |&joint| rig.parent(joint)).find_map(own).unwrap_or(0.0);
    let shot = Shot::new(&scene.figure, &now.character, DVec3::ZERO, 0.0);
    let picture = viewport::picture(ui, stage, &shot, &mut scene.camera, out);
    let color = |joint| theme::TEXT.lerp_to_gamma(theme::GREEN, weight(Some(joint)).clamp(0.0, 1.0) as f32);
    if let Some(joint) = picture.skeleton(&shot, &color, &|joint| format!(" · weight {}", weight(Some(joint))), out) {
        let (entry, is_covered) = (place.field(rig.joint_name(joint)), weight(Some(joint)) > 0.0);
        // An entry that would only repeat its parent's weight is not needed.
        let is_inherited = own(joint).is_some() && (weight(rig.parent(joint)) > 0.0) != is_covered;
        out.edit("changing a mask", move |edit, _| {
            if is_inherited { edit.remove(&entry) } else { edit.set(&entry, if is_covered { "0" } else { "1" }) }
        });
    }
    picture.overlay.hint(
        "Green joints are in the mask. Click one to put it and all below it in, or to take them out.",
        theme::TEXT,
    );
}
