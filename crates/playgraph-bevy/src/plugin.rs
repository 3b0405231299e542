//! What runs when.

use bevy_app::{AnimationSystems, App, FixedUpdate, Plugin, PostUpdate, PreUpdate};
use bevy_asset::{AssetApp, AssetTrackingSystems};
use bevy_camera::visibility::{VisibilityPlugin, VisibilitySystems, calculate_bounds};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
use playgraph::Loader;

use crate::loader::{FailedFiles, FilesLoader, GraphFileLoader, watch_failures};
use crate::ordering::AroundPropagation;
use crate::{
    ApplyRootMotion, FrameBudget, GraphAsset, GraphEvent, PackAsset, Socket, animator, bind, event, fixed, joints,
    morphs, moving, propagate, skin, socket, step,
};

/// Loads graph files, and animates every entity that has an [`AnimatorGraph`](crate::AnimatorGraph). Add it after
/// `DefaultPlugins`.
#[derive(Clone, Debug, Default)]
pub struct PlaygraphPlugin {
    loader: Loader,
    is_fixed: bool,
}

/// The plugin's steps. All but `Load` run in this order in `PostUpdate`, within Bevy's `AnimationSystems` and before
/// transform propagation. [In `FixedUpdate`](PlaygraphPlugin::in_fixed_update) there is `Step`, and then the part of
/// `Apply` that is for root motion and events.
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

    /// Steps characters in `FixedUpdate`, so that the game does not depend on the frame rate. What is drawn then glides
    /// between the last two steps, and so lags by one.
    #[must_use]
    pub fn in_fixed_update(mut self) -> Self {
        self.is_fixed = true;
        self
    }
}

impl Plugin for PlaygraphPlugin {
    fn build(&self, app: &mut App) {
        use PlaygraphSystems::{Apply, Bind, Load, Step};

        app.init_asset::<GraphAsset>()
            .init_asset::<PackAsset>()
            .init_asset::<FailedFiles<GraphAsset>>()
            .init_asset::<FailedFiles<PackAsset>>()
            .register_asset_loader(GraphFileLoader::<GraphAsset>::new(&self.loader))
            .register_asset_loader(GraphFileLoader::<PackAsset>::new(&self.loader))
            .register_asset_loader(FilesLoader::<GraphAsset>(GraphFileLoader::new(&self.loader)))
            .register_asset_loader(FilesLoader::<PackAsset>(GraphFileLoader::new(&self.loader)))
            .init_resource::<FrameBudget>()
            .init_resource::<propagate::Written>()
            .add_message::<GraphEvent>()
            .add_observer(bind::remove_animator)
            .add_observer(bind::note_scene)
            .configure_sets(PreUpdate, Load.after(AssetTrackingSystems))
            .configure_sets(
                PostUpdate,
                (Bind, Step, Apply).chain().in_set(AnimationSystems).before(TransformSystems::Propagate),
            )
            .add_systems(
                PreUpdate,
                (animator::load_graphs, watch_failures::<GraphAsset>, watch_failures::<PackAsset>).in_set(Load),
            )
            .add_systems(
                PostUpdate,
                (
                    bind::bind_scenes.in_set(Bind),
                    (propagate::forecast_globals, propagate::write_globals, propagate::mark_changes)
                        .chain()
                        .run_if(any_with_component::<propagate::Forecast>)
                        .in_set(TransformSystems::Propagate),
                ),
            )
            .edit_schedule(PostUpdate, |schedule| _ = schedule.add_build_pass(AroundPropagation::default()));

        let show = (
            joints::write_joints,
            morphs::write_morphs.run_if(any_with_component::<morphs::MorphLink>),
            socket::place_sockets.run_if(any_with_component::<Socket>),
        );
        let report = (
            moving::measure_root_motion,
            moving::apply_root_motion.run_if(any_with_component::<ApplyRootMotion>),
            event::send_events,
        );
        if self.is_fixed {
            let step = (fixed::begin_step, step::step_animators, fixed::end_step);
            app.configure_sets(FixedUpdate, (Step, Apply).chain())
                .add_systems(FixedUpdate, (step.chain().in_set(Step), report.chain().in_set(Apply)))
                .add_systems(PostUpdate, (fixed::glide, show.chain()).chain().in_set(Apply));
        } else {
            let apply = (show.chain(), report.chain()).chain();
            app.add_systems(PostUpdate, (step::step_animators.in_set(Step), apply.in_set(Apply)));
        }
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
