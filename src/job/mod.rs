//! Jobs: the user's own code inside the evaluation.

mod batch;
mod bound;
mod channels;
mod erased;
mod human;
mod inputs;
mod lanes;
mod logic;
mod pose;
mod saving;
mod steering;
mod store;

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use crate::base::error::Result;
use crate::base::form::StateForm;
use crate::param::{Entry, Expr, Param, ParamTable, ParamType, Question, Vector};
use crate::pose::BlockSet;
use crate::rig::{Channel, Joint, Rig};

pub use batch::{Batch, BatchJob};
pub(crate) use batch::{Batched, Reading};
pub use bound::{BoundPoint, BoundValue};
pub(crate) use erased::{AnyJob, JobPrototype};
pub use inputs::InputView;
pub(crate) use inputs::Inputs;
pub use lanes::{LaneMask, LaneQuat, LaneTransform, LaneVec3, Lanes};
pub use logic::LogicContext;
pub use pose::{PoseContext, PoseView};
pub(crate) use saving::SavedJob;
pub use steering::{LogicNode, Steering};
pub(crate) use steering::{Order, Steerer};
pub(crate) use store::{JobEnv, JobKey, JobScratch, Jobs};

/// Code that runs at one point of a character's graph, on a worker thread. Each character has its own clone.
/// Snapshots copy it with `clone_from`, which a job that owns memory can implement so that they allocate nothing.
///
/// A job that panics is switched off for that character, which goes on with the job's first input. The step returns
/// an error of kind [`JobPanicked`](crate::ErrorKind::JobPanicked) once every character has been stepped.
///
/// ```
/// use playgraph::glam::Quat;
/// use playgraph::{Job, Joint, NodeDef, PoseContext};
///
/// #[derive(Clone)]
/// struct LevelHead(Joint);
///
/// impl Job for LevelHead {
///     fn pose(&mut self, pose: &mut PoseContext) {
///         pose.set_model_rotation(self.0, Quat::IDENTITY);
///     }
/// }
///
/// let node = NodeDef::job(|setup| Ok(LevelHead(setup.joint("head")?)), [NodeDef::looping("walk")]);
/// ```
pub trait Job: Clone + Send + Sync + 'static {
    /// Called when the node starts afresh: in its first step, and whenever its state is entered.
    fn start(&mut self) {}

    /// Called once in every step that ends with the node running, whatever the level of detail.
    fn logic(&mut self, logic: &mut LogicContext) {
        logic.ignored_by = Some(TypeId::of::<Self>());
    }

    /// Called when the character is posed and the node has weight, and when a fade captures its pose.
    ///
    /// How often that is depends on the level of detail. So [`logic`](Self::logic) must not read what this writes.
    fn pose(&mut self, _pose: &mut PoseContext) {}

    /// A hash of whatever [`logic`](Self::logic) keeps, for [`Character::checksum`](crate::Character::checksum).
    fn checksum(&self) -> u64 {
        0
    }

    /// Appends what it keeps from step to step, for [`Character::save_state`](crate::Character::save_state). The logic
    /// form needs only what [`logic`](Self::logic) keeps. A job that keeps nothing returns `Ok(())`.
    ///
    /// # Errors
    /// By default, unless the job has no fields: the engine cannot tell which of them change.
    fn save_state(&self, _form: StateForm, _bytes: &mut Vec<u8>) -> Result<()> {
        saving::require_empty::<Self>()
    }

    /// Takes back what [`save_state`](Self::save_state) wrote. It is called on a clone, which is dropped if loading fails:
    /// of the job as it was made for the full form, and as it now is for the logic form.
    ///
    /// # Errors
    /// If the bytes make no sense. They may be hostile, or from another version of the job. By default, if there are any.
    fn load_state(&mut self, _form: StateForm, bytes: &[u8]) -> Result<()> {
        saving::require_no_bytes(bytes)
    }
}

/// Turns names into handles, once, when a job's node is made.
pub struct JobSetup<'a> {
    pub(crate) rig: &'a Rig,
    pub(crate) table: &'a ParamTable,
    pub(crate) prefix: &'a str,
    pub(crate) asked: &'a RefCell<Asked>,
    /// Gives the cell that will hold the answer.
    pub(crate) probe: &'a dyn Fn(Question) -> Result<Expr>,
    /// The blocks of the joints that the job has said it keeps to, if it has.
    pub(crate) blocks: Option<BlockSet>,
}

/// What a job has asked for while it was set up.
#[derive(Default)]
pub(crate) struct Asked {
    /// The parameters, by their first cells.
    pub params: BTreeSet<u32>,
    pub has_probes: bool,
    /// The points that are expressions, and the joints that the others lie on.
    pub points: Vec<Vector>,
    pub joints: Vec<Joint>,
    pub warnings: Vec<String>,
}

macro_rules! opaque_debug {
    ($($type:ident$(<$generic:ident>)?),*) => {
        $(impl$(<$generic>)? fmt::Debug for $type<'_ $(, $generic)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type)).finish_non_exhaustive()
            }
        })*
    };
}

opaque_debug!(JobSetup, LogicContext, PoseContext, PoseView, InputView, Steering, Batch<S>);

impl JobSetup<'_> {
    /// The character's rig.
    pub fn rig(&self) -> &Rig {
        self.rig
    }

    /// A joint of the rig.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn joint(&self, name: &str) -> Result<Joint> {
        self.rig.joint(name)
    }

    /// A float channel of the rig.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn channel(&self, name: &str) -> Result<Channel> {
        self.rig.channel(name)
    }

    /// A parameter of the graph.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        self.table.handle(&self.entry(name)?.name)
    }

    /// Promises that the job reads and writes no joints but these and their ancestors. Several calls add up.
    ///
    /// A character whose [`Output`](crate::Output) leaves joints out then need not sample them for this job's sake.
    /// A job that breaks the promise may panic, whatever the output, and be switched off.
    ///
    /// # Panics
    /// If a joint belongs to another rig.
    pub fn uses_only(&mut self, joints: impl IntoIterator<Item = Joint>) {
        let (rig, mut is_used) = (self.rig, vec![false; self.rig.joint_count()]);
        for joint in joints {
            // The ancestors of a joint that is already marked are marked too.
            rig.hierarchy().upward(rig.joint_index(joint)).find(|&above| std::mem::replace(&mut is_used[above], true));
        }
        let used = BlockSet::of_joints((0..is_used.len()).filter(|&joint| is_used[joint]));
        self.blocks = Some(self.blocks.unwrap_or_default().with(used));
    }

    pub(crate) fn entry(&self, name: &str) -> Result<&Entry> {
        let entry = self.table.find_prefixed(self.prefix, name)?;
        self.asked.borrow_mut().params.insert(entry.cell);
        Ok(entry)
    }
}

/// A joint's index, for a job that has said that it keeps to these blocks.
#[inline]
#[track_caller]
fn index_within(rig: &Rig, blocks: BlockSet, joint: Joint) -> usize {
    let index = rig.joint_index(joint);
    assert!(blocks.has(index / crate::math::lanes::LANES), "the job uses a joint that it did not give to `uses_only`");
    index
}
