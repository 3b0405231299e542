//! A thread's scratch memory. Nothing in it outlasts one character's step, or reaches another's result.

use std::cell::Cell;

use super::saving::Staged;
use super::step::Spent;
use super::{NodeIndex, Record, RecordId};
use crate::job::Order;
use crate::math::SimdLevel;
use crate::param::Decays;
use crate::plan::Poser;
use crate::pose::Pose;

#[derive(Default)]
pub(crate) struct Workspace {
    pub poser: Poser,
    pub(super) decays: Decays,
    /// The transitions taken at this instant, each with its machine. None is taken twice.
    pub(super) taken: Vec<(NodeIndex, u32)>,
    pub(super) spent: Vec<Spent>,
    /// The logic nodes that have run in this step, and what one has asked for.
    pub(super) steered: Vec<NodeIndex>,
    pub(super) orders: Vec<Order>,
    /// The alarms that are set for the coming span, in seconds from its start.
    pub(super) alarms: Vec<(RecordId, f64)>,
    /// One blend's weights.
    pub(super) weights: Vec<f64>,
    /// A run's records, while they are being put in order.
    pub(super) scattered: Vec<Record>,
    /// The incoming pose of an inertial fade, while its pose of a moment ago is being made.
    pub incoming: Pose,
    pub(super) staged: Staged,
}

thread_local! {
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    /// Lends this thread's workspace. A job that steps another character gets a new one.
    pub fn with<R>(level: SimdLevel, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut workspace = SPARE.take().unwrap_or_else(Self::with_room);
        workspace.poser.scratch.level = level;
        let result = work(&mut workspace);
        SPARE.set(Some(workspace));
        result
    }

    /// The lists start with room for an ordinary graph, so that a rare busy instant does not have to grow them.
    fn with_room() -> Box<Self> {
        Box::new(Self {
            taken: Vec::with_capacity(32),
            spent: Vec::with_capacity(32),
            steered: Vec::with_capacity(16),
            orders: Vec::with_capacity(16),
            alarms: Vec::with_capacity(32),
            scattered: Vec::with_capacity(64),
            ..Self::default()
        })
    }
}
