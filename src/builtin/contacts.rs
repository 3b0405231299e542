//! Holding planted feet still under a motion-matching node, which says how it has moved and which feet are down.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::model_position;
use super::two_bone::{Goal, Limb, Tip};
use super::{Recipe, ancestry};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{Batch, BatchJob, JobSetup, LaneVec3};
use crate::matching::{Anatomy, Spot, Turn};
use crate::rig::Joint;

// These three are fractions of the leg's length.
/// A foot is dragged along once it is this far from where its clip has it.
const FARTHEST: f32 = 0.25;
/// The most sliding in a second that is taken out. A foot that a fade is still swinging would otherwise stop dead.
const FASTEST: f32 = 1.0;
/// A foot that is free is kept this far above the floor, so that it does not scuff.
const CLEARANCE: f32 = 0.02;
/// The time constant with which a free foot goes back to its clip.
const RETURN_SECONDS: f32 = 0.1;

/// The order here is that in saved state.
#[derive(Serialize, Deserialize)]
pub(crate) struct LockFeet {
    /// The height at which toes stand.
    pub floor: f32,
}

/// What a character's feet remember from one pose to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contacts {
    /// The root's travel since the last pose, and the least that each foot has gripped in that time.
    moved: Spot,
    grips: Option<[f32; 2]>,
    /// None before the first pose.
    feet: Option<[Foot; 2]>,
}

/// In model space, as of the last pose.
#[derive(Clone, Copy, Debug, Default)]
struct Foot {
    /// Where the clip has its toes, and how far they are shown from there.
    animated: Vec2,
    offset: Vec2,
    /// How far above the floor it is kept.
    clearance: f32,
}

impl Contacts {
    /// Notes a span of the node above.
    pub fn pass(&mut self, travel: Spot, grips: [f32; 2]) {
        let before = self.grips.unwrap_or(grips);
        (self.moved, self.grips) = (self.moved.then(travel), Some([0, 1].map(|side| before[side].min(grips[side]))));
    }

    /// Each foot stays where it was in the world by as much as it grips.
    fn follow(&mut self, toes: [Vec2; 2], leg: f32, dt: f32) {
        let (moved, Some(grips)) = (std::mem::take(&mut self.moved), self.grips.take()) else { return };
        let (back, kept) = (Turn::by(-moved.yaw), RETURN_SECONDS / (RETURN_SECONDS + dt));
        let foot = |side: usize| {
            let (animated, grip) = (toes[side], grips[side]);
            let Some(before) = self.feet.map(|feet| feet[side]) else { return Foot { animated, ..Foot::default() } };
            let (offset, slid) = (back.level(before.offset), animated - back.level(before.animated - moved.at));
            let held = offset - slid.clamp_length_max(FASTEST * leg * dt);
            let offset = (held * grip + offset * (kept * (1.0 - grip))).clamp_length_max(FARTHEST * leg);
            let clearance = CLEARANCE * leg * (1.0 - grip);
            Foot { animated, offset, clearance: clearance + (before.clearance - clearance) * kept * kept * kept }
        };
        let feet = [0, 1].map(foot);
        self.feet = feet.iter().all(|foot| foot.animated.is_finite() && foot.offset.is_finite()).then_some(feet);
    }

    fn code(self, coder: &mut impl Coder) -> Self {
        let [has_grips, has_feet] = coder.flags([self.grips.is_some(), self.feet.is_some()]);
        let mut number = |value: f32| coder.single("a foot's place", if value.is_finite() { value } else { 0.0 });
        let moved = Spot { at: self.moved.at.to_array().map(&mut number).into(), yaw: number(self.moved.yaw) };
        let grips = has_grips.then(|| self.grips.unwrap_or_default().map(|grip| number(grip).clamp(0.0, 1.0)));
        let foot = |Foot { animated, offset, clearance }| {
            let [animated, offset] = [animated, offset].map(|point: Vec2| point.to_array().map(&mut number).into());
            Foot { animated, offset, clearance: number(clearance) }
        };
        Self { moved, grips, feet: has_feet.then(|| self.feet.unwrap_or_default().map(foot)) }
    }
}

pub(super) struct FootLock {
    /// Each with the joints from the top of the rig down to its toes.
    legs: Vec<(Limb, Vec<Joint>)>,
    leg: f32,
    floor: f32,
}

impl LockFeet {
    pub fn over(self, input: NodeDef) -> NodeDef {
        Recipe::LockFeet(self).over(input)
    }

    pub(super) fn bind(&self, setup: &mut JobSetup) -> Result<FootLock> {
        check_range("the floor", self.floor.into(), -1e15..=1e15)?;
        let rig = setup.rig().clone();
        let Some(Anatomy { feet, toes, humanoid: Some(humanoid), .. }) = Anatomy::of_humanoid(&rig) else {
            return Err(Error::invalid("`lock_feet` is for humanoids; `plant_feet` locks any creature's"));
        };
        let name = |joint: usize| rig.joint_names().name(joint);
        let leg = |side: usize| {
            let limb = Limb::new(setup, name(humanoid.sockets[side]), name(humanoid.knees[side]), name(feet[side]))?;
            Ok((limb, ancestry(setup, rig.joint_at(toes[side]))))
        };
        let legs: Vec<_> = (0..2).map(leg).collect::<Result<_>>()?;
        setup.uses_only(legs.iter().flat_map(|(limb, toes)| limb.joints.iter().chain(toes)).copied());
        Ok(FootLock { legs, leg: humanoid.leg, floor: self.floor })
    }
}

impl BatchJob for FootLock {
    type State = Contacts;

    fn start(&self, state: &mut Contacts) {
        *state = Contacts::default();
    }

    fn save_state(&self, state: &Contacts, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| state.code(writer))
    }

    fn load_state(&self, state: &mut Contacts, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| *state = state.code(reader))
    }

    fn pose(&self, batch: &mut Batch<Contacts>) {
        let toes = [0, 1].map(|side| model_position(batch, &self.legs[side].1));
        let (numbers, mut lane) = (toes.map(|toes| [toes.x, toes.z].map(|axis| axis.to_array())), 0);
        batch.for_each_member(|state, reading| {
            // A pose that takes no time is one that a fade is capturing.
            if reading.env.dt > 0.0 {
                state.follow(numbers.map(|[x, z]| Vec2::new(x[lane], z[lane])), self.leg, reading.env.dt as f32);
            }
            lane += 1;
        });
        for (side, ((limb, _), toes)) in self.legs.iter().zip(toes).enumerate() {
            let [x, z, clearance] = batch.read_all(|state| {
                let Foot { offset, clearance, .. } = state.feet.unwrap_or_default()[side];
                Vec3::new(offset.x, offset.y, clearance).to_array()
            });
            let y = (clearance + self.floor - toes.y).max(0.0).min(clearance);
            let target = model_position(batch, &limb.joints) + LaneVec3 { x, y, z };
            limb.reach(batch, Goal { target, pole: None, tip: Tip::Kept, soft: 0.0, weight: 1.0.into() });
        }
    }
}
