//! From raw clips to a database.

use std::collections::BTreeMap;

use glam::Vec2;

use super::gaits::gaits;
use super::index::Item;
use super::survey::{Survey, frames_in, runs};
use super::{
    AHEAD, Anatomy, Basis, Coverage, Database, Features, INTERVAL, Index, MOST_TAGS, Set, Shaping, Spot, Take,
};
use crate::base::error::{Error, Result};
use crate::base::limits::{Limit, Limits};
use crate::base::threads;
use crate::clip::Clip;
use crate::retarget::Mirror;
use crate::rig::Rig;

/// Nearly five hours.
const MOST_FRAMES: Limit = Limit::ceiling(1 << 20);
const MOST_POSED_JOINTS: Limit = Limit::ceiling(1 << 28);
/// What a frame takes while it is being built.
const BYTES_IN_A_FRAME: usize = 512;
/// A frame is played only if this many seconds follow it, which no clip plays from one search to the next.
const MARGIN: f64 = 2.0 * INTERVAL;
/// Frames that have fewer seconds than this after them cost more, up to the square of [`ENDING`].
const RUNWAY: f64 = 0.7;
const ENDING: f32 = 1.0;
/// So do frames in which a hand is raised above where it is in this share of all frames, as when an actor adjusts a cap or
/// signals the end of a take. The cost is full at so many sizes higher.
const USUAL_HANDS: f32 = 0.9;
const ODD_HANDS: f32 = 0.15;
const GESTURE: f32 = 2.0;

/// The features' weights and axes are found from at most so many frames.
const FRAMES_FOR_AXES: usize = 1 << 16;

impl Shaping {
    fn check(&self, takes: usize) -> Result<()> {
        self.weights.check()?;
        Limit::ceiling(MOST_TAGS).check(self.tags.len(), "there are too many tags")?;
        match self.tags.iter().flat_map(|tag| &tag.takes).all(|&take| take < takes) {
            true => Ok(()),
            false => Err(Error::invalid("a tag is for a clip that is not matched")),
        }
    }

    /// The tags of each frame of a take.
    fn masks(&self, take: usize, survey: &Survey) -> Vec<u32> {
        let mut masks = vec![0; survey.root.len()];
        for (bit, tag) in self.tags.iter().enumerate().filter(|(_, tag)| tag.takes.contains(&take)) {
            let (from, to) = tag.range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
            for (frame, mask) in masks.iter_mut().enumerate() {
                let seconds = survey.clip.start() + frame as f64 * survey.frame_seconds;
                *mask |= u32::from((from - 1e-4..=to + 1e-4).contains(&seconds)) << bit;
            }
        }
        masks
    }
}

/// One frame while it is being built.
struct Frame {
    /// It has only its pose, until the way that the rig faces is known.
    features: Features,
    path: [Spot; 3],
    ending: f32,
    /// The highest that a hand gets above the body, from here to the end of the runway.
    hands: f32,
    /// None if it is never searched.
    tags: Option<u32>,
}

/// A take's frames. Each run of them ends at a flaw, or where a tag with a condition begins or ends.
fn frames(survey: &Survey, masks: &[u32], chosen_tags: u32) -> Vec<Frame> {
    let mut frames = Vec::with_capacity(masks.len());
    let is_whole = masks.iter().all(|mask| (mask ^ masks[0]) & chosen_tags == 0);
    let flawed = Vec::from_iter(survey.flaws.iter().map(Option::is_some));
    for (run, is_flawed) in runs(&flawed) {
        let chosen = Vec::from_iter(masks[run.clone()].iter().map(|mask| mask & chosen_tags));
        for (frame, last) in runs(&chosen).flat_map(|(part, _)| part.clone().map(move |frame| (frame, part.end - 1))) {
            let left = if survey.is_loop && is_whole { RUNWAY } else { (last - frame) as f64 * survey.frame_seconds };
            let (frame, sides) = (run.start + frame, [0, 1]);
            let features = Features::of_pose(
                survey.points[frame].feet.map(|foot| survey.relative(frame, foot)),
                sides.map(|side| survey.velocity(&run, frame, |points| points.feet[side])),
                survey.velocity(&run, frame, |points| points.body),
            );
            let ahead = |seconds: f32| survey.root_ahead(&run, frame as f32 + seconds / survey.frame_seconds as f32);
            let path = AHEAD.map(|seconds| survey.root[frame].to(ahead(seconds)));
            let ending = ENDING * ((RUNWAY - left) / (RUNWAY - MARGIN)).clamp(0.0, 1.0) as f32;
            let is_finite = features.with_path(&path, Vec2::Y).0.iter().all(|number| number.abs() < 1e15);
            let tags = (!is_flawed && left >= MARGIN && is_finite).then_some(masks[frame]);
            let soon = survey.points[frame..run.end].iter().take((RUNWAY * 60.0) as usize).step_by(4);
            let hands = soon.map(|at| at.hands[0].y.max(at.hands[1].y) - at.body.y).fold(f32::MIN, f32::max);
            frames.push(Frame { features, path, ending, hands, tags });
        }
    }
    frames
}

/// The way that a rig faces: a humanoid's own, or the axis that its clips mostly travel along.
fn forward(anatomy: &Anatomy, frames: &[Frame]) -> Vec2 {
    let mut travel: Vec2 = frames.iter().filter(|frame| frame.tags.is_some()).map(|frame| frame.path[0].at).sum();
    anatomy.across.into_iter().for_each(|across| travel[across / 2] = 0.0);
    let is_along_x = travel.x.abs() > travel.y.abs() || anatomy.across == Some(2);
    let found = if is_along_x { Vec2::X * travel.x.signum() } else { Vec2::Y * travel.y.signum() };
    anatomy.humanoid.as_ref().map_or(found, |humanoid| humanoid.forward)
}

/// Gives the frames their paths and their penalties.
fn finish_features(frames: &mut [Frame], forward: Vec2, anatomy: &Anatomy) {
    let mut hands = Vec::from_iter(frames.iter().map(|frame| frame.hands));
    let usual = *hands.select_nth_unstable_by((USUAL_HANDS * frames.len() as f32) as usize, f32::total_cmp).1;
    let most = if anatomy.humanoid.is_some() { GESTURE } else { 0.0 };
    for Frame { features, path, ending, hands, .. } in frames {
        let gesture = most * ((*hands - usual) / (ODD_HANDS * anatomy.size)).clamp(0.0, 1.0);
        *features = features.with_path(path, forward).with_penalty(ending.max(gesture));
    }
}

impl Database {
    /// The frames that have been `built` for other nodes count against the limits too.
    pub fn new(
        rig: &Rig,
        clips: &[Clip],
        shaping: Shaping,
        mirror: &Mirror,
        (limits, built): (&Limits, usize),
    ) -> Result<Self> {
        check_size(rig, clips, limits, built)?;
        shaping.check(clips.len())?;
        let anatomy = Anatomy::new(rig, clips, mirror);
        if shaping.mirror == Some(true) && anatomy.across.is_none() {
            return Err(Error::invalid("`mirror` needs a left and a right foot, and none were found"));
        }
        let chosen_tags = shaping.tags.iter().rev().fold(0, |bits, tag| bits << 1 | u32::from(tag.is_chosen));
        let surveyed = threads::map_apart(clips.iter().enumerate(), |(take, clip)| {
            let survey = Survey::new(clip, &anatomy)?;
            let frames = frames(&survey, &shaping.masks(take, &survey), chosen_tags);
            let seconds = |frame: usize| (frame as f64 * survey.frame_seconds).min(clip.seconds());
            let flaws =
                runs(&survey.flaws).filter_map(|(run, flaw)| Some((seconds(run.start)..seconds(run.end), (*flaw)?)));
            let Survey { is_loop, frame_seconds, .. } = survey;
            let (source, clip, flaws) = (clip.clone(), survey.clip.clone(), flaws.collect());
            let take = Take { source, clip, is_loop, frames: 0..0, frame_seconds, flaws, height: survey.height() };
            Ok((take, frames, survey.grips(anatomy.size), survey.floor()))
        });
        let (mut takes, mut all, mut grips, mut floors) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let surveyed = surveyed.into_iter().collect::<Result<Vec<_>>>()?;
        all.reserve_exact(surveyed.iter().map(|(_, frames, ..)| frames.len()).sum());
        for (take, frames, own_grips, floor) in surveyed {
            takes.push(Take { frames: all.len()..all.len() + frames.len(), ..take });
            all.extend(frames);
            grips.extend(own_grips);
            floors.extend(floor);
        }
        let forward = forward(&anatomy, &all);
        finish_features(&mut all, forward, &anatomy);
        let searched = || all.iter().filter(|frame| frame.tags.is_some());
        if searched().next().is_none() {
            let cause = "each is a T-pose or a glitch, or does not loop and is shorter than";
            return Err(Error::invalid(format!("none of its clips can be played: {cause} {MARGIN} s")));
        }
        let features =
            Vec::from_iter(searched().step_by(all.len().div_ceil(FRAMES_FOR_AXES)).map(|frame| frame.features));
        let basis = Basis::new(&features, shaping.weights.scales(&features, anatomy.size));
        let across = anatomy.across.filter(|_| shaping.mirror != Some(false));
        let coverage = Coverage::new(searched().map(|frame| &frame.path), forward, anatomy.size, across.is_some());
        let (index, sets) = index(&all, &basis, anatomy.size, across);
        let tags = Vec::from_iter(all.iter().map(|frame| frame.tags));
        let runs = runs(&tags).map(|(run, tags)| (run.start as u32, *tags)).collect();
        floors.sort_by(f32::total_cmp);
        let floor = floors.get(floors.len() / 2).copied().unwrap_or(0.0);
        Ok(Self {
            shaping,
            anatomy,
            takes,
            across,
            forward,
            floor,
            coverage,
            basis,
            index,
            sets,
            runs,
            chosen_tags,
            grips,
        })
    }

    /// Whether any frame of this take is ever searched.
    pub fn uses_take(&self, take: usize) -> bool {
        self.takes[take].frames.clone().any(|frame| self.tags_at(frame).is_some())
    }

    /// The takes with no condition in which a humanoid is much lower than in most such frames, as in a crouch.
    pub fn low_takes(&self) -> Vec<usize> {
        let is_free = |take: &usize| !self.shaping.tags.iter().any(|tag| tag.is_chosen && tag.takes.contains(take));
        let free = || (0..self.takes.len()).filter(is_free).filter(|_| self.anatomy.humanoid.is_some());
        let mut heights = Vec::from_iter(
            free().flat_map(|take| self.takes[take].frames.clone().map(move |_| self.takes[take].height)),
        );
        heights.sort_by(f32::total_cmp);
        let usual = heights.get(heights.len() / 2).copied().unwrap_or(0.0);
        free().filter(|&take| self.takes[take].height < usual - 0.06 * self.anatomy.size).collect()
    }

    /// Whether any frame of this tag is.
    pub fn uses_tag(&self, tag: usize) -> bool {
        self.sets.iter().any(|set| set.tags >> tag & 1 == 1)
    }
}

fn check_size(rig: &Rig, clips: &[Clip], limits: &Limits, built: usize) -> Result<()> {
    if clips.is_empty() || rig.joint_count() == 0 {
        return Err(Error::invalid("it needs at least one clip, on a rig that has joints"));
    }
    let frames = clips.iter().map(frames_in).fold(built, usize::saturating_add);
    MOST_FRAMES.check(frames, "its clips have too many frames to match")?;
    MOST_POSED_JOINTS.check(frames.saturating_mul(rig.joint_count()), "its clips have too many frames times joints")?;
    limits.on_decoded().check(frames * BYTES_IN_A_FRAME, "its clips take too many bytes to match")
}

/// Frames that are never searched get a tree too, since one may be playing when a query is made from it.
fn index(frames: &[Frame], basis: &Basis, size: f32, across: Option<usize>) -> (Index, Vec<Set>) {
    let (mut index, mut items) = (Index::for_frames(frames.len()), BTreeMap::<_, Vec<Item>>::new());
    for (frame, place) in frames.iter().zip(0..) {
        items.entry(frame.tags).or_default().push((place, basis.frame(&frame.features)));
    }
    let set = |(tags, mut items): (Option<u32>, Vec<Item>)| {
        let gaits = gaits(items.iter().map(|(frame, _)| &frames[*frame as usize].path), size, across);
        let root = index.add(&mut items);
        tags.map(|tags| Set { tags, root, gaits })
    };
    let sets = items.into_iter().filter_map(set).collect();
    index.shrink_to_fit();
    (index, sets)
}
