//! Finding when a humanoid's feet land.

use super::Avatar;
use super::feet::{self, Feet};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::clip::{Curves, local_at};
use crate::math::quat;
use crate::rig::Part;

const RATE: f64 = 120.0;
/// A foot is down while it is slower than this over the ground, in legs a second, plus a share of the fastest that it is.
const DOWN_SPEED: f32 = 0.3;
const SHARE_OF_FASTEST: f32 = 0.2;
/// It must also be within this many legs of its lowest, so that the top of a jump or a kick does not count.
const DOWN_HEIGHT: f32 = 0.12;
/// A foot has stepped once it has moved this many legs since it was down.
const LEAST_STEP: f32 = 0.12;

pub(crate) struct Footstep {
    /// On the file's clock.
    pub seconds: f64,
    pub is_right: bool,
}

impl Avatar {
    /// The landings from `start` to `end`, in order. In a clip that loops, a step may span its ends.
    pub(crate) fn footsteps(
        &self,
        curves: &Curves,
        (start, end): (f64, f64),
        is_seamless: bool,
        limits: &Limits,
    ) -> Result<Vec<Footstep>> {
        let (solver, count) = (&self.0.solver, ((end - start) * RATE).ceil() as usize);
        limits.on_keys().check(count.saturating_mul(50), "the clip has too many frames")?;
        if count < 2 {
            return Ok(Vec::new());
        }
        let read = |time: f64| {
            let placed = solver.place(|joint| local_at(self.rig(), curves, joint, time));
            let turns = solver.read(&placed, None);
            (feet::measure(solver, &placed, &turns), turns.parts)
        };
        let times = Vec::from_iter((0..=count).map(|frame| start + (end - start) * frame as f64 / count as f64));
        let (feet, (_, first), (_, last)) = (Vec::from_iter(times.iter().map(|&t| read(t).0)), read(start), read(end));
        let joins = |part| quat::small_angle(first[part], last[part]) < 0.1;
        let loops = is_seamless || Part::all().filter(|part| part.is_limb()).all(joins);
        let step = |is_right: bool| {
            let frames = landings(&times, &feet, is_right.into(), loops).into_iter();
            frames.map(|frame| Footstep { seconds: times[frame], is_right }).collect::<Vec<_>>()
        };
        let mut steps = Vec::from_iter([false, true].into_iter().flat_map(step));
        steps.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        // Markers need times of their own, so both feet coming down together are one step.
        steps.dedup_by_key(|step| step.seconds);
        Ok(steps)
    }
}

/// The frames at which one foot comes down.
fn landings(times: &[f64], feet: &[Feet], side: usize, loops: bool) -> Vec<usize> {
    let (ground, count) = (feet::ground_velocity(times, feet), times.len() - 1);
    let speed = |frame: usize| {
        // Over a thirtieth of a second, which sees through the jitter of a capture.
        let (from, to) = (frame.saturating_sub(1), count.min(frame + 3));
        let velocity =
            |point: usize| (feet[to][side][point] - feet[from][side][point]) / (times[to] - times[from]) as f32;
        (velocity(0) - ground).length().min((velocity(1) - ground).length())
    };
    let speeds = Vec::from_iter((0..count).map(speed));
    let height = |frame: usize| feet[frame][side][0].y.min(feet[frame][side][1].y);
    let (mut since, mut found) = (0.0, Vec::new());
    // A loop is gone through twice, so that the second time knows how the first ended.
    for lap in 0..=usize::from(loops) {
        found.clear();
        for frame in 0..count {
            let near = frame.saturating_sub(RATE as usize / 2)..count.min(frame + RATE as usize / 2);
            let fastest = near.clone().map(|frame| speeds[frame]).fold(0.0, f32::max);
            let lowest = near.map(height).fold(f32::INFINITY, f32::min);
            if speeds[frame] > DOWN_SPEED + SHARE_OF_FASTEST * fastest || height(frame) > lowest + DOWN_HEIGHT {
                since += speeds[frame] * (times[frame + 1] - times[frame]) as f32;
            } else if std::mem::take(&mut since) > LEAST_STEP && lap == usize::from(loops) {
                found.push(frame);
            }
        }
    }
    found
}
