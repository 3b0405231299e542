//! How much of a pose is computed, and what shows between poses.

use std::sync::Arc;

use super::Character;
use super::lod::Lod;
use crate::base::error::{Error, Result};
use crate::base::share;
use crate::math::JointMatrix;
use crate::pose::{BlockSet, Selection};
use crate::rig::{Joint, Rig};

/// Which joints posing computes. Cloning shares it. The matrices of the others keep their last values.
#[derive(Clone, Debug, Default)]
pub struct Output(Kind);

#[derive(Clone, Debug, Default)]
enum Kind {
    #[default]
    All,
    Some(Arc<Partial>),
    None,
}

#[derive(Debug)]
struct Partial {
    rig: Rig,
    selection: Selection,
    /// What it was made from, to make it again for a reloaded rig.
    joints: Vec<Joint>,
    make: fn(&Rig, Vec<Joint>) -> Result<Output>,
}

impl Output {
    /// Every joint and float channel. This is the default.
    pub const ALL: Self = Self(Kind::All);
    /// Nothing, as on a server. Steps only advance.
    pub const NONE: Self = Self(Kind::None);

    /// These joints, such as a weapon's socket, with their ancestors and the float channels.
    ///
    /// # Errors
    /// If a joint belongs to another rig.
    pub fn exposed(rig: &Rig, joints: impl IntoIterator<Item = Joint>) -> Result<Self> {
        let joints = Vec::from_iter(joints);
        let mut wanted = marked(rig, &joints)?;
        for (joint, parent) in rig.hierarchy().parents_first().rev() {
            if let Some(parent) = parent {
                wanted[parent] |= wanted[joint];
            }
        }
        let selection = Selection::only(rig.hierarchy(), &wanted);
        Ok(Self(Kind::Some(Arc::new(Partial { rig: rig.clone(), selection, joints, make: Self::exposed }))))
    }

    /// Every joint, but those below these, such as the fingers below the hands, are not animated: they follow their
    /// parents in the rest pose.
    ///
    /// # Errors
    /// If a joint belongs to another rig.
    pub fn rigid_below(rig: &Rig, joints: impl IntoIterator<Item = Joint>) -> Result<Self> {
        let joints = Vec::from_iter(joints);
        let (tops, mut resting) = (marked(rig, &joints)?, vec![None; rig.joint_count()]);
        for (joint, parent) in rig.hierarchy().parents_first() {
            if parent.is_some_and(|parent| tops[parent] || resting[parent].is_some()) {
                resting[joint] = Some(rig.raw_joints()[joint].rest.into());
            }
        }
        let selection = Selection::resting(&resting);
        Ok(Self(Kind::Some(Arc::new(Partial { rig: rig.clone(), selection, joints, make: Self::rigid_below }))))
    }

    pub(super) fn check_fits(&self, rig: &Rig) -> Result<()> {
        match &self.0 {
            Kind::Some(some) if !rig.accepts(&some.rig) && !some.rig.accepts(rig) => {
                Err(Error::handle("the output is for another rig"))
            }
            _ => Ok(()),
        }
    }
}

fn marked(rig: &Rig, joints: &[Joint]) -> Result<Vec<bool>> {
    let mut marked = vec![false; rig.joint_count()];
    for &joint in joints {
        if !rig.has_joint(joint) {
            return Err(Error::handle("a joint belongs to another rig"));
        }
        marked[joint.index()] = true;
    }
    Ok(marked)
}

/// The last pose computed, which what shows is moving toward.
#[derive(Clone, Debug)]
struct Goal {
    matrices: Box<[JointMatrix]>,
    floats: Box<[f32]>,
    steps_left: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Shown {
    output: Output,
    goal: Option<Box<Goal>>,
}

impl Shown {
    #[inline]
    pub fn wants_pose(&self) -> bool {
        !matches!(self.output.0, Kind::None)
    }

    #[inline]
    pub fn selection(&self) -> Option<&Selection> {
        if let Kind::Some(some) = &self.output.0 { Some(&some.selection) } else { None }
    }

    /// The blocks of a pose that its output needs.
    #[inline]
    pub fn blocks(&self) -> BlockSet {
        self.selection().map_or(BlockSet::ALL, |selection| selection.sampled)
    }

    /// As `clone_from`, reusing its memory.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        match (&mut self.output.0, &source.output.0) {
            (Kind::Some(own), Kind::Some(source)) => share(own, source),
            (own, source) => *own = source.clone(),
        }
        match (&mut self.goal, &source.goal) {
            (Some(own), Some(source)) => {
                own.matrices.clone_from(&source.matrices);
                own.floats.clone_from(&source.floats);
                own.steps_left = source.steps_left;
            }
            (own, source) => own.clone_from(source),
        }
    }

    /// Where a new pose is to be written: straight to what shows, or to the goal. The selection says of which joints.
    #[inline]
    pub fn target<'a>(
        &'a mut self,
        matrices: &'a mut [JointMatrix],
        floats: &'a mut [f32],
    ) -> (Option<&'a Selection>, &'a mut [JointMatrix], &'a mut [f32]) {
        let selection = if let Kind::Some(some) = &self.output.0 { Some(&some.selection) } else { None };
        match &mut self.goal {
            Some(goal) => (selection, &mut goal.matrices, &mut goal.floats),
            None => (selection, matrices, floats),
        }
    }

    /// A new pose has been written to its [target](Self::target).
    #[inline]
    pub fn show(&mut self, lod: &Lod, matrices: &mut [JointMatrix], floats: &mut [f32]) {
        if let Some(goal) = &mut self.goal {
            goal.steps_left = lod.steps_to_cover();
            goal.approach(matrices, floats);
        }
    }

    /// A step goes by without a pose.
    #[inline]
    pub fn coast(&mut self, lod: &mut Lod, matrices: &mut [JointMatrix], floats: &mut [f32]) {
        if let Some(goal) = self.goal.as_mut().filter(|goal| goal.steps_left > 0 && lod.may_coast) {
            goal.approach(matrices, floats);
            lod.moved = true;
        }
        lod.may_coast = false;
    }
}

impl Goal {
    fn approach(&mut self, matrices: &mut [JointMatrix], floats: &mut [f32]) {
        let take = 1.0 / f32::from(self.steps_left);
        let pairs =
            [(bytemuck::cast_slice_mut(matrices), bytemuck::cast_slice(&self.matrices)), (floats, &self.floats[..])];
        for (shown, goal) in pairs {
            shown
                .iter_mut()
                .zip(goal)
                .for_each(|(shown, goal): (&mut f32, &f32)| *shown = *shown * (1.0 - take) + goal * take);
        }
        self.steps_left -= 1;
    }
}

impl Character {
    /// Takes the output and interpolation that it had on another rig, for the joints of the same names.
    pub(super) fn inherit_detail(&mut self, old: &Shown) {
        self.shown.output = match &old.output.0 {
            Kind::Some(some) => {
                let joints = some.joints.iter().filter_map(|&joint| self.rig().joint(some.rig.joint_name(joint)).ok());
                (some.make)(self.rig(), joints.collect()).unwrap_or_default()
            }
            _ => old.output.clone(),
        };
        self.set_interpolation(old.goal.is_some());
    }

    /// Chooses which joints posing computes. It can change on any step, and never changes the game.
    ///
    /// # Errors
    /// If the output is for another rig.
    pub fn set_output(&mut self, output: &Output) -> Result<()> {
        output.check_fits(self.rig())?;
        self.shown.output = output.clone();
        Ok(())
    }

    /// Whether, at a [rate](Self::set_pose_rate) of `n`, its matrices and floats glide to each new pose over `n` steps
    /// and do not jump to it. They then lag by up to `n - 1` steps. It doubles their memory.
    pub fn set_interpolation(&mut self, interpolate: bool) {
        let new = || Box::new(Goal { matrices: self.matrices.clone(), floats: self.floats.clone(), steps_left: 0 });
        self.shown.goal = interpolate.then(|| self.shown.goal.take().unwrap_or_else(new));
    }

    /// The steps that its matrices have yet to glide to reach its last pose; 0 with no interpolation. A host that keeps
    /// its own transforms keeps pace by moving them `1 / (steps + 1)` of the way there after each step.
    pub fn interpolation_steps_left(&self) -> u32 {
        self.shown.goal.as_ref().map_or(0, |goal| goal.steps_left.into())
    }
}
