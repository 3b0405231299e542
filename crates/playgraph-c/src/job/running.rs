//! What a job's `logic` and `pose` may call.

use playgraph::{LogicContext, PoseContext, Transform};

use super::callback::{Callback, Current, PgJob, enter};
use super::setup::Bindings;
use crate::indices::{channel_at, joint_at, nth};
use crate::math::{PgMatrix, PgQuat, PgRootMotion, PgTransform, PgVec3};
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PgStatus, call};

pub(super) enum Stage<'a, 'b> {
    Logic(&'a mut LogicContext<'b>),
    Pose(&'a mut PoseContext<'b>),
}

struct Running<'a, 'b> {
    bindings: &'a Bindings,
    stage: Stage<'a, 'b>,
}

/// Calls the `logic` or the `pose` of the job called `name`.
pub(super) fn run(callback: Callback, job: &PgJob, name: &str, bindings: &Bindings, stage: Stage) {
    let mut running = Running { bindings, stage };
    if let Err(message) = enter(callback, job, Current::Running((&raw mut running).cast())) {
        // The library switches off a job that unwinds. Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new(format!("`{name}`: {message}")));
    }
}

unsafe fn with_running(job: *const PgJob, body: impl FnOnce(&mut Running) -> Outcome) -> PgStatus {
    call(|| match Current::of(job)? {
        Current::Running(running) => body(&mut *running.cast()),
        Current::SettingUp(_) => Err(Fault::new(PG_STATUS_INVALID, "a job's `set_up` may not call this")),
    })
}

unsafe fn with_pose(job: *const PgJob, body: impl FnOnce(&mut PoseContext) -> Outcome) -> PgStatus {
    with_running(job, |running| match &mut running.stage {
        Stage::Pose(pose) => body(pose),
        Stage::Logic(_) => Err(Fault::new(PG_STATUS_INVALID, "only a job's `pose` may call this")),
    })
}

unsafe fn with_logic(job: *const PgJob, body: impl FnOnce(&mut LogicContext) -> Outcome) -> PgStatus {
    with_running(job, |running| match &mut running.stage {
        Stage::Logic(logic) => body(logic),
        Stage::Pose(_) => Err(Fault::new(PG_STATUS_INVALID, "only a job's `logic` may call this")),
    })
}

fn finite(numbers: &[f32]) -> Outcome {
    match numbers.iter().all(|number| number.is_finite()) {
        true => Ok(()),
        false => Err(Fault::new(PG_STATUS_INVALID, format!("{numbers:?} is not finite"))),
    }
}

/// Refuses a quaternion that is no rotation, such as the zeros of a struct that was never filled in.
fn unit(PgQuat { x, y, z, w }: PgQuat) -> Outcome {
    const MOST_DRIFT: f32 = 0.01;
    let length = (x * x + y * y + z * z + w * w).sqrt();
    if (length - 1.0).abs() <= MOST_DRIFT {
        return Ok(());
    }
    Err(Fault::new(PG_STATUS_INVALID, format!("the rotation's length is {length}; it must be 1, as in (0, 0, 0, 1)")))
}

fn input_at(pose: &PoseContext, input: u32) -> Outcome<usize> {
    nth("input", 0..pose.input_count(), input)
}

/// Gives what a bound number or expression now is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_value(job: *const PgJob, binding: u32, value: *mut f32) -> PgStatus {
    with_running(job, |Running { bindings, stage }| {
        let bound = nth("bound value", &bindings.values, binding)?;
        output!(value).write(match stage {
            Stage::Logic(logic) => logic.value(bound),
            Stage::Pose(pose) => pose.value(bound),
        });
        Ok(())
    })
}

/// Gives where a bound point now is, in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_point(job: *const PgJob, binding: u32, point: *mut PgVec3) -> PgStatus {
    with_running(job, |Running { bindings, stage }| {
        let bound = nth("bound point", &bindings.points, binding)?;
        output!(point).write(match stage {
            Stage::Logic(logic) => logic.point(bound).into(),
            Stage::Pose(pose) => pose.point(bound).into(),
        });
        Ok(())
    })
}

/// For `logic`: gives its first input's root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_root_motion(job: *const PgJob, motion: *mut PgRootMotion) -> PgStatus {
    with_logic(job, |logic| {
        output!(motion).write(logic.root_motion().into());
        Ok(())
    })
}

/// For `logic`: replaces that root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_set_root_motion(job: *const PgJob, motion: *const PgRootMotion) -> PgStatus {
    with_logic(job, |logic| {
        let &motion @ PgRootMotion { translation: PgVec3 { x, y, z }, yaw, weight } = input!(motion);
        finite(&[x, y, z, yaw, weight]).map(|()| logic.set_root_motion(motion.into()))
    })
}

/// For `pose`, as are all that follow: gives a joint's transform relative to its parent. Input 0 is the pose being made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_local(job: *const PgJob, input: u32, joint: u32, local: *mut PgTransform) -> PgStatus {
    with_pose(job, |pose| {
        output!(local).write(pose.input(input_at(pose, input)?).local(joint_at(pose.rig(), joint)?).into());
        Ok(())
    })
}

/// Gives a joint's matrix in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_model(job: *const PgJob, input: u32, joint: u32, matrix: *mut PgMatrix) -> PgStatus {
    with_pose(job, |pose| {
        output!(matrix).write(pose.input(input_at(pose, input)?).model(joint_at(pose.rig(), joint)?).into());
        Ok(())
    })
}

/// Gives a float channel's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_channel(job: *const PgJob, input: u32, channel: u32, value: *mut f32) -> PgStatus {
    with_pose(job, |pose| {
        output!(value).write(pose.input(input_at(pose, input)?).float(channel_at(pose.rig(), channel)?));
        Ok(())
    })
}

/// Sets a joint's transform relative to its parent. Here and below, a rotation has to be of unit length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_set_local(job: *const PgJob, joint: u32, local: *const PgTransform) -> PgStatus {
    with_pose(job, |pose| {
        let (joint, &local) = (joint_at(pose.rig(), joint)?, input!(local));
        finite(bytemuck::cast_slice(&[local]))?;
        unit(local.rotation).map(|()| pose.set_local(joint, Transform::from(local)))
    })
}

/// Moves a joint, and all below it, to a position in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_set_model_position(job: *const PgJob, joint: u32, position: *const PgVec3) -> PgStatus {
    with_pose(job, |pose| {
        let (joint, &position) = (joint_at(pose.rig(), joint)?, input!(position));
        finite(bytemuck::cast_slice(&[position])).map(|()| pose.set_model_position(joint, position.into()))
    })
}

/// Turns a joint, and all below it, to a rotation in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_set_model_rotation(job: *const PgJob, joint: u32, rotation: *const PgQuat) -> PgStatus {
    with_pose(job, |pose| {
        let (joint, &rotation) = (joint_at(pose.rig(), joint)?, input!(rotation));
        unit(rotation).map(|()| pose.set_model_rotation(joint, bytemuck::cast(rotation)))
    })
}

/// Sets a float channel's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_set_channel(job: *const PgJob, channel: u32, value: f32) -> PgStatus {
    with_pose(job, |pose| {
        let channel = channel_at(pose.rig(), channel)?;
        finite(&[value]).map(|()| pose.set_float(channel, value))
    })
}

/// Mixes another input into the pose being made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_mix_in(job: *const PgJob, input: u32, weight: f32) -> PgStatus {
    with_pose(job, |pose| {
        let input = input_at(pose, input)?;
        finite(&[weight]).map(|()| pose.mix_in(input, weight, None))
    })
}
