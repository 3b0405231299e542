//! The character of the open file, which outlives its reloads.

use std::sync::Arc;

use playgraph::{Model, Result};

use crate::document::load::{Loaded, model_of};
use crate::play::crowd::Crowd;
use crate::play::history::STEP_SECONDS;
use crate::play::input::Input;
use crate::play::ranges::Ranges;
use crate::play::session::Session;
use crate::stage::{camera::Camera, figure::Figure};

pub struct Scene {
    pub session: Session,
    pub crowd: Crowd,
    pub figure: Figure,
    pub camera: Camera,
    pub ranges: Ranges,
    pub reloads: u32,
    _unchanged_model: Option<Model>,
}

/// What the window asks of a scene.
pub enum Command {
    Give(Input),
    TogglePause,
    Seek(u64),
    Step,
    Restart,
    Speed(f64),
    /// How many characters there are to be, with the main one.
    Crowd(usize),
}

/// It is measured in its first pose, so that an edit during a roll does not move the floor.
fn figure_of(Loaded { def, look, .. }: &Loaded, fresh: &Session) -> Result<Figure> {
    Figure::new(def.rig(), model_of(def).meshes(), look.materials.clone(), (&fresh.now().character).into())
}

impl Scene {
    pub fn new(loaded: Loaded) -> Result<Self> {
        let session = Session::new(&loaded.def)?;
        let figure = figure_of(&loaded, &session)?;
        let (camera, crowd, ranges) = (Camera::framing(&figure), Crowd::new(), Ranges::default());
        Ok(Self { session, crowd, figure, camera, ranges, reloads: 0, _unchanged_model: loaded.unchanged_model })
    }

    /// Returns whether the figure is another.
    pub fn reload(&mut self, loaded: Loaded) -> Result<bool> {
        let (old, new) = (self.session.def(), &loaded.def);
        let vertices = |def| model_of(def).meshes().iter().map(|mesh| mesh.positions().as_ptr());
        let is_same = vertices(old).eq(vertices(new))
            && Arc::ptr_eq(&self.figure.materials, &loaded.look.materials)
            && old.rig().accepts(new.rig())
            && new.rig().accepts(old.rig());
        let figure = (!is_same).then(|| figure_of(&loaded, &Session::new(new)?)).transpose()?;
        self.session.reload(new)?;
        if let Some(mut figure) = figure {
            if !(0.7..1.4).contains(&(figure.size / self.figure.size)) {
                self.camera = Camera::framing(&figure);
            }
            figure.hidden = std::mem::take(&mut self.figure.hidden);
            self.figure = figure;
        }
        (self.ranges, self.reloads, self._unchanged_model) =
            (Ranges::default(), self.reloads + 1, loaded.unchanged_model);
        self.crowd.reload(new).map(|()| !is_same)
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
                crowd.resize(count.saturating_sub(1), &session.now().character)?;
            }
        }
        Ok(())
    }
}
