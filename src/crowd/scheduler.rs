//! Stepping many graphs in one parallel pass.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use slotmap::DenseSlotMap;

use super::budget::Budget;
use super::chunk::{Phases, Task};
use super::pass::{HostThreads, Workers, tasks_of, worth_threads};
use super::{Graph, Profile, UpdateMode};
use crate::base::error::{Error, Result};
use crate::base::stamp::Stamp;
use crate::base::wall_clock::Instant;
use crate::character::{Character, Stagger};
use crate::math::SimdLevel;
use crate::program::GraphDef;

slotmap::new_key_type! {
    struct GraphKey;
}

/// A graph in one [`Scheduler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphId {
    key: GraphKey,
    stamp: Stamp,
}

#[derive(Clone, Debug)]
struct Entry {
    graph: Graph,
    stamp: Stamp,
    /// The host named it for the manual pass under way.
    named: bool,
}

/// Holds graphs, and steps all the automatic ones, or any manual ones that the host names, in one parallel pass.
///
/// A pass fails before it changes anything if `dt` is negative, not finite or over an hour. If a job panics, the pass
/// still steps every character, and then returns the error. Indexing panics on an id that is stale or from another
/// scheduler; [`get`](Self::get) does not.
#[derive(Clone, Debug, Default)]
pub struct Scheduler {
    entries: DenseSlotMap<GraphKey, Entry>,
    workers: Workers,
    added: u64,
    budget: Option<Budget>,
    automatic: Stagger,
    /// For passes over what the host names.
    named: Stagger,
}

impl Scheduler {
    /// A scheduler that uses the best SIMD level and, with the `threads` feature, rayon's current pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the host's pool. One of a single thread keeps the work on the calling thread.
    #[cfg(feature = "threads")]
    #[must_use]
    pub fn with_pool(mut self, pool: std::sync::Arc<rayon::ThreadPool>) -> Self {
        self.workers.pool.0 = Some(pool);
        self
    }

    /// Uses the host's own threads in place of a pool. For a pass that is worth it, `spread` is given its work, calls that
    /// on as many threads as it likes, and waits for them. Each call takes characters until none is left.
    ///
    /// ```
    /// let scheduler = playgraph::Scheduler::new().with_threads(|work| {
    ///     std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))))
    /// });
    /// ```
    #[must_use]
    pub fn with_threads(mut self, spread: impl Fn(&(dyn Fn() + Sync)) + Send + Sync + 'static) -> Self {
        self.workers.host_threads = Some(HostThreads(std::sync::Arc::new(spread)));
        self
    }

    /// Uses this SIMD level, which changes only the speed.
    #[must_use]
    pub fn with_simd(mut self, level: SimdLevel) -> Self {
        self.workers.level = level;
        self
    }

    /// Keeps the automatic graphs' frames near this long by posing characters less often, the least
    /// [important](Character::set_importance) first, and none less than an eighth as often as the host asked.
    /// Which steps are posed then depends on the machine; states, events and root motion never do.
    pub fn set_budget(&mut self, budget: Option<Duration>) {
        self.budget = budget.map(Budget::new);
        self.automatic.pressure *= f32::from(budget.is_some());
    }

    /// Starts to record every pass, afresh.
    pub fn start_profile(&mut self) {
        self.workers.profile = Some(Profile::default());
    }

    /// Stops recording, and returns what was recorded.
    pub fn stop_profile(&mut self) -> Profile {
        self.workers.profile.take().unwrap_or_default()
    }

    /// Takes a graph in.
    pub fn add(&mut self, mut graph: Graph) -> GraphId {
        graph.next_seed = graph.next_seed.wrapping_add(self.added << 32);
        self.added += 1;
        let stamp = Stamp::new();
        GraphId { key: self.entries.insert(Entry { graph, stamp, named: false }), stamp }
    }

    /// Takes a graph out, if it is here.
    pub fn remove(&mut self, id: GraphId) -> Option<Graph> {
        self.get(id)?;
        self.entries.remove(id.key).map(|entry| entry.graph)
    }

    /// A graph, if it is here.
    pub fn get(&self, id: GraphId) -> Option<&Graph> {
        self.entries.get(id.key).filter(|entry| entry.stamp == id.stamp).map(|entry| &entry.graph)
    }

    /// A graph, if it is here.
    pub fn get_mut(&mut self, id: GraphId) -> Option<&mut Graph> {
        self.entries.get_mut(id.key).filter(|entry| entry.stamp == id.stamp).map(|entry| &mut entry.graph)
    }

    /// Every graph.
    pub fn iter(&self) -> impl Iterator<Item = (GraphId, &Graph)> {
        self.entries.iter().map(|(key, entry)| (GraphId { key, stamp: entry.stamp }, &entry.graph))
    }

    /// Every graph, to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (GraphId, &mut Graph)> {
        self.entries.iter_mut().map(|(key, entry)| (GraphId { key, stamp: entry.stamp }, &mut entry.graph))
    }

    /// [Reloads](Character::reload) every character, in every graph, that is from `old`, and counts them.
    pub fn reload(&mut self, old: &GraphDef, new: &GraphDef) -> usize {
        self.iter_mut().map(|(_, graph)| graph.reload(old, new)).sum()
    }

    /// Advances and poses every automatic graph.
    ///
    /// # Errors
    /// If `dt` is refused, or a job panicked.
    pub fn update(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.run_automatic(Phases::Step(dt.into()))
    }

    /// The first half of [`update`](Self::update): the logic alone.
    ///
    /// # Errors
    /// If `dt` is refused, or a job panicked.
    pub fn advance(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.run_automatic(Phases::Advance(dt.into()))
    }

    /// The second half of [`update`](Self::update): poses the characters whose turn it is.
    ///
    /// # Errors
    /// If a job panicked.
    pub fn pose(&mut self) -> Result<()> {
        self.run_automatic(Phases::Pose)
    }

    /// Advances and poses these manual graphs, once each, in one pass.
    ///
    /// # Errors
    /// If an id is stale or of an automatic graph, `dt` is refused, or a job panicked.
    pub fn step_manual(&mut self, graphs: &[GraphId], dt: impl Into<f64>) -> Result<()> {
        self.run_manual(graphs, Phases::Step(dt.into()))
    }

    /// The first half of [`step_manual`](Self::step_manual).
    ///
    /// # Errors
    /// As for [`step_manual`](Self::step_manual).
    pub fn advance_manual(&mut self, graphs: &[GraphId], dt: impl Into<f64>) -> Result<()> {
        self.run_manual(graphs, Phases::Advance(dt.into()))
    }

    /// The second half of [`step_manual`](Self::step_manual).
    ///
    /// # Errors
    /// As for [`step_manual`](Self::step_manual).
    pub fn pose_manual(&mut self, graphs: &[GraphId]) -> Result<()> {
        self.run_manual(graphs, Phases::Pose)
    }

    /// Advances and poses characters that the host keeps itself, as in an ECS, in one pass.
    ///
    /// # Errors
    /// If `dt` is refused, or a job panicked.
    pub fn step_characters<'a, I>(&mut self, characters: I, dt: impl Into<f64>) -> Result<()>
    where
        I: IntoIterator<Item = &'a mut Character, IntoIter: Send>,
    {
        let tasks = characters.into_iter().map(|character| Task { character, scale: Some(1.0), host: () });
        let many = tasks.size_hint().1.is_none_or(|count| count >= 64);
        self.workers.run(tasks, Phases::Step(dt.into()), &mut self.named, many)
    }

    fn run_automatic(&mut self, phases: Phases) -> Result<()> {
        let is_automatic = |entry: &Entry| entry.graph.mode() == UpdateMode::Automatic;
        let start = self.budget.as_ref().map(|_| Instant::now());
        let result = run(&mut self.entries, is_automatic, &mut self.workers, phases, &mut self.automatic);
        if let Some((budget, start)) = self.budget.as_mut().zip(start) {
            budget.spend(start.elapsed(), !matches!(phases, Phases::Advance(_)), &mut self.automatic.pressure);
        }
        result
    }

    fn run_manual(&mut self, graphs: &[GraphId], phases: Phases) -> Result<()> {
        for &id in graphs {
            match self.get(id).map(Graph::mode) {
                None => return Err(Error::handle("the graph has been removed, or belongs to another scheduler")),
                Some(UpdateMode::Automatic) => return Err(Error::invalid("the graph is automatic; `update` steps it")),
                Some(UpdateMode::Manual) => {}
            }
        }
        if let [id] = graphs {
            return self.entries[id.key].graph.run(&mut self.workers, phases);
        }
        graphs.iter().for_each(|id| self.entries[id.key].named = true);
        let result = run(&mut self.entries, |entry| entry.named, &mut self.workers, phases, &mut self.named);
        graphs.iter().for_each(|id| self.entries[id.key].named = false);
        result
    }
}

fn run(
    entries: &mut DenseSlotMap<GraphKey, Entry>,
    chosen: impl Fn(&Entry) -> bool + Sync,
    workers: &mut Workers,
    phases: Phases,
    stagger: &mut Stagger,
) -> Result<()> {
    let threads = worth_threads(entries.values().filter(|entry| chosen(entry)).map(|entry| &entry.graph));
    let tasks = entries.values_mut().filter(|entry| chosen(entry)).flat_map(|entry| tasks_of(&mut entry.graph));
    workers.run(tasks, phases, stagger, threads)
}

impl Index<GraphId> for Scheduler {
    type Output = Graph;

    #[track_caller]
    fn index(&self, id: GraphId) -> &Graph {
        self.get(id).expect("the graph is in this scheduler")
    }
}

impl IndexMut<GraphId> for Scheduler {
    #[track_caller]
    fn index_mut(&mut self, id: GraphId) -> &mut Graph {
        self.get_mut(id).expect("the graph is in this scheduler")
    }
}
