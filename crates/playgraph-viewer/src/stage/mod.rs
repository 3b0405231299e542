//! Draws the floor and the characters into a texture, which the window shows.

pub mod camera;
pub mod figure;
mod paint;
pub mod trail;

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use playgraph::glam::{DVec3, Quat, Vec3, Vec4};
use playgraph::{Character, Result, Transform};
use playgraph_tooling::figure::grid_spacing;
use playgraph_wgpu::{Batch, GpuModel, Instance, LivePose, wgsl};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::play::crowd;
use camera::Camera;
use figure::{Figure, Pose};
use paint::Paint;

const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;
/// Numbers in the shader's `View`.
const VIEW_FLOATS: usize = 44;
/// Keeps the poses of a crowd inside the smallest buffer that a device may have.
const MOST_POSE_BYTES: usize = 64 << 20;

/// What is in one picture.
pub struct Shot<'a> {
    pub figure: &'a Figure,
    pub pose: Pose<'a>,
    /// Where the character has travelled to. The picture's origin is on the floor under it.
    pub position: DVec3,
    pub yaw: f64,
    pub crowd: &'a [Character],
    /// As [`trail::triangles`] gives them.
    pub trail: Vec<Vec4>,
}

impl<'a> Shot<'a> {
    pub fn new(figure: &'a Figure, pose: impl Into<Pose<'a>>, position: DVec3, yaw: f64) -> Self {
        Self { figure, pose: pose.into(), position, yaw, crowd: &[], trail: Vec::new() }
    }

    /// From the character's model space to the picture's world.
    pub fn place(&self) -> Transform {
        Transform::new(Vec3::Y * self.position.y as f32, Quat::from_rotation_y(self.yaw as f32), Vec3::ONE)
    }
}

pub struct Stage {
    gpu: RenderState,
    /// For the floor, the shadows, the figures, what can be seen through, and the trail.
    pipelines: [wgpu::RenderPipeline; 5],
    view: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    batch: Option<(Batch, Paint)>,
    target: Option<Target>,
}

struct Target {
    size: [u32; 2],
    id: TextureId,
    picture: wgpu::TextureView,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Stage {
    pub fn new(gpu: RenderState) -> Self {
        let (device, label) = (&gpu.device, Some("stage"));
        let source = wgpu::ShaderSource::Wgsl((wgsl::batch(1) + include_str!("stage.wgsl")).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let uniform = wgpu::BufferBindingType::Uniform;
        let ty = wgpu::BindingType::Buffer { ty: uniform, has_dynamic_offset: false, min_binding_size: None };
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }];
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let groups = [Some(layout), Some(&GpuModel::bind_group_layout(device)), Some(&paint::layout(device))];
        let pipelines =
            [("floor", 1), ("shadow", 2), ("figure", 3), ("glass", 3), ("trail", 1)].map(|(name, count)| {
                let bind_group_layouts = &groups[..count];
                let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
                pipeline(device, module, &device.create_pipeline_layout(&layout), name)
            });
        let (size, usage) = (4 * VIEW_FLOATS as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let view = device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }];
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries });
        Self { gpu, pipelines, view, bind_group, batch: None, target: None }
    }

    /// Replaces the meshes. If that fails, there are none.
    pub fn set_meshes(&mut self, figure: &Figure) -> Result<()> {
        self.batch = None;
        if !figure.meshes.meshes().is_empty() {
            let (device, queue) = (&self.gpu.device, &self.gpu.queue);
            self.batch =
                Some((Batch::new(&GpuModel::live(device, queue, &figure.meshes)?), Paint::new(device, queue, figure)));
        }
        Ok(())
    }

    /// How many of a crowd are drawn. All of it is animated.
    pub fn room(&self) -> usize {
        let is_software = self.gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let triangles = if is_software { 100_000 } else { 10_000_000 };
        self.batch.as_ref().map(|(batch, _)| batch.model()).map_or(0, |model| {
            let poses = MOST_POSE_BYTES / (16 * model.meshes().pose_len().max(1));
            poses.min(triangles / model.triangle_count().max(1) as usize)
        })
    }

    /// Sends the poses of the next picture. A figure that has meshes has to be the one last given to `set_meshes`.
    pub fn pose(&mut self, shot: &Shot) -> Result<()> {
        let (room, size) = (self.room(), shot.figure.size);
        let Some((batch, _)) = self.batch.as_mut().filter(|_| !shot.figure.meshes.meshes().is_empty()) else {
            return Ok(());
        };
        batch.clear();
        let others = shot.crowd.iter().map(Pose::from).zip(crowd::places()).take(room);
        for (pose, [x, z]) in [(shot.pose, [0, 0])].into_iter().chain(others) {
            let mut place = shot.place();
            place.translation += Vec3::new(x as f32, 0.0, z as f32) * size;
            batch.push_live(Instance::new(place), LivePose::new(pose.joints, pose.floats))?;
        }
        batch.upload(&self.gpu.queue)
    }

    pub fn draw(&mut self, shot: &Shot, camera: &Camera, size: [u32; 2]) -> TextureId {
        let (figure, origin, trail) = (shot.figure, shot.position.as_vec3(), &shot.trail);
        let (world_to_clip, spacing) =
            (camera.world_to_clip(size[0] as f32 / size[1] as f32), grid_spacing(figure.size));
        let grid = [origin.x % spacing, origin.z % spacing, spacing, 2.0 * figure.size + 1.5 * camera.distance];
        let (forward, back) = (world_to_clip.to_cols_array(), world_to_clip.inverse().to_cols_array());
        let [eye, focus] = [camera.eye(), camera.target()].map(|at| at.extend(figure.floor).to_array());
        let view = [&forward[..], &back, &eye, &grid, &focus].concat();
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::cast_slice(&view));

        let target = match self.target.take() {
            Some(target) if target.size == size => target,
            old => Target::new(&self.gpu, size, old),
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = target.begin(&mut encoder);
        let [floor, shadows, figures, glass, ribbon] = &self.pipelines;
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_pipeline(floor);
        pass.draw(0..3, 0..1);
        if let Some((batch, paint)) = &self.batch {
            pass.set_vertex_buffer(0, paint.vertex_colors.slice(..));
            let parts = figure.meshes.meshes().iter().zip(&paint.materials).enumerate();
            let parts = parts.filter(|(_, (mesh, _))| !figure.hidden.contains(mesh.name()));
            for pipeline in [shadows, figures, glass] {
                pass.set_pipeline(pipeline);
                for (part, (_, (material, _))) in
                    parts.clone().filter(|(_, (_, (_, blends)))| *blends || pipeline != glass)
                {
                    pass.set_bind_group(2, material, &[]);
                    batch.draw_part(&mut pass, 1, part);
                }
            }
        }
        if !trail.is_empty() {
            let (contents, usage) = (bytemuck::cast_slice(trail), wgpu::BufferUsages::VERTEX);
            let corners = self.gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
            pass.set_pipeline(ribbon);
            pass.set_vertex_buffer(0, corners.slice(..));
            pass.draw(0..trail.len() as u32, 0..1);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.target.insert(target).id
    }
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    name: &str,
) -> wgpu::RenderPipeline {
    let (vertex, fragment) = (format!("{}_vertex", name.replace("glass", "figure")), format!("{name}_fragment"));
    let blend = matches!(name, "shadow" | "glass" | "trail").then_some(wgpu::BlendState::ALPHA_BLENDING);
    let (step_mode, attributes) = (wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![0 => Float32x4]);
    let corners = [Some(wgpu::VertexBufferLayout { array_stride: size_of::<Vec4>() as u64, step_mode, attributes })];
    let buffers = if matches!(name, "floor" | "shadow") { &[] } else { &corners[..] };
    let depth = wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(matches!(name, "shadow" | "figure")),
        depth_compare: Some(if name == "floor" { wgpu::CompareFunction::Always } else { wgpu::CompareFunction::Less }),
        stencil: Default::default(),
        bias: Default::default(),
    };
    // Nothing here is baked or skinned by dual quaternions.
    let constants = &[("pg_uses_dual_quaternions", 0.0), ("pg_uses_vertex_map", 0.0), ("pg_uses_joint_map", 0.0)];
    let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(name),
        layout: Some(layout),
        vertex: wgpu::VertexState { module, entry_point: Some(&vertex), compilation_options, buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(&fragment),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })],
        }),
        primitive: Default::default(),
        depth_stencil: Some(depth),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}

impl Target {
    fn new(gpu: &RenderState, size: [u32; 2], old: Option<Self>) -> Self {
        let [width, height] = size.map(|side| side.clamp(1, gpu.device.limits().max_texture_dimension_2d));
        let texture = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("stage"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let picture = texture(COLOR, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let [samples, depth] = [COLOR, DEPTH].map(|format| texture(format, SAMPLES, wgpu::TextureUsages::empty()));
        let mut renderer = gpu.renderer.write();
        if let Some(old) = old {
            renderer.free_texture(&old.id);
        }
        let id = renderer.register_native_texture(&gpu.device, &picture, wgpu::FilterMode::Linear);
        Self { size, id, picture, samples, depth }
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let store = wgpu::StoreOp::Discard;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.picture),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
