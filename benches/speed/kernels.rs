//! Each pose kernel, as what it adds to one character's step, and the floor that memory sets.

use std::hint::black_box;

use playgraph::*;

use crate::lab::{Crowd, DT, Frame, Lab, race};
use crate::report::Report;

const STEPS: usize = 1000;

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let joints = lab.model.rig().joint_count();
    let alone = |root: NodeDef| {
        let mut character = Character::new(&lab.def(root));
        Box::new(move || (0..STEPS).for_each(|_| character.step(DT).unwrap())) as Frame
    };
    let [first, second] = lab.clips.each_ref().map(NodeDef::looping);
    let layered = |style: fn(LayerDef) -> LayerDef| {
        alone(NodeDef::layers([LayerDef::new(first.clone()), style(LayerDef::new(second.clone()).weight(0.5))]))
    };
    let kernels = race(vec![
        ("the rest pose, to model space", alone(NodeDef::rest())),
        ("one clip", alone(first.clone())),
        ("two clips", alone(lab.two_clips())),
        ("four clips", alone(NodeDef::mixer(vec![(0.5, lab.two_clips()); 2]))),
        ("a layer", layered(|layer| layer)),
        ("an additive layer", layered(LayerDef::additive)),
        ("a layer in model space", layered(LayerDef::model_space)),
    ]);
    report.frames("kernels", "1,000 steps of one character", &kernels)?;

    println!("\n| Nanoseconds a joint | Two clips | Only storing the matrices |\n|---|---|---|");
    for count in [600, 10_000] {
        let mut outputs = vec![vec![JointMatrix::IDENTITY; joints]; count];
        let store = move || outputs.iter_mut().for_each(|out| black_box(out).fill(black_box(JointMatrix::IDENTITY)));
        let times = race(vec![("", Crowd { count, ..lab.plain() }.frame()), ("", Box::new(store))]);
        let [ours, floor] = [0, 1].map(|index| times[index].1.median_ms * 1e6 / (count * joints) as f64);
        println!("| {count} characters | {ours:.1} | {floor:.1} |");
    }
    Ok(())
}
