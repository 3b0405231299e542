//! What a controller's logic adds to a frame.

use std::hint::black_box;

use playgraph::*;

use crate::counting::usage;
use crate::lab::{Crowd, Frame, Lab, race};
use crate::report::Report;

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let [two_clips, hero] = ["two_clips", "hero"].map(|name| GraphDef::load(format!("graphs/{name}.ron")).unwrap());
    let (speed, heroes) = (hero.param::<f32>("speed").unwrap(), || Crowd::of(vec![hero.clone()]));
    let steer = move |hero: &mut Character, frame| hero.set(speed, 2.0 + (frame % 100) as f32 / 100.0).unwrap();
    let mannequins = vec![
        ("two clips", Crowd::of(vec![two_clips]).frame()),
        ("the hero, at a steady speed", heroes().prepared(|hero| hero.set_undamped(speed, 2.5).unwrap())),
        ("at a new speed on every frame", heroes().driven(steer)),
    ];
    report.frames("hero", "600 mannequins on one thread", &race(mannequins))?;

    let runner = || {
        let mut runner = Character::new(&hero);
        runner.set_undamped(speed, 2.5).and_then(|()| runner.step(0.1)).and_then(|()| runner.step(0.1)).unwrap();
        (runner.snapshot(), runner)
    };
    let repeated = |work: fn(&mut Snapshot, &mut Character)| {
        let (mut saved, mut runner) = runner();
        Box::new(move || (0..1000).for_each(|_| work(black_box(&mut saved), black_box(&mut runner)))) as Frame
    };
    let rollback = vec![
        ("pose", repeated(|_, runner| runner.pose().unwrap())),
        ("snapshot", repeated(|saved, runner| runner.snapshot_into(saved))),
        ("restore", repeated(|saved, runner| runner.restore(saved))),
        ("checksum", repeated(|_, runner| _ = black_box(runner.checksum()))),
    ];
    report.frames("rollback", "One running hero, 1,000 times", &race(rollback))?;

    let ring = |states: usize| {
        let machine = (0..states).fold(StateMachineDef::new("ring"), |machine, state| {
            let onward = Transition::new(state.to_string(), ((state + 1) % states).to_string()).after_passes(0.9);
            machine.state(state.to_string(), NodeDef::looping(&lab.clips[state % 2])).transition(onward)
        });
        lab.crowd(machine).frame()
    };
    let machines = vec![("5 states", ring(5)), ("500 states", ring(500))];
    report.frames("states", "600 machines, each going round its states", &race(machines))?;

    let def = lab.def(SlotsDef::new("slots", lab.two_clips()));
    let (slots, clips, crowd) = (def.node("slots").unwrap(), lab.clips.clone(), || Crowd::of(vec![def.clone()]));
    let looping = PlayOptions::new().looping().weight(0.5);
    let steady = crowd().prepared(|one| _ = one.play_with(slots, &clips[0], looping).unwrap());
    let mut restless = crowd().driven(move |one, frame| _ = one.play(slots, &clips[frame % 2]).unwrap());
    (0..20).for_each(|_| restless());
    let allocations = usage(|| (0..20).for_each(|_| restless())).1.allocations;
    let plays =
        vec![("one play goes on", steady), ("a new play on every frame", restless), ("no play", crowd().frame())];
    report.frames("slots", "600 characters with slots over two clips", &race(plays))?;
    println!("The new plays made {allocations} allocations in 20 frames.");
    Ok(())
}
