//! Tying each animator to its scene's entities, and again when either is replaced.

use std::iter::{once, successors};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_world_serialization::{WorldAssetRoot, WorldInstance, WorldInstanceReady, WorldInstanceSpawner};
use playgraph::Rig;
use tracing::warn;

use crate::bound::Bound;
use crate::joint_pose::JointPose;
use crate::joints::JointLink;
use crate::morphs::MorphLink;
use crate::propagate::Forecast;
use crate::prune::{Pruned, Pruner};
use crate::scene::{Hierarchy, Skeleton};
use crate::takeover::release_targets;
use crate::{Animator, AnimatorGraph, NoJointEntities, RootMotion};

/// A scene that arrives below an animator with no joints yet may be the one that it is waiting for.
pub(crate) fn note_scene(ready: On<WorldInstanceReady>, parents: Query<&ChildOf>, mut animators: Query<&mut Bound>) {
    for entity in successors(Some(ready.entity), |&entity| parents.get(entity).ok().map(ChildOf::parent)) {
        if let Some(mut bound) = animators.get_mut(entity).ok().filter(|bound| bound.model.is_none()) {
            bound.rig = None;
        }
    }
}

pub(crate) fn remove_animator(removed: On<Remove, AnimatorGraph>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Animator, Bound, JointPose, Forecast, RootMotion)>();
}

#[derive(SystemParam)]
pub(crate) struct Scenes<'w, 's> {
    hierarchy: Hierarchy<'w, 's>,
    pruner: Pruner<'w, 's>,
    roots: Query<'w, 's, &'static WorldAssetRoot>,
    pruned: Query<'w, 's, (), With<Pruned>>,
    linked: Query<'w, 's, (), Or<(With<JointLink>, With<MorphLink>)>>,
    alive: Query<'w, 's, ()>,
    instances: Query<'w, 's, &'static WorldInstance>,
    spawner: Option<Res<'w, WorldInstanceSpawner>>,
}

type Bindable<'a> =
    (Entity, &'a Animator, &'a mut Bound, &'a mut JointPose, Has<NoJointEntities>, Option<Ref<'a, Children>>);

pub(crate) fn bind_scenes(mut commands: Commands, mut animators: Query<Bindable>, scenes: Scenes) {
    for (entity, animator, mut bound, mut pose, prune, children) in &mut animators {
        let rig = animator.rig();
        let is_current = match bound.model {
            Some(model) => scenes.alive.contains(model) && bound.is_pruned == prune,
            None => !children.is_some_and(|children| children.is_changed()),
        };
        if is_current && bound.rig.as_ref().is_some_and(|old| binds_alike(old, rig)) {
            continue;
        }
        *bound = Bound { rig: Some(rig.clone()), is_pruned: prune, model: None };
        *pose = JointPose::default();
        commands.entity(entity).try_remove::<Forecast>();

        let members = scenes.hierarchy.members(entity);
        for &member in members.iter().filter(|&&member| scenes.linked.contains(member)) {
            commands.entity(member).try_remove::<(JointLink, MorphLink)>();
        }
        if let Some(&model) = members.iter().find(|&&member| scenes.pruned.contains(member)) {
            scenes.respawn(&mut commands, entity, model);
            continue;
        }
        let skeleton = scenes.hierarchy.find(rig, &members);
        scenes.report(entity, rig, &members, skeleton.as_ref());
        let Some(mut skeleton) = skeleton else { continue };
        bound.model = Some(skeleton.model);
        let kept =
            prune.then(|| scenes.pruner.prune(&mut commands, &scenes.hierarchy, entity, rig, &members, &mut skeleton));
        // The node of a skinned mesh is no joint, and is a target if its armature is.
        let family = |&joint| once(joint).chain(scenes.hierarchy.children_of(joint).iter().copied());
        commands.queue(release_targets(skeleton.entities.iter().flatten().flat_map(family).collect()));
        *pose = JointPose::new(animator, kept);
        if let Some(forecast) = Forecast::new(rig, &pose) {
            commands.entity(entity).try_insert(forecast);
        }
        JointLink::link(&mut commands, entity, rig, &scenes.hierarchy, &skeleton, &pose);
        MorphLink::link(&mut commands, entity, rig, &skeleton);
    }
}

impl Scenes<'_, '_> {
    /// Despawned joints come back only with a fresh copy of their scene.
    fn respawn(&self, commands: &mut Commands, animator: Entity, model: Entity) {
        let above = successors(Some(model), |&entity| self.hierarchy.parent_of(entity).filter(|_| entity != animator));
        match above.skip(1).find_map(|entity| Some((entity, self.roots.get(entity).ok()?))) {
            Some((entity, root)) => _ = commands.entity(entity).try_insert(root.clone()),
            None => {
                warn!("{animator} needs its joints' entities again, and has no `WorldAssetRoot` to spawn them from")
            }
        }
    }

    fn report(&self, animator: Entity, rig: &Rig, members: &[Entity], skeleton: Option<&Skeleton>) {
        let bones = rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone);
        let missing = bones.filter(|joint| skeleton.is_none_or(|skeleton| skeleton.entities[joint.index()].is_none()));
        let names: Vec<_> = missing.take(5).map(|joint| format!("`{}`", rig.joint_name(joint))).collect();
        if skeleton.is_some() {
            if !names.is_empty() {
                warn!("the scene of {animator} lacks bones of its graph's rig, such as {}", names.join(", "));
            }
            return;
        }
        // A character may have no scene, as on a server, or one that is still loading.
        let mut scenes = members.iter().filter(|&&member| self.roots.contains(member)).peekable();
        if scenes.peek().is_some() && scenes.all(|&scene| self.has_spawned(scene)) {
            let names = names.join(", ");
            warn!("the scene of {animator} is not animated: most bones of its graph's rig ({names}..) are not in it");
        }
    }

    fn has_spawned(&self, scene: Entity) -> bool {
        let instance = self.instances.get(scene).ok().zip(self.spawner.as_ref());
        instance.is_some_and(|(instance, spawner)| spawner.instance_is_ready(**instance))
    }
}

/// Whether two rigs have the same joints and morphs. Curves make no difference.
fn binds_alike(a: &Rig, b: &Rig) -> bool {
    fn morphs(rig: &Rig) -> impl Iterator<Item = &playgraph::RawChannel> {
        rig.channels().map(|channel| rig.raw_channel(channel)).filter(|channel| channel.joint.is_some())
    }
    let same_joints = || a.joints().next().is_some_and(|joint| b.has_joint(joint));
    (a.accepts(b) && b.accepts(a)) || (same_joints() && morphs(a).eq(morphs(b)))
}
