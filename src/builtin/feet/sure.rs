//! [`PlantFeet`] with a memory: smoothing, locking and toes.
//!
//! Each character's goals are worked out alone, since that is all branches. The legs are then solved in lanes.

use std::borrow::{Borrow, BorrowMut};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::track::{Animated, Place, Track};
use super::{Bound, FeetState, Foot, MOST_FEET, PlantFeet};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result, check_range};
use crate::builtin::two_bone::{Goal, Limb, Tip};
use crate::builtin::{chain, raise};
use crate::job::{Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneVec3, Lanes, Reading};
use crate::math::quat;
use crate::rig::Joint;

/// The heel lies behind the ankle, and the tip of the toes beyond the ball, by this share of the way between those two.
const OVERHANG: f32 = 0.48;
/// The heel's ray is behind it by this share of the way to the ball.
const MARGIN: f32 = 0.05;
/// A locked foot's rays stay put until they are this share of the leg's length out, so that none flickers over an edge.
const RAY_SLACK: f32 = 0.03;
/// A swinging foot's front ray leads it by so many seconds, so that it has risen by the time that it gets to a stair.
const LEAD_SECONDS: f32 = 0.06;
/// The lead grows as the foot is lifted between these shares of the leg's length. One that is landing goes no farther.
const LEAD_LIFTS: [f32; 2] = [0.02, 0.045];
/// The pelvis sinks ahead of a foot that is stepping down, by up to this share of the leg's length.
const MOST_STEP_DOWN: f32 = 0.25;
/// Feet may have taken a whole step between poses that are further apart than this.
const LONGEST_LOCKED_GAP: f32 = 0.12;
/// A leg is stretched to this share of its length, and the pelvis lowered for its sake by up to the next.
const STRETCH: f32 = 0.995;
const MOST_CROUCH: f32 = 0.12;
const MOST_HEEL_LIFT: f32 = 0.8;

/// What [`PlantFeet`] keeps when it smooths, locks or has toes. The job still has a [`FeetState`] too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SureFeetState {
    found: FeetState,
    memory: Option<Memory>,
    /// The present pose's, on their way to the solver.
    goals: [FootGoal; MOST_FEET],
    rise: f32,
}

/// All in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Memory {
    position: Vec3,
    /// The height of the floor that the pelvis stands over, and how fast that is rising.
    floor: f32,
    climb: f32,
    tracks: [Track; MOST_FEET],
    rays: [[Vec3; 2]; MOST_FEET],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct FootGoal {
    ankle: Vec3,
    turn: Quat,
    /// The toe's turn, in its parent's space.
    toe: Quat,
}

#[doc(hidden)]
impl Borrow<FeetState> for SureFeetState {
    fn borrow(&self) -> &FeetState {
        &self.found
    }
}

#[doc(hidden)]
impl BorrowMut<FeetState> for SureFeetState {
    fn borrow_mut(&mut self) -> &mut FeetState {
        &mut self.found
    }
}

impl SureFeetState {
    /// Where to cast rays down for a foot's `ground` and `toe_ground` before the next pose: about where its heel and its
    /// toes will then be. They are in the world if the job has a [place](PlantFeet::place). None before the first pose.
    pub fn rays(&self, foot: usize) -> Option<[Vec3; 2]> {
        self.memory.as_ref()?.rays[..self.found.count].get(foot).copied()
    }

    /// Whether a foot is being held still.
    pub fn is_locked(&self, foot: usize) -> Option<bool> {
        Some(self.memory.as_ref()?.tracks[..self.found.count].get(foot)?.is_locked)
    }

    /// One that has overflowed starts afresh.
    fn code(self, coder: &mut impl Coder) -> Self {
        let (found, mut memory) = (self.found.code(coder), self.memory.unwrap_or_default());
        let [remembers] = coder.flags([self.memory.is_some() && memory.is_finite(found.count)]);
        if remembers {
            memory.numbers_mut(found.count).for_each(|number| *number = coder.single("a foot's track", *number));
            memory.tracks[..found.count]
                .iter_mut()
                .for_each(|track| [track.is_locked] = coder.flags([track.is_locked]));
        }
        Self { found, memory: remembers.then_some(memory), ..Self::default() }
    }
}

impl Memory {
    fn numbers_mut(&mut self, feet: usize) -> impl Iterator<Item = &mut f32> {
        let points = self.rays[..feet].as_flattened_mut().iter_mut().chain([&mut self.position]);
        let tracks = self.tracks[..feet].iter_mut().flat_map(Track::numbers_mut);
        points.flat_map(|Vec3 { x, y, z }| [x, y, z]).chain(tracks).chain([&mut self.floor, &mut self.climb])
    }

    fn is_finite(mut self, feet: usize) -> bool {
        self.numbers_mut(feet).all(|number| number.is_finite())
    }

    /// Moves the floor toward `goal` as a critically damped spring does, so that its velocity never jumps either.
    fn settle(&mut self, goal: f32, smoothing: f32, dt: f32) {
        if smoothing > 0.0 {
            let (rate, gap) = (2.0 / smoothing, self.floor - goal);
            let (push, kept) = ((self.climb + rate * gap) * dt, libm::expf(-rate * dt));
            (self.floor, self.climb) = (goal + (gap + push) * kept, (self.climb - rate * push) * kept);
        } else {
            (self.floor, self.climb) = (goal, 0.0);
        }
    }
}

/// What a leg has besides its limb and the plane under it.
struct Sole {
    /// The heel and the ball in the ankle's space, and their heights at rest.
    points: [Vec3; 2],
    rest_heights: [f32; 2],
    toe: Option<Joint>,
    toe_ground: Option<BoundPoint>,
}

impl Sole {
    fn new(foot: &Foot, limb: &Limb, setup: &mut JobSetup) -> Result<Self> {
        let toe =
            foot.toe.as_ref().map(|toe| chain(setup, &foot.tip, toe).and_then(|_| setup.joint(toe))).transpose()?;
        setup.uses_only(toe);
        let at_rest = |joint: Joint| setup.rig().rest_matrices()[joint.index()];
        let ([hip, _, ankle], forward) =
            (limb.landmarks().map(at_rest), setup.rig().body().map_or(Vec3::Z, |body| body.resting_forward));
        let under = ankle.translation().with_y(0.0);
        let guess = under + forward * 0.15 * hip.translation().distance(ankle.translation());
        let ball = toe.map_or(guess, |toe| at_rest(toe).translation());
        let points = [under - (ball.with_y(0.0) - under) * OVERHANG, ball];
        Ok(Self {
            points: points.map(|point| ankle.inverse().unwrap_or_default().transform_point(point)),
            rest_heights: points.map(|point| point.y),
            toe,
            toe_ground: foot.toe_ground.as_ref().map(|point| setup.point(point)).transpose()?,
        })
    }
}

pub(super) struct SureFeet {
    plain: Bound,
    soles: Vec<Sole>,
    smoothing: f32,
    locks: bool,
    position: BoundPoint,
    yaw: BoundValue,
    airborne: BoundValue,
}

/// One leg in the pose that is being made, in model space.
#[derive(Clone, Copy, Default)]
struct Stance {
    hip: Vec3,
    ball: Vec3,
    /// As long as it may be stretched.
    length: f32,
    is_down: bool,
}

impl Stance {
    /// How far the hip could rise with the ankle here. Negative if it has to sink.
    fn headroom(&self, ankle: Vec3) -> f32 {
        let across = (ankle - self.hip).xz().length_squared();
        ankle.y + (self.length * self.length - across).max(0.0).sqrt() - self.hip.y
    }

    /// Lifts the heel until the ankle is within reach, and then the whole foot, so that it floats and does not slide.
    /// Returns the foot's turn.
    fn bring_within_reach(&self, ankle: &mut Vec3) -> Quat {
        let axis = (self.ball - *ankle).cross(Vec3::NEG_Y).try_normalize();
        let Some(axis) = axis.filter(|_| self.headroom(*ankle) < 0.0) else { return Quat::IDENTITY };
        let lifted = |angle| self.ball + quat::rotate(quat::from_axis_angle(axis, angle), *ankle - self.ball);
        // Lifting the heel of a foot that is ahead of the hip brings it no nearer.
        let behind = (self.hip - *ankle).dot(axis.cross(Vec3::Y)) / self.length;
        let most = MOST_HEEL_LIFT * (4.0 * behind).clamp(0.0, 1.0);
        let [_, angle] = (0..12).fold([0.0, most], |[least, most], _| {
            let middle = 0.5 * (least + most);
            if self.headroom(lifted(middle)) < 0.0 { [middle, most] } else { [least, middle] }
        });
        *ankle = lifted(angle);
        ankle.y -= self.headroom(*ankle).min(0.0);
        quat::from_axis_angle(axis, angle)
    }
}

impl SureFeet {
    pub fn new(plain: Bound, args: &PlantFeet, setup: &mut JobSetup) -> Result<Self> {
        check_range("`smoothing`", args.smoothing.into(), 0.0..=10.0)?;
        let needs_place = args.lock || args.airborne.is_some();
        if args.position.is_some() != args.yaw.is_some() || (needs_place && args.position.is_none()) {
            return Err(Error::invalid(
                "the character's `position` and `yaw` in the world go together, and `lock` and `airborne` need them",
            ));
        }
        let soles = args.feet.iter().zip(&plain.legs).map(|(foot, (limb, ..))| Sole::new(foot, limb, setup));
        Ok(Self {
            soles: soles.collect::<Result<_>>()?,
            smoothing: args.smoothing,
            locks: args.lock,
            position: setup.point(args.position.clone().unwrap_or(Vec3::ZERO.into()))?,
            yaw: setup.value(args.yaw.clone().unwrap_or(0.into()))?,
            airborne: setup.value(args.airborne.clone().unwrap_or(0.into()))?,
            plain,
        })
    }

    /// The lowest and the highest that a foot's points make the ground under its ankle, and the normal.
    fn ground(&self, index: usize, ankle: Vec3, reading: &Reading) -> ([f32; 2], Vec3) {
        let (_, ground, normal) = &self.plain.legs[index];
        // A wall or a ceiling is nothing to stand on.
        let normal = reading.point(normal).try_normalize().filter(|normal| normal.y >= 0.2).unwrap_or(Vec3::Y);
        let points = [ground].into_iter().chain(&self.soles[index].toe_ground).map(|point| reading.point(point));
        let heights = points.map(|point| point.y - normal.xz().dot((ankle - point).xz()) / normal.y);
        let most = self.plain.max_offset;
        let range = heights.fold([most, -most], |[low, high], height| [low.min(height), high.max(height)]);
        (range.map(|height| height.clamp(-most, most)), normal)
    }

    fn find_goals(&self, state: &mut SureFeetState, reading: Reading) {
        let (dt, most, feet) = (reading.env.dt as f32, self.plain.max_offset, self.soles.len());
        let place = Place::new(reading.point(&self.position), reading.env.value(&self.yaw));
        let weight = reading.env.value(&self.plain.weight).clamp(0.0, 1.0);
        let [hip, _, ankle] = self.plain.legs[0].0.landmarks().map(|joint| reading.pose.model_position(joint));
        // After a teleport, or a spell switched off, there is nothing to go on from.
        let is_near =
            |memory: &Memory| memory.position.distance(place.position) < (3.0 + 20.0 * dt) * hip.distance(ankle);
        let earlier = state.memory.filter(|memory| weight > 0.0 && memory.is_finite(feet) && is_near(memory));
        let (mut memory, smoothing) = earlier.map_or((Memory::default(), 0.0), |memory| (memory, self.smoothing));
        let is_airborne = reading.env.value(&self.airborne) > 0.0;
        if is_airborne {
            let risen = place.position.y - memory.position.y;
            memory.floor += risen;
            memory.tracks[..feet].iter_mut().for_each(|track| track.height += risen);
        }
        let carried = place.in_model(place.position - memory.position).xz();
        let (mut stances, mut floor) = ([Stance::default(); MOST_FEET], f32::INFINITY);
        for (index, (sole, (limb, ..))) in self.soles.iter().zip(&self.plain.legs).enumerate() {
            let [hip, knee, _] = limb.landmarks().map(|joint| reading.pose.model_position(joint));
            let matrix = reading.pose.model(limb.landmarks()[2]);
            let (ankle, points) = (matrix.translation(), sole.points.map(|point| matrix.transform_point(point)));
            let lifts = [0, 1].map(|point| points[point].y - sole.rest_heights[point]);
            let foot = Animated { ankle, sole: points, lifts, leg: hip.distance(knee) + knee.distance(ankle) };
            let track = &mut memory.tracks[index];
            let (before, was_locked) = (earlier.map(|_| track.shown).filter(|_| dt > 0.0), track.is_locked);
            let is_swinging = earlier.is_some() && track.is_swinging(&foot, carried, dt);
            track.hold(&foot, &place, self.locks && !is_airborne && !is_swinging && dt < LONGEST_LOCKED_GAP, dt);
            let held = ankle + place.in_model(Vec3::new(track.offset.x, 0.0, track.offset.y));
            let ([lowest, height], normal) =
                if is_airborne { ([0.0; 2], Vec3::Y) } else { self.ground(index, held, &reading) };
            track.follow(&foot, (place.position.y + height, quat::rotate(place.turn, normal)), smoothing, dt);
            let rise = (track.height - place.position.y).clamp(-most, most);
            let tilt = quat::between(Vec3::Y, place.in_model(track.normal));
            let turn = quat::mul(tilt, quat::from_axis_angle(Vec3::Y, track.twist));
            let clearance = if self.locks && !is_airborne { track.clearance(&foot, before, dt) } else { 0.0 };
            let goal = FootGoal { ankle: held + Vec3::Y * (rise + clearance), turn, toe: Quat::IDENTITY };
            let ball = goal.ankle + quat::rotate(turn, points[1] - ankle);
            let length = (STRETCH * foot.leg).max(hip.distance(ankle));
            stances[index] = Stance { hip, ball, length, is_down: foot.lift() < 0.1 * foot.leg };
            let reach = if stances[index].is_down { stances[index].headroom(goal.ankle) } else { rise };
            floor = floor.min(rise).min(reach.max(rise - MOST_CROUCH * foot.leg));
            if is_swinging {
                floor = floor.min(lowest.max(rise - MOST_STEP_DOWN * foot.leg));
            }
            for (ray, next) in memory.rays[index].iter_mut().zip(rays(track, &foot, before, dt)) {
                let stays = was_locked && track.is_locked && ray.xz().distance(next) < RAY_SLACK * foot.leg;
                *ray = if stays { ray.with_y(track.height) } else { Vec3::new(next.x, track.height, next.y) };
            }
            (state.goals[index], state.found.feet[index].0) = (goal, ankle);
        }
        memory.settle(place.position.y + floor, smoothing, dt);
        let rise = (memory.floor - place.position.y).clamp(-most, most);
        (memory.floor, memory.position) = (place.position.y + rise, place.position);
        for (index, sole) in self.soles.iter().enumerate() {
            let (goal, stance, animated) = (&mut state.goals[index], stances[index], state.found.feet[index].0);
            let pitch = Stance { hip: stance.hip + Vec3::Y * rise, ..stance }.bring_within_reach(&mut goal.ankle);
            let [pitch, turn] =
                [pitch, quat::mul(pitch, goal.turn)].map(|turn| quat::nlerp(Quat::IDENTITY, turn, weight));
            let parent = sole.toe.and_then(|toe| reading.env.rig.parent(toe));
            let foot = quat::mul(turn, parent.map_or(Quat::IDENTITY, |parent| reading.pose.model_rotation(parent)));
            let toe = quat::mul(foot.conjugate(), quat::mul(pitch.conjugate(), foot));
            *goal = FootGoal { ankle: animated + (goal.ankle - animated) * weight, turn, toe };
        }
        (state.rise, state.found.count) = (rise * weight, feet);
        // A fade that captures a pose must leave no trace.
        if dt > 0.0 || state.memory.is_none() {
            state.memory = Some(memory);
        }
    }
}

/// Just beyond the two ends of a foot, were it flat. The end that leads is put ahead by the foot's move since `before`.
fn rays(track: &Track, foot: &Animated, before: Option<[Vec2; 2]>, dt: f32) -> [Vec2; 2] {
    let (pivot, [heel, ball]) = (foot.pivot(), track.shown);
    let along = (ball - heel).normalize_or_zero() * foot.sole[0].distance(foot.sole[1]);
    let heel = if pivot == 0 { heel } else { ball - along };
    let mut ends = [heel - along * MARGIN, heel + along * (1.0 + OVERHANG / (1.0 + OVERHANG))];
    if let Some(before) = before.filter(|_| !track.is_locked) {
        let moved = track.shown[pivot] - before[pivot];
        let [low, high] = LEAD_LIFTS.map(|share| share * foot.leg);
        let lead = LEAD_SECONDS * ((foot.lift() - low) / (high - low)).clamp(0.0, 1.0);
        ends[usize::from(moved.dot(along) >= 0.0)] += moved * (1.0 + lead / dt);
    }
    ends
}

impl BatchJob for SureFeet {
    type State = SureFeetState;

    fn start(&self, state: &mut SureFeetState) {
        state.memory = None;
    }

    fn save_state(&self, state: &SureFeetState, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| state.code(writer))
    }

    fn load_state(&self, state: &mut SureFeetState, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| *state = state.code(reader))
    }

    fn pose(&self, batch: &mut Batch<SureFeetState>) {
        batch.for_each_member(|state, reading| self.find_goals(state, reading));
        raise(batch, &self.plain.pelvis, batch.read(|state| state.rise));
        let weight = Lanes::default().less_than(batch.value(&self.plain.weight)).select(1.0, 0.0);
        let rotation = |[x, y, z, w]: [Lanes; 4]| LaneQuat { xyz: LaneVec3 { x, y, z }, w };
        for (index, (sole, (limb, ..))) in self.soles.iter().zip(&self.plain.legs).enumerate() {
            let [x, y, z] = batch.read_all(|state| state.goals[index].ankle.to_array());
            let tip = Tip::Turned(rotation(batch.read_all(|state| state.goals[index].turn.to_array())));
            let missed = limb.reach(batch, Goal { target: LaneVec3 { x, y, z }, pole: None, tip, soft: 0.0, weight });
            batch.write(missed, |state, missed| state.found.feet[index].1 = missed <= 1e-4);
            if let Some(toe) = sole.toe {
                let turn = rotation(batch.read_all(|state| state.goals[index].toe.to_array()));
                batch.set_local_rotation(toe, turn * batch.local(toe).rotation);
            }
        }
    }
}
