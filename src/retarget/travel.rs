//! Motion capture travels on its hips. Where it gets somewhere and its root does not, the root goes along under them.

use glam::{Quat, Vec3};

use super::human_pose::Turns;
use crate::clip::{RootMotionSettings, headings};
use crate::math::quat;
use crate::rig::Part::Hips;

/// Less than these, in legs and in radians, is the sway of a cycle on the spot if it is left at the end.
const NET_TRAVEL: f32 = 0.25;
const NET_TURN: f32 = 0.52;
/// Less than these is a lunge or a swing, if the body comes back from it.
const FARTHEST_TRAVEL: f32 = 1.5;
const FARTHEST_TURN: f32 = 1.9;

/// The hips' travel and heading in each frame, from where they are in the first.
fn course(times: &[f64], frames: &[Turns], settings: &RootMotionSettings) -> Vec<(Vec3, f32)> {
    let (first, counted) = (&frames[0], Vec3::new(1.0, f32::from(settings.vertical), 1.0));
    let turns = frames.iter().map(|turns| quat::mul(turns.parts[Hips], first.parts[Hips].conjugate()));
    let travels = frames.iter().map(|turns| (turns.carriage.position - first.carriage.position) * counted);
    travels.zip(headings(times, turns)).collect()
}

/// Whether some frames travel, and whether they turn.
fn judge(times: &[f64], frames: &[Turns], settings: &RootMotionSettings) -> [bool; 2] {
    let course = course(times, frames, settings);
    let (travel, turn) = course[course.len() - 1];
    [
        travel.length() > NET_TRAVEL || course.iter().any(|(travel, _)| travel.length() > FARTHEST_TRAVEL),
        turn.abs() > NET_TURN || course.iter().any(|(_, turn)| turn.abs() > FARTHEST_TURN),
    ]
}

/// Moves the root of `frames`, of which those from `first` on are the cut. `take` has a few from the whole take, so that
/// every cut of one that travels or turns does too.
pub(super) fn follow_hips(
    (times, frames): (&[f64], &mut [Turns]),
    first: usize,
    take: (&[f64], &[Turns]),
    settings: &RootMotionSettings,
) {
    let (place, turn) = frames[0].carriage.root;
    let is_still = |turns: &Turns| {
        turns.carriage.root.0.distance(place) < 1e-4 && quat::small_angle(turns.carriage.root.1, turn) < 1e-4
    };
    let [cut, whole] =
        [(&times[first..], &frames[first..]), take].map(|(times, frames)| judge(times, frames, settings));
    let (travels, turns_round) = (cut[0] || whole[0], settings.turn && (cut[1] || whole[1]));
    if frames.iter().all(is_still) && (travels || turns_round) {
        let under = frames[0].carriage.position * Vec3::new(1.0, 0.0, 1.0);
        for ((travel, heading), turns) in course(times, frames, settings).into_iter().zip(frames) {
            let turn = if turns_round { quat::from_axis_angle(Vec3::Y, heading) } else { Quat::IDENTITY };
            turns.carriage.root = (under + travel, turn);
        }
    }
}
