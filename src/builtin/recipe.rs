//! A built-in job together with its arguments, which is all that it takes to make it again from saved state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ChainIk, Corrective, LockFeet, LookAt, PlantFeet, Ragdoll, Spring, Stride, Twist, TwoBoneIk, Vrm};
use crate::base::error::{Error, Result};
use crate::base::origin::At;
use crate::def::{JobFactory, JobOrigin, NodeDef, Shape};
use crate::job::{AnyJob, Batched, JobSetup};

/// The order of these, and of their fields, is that in saved state and in bundles.
#[derive(Serialize, Deserialize)]
pub(crate) enum Recipe {
    TwoBoneIk(TwoBoneIk),
    PlantFeet(PlantFeet),
    LookAt(LookAt),
    ChainIk(ChainIk),
    Twist(Twist),
    Corrective(Corrective),
    Spring(Spring),
    Vrm(Vrm),
    Stride(Stride),
    Ragdoll(Ragdoll),
    LockFeet(LockFeet),
}

impl Recipe {
    /// As a graph file spells it.
    fn kind(&self) -> &'static str {
        match self {
            Self::TwoBoneIk(_) => "two_bone_ik",
            Self::PlantFeet(_) => "plant_feet",
            Self::LookAt(_) => "look_at",
            Self::ChainIk(_) => "chain_ik",
            Self::Twist(_) => "twist",
            Self::Corrective(_) => "corrective",
            Self::Spring(_) => "spring",
            Self::Vrm(_) => "vrm",
            Self::Stride(_) => "stride",
            Self::Ragdoll(_) => "ragdoll",
            Self::LockFeet(_) => "lock_feet",
        }
    }

    pub fn bind(&self, setup: &mut JobSetup) -> Result<Box<dyn AnyJob>> {
        Ok(match self {
            Self::TwoBoneIk(args) => Box::new(Batched::new(args.bind(setup)?)),
            Self::PlantFeet(args) => args.bind(setup)?,
            Self::Stride(args) => Box::new(Batched::new(args.bind(setup)?)),
            Self::Ragdoll(args) => Box::new(args.bind(setup)?),
            Self::LockFeet(args) => Box::new(Batched::new(args.bind(setup)?)),
            Self::LookAt(args) => Box::new(Batched::new(args.bind(setup)?)),
            Self::ChainIk(args) => Box::new(args.bind(setup)?),
            Self::Twist(args) => Box::new(args.bind(setup)?),
            Self::Corrective(args) => Box::new(args.bind(setup)?),
            Self::Vrm(args) => Box::new(args.bind(setup)?),
            Self::Spring(args) => Box::new(args.bind(setup)?),
        })
    }

    pub fn factory(self) -> JobFactory {
        let origin = postcard::to_allocvec(&self).map_or(JobOrigin::Code, |bytes| JobOrigin::BuiltIn(bytes.into()));
        JobFactory { builtin_kind: Some(self.kind()), make: Arc::new(move |setup| self.bind(setup)), origin }
    }

    /// From the bytes of a [`JobOrigin::BuiltIn`].
    pub fn factory_from(bytes: &[u8]) -> Result<JobFactory> {
        postcard::from_bytes(bytes).map(Self::factory).map_err(|_| Error::invalid("a job's arguments are malformed"))
    }

    pub(super) fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        Shape::Job { factory: At::new(self.factory()), inputs: vec![input.into()] }.into()
    }
}
