//! Keeping feet planted where the source's are. Other proportions make the same angles slide.
//!
//! Lengths are in legs. In a clip on the spot the ground moves, so "planted" means moving with the ground.

use glam::{Quat, Vec3};

use super::calibrate::USUAL_ANKLE;
use super::human_pose::Turns;
use super::solve::{Placement, Solver};
use super::stance::arc;
use crate::math::quat;
use crate::rig::Part::{self, *};

/// The ankle and the ball of the left foot, then of the right.
pub(super) type Feet = [[Vec3; 2]; 2];

/// Slower than this, in legs a second, a foot is planted.
const PLANTED_SPEED: f32 = 0.4;
/// A foot that has crept this far is meant to move.
const MOST_CREEP: f32 = 0.1;
/// Half the angle in radians by which a flat foot is held against the source's turn.
const MOST_STEADYING: f32 = 0.08;
const EASE_SECONDS: f32 = 0.25;
const MOST_CROUCH: f32 = 0.2;

pub(super) fn measure(solver: &Solver, placed: &Placement, turns: &Turns) -> Feet {
    [false, true].map(|right| {
        let at = |part: Part| solver.position(placed, part.on(right));
        let beyond = |from: Vec3, part: Part, offset| from + quat::rotate(turns.parts[part.on(right)], offset);
        let knee = at(LeftLowerLeg).unwrap_or_default();
        let ankle = at(LeftFoot).unwrap_or_else(|| beyond(knee, LeftLowerLeg, Vec3::NEG_Y * 0.5));
        [ankle, at(LeftToes).unwrap_or_else(|| beyond(ankle, LeftFoot, Vec3::new(0.0, -0.5 * USUAL_ANKLE, 0.15)))]
    })
}

/// Bends the legs of `frames`, and lowers the hips where they would not reach. `place` poses the target.
pub(super) fn lock(
    solver: &Solver,
    times: &[f64],
    source: &[Feet],
    frames: &mut [Turns],
    place: impl Fn(&Turns) -> Placement,
) {
    let measured = |turns: &Turns| {
        let placed = place(turns);
        let legs = [LeftUpperLeg, RightUpperLeg].map(|thigh| [thigh, thigh.plus(1)]);
        (measure(solver, &placed, turns), legs.map(|leg| leg.map(|p| solver.position(&placed, p).unwrap_or_default())))
    };

    let (first, last) = (&frames[0], &frames[frames.len() - 1]);
    let joins = |part| quat::small_angle(first.parts[part], last.parts[part]) < 0.02;
    let loops = Part::all().filter(|part| part.is_limb()).all(joins);
    let track = Track { times, source, ground: ground_velocity(times, source), loops };
    for (side, foot) in [LeftFoot, RightFoot].into_iter().enumerate() {
        let steadying = track.steadying(side, |frame| frames[frame].parts[foot]);
        for (turns, by) in frames.iter_mut().zip(steadying) {
            let by = quat::normalize(Quat::from_vec4(by.extend(1.0)));
            [foot, foot.plus(1)].into_iter().for_each(|part| turns.parts[part] = quat::mul(by, turns.parts[part]));
        }
    }
    let (feet, legs): (Vec<Feet>, Vec<[[Vec3; 2]; 2]>) = frames.iter().map(measured).unzip();
    let offsets = [0, 1].map(|side| track.offsets(side, &feet));
    let shortfall = |frame: usize, side: usize| {
        let ([hip, knee], ankle) = (legs[frame][side], feet[frame][side][0]);
        let reach = (0.998 * (hip.distance(knee) + knee.distance(ankle))).max(hip.distance(ankle));
        let down = hip - (ankle + offsets[side][frame]);
        let height = (reach * reach - down.x * down.x - down.z * down.z).max(0.0).sqrt();
        (down.y - height).clamp(0.0, MOST_CROUCH)
    };
    let needed: Vec<f32> = (0..frames.len()).map(|frame| shortfall(frame, 0).max(shortfall(frame, 1))).collect();
    for (frame, turns) in frames.iter_mut().enumerate() {
        let crouch = Vec3::Y * track.envelope(&needed, frame);
        turns.carriage.position -= crouch;
        for (side, thigh) in [LeftUpperLeg, RightUpperLeg].into_iter().enumerate() {
            let ([hip, knee], ankle) = (legs[frame][side], feet[frame][side][0]);
            reach(turns, thigh, knee - hip, ankle - knee, ankle + offsets[side][frame] + crouch - hip);
        }
    }
}

/// Turns a leg so that its ankle is at `goal` from its hip. The foot keeps its turn.
fn reach(turns: &mut Turns, thigh: Part, upper: Vec3, lower: Vec3, goal: Vec3) {
    let Some(direction) = goal.try_normalize() else { return };
    let (a, b) = (upper.length(), lower.length());
    let distance = goal.length().max((a - b).abs()).min(a + b);
    let along = (a * a - b * b + distance * distance) / (2.0 * distance);
    // A straight knee has no side of its own, and bends forward.
    let front = quat::rotate(turns.parts[thigh], Vec3::Z) * 0.05;
    let bulge = upper.reject_from_normalized((upper + lower).normalize_or_zero()) + front;
    let bulge = quat::rotate(arc(upper + lower, goal), bulge).reject_from_normalized(direction).normalize_or_zero();
    let knee = direction * along + bulge * (a * a - along * along).max(0.0).sqrt();
    for (part, from, to) in [(thigh, upper, knee), (thigh.plus(1), lower, direction * distance - knee)] {
        turns.parts[part] = quat::mul(arc(from, to), turns.parts[part]);
    }
}

/// The usual velocity of the lower foot while it is near its lowest.
pub(super) fn ground_velocity(times: &[f64], source: &[Feet]) -> Vec3 {
    let lowest = |point: usize| source.iter().flatten().map(|foot| foot[point].y).fold(f32::INFINITY, f32::min);
    let floors = [lowest(0), lowest(1)];
    let mut velocities = Vec::new();
    for (times, feet) in times.windows(2).zip(source.windows(2)) {
        let height =
            |&(side, point): &(usize, usize)| feet[0][side][point].y.max(feet[1][side][point].y) - floors[point];
        let low = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().min_by(|a, b| height(a).total_cmp(&height(b)));
        if let Some((side, point)) = low.filter(|low| height(low) < 0.03 && times[1] - times[0] > 1e-4) {
            velocities.push((feet[1][side][point] - feet[0][side][point]) / (times[1] - times[0]) as f32);
        }
    }
    let mut median = |axis: usize| {
        velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        velocities.get(velocities.len() / 2).map_or(0.0, |velocity| velocity[axis])
    };
    Some(Vec3::new(median(0), 0.0, median(2))).filter(|velocity| velocity.length() > 0.2).unwrap_or_default()
}

fn ease(seconds: f32, span: f32) -> f32 {
    let t = (1.0 - seconds / span.max(1e-6)).max(0.0);
    t * t * (3.0 - 2.0 * t)
}

/// The source's feet through time.
struct Track<'a> {
    times: &'a [f64],
    source: &'a [Feet],
    ground: Vec3,
    loops: bool,
}

impl Track<'_> {
    /// How a point moves over the ground between two frames.
    fn slip(&self, feet: &[Feet], (side, point): (usize, usize), from: usize, to: usize) -> Vec3 {
        feet[to][side][point] - feet[from][side][point] - self.ground * (self.times[to] - self.times[from]) as f32
    }

    /// How fast the ankle and the ball move from this frame to the next. Under 1, they are planted.
    fn speeds(&self, side: usize, frame: usize) -> [f32; 2] {
        // Over a thirtieth of a second at least, which sees through the jitter of a fast capture.
        let middle = (self.times[frame] + self.times[frame + 1]) * 0.5;
        let from = self.times.partition_point(|&time| time <= middle - 0.016).saturating_sub(1).min(frame);
        let to = self.times.partition_point(|&time| time < middle + 0.016).clamp(frame + 1, self.times.len() - 1);
        let allowed = (PLANTED_SPEED + 0.1 * self.ground.length()) * (self.times[to] - self.times[from]) as f32;
        [0, 1].map(|point| self.slip(self.source, (side, point), from, to).length() / allowed)
    }

    /// The turn at each frame, as a quaternion's vector part, that keeps a flat foot from swivelling.
    fn steadying(&self, side: usize, turn: impl Fn(usize) -> Quat) -> Vec<Vec3> {
        let is_flat = |frame| matches!(self.speeds(side, frame), [ankle, ball] if ankle < 0.5 && ball < 1.0);
        self.correction(is_flat, |run| {
            let middle = turn(run[run.len() / 2]);
            let back = |frame| quat::toward(Quat::IDENTITY, quat::mul(middle, turn(frame).conjugate())).xyz();
            let frames = [run[0]].into_iter().chain(run.iter().map(|frame| frame + 1));
            frames.map(|frame| back(frame).clamp_length_max(MOST_STEADYING)).collect()
        })
    }

    /// How far to move the target's foot at each frame.
    fn offsets(&self, side: usize, target: &[Feet]) -> Vec<Vec3> {
        let is_planted = |frame| self.speeds(side, frame).iter().any(|&speed| speed < 1.0);
        self.correction(is_planted, |run| {
            let (mut held, mut creep) = (vec![Vec3::ZERO], Vec3::ZERO);
            for &frame in run {
                let [ankle, ball] = self.speeds(side, frame);
                let pivot = (side, usize::from(ball < ankle));
                let [own, source] = [target, self.source].map(|feet| self.slip(feet, pivot, frame, frame + 1));
                let excess = (creep + source) - (creep + source).clamp_length_max(MOST_CREEP);
                creep += source - excess;
                held.push(held[held.len() - 1] - own + excess);
            }
            // On average the foot stays where it was, but it comes as near to the floor as the source's does.
            let lowest = |height: &dyn Fn(usize, Vec3) -> f32| {
                run.iter().zip(&held).map(|(&frame, &by)| height(frame, by)).fold(f32::INFINITY, f32::min)
            };
            let sink = lowest(&|f, by| target[f][side][0].y + by.y) - lowest(&|f, _| self.source[f][side][0].y);
            let shift = (held.iter().sum::<Vec3>() / held.len() as f32).with_y(sink);
            held.into_iter().map(|by| by - shift).collect()
        })
    }

    /// A value for each frame, which eases to 0 outside the runs of frames where `holds`. `hold` gives the values for
    /// one run, and for the frame after it.
    fn correction(&self, holds: impl Fn(usize) -> bool, hold: impl Fn(&[usize]) -> Vec<Vec3>) -> Vec<Vec3> {
        let count = self.times.len() - 1;
        if count == 0 {
            return vec![Vec3::ZERO];
        }
        // A loop is laid out three times, and its middle kept, so that a step may span its ends.
        let (laps, length) = (if self.loops { 3 } else { 1 }, self.times[count] - self.times[0]);
        let time = |index: usize| self.times[index % count] + (index / count) as f64 * length;
        let holds: Vec<bool> = (0..count).map(holds).collect();
        let frames: Vec<usize> = (0..laps).flat_map(|_| 0..count).collect();
        let (mut held, mut start) = (Vec::<(usize, Vec3)>::new(), 0);
        for run in frames.chunk_by(|&a, &b| holds[a] == holds[b]) {
            if holds[run[0]] {
                held.extend((start..).zip(hold(run)));
            }
            start += run.len();
        }
        let eased = |index: usize| {
            let next = held.partition_point(|&(other, _)| other < index);
            let (before, after) = (next.checked_sub(1).map(|before| held[before]), held.get(next).copied());
            let gap = before.zip(after).map_or(EASE_SECONDS, |(a, b)| (time(b.0) - time(a.0)) as f32).min(EASE_SECONDS);
            let share = |(other, by): (usize, Vec3)| by * ease((time(other) - time(index)).abs() as f32, gap);
            match after {
                Some((other, by)) if other == index => by,
                _ => before.into_iter().chain(after).map(share).sum(),
            }
        };
        let first = laps / 2 * count;
        let seam = if self.loops { eased(first + count) - eased(first) } else { Vec3::ZERO };
        (0..=count).map(|frame| eased(first + frame) - seam * (frame as f32 / count as f32)).collect()
    }

    /// A smooth curve that is nowhere under `values`.
    fn envelope(&self, values: &[f32], frame: usize) -> f32 {
        let length = self.times[self.times.len() - 1] - self.times[0];
        let laps: &[f64] = if self.loops { &[-1.0, 0.0, 1.0] } else { &[0.0] };
        let near = laps.iter().flat_map(|lap| {
            let now = self.times[frame] + lap * length;
            let from = self.times.partition_point(|&time| time < now - f64::from(EASE_SECONDS));
            let seconds = self.times[from..].iter().map(move |time| (time - now) as f32);
            let near = seconds.zip(&values[from..]).take_while(|(seconds, _)| *seconds < EASE_SECONDS).take(1024);
            near.map(|(seconds, value)| value * ease(seconds.abs(), EASE_SECONDS))
        });
        near.fold(values[frame], f32::max)
    }
}
