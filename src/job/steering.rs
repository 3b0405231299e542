//! Logic nodes: the user's own rule for which inputs show, how fast they run, and what to tell the game.

use std::any::{Any, TypeId};
use std::sync::Arc;

use glam::Vec3;

use super::{AnyJob, BoundPoint, BoundValue, InputView, Inputs, JobEnv, LogicContext, PoseContext, saving};
use crate::base::error::Result;
use crate::base::form::StateForm;
use crate::base::limits;
use crate::clip::EventData;
use crate::param::{Param, ParamValue, Trigger, Vector};

/// A node that mixes its inputs as its own code decides. Each character has its own clone, which
/// [`job_state`](crate::Character::job_state) reaches, and which is switched off if it panics, as a [`Job`](crate::Job) is.
///
/// All the inputs run, and at first the first has all the weight.
///
/// ```
/// use playgraph::{LogicNode, NodeDef, Steering};
///
/// /// Shows the second input, from its start, once the first has played three passes.
/// #[derive(Clone)]
/// struct Bored;
///
/// impl LogicNode for Bored {
///     fn steer(&mut self, node: &mut Steering) {
///         if node.input(0).progress() >= 3.0 {
///             node.restart(0, 0.0);
///             node.set_speed(0, 0.0);
///             node.set_weight(0, 0.0);
///             node.restart(1, 0.0);
///             node.set_weight(1, 1.0);
///         }
///     }
/// }
///
/// let node = NodeDef::logic(|_| Ok(Bored), [NodeDef::looping("idle"), NodeDef::once("wave")]);
/// ```
pub trait LogicNode: Clone + Send + Sync + 'static {
    /// Called when the node starts afresh.
    fn start(&mut self) {}

    /// Called as each step begins, after its transitions, and at the moment that the node starts.
    fn steer(&mut self, node: &mut Steering);

    /// A hash of what it keeps, for [`Character::checksum`](crate::Character::checksum).
    fn checksum(&self) -> u64 {
        0
    }

    /// Appends what it keeps from step to step. The weights and speeds that it has set are saved for it.
    ///
    /// # Errors
    /// By default, unless it has no fields.
    fn save_state(&self, _bytes: &mut Vec<u8>) -> Result<()> {
        saving::require_empty::<Self>()
    }

    /// Takes back what [`save_state`](Self::save_state) wrote.
    ///
    /// # Errors
    /// If the bytes, which may be hostile, make no sense. By default, if there are any.
    fn load_state(&mut self, bytes: &[u8]) -> Result<()> {
        saving::require_no_bytes(bytes)
    }
}

/// One thing that a logic node has asked for. All but the last name an input by its place.
pub(crate) enum Order {
    Weight(usize, f64),
    Speed(usize, f64),
    Restart(usize, f64),
    Fire(Arc<str>, EventData),
}

/// What a [`LogicNode`] sees and does. Its orders take effect in turn once it returns, and weights and speeds hold until
/// they are set again. Methods panic on an input that it lacks, and on a number that is not finite.
pub struct Steering<'a> {
    pub(super) env: JobEnv<'a>,
    pub(super) points: &'a [Vector],
    pub(super) inputs: &'a dyn Inputs,
    pub(super) orders: &'a mut Vec<Order>,
}

impl Steering<'_> {
    /// The seconds of this step that lie ahead.
    pub fn dt(&self) -> f64 {
        self.env.dt
    }

    /// A parameter's value.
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

    /// How many inputs it has.
    pub fn input_count(&self) -> usize {
        self.inputs.count()
    }

    /// An input's time, windows and curves now.
    pub fn input(&self, index: usize) -> InputView<'_> {
        InputView::new(self.inputs, index, self.env.rig)
    }

    fn order(&mut self, order: fn(usize, f64) -> Order, input: usize, number: f64) {
        assert!(input < self.input_count(), "the node has no input {input}");
        assert!(number.is_finite(), "the number is not finite");
        self.orders.push(order(input, number.clamp(-limits::VALUE, limits::VALUE)));
    }

    /// Sets an input's weight. The inputs are mixed as a mixer's are.
    pub fn set_weight(&mut self, input: usize, weight: f32) {
        self.order(Order::Weight, input, weight.into());
    }

    /// Sets an input's own speed.
    pub fn set_speed(&mut self, input: usize, speed: f32) {
        self.order(Order::Speed, input, speed.into());
    }

    /// Starts an input afresh, at this fraction of a pass.
    pub fn restart(&mut self, input: usize, phase: f32) {
        self.order(Order::Restart, input, phase.clamp(0.0, 1.0).into());
    }

    /// Reports an event of kind [`Logic`](crate::EventKind::Logic), unless the node has no weight. Keep the name and
    /// the data in the node, and firing allocates nothing.
    pub fn fire(&mut self, name: &Arc<str>, data: &EventData) {
        self.orders.push(Order::Fire(name.clone(), data.clone()));
    }
}

/// A logic node, as the job that a character keeps it in.
pub(crate) struct Steerer<L>(pub L);

impl<L: LogicNode> AnyJob for Steerer<L> {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<L>()
    }

    fn duplicate(&self) -> Box<dyn AnyJob> {
        Box::new(Self(self.0.clone()))
    }

    fn copy_from(&mut self, source: &dyn AnyJob) -> bool {
        (source as &dyn Any).downcast_ref::<Self>().map(|source| self.0.clone_from(&source.0)).is_some()
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn steers(&self) -> bool {
        true
    }

    fn steer(&mut self, steering: &mut Steering) {
        self.0.steer(steering);
    }

    fn state(&self, _: TypeId) -> &dyn Any {
        &self.0
    }

    fn state_mut(&mut self, _: TypeId) -> &mut dyn Any {
        &mut self.0
    }

    fn start(&mut self) {
        self.0.start();
    }

    fn logic(&mut self, _: &mut LogicContext) -> bool {
        false
    }

    fn pose(&mut self, _: &mut PoseContext) {}

    fn save(&self, _: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        self.0.save_state(bytes)
    }

    fn load(&mut self, _: StateForm, bytes: &[u8]) -> Result<()> {
        self.0.load_state(bytes)
    }
}
