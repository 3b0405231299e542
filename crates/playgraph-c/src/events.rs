//! What the last step left for the game: events and root motion.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use playgraph::{Character, Event, EventKind, EventValue};

use crate::crowd::{PgCharacter, PgCrowd};
use crate::indices::nth;
use crate::math::PgRootMotion;
use crate::names::{lasting, lasting_or_null};
use crate::plays::play_number;
use crate::pointers::{enough, fill};
use crate::status::{Fault, Outcome, PG_STATUS_NOT_FOUND, PgStatus, call};
use crate::wording::known;

/// A kind of event: one of the `PG_EVENT_` numbers. Pass over one that you do not know.
pub type PgEventKind = u32;
/// A clip has passed one of its events.
pub const PG_EVENT_CLIP: PgEventKind = 0;
/// A clip has entered one of its windows.
pub const PG_EVENT_OPEN: PgEventKind = 1;
/// A clip has left one of its windows.
pub const PG_EVENT_CLOSE: PgEventKind = 2;
/// A machine has entered a state.
pub const PG_EVENT_ENTER: PgEventKind = 3;
/// A machine has left a state.
pub const PG_EVENT_EXIT: PgEventKind = 4;
/// A clip that plays once has reached its end, in a slot or anywhere else in the graph.
pub const PG_EVENT_FINISHED: PgEventKind = 5;
/// A play in a slot was stopped or replaced before its end.
pub const PG_EVENT_INTERRUPTED: PgEventKind = 6;
/// A logic node has sent it.
pub const PG_EVENT_LOGIC: PgEventKind = 7;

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
    /// Room for later fields.
    pub reserved: [u64; 2],
}

impl PgEvent {
    fn new(character: PgCharacter, index: u32, event: &Event) -> Self {
        let kind = match event.kind() {
            EventKind::Clip => PG_EVENT_CLIP,
            EventKind::Open => PG_EVENT_OPEN,
            EventKind::Close => PG_EVENT_CLOSE,
            EventKind::Enter => PG_EVENT_ENTER,
            EventKind::Exit => PG_EVENT_EXIT,
            EventKind::Finished => PG_EVENT_FINISHED,
            EventKind::Interrupted => PG_EVENT_INTERRUPTED,
            _ => PG_EVENT_LOGIC,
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
            reserved: [0; _],
        }
    }
}

/// The type of a value in an event's data: one of the `PG_VALUE_` numbers.
pub type PgValueType = u32;
/// A number.
pub const PG_VALUE_NUMBER: PgValueType = 0;
/// True or false.
pub const PG_VALUE_FLAG: PgValueType = 1;
/// Text.
pub const PG_VALUE_TEXT: PgValueType = 2;

/// A value in an event's data.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgValue {
    /// A number, a flag as 0 or 1, or 0 for text.
    pub number: f64,
    /// Null unless it is text.
    pub text: *const c_char,
    /// Which it is.
    pub r#type: PgValueType,
    /// Room for later fields.
    pub reserved: [u64; 4],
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

/// Lists every character's events, as `pg_events` does. After `pg_step`, it leaves out those that it listed before that.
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
            let characters = characters.filter(|(handle, _)| crowd.unread_events.has(handle.id));
            write_events(characters, room!(events, room), output!(count))?;
            crowd.unread_events.note_read();
            Ok(())
        })
    })
}

/// Reads a value of the data that a graph file gives an event. `character` and `index` are the `PgEvent`'s, and are good
/// until that character is next stepped, reloaded or given saved state. A key that it lacks is `PG_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_event_value(
    character: PgCharacter,
    index: u32,
    key: *const c_char,
    value: *mut PgValue,
) -> PgStatus {
    call(|| {
        character.read(|character| {
            let (event, key) = (nth("event", character.events(), index)?, text!(key));
            let (r#type, number, text) = match event.data().get(key) {
                Some(&EventValue::Number(number)) => (PG_VALUE_NUMBER, number, None),
                Some(&EventValue::Flag(flag)) => (PG_VALUE_FLAG, f64::from(u8::from(flag)), None),
                Some(EventValue::Text(text)) => (PG_VALUE_TEXT, 0.0, Some(text.as_str())),
                _ => {
                    let keys = known(event.data().iter().map(|(key, _)| key));
                    let message = format!("event `{}` has no value `{key}`; {keys}", event.name());
                    return Err(Fault::new(PG_STATUS_NOT_FOUND, message));
                }
            };
            output!(value).write(PgValue { number, text: lasting_or_null(text), r#type, reserved: [0; _] });
            Ok(())
        })
    })
}

/// Gives a character's root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_root_motion(character: PgCharacter, motion: *mut PgRootMotion) -> PgStatus {
    call(|| character.read(|character| Ok(output!(motion).write(character.root_motion().into()))).map(drop))
}

/// Gives every character's root motion. After `pg_step`, it gives zeros for a motion that it gave before that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_root_motions(crowd: PgCrowd, motions: *mut PgRootMotion, room: usize) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            let motion = |(handle, character): (&PgCharacter, &Character)| match crowd.unread_motions.has(handle.id) {
                true => character.root_motion().into(),
                false => PgRootMotion::default(),
            };
            fill(room!(motions, room), crowd.handles.iter().zip(crowd.graph().characters()).map(motion))?;
            crowd.unread_motions.note_read();
            Ok(())
        })
    })
}
