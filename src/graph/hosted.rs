//! A pass that an engine spreads over its own threads, and which hands it each pose in local space.

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::character::Character;
use super::lod::Stagger;
use super::posing::pose_together;
use super::stepping::check_dt;
use crate::error::{Error, Result};
use crate::math::lanes::LANES;
use crate::math::{SimdLevel, Transform};
use crate::pose::Pose;
use crate::rig::Joint;
use crate::workspace::Workspace;

/// Steps characters on the host's own job system, with the same results as a [`Scheduler`](crate::Scheduler).
///
/// ```
/// # use playgraph::{Character, GraphDef, HostScheduler};
/// let mut crowd = vec![Character::new(&GraphDef::load("graphs/hero.ron")?); 64];
/// let mut scheduler = HostScheduler::new();
/// let mut tasks = scheduler.begin(crowd.iter_mut().map(|character| (character, 1.0 / 60.0, Vec::new())))?;
/// for chunk in tasks.chunks_mut(32) {
///     // Each chunk can go to another thread.
///     HostScheduler::run(chunk, |locals, _, pose| {
///         pose.inspect(|pose| pose.for_each(|index, local| locals.push((index, local))));
///     })?;
/// }
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct HostScheduler {
    stagger: Stagger,
}

/// One character's part in a [`HostScheduler`]'s pass, with the host's data for it. Run it once.
#[derive(Debug)]
pub struct HostTask<'a, T> {
    character: &'a mut Character,
    dt: f64,
    host: T,
}

/// A pose that has just been made, with each joint relative to its parent. It is never
/// [interpolated](Character::set_interpolation).
#[derive(Clone, Copy)]
pub struct LocalPose<'a> {
    character: &'a Character,
    pose: &'a Pose,
}

impl HostScheduler {
    /// A scheduler that has run no pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a pass over characters, each with its own `dt`. It decides whose turn it is to be posed, spreading each
    /// [rate](Character::set_pose_rate) evenly over the passes.
    ///
    /// # Errors
    /// If a `dt` is negative, not finite or over an hour, and nothing changes.
    pub fn begin<'a, T>(
        &mut self,
        characters: impl IntoIterator<Item = (&'a mut Character, f64, T)>,
    ) -> Result<Vec<HostTask<'a, T>>> {
        let mut tasks: Vec<_> =
            characters.into_iter().map(|(character, dt, host)| HostTask { character, dt, host }).collect();
        tasks.iter().try_for_each(|task| check_dt(task.dt))?;
        self.stagger.begin_pass();
        tasks.iter_mut().for_each(|task| task.character.count_step(&mut self.stagger));
        Ok(tasks)
    }

    /// Steps some of a pass's characters on this thread, running their batch jobs together. `done` is called once for
    /// each, in any order, with its pose if it was posed.
    ///
    /// # Errors
    /// If a job panicked, after all have been stepped.
    pub fn run<T>(
        tasks: &mut [HostTask<T>],
        mut done: impl FnMut(&mut T, &Character, Option<LocalPose>),
    ) -> Result<()> {
        Workspace::with(SimdLevel::best(), |workspace| {
            let mut together = SmallVec::<[&mut Character; 32]>::new();
            let mut hosts = SmallVec::<[&mut T; 32]>::new();
            for HostTask { character, dt, host } in tasks.iter_mut() {
                character.advance_in(*dt, workspace);
                if character.wants_company() {
                    together.push(character);
                    hosts.push(host);
                } else {
                    character.pose_alone(workspace);
                    let pose = character.was_posed().then(|| LocalPose { character, pose: workspace.runner.top() });
                    done(host, character, pose);
                }
            }
            for (characters, hosts) in together.chunks_mut(LANES).zip(hosts.chunks_mut(LANES)) {
                pose_together(characters, workspace);
                for ((character, host), (_, runner)) in characters.iter().zip(hosts).zip(&mut workspace.lanes) {
                    done(host, character, Some(LocalPose { character, pose: runner.top() }));
                }
            }
        });
        Error::gather(tasks.iter_mut().filter_map(|task| task.character.take_failure().err()))
    }
}

impl LocalPose<'_> {
    /// One joint's transform. It may be None for a joint that the character's [`Output`](crate::Output) leaves out.
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    #[track_caller]
    pub fn get(&self, joint: Joint) -> Option<Transform> {
        let rig = self.character.rig();
        let index = rig.joint_index(joint);
        self.is_sampled(index / LANES).then(|| self.pose.local(rig.rest(), index))
    }

    /// Visits the [index](Joint::index) and transform of every joint that [`get`](Self::get) gives, more quickly.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Transform)) {
        let rig = self.character.rig();
        let blocks = self.pose.parts().0.iter().zip(rig.rest().blocks());
        for (index, (block, rest)) in blocks.enumerate().filter(|(index, _)| self.is_sampled(*index)) {
            let [x, y, z, w] = block.rotation.map(|row| row.0);
            let length = lanes(|i| ((x[i] * x[i] + y[i] * y[i]) + (z[i] * z[i] + w[i] * w[i])).sqrt());
            let translation =
                [0, 1, 2].map(|axis| lanes(|i| rest.translation[axis].0[i] + block.translation[axis].0[i]));
            let scale = [0, 1, 2].map(|axis| lanes(|i| rest.scale[axis].0[i] + block.scale[axis].0[i]));
            for i in 0..LANES.min(rig.joint_count() - index * LANES) {
                let is_rotation = length[i] > 1e-15 && length[i].is_finite();
                let local = Transform {
                    translation: Vec3::new(translation[0][i], translation[1][i], translation[2][i]),
                    rotation: if is_rotation {
                        Quat::from_xyzw(x[i], y[i], z[i], w[i]) / length[i]
                    } else {
                        Quat::IDENTITY
                    },
                    scale: Vec3::new(scale[0][i], scale[1][i], scale[2][i]),
                };
                visit(index * LANES + i, local);
            }
        }
    }

    fn is_sampled(&self, block: usize) -> bool {
        self.character.shown.selection().is_none_or(|selection| selection.blocks()[block])
    }
}

impl std::fmt::Debug for LocalPose<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LocalPose").field("rig", self.character.rig()).finish_non_exhaustive()
    }
}

#[inline(always)]
fn lanes(lane: impl FnMut(usize) -> f32) -> [f32; LANES] {
    std::array::from_fn(lane)
}
