//! The kinds of node, and the step that runs them.
//!
//! A node has two halves. Its *constants* ([`Kind`]) lie in the [`Tables`] that all of a graph's characters share. Its
//! *state* ([`State`]) lies in a [`Record`] of one character's [`Run`], and exists only while the node is running.
//! `docs/architecture.md` has a glossary, and follows one step through.

mod adjust;
mod behaviour;
mod blend;
mod cache;
mod chooser;
mod clip;
mod compiler;
mod crossfade;
mod direct;
mod distance;
mod instance;
mod instant;
mod job;
mod layers;
mod library;
mod lifecycle;
mod loss;
pub(crate) mod machine;
mod matching;
mod migration;
mod mirror;
mod mixer;
mod notes;
mod packing;
mod plays;
mod pools;
mod probes;
mod run;
pub(crate) mod saving;
mod scrub;
mod slots;
mod span;
mod steering;
mod step;
mod switch;
mod sync;
mod tables;
mod tree;
mod warp;
mod workspace;

use serde::Serialize;

use crate::base::timer::Work;
use crate::play::playback::Playback;

use behaviour::{Behaviour, Cycle, Needs, Running, Segment};
pub(crate) use compiler::{Compiler, LintNotes};
pub(crate) use instance::{Command, Instance};
pub(crate) use layers::LayerStyle;
pub(crate) use library::Library;
pub use loss::{Loss, LossKind};
pub(crate) use matching::{Parts as MatchParts, Search};
pub(crate) use migration::{Succession, migrate};
pub(crate) use notes::Note;
pub(crate) use plays::PlayEdit;
pub(crate) use pools::{Pools, Room};
pub(crate) use run::RecordId;
use run::{Flags, Record, Run};
pub(crate) use step::Step;
use step::{Flow, Span, Start};
pub(crate) use tables::{Node, NodeIndex, Tables};
pub(crate) use tree::{Details, Tree};
pub(crate) use workspace::Workspace;

/// A kind of node, by its name in graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the node of that name")]
pub enum NodeKind {
    Rest,
    Loop,
    Once,
    PingPong,
    Scrub,
    Mixer,
    Direct,
    Blend1D,
    Blend2D,
    Layers,
    StateMachine,
    Select,
    Random,
    Sequence,
    Slots,
    Job,
    Mirror,
    Warp,
    MatchDistance,
    Sync,
    Cache,
    Cached,
    Match,
}

/// Declares [`Kind`] and [`State`], and the macros that dispatch on them, from one list.
macro_rules! kinds {
    ($d:tt nodes { $($kind:ident($constants:ty),)* } states { $($variant:ident($state:ty),)* }) => {
        /// A node's constants.
        #[derive(Clone, Debug)]
        pub(crate) enum Kind {
            $($kind($constants),)*
        }

        /// What a record keeps from one step to the next.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum State {
            $($variant($state),)*
        }

        /// Calls a method of [`Behaviour`] on a [`Kind`].
        macro_rules! of_kind {
            ($d kind:expr, $d node:ident => $d call:expr) => {
                match $d kind {
                    $($crate::node::Kind::$kind($d node) => $d call,)*
                }
            };
        }

        /// Calls a method of [`Running`] on a [`State`].
        macro_rules! of_state {
            ($d state:expr, $d own:ident => $d call:expr) => {
                match $d state {
                    $($crate::node::State::$variant($d own) => $d call,)*
                }
            };
        }
    };
}

kinds! { $
    nodes {
        Clip(clip::ClipNode),
        Scrub(scrub::Scrub),
        Mixer(mixer::Mixer),
        Direct(direct::Direct),
        Blend(blend::Blend),
        Layers(layers::Layers),
        Machine(machine::Machine),
        Chooser(chooser::Chooser),
        Slots(slots::Slots),
        Job(job::JobNode),
        Mirror(mirror::MirrorNode),
        Warp(warp::Warp),
        MatchDistance(distance::MatchDistance),
        Sync(sync::Member),
        Cache(cache::Cache),
        Cached(cache::Cached),
        Match(matching::Matcher),
    }
    states {
        Clip(Playback),
        Scrub(scrub::ScrubState),
        Mixer(mixer::MixerState),
        Blend(blend::BlendState),
        Machine(machine::MachineState),
        Chooser(chooser::ChooserState),
        Slots(slots::SlotsState),
        Job(job::JobState),
        Mirror(mirror::MirrorState),
        Warp(warp::WarpState),
        Sync(sync::MemberState),
        Cache(cache::CacheState),
        Match(matching::MatchState),
        Still(crossfade::Still),
        Inertia(crossfade::Inertia),
        Waiting(lifecycle::Waiting),
        Stateless(()),
    }
}

/// The state in a record, which the calling node has started and so knows the type of.
macro_rules! state_of {
    ($state:expr, $variant:ident) => {
        match $state {
            $crate::node::State::$variant(state) => state,
            _ => unreachable!("a record holds the state of its node's kind"),
        }
    };
}

/// The state in a record that is being written, or a blank one for a record that is being read.
macro_rules! state_or_default {
    ($state:expr, $variant:ident) => {
        match $state {
            $crate::node::State::$variant(state) => state,
            _ => Default::default(),
        }
    };
}

#[expect(clippy::single_component_path_imports, reason = "it lets the modules above import the macros by path")]
use {of_kind, of_state, state_of, state_or_default};

impl Kind {
    pub fn noun(&self) -> &'static str {
        of_kind!(self, node => node.noun())
    }

    pub fn has_weights(&self) -> bool {
        of_kind!(self, node => node.has_weights())
    }

    pub fn is_open(&self) -> bool {
        of_kind!(self, node => node.is_open())
    }

    pub fn label(&self, place: usize, input: &Node) -> Option<String> {
        of_kind!(self, node => node.label(place, input))
    }

    fn work(&self) -> Work {
        fn work_of<B: Behaviour>(_: &B) -> Work {
            B::WORK
        }
        of_kind!(self, node => work_of(node))
    }

    pub fn machine(&self) -> Option<&machine::Machine> {
        if let Self::Machine(machine) = self { Some(machine) } else { None }
    }

    pub fn matcher(&self) -> Option<&MatchParts> {
        if let Self::Match(matcher) = self { matcher.0.as_deref() } else { None }
    }

    /// The input that a node which shows one at a time has before it starts; None for other kinds.
    pub fn first_choice(&self) -> Option<usize> {
        self.machine().map(|machine| machine.table.start).or(matches!(self, Self::Chooser(_)).then_some(0))
    }
}
