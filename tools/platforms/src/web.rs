//! Checks all that wants a thread, a clock or a disk, on the platform that has none. `run.mjs` is the host.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use playgraph::{CrowdSpawner, ErrorKind, Graph, GraphDef, HierarchyExport, Profile, Result, Scheduler, Watcher};

use crate::runs::files::loader;

/// Enough that a pass would use threads.
const CROWD: usize = 300;

#[allow(unsafe_code, reason = "the host only reads the text")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn write(text: *const u8, length: usize);
}

pub fn print(text: &str) {
    write(text.as_ptr(), text.len());
}

pub fn start() {
    std::panic::set_hook(Box::new(|panic| print(&format!("{panic}\n"))));
    check().unwrap();
}

fn check() -> Result<()> {
    let def = loads_need_no_thread()?;
    let mut graph = CrowdSpawner::new(Graph::new(), &def, CROWD).work(Duration::from_millis(5), |_, _| {}).unwrap();
    graph.step(0.1)?;
    assert!(graph.characters().iter().all(|hero| hero.joint_matrices() != def.rig().rest_matrices()));
    let (posed, profile) = under_a_budget(graph.clone())?;
    assert_eq!((posed, profile.frames().frames, profile.frames().max_ms), (CROWD, 12, 0.0));

    // A millisecond passes whenever it is read.
    static READINGS: AtomicU64 = AtomicU64::new(0);
    playgraph::set_web_clock(|| Duration::from_millis(READINGS.fetch_add(1, Relaxed)));
    let (posed, profile) = under_a_budget(graph)?;
    assert!(posed < CROWD && profile.frames().mean_ms > 1.0 && !profile.work().is_empty(), "{posed}: {profile}");
    profile.write_trace(Vec::new()).unwrap();

    let (mut spawner, mut export) = (CrowdSpawner::new(Graph::new(), &def, 10), HierarchyExport::new(def.rig()));
    assert!(spawner.work(Duration::from_millis(5), |_, _| {}).is_none());
    assert_eq!(spawner.progress(), 0.5);
    let mut made = 0;
    assert!(export.work(Duration::from_millis(3), |_| made += 1).is_none());
    assert_eq!(made, 3);
    Ok(())
}

fn loads_need_no_thread() -> Result<GraphDef> {
    assert_eq!(GraphDef::load("hero.ron").unwrap_err().kind(), ErrorKind::Io);

    let mut watcher = Watcher::new(loader(), "hero.ron");
    watcher.wait()?;
    assert!(watcher.poll().is_none() && watcher.wait().is_err());
    watcher.load_again();
    watcher.poll().unwrap()?;

    assert!(loader().in_background(|loader| loader.load("missing.ron")).wait().is_err());
    loader().in_background(|loader| loader.load("hero.ron")).poll().unwrap()
}

/// How many were posed in the last of 12 frames, and their profile.
fn under_a_budget(graph: Graph) -> Result<(usize, Profile)> {
    let mut scheduler = Scheduler::new();
    let crowd = scheduler.add(graph);
    scheduler.set_budget(Some(Duration::from_millis(1)));
    scheduler.start_profile();
    (0..12).try_for_each(|_| scheduler.update(1.0 / 60.0))?;
    Ok((scheduler[crowd].characters().iter().filter(|hero| hero.was_posed()).count(), scheduler.stop_profile()))
}
