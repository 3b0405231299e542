//! Filling a batch on many threads, straight into the queue's staging memory.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::sync::{Mutex, OnceLock, PoisonError};

use playgraph::{Error, Result};
use wgpu::WriteOnly;

use super::Batch;
use crate::AnimatedInstance;
use crate::records::InstanceRecord;

/// Items that a thread takes at a time.
const CHUNK: usize = 128;
/// With fewer items, threads take longer to wake than they save.
const WORTH_THREADS: usize = 1000;

thread_local! {
    /// Staging memory may only be copied into, so each pose is made here first.
    static POSE: RefCell<Vec<[f32; 4]>> = RefCell::default();
}

/// The part of the staging memory that one chunk fills.
struct Staging<'a>(WriteOnly<'a, [u8]>);

#[allow(unsafe_code, reason = "wgpu 30 has this only for sized types")]
// SAFETY: it stands for a `&mut [u8]`.
unsafe impl Send for Staging<'_> {}

impl Staging<'_> {
    fn split_off(&mut self, bytes: usize) -> Option<Self> {
        self.0.split_off(..bytes).map(Self)
    }

    fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.split_off(bytes.len()).map(|mut room| room.0.copy_from_slice(bytes)).ok_or_else(changed)
    }
}

fn changed() -> Error {
    Error::invalid("`describe` gave an item something else the second time")
}

/// Runs `work` for each task, and gives the error of any one that failed.
fn share<T>(
    tasks: impl Iterator<Item = T> + Send,
    spread: impl FnOnce(&(dyn Fn() + Sync)),
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let (tasks, failure) = (Mutex::new(tasks), OnceLock::new());
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain =
        || std::iter::from_fn(next).filter_map(|task| work(task).err()).for_each(|error| _ = failure.set(error));
    spread(&drain);
    drain();
    failure.into_inner().map_or(Ok(()), Err)
}

impl Batch {
    /// Sends the GPU an instance for each item that `describe` gives one for, in their order, and in place of any that were
    /// pushed. [`len`](Self::len) is then 0, and this returns how many there are.
    ///
    /// `describe` is called twice for each item. `spread` is given some work, calls it on as many threads as it likes, and
    /// waits for them, as `|work| drop(rayon::broadcast(|_| work()))` does.
    ///
    /// # Errors
    /// As for [`push_mixed`](Self::push_mixed) and [`upload`](Self::upload). The batch then draws nothing.
    pub fn upload_all<'a, T: Sync>(
        &mut self,
        queue: &wgpu::Queue,
        items: &'a [T],
        describe: impl Fn(&'a T) -> Option<AnimatedInstance<'a>> + Sync,
        spread: impl Fn(&(dyn Fn() + Sync)),
    ) -> Result<usize> {
        let spread = |work: &(dyn Fn() + Sync)| _ = (items.len() >= WORTH_THREADS).then(|| spread(work));
        self.clear();
        self.counts.clear();
        self.counts.resize(items.len().div_ceil(CHUNK), [0; 2]);
        // Each chunk is counted first, so that it can be given its own part of the staging memory.
        share(items.chunks(CHUNK).zip(&mut self.counts), spread, |(chunk, counts)| {
            let animated = chunk.iter().filter_map(&describe);
            *counts = animated.fold([0; 2], |[all, live], animated| [all + 1, live + usize::from(animated.is_live())]);
            Ok(())
        })?;
        let [all, live] = [0, 1].map(|kind| self.counts.iter().map(|counts| counts[kind]).sum::<usize>());
        let pose_len = self.model.meshes().pose_len();
        let (record_bytes, pose_bytes) = (size_of::<InstanceRecord>(), pose_len * size_of::<[f32; 4]>());
        let bytes = [all * record_bytes, live.saturating_mul(pose_bytes)];
        self.make_room(bytes)?;

        let view = |kind: usize| queue.write_buffer_with(&self.buffers[kind], 0, NonZeroU64::new(bytes[kind] as u64)?);
        let mut views = [0, 1].map(view);
        if (0..2).any(|kind| bytes[kind] > 0 && views[kind].is_none()) {
            return Err(Error::invalid("the queue refused the batch; its device's error handler has the reason"));
        }
        let [mut records, mut poses] =
            views.each_mut().map(|view| Staging(view.as_mut().map_or_else(WriteOnly::default, |view| view.slice(..))));
        let mut poses_before = 0;
        let chunks = items.chunks(CHUNK).zip(&self.counts).filter(|(_, [all, _])| *all > 0);
        let tasks = chunks.filter_map(|(chunk, &[all, live])| {
            let first_pose = poses_before;
            poses_before += live;
            Some((chunk, records.split_off(all * record_bytes)?, poses.split_off(live * pose_bytes)?, first_pose))
        });
        let model = &self.model;
        share(tasks, spread, |(chunk, mut records, mut poses, mut poses_before)| {
            let mut pose = POSE.take();
            pose.resize(pose_len, [0.0; 4]);
            for animated in chunk.iter().filter_map(&describe) {
                animated.check(model)?;
                records.push(bytemuck::bytes_of(&animated.record(poses_before * pose_len)))?;
                if animated.is_live() {
                    animated.write_pose(model.meshes(), &mut pose)?;
                    poses.push(bytemuck::cast_slice(&pose))?;
                    poses_before += 1;
                }
            }
            POSE.set(pose);
            if records.0.is_empty() { Ok(()) } else { Err(changed()) }
        })?;
        (self.uploaded, self.uploaded_poses) = (all as u32, live > 0);
        Ok(all)
    }
}
