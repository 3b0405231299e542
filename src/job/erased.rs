//! Jobs of any type behind one interface, and what a graph keeps of each.

use std::any::{Any, TypeId};
use std::fmt;

use super::batch::RunBatch;
use super::{Job, LogicContext, PoseContext, Steering};
use crate::base::error::Result;
use crate::base::form::StateForm;
use crate::param::Vector;
use crate::pose::BlockSet;

/// A job as its node was built. Each character that runs the node gets a clone.
pub(crate) struct JobPrototype {
    pub job: Box<dyn AnyJob>,
    /// Its kind if it is built in, and otherwise its type.
    pub name: &'static str,
    /// The parameters that it asked for, by their first cells.
    pub params: Vec<u32>,
    /// Its points that are expressions.
    pub points: Vec<Vector>,
    /// The blocks of a pose that it may read and write.
    pub blocks: BlockSet,
}

impl fmt::Debug for JobPrototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// [`Job`] without its type.
pub(crate) trait AnyJob: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn state_name(&self) -> &'static str {
        self.type_name()
    }
    fn duplicate(&self) -> Box<dyn AnyJob>;
    /// Becomes a clone of `source`, and says so, if that is of its type.
    fn copy_from(&mut self, source: &dyn AnyJob) -> bool;
    fn checksum(&self) -> u64 {
        0
    }
    /// For a batch job, the way to run several of its clones at once.
    fn batch(&self) -> Option<RunBatch> {
        None
    }
    /// Whether it is a logic node, whose one hook is the next.
    fn steers(&self) -> bool {
        false
    }
    fn steer(&mut self, _steering: &mut Steering) {}
    /// What the host may reach: all that it keeps or, if that is not of the `wanted` type, any part of it that it also shows.
    fn state(&self, wanted: TypeId) -> &dyn Any;
    fn state_mut(&mut self, wanted: TypeId) -> &mut dyn Any;
    fn start(&mut self);
    /// Says whether it has a hook of its own.
    fn logic(&mut self, logic: &mut LogicContext) -> bool;
    fn pose(&mut self, pose: &mut PoseContext);
    fn save(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()>;
    fn load(&mut self, form: StateForm, bytes: &[u8]) -> Result<()>;
}

impl<J: Job> AnyJob for J {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<J>()
    }

    fn duplicate(&self) -> Box<dyn AnyJob> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn AnyJob) -> bool {
        (source as &dyn Any).downcast_ref().map(|source| self.clone_from(source)).is_some()
    }

    fn checksum(&self) -> u64 {
        Job::checksum(self)
    }

    fn state(&self, _: TypeId) -> &dyn Any {
        self
    }

    fn state_mut(&mut self, _: TypeId) -> &mut dyn Any {
        self
    }

    fn start(&mut self) {
        Job::start(self);
    }

    fn logic(&mut self, logic: &mut LogicContext) -> bool {
        Job::logic(self, logic);
        logic.ignored_by != Some(TypeId::of::<J>())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        Job::pose(self, pose);
    }

    fn save(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        self.save_state(form, bytes)
    }

    fn load(&mut self, form: StateForm, bytes: &[u8]) -> Result<()> {
        self.load_state(form, bytes)
    }
}
