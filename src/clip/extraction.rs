//! Taking a joint's travel out of a clip, and choosing where the body then stands.

use glam::{DVec3, Quat, Vec3, Vec4};

use super::Source;
use super::curves::{corners, leaves_rest, model_at, value_at};
use super::heading::headings;
use super::motion::{MotionTrack, Travel};
use super::raw::{Curve, Curves, Interpolation, Target};
use super::settings::{RootMotionSettings, Start};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits::Limits;
use crate::math::{JointMatrix, quat};
use crate::rig::{Body, Part, Rig};

const LEVEL: Vec3 = Vec3::new(1.0, 0.0, 1.0);
/// A cut that travels less than this fraction of the rig's size has no direction of travel.
const LEAST_TRAVEL: f32 = 0.05;
/// A body that starts this fraction of the rig's size from the origin is outside any capsule round it.
const FAR_OFF: f32 = 0.5;

/// Takes the travel from `start` to `end` out of `curves`.
pub(super) fn extract(
    rig: &Rig,
    curves: &mut Curves,
    (settings, source): (&RootMotionSettings, &mut Source),
    (start, end): (f64, f64),
    limits: &Limits,
) -> Result<MotionTrack> {
    check_range("`heading`", settings.heading_degrees().into(), -360.0..=360.0)?;
    check_range("`floor`", settings.floor_height().into(), -1e9..=1e9)?;
    let joint = rig.joint(&settings.joint)?.index();
    let chain: Vec<usize> = rig.hierarchy().upward(joint).collect();
    if let Some(part) = source.body.and_then(|body| limb_above(body, &chain)) {
        let cause = format!("is in the body's {}, and does not carry it; name the root or the hips", part.name());
        source.warnings.push(format!("its root motion's joint `{}` {cause}", settings.joint));
    }
    let mut keys = 0usize;
    let mut sample_times = |curves: &Curves, joints: &[usize]| {
        let times = sample_times(curves, joints, start, end);
        keys = keys.saturating_add(times.clone().count().saturating_mul(2 * joints.len()));
        limits.on_keys().check(keys, "its root motion makes too many keys").map(|()| times.collect::<Vec<_>>())
    };
    let times = sample_times(curves, &chain)?;
    // A cut that is left as recorded stands where the whole clip does.
    let origin = if settings.start == Start::File { source.origin } else { start };
    let mut track = follow(rig, curves, settings, (joint, origin), times)?;
    let stand = Stand::at(rig, curves, source, joint, start);
    let placement = placement(rig, settings, &stand, &track, end);
    let off = track.at(start).inverse_matrix().transform_point(stand.position) * LEVEL;
    if settings.start == Start::File && source.body.is_some() && off.length() > FAR_OFF * rig.size() {
        let (off, way_out) = (off.length(), "give its `root_motion` a `start: Body` or `start: Travel`");
        source.warnings.push(format!("its body stands {off:.2} from the character's origin; to centre it, {way_out}"));
    }
    let is_still = |at: &Vec4| at.truncate().length() <= 1e-6 * rig.size().max(1e-3) && at.w.abs() <= 1e-6;
    if track.path.values.iter().all(is_still) && placement == Travel::default() {
        let path = Curve::constant(Target::Translation(joint), Vec4::ZERO);
        return Ok(MotionTrack { joint, path, pivot: DVec3::ZERO });
    }
    track.append(placement);
    let moves = (0..rig.joint_count()).map(|joint| leaves_rest(rig, curves, joint)).collect();
    for top in tops_of_moving_branches(rig, &chain, moves) {
        let times = sample_times(curves, &[&chain[..], &[top]].concat())?;
        hold_back(&track, rig, curves, top, times);
    }
    track.count_from_first_key();
    Ok(track)
}

/// The arm, leg or neck that a joint lies in, given the joint and its ancestors.
fn limb_above(body: &Body, chain: &[usize]) -> Option<Part> {
    let mut parts = chain.iter().filter_map(|&joint| body.part_of(joint));
    parts.find(|&part| part.is_limb() || part == Part::Neck)
}

/// The joint's travel at these times, from where it is at the time `origin`.
fn follow(
    rig: &Rig,
    curves: &Curves,
    settings: &RootMotionSettings,
    (joint, origin): (usize, f64),
    times: Vec<f64>,
) -> Result<MotionTrack> {
    let first = model_at(rig, curves, joint, origin);
    let (pivot, facing) = (first.translation(), first.to_transform().rotation.conjugate());
    let models: Vec<JointMatrix> = times.iter().map(|&time| model_at(rig, curves, joint, time)).collect();
    let turns = models.iter().map(|now| quat::mul(now.to_transform().rotation, facing));
    let yaws = if settings.turn { headings(&times, turns) } else { vec![0.0; times.len()] };
    let counted = Vec3::new(1.0, f32::from(settings.vertical), 1.0);
    let path = models.iter().zip(yaws).map(|(now, yaw)| ((now.translation() - pivot) * counted).extend(yaw));
    let path: Vec<Vec4> = path.collect();
    if !(pivot.is_finite() && path.iter().all(|at| at.is_finite())) {
        return Err(Error::invalid(format!("joint `{}` is scaled or moved too far to follow", settings.joint)));
    }
    Ok(MotionTrack { joint, path: Curve::linear(Target::Translation(joint), times, path), pivot: pivot.as_dvec3() })
}

/// Where the body is at one time: a humanoid's hips, or else the joint that travels.
struct Stand {
    position: Vec3,
    /// The way that it faces then, and the way that the rig's clips should.
    forward: Vec3,
    facing: Vec3,
}

impl Stand {
    fn at(rig: &Rig, curves: &Curves, source: &Source, joint: usize, time: f64) -> Self {
        let part = |part| source.body.and_then(|body| body.joint(part));
        let (hips, facing) = (part(Part::Hips).unwrap_or(joint), source.body.map_or(Vec3::Z, |body| body.facing));
        let [now, rest] = [model_at(rig, curves, hips, time), rig.rest_matrices()[hips]];
        let turn = quat::mul(now.to_transform().rotation, rest.to_transform().rotation.conjugate());
        let socket = |part: Option<usize>| part.map(|joint| model_at(rig, curves, joint, time).translation());
        let across = socket(part(Part::LeftUpperLeg)).zip(socket(part(Part::RightUpperLeg))).map(|(l, r)| l - r);
        let forward = across.unwrap_or_else(|| quat::rotate(turn, Vec3::X)).cross(Vec3::Y);
        Self { position: now.translation(), forward, facing }
    }
}

/// Where, in the first frame of the track, the character's origin is put.
fn placement(rig: &Rig, settings: &RootMotionSettings, stand: &Stand, track: &MotionTrack, end: f64) -> Travel {
    let travel = track.path.sample(end).truncate() * LEVEL;
    let (position, forward) = match settings.start {
        Start::File => (Vec3::ZERO, stand.facing),
        Start::Travel if travel.length() > LEAST_TRAVEL * rig.size() => (stand.position, travel),
        Start::Travel | Start::Body => (stand.position, stand.forward),
    };
    let heading = |direction: Vec3| f64::from(libm::atan2f(direction.x, direction.z));
    let yaw = heading(forward) - heading(stand.facing) - f64::from(settings.heading_degrees()).to_radians();
    Travel { translation: position.with_y(settings.floor_height()).as_dvec3(), yaw }
}

/// Undoes the travel on one joint, whose ancestors are all at rest.
fn hold_back(track: &MotionTrack, rig: &Rig, curves: &mut Curves, joint: usize, times: Vec<f64>) {
    let parent = rig.hierarchy().parent(joint).map_or(JointMatrix::IDENTITY, |parent| rig.rest_matrices()[parent]);
    let Some(parent_inverse) = parent.inverse() else { return };
    let held = times.iter().map(|&time| {
        let undo = parent_inverse * track.at(time).inverse_matrix() * parent;
        let translation = value_at(rig, curves, Target::Translation(joint), time).truncate();
        let rotation = Quat::from_vec4(value_at(rig, curves, Target::Rotation(joint), time));
        (undo.transform_point(translation).extend(0.0), Vec4::from(quat::mul(undo.to_transform().rotation, rotation)))
    });
    let (translations, rotations) = held.unzip();
    for (target, values) in [(Target::Translation(joint), translations), (Target::Rotation(joint), rotations)] {
        curves.insert(target, Curve::linear(target, times.clone(), values));
    }
}

/// The joints' key times, with more between them where anything turns or curves.
fn sample_times(curves: &Curves, joints: &[usize], start: f64, end: f64) -> impl Iterator<Item = f64> + Clone + use<> {
    const RATE: f64 = 120.0;
    const MOST_PARTS: f64 = 256.0;
    let own = || joints.iter().flat_map(|&joint| Target::all_of(joint)).filter_map(|target| curves.get(&target));
    let keys = corners(own(), start, end);
    let bends = |curve: &Curve| curve.is_rotation || curve.interpolation == Interpolation::CubicSpline;
    let most = if own().any(|curve| bends(curve) && curve.spread(curve.values[0]) > 1e-6) { MOST_PARTS } else { 1.0 };
    let between = (1..keys.len()).flat_map(move |next| {
        let (from, to) = (keys[next - 1], keys[next]);
        let parts = ((to - from) * RATE - 0.01).ceil().clamp(1.0, most);
        (0..parts as usize).map(move |part| from + (to - from) * part as f64 / parts)
    });
    between.chain([end])
}

/// The tops of the branches that a clip moves, given which joints it `moves`: the travelling joint (`chain[0]`) or its
/// highest moving ancestor, and any beside them, such as feet that are not children of the hips. What the clip leaves at
/// rest rides along.
pub(super) fn tops_of_moving_branches(rig: &Rig, chain: &[usize], mut moves: Vec<bool>) -> Vec<usize> {
    let highest = chain.iter().rposition(|&joint| moves[joint]).unwrap_or(0);
    let mut is_above = vec![false; rig.joint_count()];
    chain[highest + 1..].iter().for_each(|&joint| is_above[joint] = true);
    moves[chain[highest]] = true;
    let mut tops = Vec::new();
    for (joint, parent) in rig.hierarchy().parents_first().rev() {
        if moves[joint] && !is_above[joint] {
            match parent.filter(|&parent| !is_above[parent]) {
                Some(parent) => moves[parent] = true,
                None => tops.push(joint),
            }
        }
    }
    tops
}
