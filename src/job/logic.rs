//! What a job's logic hook sees.

use std::any::TypeId;
use std::panic::AssertUnwindSafe;

use glam::Vec3;

use super::{BoundPoint, BoundValue, InputView, Inputs, JobEnv};
use crate::param::{Param, ParamValue, Trigger, Vector};
use crate::play::event::RootMotion;

/// The parameters, inputs and root motion of one step. There is no pose.
pub struct LogicContext<'a> {
    pub(super) env: JobEnv<'a>,
    pub(super) points: &'a [Vector],
    pub(super) inputs: AssertUnwindSafe<&'a dyn Inputs>,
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

    /// The value of a point. One on a joint is where the rest pose has it.
    pub fn point(&self, point: &BoundPoint) -> Vec3 {
        self.env.point(point, self.points, None)
    }

    /// Whether the host fired this trigger for this step.
    pub fn fired(&self, trigger: Param<Trigger>) -> bool {
        self.env.fired(trigger)
    }

    /// How many inputs the node has.
    pub fn input_count(&self) -> usize {
        self.inputs.count()
    }

    /// An input's time, windows and curves as this step ends.
    ///
    /// # Panics
    /// If there is no such input.
    pub fn input(&self, index: usize) -> InputView<'_> {
        InputView::new(self.inputs.0, index, self.env.rig)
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
