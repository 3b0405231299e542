//! Clips in the standard body's terms.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::feet::{self, Feet};
use super::human_pose::Turns;
use super::travel::follow_hips;
use super::{Avatar, HumanPose, Parts};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::clip::{ClipSettings, Curve, Curves, RawClip, Target, frame_times, local_at};
use crate::math::{Transform, quat};
use crate::rig::{Part, Rig};

/// How many frames of the whole take a cut keeps, to tell whether the take travels.
const GLIMPSES: usize = 48;

/// A humanoid's clip as muscles, free of its rig: one of these serves a whole cast. Cloning shares it.
///
/// ```
/// use playgraph::{Avatar, ClipSettings, HumanClip, Model};
///
/// let library = Model::load("assets/mannequin.glb")?;
/// let walk = HumanClip::new(&Avatar::new(library.rig())?, library.raw_clip("walk")?)?;
///
/// let hero = Model::load("assets/mannequin.glb")?;
/// let clip = walk.clip_for(&Avatar::new(hero.rig())?, &ClipSettings::new().lock_feet(true))?;
/// assert_eq!(clip.seconds(), 1.0);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct HumanClip(Arc<Data>);

struct Data {
    name: String,
    seconds: f64,
    /// At least one.
    times: Vec<f64>,
    poses: Vec<HumanPose>,
    feet: Vec<Feet>,
    /// A few times through the whole take, from where its motion begins, and the poses then.
    glimpses: (Vec<f64>, Vec<HumanPose>),
    /// Morph weights and curves go by name, so they keep the rig that names them.
    floats: (Rig, Curves),
}

impl HumanClip {
    /// Reads a clip that animates the avatar's rig.
    ///
    /// # Errors
    /// If a track is malformed or its target missing, or the clip is past the default [`Limits`].
    pub fn new(avatar: &Avatar, raw: &RawClip) -> Result<Self> {
        raw.check(avatar.rig())?;
        let (seconds, limits) = (raw.seconds(), Limits::default());
        limits.check_seconds(seconds)?;
        Self::read(avatar, raw, (0.0, seconds), &limits)
    }

    /// Reads only the part within `range` of a clip that has been checked.
    pub(crate) fn read(avatar: &Avatar, raw: &RawClip, range: (f64, f64), limits: &Limits) -> Result<Self> {
        let (rig, solver, seconds) = (avatar.rig(), &avatar.0.solver, raw.seconds());
        let frame = |curves: &Curves, time: f64, world: Quat| {
            let placed = solver.place(|joint| match local_at(rig, curves, joint, time) {
                local if world == Quat::IDENTITY || rig.hierarchy().parent(joint).is_some() => local,
                local => Transform::new(
                    quat::rotate(world, local.translation),
                    quat::mul(world, local.rotation),
                    local.scale,
                ),
            });
            let turns = solver.read(&placed, avatar.0.root.filter(|_| world == Quat::IDENTITY));
            (HumanPose::from_turns(&turns), feet::measure(solver, &placed, &turns))
        };
        let begins = raw.end_of_leading_pose().unwrap_or(0.0);
        let moments = Vec::from_iter((0..=GLIMPSES).map(|i| begins + (seconds - begins) * i as f64 / GLIMPSES as f64));
        let glimpse = |world| {
            let pose = |&time: &f64| frame(&raw.curves_within(time, (time, time)), time, world).0;
            Vec::from_iter(moments.iter().map(pose))
        };
        let as_recorded = glimpse(Quat::IDENTITY);
        let (world, glimpses) = match is_z_up(&as_recorded) {
            true => (Z_UP_TO_Y_UP, glimpse(Z_UP_TO_Y_UP)),
            false => (Quat::IDENTITY, as_recorded),
        };
        let mut curves = raw.curves_within(range.0, range);
        let times = frame_times(&curves, solver.joints(), range, limits)?;
        let (poses, feet) = times.iter().map(|&time| frame(&curves, time, world)).unzip();
        curves.retain(|target, _| target.joint().is_none());
        let (name, glimpses, floats) = (raw.name.clone(), (moments, glimpses), (rig.clone(), curves));
        Ok(Self(Arc::new(Data { name, seconds, times, poses, feet, glimpses, floats })))
    }

    /// When its motion begins, after any leading T-pose.
    pub(crate) fn origin(&self) -> f64 {
        self.0.glimpses.0[0]
    }

    /// The name that it had in its file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its length, which no setting has cut yet.
    pub fn seconds(&self) -> f64 {
        self.0.seconds
    }

    /// The pose at a time, held at either end.
    pub fn pose_at(&self, seconds: f64) -> HumanPose {
        let Data { times, poses, .. } = &*self.0;
        match times.partition_point(|&time| time <= seconds) {
            0 => poses[0].clone(),
            next if next == times.len() || times[next - 1] == seconds => poses[next - 1].clone(),
            next => {
                let t = (seconds - times[next - 1]) / (times[next] - times[next - 1]);
                poses[next - 1].between(&poses[next], t as f32)
            }
        }
    }

    pub(crate) fn floats(&self) -> &(Rig, Curves) {
        &self.0.floats
    }

    /// The joints' curves on an avatar's rig, from `start` to `end`. With root motion they are also right at its
    /// [origin](Self::origin).
    pub(crate) fn curves_for(&self, avatar: &Avatar, settings: &ClipSettings, (start, end): (f64, f64)) -> Curves {
        let (rig, solver) = (avatar.rig(), &avatar.0.solver);
        let first = self.0.times.partition_point(|&time| time <= start).saturating_sub(1);
        let last = self.0.times.partition_point(|&time| time < end).clamp(first, self.0.times.len() - 1);
        let ((moments, glimpses), turns) = (&self.0.glimpses, |pose: &HumanPose| pose.to_turns(&avatar.0.ranges));
        let before = usize::from(settings.root_motion.is_some() && moments[0] < self.0.times[first]);
        let times = &[&moments[..before], &self.0.times[first..=last]].concat()[..];
        let mut frames = Vec::from_iter(glimpses[..before].iter().chain(&self.0.poses[first..=last]).map(turns));
        let above_hips = || rig.hierarchy().upward(avatar.0.joints[Part::Hips].unwrap_or_default()).skip(1);
        let mut root = avatar.0.root;
        if let Some(motion) = &settings.root_motion
            && let Some(joint) = above_hips().find(|&joint| rig.joint_names().name(joint) == motion.joint)
        {
            root = Some(joint);
            follow_hips((times, &mut frames), before, (moments, &Vec::from_iter(glimpses.iter().map(turns))), motion);
        }
        let write = |turns: &Turns, keep: &mut dyn FnMut(usize, Transform)| {
            solver.write(turns, root, |joint, change| {
                let mut local = rig.raw_joints()[joint].rest;
                if change(&mut local) {
                    keep(joint, local);
                }
            })
        };
        if settings.lock_feet {
            let (times, frames) = (&times[before..], &mut frames[before..]);
            feet::lock(solver, times, &self.0.feet[first..=last], frames, |turns| write(turns, &mut |_, _| ()));
        }
        let (times, frames) = if solver.has_loose_joints() { finer(times, &frames) } else { (times.to_vec(), frames) };
        let mut keys = BTreeMap::<Target, Vec<Vec4>>::new();
        for turns in &frames {
            write(turns, &mut |joint, local| {
                keys.entry(Target::Translation(joint)).or_default().push(local.translation.extend(0.0));
                keys.entry(Target::Rotation(joint)).or_default().push(local.rotation.into());
            });
        }
        keys.retain(|target, values| values.iter().any(|&value| value != target.rest(rig)));
        keys.into_iter().map(|(target, values)| (target, Curve::linear(target, times.clone(), values))).collect()
    }
}

const Z_UP_TO_Y_UP: Quat = Quat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// Whether a take was recorded in a world with +Z up: for most of it the body stands along +Z at its own height there,
/// and it leaves the floor that one who only lies in that way would stay on.
fn is_z_up(poses: &[HumanPose]) -> bool {
    let stands = |pose: &&HumanPose| {
        let up = quat::rotate(pose.to_turns(&Parts::all(None)).parts[Part::Hips], Vec3::Y);
        up.z > 0.8 && (0.6..1.5).contains(&pose.position_in_legs().z)
    };
    let leaves_floor = |pose: &HumanPose| !(-0.25..0.6).contains(&pose.position_in_legs().y);
    4 * poses.iter().filter(stands).count() > 3 * poses.len() && poses.iter().filter(stands).any(leaves_floor)
}

/// More frames where the body turns fast. Between two frames a leg swings on an arc, and a foot that is not its child
/// goes straight.
fn finer(times: &[f64], frames: &[Turns]) -> (Vec<f64>, Vec<Turns>) {
    const RADIANS_A_FRAME: f32 = 0.1;
    let mut finer = vec![(times[0], frames[0].clone())];
    for (times, frames) in times.windows(2).zip(frames.windows(2)) {
        let carriers = Part::all().filter(|part| part.is_required());
        let turns = carriers.map(|part| quat::small_angle(frames[0].parts[part], frames[1].parts[part]));
        let is_jump = times[1] - times[0] < 1e-4;
        let parts = if is_jump { 1 } else { (turns.fold(0.0, f32::max) / RADIANS_A_FRAME).ceil() as u32 };
        let [from, to] = [&frames[0], &frames[1]].map(HumanPose::from_turns);
        for t in (1..parts).map(|part| f64::from(part) / f64::from(parts)) {
            finer.push((times[0] + (times[1] - times[0]) * t, from.between(&to, t as f32).to_turns(&Parts::all(None))));
        }
        finer.push((times[1], frames[1].clone()));
    }
    finer.into_iter().unzip()
}

impl fmt::Debug for HumanClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HumanClip").field("name", &self.name()).field("seconds", &self.seconds()).finish()
    }
}
