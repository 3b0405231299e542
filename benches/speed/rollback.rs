//! What saving, restoring and summing a character cost, beside posing it.

use std::hint::black_box;

use playgraph::*;

use crate::lab::{Frame, Lab, race};
use crate::report::Report;

pub fn run(_: &Lab, report: &Report) -> std::io::Result<()> {
    let hero = GraphDef::load("graphs/hero.ron").unwrap();
    let speed = hero.param::<f32>("speed").unwrap();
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
    report.frames("rollback", "One running hero, 1,000 times", &race(rollback))
}
