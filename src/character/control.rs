//! Asking things of a character's nodes: plays, states, speeds and jobs.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::{Character, Input};
use crate::base::error::{Error, Result, check_range};
use crate::base::lookup::Lookup;
use crate::clip::Clip;
use crate::def::ClipRef;
use crate::job::{JobKey, JobPrototype};
use crate::node::{Command, Kind, NodeIndex, Note};
use crate::play::event::PlayId;
use crate::play::fade::Fade;
use crate::play::play_options::PlayOptions;
use crate::program::NodeRef;
use crate::rig::Joint;

/// Where a state machine is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MachineStatus<'a> {
    /// The state last entered; before the first step, the start state.
    pub state: &'a str,
    /// The passes that the state has played. Infinite for a pose, or a one-shot clip at its end.
    pub progress: f64,
    /// The incoming share of the fade into it, while that lasts.
    pub fade: Option<f32>,
}

/// What is playing in a slot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlayStatus<'a> {
    /// What [`Character::play`] returned.
    pub id: PlayId,
    /// The clip.
    pub clip: &'a Clip,
    /// Its time.
    pub seconds: f64,
}

impl Character {
    fn slots(&self, node: NodeRef) -> Result<NodeIndex> {
        let node = self.find(node)?;
        if matches!(self.tables()[node].kind, Kind::Slots(_)) {
            Ok(node)
        } else {
            Err(self.tables().wrong_kind(node, "slots"))
        }
    }

    fn clip_node(&self, node: NodeRef, wanted: &str) -> Result<NodeIndex> {
        let node = self.find(node)?;
        if matches!(self.tables()[node].kind, Kind::Clip(_)) {
            Ok(node)
        } else {
            Err(self.tables().wrong_kind(node, wanted))
        }
    }

    fn command(&mut self, node: NodeIndex, command: Command) {
        self.note(|own| {
            Some(match (own.address(node)?, &command) {
                (slots, Command::Play { clip, options, .. }) => {
                    let known = own.clips().made().find(|(_, known)| *known == clip).map(|(name, _)| name);
                    let (name, loaded) = (known.unwrap_or(clip.name()).to_owned(), Some(clip.clone()));
                    Input::Play { slots, clip: name, options: *options, loaded }
                }
                (slots, Command::Stop { fade }) => Input::Stop(slots, *fade),
                (machine, &Command::Enter { state, fade }) => {
                    let states = &own.tables()[node].kind.machine()?.table.states;
                    Input::FadeTo(machine, states[usize::from(own.tables()[state].place)].to_string(), fade)
                }
            })
        });
        self.logic.program.tables.pools.commands.push(&mut self.logic.instance.commands, (node, command));
        self.logic.instance.is_dirty = true;
    }

    /// Plays a clip once in some slots, over whatever shows there, and then fades back. The play ends with one
    /// `Finished` or `Interrupted` event, which carries the id returned.
    ///
    /// The clip is one that the graph knows by name, or any `&Clip` for its rig, such as one of a
    /// [pack](crate::Loader::load_pack_for) that was loaded later.
    ///
    /// # Errors
    /// If there are no such slots or no such clip, or the clip is for another rig.
    pub fn play<'a>(&mut self, slots: impl Into<NodeRef<'a>>, clip: impl Into<ClipRef<'a>>) -> Result<PlayId> {
        self.play_with(slots, clip, PlayOptions::new())
    }

    /// As [`play`](Self::play), with its own fades, speed, start, weight, looping or holding.
    ///
    /// # Errors
    /// Also if an option is out of range.
    pub fn play_with<'a>(
        &mut self,
        slots: impl Into<NodeRef<'a>>,
        clip: impl Into<ClipRef<'a>>,
        options: PlayOptions,
    ) -> Result<PlayId> {
        let slots = self.slots(slots.into())?;
        let clip = match clip.into().0 {
            Lookup::Handle(clip) => clip,
            Lookup::Name(name) => self.clips().get(name)?,
        };
        clip.check_fits(self.rig())?;
        options.check()?;
        let id = PlayId(NonZeroU64::MIN.saturating_add(self.plays));
        let options = PlayOptions { section: clip.marks().repeat, ..options };
        self.command(slots, Command::Play { id, clip: clip.clone(), options });
        self.plays += 1;
        Ok(id)
    }

    /// Starts the fade back to the slots' input now.
    ///
    /// # Errors
    /// If there are no such slots.
    pub fn stop<'a>(&mut self, slots: impl Into<NodeRef<'a>>) -> Result<()> {
        self.command(self.slots(slots.into())?, Command::Stop { fade: None });
        Ok(())
    }

    /// As [`stop`](Self::stop), with this fade in place of the play's.
    ///
    /// # Errors
    /// Also if the fade is out of range.
    pub fn stop_with<'a>(&mut self, slots: impl Into<NodeRef<'a>>, fade: impl Into<Fade>) -> Result<()> {
        let fade = fade.into();
        fade.check()?;
        self.command(self.slots(slots.into())?, Command::Stop { fade: Some(fade) });
        Ok(())
    }

    /// The play that, as of the last step, had not ended or was holding its last frame.
    ///
    /// # Errors
    /// If there are no such slots.
    pub fn playing_in<'a>(&self, slots: impl Into<NodeRef<'a>>) -> Result<Option<PlayStatus<'_>>> {
        let (slots, tree) = (self.slots(slots.into())?, self.logic.tree());
        let playing = tree.run.started(slots).and_then(|slots| tree.playing(slots));
        Ok(playing.map(|(play, playback)| PlayStatus { id: play.id, clip: &play.clip, seconds: playback.clock.time }))
    }

    /// A machine's state and progress; None while it is inside a state that is not current, or disconnected.
    ///
    /// # Errors
    /// If there is no such machine.
    pub fn machine<'a>(&self, machine: impl Into<NodeRef<'a>>) -> Result<Option<MachineStatus<'_>>> {
        let ((machine, _), tree) = (self.machine_table(machine.into())?, self.logic.tree());
        let record = tree.run.find(machine);
        let progress = record.map_or(0.0, |id| tree.progress(id).passes);
        let fade = record.and_then(|id| tree.run[id].state.switch()?.fade_share());
        let status = tree.state(machine).map(|state| MachineStatus { state, progress, fade });
        Ok(status.filter(|_| tree.is_current(machine)))
    }

    /// Whether a machine is running, and this is its current state.
    ///
    /// # Errors
    /// If there is no such machine or state.
    pub fn in_state<'a>(&self, machine: impl Into<NodeRef<'a>>, state: &str) -> Result<bool> {
        let ((machine, table), tree) = (self.machine_table(machine.into())?, self.logic.tree());
        Ok(tree.current_input(machine) == Some(table.find_state(state)?) && tree.is_current(machine))
    }

    /// Whether a window of this name has reported `Open`, and not yet `Close`.
    pub fn in_window(&self, name: &str) -> bool {
        self.logic.tree().has_open_window(name)
    }

    /// How much of the pose the clips have that have this window open, counted as an [event's weight](crate::Event::weight)
    /// is. It is 0 for an attack that something else has covered. It needs no pose.
    pub fn window_weight(&self, name: &str) -> f32 {
        self.logic.tree().window_weight(self.logic.instance.run.root, name, None)
    }

    /// As [`window_weight`](Self::window_weight), at one joint, and so with every mask taken into account.
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    #[track_caller]
    pub fn window_weight_at(&self, name: &str, joint: Joint) -> f32 {
        self.logic.tree().window_weight(self.logic.instance.run.root, name, Some(self.rig().joint_index(joint)))
    }

    /// A curve as the clips mix it, with no pose, and so the same at any level of detail. Unlike [`float`](Self::float),
    /// it leaves out jobs, held channels and what fades have captured.
    ///
    /// # Panics
    /// If the channel belongs to another rig.
    #[track_caller]
    pub fn curve(&self, channel: crate::rig::Channel) -> f32 {
        self.rig().raw_channel(channel).rest
            + self.logic.tree().curve(self.logic.instance.run.root, channel.index(), 0.0)
    }

    /// The name and current state of every running machine, outer ones first.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        self.logic.tree().states()
    }

    /// Fades a machine to any of its states, with no transition. Its current state starts afresh.
    /// [`Fade::NONE`] jumps.
    ///
    /// # Errors
    /// If there is no such machine or state, the machine is not running, or the fade is out of range.
    pub fn fade_to<'a>(&mut self, machine: impl Into<NodeRef<'a>>, state: &str, fade: impl Into<Fade>) -> Result<()> {
        let (fade, (machine, table)) = (fade.into(), self.machine_table(machine.into())?);
        fade.check()?;
        let state = self.tables()[machine].inputs[table.find_state(state)?];
        if !self.logic.tree().is_current(machine) {
            return Err(Error::invalid(format!(
                "machine `{}` is not running: it is outside the current states",
                table.name
            )));
        }
        self.command(machine, Command::Enter { state, fade });
        Ok(())
    }

    /// Pauses or resumes a node and all below it.
    ///
    /// # Errors
    /// If there is no such node.
    pub fn set_paused<'a>(&mut self, node: impl Into<NodeRef<'a>>, paused: bool) -> Result<()> {
        let node = self.find(node.into())?;
        self.note(|own| Some(Input::SetPaused(own.address(node)?, paused)));
        self.change(|step| step.set_note(node, Note::Paused, paused.then_some(0.0)));
        Ok(())
    }

    /// A clip node's time, in seconds. Once its state has been left, that is the time at which it stopped if it has a
    /// name or was the top of what an edit added, and otherwise 0.
    ///
    /// # Errors
    /// If there is no such node, or it is not a clip.
    pub fn clip_seconds<'a>(&self, node: impl Into<NodeRef<'a>>) -> Result<f64> {
        Ok(self.logic.tree().seconds(self.clip_node(node.into(), "a clip")?))
    }

    /// Moves a clip node's clock, with no events and no root motion. A loop wraps the time; other clips clamp it.
    ///
    /// # Errors
    /// If there is no such node, it is not a clip, or the time is not finite.
    pub fn seek<'a>(&mut self, node: impl Into<NodeRef<'a>>, seconds: impl Into<f64>) -> Result<()> {
        let (node, seconds) =
            (self.clip_node(node.into(), "a clip; `restart` takes any node to a phase")?, seconds.into());
        check_range("the time", seconds, f64::NEG_INFINITY..=f64::INFINITY)?;
        self.note(|own| Some(Input::Seek(own.address(node)?, seconds)));
        self.change(|step| step.seek(node, seconds));
        Ok(())
    }

    /// Starts a node and all below it afresh, with no fade, at this fraction of a pass. On the [root](Self::root) of
    /// a new character, it keeps a crowd from marching in step.
    ///
    /// # Errors
    /// If there is no such node, or the phase is outside `0..=1`.
    pub fn restart<'a>(&mut self, node: impl Into<NodeRef<'a>>, phase: impl Into<f64>) -> Result<()> {
        let (node, phase) = (self.find(node.into())?, phase.into());
        let phase = check_range("the phase", phase, 0.0..=1.0).map(|()| phase as f32)?;
        self.note(|own| Some(Input::Restart(own.address(node)?, phase)));
        self.change(|step| {
            step.stop(node);
            step.set_note(node, Note::StartPhase, (phase != 0.0).then_some(phase.into()));
        });
        self.is_edited = true;
        Ok(())
    }

    fn job(&self, node: NodeRef) -> Result<(JobKey, &Arc<JobPrototype>)> {
        let node = self.find(node)?;
        let Kind::Job(job) = &self.tables()[node].kind else { return Err(self.tables().wrong_kind(node, "a job")) };
        Ok((node.job_key(), &job.prototype))
    }

    /// What a job keeps for this character: a [`Job`](crate::Job) itself, or a [`BatchJob`](crate::BatchJob)'s `State`.
    ///
    /// # Errors
    /// If there is no such node, or it is not a job that keeps this type.
    pub fn job_state<'a, T: 'static>(&self, node: impl Into<NodeRef<'a>>) -> Result<&T> {
        let (key, prototype) = self.job(node.into())?;
        self.logic.instance.jobs.get(key, prototype)
    }

    /// What a job keeps for this character, to change between steps.
    ///
    /// # Errors
    /// As for [`job_state`](Self::job_state).
    pub fn job_state_mut<'a, T: 'static>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<&mut T> {
        let (key, prototype) = self.job(node.into())?;
        self.logic.instance.jobs.get::<T>(key, prototype)?;
        let prototype = prototype.clone();
        self.recorder.note_change();
        Ok(self.logic.instance.jobs.get_mut(key, &prototype).expect("its type has just been checked"))
    }
}
