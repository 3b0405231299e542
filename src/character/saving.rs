//! A character's state as bytes, for save games and the network.

use std::sync::Arc;

use super::Character;
use super::channels::read_channels;
use super::logic::Logic;
use super::smoothing::StagedSmoothing;
use crate::base::coder::{Coder, NOT_NEGATIVE, Reader, Writer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::form::StateForm;
use crate::math::SimdLevel;
use crate::node::saving::{self, Allowance, Blocks};
use crate::node::{Loss, LossKind, Workspace};
use crate::play::event::RootMotion;
use crate::program::Program;
use crate::state::{Catalog, LoadReport, Subject, open, seal};

/// The first block.
#[derive(Clone, Copy, Default)]
struct Head {
    /// That of the graph that it was saved with.
    outline: u32,
    is_settled: bool,
    is_edited: bool,
    /// The full form has a block of held channels.
    holds_channels: bool,
    seed: u64,
    plays: u64,
}

impl Head {
    fn code(self, coder: &mut impl Coder) -> Self {
        let outline = coder.hash(self.outline);
        let [is_settled, is_edited, holds_channels] =
            coder.flags([self.is_settled, self.is_edited, self.holds_channels]);
        let (seed, plays) = (coder.any_whole(self.seed), coder.any_whole(self.plays));
        coder.require(plays < 1 << 62, "it has had too many plays");
        Self { outline, is_settled, is_edited, holds_channels, seed, plays }
    }
}

/// One character's blocks, found and not yet read.
#[derive(Clone)]
pub(crate) struct Saved<'a> {
    head: Head,
    blocks: Blocks<'a>,
    edits: &'a [u8],
    /// Only the full form has these. The first is about what shows.
    shown_and_sketch: Option<[Reader<'a>; 2]>,
}

impl<'a> Saved<'a> {
    #[inline]
    pub fn read(form: StateForm, reader: &mut Reader<'a>) -> Self {
        let mut first = reader.block();
        let head = Head::default().code(&mut first);
        reader.absorb(first);
        reader.is_settled = head.is_settled;
        let (params, nodes, jobs, edits) = (reader.block(), reader.block(), reader.block(), reader.slice());
        let poses = (form == StateForm::Full).then(|| reader.block());
        let shown_and_sketch = (form == StateForm::Full).then(|| [reader.block(), reader.block()]);
        Self { head, blocks: Blocks { form, seed: head.seed, params, nodes, jobs, poses }, edits, shown_and_sketch }
    }

    pub fn seed(&self) -> u64 {
        self.head.seed
    }
}

/// What the characters of one load share.
pub(crate) struct Loading<'a> {
    pub catalog: &'a Catalog,
    pub allowance: Allowance,
    /// If not, the bytes are only checked.
    pub commits: bool,
    pub workspace: &'a mut Workspace,
}

impl Character {
    /// Writes its state in place of what `bytes` held, to be [loaded](Self::load_state) in any process, on any
    /// processor. It allocates nothing once `bytes` has room, but for the first time after a live edit.
    ///
    /// Its output, pose rate and matrices are not saved, and nor are the last step's events and root motion.
    ///
    /// ```
    /// # use playgraph::{Character, GraphDef, StateForm};
    /// let def = GraphDef::load("graphs/hero.ron")?;
    /// let (mut hero, mut bytes) = (Character::new(&def), Vec::new());
    /// hero.fire("roll")?;
    /// hero.step(0.1)?;
    /// hero.save_state(StateForm::Full, &mut bytes)?;
    ///
    /// let mut loaded = Character::new(&def);
    /// assert!(loaded.load_state(&bytes)?.is_exact());
    /// hero.step(0.05)?;
    /// loaded.step(0.05)?;
    /// assert_eq!(loaded.pose_hash(), hero.pose_hash());
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// Naming a job that has run and has no [hooks](crate::Job::save_state), or that was added live as a closure.
    /// `bytes` is then empty.
    pub fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        Workspace::with(SimdLevel::best(), |workspace| {
            seal(Subject::Character, form, bytes, |writer| self.write_blocks(form, workspace, writer))
        })
    }

    pub(crate) fn write_blocks(&self, form: StateForm, workspace: &mut Workspace, writer: &mut Writer) {
        let (instance, tables, clips) = (&self.logic.instance, self.tables(), self.clips());
        let (outline, is_settled) = (self.def.library().outline, instance.is_settled(tables));
        let holds_channels = form == StateForm::Full && !instance.jobs.held_channels().is_empty();
        let head = Head {
            outline,
            is_settled,
            is_edited: self.is_edited,
            holds_channels,
            seed: instance.seed,
            plays: self.plays,
        };
        writer.block(|writer| _ = head.code(writer));
        writer.is_settled = is_settled;
        instance.save((tables, clips), form, self.reported as usize, workspace, writer);
        let edits = writer.check(self.saved_edits());
        writer.slice(edits.unwrap_or_default());
        if form == StateForm::Full {
            writer.block(|writer| saving::write_poses(self.logic.tree(), writer));
            writer.block(|writer| {
                writer.hash(tables.rig.outline());
                writer.any_number(self.lod.unposed_seconds);
                if holds_channels {
                    writer.block(|writer| self.write_channels(writer));
                }
                self.smoothing.save(&tables.rig, writer);
            });
            writer.block(|writer| saving::write_sketch(instance, tables, clips, writer));
        }
    }

    /// How its program differs from its graph's.
    #[inline]
    fn saved_edits(&self) -> Result<&[u8]> {
        let (own, (base, _)) = (&self.logic.program, self.def.template());
        if Arc::ptr_eq(own, base) {
            return Ok(&[]);
        }
        let write =
            || saving::write_edits((&own.tables, own.fingerprint), (&base.tables, base.fingerprint), self.clips());
        own.saved_edits.get_or_init(write).as_deref().map_err(Error::clone)
    }

    /// Takes the state that [`save_state`](Self::save_state) wrote of a character of the same graph, in either form.
    /// Like a [restore](Self::restore), it reports no events for the jump. Its matrices stay until it is next posed.
    ///
    /// If the graph has changed, the full form is carried over by name, as on a [reload](Self::reload), and the report
    /// lists what had no place. If not, loading allocates nothing after the first time, unless it changes live edits.
    ///
    /// # Errors
    /// If the bytes are damaged or of a later version, or are the logic form of another graph. Nothing then changes.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<LoadReport> {
        self.load_state_with(bytes, &Catalog::new())
    }

    /// As [`load_state`](Self::load_state), for state that plays clips from packs, or has had graphs added to it.
    ///
    /// # Errors
    /// Also if the logic form names something that is not in the catalog. The full form reports that as lost.
    pub fn load_state_with(&mut self, bytes: &[u8], catalog: &Catalog) -> Result<LoadReport> {
        let load = |workspace: &mut Workspace| {
            let (form, mut reader) = open(bytes, Subject::Character)?;
            let (saved, allowance) = (Saved::read(form, &mut reader), Allowance::new(&self.tables().limits));
            reader.finish()?;
            self.load_saved(saved, &mut Loading { catalog, allowance, commits: true, workspace })
        };
        Workspace::with(SimdLevel::best(), load).map_err(|error| error.context("the state cannot be loaded"))
    }

    pub(crate) fn load_saved(&mut self, mut saved: Saved, loading: &mut Loading) -> Result<LoadReport> {
        let Some([mut shown, sketch]) = saved.shown_and_sketch.take() else {
            self.load_exactly(&saved, loading)?;
            self.note_loaded(saved.head.plays, saved.head.is_edited, loading);
            return Ok(LoadReport::default());
        };
        let is_same_rig = shown.hash(0) == self.rig().outline();
        let unposed_seconds = shown.number("the time since the last pose", 0.0, NOT_NEGATIVE);
        let channels = saved.head.holds_channels.then(|| read_channels(shown.block())).transpose()?;
        let smoothing = is_same_rig.then(|| StagedSmoothing::read(self.tables(), shown)).transpose()?.flatten();
        saved.blocks.poses.take_if(|_| !is_same_rig);
        let mut report = match self.load_exactly(&saved, loading) {
            Ok(()) => LoadReport::default(),
            Err(cause) if cause.kind() == ErrorKind::Limit => return Err(cause),
            Err(cause) => self.load_by_name(&saved, sketch, cause, loading)?,
        };
        self.note_loaded(saved.head.plays, saved.head.is_edited || report.is_by_name, loading);
        if loading.commits {
            report.losses.extend(self.hold_only(channels.iter().flatten().copied()));
            self.smoothing.assign(smoothing.as_ref());
            self.lod.start_over(unposed_seconds);
        }
        Ok(report)
    }

    fn note_loaded(&mut self, plays: u64, is_edited: bool, loading: &Loading) {
        if loading.commits {
            (self.plays, self.is_edited, self.reported, self.root_motion) =
                (plays, is_edited, 0, RootMotion::default());
            self.recorder.note_change();
        }
    }

    #[inline]
    fn load_exactly(&mut self, saved: &Saved, loading: &mut Loading) -> Result<()> {
        if saved.head.outline != self.def.library().outline {
            return Err(Error::invalid("it is of a graph with other nodes, parameters or clips"));
        }
        let (finder, blocks) = (loading.catalog.finder(&self.def), saved.blocks.clone());
        if self.saved_edits().is_ok_and(|own| own == saved.edits) {
            let Logic { program, instance } = &mut self.logic;
            return instance.load((&program.tables, finder), blocks, loading.commits, loading.workspace);
        }
        let mut program = self.def.template().0.clone();
        if !saved.edits.is_empty() {
            let edited = saving::read_edits(saved.edits, &program.tables, finder, &mut loading.allowance);
            let (tables, fingerprint) = edited.map_err(|error| error.context("in its live edits"))?;
            program = Arc::new(Program { tables, fingerprint, saved_edits: Ok(saved.edits.to_vec()).into() });
        }
        let mut logic = Logic::new(&program, &self.logic.instance);
        logic.instance.fit_jobs_to(&program.tables);
        logic.instance.load((&program.tables, finder), blocks, loading.commits, loading.workspace)?;
        if loading.commits {
            self.logic = logic;
        }
        Ok(())
    }

    /// For state that could not be loaded exactly, because of `cause`.
    #[cold]
    fn load_by_name(
        &mut self,
        saved: &Saved,
        sketch: Reader,
        cause: Error,
        loading: &mut Loading,
    ) -> Result<LoadReport> {
        let ((program, template), finder) = (self.def.template(), loading.catalog.finder(&self.def));
        let (mut logic, blocks) = (Logic::new(program, template), saved.blocks.clone());
        let new = (&mut logic.instance, &program.tables);
        let mut losses = saving::carry_over((sketch, blocks), new, finder, &mut loading.allowance)?;
        if !saved.edits.is_empty() {
            losses.insert(0, Loss::new(LossKind::Edits, None, format!("the live edits are lost: {cause}")));
        }
        if loading.commits {
            self.logic = logic;
        }
        Ok(LoadReport { is_by_name: true, losses })
    }
}
