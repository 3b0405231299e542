//! Putting the plugin's part of transform propagation round Bevy's own.
//!
//! Physics plugins add Bevy's propagation systems to `PostUpdate` a second time, and Bevy then refuses `before` and
//! `after` on those by name. So the order is added as the schedule is built, for the ones in Bevy's own set.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    FlattenedDependencies, InternedSystemSet, IntoSystemSet, NodeId, ScheduleBuildError, ScheduleBuildPass,
    ScheduleGraph, SystemKey, SystemSetKey,
};
use bevy_platform::hash::FixedHasher;
use bevy_transform::TransformSystems;
use bevy_transform::systems::{mark_dirty_trees, propagate_parent_transforms};
use indexmap::IndexSet;

use crate::propagate::{mark_changes, write_globals};

#[derive(Debug, Default)]
pub(crate) struct AroundPropagation {
    members: HashMap<SystemSetKey, Vec<SystemKey>>,
}

fn set_of<M>(system: impl IntoSystemSet<M>) -> InternedSystemSet {
    system.into_system_set().intern()
}

impl ScheduleBuildPass for AroundPropagation {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        set: SystemSetKey,
        systems: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.members.insert(set, systems.iter().copied().collect());
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        graph: &mut ScheduleGraph,
        mut order: FlattenedDependencies,
    ) -> Result<(), ScheduleBuildError> {
        let members =
            |set| graph.system_sets.get_key(set).and_then(|key| self.members.get(&key)).map_or(&[][..], Vec::as_slice);
        let propagating = members(set_of(TransformSystems::Propagate));
        let within = |set| members(set).iter().copied().filter(|system| propagating.contains(system));
        let pairs = [
            (set_of(write_globals), set_of(mark_dirty_trees)),
            (set_of(propagate_parent_transforms), set_of(mark_changes)),
        ];
        for (earlier, later) in pairs {
            within(earlier).for_each(|earlier| within(later).for_each(|later| order.add_edge(earlier, later)));
        }
        Ok(())
    }
}
