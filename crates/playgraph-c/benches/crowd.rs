//! The live crowd through the C functions against the same through Rust, in alternation on one thread.
//!
//! `cargo bench -p playgraph-c -- GRAPH` takes a graph with the hero's inputs, by a path from the repository's root.

#![allow(unsafe_code, reason = "it calls the C functions")]

use std::ffi::{CStr, CString};
use std::hint::black_box;
use std::time::Instant;

use playgraph::{Graph, GraphDef, Param, Scheduler};
use playgraph_c::*;

const DT: f64 = 1.0 / 60.0;
const WARM_UP_FRAMES: usize = 240;
const FRAMES: usize = 600;
/// A character does something new about every two seconds.
const FRAMES_AN_ACTION: u32 = 125;
const TRIGGERS: [&CStr; 4] = [c"jump", c"roll", c"attack", c"hit"];

/// One character's speed and pitch, and any trigger to fire.
fn inputs(frame: usize, index: usize, dice: &mut fastrand::Rng) -> ([f32; 2], Option<&'static CStr>) {
    let zigzag = |period: f32| {
        let periods = (frame as f32 * DT as f32 + 0.41 * (index % 1024) as f32) / period;
        (4.0 * (periods - periods as u32 as f32) - 2.0).abs() - 1.0
    };
    let acts = dice.u32(..FRAMES_AN_ACTION) == 0;
    ([3.0 + 3.0 * zigzag(7.0), 50.0 * zigzag(3.0)], acts.then(|| TRIGGERS[dice.usize(..TRIGGERS.len())]))
}

/// Each frame returns how many events it had.
fn through_rust(def: &GraphDef, names: [&CStr; 2], count: usize) -> impl FnMut(usize) -> usize {
    let (mut scheduler, mut dice) = (Scheduler::new().with_threads(|work| work()), fastrand::Rng::with_seed(1));
    let graph = scheduler.add(Graph::new());
    (0..count).for_each(|_| _ = scheduler[graph].spawn(def));
    let params: [Param<f32>; 2] = names.map(|name| def.param(name.to_str().unwrap()).unwrap());
    move |frame| {
        for (index, character) in scheduler[graph].characters_mut().iter_mut().enumerate() {
            let (values, trigger) = inputs(frame, index, &mut dice);
            params.into_iter().zip(values).for_each(|(param, value)| character.set(param, value).unwrap());
            trigger.into_iter().for_each(|name| character.fire(name.to_str().unwrap()).unwrap());
        }
        scheduler.update(DT).unwrap();
        let events = scheduler[graph].characters().iter().flat_map(|character| character.events());
        events.filter(|event| !black_box(event.name()).is_empty()).count()
    }
}

fn through_c(path: &str, names: [&'static CStr; 2], count: usize) -> impl FnMut(usize) -> usize {
    let ok = |status| assert_eq!(status, PG_STATUS_OK);
    let (mut graph, mut crowd, mut dice) = (PgGraph { id: 0 }, PgCrowd { id: 0 }, fastrand::Rng::with_seed(1));
    let (mut characters, path) = (vec![PgCharacter { id: 0 }; count], CString::new(path).unwrap());
    let (mut table, mut events) = (vec![[0.0; 2]; count], Vec::<PgEvent>::with_capacity(8 * count));
    // SAFETY: each pointer is to what its function takes.
    unsafe {
        ok(pg_graph_load(PgLoader { id: 0 }, path.as_ptr(), &mut graph));
        ok(pg_crowd_create(&PgThreads { count: 1, ..PgThreads::default() }, &mut crowd));
        characters.iter_mut().for_each(|character| ok(pg_character_create(crowd, graph, character)));
    }
    // SAFETY: as above.
    move |frame| unsafe {
        for (index, (row, &character)) in table.iter_mut().zip(&characters).enumerate() {
            let (values, trigger) = inputs(frame, index, &mut dice);
            *row = values;
            trigger.into_iter().for_each(|name| ok(pg_fire(character, name.as_ptr())));
        }
        let mut listed = 0;
        ok(pg_crowd_set(crowd, names.map(CStr::as_ptr).as_ptr(), 2, table.as_ptr().cast(), 2 * count));
        ok(pg_crowd_step(crowd, DT));
        ok(pg_crowd_events(crowd, events.as_mut_ptr(), events.capacity(), &mut listed));
        listed
    }
}

fn main() {
    std::env::set_current_dir("../..").unwrap();
    let path = std::env::args().nth(1).filter(|path| path != "--bench").unwrap_or_else(|| "graphs/hero.ron".into());
    println!("| Characters | Rust, ns each | C | C over Rust |\n|---|---|---|---|");
    for count in [600, 5000] {
        let def = GraphDef::load(&path).unwrap();
        let names = [c"speed", if def.param::<f32>("pitch").is_ok() { c"pitch" } else { c"aim_pitch" }];
        let hosts: [&mut dyn FnMut(usize) -> usize; 2] =
            [&mut through_rust(&def, names, count), &mut through_c(&path, names, count)];
        let (mut times, mut events) = ([Vec::new(), Vec::new()], [0; 2]);
        // Each has a run of frames in turn, so that it finds its own crowd in the caches.
        for first in (0..WARM_UP_FRAMES + FRAMES).step_by(20) {
            for (host, frame) in (0..2).flat_map(|host| (first..first + 20).map(move |frame| (host, frame))) {
                let start = Instant::now();
                events[host] += hosts[host](frame);
                times[host].extend((frame >= WARM_UP_FRAMES).then(|| start.elapsed()));
            }
        }
        assert_eq!(events[0], events[1], "they did not play the same game");
        let [rust, c] = times.map(|times| playgraph::FrameStats::of(times).median_ms * 1e6 / count as f64);
        println!("| {count} | {rust:.0} | {c:.0} | {:.2} |", c / rust);
    }
}
