//! One frame's instances of a model.

mod parallel;

use std::ops::Range;

use playgraph::{Character, FrameMix, MapKind, Result, SkinMethod};

use crate::model::{GpuModel, check_size};
use crate::records::InstanceRecord;
use crate::{AnimatedInstance, Instance, LivePose};

/// The shader's `override`s, in the order of the bits of [`Batch::uses`].
pub(crate) const OVERRIDES: [&str; 5] =
    ["pg_uses_live_poses", "pg_uses_dual_quaternions", "pg_uses_vertex_map", "pg_uses_joint_map", "pg_uses_tiles"];

/// Instances of one [`GpuModel`], drawn in one call. On each frame: [`clear`](Self::clear), push,
/// [`upload`](Self::upload), then [`draw`](Self::draw) in as many passes as you like. For a large crowd,
/// [`upload_all`](Self::upload_all) does the first three on many threads.
///
/// Its buffers grow to the largest frame so far, and are then reused.
#[derive(Debug)]
pub struct Batch {
    model: GpuModel,
    records: Vec<InstanceRecord>,
    poses: Vec<[f32; 4]>,
    /// For the records, and for the poses.
    buffers: [wgpu::Buffer; 2],
    bind_group: wgpu::BindGroup,
    uploaded: u32,
    /// Whether any of the uploaded instances is live.
    uploaded_poses: bool,
    /// For `upload_all`: how many instances and poses each chunk of the items has.
    counts: Vec<[usize; 2]>,
}

impl Batch {
    /// An empty batch.
    pub fn new(model: &GpuModel) -> Self {
        let buffers = [(); 2].map(|()| buffer(model, size_of::<InstanceRecord>() as u64));
        let bind_group = model.shared.bind_group(&buffers[0], &buffers[1]);
        Self {
            model: model.clone(),
            records: Vec::new(),
            poses: Vec::new(),
            buffers,
            bind_group,
            uploaded: 0,
            uploaded_poses: false,
            counts: Vec::new(),
        }
    }

    /// The model that it draws.
    pub fn model(&self) -> &GpuModel {
        &self.model
    }

    /// How many instances have been pushed since it was cleared. It is the next one's `instance_index`.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether no instance has been pushed since it was cleared.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Starts the next frame.
    pub fn clear(&mut self) {
        self.records.clear();
        self.poses.clear();
    }

    /// Adds an instance that plays the model's map, at a [`BakedFrame`](playgraph::BakedFrame) or a [`FrameMix`].
    ///
    /// # Errors
    /// If the model has no map, or a frame is past its end. No push adds anything when it fails.
    #[inline]
    pub fn push_baked(&mut self, instance: Instance, frames: impl Into<FrameMix>) -> Result<()> {
        self.push(&AnimatedInstance::baked(instance, frames))
    }

    /// Adds an instance that is morphed and skinned by a [`LivePose`], or by a `&Character`'s.
    ///
    /// # Errors
    /// If the pose is too short to be from the model's rig.
    pub fn push_live<'a>(&mut self, instance: Instance, pose: impl Into<LivePose<'a>>) -> Result<()> {
        self.push(&AnimatedInstance::live(instance, pose))
    }

    /// Adds a character as its graph has it: its clips from the map, its last pose, or a mix of the two.
    /// [`Handover`](playgraph::Handover) gives the share, and has the character posed only while that is above 0.
    ///
    /// # Errors
    /// If the share is below 1 and it shows a clip that the map lacks, or as for [`push_mixed`](Self::push_mixed).
    #[inline]
    pub fn push_character(&mut self, instance: Instance, character: &Character, live_share: f32) -> Result<()> {
        let frames = match self.model.map() {
            Some(map) if live_share < 1.0 => map.frames_of(character)?,
            _ => FrameMix::new(),
        };
        self.push_mixed(instance, frames, character, live_share)
    }

    /// Adds an instance whose vertices are `live_share` of the way from the baked frames to the live pose. At 0 the
    /// pose is not read, and at 1 the frames are not.
    ///
    /// # Errors
    /// If the share is not from 0 to 1, or as for [`push_baked`](Self::push_baked) and
    /// [`push_live`](Self::push_live).
    #[inline]
    pub fn push_mixed<'a>(
        &mut self,
        instance: Instance,
        frames: impl Into<FrameMix>,
        pose: impl Into<LivePose<'a>>,
        live_share: f32,
    ) -> Result<()> {
        self.push(&AnimatedInstance::mixed(instance, frames, pose, live_share))
    }

    #[inline]
    fn push(&mut self, animated: &AnimatedInstance) -> Result<()> {
        animated.check(&self.model)?;
        let (set, pose) = (self.model.meshes(), self.poses.len());
        if animated.is_live() {
            self.poses.resize(pose + set.pose_len(), [0.0; 4]);
            animated.write_pose(set, &mut self.poses[pose..]).inspect_err(|_| self.poses.truncate(pose))?;
        }
        self.records.push(animated.record(pose));
        Ok(())
    }

    /// Sends the instances to the GPU. Like any write to a queue, it takes effect at the start of the next submit,
    /// so two different lists in one submit need two batches.
    ///
    /// # Errors
    /// If they are more than one buffer of the device holds. The batch then draws nothing; split it in two.
    pub fn upload(&mut self, queue: &wgpu::Queue) -> Result<()> {
        self.make_room([size_of_val(&self.records[..]), size_of_val(&self.poses[..])])?;
        let contents: [&[u8]; 2] = [bytemuck::cast_slice(&self.records), bytemuck::cast_slice(&self.poses)];
        for (buffer, bytes) in self.buffers.iter().zip(contents).filter(|(_, bytes)| !bytes.is_empty()) {
            queue.write_buffer(buffer, 0, bytes);
        }
        (self.uploaded, self.uploaded_poses) = (self.records.len() as u32, !self.poses.is_empty());
        Ok(())
    }

    /// Grows its buffers to hold these bytes of records and of poses. It draws nothing until they have been written.
    fn make_room(&mut self, bytes: [usize; 2]) -> Result<()> {
        let limit = self.model.shared.buffer_limit;
        self.uploaded = 0;
        check_size("batch's instances", bytes[0], limit)?;
        check_size("batch's live poses", bytes[1], limit)?;
        let mut grown = false;
        for (held, bytes) in self.buffers.iter_mut().zip(bytes).filter(|(held, bytes)| held.size() < *bytes as u64) {
            *held = buffer(&self.model, (bytes as u64).next_power_of_two().min(limit & !15));
            grown = true;
        }
        if grown {
            self.bind_group = self.model.shared.bind_group(&self.buffers[0], &self.buffers[1]);
        }
        Ok(())
    }

    /// Draws what was last uploaded, with the pipeline that is set, and returns the draw calls made: 1, or 0 with
    /// nothing to draw. It sets bind group `group` and the index buffer, and leaves the rest of the pass alone.
    ///
    /// A pipeline that does not fit, or a pass from another device, goes to the device's error handler.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, group: u32) -> u32 {
        self.draw_indices(pass, group, 0..3 * self.model.triangle_count())
    }

    /// Draws one mesh of the set as [`draw`](Self::draw) does, for when each has a material of its own. `part` is its
    /// place in [`MeshSet::parts`](playgraph::MeshSet::parts); past the last, nothing is drawn.
    pub fn draw_part(&self, pass: &mut wgpu::RenderPass, group: u32, part: usize) -> u32 {
        self.draw_indices(pass, group, self.model.parts.get(part).cloned().unwrap_or_default())
    }

    /// Pipeline constants that strip the shader down to what was last uploaded. They are optional: a pipeline
    /// without them draws any batch, more slowly. With one model, they change only with whether any instance is live.
    pub fn constants(&self) -> Vec<(&'static str, f64)> {
        let uses = self.uses();
        OVERRIDES.into_iter().enumerate().map(|(bit, name)| (name, f64::from((uses >> bit) & 1))).collect()
    }

    /// A bit for each of [`OVERRIDES`].
    pub(crate) fn uses(&self) -> u8 {
        let map = self.model.map();
        let used: [bool; OVERRIDES.len()] = [
            self.uploaded_poses,
            self.model.meshes().settings().method == SkinMethod::DualQuaternion,
            map.is_some_and(|map| map.kind() == MapKind::Vertices),
            map.is_some_and(|map| map.kind() == MapKind::Joints),
            map.is_some_and(|map| map.layout().rows_per_frame > 1 || map.layout().layers > 1),
        ];
        used.into_iter().enumerate().map(|(bit, used)| u8::from(used) << bit).sum()
    }

    /// Its bindings, for a compute pass. An upload may replace them.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }

    fn draw_indices(&self, pass: &mut wgpu::RenderPass, group: u32, indices: Range<u32>) -> u32 {
        if indices.is_empty() || self.uploaded == 0 {
            return 0;
        }
        pass.set_bind_group(group, &self.bind_group, &[]);
        pass.set_index_buffer(self.model.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(indices, 0, 0..self.uploaded);
        1
    }
}

fn buffer(model: &GpuModel, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { label: Some("playgraph batch"), size, usage, mapped_at_creation: false };
    model.shared.device.create_buffer(&descriptor)
}
