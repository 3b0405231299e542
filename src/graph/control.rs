//! Asking things of a character's nodes: plays, states, speeds and jobs.

use std::num::NonZeroU64;

use super::character::Character;
use super::record::Input;
use super::tree::NodeRef;
use crate::base::error::{Error, Result, check_range};
use crate::clip::Clip;
use crate::def::ClipRef;
use crate::job::JobKey;
use crate::node::clip::Playback;
use crate::node::slots::Slots;
use crate::node::step::{Command, Progress, Reports};
use crate::node::{Kind, Node, NodeKey};
use crate::play::event::PlayId;
use crate::play::fade::Fade;
use crate::play::play_options::PlayOptions;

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
    fn slots(&self, node: NodeRef) -> Result<(NodeKey, &Slots)> {
        let key = self.tree.key(node)?;
        match &self.tree.node(key).kind {
            Kind::Slots(slots) => Ok((key, slots)),
            _ => Err(self.tree.wrong_kind(key, "slots")),
        }
    }

    fn command(&mut self, key: NodeKey, command: Command) {
        self.note(|own| {
            Some(match (own.address(key)?, &command) {
                (slots, Command::Play { clip, options, .. }) => {
                    let known = own.clips().iter().find(|(_, known)| *known == clip).map(|(name, _)| name);
                    let (name, loaded) = (known.unwrap_or(clip.name()).to_owned(), Some(clip.clone()));
                    Input::Play { slots, clip: name, options: *options, loaded }
                }
                (slots, Command::Stop { fade }) => Input::Stop(slots, *fade),
                (machine, Command::Enter { state, fade }) => Input::FadeTo(machine, state.to_string(), *fade),
            })
        });
        self.commands.push((key, command));
        self.stir();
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
        let (key, slots) = self.slots(slots.into())?;
        let clip = clip.into().0.or_else(|name| self.clips().get(name))?;
        clip.check_fits(&self.rig)?;
        options.check()?;
        let id = PlayId(NonZeroU64::MIN.saturating_add(self.plays));
        self.command(key, Command::Play { id, slots: slots.name.clone(), clip: clip.clone(), options });
        self.plays += 1;
        Ok(id)
    }

    /// Starts the fade back to the slots' input now.
    ///
    /// # Errors
    /// If there are no such slots.
    pub fn stop<'a>(&mut self, slots: impl Into<NodeRef<'a>>) -> Result<()> {
        self.command(self.slots(slots.into())?.0, Command::Stop { fade: None });
        Ok(())
    }

    /// As [`stop`](Self::stop), with this fade in place of the play's.
    ///
    /// # Errors
    /// Also if the fade is out of range.
    pub fn stop_with<'a>(&mut self, slots: impl Into<NodeRef<'a>>, fade: impl Into<Fade>) -> Result<()> {
        let fade = fade.into();
        fade.check()?;
        self.command(self.slots(slots.into())?.0, Command::Stop { fade: Some(fade) });
        Ok(())
    }

    /// The play that, as of the last step, had not ended or was holding its last frame.
    ///
    /// # Errors
    /// If there are no such slots.
    pub fn playing_in<'a>(&self, slots: impl Into<NodeRef<'a>>) -> Result<Option<PlayStatus<'_>>> {
        let (key, slots) = self.slots(slots.into())?;
        Ok(slots.playing().map(|(id, playback)| PlayStatus {
            id,
            clip: &playback.clip,
            seconds: self.time_of(key, playback),
        }))
    }

    fn time_of(&self, key: NodeKey, playback: &Playback) -> f64 {
        playback.clock.time + playback.clock.velocity() * self.lag_of(key)
    }

    /// A machine's state and progress; None while it is inside a state that is not current, or disconnected.
    ///
    /// # Errors
    /// If there is no such machine.
    pub fn machine<'a>(&self, machine: impl Into<NodeRef<'a>>) -> Result<Option<MachineStatus<'_>>> {
        let (key, node) = self.machine_node(machine.into())?;
        let status = node.machine().zip(node.state()).map(|((switch, _), state)| match node.fresh {
            Some(phase) => MachineStatus { state, progress: phase.into(), fade: None },
            None => {
                let Progress { passes, passes_a_second, .. } = node.progress();
                MachineStatus { state, progress: passes + passes_a_second * self.calm.lag, fade: switch.fade_share() }
            }
        });
        Ok(status.filter(|_| self.tree.is_current(key)))
    }

    /// Whether a machine is running, and this is its current state.
    ///
    /// # Errors
    /// If there is no such machine or state.
    pub fn in_state<'a>(&self, machine: impl Into<NodeRef<'a>>, state: &str) -> Result<bool> {
        let (key, table) = self.machine_table(machine.into())?;
        Ok(self.tree.node(key).current_input() == Some(table.find_state(state)?) && self.tree.is_current(key))
    }

    /// Whether a window of this name has reported `Open`, and not yet `Close`.
    pub fn in_window(&self, name: &str) -> bool {
        let mut is_open = false;
        self.tree.root.walk(&mut |node| {
            is_open |= match &node.kind {
                Kind::Clip(playback) => playback.has_open(name),
                Kind::Slots(slots) => slots.plays().any(|(playback, _)| playback.has_open(name)),
                _ => false,
            };
        });
        is_open
    }

    /// The name and current state of every running machine, outer ones first.
    pub fn states(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut pending = smallvec::SmallVec::<[&Node; 32]>::from_slice(&[&self.tree.root]);
        let running = std::iter::from_fn(move || {
            let node = pending.pop()?;
            let inputs = node.current_input().map_or(0..node.inputs.len(), |current| current..current + 1);
            pending.extend(node.inputs[inputs].iter().rev());
            Some(node)
        });
        running.filter_map(|node| Some((&*node.machine()?.1.table.name, &**node.state()?)))
    }

    /// Fades a machine to any of its states, with no transition. Its current state starts afresh.
    /// [`Fade::NONE`] jumps.
    ///
    /// # Errors
    /// If there is no such machine or state, the machine is not running, or the fade is out of range.
    pub fn fade_to<'a>(&mut self, machine: impl Into<NodeRef<'a>>, state: &str, fade: impl Into<Fade>) -> Result<()> {
        let (fade, (key, table)) = (fade.into(), self.machine_table(machine.into())?);
        fade.check()?;
        let state = table.states[table.find_state(state)?].clone();
        if !self.tree.is_current(key) {
            return Err(Error::invalid(format!(
                "machine `{}` is not running: it is outside the current states",
                table.name
            )));
        }
        self.command(key, Command::Enter { state, fade });
        Ok(())
    }

    /// Pauses or resumes a node and all below it.
    ///
    /// # Errors
    /// If there is no such node.
    pub fn set_paused<'a>(&mut self, node: impl Into<NodeRef<'a>>, paused: bool) -> Result<()> {
        let key = self.tree.key(node.into())?;
        self.note(|own| Some(Input::SetPaused(own.address(key)?, paused)));
        self.tree.node_mut(key).paused = paused;
        self.stir();
        Ok(())
    }

    /// A clip node's time, in seconds.
    ///
    /// # Errors
    /// If there is no such node, or it is not a clip.
    pub fn clip_seconds<'a>(&self, node: impl Into<NodeRef<'a>>) -> Result<f64> {
        let key = self.tree.key(node.into())?;
        match &self.tree.node(key).kind {
            Kind::Clip(playback) => Ok(self.time_of(key, playback)),
            _ => Err(self.tree.wrong_kind(key, "a clip")),
        }
    }

    /// Moves a clip node's clock, with no events and no root motion. A loop wraps the time; other clips clamp it.
    ///
    /// # Errors
    /// If there is no such node, it is not a clip, or the time is not finite.
    pub fn seek<'a>(&mut self, node: impl Into<NodeRef<'a>>, seconds: impl Into<f64>) -> Result<()> {
        let (key, seconds) = (self.tree.key(node.into())?, seconds.into());
        check_range("the time", seconds, f64::NEG_INFINITY..=f64::INFINITY)?;
        if !matches!(self.tree.node(key).kind, Kind::Clip(_)) {
            return Err(self.tree.wrong_kind(key, "a clip; `restart` takes any node to a phase"));
        }
        self.note(|own| Some(Input::Seek(own.address(key)?, seconds)));
        self.end_calm();
        if let Kind::Clip(playback) = &mut self.tree.node_mut(key).kind {
            playback.seek(seconds);
        }
        self.stir();
        Ok(())
    }

    /// Starts a node and all below it afresh, with no fade, at this fraction of a pass. On the [root](Self::root) of
    /// a new character, it keeps a crowd from marching in step.
    ///
    /// # Errors
    /// If there is no such node, or the phase is outside `0..=1`.
    pub fn restart<'a>(&mut self, node: impl Into<NodeRef<'a>>, phase: impl Into<f64>) -> Result<()> {
        let (key, phase) = (self.tree.key(node.into())?, phase.into());
        let phase = check_range("the phase", phase, 0.0..=1.0).map(|()| phase as f32)?;
        self.note(|own| Some(Input::Restart(own.address(key)?, phase)));
        self.end_calm();
        let node = self.tree.node_mut(key);
        node.stop(&mut Reports { events: &mut self.events, seconds: 0.0 });
        node.fresh = Some(phase);
        self.stir();
        self.edited = true;
        Ok(())
    }

    fn job_key(&self, node: NodeRef) -> Result<JobKey> {
        let key = self.tree.key(node)?;
        match &self.tree.node(key).kind {
            Kind::Job(node) => Ok(node.job),
            _ => Err(self.tree.wrong_kind(key, "a job")),
        }
    }

    /// What a job keeps for this character: a [`Job`](crate::Job) itself, or a [`BatchJob`](crate::BatchJob)'s `State`.
    ///
    /// # Errors
    /// If there is no such node, or it is not a job that keeps this type.
    pub fn job_state<'a, T: 'static>(&self, node: impl Into<NodeRef<'a>>) -> Result<&T> {
        self.jobs.get(self.job_key(node.into())?)
    }

    /// The same, to change between steps.
    ///
    /// # Errors
    /// As for [`job_state`](Self::job_state).
    pub fn job_state_mut<'a, T: 'static>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<&mut T> {
        self.recorder.note_change();
        self.jobs.get_mut(self.job_key(node.into())?)
    }
}
