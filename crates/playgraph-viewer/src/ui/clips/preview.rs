//! The character in one frame of a clip, with the path that its root takes.

use eframe::egui::{Stroke, Ui};
use playgraph::glam::{DVec3, Vec3};
use playgraph::{Character, Clip};
use playgraph_edit::Project;

use super::ClipsTab;
use crate::scene::Scene;
use crate::stage::figure::{Figure, Pose};
use crate::stage::{Shot, Stage};
use crate::ui::viewport::{self, Options};
use crate::ui::{Out, theme};

/// Points of a path in each second, unless the take is very long.
const PATH_RATE: f64 = 20.0;
const MOST_PATH_POINTS: f64 = 1500.0;
/// The path is drawn this far before and after the playhead. All of a long take's would be a tangle.
const PATH_REACH_SECONDS: f64 = 4.0;

/// Poses any clip at any time.
#[derive(Default)]
pub struct Player {
    playing: Option<(Clip, Character)>,
    /// On the floor, evenly spread over the clip. It is empty until it is asked for.
    path: Vec<Vec3>,
}

impl Player {
    pub fn pose(&mut self, clip: &Clip, seconds: f64) -> &Character {
        if self.playing.take_if(|(own, _)| own != clip).is_some() {
            self.path.clear();
        }
        let (_, character) = self.playing.get_or_insert_with(|| (clip.clone(), Character::looping(clip)));
        // At its very end, a loop is at its start. Neither call can fail on a clip's own node.
        _ = character.seek(character.root(), seconds.min(clip.seconds() - 1e-5).max(0.0));
        _ = character.step(0.0);
        character
    }

    /// The path of a clip's root motion or, if it has none, of its body.
    fn path(&mut self, clip: &Clip, figure: &Figure) -> &[Vec3] {
        if self.path.is_empty() || self.playing.as_ref().is_none_or(|(own, _)| own != clip) {
            let count = (clip.seconds() * PATH_RATE).clamp(1.0, MOST_PATH_POINTS).ceil();
            let mut at = |seconds| match clip.has_root_motion() {
                true => clip.root_motion_between(0.0, seconds).translation + Vec3::Y * figure.floor,
                false => figure.middle(self.pose(clip, seconds).into()).with_y(figure.floor),
            };
            let path = Vec::from_iter((0..=count as usize).map(|index| at(clip.seconds() * index as f64 / count)));
            self.pose(clip, 0.0);
            self.path = path;
        }
        &self.path
    }
}

impl ClipsTab {
    /// Inside its range it shows the clip as the game will have it. Elsewhere it shows the take as it was recorded.
    pub fn preview(
        &mut self,
        ui: &mut Ui,
        stage: &mut Stage,
        scene: &mut Scene,
        (project, options): (&Project, &Options),
        out: &mut Out,
    ) {
        let (def, figure) = (scene.session.def(), &scene.figure);
        let (start, end) = self.range(project, def);
        let is_inside = self.trimming.is_none() && (start - 1e-3..=end + 1e-3).contains(&self.seconds);
        let cut = self.clip.as_ref().and_then(|name| def.clips().get(name).ok());
        let whole = self.take.as_ref().and_then(|take| take.at(self.seconds));
        // A new cut takes a moment to be made.
        let is_cut =
            whole.is_none() || is_inside && cut.is_some_and(|cut| (cut.seconds() - (end - start)).abs() < 0.02);
        let Some((clip, seconds)) = (if is_cut { cut.map(|cut| (cut, self.seconds - start)) } else { whole }) else {
            let rest = Pose { joints: figure.rig.rest_matrices(), floats: scene.session.now().character.floats() };
            let shot = Shot::new(figure, rest, DVec3::ZERO, 0.0);
            return viewport::picture(ui, stage, &shot, &mut scene.camera, out).plain_skeleton(&shot, options, out);
        };
        let travel = clip.root_motion_between(0.0, seconds.clamp(0.0, clip.seconds()));
        // The floor goes on under a loop, so that a jump at its seam shows.
        let laps =
            clip.root_motion_between(0.0, clip.seconds()).translation.with_y(0.0).as_dvec3() * f64::from(self.laps);
        let shot =
            Shot::new(figure, self.player.pose(clip, seconds), laps + travel.translation.as_dvec3(), travel.yaw.into());
        let picture = viewport::picture(ui, stage, &shot, &mut scene.camera, out);
        picture.plain_skeleton(&shot, options, out);
        if options.trail {
            let path = self.player.path(clip, figure);
            let index = |seconds: f64| {
                ((seconds / clip.seconds().max(1e-6)).clamp(0.0, 1.0) * (path.len() - 1) as f64).round() as usize
            };
            let (first, last) = if is_cut {
                (0, path.len() - 1)
            } else {
                [start, end].map(|own| index(own + seconds - self.seconds)).into()
            };
            let (near, far) = (index(seconds - PATH_REACH_SECONDS), index(seconds + PATH_REACH_SECONDS));
            let under = travel.translation.with_y(0.0);
            let stretch = |from: usize, to: usize| path.get(from..=to).unwrap_or_default().iter().map(|at| *at - under);
            picture.overlay.path(stretch(near, far), Stroke::new(1.0, theme::FAINT));
            picture.overlay.path(stretch(near.max(first), far.min(last)), Stroke::new(2.5, theme::AMBER));
            picture.overlay.dot(path[first] - under, 5.0, theme::GREEN);
        }
        let whose = if clip.has_root_motion() { "its root's path" } else { "the body's path" };
        let what = if is_cut { "The clip, as the game will have it" } else { "The whole take, as it was recorded" };
        picture.overlay.hint(&format!("{what}, with {whose}"), theme::TEXT);
    }
}
