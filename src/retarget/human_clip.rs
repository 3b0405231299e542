//! Clips in the standard body's terms.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::feet::{self, Feet};
use super::human_pose::Turns;
use super::{Avatar, HumanPose, Parts};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::clip::{ClipSettings, Curve, Curves, RawClip, RootMotionSettings, Target, frame_times, local_at};
use crate::math::{Transform, quat};
use crate::rig::{Part, Rig};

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
        Self::from_curves(avatar, &raw.name, raw.curves(), seconds, (0.0, seconds), &limits)
    }

    /// Reads only the part within `range`.
    pub(crate) fn from_curves(
        avatar: &Avatar,
        name: &str,
        mut curves: Curves,
        seconds: f64,
        range: (f64, f64),
        limits: &Limits,
    ) -> Result<Self> {
        let (rig, solver) = (avatar.rig(), &avatar.0.solver);
        bring_to_ground(avatar, &mut curves);
        let times = frame_times(&curves, solver.joints(), range, limits)?;
        let frame = |&time: &f64| {
            let placed = solver.place(|joint| local_at(rig, &curves, joint, time));
            let turns = solver.read(&placed, avatar.0.root);
            (HumanPose::from_turns(&turns), feet::measure(solver, &placed, &turns))
        };
        let (poses, feet) = times.iter().map(frame).unzip();
        curves.retain(|target, _| target.joint().is_none());
        Ok(Self(Arc::new(Data { name: name.to_owned(), seconds, times, poses, feet, floats: (rig.clone(), curves) })))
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

    /// The joints' curves on an avatar's rig, from `start` to `end`.
    pub(crate) fn curves_for(&self, avatar: &Avatar, settings: &ClipSettings, (start, end): (f64, f64)) -> Curves {
        let (rig, solver) = (avatar.rig(), &avatar.0.solver);
        let first = self.0.times.partition_point(|&time| time <= start).saturating_sub(1);
        let last = self.0.times.partition_point(|&time| time < end).clamp(first, self.0.times.len() - 1);
        let times = &self.0.times[first..=last];
        let mut frames: Vec<Turns> = self.0.poses[first..=last].iter().map(|p| p.to_turns(&avatar.0.ranges)).collect();
        let above_hips = || rig.hierarchy().upward(avatar.0.joints[Part::Hips].unwrap_or_default()).skip(1);
        let mut root = avatar.0.root;
        if let Some(motion) = &settings.root_motion
            && let Some(joint) = above_hips().find(|&joint| rig.joint_names().name(joint) == motion.joint)
        {
            root = Some(joint);
            follow_hips(&mut frames, motion);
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
            feet::lock(solver, times, &self.0.feet[first..=last], &mut frames, |turns| write(turns, &mut |_, _| ()));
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

/// Many BVH files give the hips their height twice, as an offset and in every frame, and so play far above the floor.
fn bring_to_ground(avatar: &Avatar, curves: &mut Curves) {
    let (hips, stage) = (avatar.0.joints[Part::Hips].unwrap_or_default(), avatar.0.solver.stage);
    let joint = &avatar.rig().raw_joints()[hips];
    let rest = joint.rest.translation;
    let stands_alone = joint.parent.is_none() && joint.bind.is_none() && stage.origin.y < 0.5 * stage.leg;
    if let Some(curve) = curves.get_mut(&Target::Translation(hips)).filter(|_| stands_alone && rest.y > 0.5 * stage.leg)
        && curve.values.iter().all(|value| value.y > rest.y)
        && curve.values[0].y > 1.7 * rest.y
    {
        curve.transform(|value| value, -rest.extend(0.0));
    }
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

/// Motion capture travels on its hips. Where it gets somewhere and its root does not, the root goes along under them.
fn follow_hips(frames: &mut [Turns], settings: &RootMotionSettings) {
    let (start, end) = (frames[0].clone(), frames[frames.len() - 1].clone());
    let still = |turns: &Turns| {
        let (now, first) = (turns.carriage.root, start.carriage.root);
        now.0.distance(first.0) < 1e-4 && quat::small_angle(now.1, first.1) < 1e-4
    };
    let counted = Vec3::new(1.0, f32::from(settings.vertical), 1.0);
    let travel = |turns: &Turns| (turns.carriage.position - start.carriage.position) * counted;
    let heading = |Parts(parts): &Parts<Quat>| {
        let turn = quat::mul(parts[Part::Hips as usize], start.parts[Part::Hips].conjugate());
        quat::normalize(Quat::from_xyzw(0.0, turn.y, 0.0, turn.w))
    };
    // Less than this is the sway of a cycle on the spot.
    let (travels, turns_round) = (travel(&end).length() > 0.25, settings.turn && heading(&end.parts).w.abs() < 0.966);
    if frames.iter().all(still) && (travels || turns_round) {
        let under = start.carriage.position * Vec3::new(1.0, 0.0, 1.0);
        for turns in frames {
            turns.carriage.root =
                (under + travel(turns), if turns_round { heading(&turns.parts) } else { Quat::IDENTITY });
        }
    }
}

impl fmt::Debug for HumanClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HumanClip").field("name", &self.name()).field("seconds", &self.seconds()).finish()
    }
}
