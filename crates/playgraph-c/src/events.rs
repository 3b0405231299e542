//! What the last step left for the game: events and root motion.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use playgraph::{Character, Event, EventKind, EventValue, RootMotion};

use crate::crowd::{PgCharacter, PgCrowd};
use crate::indices::nth;
use crate::math::PgVec3;
use crate::names::{lasting, lasting_or_null};
use crate::plays::play_number;
use crate::pointers::{enough, fill};
use crate::status::{Fault, Outcome, PgStatus, call};

/// The kinds of event. Later releases may add some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum PgEventKind {
    /// A clip has passed one of its events.
    Clip,
    /// A clip has entered one of its windows.
    Open,
    /// It has left one.
    Close,
    /// A machine has entered a state.
    Enter,
    /// It has left one.
    Exit,
    /// A play in a slot has reached its end.
    Finished,
    /// It was stopped or replaced before that.
    Interrupted,
    /// A logic node has sent it.
    Logic,
}

/// Something that happened in the last step.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgEvent {
    /// How far into the step it happened.
    pub seconds: f64,
    /// The play in a slot that it is from, or 0.
    pub play: u64,
    /// The event's, window's, state's or clip's.
    pub name: *const c_char,
    /// The name of the node that it is from, or null.
    pub node: *const c_char,
    /// The name of the clip that it is from, or null.
    pub clip: *const c_char,
    /// Whose it is.
    pub character: PgCharacter,
    /// Its place among that character's events.
    pub index: u32,
    /// What happened.
    pub kind: PgEventKind,
    /// How much of the pose its node had.
    pub weight: f32,
    /// Whether its node is fading out.
    pub is_outgoing: bool,
}

impl PgEvent {
    fn new(character: PgCharacter, index: u32, event: &Event) -> Self {
        let kind = match event.kind() {
            EventKind::Clip => PgEventKind::Clip,
            EventKind::Open => PgEventKind::Open,
            EventKind::Close => PgEventKind::Close,
            EventKind::Enter => PgEventKind::Enter,
            EventKind::Exit => PgEventKind::Exit,
            EventKind::Finished => PgEventKind::Finished,
            EventKind::Interrupted => PgEventKind::Interrupted,
            _ => PgEventKind::Logic,
        };
        Self {
            seconds: event.seconds(),
            play: play_number(event.play()),
            name: lasting(event.name()),
            node: lasting_or_null(event.node_name()),
            clip: lasting_or_null(event.clip().map(|clip| clip.name())),
            character,
            index,
            kind,
            weight: event.weight(),
            is_outgoing: event.is_outgoing(),
        }
    }
}

/// How far a step's clips would move their character. The library never moves it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgRootMotion {
    /// In the character's space as the step began.
    pub translation: PgVec3,
    /// About +Y, in radians.
    pub yaw: f32,
    /// The share of the pose that has root motion, from 0 to 1.
    pub weight: f32,
}

impl From<RootMotion> for PgRootMotion {
    fn from(motion: RootMotion) -> Self {
        Self { translation: motion.translation.into(), yaw: motion.yaw, weight: motion.weight }
    }
}

impl From<PgRootMotion> for RootMotion {
    fn from(PgRootMotion { translation, yaw, weight }: PgRootMotion) -> Self {
        let mut motion = Self::default();
        (motion.translation, motion.yaw, motion.weight) = (translation.into(), yaw, weight);
        motion
    }
}

fn write_events<'a>(
    characters: impl Iterator<Item = (PgCharacter, &'a Character)> + Clone,
    room: &mut [MaybeUninit<PgEvent>],
    count: &mut MaybeUninit<usize>,
) -> Outcome {
    let room = enough(room, *count.write(characters.clone().map(|(_, character)| character.events().len()).sum()))?;
    let events = characters.flat_map(|(handle, character)| {
        (0..).zip(character.events()).map(move |(index, event)| PgEvent::new(handle, index, event))
    });
    room.iter_mut().zip(events).for_each(|(place, event)| _ = place.write(event));
    Ok(())
}

/// Lists a character's events, in order of time. `count` is set even if there is too little room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_events(
    character: PgCharacter,
    events: *mut PgEvent,
    room: usize,
    count: *mut usize,
) -> PgStatus {
    call(|| character.read(|own| write_events([(character, own)].into_iter(), room!(events, room), output!(count))))
}

/// Lists every character's events, as `pg_events` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_events(
    crowd: PgCrowd,
    events: *mut PgEvent,
    room: usize,
    count: *mut usize,
) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            let characters = crowd.handles.iter().copied().zip(crowd.graph().characters());
            write_events(characters, room!(events, room), output!(count))
        })
    })
}

/// Reads a value of an event's data, until the next step. Text goes in `text`. A number, or a flag as 0 or 1, goes in
/// `number`, and `text` is then null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_event_value(
    character: PgCharacter,
    index: u32,
    key: *const c_char,
    number: *mut f64,
    text: *mut *const c_char,
) -> PgStatus {
    call(|| {
        character.read(|character| {
            let (event, key) = (nth("event", character.events(), index)?, text!(key));
            let (number, text) = (output!(number), output!(text));
            let found = match event.data().get(key) {
                Some(&EventValue::Number(number)) => (number, None),
                Some(&EventValue::Flag(flag)) => (f64::from(u8::from(flag)), None),
                Some(EventValue::Text(text)) => (0.0, Some(text.as_str())),
                _ => return Err(Fault::new(PgStatus::NotFound, format!("event `{}` has no `{key}`", event.name()))),
            };
            number.write(found.0);
            text.write(lasting_or_null(found.1));
            Ok(())
        })
    })
}

/// Gives a character's root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_root_motion(character: PgCharacter, motion: *mut PgRootMotion) -> PgStatus {
    call(|| character.read(|character| Ok(output!(motion).write(character.root_motion().into()))).map(drop))
}

/// Gives every character's root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_root_motions(crowd: PgCrowd, motions: *mut PgRootMotion, room: usize) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            fill(room!(motions, room), crowd.graph().characters().iter().map(|one| one.root_motion().into()))
        })
    })
}
