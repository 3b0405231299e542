//! Ragdolls, for any physics engine: the bodies to make, and the job that shows what became of them.

mod bodies;
mod get_up;

use std::collections::BTreeMap;
use std::fmt;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::full_weight;
use super::keeping::Keeping;
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{BoundValue, Job, JobSetup, PoseContext};
use crate::math::quat;
use crate::param::Value;
use crate::retarget::Avatar;
use crate::rig::{Joint, Mask};

pub use bodies::{RagdollBody, RagdollDef, RagdollJoint};
pub use get_up::GetUp;

/// Mixes a physics engine's bodies into a humanoid's pose, and tells that engine what the animation does. Its kind is
/// `ragdoll`, and its [state](crate::Character::job_state_mut) a [`RagdollState`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Ragdoll {
    #[serde(default)]
    mask: BTreeMap<String, f32>,
    #[serde(default = "full_weight")]
    weight: Value,
}

impl Ragdoll {
    /// For the whole body. `weight` is how much of the physics shows, from 0 to 1.
    pub fn new(weight: impl Into<Value>) -> Self {
        Self { mask: BTreeMap::new(), weight: weight.into() }
    }

    /// Limits it to some bodies. The entries are those of [`Mask::new`].
    pub fn mask<'a>(self, entries: impl IntoIterator<Item = (&'a str, f32)>) -> Self {
        Self { mask: entries.into_iter().map(|(joint, weight)| (joint.to_owned(), weight)).collect(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Ragdoll(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<RagdollState> {
        let entries = self.mask.iter().map(|(joint, &weight)| (&**joint, weight));
        let mask = (!self.mask.is_empty()).then(|| Mask::new(setup.rig(), entries)).transpose()?;
        let link =
            |(_, joint, parent)| Link { joint, parent, weight: mask.as_ref().map_or(1.0, |mask| mask.weight(joint)) };
        let links = Vec::from_iter(bodies::skeleton(&Avatar::new(setup.rig())?).into_iter().map(link));
        setup.uses_only(links.iter().map(|link| link.joint));
        let count = links.len();
        Ok(RagdollState(Keeping::new(Bound { links, weight: setup.value(&self.weight)? }, count)))
    }
}

/// Where one body's joint is and how it moves, in model space and so without the character's own motion.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyMotion {
    /// The joint's position.
    pub position: Vec3,
    /// Its rotation.
    pub rotation: Quat,
    /// In model units a second.
    pub velocity: Vec3,
    /// Along the axis that it turns about, in radians a second.
    pub angular_velocity: Vec3,
}

/// A position and a rotation.
type Placed = (Vec3, Quat);

/// `local`, which is measured from `parent`, in the parent's own space.
fn then((position, rotation): Placed, local: Placed) -> Placed {
    (position + quat::rotate(rotation, local.0), quat::mul(rotation, local.1))
}

/// `placed`, as measured from `parent`.
fn relative((position, rotation): Placed, placed: Placed) -> Placed {
    (quat::rotate(rotation.conjugate(), placed.0 - position), quat::mul(rotation.conjugate(), placed.1))
}

struct Link {
    joint: Joint,
    parent: Option<usize>,
    weight: f32,
}

struct Bound {
    /// Parents come first.
    links: Vec<Link>,
    weight: BoundValue,
}

#[derive(Clone, Copy, Default)]
struct Kept {
    animated: Option<BodyMotion>,
    simulated: Option<Placed>,
    /// Where the pose that is being made has it.
    shown: Placed,
}

impl Kept {
    fn animated(&self) -> Placed {
        self.animated.map(|own| (own.position, own.rotation)).unwrap_or_default()
    }

    /// One that has overflowed is saved as one that has never been posed.
    fn code(self, coder: &mut impl Coder) -> Self {
        let is_finite = |own: &BodyMotion| {
            (own.position + own.velocity + own.angular_velocity).is_finite() && own.rotation.is_finite()
        };
        let (animated, simulated) = (self.animated.filter(is_finite), self.simulated.filter(|own| own.0.is_finite()));
        let [is_animated, is_simulated] = coder.flags([animated.is_some(), simulated.is_some()]);
        let mut code = |(position, rotation): Placed| {
            let mut single = |number| coder.single("a body's place", number);
            (Vec3::from(position.to_array().map(&mut single)), Quat::from_array(rotation.to_array().map(single)))
        };
        let animated = is_animated.then(|| {
            let own = animated.unwrap_or_default();
            let (position, rotation) = code((own.position, own.rotation));
            let (velocity, spin) = code((own.velocity, Quat::from_vec4(own.angular_velocity.extend(0.0))));
            BodyMotion { position, rotation, velocity, angular_velocity: spin.xyz() }
        });
        Self { animated, simulated: is_simulated.then(|| code(simulated.unwrap_or_default())), ..Self::default() }
    }
}

/// What passes between a [`Ragdoll`] job and a physics engine. Bodies are numbered as in a [`RagdollDef`].
pub struct RagdollState(Keeping<Bound, Kept>);

impl Clone for RagdollState {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl fmt::Debug for RagdollState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RagdollState").field("bodies", &self.body_count()).finish_non_exhaustive()
    }
}

impl RagdollState {
    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.0.list.len()
    }

    /// A body as the job's input last had it, with its velocities since the pose before: where a ragdoll starts from, and
    /// what a powered one strives for. None before the first pose, or past the last body.
    pub fn animated(&self, body: usize) -> Option<BodyMotion> {
        self.0.list.get(body)?.animated
    }

    /// How much of a body's physics the job's mask lets show. 0 past the last body.
    pub fn mask_weight(&self, body: usize) -> f32 {
        self.0.job.links.get(body).map_or(0.0, |link| link.weight)
    }

    /// Says where physics has a body's joint, in model space. It holds until it is set again.
    ///
    /// # Errors
    /// If there is no such body, or a number is not finite.
    pub fn set_simulated(&mut self, body: usize, position: Vec3, rotation: Quat) -> Result<()> {
        let kept = self.0.list.get_mut(body).ok_or_else(|| Error::handle(format!("the ragdoll has no body {body}")))?;
        if !(position.is_finite() && rotation.is_finite()) {
            return Err(Error::invalid(format!("the place of body {body} is not finite")));
        }
        kept.simulated = Some((position, quat::normalize(rotation)));
        Ok(())
    }

    /// Forgets the physics, so that only the animation shows.
    pub fn clear_simulated(&mut self) {
        self.0.list.iter_mut().for_each(|kept| kept.simulated = None);
    }
}

#[doc(hidden)]
impl Job for RagdollState {
    fn start(&mut self) {
        self.0.list.iter_mut().for_each(|kept| kept.animated = None);
    }

    fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| {
            self.0.list.iter().filter(|_| form == StateForm::Full).for_each(|kept| _ = kept.code(writer))
        })
    }

    fn load_state(&mut self, form: StateForm, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| {
            self.0.list.iter_mut().filter(|_| form == StateForm::Full).for_each(|kept| *kept = kept.code(reader))
        })
    }

    /// Each body is mixed relative to its parent, so a limb stays on a trunk that the animation moves.
    fn pose(&mut self, pose: &mut PoseContext) {
        let (Keeping { job, list }, dt) = (&mut self.0, pose.dt() as f32);
        let weight = pose.value(&job.weight).clamp(0.0, 1.0);
        for (link, kept) in job.links.iter().zip(&mut *list) {
            let (position, rotation) = (pose.model_position(link.joint), pose.model_rotation(link.joint));
            kept.shown = (position, rotation);
            // A fade that captures a pose must leave no trace.
            match kept.animated {
                None => kept.animated = Some(BodyMotion { position, rotation, ..BodyMotion::default() }),
                Some(last) if dt > 0.0 => {
                    let (velocity, turned) =
                        ((position - last.position) / dt, quat::turn_between(last.rotation, rotation));
                    kept.animated = Some(BodyMotion { position, rotation, velocity, angular_velocity: turned / dt });
                }
                Some(_) => {}
            }
        }
        let unmixed = smallvec::SmallVec::<[Placed; 16]>::from_iter(list.iter().map(|kept| kept.shown));
        for (index, link) in job.links.iter().enumerate().filter(|_| weight > 0.0) {
            let (parent, share) = (link.parent.map(|parent| list[parent]), weight * link.weight);
            let own = relative(link.parent.map(|parent| unmixed[parent]).unwrap_or_default(), unmixed[index]);
            let simulated = list[index].simulated.filter(|_| share > 0.0);
            let mixed = simulated.map_or(own, |simulated| {
                let other =
                    relative(parent.map(|own| own.simulated.unwrap_or(own.animated())).unwrap_or_default(), simulated);
                (own.0 + (other.0 - own.0) * share, quat::slerp(own.1, quat::normalize(other.1), share))
            });
            let (position, rotation) = then(parent.map(|parent| parent.shown).unwrap_or_default(), mixed);
            list[index].shown = (position, rotation);
            if simulated.is_some() && position.abs().max_element() < 1e9 && rotation.is_finite() {
                pose.set_model_rotation(link.joint, rotation);
                pose.set_model_position(link.joint, position);
            }
        }
    }
}
