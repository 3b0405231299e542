//! Stepping a worker's share of a pass.

use smallvec::SmallVec;

use crate::character::{Character, Company, LocalPose, pose_group};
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

/// Steps each item's `task`, posing them in groups. `done` is called once for each, in any order.
#[inline]
pub(crate) fn step_chunk<'a, I, T>(
    items: &mut [I],
    phases: Phases,
    workspace: &mut Workspace,
    task: impl Fn(&mut I) -> &mut Task<'a, T>,
    mut done: impl FnMut(&mut T, &Character, Option<LocalPose>),
) {
    for chunk in items.chunks_mut(CHUNK) {
        let mut due = [Due::new(Company::AllJoints), Due::new(Company::SomeJoints), Due::new(Company::BatchJobs)];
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
            } else if character.is_due() {
                due[character.company() as usize].push(character, host);
            } else {
                character.coast();
                done(host, character, None);
            }
        }
        for Due { company, characters, hosts } in &mut due {
            for (characters, hosts) in characters.chunks_mut(LANES).zip(hosts.chunks_mut(LANES)) {
                pose_group(characters, *company, workspace);
                for ((character, host), pose) in characters.iter().zip(hosts).zip(&workspace.poser.finished) {
                    done(host, character, Some(LocalPose { character, pose }));
                }
            }
        }
    }
}

/// The characters of a chunk that are to be posed in one kind of company, with the host's data for each.
struct Due<'a, T> {
    company: Company,
    characters: SmallVec<[&'a mut Character; CHUNK]>,
    hosts: SmallVec<[&'a mut T; CHUNK]>,
}

impl<'a, T> Due<'a, T> {
    fn new(company: Company) -> Self {
        Self { company, characters: SmallVec::new(), hosts: SmallVec::new() }
    }

    #[inline]
    fn push(&mut self, character: &'a mut Character, host: &'a mut T) {
        self.characters.push(character);
        self.hosts.push(host);
    }
}
