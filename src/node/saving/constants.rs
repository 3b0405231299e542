//! Nodes' constants in a form that can be stored. Live edits are saved as these.
//!
//! The order of the types' fields and variants is that in saved state.

use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::finder::ClipName;
use crate::base::error::{Error, Result};
use crate::clip::ClipSet;
use crate::def::{Distance, Interrupt, JobFactory, JobOrigin};

use crate::matching::Shaping;
use crate::node::blend::Blend;
use crate::node::chooser::{Chooser, Pick};
use crate::node::machine::{Machine, Rule};
use crate::node::matching::{Controls, Matcher};
use crate::node::{Compiler, Kind, LayerStyle, MatchParts, NodeIndex, Tables};
use crate::param::{Formula, Scalar};
use crate::plan::Combine;
use crate::play::blend_space::Blend2dKind;
use crate::play::clock::Mode;
use crate::play::fade::Fade;
use crate::rig::Mask;

#[derive(Serialize, Deserialize)]
pub(super) enum StoredKind {
    Clip {
        clip: ClipName<String>,
        mode: Mode,
    },
    Scrub {
        clip: ClipName<String>,
        by: Formula,
    },
    Mixer,
    Direct,
    Blend {
        position: [Formula; 2],
        kind: Option<Blend2dKind>,
        points: Vec<[f64; 2]>,
        matches_speed: bool,
    },
    Layers,
    Machine {
        states: Vec<String>,
        start: usize,
        rules: Vec<StoredRule>,
    },
    Chooser {
        pick: StoredPick,
        fade: Fade,
        fade_by: Option<Formula>,
        sync: bool,
        repeat: bool,
    },
    Slots {
        fade: Fade,
        fade_by: Option<Formula>,
        mask: Option<StoredMask>,
    },
    Job(JobSource),
    Mirror {
        by: Formula,
        fade_seconds: f64,
    },
    Warp {
        window: String,
        target: Option<[Formula; 3]>,
        facing: Option<[Formula; 3]>,
    },
    MatchDistance {
        distance: Distance,
        by: Formula,
    },
    Sync {
        group: String,
        leads: bool,
    },
    Cache(String),
    Cached(String),
    /// With nothing, it only stands for one that a changed graph had.
    Match(Option<Box<(Controls<Formula>, Shaping)>>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum StoredPick {
    Select(Formula),
    Random(u64),
    Sequence,
    Given,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRule {
    pub from_any: bool,
    pub states: Vec<usize>,
    pub to: usize,
    pub when: Option<Formula>,
    pub after_passes: Option<f64>,
    pub before_passes: Option<f64>,
    pub at_phase: Option<f64>,
    pub in_window: Option<String>,
    pub fade: Fade,
    pub fade_by: Option<Formula>,
    pub start_phase: Formula,
    pub sync: bool,
    pub match_pose: bool,
    pub interrupt: Interrupt,
    pub restart: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredMask {
    pub joints: Vec<f32>,
    pub floats: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLayer {
    pub combine: Combine,
    pub mask: Option<StoredMask>,
}

/// How to make a job that was added live again. Its names are looked up with the `prefix`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::node) enum JobSource {
    BuiltIn {
        recipe: Vec<u8>,
        prefix: String,
    },
    /// One of the [jobs](Library::jobs) of the added graph with this outline, or else of the character's own.
    InGraph {
        graph: Option<u32>,
        subgraph: Option<String>,
        place: usize,
        prefix: String,
    },
    /// It only stands for a job that a changed graph had.
    #[serde(skip)]
    StandIn,
}

impl JobSource {
    /// None for a closure that the host has given straight to an edit.
    pub fn of(factory: &JobFactory, compiler: &Compiler) -> Option<Self> {
        let (library, prefix) = (compiler.library, &*compiler.prefix);
        let graph = compiler.adds_graph.then_some(library.outline);
        if let JobOrigin::BuiltIn(recipe) = &factory.origin {
            return Some(Self::BuiltIn { recipe: recipe.to_vec(), prefix: prefix.to_owned() });
        }
        library.jobs.iter().find_map(|(subgraph, jobs)| {
            let place = jobs.iter().position(|known| Arc::ptr_eq(&known.make, &factory.make))?;
            Some(Self::InGraph { graph, subgraph: subgraph.clone(), place, prefix: prefix.to_owned() })
        })
    }
}

impl StoredMask {
    fn of(mask: &Mask) -> Self {
        let (joints, floats) = mask.rig().counts();
        let joints = (0..joints).map(|joint| mask.rows().joint(joint)).collect();
        Self { joints, floats: mask.rows().floats()[..floats].to_vec() }
    }
}

impl StoredLayer {
    pub fn of(layer: &LayerStyle) -> Self {
        Self { combine: layer.combine, mask: layer.mask.as_ref().map(StoredMask::of) }
    }
}

impl StoredKind {
    pub fn of(node: NodeIndex, tables: &Tables, clips: &ClipSet) -> Result<Self> {
        let formula = |scalar: &Scalar| Formula::of_scalar(scalar, &tables.params);
        let clip = |clip| ClipName::of(clip, clips).owned();
        Ok(match &tables[node].kind {
            Kind::Clip(own) => Self::Clip { clip: clip(own.clip.source()), mode: own.mode },
            Kind::Scrub(own) => Self::Scrub { clip: clip(&own.clip), by: formula(&own.by) },
            Kind::Mixer(_) => Self::Mixer,
            Kind::Direct(_) => Self::Direct,
            &Kind::Blend(Blend { ref space, ref position, matches_speed, .. }) => {
                let points = space.points().iter().map(DVec2::to_array).collect();
                Self::Blend { position: position.each_ref().map(formula), kind: space.kind(), points, matches_speed }
            }
            Kind::Layers(_) => Self::Layers,
            Kind::Machine(Machine { table }) => {
                let states = table.states.iter().map(|state| state.to_string()).collect();
                let rule = |rule: &Rule| StoredRule {
                    from_any: rule.from_any,
                    states: rule.states.clone(),
                    to: rule.to,
                    when: rule.when.as_ref().map(|when| Formula::of(when, &tables.params)),
                    after_passes: rule.after_passes,
                    before_passes: rule.before_passes,
                    at_phase: rule.at_phase,
                    in_window: rule.in_window.as_deref().map(str::to_owned),
                    fade: rule.fade,
                    fade_by: rule.fade_by.as_ref().map(formula),
                    start_phase: formula(&rule.start_phase),
                    sync: rule.sync,
                    match_pose: rule.sketches.is_some(),
                    interrupt: rule.interrupt,
                    restart: rule.restart,
                };
                Self::Machine { states, start: table.start, rules: table.rules().iter().map(rule).collect() }
            }
            Kind::Chooser(Chooser { pick, options, fade_by, .. }) => {
                let pick = match pick {
                    Pick::Select(by) => StoredPick::Select(formula(by)),
                    &Pick::Random(first) => StoredPick::Random(first),
                    Pick::Sequence => StoredPick::Sequence,
                    Pick::Given => StoredPick::Given,
                };
                Self::Chooser {
                    pick,
                    fade: options.fade,
                    fade_by: fade_by.as_ref().map(formula),
                    sync: options.sync,
                    repeat: options.repeat,
                }
            }
            Kind::Slots(own) => Self::Slots {
                fade: own.fade,
                fade_by: own.fade_by.as_ref().map(formula),
                mask: own.mask.as_ref().map(StoredMask::of),
            },
            Kind::Job(own) => Self::Job(own.source.as_deref().cloned().ok_or_else(|| {
                let way_out = "make it a subgraph of the graph, or a graph for `add_graph`, and add that";
                let cause = format!("it was added live as a closure, which bytes cannot hold; {way_out}");
                tables.in_job(node.job_key(), Error::invalid(cause))
            })?),
            Kind::Mirror(own) => Self::Mirror { by: formula(&own.by), fade_seconds: own.fade_seconds },
            Kind::Warp(own) => {
                let [target, facing] =
                    [&own.target, &own.facing].map(|all| all.as_ref().map(|all| all.0.each_ref().map(formula)));
                Self::Warp { window: own.window.to_string(), target, facing }
            }
            Kind::MatchDistance(own) => Self::MatchDistance { distance: own.distance, by: formula(&own.by) },
            Kind::Sync(own) => Self::Sync { group: own.group.to_string(), leads: own.leads },
            Kind::Cache(own) => Self::Cache(own.0.to_string()),
            Kind::Cached(own) => Self::Cached(own.0.to_string()),
            Kind::Match(Matcher(parts)) => {
                let stored = |parts: &Arc<MatchParts>| {
                    Ok(Box::new((parts.controls.convert(|own| Ok(formula(own)))?, parts.data.shaping.clone())))
                };
                Self::Match(parts.as_ref().map(stored).transpose()?)
            }
        })
    }
}
