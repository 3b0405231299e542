//! The velocities that some frames can keep up. A goal between two gaits, or below the slowest, matches no frame well,
//! and standing still may match it best. So the nearest gait is searched for instead, and played slower or faster.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{AHEAD, Database, Filter, STANDING, Spot};
use crate::base::stored::stored;

/// The speeds of one gait are within this ratio of each other, and its directions within this many radians.
const SPEED_BAND: f32 = 1.1;
const ANGLE_BAND: f32 = 0.8;
/// A gait has to last this many frames in all, and this share of those that its set has of any.
const LEAST_FRAMES: usize = 20;
const LEAST_SHARE: f32 = 0.01;
/// The most that a goal is scaled down and up to reach a gait.
const STRETCHES: [f32; 2] = [0.7, 2.5];

/// A way of going straight on at a steady speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    /// As the body sees it.
    direction: Vec2,
    speed: f32,
}

stored!(struct Gait { direction, speed });

/// The gaits of some frames' paths, and of their images in a mirror `across` that axis.
pub(super) fn gaits<'a>(paths: impl Iterator<Item = &'a [Spot; 3]>, size: f32, across: Option<usize>) -> Vec<Gait> {
    let mut bands = BTreeMap::<[i32; 2], (Vec2, usize)>::new();
    for path in paths {
        let [first, whole] = [0, 2].map(|point| path[point].at / AHEAD[point]);
        let speed = whole.length();
        if speed > 2.0 * STANDING * size && first.distance(whole) < 0.15 * speed && path[2].yaw.abs() < 0.4 {
            let band = [libm::logf(speed / size) / libm::logf(SPEED_BAND), libm::atan2f(whole.x, whole.y) / ANGLE_BAND];
            let (sum, count) = bands.entry(band.map(|band| band.round() as i32)).or_default();
            (*sum, *count) = (*sum + whole, *count + 1);
        }
    }
    let all: usize = bands.values().map(|(_, count)| count).sum();
    let lasting = bands.values().filter(|(_, count)| *count >= LEAST_FRAMES.max((LEAST_SHARE * all as f32) as usize));
    let sides = lasting.map(|&(sum, count)| sum / count as f32).flat_map(|velocity| {
        let image =
            across.map(|across| velocity * if across == 0 { Vec2::new(-1.0, 1.0) } else { Vec2::new(1.0, -1.0) });
        [Some(velocity), image.filter(|image| image.distance(velocity) > 0.5 * velocity.length())]
    });
    sides.flatten().map(|velocity| Gait { direction: velocity.normalize(), speed: velocity.length() }).collect()
}

impl Database {
    /// What to multiply a velocity, as the body will see it, by to make it that of a gait that may be played.
    /// The gait that has the `present` speed is favoured, so that two do not take turns.
    pub(super) fn stretch(&self, velocity: Vec2, present: f32, filter: &Filter) -> f32 {
        let (speed, allowed) = (velocity.length(), self.allowed(filter));
        if speed <= STANDING * self.anatomy.size {
            return 1.0;
        }
        let apart = |a: f32, b: f32| a.max(b) / a.min(b);
        let cost = |gait: &Gait| {
            let favour = if apart(gait.speed, present) < SPEED_BAND { 0.1 } else { 0.0 };
            apart(gait.speed, speed) - 2.0 * gait.direction.dot(velocity) / speed - favour
        };
        let gaits = self.sets.iter().filter(|set| allowed(set.tags)).flat_map(|set| &set.gaits);
        let nearest = gaits.map(|gait| (cost(gait), gait.speed)).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or(1.0, |(_, own)| (own / speed).clamp(STRETCHES[0], STRETCHES[1]))
    }
}
