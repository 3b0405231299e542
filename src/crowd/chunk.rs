//! Stepping a worker's share of a pass.

use smallvec::SmallVec;

use crate::character::{Character, LocalPose, pose_together};
use crate::math::lanes::LANES;
use crate::node::Workspace;

/// The characters that a worker takes at a time.
pub(crate) const CHUNK: usize = 32;

/// A character's records are asked for this many characters ahead, and arrive while those are stepped.
const FETCHED_AHEAD: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Phases {
    Step(f64),
    Advance(f64),
    Pose,
}

impl Phases {
    pub fn dt(self) -> Option<f64> {
        if let Self::Step(dt) | Self::Advance(dt) = self { Some(dt) } else { None }
    }
}

/// One character's part in a pass.
#[derive(Debug)]
pub(crate) struct Task<'a, T = ()> {
    pub character: &'a mut Character,
    /// What the pass's `dt` is multiplied by. None if it is paused.
    pub scale: Option<f64>,
    pub host: T,
}

/// Steps each item's `task`, running batch jobs together. `done` is called once for each, in any order.
#[inline]
pub(crate) fn step_chunk<'a, I, T>(
    items: &mut [I],
    phases: Phases,
    workspace: &mut Workspace,
    task: impl Fn(&mut I) -> &mut Task<'a, T>,
    mut done: impl FnMut(&mut T, &Character, Option<LocalPose>),
) {
    for chunk in items.chunks_mut(CHUNK) {
        let mut alone = SmallVec::<[(&mut Character, &mut T); CHUNK]>::new();
        let mut together = SmallVec::<[&mut Character; CHUNK]>::new();
        let mut hosts = SmallVec::<[&mut T; CHUNK]>::new();
        chunk.iter_mut().take(FETCHED_AHEAD).for_each(|item| task(item).character.logic.instance.prefetch());
        // All the logic and then all the posing is a tenth faster for controllers than one character after another.
        let mut left = &mut *chunk;
        while let Some(item) = left.split_off_first_mut() {
            if let Some(later) = left.get_mut(FETCHED_AHEAD - 1) {
                task(later).character.logic.instance.prefetch();
            }
            let Task { character, scale, host } = task(item);
            match (phases.dt(), *scale) {
                (Some(dt), Some(scale)) => character.advance_in(dt * scale, workspace),
                (Some(_), None) => character.clear_reports(),
                (None, _) => {}
            }
            if let Phases::Advance(_) = phases {
                done(host, character, None);
            } else if character.wants_company() {
                together.push(character);
                hosts.push(host);
            } else if character.is_due() {
                alone.push((character, host));
            } else {
                character.pose_alone(workspace);
                done(host, character, None);
            }
        }
        let mut rest = &mut alone[..];
        while let Some((character, host)) = rest.split_off_first_mut() {
            workspace.poser.locals.expect(rest.first().map(|(next, _)| next.joint_matrices()));
            character.pose_alone(workspace);
            done(host, character, Some(LocalPose { character, pose: workspace.poser.runner.top() }));
        }
        for (characters, hosts) in together.chunks_mut(LANES).zip(hosts.chunks_mut(LANES)) {
            pose_together(characters, workspace);
            for ((character, host), (_, runner)) in characters.iter().zip(hosts).zip(&mut workspace.poser.lanes) {
                done(host, character, Some(LocalPose { character, pose: runner.top() }));
            }
        }
    }
}
