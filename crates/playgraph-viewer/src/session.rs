//! The running character, and its recent past.

use std::collections::{BTreeMap, VecDeque};

use playgraph::glam::{DVec3, Quat, Vec3};
use playgraph::{Character, Event, GraphDef, Result};

use crate::input::Input;

pub const STEP_SECONDS: f64 = 1.0 / 60.0;
/// Twenty seconds.
pub const KEPT_STEPS: usize = 1200;
/// After a stall the clock drops time, so that catching up cannot cause the next one.
const MOST_SECONDS_A_FRAME: f64 = 0.25;

/// Everything about the character after one step.
#[derive(Clone)]
pub struct Moment {
    pub character: Character,
    pub step: u64,
    /// The root motion so far.
    pub position: DVec3,
    pub yaw: f64,
    /// What each number was last set to. The character knows only how far a damped one has got.
    pub goals: BTreeMap<String, f32>,
    /// Each running machine with its state.
    pub states: Vec<(String, String)>,
    pub events: Vec<Event>,
    /// The labels of the inputs given since the step.
    pub inputs: Vec<String>,
    /// How many reloads came before it.
    pub version: u32,
}

impl Moment {
    fn first(def: &GraphDef, version: u32) -> Result<Self> {
        let (character, goals) = (Character::new(def), BTreeMap::new());
        let (states, events, inputs) = Default::default();
        let mut first =
            Self { character, step: 0, position: DVec3::ZERO, yaw: 0.0, goals, states, events, inputs, version };
        first.advance(0.0).map(|()| first)
    }

    fn advance(&mut self, seconds: f64) -> Result<()> {
        self.character.step(seconds)?;
        self.character.root_motion().apply_f64(&mut self.position, &mut self.yaw);
        self.states = self.character.states().map(|(machine, state)| (machine.into(), state.into())).collect();
        self.events.extend_from_slice(self.character.events());
        Ok(())
    }

    pub fn number(&self, name: &str) -> f32 {
        self.goals.get(name).copied().or_else(|| self.character.get(name).ok()).unwrap_or_default()
    }
}

/// Directions in the world that parameters are held to. The character is given them in its own frame, before each step.
#[derive(Clone, Debug, PartialEq)]
pub struct Stick(pub Vec<(String, Vec3)>);

/// Playing from a rewound moment replays what was recorded. An input or a reload there starts a new future.
pub struct Session {
    def: GraphDef,
    version: u32,
    /// Never empty.
    moments: VecDeque<Moment>,
    cursor: usize,
    owed_seconds: f64,
    pub is_paused: bool,
    pub speed: f64,
    pub stick: Option<Stick>,
}

impl Session {
    pub fn new(def: &GraphDef) -> Result<Self> {
        let moments = [Moment::first(def, 0)?].into();
        Ok(Self {
            def: def.clone(),
            version: 0,
            moments,
            cursor: 0,
            owed_seconds: 0.0,
            is_paused: false,
            speed: 1.0,
            stick: None,
        })
    }

    pub fn def(&self) -> &GraphDef {
        &self.def
    }

    pub fn moments(&self) -> &VecDeque<Moment> {
        &self.moments
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn now(&self) -> &Moment {
        &self.moments[self.cursor]
    }

    pub fn is_rewound(&self) -> bool {
        self.cursor + 1 < self.moments.len()
    }

    /// Lets real time pass, and returns how much of the character's did.
    pub fn tick(&mut self, real_seconds: f64) -> Result<f64> {
        if self.is_paused {
            return Ok(0.0);
        }
        self.owed_seconds += real_seconds.min(MOST_SECONDS_A_FRAME) * self.speed;
        // Rounding gives a 60 Hz display one step a frame, in spite of its jitter.
        let steps = (self.owed_seconds / STEP_SECONDS).round().max(0.0);
        self.owed_seconds -= steps * STEP_SECONDS;
        (0..steps as usize).try_for_each(|_| self.step()).map(|()| steps * STEP_SECONDS)
    }

    pub fn step(&mut self) -> Result<()> {
        if !self.is_rewound() {
            let mut next = Moment { events: Vec::new(), inputs: Vec::new(), ..self.now().clone() };
            next.step += 1;
            for (name, direction) in self.stick.iter().flat_map(|stick| &stick.0) {
                next.character.set(name.as_str(), Quat::from_rotation_y(-next.yaw as f32) * *direction)?;
            }
            next.advance(STEP_SECONDS)?;
            self.moments.push_back(next);
        }
        if self.moments.len() > KEPT_STEPS {
            self.moments.pop_front();
        } else {
            self.cursor += 1;
        }
        Ok(())
    }

    /// Pauses at the kept step that is nearest to this one.
    pub fn seek(&mut self, step: u64) {
        self.cursor = (step.saturating_sub(self.moments[0].step) as usize).min(self.moments.len() - 1);
        self.is_paused = true;
    }

    pub fn restart(&mut self) -> Result<()> {
        (self.moments, self.cursor) = ([Moment::first(&self.def, self.version)?].into(), 0);
        Ok(())
    }

    pub fn give(&mut self, input: &Input) -> Result<()> {
        let mut now = self.up_to_date()?;
        input.give(&mut now.character)?;
        if let Input::Number(name, value) = input {
            now.goals.insert(name.clone(), *value);
        }
        now.inputs.extend(input.label());
        self.branch(now);
        Ok(())
    }

    /// Holds the stick somewhere else, which starts a new future. Letting go leaves its parameters at zero.
    pub fn steer(&mut self, stick: Option<Stick>) -> Result<()> {
        let held = std::mem::replace(&mut self.stick, stick).into_iter().flat_map(|stick| stick.0);
        let mut now = self.up_to_date()?;
        // A reload may have taken a parameter away.
        held.for_each(|(name, _)| drop(now.character.set(name.as_str(), Vec3::ZERO)));
        self.branch(now);
        Ok(())
    }

    pub fn reload(&mut self, def: &GraphDef) -> Result<()> {
        let old = std::mem::replace(&mut self.def, def.clone());
        self.version += 1;
        self.stick = None;
        let now = self.up_to_date().inspect_err(|_| (self.def, self.version) = (old.clone(), self.version - 1))?;
        self.branch(now);
        // The new meshes cannot show another rig's poses.
        if !(old.rig().accepts(def.rig()) && def.rig().accepts(old.rig())) {
            self.moments.drain(..self.cursor);
            self.cursor = 0;
        }
        Ok(())
    }

    /// The present moment, on the newest graph.
    pub fn up_to_date(&self) -> Result<Moment> {
        let mut now = self.now().clone();
        if now.version != self.version {
            now.character.reload(&self.def);
            now.version = self.version;
            now.goals.retain(|name, goal| now.character.set(name.as_str(), *goal).is_ok());
            now.advance(0.0)?;
        }
        Ok(now)
    }

    fn branch(&mut self, now: Moment) {
        self.moments.truncate(self.cursor);
        self.moments.push_back(now);
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub const HERO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/hero.ron");

    pub fn hero() -> Session {
        Session::new(&GraphDef::load(HERO).unwrap()).unwrap()
    }

    pub fn run(session: &mut Session, steps: usize) {
        (0..steps).for_each(|_| session.step().unwrap());
    }

    fn body(session: &Session) -> &str {
        session.now().character.machine("body").unwrap().unwrap().state
    }

    fn variant(extra: &str) -> GraphDef {
        let text = format!(r#"Graph(include: ["hero.ron"], {extra})"#);
        playgraph::Loader::new().load_str(&text, HERO.replace("hero.ron", "variant.ron")).unwrap()
    }

    #[test]
    fn real_time_becomes_whole_steps_at_the_chosen_speed() {
        let mut session = hero();
        session.speed = 0.5;
        (0..100).for_each(|_| drop(session.tick(0.01)));
        assert_eq!(session.now().step, 30);
        session.is_paused = true;
        assert_eq!((session.tick(1.0).unwrap(), session.now().step), (0.0, 30));
    }

    #[test]
    fn a_rewind_replays_until_an_input_starts_a_new_future() {
        let mut session = hero();
        run(&mut session, 10);
        session.give(&Input::Fire("roll".into())).unwrap();
        run(&mut session, 20);
        let rolled = session.now().position;
        session.seek(5);
        assert_eq!((body(&session), session.now().position, session.is_paused), ("move", DVec3::ZERO, true));
        run(&mut session, 25);
        assert!(rolled.z > 0.1 && session.now().position == rolled && !session.is_rewound());

        session.seek(5);
        assert!(session.give(&Input::Fire("fly".into())).is_err());
        assert_eq!(session.moments().len(), 31, "a refused input keeps the future");
        session.give(&Input::Fire("jump".into())).unwrap();
        run(&mut session, 10);
        assert_eq!((body(&session), session.moments().len()), ("jump", 16));
    }

    #[test]
    fn the_stick_takes_a_character_its_way_in_the_world_until_it_is_let_go() {
        let mut session = Session::new(&GraphDef::load(HERO.replace("hero", "matching")).unwrap()).unwrap();
        session.steer(Some(Stick(vec![("velocity".into(), Vec3::new(-1.5, 0.0, 0.0))]))).unwrap();
        run(&mut session, 120);
        let turned = session.now().position;
        run(&mut session, 60);
        assert!((session.now().position - turned).distance(DVec3::new(-1.5, 0.0, 0.0)) < 0.05);
        session.steer(None).unwrap();
        run(&mut session, 120);
        let stopped = session.now().position;
        run(&mut session, 60);
        assert!(session.now().position.distance(stopped) < 0.01);
    }

    #[test]
    fn only_the_newest_steps_are_kept() {
        let mut session = hero();
        run(&mut session, KEPT_STEPS + 9);
        assert_eq!((session.now().step, session.moments().len()), (KEPT_STEPS as u64 + 9, KEPT_STEPS));
        session.seek(0);
        assert_eq!(session.now().step, 10);
    }

    #[test]
    fn a_future_that_starts_before_a_reload_runs_the_new_graph() {
        let mut session = hero();
        session.give(&Input::Number("speed".into(), 2.0)).unwrap();
        run(&mut session, 10);
        session.reload(&variant(r#"params: { "tired": Bool(false) }"#)).unwrap();
        session.seek(3);
        assert!(session.now().character.get::<bool>("tired").is_err());
        session.give(&Input::Flag("tired".into(), true)).unwrap();
        assert_eq!((session.now().character.get::<bool>("tired").unwrap(), session.now().number("speed")), (true, 2.0));
    }

    #[test]
    fn another_rig_drops_the_past() {
        let mut session = hero();
        run(&mut session, 10);
        session.reload(&variant("scale: 2")).unwrap();
        assert_eq!((session.moments().len(), session.now().step), (1, 10));
    }
}
