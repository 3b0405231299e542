//! Odd frames, such as a leading T-pose or a glitch. They are kept apart, so that they widen no range and bend no curve
//! for the rest of their clip.

use std::ops::Range;

use super::grid::Knots;
use super::rounding::Turns;
use crate::math::{INSTANT, quat};

/// An interval is odd if a joint turns so many times as fast in it as any does for this share of the clip's time.
const ODD_PACE: f64 = 8.0;
const USUAL_SHARE: f64 = 0.97;
/// In radians a second.
const LEAST_USUAL_PACE: f64 = 1.0;

/// The stretches of odd intervals. There are none if they would be many, or all of the clip.
pub(super) fn odd_stretches(turns: &Turns, knots: &Knots) -> Vec<Range<usize>> {
    let seconds = |interval: usize| knots.time(0, interval + 1) - knots.time(0, interval);
    let mut paces = vec![0.0_f64; turns.frames - 1];
    for own in &turns.of_joints {
        // A step's jump takes no time, and has no pace.
        for (interval, pair) in own.windows(2).enumerate().filter(|&(interval, _)| seconds(interval) > INSTANT) {
            paces[interval] = paces[interval].max(f64::from(quat::small_angle(pair[0], pair[1])) / seconds(interval));
        }
    }
    let (mut by_pace, mut left) =
        (Vec::from_iter(0..paces.len()), USUAL_SHARE * (knots.time(0, paces.len()) - knots.time(0, 0)));
    by_pace.sort_by(|&a, &b| paces[a].total_cmp(&paces[b]));
    let usual = by_pace.into_iter().find(|&interval| {
        left -= seconds(interval);
        left <= 0.0
    });
    let least = usual.map_or(f64::INFINITY, |usual| ODD_PACE * paces[usual].max(LEAST_USUAL_PACE));
    let odd = Vec::from_iter((0..paces.len()).filter(|&interval| paces[interval] > least));
    let stretches = odd.chunk_by(|a, b| a + 1 == *b).map(|own| own[0]..own[own.len() - 1] + 1);
    stretches.filter(|_| odd.len() <= 20 + paces.len() / 50).collect()
}

/// With the frames that only odd intervals use replaced by a neighbour.
pub(super) fn without<'a>(turns: &Turns<'a>, stretches: &[Range<usize>]) -> Turns<'a> {
    let mut of_joints = turns.of_joints.clone();
    for own in of_joints.iter_mut().filter(|own| own.len() > 1) {
        for &Range { start, end } in stretches {
            let neighbour = own[if start == 0 { end } else { start }];
            own[start..if end + 1 == turns.frames { end + 1 } else { end }].fill(neighbour);
        }
        quat::make_continuous(own);
    }
    Turns::new(turns.rig, turns.frames, of_joints)
}
