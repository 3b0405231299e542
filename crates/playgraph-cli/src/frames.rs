//! The line that `run` and `replay` print after each step.

use std::io::Write;

use playgraph::glam::{DVec3, Vec3};
use playgraph::{Character, Event, EventValue};
use serde::Serialize;

use crate::output::{Object, Output, plain};

#[derive(Serialize)]
struct Frame<'a> {
    frame: u64,
    posed: bool,
    states: Object<&'a str, &'a str>,
    events: Vec<EventLine<'a>>,
    position: [f32; 3],
    yaw: f32,
    root_motion_weight: f32,
    joints: Object<&'a str, [f32; 16]>,
    floats: Object<&'a str, f32>,
    hash: String,
}

#[derive(Serialize)]
struct EventLine<'a> {
    kind: &'static str,
    name: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outgoing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clip: Option<&'a str>,
    seconds: f64,
    weight: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Object<&'a str, &'a EventValue>>,
}

impl<'a> From<&'a Event> for EventLine<'a> {
    fn from(event: &'a Event) -> Self {
        Self {
            kind: event.kind().as_str(),
            name: event.name(),
            outgoing: event.is_outgoing(),
            node: event.node_name(),
            clip: event.clip().map(|clip| clip.name()),
            seconds: event.seconds(),
            weight: event.weight(),
            data: (!event.data().is_empty()).then(|| Object(event.data().iter().collect())),
        }
    }
}

/// Prints a line about the first character after each step.
#[derive(Default)]
pub struct Printer {
    frame: u64,
    position: DVec3,
    yaw: f64,
}

impl Printer {
    pub fn print(&mut self, characters: &[Character], out: &mut Output) -> std::io::Result<()> {
        characters[0].root_motion().apply_f64(&mut self.position, &mut self.yaw);
        self.frame += 1;
        print(&describe(self.frame - 1, characters, self.position.as_vec3(), self.yaw as f32), out)
    }
}

fn describe(frame: u64, characters: &[Character], position: Vec3, yaw: f32) -> Frame<'_> {
    let (first, rig) = (&characters[0], characters[0].rig());
    Frame {
        frame,
        posed: first.was_posed(),
        states: Object(first.states().collect()),
        events: first.events().iter().map(Into::into).collect(),
        position: position.into(),
        yaw,
        root_motion_weight: first.root_motion().weight,
        joints: Object(
            rig.joints().map(|joint| (rig.joint_name(joint), first.joint_matrix(joint).to_cols_array())).collect(),
        ),
        floats: Object(rig.channels().map(|channel| (rig.channel_name(channel), first.float(channel))).collect()),
        hash: format!(
            "{:016x}",
            characters.iter().fold(0, |hash: u64, one| hash.wrapping_mul(0x0100_0000_01b3) ^ one.pose_hash())
        ),
    }
}

fn print(line: &Frame, out: &mut Output) -> std::io::Result<()> {
    if out.json {
        return out.json_line(line);
    }
    let states = line.states.0.iter().map(|(machine, state)| format!("  {machine}={state}"));
    let events = line.events.iter().map(|event| format!("  [{} {}]", event.kind, event.name));
    let ([x, y, z], text) = (line.position, plain(&states.chain(events).collect::<String>()));
    writeln!(out, "{:>5}  at ({x:.3}, {y:.3}, {z:.3}) yaw {:.3}{text}", line.frame, line.yaw)
}
