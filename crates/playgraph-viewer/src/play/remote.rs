//! A character of a running game, as that game reports it.

use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::rc::Rc;
use std::time::{Duration, Instant};

use eframe::egui::Context;
use playgraph::{JointMatrix, Rig, RootMotion};
use playgraph_attach::wire::{Frame, Link, Message, Request};

use super::history::{History, Moment, STEP_SECONDS};
use crate::task::Task;

const RETRY: Duration = Duration::from_secs(1);
const MOST_MESSAGE_BYTES: usize = 16 << 20;
/// A longer gap between two frames, as after a pause, is shown as this.
const MOST_STEPS_A_FRAME: f64 = 30.0;

pub struct Seen {
    pub frame: Frame,
    pub matrices: Vec<JointMatrix>,
}

#[derive(Default)]
pub struct Remote {
    pub port: u16,
    link: Option<Link>,
    connecting: Option<Task<io::Result<Link>>>,
    last_try: Option<Instant>,
    /// Why the last connection ended.
    pub failure: Option<String>,
    pub names: Vec<String>,
    pub picked: Option<String>,
    /// Whether the game has answered the last request, so that its frames are of the character picked.
    is_answered: bool,
    pub rig: Option<Rig>,
    /// It stays when the game has gone, to be looked through.
    pub history: Option<History<Rc<Seen>>>,
    /// The game's clock at the newest moment.
    seconds: f64,
}

impl Remote {
    pub fn new(port: u16) -> Self {
        Self { port, ..Self::default() }
    }

    pub fn is_connected(&self) -> bool {
        self.link.is_some()
    }

    /// Spares the game its work, while nobody is looking.
    pub fn hang_up(&mut self) {
        (self.link, self.connecting, self.last_try) = (None, None, None);
    }

    pub fn pick(&mut self, name: Option<String>) {
        (self.picked, self.is_answered) = (name, false);
        if let Some(link) = &mut self.link {
            link.send(&Request { name: self.picked.clone() });
        }
    }

    /// Call it every frame. It keeps trying until there is a game.
    pub fn poll(&mut self, context: &Context, real_seconds: f64) {
        if let Some(Ok(link)) = Task::finish(&mut self.connecting) {
            (self.link, self.failure) = (Some(link), None);
            self.pick(self.picked.clone());
        } else if self.link.is_none()
            && self.connecting.is_none()
            && self.last_try.is_none_or(|last| last.elapsed() > RETRY)
        {
            let address = (Ipv4Addr::LOCALHOST, self.port).into();
            let connect = move || Link::new(TcpStream::connect_timeout(&address, RETRY)?, MOST_MESSAGE_BYTES);
            (self.connecting, self.last_try) = (Some(Task::start(context, connect)), Some(Instant::now()));
        }
        if let Err(error) = self.listen() {
            (self.link, self.failure) = (None, Some(error.to_string()));
        }
        if let Some(history) = &mut self.history {
            (0..history.steps_in(real_seconds)).for_each(|_| _ = history.go_on());
        }
        let is_moving =
            self.link.is_some() || self.history.as_ref().is_some_and(|own| own.is_rewound() && !own.is_paused);
        context.request_repaint_after(if is_moving { Duration::ZERO } else { RETRY });
    }

    fn listen(&mut self) -> io::Result<()> {
        let Some(link) = &mut self.link else { return Ok(()) };
        let messages = link.receive()?;
        link.flush()?;
        for message in messages {
            match message {
                Message::Names(names) => {
                    self.names = names;
                    if self.picked.is_none() && !self.names.is_empty() {
                        self.pick(self.names.first().cloned());
                    }
                }
                Message::Watching(name) => self.is_answered = name == self.picked,
                Message::Skeleton(skeleton) if self.is_answered => {
                    (self.rig, self.history) = (Some(skeleton.to_rig().map_err(io::Error::other)?), None);
                }
                Message::Frame(frame) if self.is_answered => self.record(*frame)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn record(&mut self, frame: Frame) -> io::Result<()> {
        if self.rig.as_ref().is_none_or(|rig| rig.joint_count() != frame.matrices.len()) {
            return Err(io::Error::other("the game's pose does not fit its skeleton"));
        }
        let (mut motion, seconds) = (RootMotion::default(), frame.seconds);
        (motion.translation, motion.yaw) = (frame.motion.0.into(), frame.motion.1);
        let (activity, matrices) =
            (frame.activity.clone(), frame.matrices.iter().map(|&rows| JointMatrix { rows }).collect());
        let mut new = Moment { activity, ..Moment::first(Rc::new(Seen { frame, matrices })) };
        let Some(history) = &mut self.history else {
            (self.history, self.seconds) = (Some(History::new(new)), seconds);
            return Ok(());
        };
        // What is being looked at would be pushed out of the past.
        if history.is_paused || history.is_rewound() {
            return Ok(());
        }
        // The timeline has sixty steps a second, whatever the game has.
        let steps = ((seconds - self.seconds) / STEP_SECONDS).round().max(0.0);
        self.seconds = if steps > MOST_STEPS_A_FRAME { seconds } else { self.seconds + steps * STEP_SECONDS };
        for _ in 1..steps.min(MOST_STEPS_A_FRAME) as u64 {
            let mut held = Moment { step: history.now().step + 1, ..history.now().clone() };
            held.activity.events.clear();
            history.push(held);
        }
        (new.step, new.position, new.yaw) = (history.now().step + 1, history.now().position, history.now().yaw);
        motion.apply_f64(&mut new.position, &mut new.yaw);
        if let Some(last) = history.moments.pop_back_if(|_| steps == 0.0) {
            new.step = last.step;
            new.activity.events.splice(..0, last.activity.events.into_iter().take(256));
        }
        history.push(new);
        Ok(())
    }

    /// Leaves the past, and follows the game again.
    pub fn go_live(&mut self) {
        if let Some(history) = &mut self.history {
            history.seek(u64::MAX);
            history.is_paused = false;
        }
    }

    pub fn step(&mut self) {
        if let Some(history) = &mut self.history {
            history.seek(history.now().step + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::session::tests::hero;

    #[test]
    fn a_games_frames_become_sixty_steps_a_second_at_any_rate() {
        for rate in [20, 60, 144] {
            let (mut remote, mut character) = (Remote::new(0), hero().now().character.clone());
            remote.rig = Some(character.rig().clone());
            remote.record(Frame::of(&character, 0.0)).unwrap();
            character.fire("roll").unwrap();
            for frame in 1..=2 * rate {
                character.step(1.0 / f64::from(rate)).unwrap();
                remote.record(Frame::of(&character, f64::from(frame) / f64::from(rate))).unwrap();
            }
            let history = remote.history.unwrap();
            let events = history.moments().iter().flat_map(|moment| &moment.activity.events);
            assert_eq!(
                (history.now().step, events.filter(|event| event.name == "dodging").count()),
                (120, 2),
                "{rate}"
            );
            assert!((history.now().position.z - 2.5).abs() < 0.01);
        }
    }
}
