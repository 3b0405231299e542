//! Doing Bevy's transform propagation for it, where there is an entity for every joint.
//!
//! Bevy climbs from each changed `Transform`, and then descends with a look-up for each entity, which costs several
//! times as much as posing. So joints are written without a mark, their `GlobalTransform`s are worked out in flat arrays
//! just before Bevy's turn, and the marks are added once it has passed.
//!
//! Bevy still has the last word. It is sent to each joint that is at the top, holds something, or is not as the pose
//! has it. It computes the same bits there and stops, or finds other bits and corrects everything below.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::{GlobalTransform, Transform};
use playgraph::Rig;

use crate::bound::Bound;
use crate::joint_pose::JointPose;
use crate::joints::JointLink;

/// The world-space transforms that an animator's pose leads to. One whose joints have been pruned has none.
#[derive(Component, Default)]
pub(crate) struct Forecast {
    /// For each of the pose's transforms, its parent's place, which is an earlier one.
    parents: Vec<Option<u16>>,
    globals: Vec<GlobalTransform>,
    model: GlobalTransform,
    is_fresh: bool,
}

/// When [`write_globals`] last ran, which is before Bevy's propagation.
#[derive(Resource, Default)]
pub(crate) struct Written(Tick);

impl Forecast {
    pub fn new(rig: &Rig, pose: &JointPose) -> Option<Self> {
        let slots = pose.all_slots()?;
        let parent_slot = |(joint, _)| rig.parent(joint).map(|parent| slots[parent.index()]);
        let parents = pose.joints(rig).into_iter().map(parent_slot).collect();
        Some(Self { globals: vec![GlobalTransform::IDENTITY; slots.len()], parents, ..Self::default() })
    }
}

pub(crate) fn forecast_globals(
    mut animators: Query<(&Bound, &JointPose, &mut Forecast)>,
    nodes: Query<(&Transform, Option<&ChildOf>)>,
) {
    animators.par_iter_mut().for_each(|(bound, pose, forecast)| {
        let forecast = forecast.into_inner();
        let Some(model) = bound.model else { return };
        let model = global_of(model, &nodes);
        forecast.is_fresh = pose.has_changed || model != forecast.model;
        forecast.model = model;
        if forecast.is_fresh {
            for (slot, (parent, local)) in forecast.parents.iter().zip(&pose.transforms).enumerate() {
                let above = parent.map_or(&model, |parent| &forecast.globals[usize::from(parent)]);
                forecast.globals[slot] = above.mul_transform(*local);
            }
        }
    });
}

/// Multiplies from the top down, as propagation does. `TransformHelper` goes upward, and rounds differently.
fn global_of(entity: Entity, nodes: &Query<(&Transform, Option<&ChildOf>)>) -> GlobalTransform {
    match nodes.get(entity) {
        Ok((transform, Some(child_of))) => global_of(child_of.parent(), nodes).mul_transform(*transform),
        Ok((transform, None)) => (*transform).into(),
        Err(_) => GlobalTransform::IDENTITY,
    }
}

pub(crate) fn write_globals(
    mut written: ResMut<Written>,
    ticks: SystemChangeTick,
    forecasts: Query<&Forecast>,
    mut joints: Query<(&mut JointLink, &mut Transform, &mut GlobalTransform, Option<&ChildOf>, Option<Ref<Children>>)>,
) {
    written.0 = ticks.this_run();
    joints.par_iter_mut().for_each_init(
        || (Entity::PLACEHOLDER, None),
        |(animator, forecast), (mut link, mut transform, mut global, child_of, children)| {
            let is_new = link.is_added();
            let link = link.bypass_change_detection();
            link.is_holder |= !is_new && children.is_some_and(|children| children.is_changed());
            link.deviates |= transform.is_changed();
            if *animator != link.animator {
                (*animator, *forecast) = (link.animator, forecasts.get(link.animator).ok().filter(|all| all.is_fresh));
            }
            let Some(foreseen) = forecast.and_then(|all| all.globals.get(link.slot as usize)) else { return };

            let moves = *global != *foreseen;
            *global.bypass_change_detection() = *foreseen;
            link.global_is_unmarked = moves;
            if link.is_holder && moves {
                global.set_changed();
            }
            let is_in_place = link.parent.is_some() && link.parent == child_of.map(ChildOf::parent);
            if (link.is_holder && moves) || !is_in_place || link.deviates {
                transform.set_changed();
            }
        },
    );
}

/// Dates each change to just before propagation. So `Changed` holds for the systems that come next, while
/// propagation, which has run since that date, does not see it in the next frame.
pub(crate) fn mark_changes(
    written: Res<Written>,
    ticks: SystemChangeTick,
    mut joints: Query<(&mut JointLink, &mut Transform, &mut GlobalTransform)>,
) {
    let is_due = |is_unmarked: &mut bool, last: Tick| {
        std::mem::take(is_unmarked) && !last.is_newer_than(written.0, ticks.this_run())
    };
    joints.par_iter_mut().for_each(|(mut link, mut transform, mut global)| {
        let link = link.bypass_change_detection();
        if is_due(&mut link.local_is_unmarked, transform.last_changed()) {
            transform.set_last_changed(written.0);
        }
        if is_due(&mut link.global_is_unmarked, global.last_changed()) {
            global.set_last_changed(written.0);
        }
    });
}
