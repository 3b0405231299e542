//! Refusing input that rapier would panic on, or turn into NaN.

use playgraph::glam::Vec3;
use playgraph::{BodyMotion, Error, RagdollBody, RagdollState, Result};

pub(crate) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(otherwise)) }
}

pub(crate) fn check_state(state: &RagdollState, bodies: usize) -> Result<()> {
    require(state.body_count() == bodies, "the ragdoll and the job have different numbers of bodies")?;
    let is_finite = |own: BodyMotion| (own.position + own.velocity + own.angular_velocity).is_finite();
    let is_posed = (0..bodies).all(|body| state.animated(body).is_some_and(is_finite));
    require(is_posed, "the `ragdoll` job has no pose yet; pose the character first")
}

pub(crate) fn check_body(index: usize, body: &RagdollBody) -> Result<()> {
    let is_solid = [body.radius, body.mass].iter().all(|&size| size > 0.0 && size.is_finite());
    let is_linked = body.link.map_or(index == 0, |link| link.parent < index && link.limits.cmpge(Vec3::ZERO).all());
    let cause = if !is_solid || !body.capsule.iter().all(|end| end.is_finite()) {
        "a finite capsule, and a radius and a mass above 0"
    } else if !is_linked {
        "a parent that comes before it, and limits of at least 0"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("the body of {} needs {cause}", body.part.name())))
}
