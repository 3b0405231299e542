//! Changing one play, by the id that asking for it returned.

use super::{Character, Input};
use crate::base::error::Result;
use crate::node::PlayEdit;
use crate::play::event::PlayId;

impl Character {
    pub(crate) fn edit_play(&mut self, play: PlayId, edit: PlayEdit<&str>) -> Result<()> {
        let checked = self.logic.instance.check_play_edit(play, edit)?;
        self.note(|_| Some(Input::EditPlay(play.0, edit.with(|name| Ok((*name).to_owned())).ok()?)));
        self.change(|step| step.edit_play(play, checked));
        Ok(())
    }

    /// Moves a play's clock, with no events and no root motion. One that has begun to fade back goes on doing so.
    ///
    /// # Errors
    /// If the time is negative or not finite. One of kind [`NotFound`](crate::ErrorKind::NotFound) if the play is over.
    pub fn seek_play(&mut self, play: PlayId, seconds: impl Into<f64>) -> Result<()> {
        self.edit_play(play, PlayEdit::Seek(seconds.into()))
    }

    /// Sets a play's own speed, and leaves the slots' input and fades at theirs.
    ///
    /// # Errors
    /// If the speed is out of range, or the play is over.
    pub fn set_play_speed(&mut self, play: PlayId, speed: impl Into<f64>) -> Result<()> {
        self.edit_play(play, PlayEdit::Speed(speed.into()))
    }

    /// Sets how much of its share a play takes, from 0 to 1, unless it is fading out.
    ///
    /// # Errors
    /// If the weight is out of range, or the play is over.
    pub fn set_play_weight(&mut self, play: PlayId, weight: f32) -> Result<()> {
        self.edit_play(play, PlayEdit::Weight(weight))
    }

    /// Takes a play to the start of a section, which is one of its clip's windows. The events at that time fire.
    ///
    /// # Errors
    /// If the clip has no such window, or the play is over.
    pub fn jump_play(&mut self, play: PlayId, section: &str) -> Result<()> {
        self.edit_play(play, PlayEdit::Jump(section))
    }

    /// Has a play go round a section once it gets there, in place of any that its clip [names](crate::ClipSettings::repeat).
    ///
    /// # Errors
    /// As for [`jump_play`](Self::jump_play).
    pub fn repeat_play(&mut self, play: PlayId, section: &str) -> Result<()> {
        self.edit_play(play, PlayEdit::Repeat(Some(section)))
    }

    /// Lets a play finish the section that it repeats, and go on to its end.
    ///
    /// # Errors
    /// If the play is over.
    pub fn release_play(&mut self, play: PlayId) -> Result<()> {
        self.edit_play(play, PlayEdit::Repeat(None))
    }
}
