//! Turning stored constants back into nodes, with every check that compiling them would make.

use super::constants::{JobSource, StoredKind, StoredLayer, StoredMask, StoredPick, StoredRule};
use super::finder::ClipName;
use crate::base::error::{Error, Result, check_range};
use crate::builtin::Recipe;
use crate::clip::Clip;
use crate::def::{ChoiceOptions, JobFactory};
use crate::job::Job;
use crate::matching::Database;
use crate::node::blend::Blend;
use crate::node::cache::{self, Cache, Cached};
use crate::node::chooser::{Chooser, Pick};
use crate::node::clip::ClipNode;
use crate::node::distance::MatchDistance;
use crate::node::job::JobNode;
use crate::node::layers::Layers;
use crate::node::machine::{Machine, Rule, Table};
use crate::node::matching::Matcher;
use crate::node::mirror::MirrorNode;
use crate::node::scrub::Scrub;
use crate::node::slots::Slots;
use crate::node::sync::Member;
use crate::node::warp::Warp;
use crate::node::{Kind, LayerStyle, Library, NodeIndex, Tables, direct, mixer};
use crate::param::{Expr, Formula, ProbeCells, Question, Scalar, Vector};
use crate::play::blend_space::BlendSpace;
use crate::retarget::Mirror;
use crate::rig::Mask;
use glam::DVec2;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
struct StandIn;

impl Job for StandIn {}

/// Gives nodes that have been linked their constants.
pub(super) struct Restorer<'a> {
    pub tables: Tables,
    clip: &'a dyn Fn(ClipName<&str>) -> Result<Clip>,
    library: &'a dyn Fn(Option<u32>) -> Option<&'a Library>,
    probe_cells: ProbeCells,
    mirror: Option<Arc<Mirror>>,
    /// The frames of the motion matchers so far.
    matched_frames: usize,
}

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(cause)) }
}

impl<'a> Restorer<'a> {
    pub fn new(
        tables: Tables,
        clip: &'a dyn Fn(ClipName<&str>) -> Result<Clip>,
        library: &'a dyn Fn(Option<u32>) -> Option<&'a Library>,
    ) -> Self {
        Self { tables, clip, library, probe_cells: ProbeCells::new(), mirror: None, matched_frames: 0 }
    }

    fn expr(&mut self, formula: Formula) -> Result<Expr> {
        formula.expr(Arc::make_mut(&mut self.tables.params), &mut self.probe_cells)
    }

    pub fn scalar(&mut self, formula: Formula) -> Result<Scalar> {
        self.expr(formula).map(Scalar::new)
    }

    fn optional(&mut self, formula: Option<Formula>) -> Result<Option<Scalar>> {
        formula.map(|formula| self.scalar(formula)).transpose()
    }

    fn vector(&mut self, axes: Option<[Formula; 3]>) -> Result<Option<Vector>> {
        axes.map(|[x, y, z]| Ok(Vector([self.scalar(x)?, self.scalar(y)?, self.scalar(z)?]))).transpose()
    }

    fn mask(&self, mask: Option<StoredMask>) -> Result<Option<Mask>> {
        let (rig, Some(StoredMask { joints, floats })) = (&self.tables.rig, mask) else { return Ok(None) };
        require(joints.len() == rig.joint_count() && floats.len() <= rig.channel_count(), "a mask is for another rig")?;
        joints
            .iter()
            .chain(&floats)
            .try_for_each(|&weight| check_range("a mask's weight", weight.into(), 0.0..=1.0))?;
        let floats: Vec<_> = floats.into_iter().chain(std::iter::repeat(0.0)).take(rig.channel_count()).collect();
        Ok(Some(Mask::of_weights(rig, &joints, &floats)))
    }

    pub fn layer(&self, layer: StoredLayer) -> Result<LayerStyle> {
        Ok(LayerStyle { combine: layer.combine, mask: self.mask(layer.mask)? })
    }

    /// Checks that the links make a forest that is not too deep, and gives these nodes their kinds, inputs first.
    pub fn finish(mut self, kinds: BTreeMap<NodeIndex, StoredKind>) -> Result<Tables> {
        let nesting = self.tables.limits.on_nesting();
        let depth = |node| self.tables.upward(node).take(nesting.most + 1).count();
        let deepest = (0..self.tables.nodes.len()).map(|node| depth(NodeIndex(node as u16))).max().unwrap_or(0);
        nesting.check(deepest, "the nodes lie too deep, or in a cycle")?;
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_cached_key(|&(node, _)| std::cmp::Reverse(depth(node)));
        for (node, kind) in kinds {
            let kind = self.kind(node, kind)?;
            self.tables.set_kind(node, kind);
        }
        let is_cache = |node: &NodeIndex| matches!(self.tables[*node].kind, Kind::Cache(_));
        let caches = (0..self.tables.nodes.len()).map(|node| NodeIndex(node as u16)).filter(is_cache);
        let nested = caches.map(|cache| self.tables.upward(cache).filter(is_cache).count()).max();
        cache::MOST_NESTED.check(nested.unwrap_or(0), "too many caches lie within one another")?;
        Ok(self.tables)
    }

    fn kind(&mut self, node: NodeIndex, kind: StoredKind) -> Result<Kind> {
        let (inputs, rig_has_floats) = (self.tables[node].inputs.len(), self.tables.rig.channel_count() > 0);
        let fits = match &kind {
            StoredKind::Clip { .. } | StoredKind::Scrub { .. } | StoredKind::Cached(_) => inputs == 0,
            StoredKind::Cache(_) => inputs == 2,
            StoredKind::Warp { .. } | StoredKind::MatchDistance { .. } | StoredKind::Sync { .. } => inputs == 1,
            StoredKind::Mixer | StoredKind::Direct | StoredKind::Layers | StoredKind::Job(_) => true,
            StoredKind::Blend { points, .. } => inputs > 0 && inputs == points.len(),
            StoredKind::Machine { states, start, .. } => inputs == states.len() && *start < inputs,
            StoredKind::Chooser { .. } => inputs > 0,
            StoredKind::Slots { .. } | StoredKind::Mirror { .. } | StoredKind::Match(_) => inputs == 1,
        };
        require(fits, "a node has the wrong number of inputs")?;
        let name = self.tables[node].name.clone().ok_or_else(|| Error::invalid("a machine or slots have no name"));
        Ok(match kind {
            StoredKind::Clip { clip, mode } => Kind::Clip(ClipNode { clip: (self.clip)(clip.borrowed())?, mode }),
            StoredKind::Scrub { clip, by } => {
                Kind::Scrub(Scrub { clip: (self.clip)(clip.borrowed())?, by: self.scalar(by)? })
            }
            StoredKind::Mixer => Kind::Mixer(mixer::Mixer),
            StoredKind::Direct => Kind::Direct(direct::Direct),
            StoredKind::Blend { position: [x, y], kind, points, matches_speed } => {
                points.iter().copied().try_for_each(Blend::check_point)?;
                let space = BlendSpace::new(points.into_iter().map(DVec2::from).collect(), kind);
                let (space, position) = (space.map_err(|(_, error)| error)?, [self.scalar(x)?, self.scalar(y)?]);
                Kind::Blend(Blend::new(Arc::new(space), (position, matches_speed), &self.tables, node)?)
            }
            StoredKind::Layers => Kind::Layers(Layers { rig_has_floats }),
            StoredKind::Machine { states, start, rules } => {
                let mut table = Table::new(name?);
                states.into_iter().for_each(|state| table.add_state(state.into()));
                table.start = start;
                for rule in rules {
                    table.add_rule(self.rule(rule, node, inputs)?);
                }
                Kind::Machine(Machine { table: Arc::new(table) })
            }
            StoredKind::Chooser { pick, fade, fade_by, sync, repeat } => {
                fade.check()?;
                let pick = match pick {
                    StoredPick::Select(by) => Pick::Select(self.scalar(by)?),
                    StoredPick::Random(first) => Pick::Random(first),
                    StoredPick::Sequence => Pick::Sequence,
                    StoredPick::Given => Pick::Given,
                };
                Kind::Chooser(Chooser {
                    pick,
                    options: ChoiceOptions { fade, sync, repeat, seed: None },
                    fade_by: self.optional(fade_by)?,
                    inputs,
                })
            }
            StoredKind::Slots { fade, fade_by, mask } => {
                fade.check()?;
                Kind::Slots(Slots {
                    name: name?,
                    fade,
                    fade_by: self.optional(fade_by)?,
                    mask: self.mask(mask)?,
                    rig_has_floats,
                })
            }
            StoredKind::Job(source) => Kind::Job(self.job(node, source)?),
            StoredKind::Mirror { by, fade_seconds } => {
                MirrorNode::check_fade(fade_seconds)?;
                let mirror = self.mirror.get_or_insert_with(|| Arc::new(Mirror::new(&self.tables.rig))).clone();
                Kind::Mirror(MirrorNode { mirror, by: self.scalar(by)?, fade_seconds })
            }
            StoredKind::Warp { window, target, facing } => {
                let (target, facing) = (self.vector(target)?, self.vector(facing)?);
                Kind::Warp(Warp::new(&self.tables.rig, &window, target, facing))
            }
            StoredKind::MatchDistance { distance, by } => {
                Kind::MatchDistance(MatchDistance { distance, by: self.scalar(by)? })
            }
            StoredKind::Sync { group, leads } => Kind::Sync(Member { group: group.into(), leads }),
            StoredKind::Cache(name) => Kind::Cache(Cache(name.into())),
            StoredKind::Cached(name) => Kind::Cached(Cached(name.into())),
            StoredKind::Match(None) => Kind::Match(Matcher(None)),
            StoredKind::Match(Some(stored)) => {
                let (controls, shaping) = (stored.0.convert(|own| self.scalar(own.clone()))?, stored.1);
                let mirror = self.mirror.get_or_insert_with(|| Arc::new(Mirror::new(&self.tables.rig)));
                Kind::Match(Matcher::over(&mut self.tables, node, controls, |tables, clips| {
                    let data =
                        Database::new(&tables.rig, clips, shaping, mirror, (&tables.limits, self.matched_frames))?;
                    self.matched_frames += data.frame_count();
                    Ok(Arc::new(data))
                })?)
            }
        })
    }

    fn rule(&mut self, rule: StoredRule, machine: NodeIndex, states: usize) -> Result<Rule> {
        let are_known = rule.states.iter().chain([&rule.to]).all(|&state| state < states);
        require(are_known && rule.states.is_sorted_by(|a, b| a < b), "a transition's states are unknown")?;
        let StoredRule { from_any, states, to, after_passes, before_passes, at_phase, fade, .. } = rule;
        let mut passes = after_passes.into_iter().chain(before_passes);
        passes.try_for_each(|passes| check_range("a transition's passes", passes, 0.0..=f64::INFINITY))?;
        check_range("`at_phase`", at_phase.unwrap_or(0.0), 0.0..=1.0)?;
        fade.check()?;
        let when = rule.when.map(|when| self.expr(when)).transpose()?;
        Ok(Rule {
            from_any,
            states,
            to,
            reads: when.iter().map(Expr::reads).collect(),
            when,
            after_passes,
            before_passes,
            at_phase,
            in_window: rule.in_window.map(Arc::from),
            fade,
            fade_by: self.optional(rule.fade_by)?,
            start_phase: self.scalar(rule.start_phase)?,
            sync: rule.sync,
            sketches: rule.match_pose.then(|| self.tables.sketches(self.tables[machine].inputs[to])).transpose()?,
            interrupt: rule.interrupt,
            restart: rule.restart,
        })
    }

    fn job(&mut self, node: NodeIndex, source: JobSource) -> Result<JobNode> {
        let (factory, prefix) = match &source {
            JobSource::BuiltIn { recipe, prefix } => (Recipe::factory_from(recipe)?, &**prefix),
            JobSource::InGraph { graph, subgraph, place, prefix } => {
                let found = (self.library)(*graph).and_then(|library| library.jobs.get(subgraph)?.get(*place));
                let missing = "a job that was added live has gone, or its graph has changed or is not in the `Catalog`";
                (found.ok_or_else(|| Error::invalid(missing))?.clone(), &**prefix)
            }
            JobSource::StandIn => (JobFactory::new(|_| Ok(StandIn)), ""),
        };
        let (rig, table) = (self.tables.rig.clone(), self.tables.params.clone());
        let probe = |question: Question| {
            // Its machine may have yet to get its kind, and is then found by name alone.
            let found = self.tables.resolve_question(question.clone(), prefix);
            let question =
                found.unwrap_or_else(|_| question.with_prefix(prefix, |name| self.tables.names.contains_key(name)));
            Arc::make_mut(&mut self.tables.params).probe(question, &mut self.probe_cells)
        };
        let (job, asked) = JobNode::bind((&rig, &table), &factory, prefix, probe)?;
        self.tables.note_asked(&asked);
        Ok(JobNode { source: Some(Arc::new(source.clone())), name: self.tables[node].name.clone(), ..job })
    }
}
