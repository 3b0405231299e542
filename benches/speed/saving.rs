//! What the live crowd's state takes as bytes, and what writing and reading it cost beside a step.

use std::cell::RefCell;

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Lab, race};
use crate::player::LiveCrowd;
use crate::report::Report;

const COUNT: usize = 600;
/// 20 updates a second.
const FRAMES_AN_UPDATE: usize = 3;

/// A buffer for each character.
type Buffers = RefCell<Vec<Vec<u8>>>;
type Contender<'a> = (&'a str, Box<dyn FnMut() + 'a>);
type DeltaCall = fn(&[u8], &[u8], &mut Vec<u8>) -> Result<()>;

fn save_all(crowd: &[Character], form: StateForm, states: &mut [Vec<u8>]) {
    crowd.iter().zip(states).for_each(|(character, state)| character.save_state(form, state).unwrap());
}

pub fn run(lab: &Lab, _: &Report) -> std::io::Result<()> {
    for file in &lab.live_graphs {
        let def = GraphDef::load(file).map_err(std::io::Error::other)?;
        println!("\n| {file}, live | Mean bytes | Median | Most |\n|---|---|---|---|");
        sizes(&def);
        println!("\n| | Nanoseconds | Against a step | Allocations in 10 frames |\n|---|---|---|---|");
        times(&def);
    }
    Ok(())
}

fn sizes(def: &GraphDef) {
    let mut crowd = LiveCrowd::new(def, COUNT, &Output::ALL, 1);
    let ([mut full, mut logic, mut earlier], mut delta) = ([0; 3].map(|_| vec![Vec::new(); COUNT]), Vec::new());
    let mut sizes = [const { Vec::new() }; 3];
    save_all(crowd.characters(), StateForm::Logic, &mut earlier);
    for _ in 0..200 {
        (0..FRAMES_AN_UPDATE).for_each(|_| _ = crowd.play_frame());
        save_all(crowd.characters(), StateForm::Full, &mut full);
        save_all(crowd.characters(), StateForm::Logic, &mut logic);
        for ((full, logic), earlier) in full.iter().zip(&logic).zip(&earlier) {
            write_delta(earlier, logic, &mut delta).unwrap();
            sizes.iter_mut().zip([full, logic, &delta]).for_each(|(sizes, bytes)| sizes.push(bytes.len()));
        }
        std::mem::swap(&mut logic, &mut earlier);
    }
    for (name, mut sizes) in ["full", "logic", "a delta of that, 20 times a second"].into_iter().zip(sizes) {
        sizes.sort_unstable();
        let mean = sizes.iter().sum::<usize>() as f64 / sizes.len() as f64;
        println!("| {name} | {mean:.1} | {} | {} |", sizes[sizes.len() / 2], sizes[sizes.len() - 1]);
    }
}

/// States are of the crowd as the step's last turn has left it. Deltas are between two states an update apart.
fn times(def: &GraphDef) {
    let crowd = RefCell::new(LiveCrowd::new(def, COUNT, &Output::ALL, 1));
    let buffers = || RefCell::new(Vec::from_iter((0..COUNT).map(|_| Vec::with_capacity(8192))));
    let [full, logic, earlier, later, deltas] = [(); 5].map(|()| buffers());
    let receivers = RefCell::new(vec![Character::new(def); COUNT]);
    def.reserve(2 * COUNT);
    let write = |form, states: &Buffers| save_all(crowd.borrow().characters(), form, &mut states.borrow_mut());
    let read = |states: &Buffers| {
        let pairs = |(receiver, state): (&mut Character, &Vec<u8>)| drop(receiver.load_state(state).unwrap());
        receivers.borrow_mut().iter_mut().zip(&*states.borrow()).for_each(pairs);
    };
    let delta = |work: DeltaCall, from: &Buffers, to: &Buffers| {
        for ((base, from), to) in earlier.borrow().iter().zip(&*from.borrow()).zip(&mut *to.borrow_mut()) {
            work(base, from, to).unwrap();
        }
    };
    write(StateForm::Logic, &earlier);
    (0..FRAMES_AN_UPDATE).for_each(|_| _ = crowd.borrow_mut().play_frame());
    write(StateForm::Logic, &later);
    let mut contenders: Vec<Contender> = vec![
        ("a step", Box::new(|| _ = crowd.borrow_mut().play_frame())),
        ("writing in full", Box::new(|| write(StateForm::Full, &full))),
        ("reading that", Box::new(|| read(&full))),
        ("writing the logic", Box::new(|| write(StateForm::Logic, &logic))),
        ("reading that", Box::new(|| read(&logic))),
        ("writing a delta", Box::new(|| delta(write_delta, &later, &deltas))),
        ("applying that", Box::new(|| delta(apply_delta, &deltas, &later))),
    ];
    let mut allocations = vec![0; contenders.len()];
    for round in 0..20 {
        for ((_, work), count) in contenders.iter_mut().zip(&mut allocations) {
            *count += usage(work).1.allocations * usize::from(round >= 10);
        }
    }
    let times = race(contenders);
    for ((name, stats), allocations) in times.iter().zip(allocations) {
        let (nanoseconds, ratio) = (stats.median_ms * 1e6 / COUNT as f64, stats.median_ms / times[0].1.median_ms);
        println!("| {name} | {nanoseconds:.0} | {ratio:.2} | {allocations} |");
    }
}
