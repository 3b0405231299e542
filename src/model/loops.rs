//! Finding the cuts of a take that loop best.

use glam::Vec3;

use super::Model;
use crate::base::error::{Result, check_range};
use crate::clip::{RawClip, headings, local_at};
use crate::math::quat;
use crate::retarget::{Avatar, Stance};
use crate::rig::{Part, Rig};

/// Frames are compared at this rate, or at the take's own if that is lower.
const RATE: f64 = 60.0;
/// A difference in velocity counts as the distance that it makes in this many seconds.
const VELOCITY_SECONDS: f64 = 0.1;
/// So many joints of a rig that is not a humanoid are compared.
const MOST_JOINTS: usize = 16;
const MOST_LOOPS: usize = 20;

/// A cut of a take whose ends nearly meet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundLoop {
    /// Seconds on the file's clock, for [`ClipSettings::range`](crate::ClipSettings::range).
    pub range: (f64, f64),
    /// How far a joint at one end is from itself at the other, on average, as a fraction of the rig's size.
    pub gap: f32,
    /// How fast the body travels over the ground, in the model's units a second.
    pub speed: f32,
    /// How far it turns to the left.
    pub turn_degrees: f32,
}

/// A take, sampled evenly.
struct Samples {
    times: Vec<f64>,
    /// Where the body is on the ground, and its heading.
    places: Vec<(Vec3, f32)>,
    /// For each frame, some joints' positions as seen from there, in the rig's sizes.
    shapes: Vec<Vec<Vec3>>,
}

impl Model {
    /// The best loops in a clip that last from `least_seconds` to `most_seconds`, best first and with little overlap.
    /// Cuts in which the body moves are preferred to those in which it waits. Cut one with
    /// [`range`](crate::ClipSettings::range), and close its gap with [`seamless`](crate::ClipSettings::seamless).
    ///
    /// ```
    /// let loops = playgraph::Model::load("assets/mannequin.glb")?.find_loops("walk", 0.5, 2.0)?;
    /// assert_eq!(loops[0].range, (0.0, 1.0));
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such clip, the lengths are not in order and from 0.1 to 30 s, or the clip is past a limit.
    pub fn find_loops(&self, clip: &str, least_seconds: f64, most_seconds: f64) -> Result<Vec<FoundLoop>> {
        check_range("a loop's least length", least_seconds, 0.1..=30.0)?;
        check_range("a loop's greatest length", most_seconds, least_seconds..=30.0)?;
        let (raw, rig) = (self.raw_clip(clip)?, self.rig());
        let keys = (raw.seconds() * RATE * (rig.joint_count() as f64).max(most_seconds * RATE / 8.0)) as usize;
        self.limits().on_keys().check(keys, "the clip has too many frames to search")?;
        Ok(Samples::new(rig, raw).loops(least_seconds, most_seconds))
    }
}

/// The joint that is the body's place, and those that give its shape.
fn landmarks(rig: &Rig, raw: &RawClip) -> (usize, Vec<usize>) {
    if let Ok(avatar) = Avatar::playing(rig, raw) {
        let parts = Part::all().filter(|part| part.knuckle().is_none()).filter_map(|part| avatar.joint(part));
        let joints = Vec::from_iter(parts.map(|joint| joint.index()));
        return (joints[0], joints);
    }
    let moving = raw.tracks.iter().filter(|track| track.times.len() > 1).filter_map(|track| track.target.joint());
    let top = moving.min_by_key(|&joint| rig.hierarchy().upward(joint).take(64).count()).unwrap_or(0);
    (top, (0..rig.joint_count()).rev().step_by(rig.joint_count().div_ceil(MOST_JOINTS).max(1)).collect())
}

impl Samples {
    fn new(rig: &Rig, raw: &RawClip) -> Self {
        let (start, end) = (raw.end_of_leading_pose().or(raw.late_first_key()).unwrap_or(0.0), raw.seconds());
        // Ends that lie on the take's own frames can meet exactly.
        let densest = raw.tracks.iter().max_by_key(|track| track.times.len()).map_or(&[][..], |track| &track.times);
        let own_rate = densest.last().map_or(0.0, |last| (densest.len() - 1) as f64 / f64::from(last - densest[0]));
        let rate = if (20.0..1e4).contains(&own_rate) { own_rate / (own_rate / RATE - 0.01).ceil() } else { RATE };
        let count = ((end - start) * rate).round().max(1.0);
        let times = Vec::from_iter((0..=count as usize).map(|frame| start + (end - start) * frame as f64 / count));
        let (curves, (body, joints), size) = (raw.curves_within(start, (start, end)), landmarks(rig, raw), rig.size());
        let frame = |&time: &f64| {
            let stance = Stance::new(rig, |joint| local_at(rig, &curves, joint, time));
            (
                stance.0.get(body).copied().unwrap_or_default(),
                Vec::from_iter(joints.iter().map(|&joint| stance.at(joint))),
            )
        };
        let (bodies, mut shapes): (Vec<_>, Vec<_>) = times.iter().map(frame).unzip();
        let turns = bodies.iter().map(|now| quat::mul(now.rotation, bodies[0].rotation.conjugate()));
        let places = Vec::from_iter(bodies.iter().map(|body| body.position().with_y(0.0)).zip(headings(&times, turns)));
        for (shape, &(place, heading)) in shapes.iter_mut().zip(&places) {
            let back = quat::from_axis_angle(Vec3::Y, -heading);
            shape.iter_mut().for_each(|at| *at = quat::rotate(back, *at - place) / size.max(1e-9));
        }
        Self { times, places, shapes }
    }

    /// The joints' mean distance between two frames.
    fn distance(&self, a: usize, b: usize) -> f32 {
        let sum: f32 = self.shapes[a].iter().zip(&self.shapes[b]).map(|(a, b)| a.distance(*b)).sum();
        sum / self.shapes[a].len().max(1) as f32
    }

    /// The mean difference between the joints' velocities at two frames, as a distance.
    fn kink(&self, first: usize, last: usize) -> f32 {
        let moved = |from: usize, joint: usize| self.shapes[from + 1][joint] - self.shapes[from][joint];
        let joints = self.shapes[first].len();
        // Both are taken on the same side where the take allows, or a cut would gain by being a frame too long.
        let (a, b) = if last + 1 < self.shapes.len() { (first, last) } else { (first.saturating_sub(1), last - 1) };
        let sum: f32 = (0..joints).map(|joint| moved(a, joint).distance(moved(b, joint))).sum();
        sum / joints.max(1) as f32 * (VELOCITY_SECONDS / (self.times[1] - self.times[0])) as f32
    }

    fn loops(&self, least_seconds: f64, most_seconds: f64) -> Vec<FoundLoop> {
        let (count, step) = (self.times.len(), self.times[1] - self.times[0]);
        let (least, most) =
            (((least_seconds / step - 0.01).ceil() as usize).max(2), (most_seconds / step + 0.01) as usize);
        let mut candidates = Vec::new();
        for first in (0..count).filter(|_| step > 0.0) {
            let (mut farthest, mut best) = (0.0_f32, None::<(f32, usize, usize)>);
            for last in first + 1..count.min(first.saturating_add(most).saturating_add(1)) {
                let gap = self.distance(first, last);
                farthest = farthest.max(gap);
                // A gap matters less, the further the body has been from that pose in between.
                let cost = (gap + 0.5 * self.kink(first, last) + 0.001) / (farthest + 0.001);
                if last - first >= least
                    && farthest > 2.0 * gap
                    && best.is_none_or(|best| cost < 0.8 * best.0 || (cost < best.0 && last - best.2 < least / 2))
                {
                    best = Some((cost, first, last));
                }
            }
            candidates.extend(best);
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut kept = Vec::<(usize, usize)>::new();
        for (_, first, last) in candidates {
            let overlaps =
                |&(from, to): &(usize, usize)| 2 * last.min(to).saturating_sub(first.max(from)) > last - first;
            if kept.len() < MOST_LOOPS && !kept.iter().any(overlaps) {
                kept.push((first, last));
            }
        }
        let found = |(first, last): (usize, usize)| {
            let (range, [from, to]) = ((self.times[first], self.times[last]), [self.places[first], self.places[last]]);
            let speed = from.0.distance(to.0) / (range.1 - range.0) as f32;
            FoundLoop { range, gap: self.distance(first, last), speed, turn_degrees: (to.1 - from.1).to_degrees() }
        };
        kept.into_iter().map(found).collect()
    }
}
