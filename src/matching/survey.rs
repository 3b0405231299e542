//! Going through one raw clip: which frames are fit to play, whether it loops, where its root goes, and when its feet
//! are down.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::anatomy::{Anatomy, bones};
use super::spot::{Spot, Turn, looped, raised, smoothed};
use crate::base::error::Result;
use crate::clip::{Clip, Sampler, headings};

/// Frames in a second.
const RATE: f64 = 60.0;
/// The deviations in seconds of the filters that take the body's sway out of the root's place and yaw.
const SMOOTHING: [f32; 2] = [0.18, 0.22];
/// No body changes its step by this many of its sizes from one frame to the next. A marker that is lost does.
const GLITCH: f32 = 0.08;
/// A T-pose counts once it has been held for this many frames. As many are left out on each side, as the arms move.
const T_POSE_FRAMES: usize = 40;
/// A loop's ends are within this many sizes and radians of each other.
const SEAM: f32 = 0.01;
const SEAM_TURN: f32 = 0.5;
/// A loop whose body stays within this many sizes of its start is played on the spot.
const ON_THE_SPOT: f32 = 0.02;
/// In sizes a second: a foot is held below the first, and free above the second.
const PLANTED_SPEEDS: [f32; 2] = [0.2, 0.5];
/// In sizes above the floor: a foot is held below the first, and free above the second.
const PLANTED_HEIGHTS: [f32; 2] = [0.02, 0.035];

/// Why some frames are never played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    TPose,
    Glitch,
}

/// The joints that are followed in one frame, where the whole clip has them.
#[derive(Clone, Copy)]
pub(super) struct Points {
    pub body: Vec3,
    pub feet: [Vec3; 2],
    pub toes: [Vec3; 2],
    pub hands: [Vec3; 2],
}

impl Points {
    fn all(&self) -> [Vec3; 7] {
        let Self { body, feet, toes, hands } = *self;
        [body, feet[0], feet[1], toes[0], toes[1], hands[0], hands[1]]
    }
}

/// Its lists have an entry for each frame, from the clip's start to its end.
pub(super) struct Survey {
    /// The clip with the root's path as its root motion.
    pub clip: Clip,
    pub frame_seconds: f64,
    pub is_loop: bool,
    pub root: Vec<Spot>,
    pub points: Vec<Points>,
    pub flaws: Vec<Option<Flaw>>,
}

pub(super) fn frames_in(clip: &Clip) -> usize {
    ((clip.seconds() * RATE).round() as usize).max(1).saturating_add(1)
}

/// The runs of equal items, each with its place.
pub(super) fn runs<T: PartialEq>(items: &[T]) -> impl Iterator<Item = (Range<usize>, &T)> {
    items.chunk_by(T::eq).scan(0, |start, run| Some((std::mem::replace(start, *start + run.len())..*start, &run[0])))
}

impl Survey {
    pub fn new(clip: &Clip, anatomy: &Anatomy) -> Result<Self> {
        let (rig, last, mut sampler) = (clip.rig(), frames_in(clip) - 1, Sampler::for_every_frame(clip)?);
        let (mut points, mut turns, mut t_poses, mut own) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut ends = Vec::new();
        for frame in 0..=last {
            let seconds = clip.seconds() * frame as f64 / last as f64;
            let (matrices, travel) = (sampler.at(seconds).0, clip.travel_between(0.0, seconds));
            let turn = Turn::by(travel.yaw as f32);
            let at = |joint: usize| travel.translation.as_vec3() + turn.vector(matrices[joint].translation());
            let hands = anatomy.humanoid.as_ref().map_or(anatomy.feet, |humanoid| humanoid.hands).map(at);
            points.push(Points {
                body: at(anatomy.body),
                feet: anatomy.feet.map(at),
                toes: anatomy.toes.map(at),
                hands,
            });
            turns.push(anatomy.turn(rig, matrices));
            t_poses.push(anatomy.is_t_pose(matrices));
            own.push(Spot::from(travel));
            if frame == 0 || frame == last {
                ends.push(Vec::from_iter(bones(rig).map(at)));
            }
        }
        let yaws = headings(&Vec::from_iter((0..=last).map(|frame| frame as f64)), turns);
        // A creature's origin need not lie under its trunk.
        let rest = rig.rest_matrices()[anatomy.body].translation().xz();
        let ahead = if anatomy.humanoid.is_some() { Vec2::ZERO } else { rest };
        let under_body = |frame: usize| {
            Spot { at: points[frame].body.xz(), yaw: own[frame].yaw + yaws[frame] }.then(Spot { at: -ahead, yaw: 0.0 })
        };
        let under_body = Vec::from_iter((0..=last).map(under_body));
        let flaws = flaws(&points, &t_poses, anatomy.size);
        let is_loop = flaws.iter().all(Option::is_none) && ends_meet(&ends, &under_body, anatomy.size);
        let frame_seconds = if clip.seconds() > 0.0 { clip.seconds() / last as f64 } else { 1.0 / RATE };
        let mut survey = Self { clip: clip.clone(), frame_seconds, is_loop, root: own, points, flaws };
        survey.find_root(under_body, anatomy);
        Ok(survey)
    }

    /// Until now, `root` is the clip's own root motion.
    fn find_root(&mut self, under_body: Vec<Spot>, anatomy: &Anatomy) {
        let (clip, size, last) = (&self.clip, anatomy.size, under_body.len() - 1);
        let is_centred = self.root.iter().zip(&under_body).all(|(own, body)| own.at.distance(body.at) < 0.3 * size);
        let travels = self.root.iter().any(|own| *own != Spot::default());
        if is_centred && travels && clip.motion().is_some_and(|motion| motion.joint != anatomy.body) {
            // An animator has made a root.
            return;
        }
        if self.is_loop && is_centred && !travels && under_body[0].at.distance(under_body[last].at) < ON_THE_SPOT * size
        {
            let step = clip.ground_velocity().with_y(0.0) * self.frame_seconds as f32;
            for (frame, (root, points)) in self.root.iter_mut().zip(&mut self.points).enumerate() {
                let Points { body, feet, toes, hands } = points;
                feet.iter_mut().chain(toes).chain(hands).chain([body]).for_each(|at| *at += step * frame as f32);
                root.at = step.xz() * frame as f32;
            }
            self.clip = clip.carried_along(anatomy.body, self.root[last].into());
            return;
        }
        self.root = under_body;
        for (run, _) in runs(&self.flaws).filter(|(_, flaw)| flaw.is_none()) {
            let deviations = SMOOTHING.map(|seconds| seconds * RATE as f32);
            let smooth = smoothed(&self.root[run.clone()], self.is_loop, deviations);
            self.root[run].copy_from_slice(&smooth);
        }
        self.clip = clip.rooted_at(anatomy.body, self.root.iter().map(|&spot| spot.into()));
    }

    /// The root at a later frame, for one in this `run`. Past the run's end it goes on as it was going.
    pub fn root_ahead(&self, run: &Range<usize>, frame: f32) -> Spot {
        let (whole, last) = (frame as usize, run.end - 1);
        let at = |frame: usize| match frame.checked_sub(last) {
            _ if self.is_loop => looped(&self.root, frame as isize),
            None => self.root[frame],
            Some(over) => {
                let ahead = self.root[last].toward(self.root[last.saturating_sub(1).max(run.start)], -(over as f32));
                Spot { yaw: self.root[last].yaw, ..ahead }
            }
        };
        at(whole).toward(at(whole + 1), frame.fract())
    }

    /// A point's velocity in a frame of this `run`, as its root sees it.
    pub fn velocity(&self, run: &Range<usize>, frame: usize, point: impl Fn(&Points) -> Vec3) -> Vec3 {
        let (before, after) = (frame.saturating_sub(1).max(run.start), (frame + 1).min(run.end - 1));
        let moved = point(&self.points[after]) - point(&self.points[before]);
        Turn::by(-self.root[frame].yaw).vector(moved) / ((after - before).max(1) as f32 * self.frame_seconds as f32)
    }

    /// A point of a frame, as its root sees it.
    pub fn relative(&self, frame: usize, point: Vec3) -> Vec3 {
        Turn::by(-self.root[frame].yaw).vector(point - raised(self.root[frame].at, 0.0))
    }

    /// The height at which its toes stand.
    pub fn floor(&self) -> Option<f32> {
        let sound = self.points.iter().zip(&self.flaws).filter(|(_, flaw)| flaw.is_none());
        let mut heights = Vec::from_iter(sound.map(|(points, _)| points.toes[0].y.min(points.toes[1].y)));
        heights.sort_by(f32::total_cmp);
        heights.get(heights.len() / 4).copied()
    }

    /// The median height of its body.
    pub fn height(&self) -> f32 {
        let mut heights = Vec::from_iter(self.points.iter().map(|points| points.body.y));
        *heights.select_nth_unstable_by(self.points.len() / 2, f32::total_cmp).1
    }

    /// How firmly each foot stands in each frame, from 0 to 15: the left's in the low half of a byte.
    pub fn grips(&self, size: f32) -> Vec<u8> {
        let (floor, mut grips) = (self.floor().unwrap_or(0.0), vec![0; self.root.len()]);
        let below = |[held, free]: [f32; 2], value: f32| ((free - value / size) / (free - held)).clamp(0.0, 1.0);
        for (run, _) in runs(&self.flaws).filter(|(_, flaw)| flaw.is_none()) {
            for (frame, side) in run.clone().flat_map(|frame| [(frame, 0), (frame, 1)]) {
                let speed = self.velocity(&run, frame, |points| points.toes[side]).xz().length();
                let height = self.points[frame].toes[side].y - floor;
                let grip = below(PLANTED_SPEEDS, speed) * below(PLANTED_HEIGHTS, height);
                grips[frame] |= ((15.0 * grip).round() as u8) << (4 * side);
            }
        }
        grips
    }
}

fn flaws(points: &[Points], t_poses: &[bool], size: f32) -> Vec<Option<Flaw>> {
    let mut flaws = vec![None; points.len()];
    let mut mark = |frames: Range<usize>, margin: usize, flaw| {
        flaws[frames.start.saturating_sub(margin)..(frames.end + margin).min(points.len())].fill(Some(flaw));
    };
    for (frame, three) in points.windows(3).enumerate() {
        let [a, b, c] = [0, 1, 2].map(|place| three[place].all());
        if !(0..a.len()).all(|point| (a[point] - 2.0 * b[point] + c[point]).length() < GLITCH * size) {
            mark(frame..frame + 3, 1, Flaw::Glitch);
        }
    }
    for (run, _) in runs(t_poses).filter(|(_, is_t_pose)| **is_t_pose) {
        let stands = points[run.start].body.distance(points[run.end - 1].body) < 0.1 * size;
        match run.len() {
            T_POSE_FRAMES.. if stands => mark(run, T_POSE_FRAMES, Flaw::TPose),
            // A calibration frame that an exporter has put first.
            ..=2 if run.start == 0 && points.len() > 4 => mark(run, 4, Flaw::TPose),
            _ => {}
        }
    }
    flaws
}

/// `ends` has the bones' places in the first frame and in the last.
fn ends_meet(ends: &[Vec<Vec3>], under_body: &[Spot], size: f32) -> bool {
    let [first, last] = [under_body[0], under_body[under_body.len() - 1]];
    let from = |spot: Spot, point: Vec3| Turn::by(-spot.yaw).vector(point - raised(spot.at, 0.0));
    let meets = |(&a, &b): (&Vec3, &Vec3)| from(first, a).distance(from(last, b)) < SEAM * size;
    (last.yaw - first.yaw).abs() < SEAM_TURN && ends[0].iter().zip(&ends[1]).all(meets)
}
