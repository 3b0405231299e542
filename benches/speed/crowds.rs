//! The two-clip crowd at each size, in each mode, and on threads.

use playgraph::*;

use crate::lab::{Crowd, Frame, Lab, Mode, all_threads, mix_of, race};
use crate::report::Report;

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let sized = |count| Crowd { count, ..lab.plain() }.frame();

    let sizes = vec![
        ("10,000 characters, 10 frames", repeated(10, sized(10_000))),
        ("100,000 characters, 1 frame", sized(100_000)),
        ("500 characters, 200 frames", repeated(200, sized(500))),
    ];
    report.frames("sizes", "100,000 steps on one thread, by the crowd's size", &race(sizes))?;

    let clips: Vec<_> = lab.model.raw_clips().iter().map(|raw| lab.model.clip(&raw.name).unwrap()).collect();
    let mut dice = fastrand::Rng::with_seed(1);
    let varied = (0..600).map(|_| lab.def(mix_of([0, 1].map(|_| &clips[dice.usize(..clips.len())])))).collect();
    let kinds = vec![
        ("two clips", lab.plain().frame()),
        ("each with its own two", Crowd::of(varied).frame()),
        ("baseline SIMD", Crowd { simd: SimdLevel::baseline(), ..lab.plain() }.frame()),
    ];
    report.frames("kinds", "600 characters on one thread", &race(kinds))?;

    let on_all = |root: NodeDef, mode| Crowd { mode, threads: all_threads(), ..lab.crowd(root) }.frame();
    let controller = StateMachineDef::new("body").state("move", lab.two_clips());
    let modes = vec![
        ("one shared manual graph", on_all(lab.two_clips(), Mode::Shared)),
        ("an automatic graph each", on_all(lab.two_clips(), Mode::Automatic)),
        ("a controller each", on_all(controller.into(), Mode::Automatic)),
        ("a manual graph each", on_all(lab.two_clips(), Mode::Each)),
    ];
    report.frames("modes", "600 characters on every core, by update mode", &race(modes))?;

    // The last tenth of an uneven crowd mixes sixteen clips.
    let (light, heavy) = (lab.def(lab.two_clips()), lab.def(NodeDef::mixer(vec![(0.125, lab.two_clips()); 8])));
    let uneven = [vec![light.clone(); 9], vec![heavy]].concat();
    println!("\n| Speed-up on {} threads | Shared | Automatic |\n|---|---|---|", all_threads());
    for (name, defs, count) in
        [("even", vec![light.clone()], 600), ("even", vec![light], 10_000), ("uneven", uneven, 10_000)]
    {
        let [shared, automatic] = [Mode::Shared, Mode::Automatic].map(|mode| {
            let on = |threads| ("", Crowd { count, mode, threads, ..Crowd::of(defs.clone()) }.frame());
            let times = race(vec![on(1), on(all_threads())]);
            times[0].1.median_ms / times[1].1.median_ms
        });
        println!("| {count} characters, {name} | {shared:.2} | {automatic:.2} |");
    }
    Ok(())
}

fn repeated(times: usize, mut frame: Frame) -> Frame {
    Box::new(move || (0..times).for_each(|_| frame()))
}
