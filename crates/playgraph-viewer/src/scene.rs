//! Everything that belongs to one open file, and outlives its reloads.

use playgraph::{Model, Result};

use crate::crowd::Crowd;
use crate::input::Input;
use crate::ranges::Ranges;
use crate::session::{STEP_SECONDS, Session, Stick};
use crate::source::{Loaded, Problem};
use crate::stage::{camera::Camera, figure::Figure};

pub struct Scene {
    pub session: Session,
    pub crowd: Crowd,
    pub model: Model,
    pub figure: Figure,
    pub camera: Camera,
    pub ranges: Ranges,
    pub warnings: Vec<Problem>,
}

/// What the window asks of a scene.
pub enum Command {
    Give(Input),
    Steer(Option<Stick>),
    TogglePause,
    Seek(u64),
    Step,
    Restart,
    Speed(f64),
    /// How many characters there are to be, with the main one.
    Crowd(usize),
}

impl Scene {
    pub fn new(Loaded { def, model, warnings }: Loaded) -> Result<Self> {
        let session = Session::new(&def)?;
        let figure = Figure::new(&model, &session.now().character)?;
        let camera = Camera::framing(figure.center, figure.size);
        Ok(Self { session, crowd: Crowd::new(), model, figure, camera, ranges: Ranges::default(), warnings })
    }

    pub fn reload(&mut self, Loaded { def, model, warnings }: Loaded) -> Result<()> {
        // It is measured in its first pose, so that a save during a roll does not move the floor.
        let mut figure = Figure::new(&model, &Session::new(&def)?.now().character)?;
        self.session.reload(&def)?;
        if !(0.7..1.4).contains(&(figure.size / self.figure.size)) {
            self.camera = Camera::framing(figure.center, figure.size);
        }
        figure.hidden = std::mem::take(&mut self.figure.hidden);
        (self.model, self.figure, self.warnings, self.ranges) = (model, figure, warnings, Ranges::default());
        self.crowd.reload(&def)
    }

    pub fn tick(&mut self, real_seconds: f64) -> Result<()> {
        self.crowd.step(self.session.tick(real_seconds)?)
    }

    pub fn obey(&mut self, command: Command) -> Result<()> {
        let (session, crowd) = (&mut self.session, &mut self.crowd);
        match command {
            Command::Give(input) => {
                session.give(&input)?;
                crowd.give(&input)?;
            }
            Command::Steer(stick) => session.steer(stick)?,
            Command::TogglePause => session.is_paused ^= true,
            Command::Seek(step) => session.seek(step),
            Command::Step => {
                session.is_paused = true;
                session.step()?;
                crowd.step(STEP_SECONDS)?;
            }
            Command::Restart => {
                session.restart()?;
                let count = crowd.characters().len();
                *crowd = Crowd::new();
                crowd.resize(count, &session.now().character)?;
            }
            Command::Speed(speed) => session.speed = speed,
            Command::Crowd(count) => {
                if count > 1 && crowd.characters().is_empty() {
                    self.camera.stand_back();
                }
                crowd.resize(count.saturating_sub(1), &session.up_to_date()?.character)?;
            }
        }
        Ok(())
    }
}
