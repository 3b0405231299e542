//! What a job's `set_up` may call.

use std::ffi::c_char;

use playgraph::{BoundPoint, BoundValue, Error, JobSetup, Point, Value};

use super::args::Args;
use super::callback::{Callback, Current, PgJob, enter};
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PG_STATUS_NOT_FOUND, PgStatus, call};

/// What a job has bound, by the numbers that it was given for them.
#[derive(Default)]
pub(super) struct Bindings {
    pub values: Vec<BoundValue>,
    pub points: Vec<BoundPoint>,
}

pub(super) struct Binder<'a, 'b> {
    setup: &'a mut JobSetup<'b>,
    /// Each argument's name and value, and whether `set_up` has asked for it.
    args: Vec<(Args, Args, bool)>,
    bindings: Bindings,
}

pub(super) fn bind(set_up: Callback, job: &PgJob, args: Args, setup: &mut JobSetup) -> playgraph::Result<Bindings> {
    let Args::Fields(args) = args else { return Err(Error::invalid("`args` has to be `(name: value, ..)`")) };
    let args = args.into_iter().map(|(name, value)| (name, value, false)).collect();
    let mut binder = Binder { setup, args, bindings: Bindings::default() };
    enter(set_up, job, Current::SettingUp((&raw mut binder).cast())).map_err(Error::invalid)?;
    match binder.args.iter().find(|(.., is_used)| !is_used) {
        Some((name, ..)) => Err(Error::invalid(format!("it takes no argument `{}`", name.text().unwrap_or_default()))),
        None => Ok(binder.bindings),
    }
}

impl Binder<'_, '_> {
    /// An argument, as `read` understands it, or else `default`.
    fn arg<T>(&mut self, name: &str, what: &str, read: fn(&Args) -> Option<T>, default: Option<T>) -> Outcome<T> {
        let Some((_, value, is_used)) = self.args.iter_mut().find(|(own, ..)| own.text() == Some(name)) else {
            return default.ok_or_else(|| Fault::new(PG_STATUS_NOT_FOUND, format!("it needs an argument `{name}`")));
        };
        *is_used = true;
        read(value).ok_or_else(|| Fault::new(PG_STATUS_INVALID, format!("`{name}` has to be {what}")))
    }

    unsafe fn name(&mut self, arg: *const c_char, default: *const c_char) -> Outcome<String> {
        self.arg(
            text!(arg),
            "a name",
            |value| value.text().map(str::to_owned),
            optional_text!(default).map(str::to_owned),
        )
    }
}

unsafe fn with_binder(job: *const PgJob, body: impl FnOnce(&mut Binder) -> Outcome) -> PgStatus {
    call(|| match Current::of(job)? {
        Current::SettingUp(binder) => body(&mut *binder.cast()),
        Current::Running(_) => Err(Fault::new(PG_STATUS_INVALID, "only a job's `set_up` may call this")),
    })
}

/// Finds the joint that an argument names. Each of these functions takes what stands in for a missing argument, as text,
/// or null if the argument is needed. An argument that none asks for is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_bind_joint(
    job: *const PgJob,
    arg: *const c_char,
    otherwise: *const c_char,
    joint: *mut u32,
) -> PgStatus {
    with_binder(job, |binder| {
        let name = binder.name(arg, otherwise)?;
        output!(joint).write(binder.setup.joint(&name)?.index() as u32);
        Ok(())
    })
}

/// Finds the float channel that an argument names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_bind_channel(
    job: *const PgJob,
    arg: *const c_char,
    otherwise: *const c_char,
    channel: *mut u32,
) -> PgStatus {
    with_binder(job, |binder| {
        let name = binder.name(arg, otherwise)?;
        output!(channel).write(binder.setup.channel(&name)?.index() as u32);
        Ok(())
    })
}

/// Binds an argument that is a number or an expression, for `pg_job_value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_bind_value(
    job: *const PgJob,
    arg: *const c_char,
    otherwise: *const c_char,
    binding: *mut u32,
) -> PgStatus {
    with_binder(job, |binder| {
        let default = optional_text!(otherwise).map(Value::from);
        let value = binder.arg(text!(arg), "a number or an expression", Args::value, default)?;
        let (bound, values) = (binder.setup.value(value)?, &mut binder.bindings.values);
        output!(binding).write(values.len() as u32);
        values.push(bound);
        Ok(())
    })
}

/// Binds an argument that is a point, an expression for one, or `Joint("name", (x, y, z))`, for `pg_job_point`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_job_bind_point(
    job: *const PgJob,
    arg: *const c_char,
    otherwise: *const c_char,
    binding: *mut u32,
) -> PgStatus {
    with_binder(job, |binder| {
        let point = binder.arg(text!(arg), "a point", Args::point, optional_text!(otherwise).map(Point::from))?;
        let (bound, points) = (binder.setup.point(point)?, &mut binder.bindings.points);
        output!(binding).write(points.len() as u32);
        points.push(bound);
        Ok(())
    })
}
