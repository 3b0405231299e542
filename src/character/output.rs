//! What the host reads from a character after a step.

use smallvec::SmallVec;

use super::Character;
use crate::clip::Clip;
use crate::math::{Fnv, JointMatrix, SimdLevel};
use crate::node::Workspace;
use crate::plan::{Combine, Op};
use crate::play::event::{Event, RootMotion};
use crate::rig::{Channel, Joint};

/// A clip that is showing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipWeight<'a> {
    /// The clip.
    pub clip: &'a Clip,
    /// Its time.
    pub seconds: f64,
    /// Its share of the pose or, if it is partial, of the joints that it affects in full.
    pub weight: f32,
    /// Whether it is masked or additive, and so no part of the whole-body mix.
    pub is_partial: bool,
}

impl Character {
    /// What happened in the last step, in order. To change the character in answer, first copy them into a list that
    /// you keep, with `clone_into`; that soon stops allocating.
    pub fn events(&self) -> &[Event] {
        &self.logic.instance.events[..self.reported as usize]
    }

    /// How far the last step moved it. The joints do not include this.
    pub fn root_motion(&self) -> RootMotion {
        self.root_motion
    }

    /// Every joint's model-space matrix as last posed, by [`Joint::index`].
    pub fn joint_matrices(&self) -> &[JointMatrix] {
        &self.matrices
    }

    /// One joint's model-space matrix as last posed. [`Rig::joint`](crate::Rig::joint) finds a joint by name.
    ///
    /// # Panics
    /// If the joint belongs to another rig, which [`Rig::has_joint`](crate::Rig::has_joint) tells.
    #[track_caller]
    pub fn joint_matrix(&self, joint: Joint) -> JointMatrix {
        self.matrices[self.rig().joint_index(joint)]
    }

    /// Every morph weight and curve as last posed, by [`Channel::index`].
    pub fn floats(&self) -> &[f32] {
        &self.floats
    }

    /// One morph weight or curve as last posed.
    ///
    /// # Panics
    /// If the channel belongs to another rig, which [`Rig::has_channel`](crate::Rig::has_channel) tells.
    #[track_caller]
    pub fn float(&self, channel: Channel) -> f32 {
        self.floats[self.rig().channel_index(channel)]
    }

    /// A hash of the bits of its matrices and floats, which is the same on every machine.
    pub fn pose_hash(&self) -> u64 {
        Fnv::START.floats(bytemuck::cast_slice(&self.matrices)).floats(&self.floats).0
    }

    /// The clips that show at the end of the last step, in tree order. It needs no pose. The whole-body weights sum
    /// to 1, less the share of the rest pose and of still poses. Of a job's inputs, only the first is listed.
    pub fn clip_weights(&self) -> impl Iterator<Item = ClipWeight<'_>> {
        let mut clips = SmallVec::<[ClipWeight; 16]>::new();
        self.planned_clips(&mut clips);
        clips.into_iter().filter(|clip| clip.weight > 0.0)
    }

    fn planned_clips<'a>(&'a self, clips: &mut SmallVec<[ClipWeight<'a>; 16]>) {
        // Where each sum on the plan's stack begins.
        let mut sums = SmallVec::<[usize; 16]>::new();
        // Each reading of a cached pose has a place among the clips, where it is weighed as they are. It has the index
        // of that place and its cache's key, and each open cache its key and where its own clips end.
        let (mut readings, mut caches) = (SmallVec::<[(usize, u16); 4]>::new(), SmallVec::<[(u16, usize); 4]>::new());
        Workspace::with(SimdLevel::best(), |workspace| {
            let tree = self.logic.tree();
            let mut plan = workspace.poser.plans.lend(0.0);
            plan.sum(|plan| tree.plan(tree.run.root, 1.0, plan));
            for op in plan.ops() {
                let scale = |clips: &mut [ClipWeight], by| clips.iter_mut().for_each(|clip| clip.weight *= by);
                match op {
                    Op::Begin => sums.push(clips.len()),
                    Op::Clip { clip, time, weight, .. } => {
                        clips.push(ClipWeight { clip, seconds: time, weight, is_partial: false })
                    }
                    Op::Fold { weight } => scale(&mut clips[sums.pop().unwrap_or(0)..], weight),
                    Op::Layer { combine, amount } => {
                        let (below, over) = clips.split_at_mut(sums.pop().unwrap_or(0));
                        scale(over, amount.weight);
                        if combine == Combine::Add || amount.mask.is_some() {
                            over.iter_mut().for_each(|clip| clip.is_partial = true);
                        } else {
                            scale(&mut below[sums.last().copied().unwrap_or(0)..], 1.0 - amount.weight);
                        }
                    }
                    Op::Job { inputs, .. } => {
                        (1..inputs).filter_map(|_| sums.pop()).for_each(|start| clips.truncate(start));
                        readings.retain(|(place, _)| *place < clips.len());
                    }
                    Op::Keep { key } => caches.push((key, clips.len())),
                    Op::Recall { key, weight } => {
                        readings.extend(clips.last().map(|_| (clips.len(), key)));
                        clips.extend(clips.last().map(|&any| ClipWeight { weight, is_partial: false, ..any }));
                    }
                    Op::Release => {
                        let ((key, end), _) = (caches.pop().unwrap_or_default(), sums.pop());
                        let (mut whole, mut partial) = (0.0, 0.0);
                        for &(place, _) in readings.iter().filter(|(_, own)| *own == key) {
                            *if clips[place].is_partial { &mut partial } else { &mut whole } +=
                                std::mem::take(&mut clips[place].weight);
                        }
                        let own = &mut clips[sums.last().copied().unwrap_or(0)..end];
                        scale(own, if whole > 0.0 { whole } else { partial });
                        own.iter_mut().for_each(|clip| clip.is_partial |= whole == 0.0);
                    }
                    Op::Rest { .. } | Op::Still { .. } | Op::Normalize | Op::Inertia { .. } | Op::Mirror { .. } => {}
                    Op::HoldBack { .. } => {}
                }
            }
            workspace.poser.plans.give_back(&mut plan);
        });
    }
}
