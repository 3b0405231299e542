//! One frame's instances of a model.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use playgraph::{BakedFrame, Character, Error, FrameMix, JointMatrix, MapKind, Result, SkinMethod};

use crate::model::{GpuModel, check_size};

/// Where one character stands, and how it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// From model space to the world.
    pub transform: JointMatrix,
    /// Multiplies the materials' colours, as linear RGBA.
    pub tint: [f32; 4],
    /// Passed on to your shader as it is: an id for picking, a texture layer.
    pub user: [u32; 2],
}

impl Instance {
    /// An untinted instance, placed by a [`Transform`](playgraph::Transform) or a matrix.
    #[inline]
    pub fn new(transform: impl Into<JointMatrix>) -> Self {
        Self { transform: transform.into(), tint: [1.0; 4], user: [0; 2] }
    }

    /// Sets its tint.
    #[inline]
    pub fn tint(self, tint: [f32; 4]) -> Self {
        Self { tint, ..self }
    }

    /// Sets what is passed on to your shader.
    #[inline]
    pub fn user(self, user: [u32; 2]) -> Self {
        Self { user, ..self }
    }
}

/// `PgInstance` in the shader.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Record {
    transform: JointMatrix,
    tint: [f32; 4],
    moments: [u32; 4],
    weights: [f32; 4],
    pose: u32,
    live: f32,
    user: [u32; 2],
}

/// Instances of one [`GpuModel`], drawn in one call. On each frame: [`clear`](Self::clear), push,
/// [`upload`](Self::upload), then [`draw`](Self::draw) in as many passes as you like.
///
/// Its buffers grow to the largest frame so far, and are then reused.
#[derive(Debug)]
pub struct Batch {
    model: GpuModel,
    records: Vec<Record>,
    poses: Vec<[f32; 4]>,
    /// For the records, and for the poses.
    buffers: [wgpu::Buffer; 2],
    bind_group: wgpu::BindGroup,
    uploaded: u32,
    /// Whether any of the uploaded instances is live.
    uploaded_poses: bool,
}

impl Batch {
    /// An empty batch.
    pub fn new(model: &GpuModel) -> Self {
        let buffers = [(); 2].map(|()| buffer(model, size_of::<Record>() as u64));
        let bind_group = model.shared.bind_group(&buffers[0], &buffers[1]);
        Self {
            model: model.clone(),
            records: Vec::new(),
            poses: Vec::new(),
            buffers,
            bind_group,
            uploaded: 0,
            uploaded_poses: false,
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

    /// Whether none has.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Starts the next frame.
    pub fn clear(&mut self) {
        self.records.clear();
        self.poses.clear();
    }

    /// Adds an instance that plays the model's map, at a [`BakedFrame`] or a [`FrameMix`].
    ///
    /// # Errors
    /// If the model has no map, or a frame is past its end. No push adds anything when it fails.
    #[inline]
    pub fn push_baked(&mut self, instance: Instance, frames: impl Into<FrameMix>) -> Result<()> {
        self.push_mixed(instance, &frames.into(), (&[], &[]), 0.0)
    }

    /// Adds an instance that is morphed and skinned by a character's joint matrices and floats.
    ///
    /// # Errors
    /// If the pose is too short to be from the model's rig.
    pub fn push_live(&mut self, instance: Instance, joints: &[JointMatrix], floats: &[f32]) -> Result<()> {
        self.push_mixed(instance, &FrameMix::new(), (joints, floats), 1.0)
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
        self.push_mixed(instance, &frames, (character.joint_matrices(), character.floats()), live_share)
    }

    /// Adds an instance whose vertices are `live_share` of the way from the baked frames to the live pose. At 0 the
    /// pose is not read, and at 1 the frames are not.
    ///
    /// # Errors
    /// If the share is not from 0 to 1, or as for the other two.
    #[inline]
    pub fn push_mixed(
        &mut self,
        instance: Instance,
        frames: &FrameMix,
        (joints, floats): (&[JointMatrix], &[f32]),
        live_share: f32,
    ) -> Result<()> {
        if !(0.0..=1.0).contains(&live_share) {
            return Err(Error::invalid(format!("the live share is {live_share}; it must be from 0 to 1")));
        } else if live_share < 1.0 {
            self.model.map().ok_or_else(no_map)?.check_mix(frames)?;
        }
        let (set, pose) = (self.model.meshes(), self.poses.len());
        if live_share > 0.0 {
            self.poses.resize(pose + set.pose_len(), [0.0; 4]);
            set.write_pose(joints, floats, &mut self.poses[pose..]).inspect_err(|_| self.poses.truncate(pose))?;
        }
        let (Instance { transform, tint, user }, moments) = (instance, frames.frames::<4>().map(BakedFrame::bits));
        self.records.push(Record {
            transform,
            tint,
            moments,
            weights: frames.weights(),
            pose: pose as u32,
            live: live_share,
            user,
        });
        Ok(())
    }

    /// Sends the instances to the GPU. Like any write to a queue, it takes effect at the start of the next submit,
    /// so two different lists in one submit need two batches.
    ///
    /// # Errors
    /// If they are more than one buffer of the device holds. The batch then draws nothing; split it in two.
    pub fn upload(&mut self, queue: &wgpu::Queue) -> Result<()> {
        let limit = self.model.shared.buffer_limit;
        let contents: [&[u8]; 2] = [bytemuck::cast_slice(&self.records), bytemuck::cast_slice(&self.poses)];
        self.uploaded = 0;
        check_size("batch's instances", contents[0].len(), limit)?;
        check_size("batch's live poses", contents[1].len(), limit)?;
        let mut grown = false;
        for (held, bytes) in self.buffers.iter_mut().zip(contents).filter(|(_, bytes)| !bytes.is_empty()) {
            if held.size() < bytes.len() as u64 {
                *held = buffer(&self.model, (bytes.len() as u64).next_power_of_two().min(limit & !15));
                grown = true;
            }
            queue.write_buffer(held, 0, bytes);
        }
        if grown {
            self.bind_group = self.model.shared.bind_group(&self.buffers[0], &self.buffers[1]);
        }
        (self.uploaded, self.uploaded_poses) = (self.records.len() as u32, !self.poses.is_empty());
        Ok(())
    }

    /// Draws what was last uploaded, with the pipeline that is set, and returns the draw calls made: 1, or 0 with
    /// nothing to draw. It sets bind group `group` and the index buffer, and leaves the rest of the pass alone.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, group: u32) -> u32 {
        self.draw_indices(pass, group, 0..3 * self.model.triangle_count())
    }

    /// The same for one mesh of the set, for when each has a material of its own. Past the last, it draws nothing.
    pub fn draw_part(&self, pass: &mut wgpu::RenderPass, group: u32, part: usize) -> u32 {
        self.draw_indices(pass, group, self.model.parts.get(part).cloned().unwrap_or_default())
    }

    /// Pipeline constants that strip the shader down to what was last uploaded. They are optional: a pipeline
    /// without them draws any batch, more slowly. With one model, only the first ever changes.
    pub fn constants(&self) -> [(&'static str, f64); 5] {
        let (map, method) = (self.model.map(), self.model.meshes().settings().method);
        [
            ("pg_uses_poses", self.uploaded_poses),
            ("pg_uses_duals", method == SkinMethod::DualQuaternion),
            ("pg_uses_vertex_map", map.is_some_and(|map| map.kind() == MapKind::Vertices)),
            ("pg_uses_joint_map", map.is_some_and(|map| map.kind() == MapKind::Joints)),
            ("pg_uses_tiles", map.is_some_and(|map| map.layout().rows_per_frame > 1 || map.layout().layers > 1)),
        ]
        .map(|(name, used)| (name, u8::from(used).into()))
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

#[cold]
fn no_map() -> Error {
    Error::invalid("the model has no baked map; make it with `GpuModel::baked`")
}

fn buffer(model: &GpuModel, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor { label: Some("playgraph batch"), size, usage, mapped_at_creation: false };
    model.shared.device.create_buffer(&descriptor)
}
