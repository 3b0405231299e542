//! The character that runs in the viewer. Every input is recorded, so that its past can be played again on a new graph.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Deref, DerefMut};

use playgraph::glam::{DVec3, Quat, Vec3};
use playgraph::{Character, GraphDef, Result};
use playgraph_attach::wire::Activity;

use super::history::{History, Moment, STEP_SECONDS};
use super::input::{Input, Stick};

#[derive(Clone)]
pub struct Live {
    pub character: Character,
    /// What each number was last set to. The character knows only how far a damped one has got.
    goals: BTreeMap<String, f32>,
    /// The channels that are held, with their values.
    pub held: BTreeMap<String, f32>,
    /// Points of the world that parameters are held to.
    pub pins: BTreeMap<String, DVec3>,
    pub stick: Stick,
    /// The inputs given since the step, which a reload gives again.
    inputs: Vec<Input>,
}

impl Moment<Live> {
    fn new(def: &GraphDef) -> Result<Self> {
        let (goals, held, pins, stick, inputs) = Default::default();
        let mut first = Self::first(Live { character: Character::new(def), goals, held, pins, stick, inputs });
        first.advance(0.0).map(|()| first)
    }

    fn advance(&mut self, seconds: f64) -> Result<()> {
        self.character.step(seconds)?;
        self.body.character.root_motion().apply_f64(&mut self.position, &mut self.yaw);
        self.activity = Activity::of(&self.character);
        Ok(())
    }

    fn next(&self) -> Result<Self> {
        let mut next =
            Self { step: self.step + 1, position: self.position, yaw: self.yaw, ..Self::first(self.body.clone()) };
        next.inputs.clear();
        next.yaw += self.stick.turn * STEP_SECONDS;
        let pins = self.pins.iter().map(|(name, at)| (name, (*at - self.position).as_vec3()));
        for (name, vector) in pins.chain(self.stick.directions.iter().map(|(name, direction)| (name, *direction))) {
            // An edit may have taken the parameter away.
            _ = next.body.character.set(name.as_str(), Quat::from_rotation_y(-next.yaw as f32) * vector);
        }
        next.advance(STEP_SECONDS).map(|()| next)
    }

    fn give(&mut self, input: &Input) -> Result<()> {
        input.give(&mut self.character)?;
        let Live { character, goals, held, pins, stick, inputs } = &mut self.body;
        match input {
            Input::Number(name, value) => drop(goals.insert(name.clone(), *value)),
            Input::Channel(name, Some(value)) => drop(held.insert(name.clone(), *value)),
            Input::Channel(name, None) => drop(held.remove(name)),
            Input::Point(name, _) => drop(pins.remove(name)),
            Input::Pin(name, at) => {
                character
                    .set(name.as_str(), Quat::from_rotation_y(-self.yaw as f32) * (*at - self.position).as_vec3())?;
                pins.insert(name.clone(), *at);
            }
            Input::Steer(new) => {
                let old = std::mem::replace(stick, new.clone());
                old.directions.iter().for_each(|(name, _)| drop(character.set(name.as_str(), Vec3::ZERO)));
            }
            _ => {}
        }
        inputs.push(input.clone());
        self.labels.extend(input.label());
        Ok(())
    }

    /// Carries on in another graph.
    fn reloaded(&self, def: &GraphDef) -> Self {
        let mut new = self.clone();
        let Live { character, goals, .. } = &mut new.body;
        character.reload(def);
        goals.retain(|name, goal| character.set(name.as_str(), *goal).is_ok());
        new
    }

    /// Gives the inputs that another was given, as far as they still mean anything.
    fn repeat(mut self, other: &Self) -> Self {
        other.inputs.iter().for_each(|input| drop(self.give(input)));
        self
    }

    pub fn number(&self, name: &str) -> f32 {
        self.goals.get(name).copied().or_else(|| self.character.get(name).ok()).unwrap_or_default()
    }
}

/// Playing from a rewound moment shows what was recorded. An input there starts a new future. It reads as its history.
pub struct Session {
    def: GraphDef,
    history: History<Live>,
}

impl Deref for Session {
    type Target = History<Live>;

    fn deref(&self) -> &History<Live> {
        &self.history
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut History<Live> {
        &mut self.history
    }
}

impl Session {
    pub fn new(def: &GraphDef) -> Result<Self> {
        Ok(Self { def: def.clone(), history: History::new(Moment::new(def)?) })
    }

    pub fn def(&self) -> &GraphDef {
        &self.def
    }

    /// Lets real time pass, and returns how much of the character's did.
    pub fn tick(&mut self, real_seconds: f64) -> Result<f64> {
        let steps = self.steps_in(real_seconds);
        (0..steps).try_for_each(|_| self.step()).map(|()| steps as f64 * STEP_SECONDS)
    }

    pub fn step(&mut self) -> Result<()> {
        if !self.go_on() {
            let next = self.now().next()?;
            self.push(next);
        }
        Ok(())
    }

    pub fn restart(&mut self) -> Result<()> {
        (self.history.moments, self.history.cursor) = ([Moment::new(&self.def)?].into(), 0);
        Ok(())
    }

    pub fn give(&mut self, input: &Input) -> Result<()> {
        let (mut now, cursor) = (self.now().clone(), self.cursor);
        now.give(input)?;
        // What is only in the pose shows at once, even in a pause.
        if matches!(input, Input::Channel(..) | Input::Point(..)) {
            now.character.pose()?;
        }
        self.moments.truncate(cursor);
        self.push(now);
        Ok(())
    }

    /// Plays the whole of the past again on a new graph, with the inputs that it had.
    pub fn reload(&mut self, def: &GraphDef) -> Result<()> {
        let oldest = &self.moments[0];
        let mut last = if oldest.step == 0 { Moment::new(def)?.repeat(oldest) } else { oldest.reloaded(def) };
        let mut moments = VecDeque::with_capacity(self.moments.len() + 1);
        for old in self.moments.iter().skip(1) {
            let next = last.next()?.repeat(old);
            moments.push_back(std::mem::replace(&mut last, next));
        }
        moments.push_back(last);
        (self.history.moments, self.def) = (moments, def.clone());
        Ok(())
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::play::history::KEPT_STEPS;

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
        session
            .give(&Input::Steer(Stick { directions: vec![("velocity".into(), Vec3::new(-1.5, 0.0, 0.0))], turn: 0.0 }))
            .unwrap();
        run(&mut session, 120);
        let turned = session.now().position;
        run(&mut session, 60);
        assert!((session.now().position - turned).distance(DVec3::new(-1.5, 0.0, 0.0)) < 0.05);
        session.give(&Input::Steer(Stick::default())).unwrap();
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
    fn a_new_fade_replays_the_inputs_and_keeps_the_cursor() {
        let mut session = hero();
        run(&mut session, KEPT_STEPS);
        session.give(&Input::Number("speed".into(), 2.0)).unwrap();
        session.give(&Input::Fire("attack".into())).unwrap();
        run(&mut session, 60);
        session.seek(KEPT_STEPS as u64 + 20);
        let fading = |session: &Session| {
            let is_fading = |moment: &&Moment<Live>| {
                moment.activity.states.iter().any(|own| own.state == "jab" && own.is_fading_in)
            };
            session.moments().iter().filter(is_fading).count()
        };
        let (before, text) = (fading(&session), std::fs::read_to_string(HERO).unwrap());
        let slower = text.replace(r#"when: "attack", fade: 0.1)"#, r#"when: "attack", fade: 0.41)"#);
        session.reload(&playgraph::Loader::new().load_str(&slower, HERO).unwrap()).unwrap();
        // 0.41 s is 24.6 steps.
        assert_eq!((before < 7, fading(&session)), (true, 24));
        assert_eq!(
            (session.now().step, session.now().number("speed"), session.is_rewound()),
            (KEPT_STEPS as u64 + 20, 2.0, true)
        );
    }

    #[test]
    fn the_past_is_played_again_on_another_rig() {
        let mut session = hero();
        session.give(&Input::Fire("roll".into())).unwrap();
        run(&mut session, 120);
        session.reload(&variant("scale: 2")).unwrap();
        assert!((session.now().position.z - 5.0).abs() < 0.01, "a roll is 2.5 m long");
    }

    #[test]
    fn a_pinned_point_stays_in_the_world_as_the_character_moves() {
        let mut session = Session::new(&variant(r#"params: { "mark": Vec3(0, 0, 0) }"#)).unwrap();
        session.give(&Input::Pin("mark".into(), DVec3::new(1.0, 0.0, 4.0))).unwrap();
        session.give(&Input::Fire("roll".into())).unwrap();
        run(&mut session, 120);
        assert!(session.now().character.get::<Vec3>("mark").unwrap().distance(Vec3::new(1.0, 0.0, 1.5)) < 0.01);
    }
}
