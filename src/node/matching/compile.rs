//! Making a motion matcher: its database, and the nodes below it.

use std::sync::Arc;

use super::{Controls, Matcher, Parts};
use crate::base::error::{Error, Result, check_range};
use crate::base::origin::At;
use crate::builtin::LockFeet;
use crate::clip::Clip;
use crate::def::{Choice, ClipSource, MatchDef, MatchTag, NodeDef, Shape};
use crate::matching::{Database, Shaping, Tagged};
use crate::node::chooser::{Chooser, Pick};
use crate::node::clip::ClipNode;
use crate::node::{Compiler, Kind, NodeIndex, Tables};
use crate::param::{Scalar, Type};
use crate::play::clock::Mode;
use crate::retarget::Mirror;

fn place_of(source: &ClipSource, otherwise: &At<String>) -> At<()> {
    if let ClipSource::Named(name) = source { name.with(()) } else { otherwise.with(()) }
}

impl Controls<Scalar> {
    fn compile(compiler: &mut Compiler, def: &MatchDef) -> Self {
        if def.velocity.is_some() == def.path.is_some() {
            compiler.fail(&def.name, Error::invalid("it needs either a `velocity` or a `path`, and not both"));
        }
        for (what, value, range) in [("`response`", &def.response, 0.01..=10.0), ("`steer`", &def.steer, 0.0..=10.0)] {
            if let Some(number) = value.fixed() {
                compiler.check(&value.0, check_range(what, number, range));
            }
        }
        compiler.check(&def.fade_seconds, check_fade(def.fade_seconds.value));
        let goal = def.velocity.iter().chain(def.path.iter().flatten()).map(|point| compiler.vector(point).0).collect();
        let [facing, follow] =
            [&def.facing, &def.follow].map(|point| point.as_ref().map(|point| compiler.vector(point).0));
        let tag = |MatchTag { when, bias, .. }: &MatchTag| {
            let when = when.as_ref().map(|when| Scalar::new(compiler.expression(when, Type::Flag)));
            [when, bias.as_ref().map(|bias| compiler.scalar(bias))].map(|own| own.unwrap_or(Scalar::fixed(0.0)))
        };
        let (tags, fade_seconds) = (def.tags.iter().map(tag).collect(), def.fade_seconds.value);
        let [response, steer] = [&def.response, &def.steer].map(|value| compiler.scalar(value));
        Self { goal, facing, follow, tags, response, steer, fade_seconds }
    }
}

fn check_fade(seconds: f64) -> Result<()> {
    check_range("`fade`", seconds, 0.0..=10.0)
}

impl Compiler<'_> {
    fn tagged(&mut self, tag: &MatchTag, def: &MatchDef, clips: &[Clip]) -> Tagged {
        let here = tag.clips.first().map_or(def.name.with(()), |first| place_of(first, &def.name));
        if tag.clips.is_empty() || (tag.when.is_none() && tag.bias.is_none()) {
            self.fail(&here, Error::invalid("a tag needs `clips`, and a `when` or a `bias`"));
        }
        if let Some(range) = &tag.range {
            let (from, to) = range.value;
            self.check(
                range,
                check_range("the start of `range`", from, 0.0..=1e9).and(check_range("its end", to, from..=1e9)),
            );
        }
        let take = |source: &ClipSource| {
            let clip = self.clip(source)?;
            let missing =
                || Error::invalid(format!("clip `{}` has a tag, and is not among the node's `clips`", clip.name()));
            self.check(&place_of(source, &def.name), clips.iter().position(|own| *own == clip).ok_or_else(missing))
        };
        let takes = tag.clips.iter().filter_map(take).collect();
        Tagged { takes, range: tag.range.as_ref().map(|range| range.value), is_chosen: tag.when.is_some() }
    }

    /// Nodes that match the same clips in the same way share one.
    fn database(&mut self, clips: &[Clip], shaping: Shaping) -> Result<Arc<Database>> {
        let is_same =
            |data: &&Arc<Database>| data.shaping == shaping && data.takes.iter().map(|take| &take.source).eq(clips);
        if let Some(known) = self.databases.iter().find(is_same) {
            return Ok(known.clone());
        }
        let (rig, built) = (&self.tables.rig, self.databases.iter().map(|data| data.frame_count()).sum());
        let data = match self.library.databases.iter().find(is_same) {
            Some(ready) => ready.clone(),
            None => {
                let mirror = self.mirror.get_or_insert_with(|| Arc::new(Mirror::new(rig)));
                Arc::new(Database::new(rig, clips, shaping, mirror, (&self.tables.limits, built))?)
            }
        };
        self.databases.push(data.clone());
        Ok(data)
    }
}

impl Matcher {
    pub(in crate::node) fn compile(compiler: &mut Compiler, node: NodeIndex, def: &MatchDef) -> Option<Kind> {
        let controls = Controls::compile(compiler, def);
        let clips = Vec::from_iter(def.clips.iter().map(|source| compiler.clip(source)));
        let clips = clips.into_iter().collect::<Option<Vec<_>>>()?;
        let tags = def.tags.iter().map(|tag| compiler.tagged(tag, def, &clips)).collect();
        compiler.check(&def.weights, def.weights.value.check());
        if compiler.has_failed() {
            return None;
        }
        let data = compiler.database(&clips, Shaping { weights: def.weights.value, mirror: def.mirror, tags });
        let data = compiler.check(&def.name, data)?;
        for (take, source) in def.clips.iter().enumerate().filter(|&(take, _)| !data.uses_take(take)) {
            let cause = "is never played: it is a T-pose or a glitch, or it is very short and does not loop";
            compiler.warn(&place_of(source, &def.name), format!("clip `{}` {cause}", clips[take].name()));
        }
        for take in data.low_takes() {
            let cause = "is crouched or lying, and may be played at any time; give it a tag with a `when`";
            compiler.warn(&place_of(&def.clips[take], &def.name), format!("clip `{}` {cause}", clips[take].name()));
        }
        for (_, tag) in def.tags.iter().enumerate().filter(|&(tag, _)| !data.uses_tag(tag)) {
            let cause = "no frame of this tag can be played; its `range` is on the file's clock, and needs over 0.2 s";
            compiler.fail(&place_of(&tag.clips[0], &def.name), Error::invalid(cause));
        }

        let sides = |clip: &Clip| {
            let take = NodeDef::from(Shape::Clip(ClipSource::Clip(clip.clone()), Mode::Once));
            let image = || Shape::Mirror { by: At::name("true"), fade_seconds: At::new(0.0), input: take.clone() };
            [Some(take.clone()), data.across.map(|_| image().into())]
        };
        let inputs = clips.iter().flat_map(sides).flatten().map(|input| (1.into(), input)).collect();
        let mut below = NodeDef::from(Shape::Choice { choice: Choice::Given, options: At::default(), inputs });
        if def.lock_feet.unwrap_or(data.anatomy.humanoid.is_some()) {
            // With a name, its state is found again in a patched graph.
            let name = compiler.tables[node].name.as_deref().unwrap_or_default();
            let name = format!("{} feet", name.strip_prefix(&compiler.prefix).unwrap_or(name));
            below = Shape::Named(def.name.with(name), LockFeet { floor: data.floor }.over(below)).into();
        }
        // Its takes are not played as their clips' warnings take for granted.
        let notes = compiler.lint_notes.as_ref().map(|notes| (notes.warnings.len(), notes.played.len()));
        compiler.node(&below, Some(node));
        if let Some((notes, (warnings, played))) = compiler.lint_notes.as_mut().zip(notes) {
            notes.warnings.truncate(warnings);
            notes.played.truncate(played);
            notes.matched.extend(clips);
        }
        if compiler.has_failed() {
            return None;
        }
        let matcher = Self::over(compiler.tables, node, controls, |_, _| Ok(data));
        compiler.check(&def.name, matcher).map(Kind::Match)
    }

    /// Takes charge of the nodes below one, and gives those that play clips their takes. `database` is given the clips.
    pub(in crate::node) fn over(
        tables: &mut Tables,
        node: NodeIndex,
        controls: Controls<Scalar>,
        database: impl FnOnce(&Tables, &[Clip]) -> Result<Arc<Database>>,
    ) -> Result<Self> {
        let misshapen = || Error::invalid("a motion matcher has the wrong nodes below it");
        let is_choice =
            |&node: &NodeIndex| matches!(tables[node].kind, Kind::Chooser(Chooser { pick: Pick::Given, .. }));
        let choice = std::iter::successors(Some(node), |&node| tables[node].inputs.first().copied()).find(is_choice);
        let choice = choice.ok_or_else(misshapen)?;
        let takes = tables[choice].inputs.iter().map(|&input| tables.take(input)).collect::<Option<Vec<_>>>();
        let takes = takes.ok_or_else(misshapen)?;
        let clips = Vec::from_iter(takes.iter().filter(|take| !take.is_mirrored).map(|take| take.clip.clone()));
        let (nodes, data) = (Vec::from_iter(takes.iter().map(|take| take.node)), database(tables, &clips)?);
        let parts = Parts { data, controls, choice };
        let (Controls { goal, tags, fade_seconds, .. }, data) = (&parts.controls, &parts.data);
        if nodes.len() != clips.len() * parts.sides()
            || !matches!(goal.len(), 1 | 3)
            || tags.len() != data.shaping.tags.len()
        {
            return Err(misshapen());
        }
        check_fade(*fade_seconds)?;
        for (place, node) in nodes.into_iter().enumerate() {
            let take = &data.takes[place / parts.sides()];
            let mode = if take.is_loop { Mode::Loop } else { Mode::Once };
            tables.set_kind(node, Kind::Clip(ClipNode { clip: take.clip.clone(), mode }));
        }
        let below = tables[node].inputs[0];
        if let Kind::Job(lock) = &mut tables[below].kind {
            lock.is_sealed = true;
        }
        Ok(Self(Some(Arc::new(parts))))
    }
}

/// One input of a motion matcher's choice.
struct TakeNode<'a> {
    /// The node that plays the clip.
    node: NodeIndex,
    clip: &'a Clip,
    is_mirrored: bool,
}

impl Tables {
    fn take(&self, input: NodeIndex) -> Option<TakeNode<'_>> {
        let is_mirrored = matches!(self[input].kind, Kind::Mirror(_));
        let node = if is_mirrored { *self[input].inputs.first()? } else { input };
        let Kind::Clip(ClipNode { clip, .. }) = &self[node].kind else { return None };
        Some(TakeNode { node, clip, is_mirrored })
    }

    /// The place of the input of a matcher's `choice` that plays what a node at or under an input of another's does.
    pub(in crate::node) fn take_like(&self, choice: NodeIndex, (others, other): (&Self, NodeIndex)) -> Option<usize> {
        let mirror = others[other].parent.filter(|&parent| matches!(others[parent].kind, Kind::Mirror(_)));
        let wanted = others.take(mirror.unwrap_or(other))?;
        let is_like = |own: TakeNode| {
            // In a take that has been cut anew, the same phase is another frame.
            (own.clip.name(), own.clip.seconds(), own.is_mirrored)
                == (wanted.clip.name(), wanted.clip.seconds(), wanted.is_mirrored)
        };
        self[choice].inputs.iter().position(|&input| self.take(input).is_some_and(is_like))
    }
}
