//! Levels of detail. None of them changes states, events or root motion.

use std::sync::Arc;
use std::time::Duration;

use playgraph::{LodPolicy, Output, PoseRate, Rig};

use crate::crowd::{Member, PgCharacter, PgCrowd};
use crate::graph::PgGraph;
use crate::growth::{MARK, check_start};
use crate::handles::{self, Object};
use crate::indices::joint_at;
use crate::status::{Fault, Outcome, PG_STATUS_HANDLE, PG_STATUS_INVALID, PgStatus, call};

/// Which joints get new matrices, while the others keep their last: one of the `PG_JOINTS_` numbers.
pub type PgJoints = u32;
/// Every one.
pub const PG_JOINTS_ALL: PgJoints = 0;
/// None, as on a server.
pub const PG_JOINTS_NONE: PgJoints = 1;
/// Only those that are listed, such as sockets.
pub const PG_JOINTS_LISTED: PgJoints = 2;
/// Every one, but those below the listed ones are at rest, as for dropping the fingers.
pub const PG_JOINTS_RIGID_BELOW: PgJoints = 3;

/// One level of detail. Start from `pg_default_detail`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgDetail {
    /// The joints that `joints` speaks of.
    pub listed: *const u32,
    /// How many of those there are.
    pub listed_count: usize,
    /// Which joints get matrices.
    pub joints: PgJoints,
    /// It is posed on every n-th step, or never for 0.
    pub pose_every: u32,
    /// In a policy, the distance beyond which it applies.
    pub distance: f32,
    /// Set by `pg_default_detail`.
    pub mark: u32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

impl PgDetail {
    unsafe fn get(&self, rig: &Rig) -> Outcome<(f32, PoseRate, Output)> {
        let &Self { listed, listed_count, joints, pose_every, distance, mark, reserved } = self;
        check_start("PgDetail", "pg_default_detail", mark, &reserved)?;
        let listed =
            list!(listed, listed_count).iter().map(|&joint| joint_at(rig, joint)).collect::<Outcome<Vec<_>>>()?;
        let output = match joints {
            PG_JOINTS_ALL => Output::ALL,
            PG_JOINTS_NONE => Output::NONE,
            PG_JOINTS_LISTED => Output::exposed(rig, listed)?,
            PG_JOINTS_RIGID_BELOW => Output::rigid_below(rig, listed)?,
            _ => return Err(Fault::unknown("PgJoints", joints)),
        };
        Ok((distance, if pose_every == 0 { PoseRate::Never } else { PoseRate::Every(pose_every) }, output))
    }
}

/// Levels of detail, chosen by distance.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgPolicy {
    /// 0 for none.
    pub id: u32,
}

impl Object for LodPolicy {
    const KIND: &str = "policy";
}

/// Full detail: every joint, on every step.
#[unsafe(no_mangle)]
pub extern "C" fn pg_default_detail() -> PgDetail {
    PgDetail {
        listed: std::ptr::null(),
        listed_count: 0,
        joints: PG_JOINTS_ALL,
        pose_every: 1,
        distance: 0.0,
        mark: MARK,
        reserved: [0; _],
    }
}

/// Gives a character a level of detail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_detail(character: PgCharacter, detail: *const PgDetail) -> PgStatus {
    call(|| {
        character.write(|character| {
            // The output is for its own rig, so only the rate can be refused.
            let (_, rate, output) = input!(detail).get(character.rig())?;
            Ok(character.set_pose_rate(rate).and_then(|()| character.set_output(&output))?)
        })
    })
}

/// Says whether the last step posed a character. At a lower rate, there is no need to read its pose after the others,
/// unless it glides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_was_posed(character: PgCharacter, was_posed: *mut bool) -> PgStatus {
    call(|| character.shown(|shown| Ok(output!(was_posed).write(shown.was_posed()))).map(drop))
}

/// Has a character glide between the poses of a lower rate.
#[unsafe(no_mangle)]
pub extern "C" fn pg_set_interpolation(character: PgCharacter, interpolates: bool) -> PgStatus {
    call(|| {
        character.write(|character| {
            character.set_interpolation(interpolates);
            Ok(())
        })
    })
}

/// Has a character show the pose of another in its crowd or, with a null one, its own again.
#[unsafe(no_mangle)]
pub extern "C" fn pg_set_leader(character: PgCharacter, leader: PgCharacter) -> PgStatus {
    call(|| {
        let follower = handles::get::<Member>(character.id)?;
        let leader = (leader.id != 0).then(|| handles::get::<Member>(leader.id)).transpose()?;
        if leader.as_ref().is_some_and(|leader| !Arc::ptr_eq(&leader.crowd, &follower.crowd)) {
            return Err(Fault::new(PG_STATUS_HANDLE, "the leader is in another crowd"));
        }
        Ok(follower.crowd.try_write()?.graph_mut().set_leader(follower.id, leader.map(|leader| leader.id))?)
    })
}

/// Makes a policy for a graph's rig. The distances have to rise; nearer than the first, a character has full detail. It
/// has to be past a boundary by the fraction `hysteresis` to cross it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_policy_create(
    graph: PgGraph,
    levels: *const PgDetail,
    count: usize,
    hysteresis: f32,
    policy: *mut PgPolicy,
) -> PgStatus {
    call(|| {
        let (graph, policy) = (graph.get()?, output!(policy));
        let levels =
            list!(levels, count).iter().map(|level| level.get(graph.def.rig())).collect::<Outcome<Vec<_>>>()?;
        policy.write(PgPolicy { id: handles::add(LodPolicy::by_distance(hysteresis, levels)?) });
        Ok(())
    })
}

/// Destroys a policy.
#[unsafe(no_mangle)]
pub extern "C" fn pg_policy_destroy(policy: PgPolicy) -> PgStatus {
    call(|| handles::remove::<LodPolicy>(policy.id))
}

/// Gives every character the level for its distance. A negative one culls it, so that it only advances. If a character
/// refuses its level, the rest still get theirs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_apply_policy(
    crowd: PgCrowd,
    policy: PgPolicy,
    distances: *const f32,
    count: usize,
) -> PgStatus {
    call(|| {
        let (policy, distances) = (handles::get::<LodPolicy>(policy.id)?, list!(distances, count));
        crowd.write(|crowd| {
            let (characters, mut applied) = (crowd.graph_mut().characters_mut(), Ok(()));
            if characters.len() != count {
                let message = format!("there are {count} distances for {} characters", characters.len());
                return Err(Fault::new(PG_STATUS_INVALID, message));
            }
            for (place, (character, &distance)) in characters.iter_mut().zip(distances).enumerate() {
                let is_culled = distance < 0.0;
                let outcome = policy.apply(character, (!is_culled).then_some(distance));
                applied = applied.and(outcome.map(drop).map_err(|error| Fault::from(error).of_character(place)));
            }
            applied
        })
    })
}

/// Keeps a crowd's steps near this long by posing its least important characters less often. 0 lifts the budget.
#[unsafe(no_mangle)]
pub extern "C" fn pg_crowd_set_budget(crowd: PgCrowd, seconds: f64) -> PgStatus {
    call(|| {
        let budget = Duration::try_from_secs_f64(seconds)
            .map_err(|_| Fault::new(PG_STATUS_INVALID, format!("the budget is {seconds} s; it must be 0 or more")))?;
        crowd.write(|crowd| {
            crowd.scheduler.set_budget(Some(budget).filter(|budget| !budget.is_zero()));
            Ok(())
        })
    })
}

/// Says how important a character is to a budget, from 0 to 1. Infinity exempts it, as for the player.
#[unsafe(no_mangle)]
pub extern "C" fn pg_set_importance(character: PgCharacter, importance: f32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set_importance(importance)?)))
}
