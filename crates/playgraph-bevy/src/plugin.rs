//! What runs when.

use bevy_app::{AnimationSystems, App, Plugin, PostUpdate, PreUpdate};
use bevy_asset::{AssetApp, AssetTrackingSystems};
use bevy_camera::visibility::{VisibilityPlugin, VisibilitySystems, calculate_bounds};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
use bevy_transform::systems::{mark_dirty_trees, propagate_parent_transforms};
use playgraph::Loader;

use crate::loader::{GraphFiles, GraphFilesLoader, GraphLoader, watch_failed_graphs};
use crate::{
    ApplyRootMotion, GraphAsset, GraphEvent, Socket, animator, bind, event, joints, morphs, motion, propagate, skin,
    socket, step,
};

/// Loads graph files, and animates every entity that has an [`AnimatorGraph`](crate::AnimatorGraph). Add it after
/// `DefaultPlugins`.
#[derive(Clone, Debug, Default)]
pub struct PlaygraphPlugin {
    loader: Loader,
}

/// The plugin's steps. All but `Load` run in this order in `PostUpdate`, within Bevy's `AnimationSystems` and before
/// transform propagation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PlaygraphSystems {
    /// In `PreUpdate`: inserts [`Animator`](crate::Animator)s, and swaps in graphs that have changed.
    Load,
    /// Finds the joints of scenes that have spawned.
    Bind,
    /// Advances and poses every character, in one parallel pass.
    Step,
    /// Writes joints, morph weights, sockets and root motion, and sends events.
    Apply,
}

impl PlaygraphPlugin {
    /// Reads graph files with a loader that knows the game's own jobs and limits. The bytes still come from Bevy's
    /// asset sources, whatever [`Loader::files`] was given.
    #[must_use]
    pub fn with_loader(mut self, loader: Loader) -> Self {
        self.loader = loader;
        self
    }
}

impl Plugin for PlaygraphPlugin {
    fn build(&self, app: &mut App) {
        use PlaygraphSystems::{Apply, Bind, Load, Step};

        app.init_asset::<GraphAsset>()
            .init_asset::<GraphFiles>()
            .register_asset_loader(GraphLoader(self.loader.clone()))
            .register_asset_loader(GraphFilesLoader(self.loader.clone()))
            .init_resource::<propagate::Written>()
            .add_message::<GraphEvent>()
            .add_observer(animator::remove_animator)
            .add_observer(bind::note_scene)
            .configure_sets(PreUpdate, Load.after(AssetTrackingSystems))
            .configure_sets(
                PostUpdate,
                (Bind, Step, Apply).chain().in_set(AnimationSystems).before(TransformSystems::Propagate),
            )
            .add_systems(PreUpdate, (animator::load_graphs, watch_failed_graphs).in_set(Load))
            .add_systems(
                PostUpdate,
                (
                    bind::bind_scenes.in_set(Bind),
                    step::step_animators.in_set(Step),
                    (
                        joints::write_joints,
                        morphs::write_morphs.run_if(any_with_component::<morphs::MorphLink>),
                        socket::place_sockets.run_if(any_with_component::<Socket>),
                        motion::measure_root_motion,
                        motion::apply_root_motion.run_if(any_with_component::<ApplyRootMotion>),
                        event::send_events,
                    )
                        .chain()
                        .in_set(Apply),
                    (
                        (propagate::forecast_globals, propagate::write_globals).chain().before(mark_dirty_trees),
                        propagate::mark_changes.after(propagate::write_globals).after(propagate_parent_transforms),
                    )
                        .run_if(any_with_component::<propagate::Forecast>)
                        .in_set(TransformSystems::Propagate),
                ),
            );
    }

    fn finish(&self, app: &mut App) {
        if app.is_plugin_added::<VisibilityPlugin>() {
            let bounds = skin::update_bounds.in_set(VisibilitySystems::CalculateBounds).after(calculate_bounds);
            app.add_systems(PostUpdate, bounds);
        }
        #[cfg(feature = "render")]
        crate::render::install(app);
    }
}
