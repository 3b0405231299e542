//! Draws [`playgraph`] characters with wgpu, inside your own device and render pass.
//!
//! A [`GpuModel`] holds a character's meshes and its baked map. A [`Batch`] holds one frame's instances of it, and
//! draws them all in one call: far ones from the map, near ones skinned from their live poses. Draw it with the
//! plain [`Renderer`], or with a pipeline of your own that includes [`wgsl::batch`].
//!
//! ```no_run
//! # fn frame(device: &wgpu::Device, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass) -> playgraph::Result<()> {
//! use playgraph::{BakeSettings, BakedMap, MapKind, MeshSet, Model, SkinSettings, Transform};
//! use playgraph_wgpu::{Batch, GpuModel, Instance, Renderer, RendererSettings};
//!
//! let model = Model::load("assets/mannequin.glb")?;
//! let meshes = MeshSet::new(model.meshes(), SkinSettings::new());
//! let map = BakedMap::bake(&meshes, &[model.clip("walk")?], &BakeSettings::new(MapKind::Vertices))?;
//! let mut batch = Batch::new(&GpuModel::baked(device, queue, &meshes, &map)?);
//! let renderer = Renderer::new(device, &RendererSettings::new(wgpu::TextureFormat::Bgra8UnormSrgb));
//!
//! // On every frame:
//! # let (seconds, world_to_clip) = (0.0, [0.0; 16]);
//! batch.clear();
//! for i in 0..1000 {
//!     let instance = Instance::new(Transform::from_translation([i as f32, 0.0, 0.0]));
//!     batch.push_baked(instance, map.clip("walk")?.looped(seconds + 0.1 * f64::from(i)))?;
//! }
//! batch.upload(queue)?;
//! renderer.set_view(queue, world_to_clip, [0.4, 0.8, 0.5]);
//! renderer.draw(pass, [&batch]);
//! # Ok(())
//! # }
//! ```

mod batch;
mod frustum;
mod instance;
mod model;
mod records;
mod renderer;
pub mod wgsl;

pub use {playgraph, wgpu};

pub use batch::Batch;
pub use frustum::Frustum;
pub use instance::{AnimatedInstance, Instance, LivePose};
pub use model::GpuModel;
pub use renderer::{Renderer, RendererSettings};

/// The manual's code is compiled as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/gpu.md")]
struct Manual;
