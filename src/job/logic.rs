//! What a job's logic hook sees.

use std::any::TypeId;

use glam::Vec3;

use super::{BoundPoint, BoundValue, JobEnv};
use crate::param::{Param, ParamValue, Trigger};
use crate::play::event::RootMotion;

/// The parameters and root motion of one step. There is no pose.
pub struct LogicContext<'a> {
    pub(super) env: JobEnv<'a>,
    pub(super) root_motion: RootMotion,
    /// The type whose default hook was called, so that steps can stop calling it. A job may call another's.
    pub(super) ignored_by: Option<TypeId>,
}

impl LogicContext<'_> {
    /// The seconds of this step for which the node was running.
    pub fn dt(&self) -> f64 {
        self.env.dt
    }

    /// A parameter's value.
    ///
    /// # Panics
    /// If the graph has no such parameter.
    pub fn get<T: ParamValue>(&self, param: Param<T>) -> T {
        self.env.get(param)
    }

    /// The value of a number or an expression.
    pub fn value(&self, value: &BoundValue) -> f32 {
        self.env.value(value)
    }

    /// The value of a point.
    pub fn point(&self, point: &BoundPoint) -> Vec3 {
        self.env.point(point)
    }

    /// Whether the host fired this trigger for this step.
    pub fn fired(&self, trigger: Param<Trigger>) -> bool {
        self.env.table.resolve(trigger.into()).is_ok_and(|entry| self.env.params.was_fired(entry))
    }

    /// The first input's root motion in this step.
    pub fn root_motion(&self) -> RootMotion {
        self.root_motion
    }

    /// Replaces it.
    ///
    /// # Panics
    /// If it is not finite.
    pub fn set_root_motion(&mut self, motion: RootMotion) {
        let finite = motion.translation.is_finite() && motion.yaw.is_finite() && motion.weight.is_finite();
        assert!(finite, "the root motion is not finite");
        self.root_motion = RootMotion { weight: motion.weight.clamp(0.0, 1.0), ..motion };
    }
}
