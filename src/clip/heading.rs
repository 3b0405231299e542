//! The way that a body faces as it turns, leans and tumbles.

use std::f32::consts::TAU;

use glam::Quat;

/// The squared cosine of half of 110°. A body that is tilted further has no heading of its own: near upside down, the
/// least lean would swing it by half a turn.
const LEAST_UPRIGHT: f32 = 0.33;

/// The turn about +Y in each rotation, in radians, with whole turns added so that it is continuous. Through a roll or a
/// flip it goes evenly from the heading before to the one after.
pub(crate) fn headings(times: &[f64], rotations: impl IntoIterator<Item = Quat>) -> Vec<f32> {
    let (mut headings, mut last) = (vec![0.0; times.len()], None::<usize>);
    for (frame, rotation) in rotations.into_iter().enumerate() {
        if rotation.y * rotation.y + rotation.w * rotation.w < LEAST_UPRIGHT {
            headings[frame] = last.map_or(0.0, |last| headings[last]);
            continue;
        }
        let (own, before) = (2.0 * libm::atan2f(rotation.y, rotation.w), last.map(|last| headings[last]));
        let heading = own + TAU * ((before.unwrap_or(0.0) - own) / TAU).round();
        match last.replace(frame).zip(before) {
            None => headings[..frame].fill(heading),
            Some((last, before)) => (last + 1..frame).for_each(|between| {
                let share = (times[between] - times[last]) / (times[frame] - times[last]);
                headings[between] = before + (heading - before) * share as f32;
            }),
        }
        headings[frame] = heading;
    }
    headings
}
