//! Laying a starter graph out as a person would write it.

use glam::{Vec2, Vec3};

use super::library::{Borrowed, Library};
use super::lines::{Lines, block, quoted, wrap};
use super::measure::{self, Gait};
use super::roles::Cast;
use super::variants;
use crate::base::error::Result;
use crate::clip::RawClip;
use crate::model::Model;
use crate::retarget::Avatar;
use crate::rig::{Joint, Part};

/// The moving clips: the direction of each as (left, forward), and a speed for when it cannot be measured.
pub(super) const GAITS: [(&str, [f32; 2], f32); 6] = [
    ("walk", [0.0, 1.0], 1.5),
    ("run", [0.0, 1.0], 3.5),
    ("sprint", [0.0, 1.0], 6.0),
    ("back", [0.0, -1.0], 1.5),
    ("left", [1.0, 0.0], 1.5),
    ("right", [-1.0, 0.0], 1.5),
];
/// Metres from hip to ankle that a bare skeleton in unknown units is given.
const LEG_METRES: f32 = 0.85;
const COMMENT_WIDTH: usize = 100;

/// The factor that brings a bare skeleton to a person's size, if it is plainly not in metres.
pub(super) fn scale(model: &Model) -> Option<f32> {
    let legs = model.rig().body().map(|body| body.leg).filter(|legs| *legs > 2.5 && model.meshes().is_empty());
    legs.map(|legs| ((LEG_METRES / legs * 1e4).round() / 1e4).max(1e-4))
}

/// The fields that say which model a graph is for.
pub(super) fn first_fields(model: &Model, (rig_path, scale): (&str, Option<f32>)) -> Lines {
    let mut body = vec!["version: 1,".to_owned(), format!("rig: {},", quoted(rig_path))];
    body.extend(
        scale.map(|scale| format!("scale: {scale}, // the file is not in metres; this gives a person's height")),
    );
    if let [first, others @ ..] = &variants::bodies(model)[..]
        && !others.is_empty()
    {
        body.push(format!(
            "// The file holds {} whole bodies, and {} shows. To choose another, exchange the two.",
            others.len() + 1,
            quoted(first)
        ));
        body.extend(block("hide: [", others.iter().map(|name| format!("{},", quoted(name))).collect(), "],"));
    }
    body
}

/// The file that has these fields.
pub(super) fn file(body: Lines) -> String {
    let heading = "// Edit this file in playgraph-viewer, or in any text editor. `playgraph check` lists mistakes.";
    format!("{heading}\n{}\n", block("Graph(", body, ")").join("\n"))
}

/// The library's model has been resized by `scale`.
pub(super) fn graph(library: &Library, (rig_path, scale): (&str, Option<f32>), cast: &Cast) -> Result<String> {
    let model = &library.model;
    let avatar = Avatar::new(model.rig()).ok();
    let hips = avatar.as_ref().and_then(|avatar| avatar.joint(Part::Hips)).map(Joint::index);
    let mut draft = Draft { model, library, cast, hips, gaits: Vec::new(), params: Vec::new() };
    let are_measured = draft.measure_gaits()?;

    let mut body = first_fields(model, (rig_path, scale));
    body.extend(block("clips: {", draft.clips(), "},"));
    let mut root = if cast.is_empty() { draft.choice() } else { draft.machine() };
    let mut subgraphs = Lines::new();
    if !cast.is_empty() {
        subgraphs.extend(draft.locomotion(are_measured));
        subgraphs.extend(wrap("\"body\": ", root, ","));
        root = vec!["Use(\"body\")".to_owned()];
    }
    draft.params.sort_by_key(|line| !line.contains("Damped"));
    body.extend(block("params: {", std::mem::take(&mut draft.params), "},"));
    let spine = avatar.and_then(|avatar| avatar.joint(Part::Spine).or(avatar.joint(Part::Chest)));
    body.extend(
        spine.map(|spine| format!("masks: {{ \"upper\": {{ {}: 1 }} }},", quoted(model.rig().joint_name(spine)))),
    );
    body.extend(block("subgraphs: {", subgraphs, "},"));
    body.extend(draft.spare_clips());
    root = wrap("Slots(name: \"action\", input: ", root, ")");
    if spine.is_some() {
        body.push(
            "// The game can play any clip in a slot: `action` moves everything, and `gesture` the upper body.".into(),
        );
        root = wrap("Slots(name: \"gesture\", mask: \"upper\", input: ", root, ")");
    } else {
        body.push("// The game can play any clip in the slot `action`.".into());
    }
    if model.rig().vrm().is_some() {
        body.push("// `vrm` plays the avatar's own expressions, gaze, constraints and spring bones.".into());
        root = wrap("Job(kind: \"vrm\", inputs: [", root, "])");
    }
    body.extend(wrap("root: ", root, ","));
    Ok(file(body))
}

pub(super) struct Draft<'a> {
    model: &'a Model,
    library: &'a Library,
    pub cast: &'a Cast<'a>,
    /// A humanoid's.
    hips: Option<usize>,
    /// With their places in the blend.
    gaits: Vec<(&'static str, [f32; 2], Gait)>,
    pub params: Lines,
}

impl Draft<'_> {
    pub fn has(&self, role: &str) -> bool {
        self.cast.iter().any(|(known, _)| *known == role)
    }

    /// What the graph calls a role's clip: the role's name, unless that would hide another clip.
    pub fn name(&self, role: &str) -> String {
        let own = self.cast.iter().find(|(known, _)| *known == role).map_or(role, |(_, clip)| &clip.name);
        let is_taken = self.model.raw_clips().iter().any(|clip| clip.name == role);
        quoted(if is_taken { own } else { role })
    }

    /// Whether the speeds are measured ones. They have to rise clearly from walk to sprint to be believed.
    fn measure_gaits(&mut self) -> Result<bool> {
        let mut found = Vec::new();
        for (role, direction, usual) in GAITS {
            if let Some((_, clip)) = self.cast.iter().find(|(known, _)| *known == role) {
                let gait = measure::gait(self.model, self.model.raw_clip(&clip.name)?)?;
                let speed = gait.velocity.map(|velocity| (velocity.length() * 10.0).round() / 10.0);
                found.push((role, direction, usual, speed.filter(|speed| (0.1..1e6).contains(speed)), gait));
            }
        }
        let forward = found.iter().filter(|found| found.1[1] > 0.0).map(|found| found.3);
        let are_measured =
            found.iter().all(|found| found.3.is_some()) && forward.is_sorted_by(|a, b| a.map(|a| 1.15 * a) < *b);
        for (role, direction, usual, speed, gait) in found {
            let speed = speed.filter(|_| are_measured).unwrap_or(usual);
            let direction = self.direction(direction.into(), gait.velocity.filter(|_| are_measured));
            self.gaits.push((
                role,
                (direction * speed).to_array().map(|axis| (axis * 100.0).round() / 100.0 + 0.0),
                gait,
            ));
        }
        Ok(are_measured)
    }

    /// The way that a gait goes, as (left, forward). Many strafes are diagonals, whatever their names say.
    fn direction(&self, named: Vec2, velocity: Option<Vec3>) -> Vec2 {
        let forward = self.model.rig().body().map_or(Vec3::Z, |body| body.facing);
        let measured =
            velocity.and_then(|own| Vec2::new(own.dot(Vec3::Y.cross(forward)), own.dot(forward)).try_normalize());
        // Within 8° is the sway of a stride, and a blend along one line has no use for a direction.
        measured.filter(|measured| self.has("left") && (0.5..0.99).contains(&measured.dot(named))).unwrap_or(named)
    }

    fn borrowed(&self, clip: &RawClip) -> Option<&Borrowed> {
        self.library.borrowed.get(&clip.name)
    }

    fn root_motion(&self, clip: &RawClip) -> Option<String> {
        let (rig, clip) = (self.model.rig(), self.model.raw_clip(&clip.name).ok()?);
        let (joint, _) = measure::travel(rig, clip)?;
        // Retargeting has the root go along under the hips.
        let is_retargeted = self.borrowed(clip).is_some_and(|own| own.is_retargeted);
        let root = Avatar::new(rig).ok().filter(|_| is_retargeted).and_then(|avatar| avatar.root());
        // An actor starts a take anywhere on the stage.
        let is_capture = self.hips.is_some() && self.model.meshes().is_empty();
        let start = if is_retargeted || is_capture { ", start: Body" } else { "" };
        let name = quoted(rig.joint_names().name(root.map_or(joint, Joint::index)));
        Some(format!("root_motion: (joint: {name}, turn: false{start})"))
    }

    fn clips(&self) -> Lines {
        // A blend needs markers on all of its moving clips or on none.
        let all_step = self.gaits.iter().all(|(.., gait)| gait.steps.is_some());
        let mut lines = Lines::new();
        for &(role, clip) in self.cast {
            let name = self.name(role);
            let own =
                || Lines::from_iter((name != quoted(&clip.name)).then(|| format!("clip: {}", quoted(&clip.name))));
            let (mut settings, start) =
                self.borrowed(clip).map_or_else(|| (own(), 0.0), |it| (it.settings.clone(), it.start));
            settings.extend((role == "idle" && !self.gaits.is_empty()).then(|| "sync: false".to_owned()));
            settings.extend(self.root_motion(clip).filter(|_| role != "death"));
            if let Some([left, right]) = self.gaits.iter().find(|gait| gait.0 == role).and_then(|gait| gait.2.steps) {
                let mut feet = [(left, "left"), (right, "right")];
                feet.sort_by(|a, b| a.0.total_cmp(&b.0));
                let [(first, one), (second, other)] = feet
                    .map(|(time, foot)| (((start + time) * 100.0).floor().max((start * 100.0).ceil()) / 100.0, foot));
                settings.push(format!("events: [({first}, \"step\"), ({second}, \"step\")]"));
                settings.extend(all_step.then(|| format!("markers: [({first}, {one:?}), ({second}, {other:?})]")));
            }
            lines.extend((!settings.is_empty()).then(|| format!("{name}: ({}),", settings.join(", "))));
        }
        if !lines.is_empty() {
            lines.insert(0, "// The parts are guessed from the clips' names. To try another clip, set `clip`.".into());
        }
        // Hips that move a little way are sitting down or falling over.
        let rig = self.model.rig();
        let goes_far = |(joint, moved): (usize, Vec3)| Some(joint) != self.hips || moved.length() > 0.6 * rig.size();
        let travels = |clip: &RawClip| self.hips.is_some() && measure::travel(rig, clip).is_some_and(goes_far);
        let entry = |clip: &RawClip, root_motion: Option<String>| {
            let settings = self.borrowed(clip).into_iter().flat_map(|own| own.settings.clone()).chain(root_motion);
            format!("{}: ({}),", quoted(&clip.name), Vec::from_iter(settings).join(", "))
        };
        let (travelling, staying): (Vec<_>, Vec<_>) = self.spare().partition(|clip| travels(clip));
        lines.extend(staying.into_iter().filter(|clip| self.borrowed(clip).is_some()).map(|clip| entry(clip, None)));
        let travelling = Lines::from_iter(travelling.into_iter().map(|clip| entry(clip, self.root_motion(clip))));
        if !travelling.is_empty() {
            lines.push("// These travel. `root_motion` takes that out of the pose, and reports it to the game.".into());
        }
        [lines, travelling].concat()
    }

    /// The clips that have keys and no role.
    fn spare(&self) -> impl Iterator<Item = &RawClip> {
        let is_cast = |clip: &RawClip| self.cast.iter().any(|(_, cast)| cast.name == clip.name);
        self.model.raw_clips().iter().filter(move |clip| !clip.tracks.is_empty() && !is_cast(clip))
    }

    fn spare_clips(&self) -> Lines {
        if self.cast.is_empty() {
            let advice = [
                "// To add clips, drop their files on playgraph-viewer, or give them to `playgraph new` after the model.",
                "// By hand, list one as below, and play it with a node such as Loop(\"walk\"):",
                "//     clips: { \"walk\": (file: \"walk.fbx\") }, // add `retarget: true` if its skeleton differs",
            ];
            return advice.into_iter().filter(|_| self.spare().next().is_none()).map(Into::into).collect();
        }
        let mut lines = Lines::new();
        for name in self.spare().map(|clip| quoted(&clip.name)) {
            match lines.last_mut() {
                None => lines.push(format!("// Not used yet: {name}")),
                Some(line) if line.len() + name.len() < COMMENT_WIDTH => *line += &format!(" {name}"),
                Some(_) => lines.push(format!("//     {name}")),
            }
        }
        lines
    }

    /// For a model whose names say nothing.
    fn choice(&mut self) -> Lines {
        let loops: Lines = self.spare().map(|clip| format!("Loop({})", quoted(&clip.name))).collect();
        if loops.len() < 2 {
            return vec![loops.first().map_or("Rest", String::as_str).to_owned()];
        }
        self.params.push("\"clip\": Int(0), // which of the inputs below plays".into());
        let inputs = loops.iter().enumerate().map(|(index, node)| format!("{node}, // {index}"));
        block("Select(by: \"clip\", inputs: [", inputs.collect(), "])")
    }

    fn locomotion(&mut self, are_measured: bool) -> Lines {
        let idle = self.has("idle").then_some(("idle", [0.0; 2]));
        let mut points: Vec<_> = idle.into_iter().chain(self.gaits.iter().map(|gait| (gait.0, gait.1))).collect();
        if let [(only, _)] = points[..] {
            return vec![format!("\"locomotion\": Loop({}),", self.name(only))];
        }
        self.params.insert(0, format!("\"speed\": Damped({}, 0.1), // forward", points[0].1[1]));
        let blend = if self.has("left") {
            self.params.insert(1, "\"strafe\": Damped(0, 0.1), // to the left".into());
            let points = points.iter().map(|(role, [x, y])| format!("(({x}, {y}), Loop({})),", self.name(role)));
            block("Blend2D(x: \"strafe\", y: \"speed\", kind: FreeformDirectional, points: [", points.collect(), "])")
        } else {
            points.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
            let points = points.iter().map(|(role, [_, y])| format!("({y}, Loop({})),", self.name(role)));
            block("Blend1D(by: \"speed\", points: [", points.collect(), "])")
        };
        let note = match are_measured {
            true => "// Each clip sits at the speed, in the model's units a second, that was measured from its stride.",
            false => "// These speeds are guesses. Put each clip at the speed at which its feet do not slide.",
        };
        [vec![note.to_owned()], wrap("\"locomotion\": ", blend, ",")].concat()
    }
}
