//! A figure's materials on the GPU.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::Arc;

use playgraph_tooling::materials::{Alpha, Texture, Wrap, halved};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindGroup, BindingResource, BindingType, Device, Queue, TextureFormat};

use super::figure::Figure;

pub struct Paint {
    /// For each mesh, with whether what is behind it shows through.
    pub materials: Vec<(BindGroup, bool)>,
    /// Four numbers for each vertex of every mesh.
    pub vertex_colors: wgpu::Buffer,
}

pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
    let uniform =
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let (sample_type, view_dimension) =
        (wgpu::TextureSampleType::Float { filterable: true }, wgpu::TextureViewDimension::D2);
    let texture = BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter((0..).zip([uniform, texture, sampler, texture, sampler]).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("paint"), entries })
}

/// With no texture, it is one white pixel.
fn upload(
    device: &Device,
    queue: &Queue,
    texture: Option<&Texture>,
    format: TextureFormat,
) -> (wgpu::TextureView, wgpu::Sampler) {
    let levels = Vec::from_iter(successors(texture.cloned(), halved));
    let pixels = Vec::from_iter(levels.iter().map(|level| level.pixels().as_flattened())).concat();
    let [width, height] = texture.map_or([1, 1], Texture::size);
    let descriptor = wgpu::TextureDescriptor {
        label: Some("paint"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: levels.len().max(1) as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let pixels = if texture.is_some() { &pixels[..] } else { &[255; 4] };
    let [address_mode_u, address_mode_v] = texture.map(Texture::wraps).unwrap_or_default().map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let sampler = wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    };
    let made = device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, pixels);
    (made.create_view(&Default::default()), device.create_sampler(&sampler))
}

impl Paint {
    pub fn new(device: &Device, queue: &Queue, figure: &Figure) -> Self {
        let (layout, mut uploaded, mut colors, mut materials) =
            (layout(device), HashMap::new(), Vec::new(), Vec::new());
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some("paint"), contents, usage })
        };
        for (part, mesh) in figure.meshes.meshes().iter().enumerate() {
            let material = figure.materials.of_mesh(mesh);
            let own = material.vertex_colors_of(mesh).iter().copied();
            colors.extend(own.chain(std::iter::repeat([1.0; 4])).take(mesh.positions().len()));
            let textures = [
                (&material.color_texture, TextureFormat::Rgba8UnormSrgb),
                (&material.normal_texture, TextureFormat::Rgba8Unorm),
            ];
            let textures =
                textures.map(|(texture, format)| (texture.as_ref().filter(|_| !mesh.tex_coords().is_empty()), format));
            let [color_map, normal_map] = textures.map(|(texture, format)| {
                let make = || upload(device, queue, texture.map(Arc::as_ref), format);
                uploaded.entry((texture.map(Arc::as_ptr), format)).or_insert_with(make).clone()
            });
            // Bare white gets a tint for each mesh, which tells them apart.
            let clay = [0.0, 0.9, 2.2].map(|phase| 0.5 + 0.13 * (2.4 * part as f32 + phase).cos());
            let color = material.color_of(mesh).unwrap_or([clay[0], clay[1], clay[2], 1.0]);
            let cutoff = match material.alpha {
                Alpha::Opaque => -1.0,
                Alpha::Mask(cutoff) => cutoff,
                Alpha::Blend => 0.99,
            };
            let normal_scale = if textures[1].0.is_some() { material.normal_scale } else { 0.0 };
            let flags = [material.is_double_sided, material.is_unlit].map(f32::from);
            // As the shader's `Material`, whose size is a multiple of 16 bytes.
            let numbers =
                [&color[..], &material.to_texture.to_cols_array(), &[cutoff, normal_scale], &flags, &[0.0; 2]].concat();
            let uniform = buffer(bytemuck::cast_slice(&numbers), wgpu::BufferUsages::UNIFORM);
            let maps = [&color_map, &normal_map]
                .map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
            let resources = [uniform.as_entire_binding()].into_iter().chain(maps.into_iter().flatten());
            let entries = &Vec::from_iter(
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
            );
            let group =
                device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("paint"), layout: &layout, entries });
            materials.push((group, material.alpha == Alpha::Blend));
        }
        Self { materials, vertex_colors: buffer(bytemuck::cast_slice(&colors), wgpu::BufferUsages::VERTEX) }
    }
}
