//! Seeded random cases, and the odd values that they are made of.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

pub use fastrand::Rng;

const ODD: [f64; 26] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    1e-6,
    2e-5,
    1e-12,
    1e-20,
    1e-38,
    1e-45,
    255.0,
    3600.0,
    65535.0,
    1e6,
    -1e6,
    1e9,
    9e14,
    -9e14,
    1e20,
    1e30,
    3.4e38,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

pub trait Dice {
    fn one_in(&mut self, count: u32) -> bool;
    fn pick<T: Clone>(&mut self, items: &[T]) -> T;

    fn odd(&mut self) -> f64 {
        self.pick(&ODD)
    }

    /// One of the usual values or, one time in `rarity`, an odd one.
    fn mostly(&mut self, rarity: u32, usual: &[f64]) -> f64 {
        if self.one_in(rarity) { self.odd() } else { self.pick(usual) }
    }
}

impl Dice for Rng {
    fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.usize(..items.len())].clone()
    }
}

/// A case that takes this long has hung. None needs a hundredth of it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Ends the process, naming the case, unless it is sent the next one's name or is dropped in time.
fn watchdog() -> Sender<String> {
    let (sender, cases) = channel();
    std::thread::spawn(move || {
        let mut case = String::new();
        loop {
            match cases.recv_timeout(PATIENCE) {
                Ok(next) => case = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    std::io::Write::write_all(&mut std::io::stderr(), format!("{case} hangs\n").as_bytes()).ok();
                    std::process::abort()
                }
            }
        }
    });
    sender
}

/// Runs cases, each from its own seed. A case says whether its input was accepted, and both outcomes have to occur.
pub fn campaign(name: &str, cases: u64, mut case: impl FnMut(&mut Rng) -> bool) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<f64>().expect("a number"));
    let first = setting("PLAYGRAPH_SEED").unwrap_or(0.0) as u64;
    let cases = ((cases as f64 * setting("PLAYGRAPH_FUZZ").unwrap_or(1.0)) as u64).max(1);
    let (mut accepted, mut failed, watchdog) = (0, Vec::new(), watchdog());
    for seed in first..first + cases {
        // With `--nocapture`, the last of these names a case that runs out of memory.
        eprintln!("{name} {seed}");
        watchdog.send(format!("{name} {seed}")).unwrap();
        match catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)))) {
            Ok(outcome) => accepted += u64::from(outcome),
            Err(_) => failed.push(seed),
        }
    }
    eprintln!("{name}: {cases} cases, {accepted} accepted, {} failed", failed.len());
    assert!(failed.is_empty(), "PLAYGRAPH_FUZZ=0 runs only the case of PLAYGRAPH_SEED; these fail: {failed:?}");
    assert!(cases < 50 || (0 < accepted && accepted < cases), "{accepted} of {cases} cases were accepted");
}
