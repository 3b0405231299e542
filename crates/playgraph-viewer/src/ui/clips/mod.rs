//! The Clips tab: one clip at a time, within the whole take that it is cut from.

mod list;
mod marks;
mod preview;
mod scale;
mod settings;
mod tracks;

use eframe::egui::Context;
use playgraph::{FoundLoop, GraphDef, Result};
use playgraph_edit::{Project, Section};

use crate::document::Document;
use crate::document::take::{Recipe, Take};
use crate::task::{PATIENCE, Task};
pub use list::clip_at;
pub use preview::Player;

/// The lengths of the loops that are suggested.
const LOOP_SECONDS: [f64; 2] = [0.5, 4.0];
/// When a long take has to be converted again, this much round the playhead comes first.
const EXCERPT_SECONDS: f64 = 3.0;

#[derive(Default)]
pub struct ClipsTab {
    pub clip: Option<String>,
    typed: String,
    /// The clip, the project's revision and the count of changes on the disk, when `recipe` was made.
    seen: (Option<String>, u64, u32),
    recipe: Option<Recipe>,
    loading: Option<Task<Result<Take>>>,
    pub take: Option<Take>,
    /// How many takes have been loaded.
    pub takes: u32,
    failure: Option<String>,
    finding: Option<Task<Vec<FoundLoop>>>,
    pub loops: Vec<FoundLoop>,
    /// The playhead, on the file's clock.
    pub seconds: f64,
    is_paused: bool,
    speed: Option<f64>,
    /// How many times playing has gone round.
    laps: u32,
    /// The range while one of its handles is being dragged. A long cut takes too long to be made for every frame.
    trimming: Option<(f64, f64)>,
    /// The stretch of the take that the tracks show. None for all of it.
    window: Option<(f64, f64)>,
    player: Player,
}

impl ClipsTab {
    pub fn select(&mut self, clip: &str) {
        self.clip = Some(clip.into());
    }

    pub fn is_busy(&self) -> bool {
        self.loading.is_some() || self.finding.is_some()
    }

    pub fn source(&self) -> Option<&std::path::Path> {
        self.recipe.as_ref().map(|recipe| &*recipe.source)
    }

    /// Call it before the panels. It loads the take, and moves the playhead on.
    pub fn catch_up(
        &mut self,
        context: &Context,
        (document, project): (&Document, &Project),
        def: &GraphDef,
        real_seconds: f64,
    ) {
        let exists = |name: &String| project.has_clip(name, def);
        let listed = || project.entries(Section::Clips).first().and_then(|entry| entry.place.name()).map(Into::into);
        let first = || listed().or_else(|| def.clips().iter().next().map(|(name, _)| name.into()));
        self.clip = self.clip.take().filter(exists).or_else(first);
        let now = (self.clip.clone(), project.revision(), document.disk_changes);
        if now != self.seen {
            let recipe = self.clip.as_ref().and_then(|clip| Recipe::of(project, clip));
            if !recipe.as_ref().zip(self.recipe.as_ref()).is_some_and(|(new, old)| new.is_of_same_take(old)) {
                (self.take, self.loading, self.finding, self.loops, self.window) = Default::default();
            }
            if now.0 != self.seen.0 {
                (self.seconds, self.laps, self.failure) = (self.range(project, def).0, 0, None);
                self.window = self.written_range(project).map(around);
            }
            let is_stale = recipe != self.recipe || now.2 != self.seen.2;
            (self.recipe, self.seen) = (recipe, now);
            if is_stale {
                let length = self
                    .take
                    .as_ref()
                    .map(|take| take.original.seconds())
                    .filter(|length| *length > 4.0 * EXCERPT_SECONDS);
                let from =
                    |length: f64| (self.seconds - EXCERPT_SECONDS / 2.0).clamp(0.0, length - 1.1 * EXCERPT_SECONDS);
                self.load(context, document, length.map(from).map(|from| (from, from + EXCERPT_SECONDS)));
            }
        }
        if let Some(loaded) = Task::finish(&mut self.loading) {
            self.failure = loaded.as_ref().err().map(ToString::to_string);
            if let Some(Take { model, name, .. }) = loaded.as_ref().ok().filter(|_| self.take.is_none()) {
                let (model, name, [least, most]) = (model.clone(), name.clone(), LOOP_SECONDS);
                self.finding = Some(Task::start(context, move || {
                    let mut loops = model.find_loops(&name, least, most).unwrap_or_default();
                    loops.sort_by_key(turns);
                    loops
                }));
            }
            (self.take, self.takes) = (loaded.ok(), self.takes + 1);
            if self.take.as_ref().is_some_and(|take| take.excerpt.is_some()) {
                self.load(context, document, None);
            }
        }
        if let Some(loops) = Task::finish(&mut self.finding) {
            self.loops = loops;
        }
        if !self.is_paused {
            self.play(project, def, real_seconds.min(0.25) * self.speed.unwrap_or(1.0));
            context.request_repaint();
        }
    }

    fn load(&mut self, context: &Context, document: &Document, excerpt: Option<(f64, f64)>) {
        let (loader, earlier) = (document.loader(), self.take.clone());
        self.loading =
            self.recipe.clone().map(|recipe| Task::start(context, move || recipe.load(&loader, earlier, excerpt)));
        // An excerpt is quick, and can show in this very frame.
        if let Some(loading) = self.loading.as_mut().filter(|_| excerpt.is_some()) {
            loading.wait(PATIENCE);
        }
    }

    /// Inside the range it goes round that, and elsewhere round the take.
    fn play(&mut self, project: &Project, def: &GraphDef, seconds: f64) {
        let (start, end) = Some(self.range(project, def))
            .filter(|(start, end)| (*start..=*end).contains(&self.seconds))
            .unwrap_or((0.0, self.length(def)));
        self.laps += u32::from(self.seconds + seconds >= end);
        self.seconds = start + (self.seconds + seconds - start) % (end - start).max(1e-6);
    }

    /// The length of the whole take, in seconds.
    fn length(&self, def: &GraphDef) -> f64 {
        let own = || def.clips().get(self.clip.as_ref()?).ok();
        self.take.as_ref().map(|take| &take.original).or_else(own).map_or(0.0, |clip| clip.seconds())
    }

    fn frames_a_second(&self) -> f64 {
        self.take.as_ref().map_or(30.0, |take| take.frames_a_second)
    }

    fn written_range(&self, project: &Project) -> Option<(f64, f64)> {
        let range = project.get(&project.clip(self.clip.as_ref()?).field("range"))?;
        range
            .item(0)?
            .number()
            .zip(range.item(1)?.number())
            .filter(|(from, to)| from.is_finite() && to.is_finite() && from < to)
    }

    fn range(&self, project: &Project, def: &GraphDef) -> (f64, f64) {
        self.trimming.or(self.written_range(project)).unwrap_or((0.0, self.length(def)))
    }
}

/// Whether a loop goes round a bend. Straight ones are suggested first.
fn turns(found: &FoundLoop) -> bool {
    found.turn_degrees.abs() > 10.0
}

/// A window with a range in its middle.
fn around((from, to): (f64, f64)) -> (f64, f64) {
    (from - 0.3 * (to - from), to + 0.3 * (to - from))
}
