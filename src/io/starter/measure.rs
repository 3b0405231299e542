//! What a clip's keys tell: whether it travels, how fast it walks, and when its feet land.

use glam::Vec3;

use crate::base::error::Result;
use crate::character::Character;
use crate::clip::{RawClip, Target};
use crate::model::Model;
use crate::retarget::Avatar;
use crate::rig::{Part, Rig};

const SAMPLES: usize = 100;
const LEVEL: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// The highest joint that ends the clip well away from where it began, and how far away, along the ground.
pub(super) fn travel(rig: &Rig, clip: &RawClip) -> Option<(usize, Vec3)> {
    let travels = clip.tracks.iter().filter_map(|track| {
        let Target::Translation(joint) = track.target else { return None };
        // A spline's value lies between its two tangents.
        let width = track.values.len() / track.times.len();
        let key = |index: usize| Vec3::from_slice(&track.values[index * width + (width - 3) / 2..]);
        let moved = key(track.times.len() - 1) - key(0);
        let parent = rig.hierarchy().parent(joint).map(|parent| rig.rest_matrices()[parent]);
        let moved = parent.unwrap_or_default().transform_vector(moved) * LEVEL;
        (moved.length() > 0.1 * rig.size()).then_some((joint, moved))
    });
    // A hand's IK target may end anywhere. What carries the body has many joints under it.
    let mut carried = vec![1; rig.joint_count()];
    for (joint, parent) in rig.hierarchy().parents_first().rev() {
        parent.into_iter().for_each(|parent| carried[parent] += carried[joint]);
    }
    let best = travels.map(|(joint, moved)| (carried[joint], joint, moved)).max_by_key(|(count, ..)| *count);
    best.filter(|(count, ..)| *count > 2 && 3 * count > rig.joint_count()).map(|(_, joint, moved)| (joint, moved))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Gait {
    /// The velocity over the ground at which its feet do not slide.
    pub velocity: Option<Vec3>,
    /// When the left and the right foot land, if each does so once.
    pub steps: Option<[f64; 2]>,
}

pub(super) fn gait(model: &Model, raw: &RawClip) -> Result<Gait> {
    let (rig, seconds) = (model.rig(), raw.seconds());
    let moved = travel(rig, raw).map_or(Vec3::ZERO, |(_, moved)| moved);
    let mut gait = Gait { velocity: (moved != Vec3::ZERO).then(|| moved / seconds as f32), steps: None };
    let parts = Avatar::find_parts(rig);
    let joint = |wanted| parts.iter().find(|(part, _)| *part == wanted).map(|(_, joint)| *joint);
    // A runner's ankle rolls forward while the toes stay put.
    let feet = joint(Part::LeftToes).zip(joint(Part::RightToes)).or(joint(Part::LeftFoot).zip(joint(Part::RightFoot)));
    let Some((left, right)) = feet.filter(|_| seconds > 0.0) else {
        return Ok(gait);
    };
    let (mut character, dt) = (Character::looping(&model.clip(&raw.name)?), seconds / SAMPLES as f64);
    let mut paths = [Vec::new(), Vec::new()];
    for sample in 0..SAMPLES {
        character.seek(character.root(), sample as f64 * dt)?;
        character.step(0.0)?;
        for (path, foot) in paths.iter_mut().zip([left, right]) {
            path.push(character.joint_matrix(foot).translation() - moved * (sample as f32 / SAMPLES as f32));
        }
    }
    let velocity = -(planted_slide(&paths[0]) + planted_slide(&paths[1])) / (2.0 * dt as f32);
    if velocity.length() > 0.05 * rig.size() {
        gait.velocity = gait.velocity.or(Some(velocity));
        let [left, right] = paths.map(|path| landing(&path, velocity).map(|sample| sample as f64 * dt));
        gait.steps = left.zip(right).filter(|(left, right)| (left - right).abs() > 0.02).map(Into::into);
    }
    Ok(gait)
}

/// A foot's usual move between samples while it is near its lowest.
fn planted_slide(path: &[Vec3]) -> Vec3 {
    let mut moves: Vec<_> = path.windows(2).map(|pair| (pair[0].y + pair[1].y, pair[1] - pair[0])).collect();
    moves.sort_by(|a, b| a.0.total_cmp(&b.0));
    moves.truncate(SAMPLES / 5);
    let median = |axis: usize| {
        let mut along: Vec<_> = moves.iter().map(|(_, moved)| moved[axis]).collect();
        along.sort_by(f32::total_cmp);
        along[along.len() / 2]
    };
    Vec3::new(median(0), 0.0, median(2))
}

/// The sample at which a foot reaches furthest ahead, if it swings ahead just once.
fn landing(path: &[Vec3], ahead: Vec3) -> Option<usize> {
    let reach: Vec<_> = path.iter().map(|at| at.dot(ahead)).collect();
    let mean = reach.iter().sum::<f32>() / reach.len() as f32;
    let swings = (0..reach.len()).filter(|&at| reach[at] <= mean && reach[(at + 1) % reach.len()] > mean).count();
    (0..reach.len()).max_by(|&a, &b| reach[a].total_cmp(&reach[b])).filter(|_| swings == 1)
}
