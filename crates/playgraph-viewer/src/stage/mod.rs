//! Draws the floor and the characters into a texture, which the window shows.

pub mod camera;
pub mod figure;
pub mod trail;

use eframe::egui::TextureId;
use eframe::egui_wgpu::RenderState;
use playgraph::glam::{Quat, Vec3, Vec4};
use playgraph::{Character, Result, Transform};
use playgraph_tooling::figure::grid_spacing;
use playgraph_wgpu::{Batch, GpuModel, Instance, wgsl};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::crowd;
use crate::session::Moment;
use camera::Camera;
use figure::Figure;

const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;
/// Numbers in the shader's `View`.
const VIEW_FLOATS: usize = 40;
/// Keeps the poses of a crowd inside the smallest buffer that a device may have.
const MOST_POSE_BYTES: usize = 64 << 20;

pub struct Stage {
    gpu: RenderState,
    /// For the floor, the shadows, the figures and the trail.
    pipelines: [wgpu::RenderPipeline; 4],
    view: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    batch: Option<Batch>,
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
        let groups = [Some(layout), Some(&GpuModel::bind_group_layout(device))];
        let pipelines = ["floor", "shadow", "figure", "trail"].map(|name| {
            let bind_group_layouts = &groups[..if matches!(name, "floor" | "trail") { 1 } else { 2 }];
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
    pub fn dress(&mut self, figure: &Figure) -> Result<()> {
        self.batch = None;
        if !figure.meshes.meshes().is_empty() {
            self.batch = Some(Batch::new(&GpuModel::live(&self.gpu.device, &self.gpu.queue, &figure.meshes)?));
        }
        Ok(())
    }

    /// How many of a crowd are drawn. All of it is animated.
    pub fn room(&self) -> usize {
        let is_software = self.gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let triangles = if is_software { 100_000 } else { 10_000_000 };
        self.batch.as_ref().map(Batch::model).map_or(0, |model| {
            let poses = MOST_POSE_BYTES / (16 * model.meshes().pose_len().max(1));
            poses.min(triangles / model.triangle_count().max(1) as usize)
        })
    }

    /// Sends the poses of the next picture.
    pub fn pose(&mut self, figure: &Figure, now: &Moment, crowd: &[Character]) -> Result<()> {
        let room = self.room();
        let Some(batch) = &mut self.batch else { return Ok(()) };
        batch.clear();
        let others = crowd.iter().zip(crowd::places()).take(room);
        for (character, [x, z]) in [(&now.character, [0, 0])].into_iter().chain(others) {
            let at = Vec3::new(x as f32 * figure.size, now.position.y as f32, z as f32 * figure.size);
            let place = Instance::new(Transform::new(at, Quat::from_rotation_y(now.yaw as f32), Vec3::ONE));
            batch.push_live(place, character)?;
        }
        batch.upload(&self.gpu.queue)
    }

    /// `origin` is where the character has travelled to.
    pub fn draw(
        &mut self,
        figure: &Figure,
        camera: &Camera,
        origin: Vec3,
        trail: &[Vec4],
        size: [u32; 2],
    ) -> TextureId {
        let (world_to_clip, spacing) =
            (camera.world_to_clip(size[0] as f32 / size[1] as f32), grid_spacing(figure.size));
        let grid = [origin.x % spacing, origin.z % spacing, spacing, 2.0 * figure.size + 1.5 * camera.distance];
        let (forward, back) = (world_to_clip.to_cols_array(), world_to_clip.inverse().to_cols_array());
        let view = [&forward[..], &back, &camera.eye().extend(figure.floor).to_array(), &grid].concat();
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::cast_slice(&view));

        let target = match self.target.take() {
            Some(target) if target.size == size => target,
            old => Target::new(&self.gpu, size, old),
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = target.begin(&mut encoder);
        let [floor, shadows, figures, ribbon] = &self.pipelines;
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.set_pipeline(floor);
        pass.draw(0..3, 0..1);
        for (batch, pipeline) in self.batch.iter().flat_map(|batch| [(batch, shadows), (batch, figures)]) {
            pass.set_pipeline(pipeline);
            for (part, mesh) in figure.meshes.meshes().iter().enumerate() {
                if !figure.hidden.contains(mesh.name()) {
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
    let (vertex, fragment) = (format!("{name}_vertex"), format!("{name}_fragment"));
    let blend = matches!(name, "shadow" | "trail").then_some(wgpu::BlendState::ALPHA_BLENDING);
    let (step_mode, attributes) = (wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![0 => Float32x4]);
    let corners = [Some(wgpu::VertexBufferLayout { array_stride: size_of::<Vec4>() as u64, step_mode, attributes })];
    let buffers = if name == "trail" { &corners[..] } else { &[] };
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
        old.iter().for_each(|old| renderer.free_texture(&old.id));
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
