//! What some clips can do, and what they cannot.

use glam::Vec2;

use super::spot::{Spot, yaw_between};
use super::{AHEAD, STANDING};
use crate::base::stored::stored;

/// A thing counts as done once this many frames do it, so that a moment's noise does not.
const ENOUGH: usize = 6;
/// A turn is this many radians within a second.
const TURN: f32 = 0.7;

/// Each speed is the greatest at which the thing is done, in the rig's units a second, or None if it never is.
#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    pub top_speed: f32,
    /// In radians a second.
    pub top_turn: f32,
    stands: bool,
    turns_on_the_spot: bool,
    starts: Option<f32>,
    stops: Option<f32>,
    /// To the left and to the right, in both.
    turns: [Option<f32>; 2],
    sidesteps: [Option<f32>; 2],
    backs: Option<f32>,
    standing_speed: f32,
}

stored!(struct Coverage {
    top_speed, top_turn, stands, turns_on_the_spot, starts, stops, turns, sidesteps, backs, standing_speed
});

impl Coverage {
    pub(super) fn new<'a>(
        paths: impl Iterator<Item = &'a [Spot; 3]>,
        forward: Vec2,
        size: f32,
        is_mirrored: bool,
    ) -> Self {
        let (paths, standing_speed) = (Vec::from_iter(paths), 2.0 * STANDING * size);
        let top = |of: &dyn Fn(&[Spot; 3]) -> Option<f32>| {
            let mut all = Vec::from_iter(paths.iter().filter_map(|path| of(path)));
            let enough = ENOUGH.min(paths.len().div_ceil(100));
            (all.len() >= enough).then(|| *all.select_nth_unstable_by(enough - 1, |a, b| b.total_cmp(a)).1)
        };
        let first = |path: &[Spot; 3]| path[0].at.length() / AHEAD[0];
        let last = |path: &[Spot; 3]| path[2].at.distance(path[1].at) / AHEAD[0];
        let is_still = |speed: f32| speed < standing_speed;
        let moving = |path: &[Spot; 3], holds: bool| Some(first(path)).filter(|&speed| holds && !is_still(speed));
        let stands = |path: &[Spot; 3]| is_still(first(path)) && is_still(last(path));
        let way = |path: &[Spot; 3], point: usize| yaw_between(forward, path[point].at) - 0.5 * path[point].yaw;
        let goes = |path: &[Spot; 3], yaw: f32| [0, 2].iter().all(|&point| (way(path, point).abs() - yaw).abs() < 0.5);
        let sided = |value: f32, sign: f32| if is_mirrored { value.abs() } else { value * sign };
        let (quarter, half) = (std::f32::consts::FRAC_PI_2, std::f32::consts::PI);
        Self {
            top_speed: top(&|path| Some(first(path))).unwrap_or(0.0),
            top_turn: top(&|path| Some(path[2].yaw.abs() / AHEAD[2])).unwrap_or(0.0),
            stands: top(&|path| (stands(path) && path[2].yaw.abs() < TURN).then_some(0.0)).is_some(),
            turns_on_the_spot: top(&|path| {
                (is_still(path[2].at.length() / AHEAD[2]) && path[2].yaw.abs() > TURN).then_some(0.0)
            })
            .is_some(),
            starts: top(&|path| Some(last(path)).filter(|&last| !is_still(last) && first(path) < 0.5 * last)),
            stops: top(&|path| moving(path, is_still(last(path)))),
            turns: [1.0, -1.0].map(|sign| top(&|path| moving(path, sided(path[2].yaw, sign) > TURN))),
            sidesteps: [1.0, -1.0]
                .map(|sign| top(&|path| moving(path, goes(path, quarter) && sided(way(path, 0), sign) > 0.0))),
            backs: top(&|path| moving(path, goes(path, half))),
            standing_speed,
        }
    }

    /// What cannot be done, in words. Sidesteps matter only to a character that `strafes`.
    pub fn gaps(&self, strafes: bool) -> Vec<String> {
        if self.top_speed < self.standing_speed {
            return vec!["nothing moves".to_owned()];
        }
        let mut gaps = vec![format!("nothing is faster than {:.1} m/s", self.top_speed)];
        gaps.extend((!self.stands).then(|| "nothing stands still".to_owned()));
        gaps.extend((!self.turns_on_the_spot).then(|| "nothing turns on the spot".to_owned()));
        gaps.extend(self.starts.is_none().then(|| "nothing starts to move".to_owned()));
        let mut limited = |does: &str, top: Option<f32>| match top {
            None => gaps.push(format!("nothing {does}")),
            Some(top) if top < 0.85 * self.top_speed => gaps.push(format!("nothing {does} above {top:.1} m/s")),
            Some(_) => {}
        };
        limited("stops", self.stops);
        for (does, [left, right]) in
            [("turns", self.turns), ("steps", self.sidesteps)].into_iter().take(1 + usize::from(strafes))
        {
            if left == right {
                limited(&format!("{does} left or right"), left);
            } else {
                limited(&format!("{does} left"), left);
                limited(&format!("{does} right"), right);
            }
        }
        if strafes {
            limited("goes backward", self.backs);
        }
        gaps
    }
}
