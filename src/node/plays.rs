//! One play in some slots: what it keeps, the host's changes to it, and repeating one of its sections.

use serde::{Deserialize, Serialize};

use super::{Command, Flags, Instance, RecordId, Step, state_of};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::error::{Error, ErrorKind, Result, check_range};
use crate::base::limits;
use crate::clip::{Clip, Window};
use crate::play::clock::{Clock, Mode};
use crate::play::event::{EventKind, PlayId};
use crate::play::fade::Fade;
use crate::play::playback::Playback;

/// What a play's record holds besides its playback.
#[derive(Clone, Debug)]
pub(crate) struct Play {
    pub id: PlayId,
    pub clip: Clip,
    pub(super) speed: f64,
    /// The index of the window that it repeats.
    pub(super) section: Option<u8>,
    pub(super) fade_out: Fade,
    /// Whether it fades back by itself.
    pub(super) returns: bool,
    /// Its one report, once made.
    pub(super) ending: Option<EventKind>,
}

impl Play {
    /// One for [`code`](Self::code) to read into.
    pub(super) fn blank(clip: Clip) -> Self {
        Self { id: PlayId::FIRST, clip, speed: 1.0, section: None, fade_out: Fade::NONE, returns: false, ending: None }
    }

    /// All but its clip, with its playback.
    pub(super) fn code(self, playback: Playback, coder: &mut impl Coder) -> (Self, Playback) {
        let [loops, returns, repeats] =
            coder.flags([playback.clock.mode == Mode::Loop, self.returns, self.section.is_some()]);
        let endings = [None, Some(EventKind::Finished), Some(EventKind::Interrupted)];
        let play = Self {
            id: self.id.code(coder),
            speed: coder.number("a play's speed", self.speed, -limits::SPEED..=limits::SPEED),
            fade_out: self.fade_out.code(coder),
            ending: coder.choice("a play's ending", self.ending, &endings),
            section: repeats.then(|| coder.raw([self.section.unwrap_or(0)])[0]),
            returns,
            clip: self.clip,
        };
        let playback = playback.code(&play.clip, if loops { Mode::Loop } else { Mode::Once }, coder);
        (play, playback)
    }

    pub(super) fn add_to(&self, sum: &mut Checksum) {
        let Self { id, clip, speed, section, fade_out, returns, ending } = self;
        section.iter().for_each(|&section| sum.word(section));
        sum.word(id.0.get());
        sum.text(clip.name());
        sum.numbers(&[*speed]);
        fade_out.add_to(sum);
        sum.bytes(&[(*returns).into(), ending.map_or(0, |ending| ending as u8 + 1)]);
    }

    /// Whether the host can still change it by this id.
    fn answers_to(&self, id: PlayId) -> bool {
        self.id == id && self.ending != Some(EventKind::Interrupted)
    }

    /// The section that it will go round again, unless it is already past that.
    pub(super) fn repeated(&self, clock: &Clock) -> Option<&Window> {
        let window = self.clip.marks().windows.get(usize::from(self.section?))?;
        let is_ahead = if clock.backward { clock.time >= window.from } else { clock.time <= window.to };
        (is_ahead && clock.mode == Mode::Once && !window.spans_seam()).then_some(window)
    }
}

/// What the host asks of one play. `S` names a section. The names here are those of a recording's file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PlayEdit<S> {
    Seek(f64),
    Speed(f64),
    Weight(f32),
    Jump(S),
    Repeat(Option<S>),
}

impl<S> PlayEdit<S> {
    /// With its section named in another way.
    pub fn with<'a, T>(&'a self, rename: impl Fn(&'a S) -> Result<T>) -> Result<PlayEdit<T>> {
        Ok(match self {
            &Self::Seek(seconds) => PlayEdit::Seek(seconds),
            &Self::Speed(speed) => PlayEdit::Speed(speed),
            &Self::Weight(weight) => PlayEdit::Weight(weight),
            Self::Jump(section) => PlayEdit::Jump(rename(section)?),
            Self::Repeat(section) => PlayEdit::Repeat(section.as_ref().map(rename).transpose()?),
        })
    }
}

impl Instance {
    /// Checks an edit, and finds its section among the windows of the play's clip.
    pub fn check_play_edit(&self, id: PlayId, edit: PlayEdit<&str>) -> Result<PlayEdit<u8>> {
        match edit {
            PlayEdit::Seek(seconds) => check_range("the time", seconds, 0.0..=f64::INFINITY)?,
            PlayEdit::Speed(speed) => check_range("the play's speed", speed, -limits::SPEED..=limits::SPEED)?,
            PlayEdit::Weight(weight) => check_range("the play's weight", weight.into(), 0.0..=1.0)?,
            PlayEdit::Jump(_) | PlayEdit::Repeat(_) => {}
        }
        let asked = self.commands.iter().find_map(|(_, command)| match command {
            Command::Play { id: own, clip, .. } if *own == id => Some(clip),
            _ => None,
        });
        let playing = self.run.plays.iter().find(|(_, play)| play.answers_to(id));
        let clip = asked.or(playing.map(|(_, play)| &play.clip));
        let clip = clip.ok_or_else(|| Error::new(ErrorKind::NotFound, "the play is over"))?;
        edit.with(|name| clip.marks().section(name))
    }
}

/// Where a section begins, for a play that goes this way.
fn entrance(clip: &Clip, section: u8, backward: bool) -> f64 {
    let window = &clip.marks().windows[usize::from(section)];
    if backward { window.to } else { window.from }
}

impl Step<'_> {
    /// Makes an edit, to the one play whose clip it was checked against. Forged saved state can give two the same id.
    pub fn edit_play(&mut self, id: PlayId, edit: PlayEdit<u8>) {
        let asked = self.commands.iter_mut().find_map(|(_, command)| match command {
            Command::Play { id: own, clip, options } if *own == id => Some((clip, options)),
            _ => None,
        });
        if let Some((clip, options)) = asked {
            match edit {
                PlayEdit::Seek(seconds) => options.start_seconds = Some(seconds),
                PlayEdit::Speed(speed) => options.speed = speed,
                PlayEdit::Weight(weight) => options.weight = Some(weight),
                PlayEdit::Jump(section) => options.start_seconds = Some(entrance(clip, section, options.speed < 0.0)),
                PlayEdit::Repeat(section) => options.section = section,
            }
            return;
        }
        let Some((record, play)) = self.run.plays.iter_mut().find(|(_, play)| play.answers_to(id)) else { return };
        let record = &mut self.run.records[record.0 as usize];
        let playback = state_of!(&mut record.state, Clip);
        match edit {
            PlayEdit::Seek(seconds) => playback.seek(&play.clip, seconds),
            PlayEdit::Speed(speed) => play.speed = speed,
            PlayEdit::Weight(weight) if record.flags.has(Flags::INCOMING) => record.weight = weight.into(),
            PlayEdit::Weight(_) => {}
            PlayEdit::Jump(section) => {
                playback.jump(&play.clip, entrance(&play.clip, section, playback.clock.backward))
            }
            PlayEdit::Repeat(section) => play.section = section,
        }
    }

    /// Takes a play that has reached the end of the section that it repeats back to the start of that.
    pub(super) fn go_round(&mut self, place: usize) {
        let (RecordId(record), play) = &self.run.plays[place];
        let playback = state_of!(&mut self.run.records[*record as usize].state, Clip);
        let Some(&Window { from, to, .. }) = play.repeated(&playback.clock) else { return };
        let (start, end) = if playback.clock.backward { (to, from) } else { (from, to) };
        if playback.clock.time == end {
            playback.jump(&play.clip, start);
            self.needs_instant = true;
        }
    }
}
