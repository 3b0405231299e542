//! What outputs and pose rates save, and what a job node costs.

use playgraph::*;

use crate::lab::{Lab, race};
use crate::report::Report;

#[derive(Clone)]
struct Empty;

impl Job for Empty {}

pub fn run(lab: &Lab, report: &Report) -> std::io::Result<()> {
    let rig = lab.model.rig();
    let spread = |count: usize| {
        let gap = (rig.joint_count() / count).max(1);
        Output::exposed(rig, rig.joints().skip(gap - 1).step_by(gap).take(count)).unwrap()
    };
    let with = |output: Output| lab.plain().prepared(|character| character.set_output(&output).unwrap());
    let outputs = vec![
        ("every joint", with(Output::ALL)),
        ("and an empty job", lab.crowd(NodeDef::job(|_| Ok(Empty), [lab.two_clips()])).frame()),
        ("24 joints", with(spread(24))),
        ("4 joints", with(spread(4))),
        ("none", with(Output::NONE)),
    ];
    report.frames("outputs", "600 characters on one thread, by output", &race(outputs))?;

    let every = |steps| lab.plain().prepared(|character| character.set_pose_rate(PoseRate::Every(steps)).unwrap());
    let rates = vec![("full", every(1)), ("half", every(2)), ("quarter", every(4))];
    report.frames("rates", "600 characters on one thread, by pose rate", &race(rates))
}
