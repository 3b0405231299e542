//! Root motion on its way up the graph, and how mixes and layers weigh it.

use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::clip::Travel;
use crate::pose::layer::Amount;

/// The root motion of one span.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    pub travel: Travel,
    /// The share of the mix that has root motion.
    pub weight: f32,
    /// The joint that it was taken from, which masks are asked about.
    pub joint: Option<u16>,
}

impl Motion {
    #[inline]
    pub fn is_none(&self) -> bool {
        self.weight == 0.0 && self.travel == Travel::default()
    }

    #[inline]
    pub fn scaled(self, by: f64) -> Self {
        Self { travel: Travel { translation: self.travel.translation * by, yaw: self.travel.yaw * by }, ..self }
    }

    /// `self += weight * other`.
    #[inline]
    pub fn add(&mut self, other: Self, weight: f32) {
        if other.is_none() {
            return;
        }
        let Travel { translation, yaw } = other.scaled(weight.into()).travel;
        self.travel = Travel { translation: self.travel.translation + translation, yaw: self.travel.yaw + yaw };
        self.weight = (self.weight + other.weight * weight).min(1.0);
        self.joint = self.joint.or(other.joint);
    }

    /// How much a layer takes of the joint that this came from.
    pub fn amount_under(self, amount: Amount) -> f32 {
        self.joint.map_or(amount.weight, |joint| amount.joint(joint.into()))
    }

    /// Shrinks it, and its weight, to `share`, as when a layer takes the rest.
    pub fn keep(self, share: f32) -> Self {
        Self { weight: self.weight * share, ..self.scaled(share.into()) }
    }

    /// A joint that a rig of so many `joints` lacks is forgotten.
    pub fn code(self, joints: usize, coder: &mut impl Coder) -> Self {
        let travel = self.travel.code("a velocity of root motion", coder);
        let weight = coder.single("root motion's weight", self.weight);
        let joint = coder.index("root motion's joint", self.joint.map_or(0, |joint| usize::from(joint) + 1), 1 << 16);
        let joint = joint.checked_sub(1).filter(|&joint| joint < joints).map(|joint| joint as u16);
        Self { travel, weight, joint }
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        let Travel { translation, yaw } = self.travel;
        sum.numbers(&[translation.x, translation.y, translation.z, yaw, self.weight.into()]);
    }
}
