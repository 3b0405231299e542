//! A ready-made pipeline, for tools and first steps.

use std::sync::OnceLock;

use playgraph::Mesh;
use playgraph::glam::Vec3;

use crate::batch::OVERRIDES;
use crate::{Batch, GpuModel, wgsl};

/// The render pass that a [`Renderer`] draws into.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererSettings {
    /// Its one colour target. The shader's output is linear.
    pub color: wgpu::ColorTargetState,
    /// By default `Depth32Float`, with the lesser depth in front.
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    /// Samples for each pixel; 1 by default.
    pub sample_count: u32,
    /// Back faces, by default. A mirrored instance needs `None`. A model with a double-sided mesh is never culled.
    pub cull_mode: Option<wgpu::Face>,
}

impl RendererSettings {
    /// The defaults, for a colour target of this format.
    pub fn new(color: wgpu::TextureFormat) -> Self {
        let depth = wgpu::DepthStencilState {
            format: wgpu::TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        };
        Self { color: color.into(), depth_stencil: Some(depth), sample_count: 1, cull_mode: Some(wgpu::Face::Back) }
    }
}

/// Draws batches in their materials' plain colours under one light. For textures, shadows or anything else, write
/// a pipeline round [`wgsl::batch`].
#[derive(Debug)]
pub struct Renderer {
    device: wgpu::Device,
    settings: RendererSettings,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    /// Indexed by whether the model is double-sided, and then by [`Batch::uses`].
    pipelines: [[OnceLock<wgpu::RenderPipeline>; 1 << OVERRIDES.len()]; 2],
    view: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Renderer {
    /// A pipeline is compiled when a batch of its kind is first drawn. Settings that the device refuses go to its
    /// error handler then, as any pipeline's do.
    pub fn new(device: &wgpu::Device, settings: &RendererSettings) -> Self {
        let label = Some("playgraph renderer");
        let source = wgpu::ShaderSource::Wgsl((wgsl::batch(1) + include_str!("wgsl/lit.wgsl")).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let uniform = wgpu::BufferBindingType::Uniform;
        let ty = wgpu::BindingType::Buffer { ty: uniform, has_dynamic_offset: false, min_binding_size: None };
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }];
        let view_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let bind_group_layouts = &[Some(&view_layout), Some(&GpuModel::bind_group_layout(device))];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size: 0,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let size = size_of::<[f32; 20]>() as u64;
        let view = device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }];
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &view_layout, entries });
        Self {
            device: device.clone(),
            settings: settings.clone(),
            module,
            layout,
            pipelines: Default::default(),
            view,
            bind_group,
        }
    }

    /// Sets the camera, as a column-major matrix, and the direction that the light comes from. It takes effect at the
    /// start of the next submit, so two views in one submit need two renderers.
    pub fn set_view(&self, queue: &wgpu::Queue, world_to_clip: [f32; 16], toward_light: impl Into<Vec3>) {
        let mut view = [0.0; 20];
        view[..16].copy_from_slice(&world_to_clip);
        toward_light.into().normalize_or(Vec3::Y).write_to_slice(&mut view[16..]);
        queue.write_buffer(&self.view, 0, bytemuck::cast_slice(&view));
    }

    /// Draws uploaded batches, and returns the draw calls made. It sets the pipeline, and bind groups 0 and 1.
    pub fn draw<'a>(&self, pass: &mut wgpu::RenderPass, batches: impl IntoIterator<Item = &'a Batch>) -> u32 {
        let mut calls = 0;
        let mut current = None;
        pass.set_bind_group(0, &self.bind_group, &[]);
        for batch in batches {
            let kind = usize::from(batch.uses());
            let is_double_sided = batch.model().meshes().meshes().iter().any(Mesh::is_double_sided);
            if current.replace((kind, is_double_sided)) != Some((kind, is_double_sided)) {
                let pipeline = &self.pipelines[usize::from(is_double_sided)][kind];
                pass.set_pipeline(pipeline.get_or_init(|| self.compile(&batch.constants(), is_double_sided)));
            }
            calls += batch.draw(pass, 1);
        }
        calls
    }

    fn compile(&self, constants: &[(&str, f64)], is_double_sided: bool) -> wgpu::RenderPipeline {
        let (module, targets) = (&self.module, &[Some(self.settings.color.clone())]);
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let (sides, cull_mode) =
            ([("double_sided", is_double_sided.into())], self.settings.cull_mode.filter(|_| !is_double_sided));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("playgraph renderer"),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options, buffers: &[] },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions { constants: &sides, ..Default::default() },
                targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: self.settings.depth_stencil.clone(),
            multisample: wgpu::MultisampleState { count: self.settings.sample_count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
