//! Large pieces of work done a slice at a time, so that no frame hitches.

use std::time::Duration;

use super::Graph;
use crate::base::wall_clock::Instant;
use crate::character::Character;
use crate::math::Transform;
use crate::program::GraphDef;
use crate::rig::{Joint, Rig};

/// Calls `one` until it says that it is done or the budget is spent; at least once, so that all work ends.
fn within(budget: Duration, mut one: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    loop {
        if one() {
            return true;
        } else if start.elapsed() >= budget {
            return false;
        }
    }
}

/// Spawns a crowd over several frames, into a graph that the host gets only when it is whole.
///
/// ```
/// use std::time::Duration;
/// use playgraph::{Graph, GraphDef, CrowdSpawner};
///
/// let mut spawner = CrowdSpawner::new(Graph::new(), &GraphDef::load("graphs/two_clips.ron")?, 100);
/// let crowd = loop {
///     if let Some(crowd) = spawner.work(Duration::from_millis(1), |_index, _character| {}) {
///         break crowd;
///     }
/// };
/// assert_eq!(crowd.len(), 100);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Debug)]
pub struct CrowdSpawner {
    def: GraphDef,
    graph: Option<Graph>,
    /// How many the graph had, and how many it will have.
    first: usize,
    count: usize,
}

impl CrowdSpawner {
    /// Will add `count` characters to `graph`, and sets their room aside now.
    ///
    /// # Panics
    /// If no `Vec` could hold that many.
    pub fn new(mut graph: Graph, def: &GraphDef, count: usize) -> Self {
        graph.reserve(count);
        Self { def: def.clone(), first: graph.len(), count: graph.len() + count, graph: Some(graph) }
    }

    /// Spawns for about this long, calling `prepare` with each new character and its index in the graph.
    /// Returns the graph, once.
    pub fn work(&mut self, budget: Duration, mut prepare: impl FnMut(usize, &mut Character)) -> Option<Graph> {
        let graph = self.graph.as_mut()?;
        let done = within(budget, || {
            if graph.len() < self.count {
                let id = graph.spawn(&self.def);
                prepare(graph.len() - 1, &mut graph[id]);
            }
            graph.len() == self.count
        });
        self.graph.take_if(|_| done)
    }

    /// The fraction that is done.
    pub fn progress(&self) -> f32 {
        self.graph
            .as_ref()
            .map_or(1.0, |graph| (graph.len() - self.first) as f32 / (self.count - self.first).max(1) as f32)
    }
}

/// One joint, for the host to make an object of.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExportedJoint<'a, T> {
    /// The joint.
    pub joint: Joint,
    /// Its name.
    pub name: &'a str,
    /// What the host made for its parent.
    pub parent: Option<&'a T>,
    /// Its local rest transform; None for the identity, which such objects can share.
    pub rest: Option<&'a Transform>,
}

/// Hands a rig's joints to the host over several frames, parents first, in one pass. `T` is what the host makes of
/// each, such as an entity. The host gets the list only when it is whole, and should show nothing until then.
///
/// ```
/// use std::time::Duration;
/// use playgraph::{HierarchyExport, Model};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let mut export = HierarchyExport::<String>::new(model.rig());
/// let paths = export.work(Duration::MAX, |joint| format!("{}/{}", joint.parent.map_or("", |path| path), joint.name));
/// assert!(paths.is_some_and(|paths| paths.iter().any(|path| path.ends_with("/neck/head"))));
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Debug)]
pub struct HierarchyExport<T> {
    rig: Rig,
    made: Option<Vec<Option<T>>>,
    done: usize,
}

impl<T> HierarchyExport<T> {
    /// Has handed nothing over yet.
    pub fn new(rig: &Rig) -> Self {
        Self { rig: rig.clone(), made: Some(rig.joints().map(|_| None).collect()), done: 0 }
    }

    /// Calls `make` for about this long. Returns all that it made, by [`Joint::index`], once.
    pub fn work(&mut self, budget: Duration, mut make: impl FnMut(ExportedJoint<T>) -> T) -> Option<Vec<T>> {
        let (rig, made) = (&self.rig, self.made.as_mut()?);
        let mut order = rig.hierarchy().parents_first().skip(self.done);
        let done = within(budget, || {
            if let Some((index, parent)) = order.next() {
                let (joint, rest) = (
                    rig.joint_at(index),
                    Some(&rig.raw_joints()[index].rest).filter(|rest| **rest != Transform::IDENTITY),
                );
                let parent = parent.and_then(|parent| made[parent].as_ref());
                made[index] = Some(make(ExportedJoint { joint, name: rig.joint_name(joint), parent, rest }));
                self.done += 1;
            }
            self.done == rig.joint_count()
        });
        self.made.take_if(|_| done).map(|made| made.into_iter().flatten().collect())
    }

    /// The fraction that is done.
    pub fn progress(&self) -> f32 {
        if self.made.is_some() { self.done as f32 / self.rig.joint_count().max(1) as f32 } else { 1.0 }
    }
}
