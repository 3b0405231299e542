//! Playing clips in slots, and asking after state machines.

use std::ffi::c_char;
use std::num::NonZeroU64;

use playgraph::{ClipSet, Ease, Fade, PlayId, PlayOptions};

use crate::crowd::PgCharacter;
use crate::growth::{MARK, check_start};
use crate::handles;
use crate::names::lasting_or_null;
use crate::packs::PgPack;
use crate::status::{Fault, Outcome, PG_STATUS_NULL, PgStatus, call};

/// How a fade goes: one of the `PG_EASE_` numbers.
pub type PgEase = u32;
/// At an even pace.
pub const PG_EASE_LINEAR: PgEase = 0;
/// Slowly at both ends.
pub const PG_EASE_SMOOTH: PgEase = 1;
/// It cuts, and lets the difference die away.
pub const PG_EASE_INERTIAL: PgEase = 2;

pub(crate) fn fade(seconds: f64, ease: PgEase) -> Outcome<Fade> {
    match ease {
        PG_EASE_LINEAR => Ok(Fade::new(seconds, Ease::Linear)),
        PG_EASE_SMOOTH => Ok(Fade::new(seconds, Ease::Smooth)),
        PG_EASE_INERTIAL => Ok(Fade::new(seconds, Ease::Inertial)),
        _ => Err(Fault::unknown("PgEase", ease)),
    }
}

/// None for a negative number, which stands for the default. NaN is left for the library to refuse.
pub(crate) fn given(number: f64) -> Option<f64> {
    (number >= 0.0 || number.is_nan()).then_some(number)
}

/// How one clip plays. Start from `pg_default_play_options`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgPlayOptions {
    /// A negative one plays it backward.
    pub speed: f64,
    /// Where it starts, or negative for its beginning.
    pub start_seconds: f64,
    /// In seconds, or negative for the slots' own fade.
    pub fade_in: f64,
    /// As for `fade_in`.
    pub fade_out: f64,
    /// From 0 to 1, or negative for the clip's own.
    pub weight: f32,
    /// For the fades that are given here.
    pub ease: PgEase,
    /// Where the clip is, or null for the character's graph.
    pub pack: PgPack,
    /// It goes round until it is stopped.
    pub looping: bool,
    /// It holds its last frame until it is stopped.
    pub hold: bool,
    /// Set by `pg_default_play_options`.
    pub mark: u32,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

impl PgPlayOptions {
    fn get(&self) -> Outcome<PlayOptions> {
        check_start("PgPlayOptions", "pg_default_play_options", self.mark, &self.reserved)?;
        fade(0.0, self.ease)?;
        let mut options = PlayOptions::new().speed(self.speed);
        if let Some(seconds) = given(self.start_seconds) {
            options = options.start_seconds(seconds);
        }
        if let Some(seconds) = given(self.fade_in) {
            options = options.fade_in(fade(seconds, self.ease)?);
        }
        if let Some(seconds) = given(self.fade_out) {
            options = options.fade_out(fade(seconds, self.ease)?);
        }
        if given(self.weight.into()).is_some() {
            options = options.weight(self.weight);
        }
        options = if self.looping { options.looping() } else { options };
        Ok(if self.hold { options.hold() } else { options })
    }
}

/// What is playing in a node of slots.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgPlaying {
    /// As `pg_play` gave it, or 0 if nothing is playing.
    pub play: u64,
    /// Where it is in its clip.
    pub seconds: f64,
    /// Null if nothing is playing.
    pub clip: *const c_char,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Where a state machine is.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgMachine {
    /// The passes that its state has made.
    pub progress: f64,
    /// Null if the machine is not running.
    pub state: *const c_char,
    /// How far the fade into that state has got, from 0 to 1. It is 1 with no fade.
    pub fade: f32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

pub(crate) fn play_number(play: Option<PlayId>) -> u64 {
    play.map_or(0, |play| NonZeroU64::from(play).get())
}

fn play_id(play: u64) -> Outcome<PlayId> {
    NonZeroU64::new(play).map(PlayId::from).ok_or_else(|| Fault::new(PG_STATUS_NULL, "`play` is 0"))
}

/// A clip plays once, with the slots' fades.
#[unsafe(no_mangle)]
pub extern "C" fn pg_default_play_options() -> PgPlayOptions {
    PgPlayOptions {
        speed: 1.0,
        start_seconds: -1.0,
        fade_in: -1.0,
        fade_out: -1.0,
        weight: -1.0,
        ease: PG_EASE_LINEAR,
        pack: PgPack { id: 0 },
        looping: false,
        hold: false,
        mark: MARK,
        reserved: [0; _],
    }
}

/// Plays a clip in a node of slots. `options` may be null, and so may `play`, which gets the number that its events have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_play(
    character: PgCharacter,
    slots: *const c_char,
    clip: *const c_char,
    options: *const PgPlayOptions,
    play: *mut u64,
) -> PgStatus {
    call(|| {
        let options = if options.is_null() { pg_default_play_options() } else { *input!(options) };
        let (slots, clip, play) = (text!(slots), text!(clip), optional_output!(play));
        let (pack, options) = (options.pack.id, options.get()?);
        let pack = (pack != 0).then(|| handles::get::<ClipSet>(pack)).transpose()?;
        let id = character.write(|character| match &pack {
            Some(pack) => Ok(character.play_with(slots, pack.get(clip)?, options)?),
            None => Ok(character.play_with(slots, clip, options)?),
        })?;
        if let Some(play) = play {
            play.write(play_number(Some(id)));
        }
        Ok(())
    })
}

/// Fades out what is playing in a node of slots. A negative time takes the play's own fade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_stop(character: PgCharacter, slots: *const c_char, fade_seconds: f64) -> PgStatus {
    call(|| {
        character.write(|character| match given(fade_seconds) {
            Some(seconds) => Ok(character.stop_with(text!(slots), seconds)?),
            None => Ok(character.stop(text!(slots))?),
        })
    })
}

/// Says what is playing in a node of slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_playing(character: PgCharacter, slots: *const c_char, playing: *mut PgPlaying) -> PgStatus {
    call(|| {
        character.read(|character| {
            let found = character.playing_in(text!(slots))?;
            output!(playing).write(PgPlaying {
                play: play_number(found.as_ref().map(|found| found.id)),
                seconds: found.as_ref().map_or(0.0, |found| found.seconds),
                clip: lasting_or_null(found.map(|found| found.clip.name())),
                reserved: [0; _],
            });
            Ok(())
        })
    })
}

/// Changes a play's speed.
#[unsafe(no_mangle)]
pub extern "C" fn pg_play_set_speed(character: PgCharacter, play: u64, speed: f64) -> PgStatus {
    call(|| character.write(|character| Ok(character.set_play_speed(play_id(play)?, speed)?)))
}

/// Changes a play's weight.
#[unsafe(no_mangle)]
pub extern "C" fn pg_play_set_weight(character: PgCharacter, play: u64, weight: f32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set_play_weight(play_id(play)?, weight)?)))
}

/// Moves a play's clock, with no events.
#[unsafe(no_mangle)]
pub extern "C" fn pg_play_seek(character: PgCharacter, play: u64, seconds: f64) -> PgStatus {
    call(|| character.write(|character| Ok(character.seek_play(play_id(play)?, seconds)?)))
}

/// Moves a play to the start of one of its clip's windows, as to a montage's section.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_play_jump(character: PgCharacter, play: u64, window: *const c_char) -> PgStatus {
    call(|| character.write(|character| Ok(character.jump_play(play_id(play)?, text!(window))?)))
}

/// Has a play go round one of its clip's windows or, with null, go on past it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_play_repeat(character: PgCharacter, play: u64, window: *const c_char) -> PgStatus {
    call(|| {
        character.write(|character| match optional_text!(window) {
            Some(window) => Ok(character.repeat_play(play_id(play)?, window)?),
            None => Ok(character.release_play(play_id(play)?)?),
        })
    })
}

/// Says where a state machine is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_machine(character: PgCharacter, name: *const c_char, machine: *mut PgMachine) -> PgStatus {
    call(|| {
        character.read(|character| {
            let found = character.machine(text!(name))?;
            output!(machine).write(PgMachine {
                progress: found.as_ref().map_or(0.0, |found| found.progress),
                fade: found.as_ref().and_then(|found| found.fade).unwrap_or(1.0),
                state: lasting_or_null(found.map(|found| found.state)),
                reserved: [0; _],
            });
            Ok(())
        })
    })
}

/// Sends a state machine to any of its states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_fade_to(
    character: PgCharacter,
    machine: *const c_char,
    state: *const c_char,
    seconds: f64,
    ease: PgEase,
) -> PgStatus {
    call(|| character.write(|character| Ok(character.fade_to(text!(machine), text!(state), fade(seconds, ease)?)?)))
}
