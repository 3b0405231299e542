//! A host's side of things: a device, and shaders of its own that include the crate's.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use playgraph::glam::{Vec3, Vec4};
use playgraph_wgpu::{Batch, GpuModel, wgsl};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    probe: wgpu::RenderPipeline,
}

/// What the vertex stage got from `pg_vertex`.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec4,
    pub color: Vec4,
    pub user: f32,
}

/// The side of every target.
pub const SIDE: u32 = 128;

/// Draws each vertex of each instance as a point on a pixel of its own, with what it got packed into two targets.
const PROBE: &str = "
struct Out {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) a: vec4u,
    @location(1) @interpolate(flat) b: vec4u,
}
struct Targets { @location(0) a: vec4u, @location(1) b: vec4u }

@vertex fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Out {
    let v = pg_vertex(vertex, instance);
    let index = instance * pg_vertex_count() + vertex;
    let pixel = (vec2(f32(index % 128u), f32(index / 128u)) + 0.5) / 64.0;
    return Out(
        vec4(pixel.x - 1.0, 1.0 - pixel.y, 0.0, 1.0),
        vec4(bitcast<vec3u>(v.position), pack4x8unorm(v.color)),
        vec4(
            pack2x16snorm(v.normal.xy),
            pack2x16snorm(vec2(v.normal.z, f32(v.user.y) / 32767.0)),
            pack2x16snorm(v.tangent.xy),
            pack2x16snorm(v.tangent.zw),
        ),
    );
}

@fragment fn fragment(in: Out) -> Targets { return Targets(in.a, in.b); }
";

/// Without an adapter the test is skipped, except in CI. Tests take turns on one device.
pub fn host() -> Option<MutexGuard<'static, Host>> {
    static HOST: OnceLock<Option<Mutex<Host>>> = OnceLock::new();
    let host = HOST.get_or_init(|| Host::new(wgpu::Limits::default()).map(Mutex::new));
    if host.is_none() {
        skip("there is no GPU adapter; Debian has mesa-vulkan-drivers");
    }
    Some(host.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    // The test runner hides what `eprintln!` prints for a test that passes.
    writeln!(std::io::stderr(), "skipped: {reason}").ok();
}

fn probe(device: &wgpu::Device, constants: &[(&str, f64)]) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl((wgsl::batch(2) + PROBE).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let bind_group_layouts = &[None, None, Some(&GpuModel::bind_group_layout(device))];
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
    let targets = &[(); 2].map(|()| Some(TextureFormat::Rgba32Uint.into()));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Host {
    pub fn new(required_limits: wgpu::Limits) -> Option<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        Self::on(
            wgpu::InstanceDescriptor { backends: wgpu::Backends::PRIMARY, ..descriptor }.with_env(),
            required_limits,
        )
    }

    pub fn on(descriptor: wgpu::InstanceDescriptor, required_limits: wgpu::Limits) -> Option<Self> {
        let instance = wgpu::Instance::new(descriptor);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).ok()?;
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let probe = probe(&device, &[]);
        Some(Self { device, queue, probe })
    }

    /// Runs a pass over cleared targets of these formats, and returns their texels.
    pub fn render<const N: usize>(
        &self,
        formats: [TextureFormat; N],
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) -> [Vec<u8>; N] {
        let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let textures = formats.map(|format| {
            self.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
        let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let attach = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let color_attachments = &views.each_ref().map(attach);
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() }));
        let buffers = textures.map(|texture| {
            let (row, usage) = (
                SIDE * texture.format().block_copy_size(None).unwrap(),
                BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            );
            let descriptor =
                wgpu::BufferDescriptor { label: None, size: (row * SIDE).into(), usage, mapped_at_creation: false };
            let buffer = self.device.create_buffer(&descriptor);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                size,
            );
            buffer
        });
        self.queue.submit([encoder.finish()]);
        buffers.map(|buffer| {
            buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            buffer.get_mapped_range(..).unwrap().to_vec()
        })
    }

    /// Uploads the batch, and returns every instance's vertices. The stripped shader must agree with the whole one.
    pub fn vertices(&self, batch: &mut Batch) -> Vec<Vec<Seen>> {
        batch.upload(&self.queue).unwrap();
        let [whole, stripped] =
            [&self.probe, &probe(&self.device, &batch.constants())].map(|probe| self.see(batch, batch.len(), probe));
        for (a, b) in whole.iter().flatten().zip(stripped.iter().flatten()) {
            assert!(a.position.distance(b.position) < 1e-5 && a.normal.distance(b.normal) < 1e-4, "{a:?} and {b:?}");
        }
        whole
    }

    /// The vertices of the first instances that have been uploaded.
    pub fn uploaded_vertices(&self, batch: &Batch, instances: usize) -> Vec<Vec<Seen>> {
        self.see(batch, instances, &self.probe)
    }

    fn see(&self, batch: &Batch, instances: usize, probe: &wgpu::RenderPipeline) -> Vec<Vec<Seen>> {
        let vertices = batch.model().meshes().vertex_count();
        assert!(instances * vertices <= (SIDE * SIDE) as usize);
        let [a, b] = self.render([TextureFormat::Rgba32Uint; 2], |pass| {
            pass.set_pipeline(probe);
            pass.set_bind_group(2, batch.bind_group(), &[]);
            pass.draw(0..vertices as u32, 0..instances as u32);
        });
        let seen = |index: usize| {
            let (a, b) = (&a[16 * index..][..16], bytemuck::pod_read_unaligned::<[i16; 8]>(&b[16 * index..][..16]));
            let (units, color) = (b.map(|number| f32::from(number) / 32767.0), [a[12], a[13], a[14], a[15]]);
            Seen {
                position: bytemuck::pod_read_unaligned(&a[..12]),
                normal: Vec3::from_slice(&units),
                tangent: Vec4::from_slice(&units[4..]),
                color: Vec4::from_array(color.map(f32::from)) / 255.0,
                user: b[3].into(),
            }
        };
        (0..instances)
            .map(|instance| (0..vertices).map(|vertex| seen(instance * vertices + vertex)).collect())
            .collect()
    }
}
