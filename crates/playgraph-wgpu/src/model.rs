//! What never changes on the GPU: vertices, triangles and the baked map.

use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bytemuck::Pod;
use playgraph::{BakedMap, Error, MapKind, MeshSet, Result};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingType, BufferBindingType, BufferUsages};

use crate::records::{header, vertices};

/// The storage buffers that `batch.wgsl` reads in the vertex stage.
const STORAGE_BUFFERS: u32 = 4;

/// A [`MeshSet`] on the GPU, with its baked map if it has one. Cloning shares it.
#[derive(Clone, Debug)]
pub struct GpuModel {
    pub(crate) shared: Arc<Shared>,
    pub(crate) indices: wgpu::Buffer,
    /// Each mesh's indices. They follow one another.
    pub(crate) parts: Arc<[Range<u32>]>,
}

#[derive(Debug)]
pub(crate) struct Shared {
    pub device: wgpu::Device,
    pub set: MeshSet,
    pub map: Option<BakedMap>,
    /// The most bytes that the device binds as one storage buffer.
    pub buffer_limit: u64,
    layout: wgpu::BindGroupLayout,
    header: wgpu::Buffer,
    rest: wgpu::Buffer,
    lists: wgpu::Buffer,
    texture: wgpu::TextureView,
}

impl GpuModel {
    /// Uploads meshes for live skinning alone, by the set's method and with its number of influences.
    ///
    /// # Errors
    /// If they have no vertex, they are past the device's limits, or its vertex shaders cannot read storage buffers.
    pub fn live(device: &wgpu::Device, queue: &wgpu::Queue, meshes: &MeshSet) -> Result<Self> {
        Self::new(device, queue, meshes, None)
    }

    /// Uploads meshes and their map, of either kind. Its instances can be baked, live, or on the way between.
    ///
    /// # Errors
    /// As for [`live`](Self::live), and if the map is for other meshes or is too large for the device.
    pub fn baked(device: &wgpu::Device, queue: &wgpu::Queue, meshes: &MeshSet, map: &BakedMap) -> Result<Self> {
        map.check_fits(meshes)?;
        Self::new(device, queue, meshes, Some(map))
    }

    fn new(device: &wgpu::Device, queue: &wgpu::Queue, set: &MeshSet, map: Option<&BakedMap>) -> Result<Self> {
        let limits = device.limits();
        let layout = checked_layout(device)?;
        if set.vertex_count() == 0 {
            return Err(Error::invalid("there is no vertex to draw"));
        }
        let buffer_limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let (rest, lists) = vertices(set);
        let shared = Arc::new(Shared {
            rest: upload(device, "vertices", &rest, BufferUsages::STORAGE, buffer_limit)?,
            lists: upload(device, "influences and morphs", &lists, BufferUsages::STORAGE, buffer_limit)?,
            header: upload(device, "model", &[header(set, map)], BufferUsages::UNIFORM, buffer_limit)?,
            texture: texture(device, queue, map)?,
            layout,
            device: device.clone(),
            set: set.clone(),
            map: map.cloned(),
            buffer_limit,
        });
        Self::indexed(shared, set.meshes().iter().map(|mesh| mesh.triangles()).collect())
    }

    /// A level of detail: the same vertices and map under other triangles, as a mesh simplifier gives them. There
    /// is one list for each mesh of the set, indexing that mesh's vertices. An empty list hides its mesh.
    ///
    /// # Errors
    /// If the lists are not one for each mesh, or one has a partial triangle or an index out of range.
    pub fn with_triangles(&self, triangles: &[impl AsRef<[u32]>]) -> Result<Self> {
        Self::indexed(self.shared.clone(), triangles.iter().map(AsRef::as_ref).collect())
    }

    fn indexed(shared: Arc<Shared>, triangles: Vec<&[u32]>) -> Result<Self> {
        let (given, meshes) = (triangles.len(), shared.set.parts().len());
        if given != meshes {
            return Err(Error::invalid(format!("there are {given} lists of triangles for {meshes} meshes")));
        }
        let (mut indices, mut parts) = (Vec::new(), Vec::new());
        for (part, list) in shared.set.parts().iter().zip(triangles) {
            let (name, count) = (&part.name, part.vertices.len());
            if !list.len().is_multiple_of(3) || list.iter().any(|&index| index as usize >= count) {
                return Err(Error::invalid(format!("mesh `{name}` needs whole triangles of its {count} vertices")));
            }
            let start = indices.len() as u32;
            indices.extend(list.iter().map(|index| part.vertices.start as u32 + index));
            parts.push(start..indices.len() as u32);
        }
        let limit = shared.device.limits().max_buffer_size;
        let indices = upload(&shared.device, "triangles", &indices, BufferUsages::INDEX, limit)?;
        Ok(Self { shared, indices, parts: parts.into() })
    }

    /// The meshes that it was made from.
    pub fn meshes(&self) -> &MeshSet {
        &self.shared.set
    }

    /// Its baked map.
    pub fn map(&self) -> Option<&BakedMap> {
        self.shared.map.as_ref()
    }

    /// The triangles of one instance.
    pub fn triangle_count(&self) -> u32 {
        self.parts.last().map_or(0, |part| part.end / 3)
    }

    /// The layout of the bind group in [`wgsl::batch`](crate::wgsl::batch), for a pipeline of your own. It is the
    /// same for every model, so one pipeline draws them all.
    pub fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = buffer(BufferBindingType::Storage { read_only: true });
        let map = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let visibility = wgpu::ShaderStages::VERTEX | wgpu::ShaderStages::COMPUTE;
        let types = [buffer(BufferBindingType::Uniform), storage, storage, storage, storage, map];
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("playgraph"), entries: &entries })
    }
}

impl Shared {
    pub fn bind_group(&self, instances: &wgpu::Buffer, poses: &wgpu::Buffer) -> wgpu::BindGroup {
        let buffers = [&self.header, &self.rest, &self.lists, instances, poses].map(wgpu::Buffer::as_entire_binding);
        let resources = buffers.into_iter().chain([wgpu::BindingResource::TextureView(&self.texture)]);
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some("playgraph"), layout: &self.layout, entries: &entries };
        self.device.create_bind_group(&descriptor)
    }
}

/// Some devices have storage buffers only in later stages. No limit shows that, and making the layout does.
fn checked_layout(device: &wgpu::Device) -> Result<wgpu::BindGroupLayout> {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let layout = GpuModel::bind_group_layout(device);
    // Only a browser answers later.
    let is_refused = matches!(pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Some(_)));
    let allowed = match device.limits().max_storage_buffers_per_shader_stage {
        few @ ..STORAGE_BUFFERS => few,
        _ if is_refused => 0,
        _ => return Ok(layout),
    };
    let needed = format!("skinning reads {STORAGE_BUFFERS} storage buffers in the vertex stage");
    Err(Error::invalid(format!("{needed}, and this device allows {allowed}")))
}

/// wgpu panics past a limit, so sizes are checked first.
pub(crate) fn check_size(what: &str, bytes: usize, limit: u64) -> Result<()> {
    if bytes as u64 > limit {
        return Err(Error::invalid(format!("the {what} take {bytes} bytes, and this device's buffers hold {limit}")));
    }
    Ok(())
}

fn upload(
    device: &wgpu::Device,
    what: &str,
    items: &[impl Pod],
    usage: BufferUsages,
    limit: u64,
) -> Result<wgpu::Buffer> {
    let (label, contents) = (format!("playgraph {what}"), bytemuck::cast_slice(items));
    check_size(what, contents.len(), limit)?;
    Ok(device.create_buffer_init(&BufferInitDescriptor { label: Some(&label), contents, usage }))
}

/// With no map, one texel fills the binding.
fn texture(device: &wgpu::Device, queue: &wgpu::Queue, map: Option<&BakedMap>) -> Result<wgpu::TextureView> {
    let [width, height, layers] = map.map(BakedMap::layout).map_or([1; 3], |at| [at.width, at.height, at.layers]);
    let (side, most_layers) = (device.limits().max_texture_dimension_2d, device.limits().max_texture_array_layers);
    if width.max(height) > side || layers > most_layers {
        return Err(Error::invalid(format!(
            "the map is {width} by {height} by {layers}, and this device takes {side} by {side} by {most_layers}; \
             bake it with a `max_texture_size` of {side}"
        )));
    }
    let format = match map.map(BakedMap::kind) {
        None | Some(MapKind::Vertices) => wgpu::TextureFormat::Rgba16Float,
        Some(MapKind::Joints) => wgpu::TextureFormat::Rgba32Float,
        Some(kind) => return Err(Error::invalid(format!("this version cannot play a map of {kind:?}"))),
    };
    // On GL, wgpu takes a texture of one layer for a plain one, and a square one of six for a cube. A spare layer has it
    // make an array.
    let is_mistaken = layers == 1 || (width == height && layers.is_multiple_of(6));
    let spare = u32::from(is_mistaken && device.adapter_info().backend == wgpu::Backend::Gl);
    let (dimension, size) =
        (Some(wgpu::TextureViewDimension::D2Array), wgpu::Extent3d { width, height, depth_or_array_layers: layers });
    let descriptor = wgpu::TextureDescriptor {
        label: Some("playgraph map"),
        size: wgpu::Extent3d { depth_or_array_layers: layers + spare, ..size },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let texels = map.map_or(&[0; 8][..], BakedMap::texels);
    let (texture, bytes_per_row) =
        (device.create_texture(&descriptor), format.block_copy_size(None).map(|bytes| bytes * width));
    let rows = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(height) };
    queue.write_texture(texture.as_image_copy(), texels, rows, size);
    Ok(texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))
}
