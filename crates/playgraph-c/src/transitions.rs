//! Live edits to a state machine's transitions.

use std::ffi::c_char;
use std::ptr::null;

use playgraph::{Fade, Interrupt, Transition};

use crate::crowd::PgCharacter;
use crate::edits::find;
use crate::growth::{MARK, check_start};
use crate::plays::{PG_EASE_LINEAR, PgEase, fade, given};
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PgStatus, call};

/// How the library, like a graph file, spells any state.
const ANY_STATE: &str = "*";

/// Whose transitions may interrupt a fade: one of the `PG_INTERRUPT_` numbers.
pub type PgInterrupt = u32;
/// The target state's.
pub const PG_INTERRUPT_TARGET: PgInterrupt = 0;
/// No state's own.
pub const PG_INTERRUPT_NEVER: PgInterrupt = 1;
/// The source state's, if they come before this one.
pub const PG_INTERRUPT_SOURCE: PgInterrupt = 2;
/// Both states', and the source's are tried first.
pub const PG_INTERRUPT_SOURCE_THEN_TARGET: PgInterrupt = 3;
/// Both states', and the target's are tried first.
pub const PG_INTERRUPT_TARGET_THEN_SOURCE: PgInterrupt = 4;

/// A transition to add. Start from `pg_default_transition`. It is taken once all its conditions hold.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgTransition {
    /// A state, or null for any.
    pub from: *const c_char,
    /// With a null `from`, the states that it is not taken from.
    pub except: *const *const c_char,
    /// How many of those there are.
    pub except_count: usize,
    /// A state.
    pub to: *const c_char,
    /// An expression, or null.
    pub when: *const c_char,
    /// A window that has to be open, or null.
    pub in_window: *const c_char,
    /// An expression for the length of its fade, or null for `fade_seconds`.
    pub fade_by: *const c_char,
    /// An expression for the phase that the new state starts at, or null.
    pub start_phase: *const c_char,
    /// The passes that the state has to have made, or negative.
    pub after_passes: f64,
    /// The passes that the state may not yet have made, or negative.
    pub before_passes: f64,
    /// The phase that the state has to be arriving at, or negative.
    pub at_phase: f64,
    /// The length of its fade.
    pub fade_seconds: f64,
    /// How it fades.
    pub ease: PgEase,
    /// What may interrupt the fade.
    pub interrupt: PgInterrupt,
    /// The new state starts at the old one's phase.
    pub sync: bool,
    /// The new state starts at the frame that best fits the pose.
    pub match_pose: bool,
    /// It is taken even if its target is the current state, which then starts afresh.
    pub restart: bool,
    /// Set by `pg_default_transition`.
    pub mark: u32,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

impl PgTransition {
    /// A transition between its states, with no condition yet.
    unsafe fn route(&self) -> Outcome<Transition> {
        let &Self { from, except, except_count, to, .. } = self;
        let except = list!(except, except_count).iter().map(|&except| Ok(text!(except)));
        let (except, to) = (except.collect::<Outcome<Vec<_>>>()?, text!(to));
        match (optional_text!(from).filter(|&from| from != ANY_STATE), except.is_empty()) {
            (None, true) => Ok(Transition::from_any(to)),
            (None, false) => Ok(Transition::from_any_except(except, to)),
            (Some(from), true) => Ok(Transition::new(from, to)),
            (Some(_), false) => Err(Fault::new(PG_STATUS_INVALID, "`except` needs a null `from`")),
        }
    }

    unsafe fn get(&self) -> Outcome<Transition> {
        check_start("PgTransition", "pg_default_transition", self.mark, &self.reserved)?;
        let &Self { when, in_window, fade_by, start_phase, .. } = self;
        let mut made = self.route()?.fade(fade(self.fade_seconds, self.ease)?).interrupt(interrupt(self.interrupt)?);
        made = optional_text!(when).into_iter().fold(made, Transition::when);
        made = optional_text!(in_window).into_iter().fold(made, Transition::in_window);
        made = optional_text!(fade_by).into_iter().fold(made, Transition::fade_by);
        made = optional_text!(start_phase).into_iter().fold(made, Transition::start_phase);
        made = given(self.after_passes).into_iter().fold(made, Transition::after_passes);
        made = given(self.before_passes).into_iter().fold(made, Transition::before_passes);
        made = given(self.at_phase).into_iter().fold(made, Transition::at_phase);
        made = if self.sync { made.sync() } else { made };
        made = if self.match_pose { made.match_pose() } else { made };
        Ok(if self.restart { made.restart() } else { made })
    }
}

fn interrupt(number: PgInterrupt) -> Outcome<Interrupt> {
    match number {
        PG_INTERRUPT_TARGET => Ok(Interrupt::Target),
        PG_INTERRUPT_NEVER => Ok(Interrupt::Never),
        PG_INTERRUPT_SOURCE => Ok(Interrupt::Source),
        PG_INTERRUPT_SOURCE_THEN_TARGET => Ok(Interrupt::SourceThenTarget),
        PG_INTERRUPT_TARGET_THEN_SOURCE => Ok(Interrupt::TargetThenSource),
        _ => Err(Fault::unknown("PgInterrupt", number)),
    }
}

/// From any state, with no condition yet, and a graph file's default fade.
#[unsafe(no_mangle)]
pub extern "C" fn pg_default_transition() -> PgTransition {
    PgTransition {
        from: null(),
        except: null(),
        except_count: 0,
        to: null(),
        when: null(),
        in_window: null(),
        fade_by: null(),
        start_phase: null(),
        after_passes: -1.0,
        before_passes: -1.0,
        at_phase: -1.0,
        fade_seconds: Fade::default().seconds(),
        ease: PG_EASE_LINEAR,
        interrupt: PG_INTERRUPT_TARGET,
        sync: false,
        match_pose: false,
        restart: false,
        mark: MARK,
        reserved: [0; _],
    }
}

/// Adds a transition to a machine, after those that it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_transition(
    character: PgCharacter,
    machine: *const c_char,
    transition: *const PgTransition,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.add_transition(find(own, machine)?, input!(transition).get()?)?)))
}

/// Removes a machine's transitions from one state to another. With a null `from`, it removes those from any state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_remove_transitions(
    character: PgCharacter,
    machine: *const c_char,
    from: *const c_char,
    to: *const c_char,
) -> PgStatus {
    call(|| {
        let from = optional_text!(from).unwrap_or(ANY_STATE);
        character.write(|own| Ok(own.remove_transitions(find(own, machine)?, from, text!(to))?))
    })
}
