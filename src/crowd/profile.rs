//! What the profiler records.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use super::FrameStats;
use crate::base::timer::{WORK_NAMES, WorkTimes};
use crate::base::wall_clock::Instant;

/// One thread's share of one pass.
#[derive(Clone, Debug)]
pub(super) struct Shift {
    /// 0 for a thread outside the pool, and otherwise its index there plus 1.
    pub thread: usize,
    pub start: Instant,
    pub length: Duration,
    pub characters: usize,
    pub work: WorkTimes,
}

/// One thread's totals in a [`Profile`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WorkerStats {
    /// Its index in the pool; None for the calling thread.
    pub thread: Option<usize>,
    /// The time that it worked.
    pub busy: Duration,
    /// The characters that it took, over all passes.
    pub characters: usize,
}

/// A scheduler's passes since [`start_profile`](crate::Scheduler::start_profile). It prints as a summary.
///
/// Reading the clock at every node slows the frames that are being measured.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    frames: Vec<Duration>,
    shifts: Vec<Shift>,
}

impl Profile {
    /// A pass that only poses is the second half of the frame before.
    pub(super) fn record(&mut self, length: Duration, begins_frame: bool, shifts: Vec<Shift>) {
        match self.frames.last_mut().filter(|_| !begins_frame) {
            Some(frame) => *frame += length,
            None => self.frames.push(length),
        }
        self.shifts.extend(shifts);
    }

    /// The frame times. A frame is a pass that advances, with any that only pose after it.
    pub fn frames(&self) -> FrameStats {
        FrameStats::of(self.frames.iter().copied())
    }

    /// Each thread that took part.
    pub fn workers(&self) -> Vec<WorkerStats> {
        let mut workers = std::collections::BTreeMap::<usize, WorkerStats>::new();
        for shift in &self.shifts {
            let worker = workers.entry(shift.thread).or_default();
            (worker.thread, worker.busy) = (shift.thread.checked_sub(1), worker.busy + shift.length);
            worker.characters += shift.characters;
        }
        workers.into_values().collect()
    }

    /// The time, over all threads, of each kind of node's logic and each kind of pose work, longest first.
    pub fn work(&self) -> Vec<(&'static str, Duration)> {
        let total = |kind: usize| self.shifts.iter().map(|shift| shift.work[kind]).sum::<Duration>();
        let mut work: Vec<_> = WORK_NAMES.iter().enumerate().map(|(kind, name)| (*name, total(kind))).collect();
        work.retain(|(_, time)| !time.is_zero());
        work.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        work
    }

    /// Writes a timeline of each thread, in the Chrome trace format that Perfetto opens.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_trace(&self, mut out: impl Write) -> io::Result<()> {
        write!(out, r#"[{{"ph":"M","pid":1,"name":"process_name","args":{{"name":"playgraph"}}}}"#)?;
        for worker in self.workers() {
            let (id, name) = (worker.thread.map_or(0, |thread| thread + 1), worker.name());
            write!(
                out,
                ",\n{{\"ph\":\"M\",\"pid\":1,\"tid\":{id},\"name\":\"thread_name\",\"args\":{{\"name\":\"{name}\"}}}}"
            )?;
        }
        let micros = |time: Duration| time.as_nanos() as f64 / 1e3;
        let Some(first) = self.shifts.iter().map(|shift| shift.start).min() else { return writeln!(out, "]") };
        for Shift { thread, start, length, characters, work } in &self.shifts {
            let (start, length) = (micros(*start - first), micros(*length));
            write!(
                out,
                ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{thread},\"name\":\"pass\",\"ts\":{start},\"dur\":{length},"
            )?;
            write!(out, "\"args\":{{\"characters\":{characters}")?;
            for (name, time) in WORK_NAMES.iter().zip(work).filter(|(_, time)| !time.is_zero()) {
                write!(out, ",\"{name} (us)\":{}", micros(*time))?;
            }
            write!(out, "}}}}")?;
        }
        writeln!(out, "]")
    }
}

impl WorkerStats {
    fn name(&self) -> String {
        self.thread.map_or_else(|| "caller".to_owned(), |thread| format!("worker {thread}"))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = self.frames.len().max(1);
        let a_frame = |time: Duration| time.as_secs_f64() * 1e3 / frames as f64;
        write!(f, "{}", self.frames())?;
        for worker in self.workers() {
            write!(
                f,
                "\n  {:<16} {:>8.3} ms and {} characters a frame",
                worker.name(),
                a_frame(worker.busy),
                worker.characters / frames
            )?;
        }
        self.work()
            .into_iter()
            .try_for_each(|(name, time)| write!(f, "\n  {name:<16} {:>8.3} ms a frame", a_frame(time)))
    }
}
