//! The wall clock that budgets, the profiler and sliced work read. On the web the standard library has none.

use std::sync::OnceLock;
use std::time::Duration;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use web::Instant;

static WEB_CLOCK: OnceLock<fn() -> Duration> = OnceLock::new();

/// Gives the library a clock on `wasm32-unknown-unknown`, which has none. `now` is the time since any fixed moment, such
/// as `performance.now()`. Only the first call counts, and other platforms keep their own clocks.
///
/// Until then no time seems to pass: a [budget](crate::Scheduler::set_budget) is always met, a [`Profile`](crate::Profile)
/// holds zeros, and a [`CrowdSpawner`](crate::CrowdSpawner) with any time to spend finishes in one call.
pub fn set_web_clock(now: fn() -> Duration) {
    _ = WEB_CLOCK.set(now);
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod web {
    use std::time::Duration;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(super::WEB_CLOCK.get().map_or(Duration::ZERO, |now| now()))
        }

        pub fn elapsed(&self) -> Duration {
            Self::now() - *self
        }
    }

    impl std::ops::Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }
}
