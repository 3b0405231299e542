//! A graph's *outline*: a hash of all that saved state refers to by index. If that is the same, state loads as it is.

use crate::clip::Clip;
use crate::math::Fnv;
use crate::node::chooser::Pick;
use crate::node::{Kind, Node, Tables};
use crate::param::{PARAM_TYPES, ParamDef};
use crate::play::clock::Mode;

/// A kind of node. Its number is in saved state, and takes a second byte from 8 on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Clip,
    Mixer,
    Blend,
    Layers,
    Machine,
    Select,
    Slots,
    Job,
    Scrub,
    Direct,
    Random,
    Sequence,
    Mirror,
    Warp,
    MatchDistance,
    Sync,
    Cache,
    Cached,
    Match,
    Takes,
}

pub(super) const TAGS: [Tag; 20] = {
    use Tag::*;
    [
        Clip,
        Mixer,
        Blend,
        Layers,
        Machine,
        Select,
        Slots,
        Job,
        Scrub,
        Direct,
        Random,
        Sequence,
        Mirror,
        Warp,
        MatchDistance,
        Sync,
        Cache,
        Cached,
        Match,
        Takes,
    ]
};

impl Tag {
    pub fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Clip(_) => Self::Clip,
            Kind::Scrub(_) => Self::Scrub,
            Kind::Mixer(_) => Self::Mixer,
            Kind::Direct(_) => Self::Direct,
            Kind::Blend(_) => Self::Blend,
            Kind::Layers(_) => Self::Layers,
            Kind::Machine(_) => Self::Machine,
            Kind::Chooser(chooser) => match chooser.pick {
                Pick::Select(_) => Self::Select,
                Pick::Random(_) => Self::Random,
                Pick::Sequence => Self::Sequence,
                Pick::Given => Self::Takes,
            },
            Kind::Slots(_) => Self::Slots,
            Kind::Job(_) => Self::Job,
            Kind::Mirror(_) => Self::Mirror,
            Kind::Warp(_) => Self::Warp,
            Kind::MatchDistance(_) => Self::MatchDistance,
            Kind::Sync(_) => Self::Sync,
            Kind::Cache(_) => Self::Cache,
            Kind::Cached(_) => Self::Cached,
            Kind::Match(_) => Self::Match,
        }
    }
}

impl Kind {
    pub fn clip(&self) -> Option<(&Clip, Mode)> {
        match self {
            Self::Clip(node) => Some((&node.clip, node.mode)),
            Self::Scrub(node) => Some((&node.clip, Mode::Once)),
            _ => None,
        }
    }
}

pub(super) fn type_number(def: ParamDef) -> usize {
    PARAM_TYPES.iter().take_while(|other| std::mem::discriminant(*other) != std::mem::discriminant(&def)).count()
}

/// It is stored in saved state, so changing what goes into it sends every save the way of a patched one. Numbers,
/// expressions and the clips' poses are left out.
pub(crate) fn outline(tables: &Tables) -> u32 {
    let numbers = |hash: Fnv, all: &[usize]| all.iter().fold(hash, |hash, &number| hash.number(number as u64));
    let mut hash = Fnv::START.number(tables.rig.outline().into());
    for entry in tables.params.entries() {
        hash = numbers(hash.text(&entry.name), &[type_number(entry.def), entry.follows.into()]);
    }
    for Node { kind, name, inputs, .. } in &tables.nodes {
        hash = numbers(hash.text(name.as_deref().unwrap_or("")), &[Tag::of(kind) as usize, inputs.len()]);
        if let Some((clip, mode)) = kind.clip() {
            hash = numbers(hash.text(clip.name()), &[mode as usize, clip.syncs().into()]);
            hash = hash.number(clip.marks().outline.into());
        }
        if let Some(machine) = kind.machine() {
            hash = machine.table.states.iter().fold(hash, |hash, state| hash.text(state));
            for rule in machine.table.rules() {
                hash = numbers(numbers(hash, &[rule.to, rule.from_any.into(), rule.states.len()]), &rule.states);
            }
        }
    }
    hash.fold()
}
