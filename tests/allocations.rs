//! Steady frames allocate nothing. This is its own binary, with one test, as it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use playgraph::*;

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `alloc` above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const HERO_WITH_JOBS: &str = r#"Graph(
    include: ["hero.ron"],
    subgraphs: { "aim": Job(kind: "spring", args: { "root": "neck", "tip": "head" }, inputs: [TwoBoneIk(
        root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: (0.1, 1.3, 0.3), input: Loop("aim"),
    )]) },
)"#;

/// Transitions, inertial fades, restarts and events, with a new play on every frame for a tenth of the crowd.
fn busy_frames(scheduler: &mut Scheduler, crowd: GraphId, frames: usize) -> usize {
    let (mut dice, mut events) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..frames {
        for (index, hero) in scheduler[crowd].characters_mut().iter_mut().enumerate() {
            match dice.u32(..40) {
                _ if index % 10 == 0 => hero.play("gesture", ["wave", "punch"][dice.usize(..2)]).map(drop),
                0 => hero.set("speed", dice.f32() * 4.0),
                1 => hero.set(["crouching", "aiming", "grounded", "dead"][dice.usize(..4)], dice.u8(..3) == 0),
                2..7 => hero.fire(["jump", "roll", "attack", "attack", "hit"][dice.usize(..5)]),
                7 => hero.set("grounded", true),
                _ => Ok(()),
            }
            .unwrap();
            events += hero.events().len() + hero.states().count() - 2;
        }
        scheduler.update(1.0 / 60.0).unwrap();
    }
    events
}

#[test]
fn steady_frames_allocate_nothing() {
    let hero = Loader::new().load_str(HERO_WITH_JOBS, "graphs/jobs.ron").unwrap();
    for threads in [1, 2] {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        // Another crowd warms each worker's scratch memory, so the counted one is new from its first step.
        let new_crowd = || {
            let mut scheduler = Scheduler::new().with_pool(pool.clone());
            let crowd = scheduler.add(Graph::new());
            (0..300).for_each(|_| _ = scheduler[crowd].spawn(&hero));
            (scheduler, crowd)
        };
        let lone = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        pool.broadcast(|_| {
            let (scheduler, crowd) = new_crowd();
            busy_frames(&mut scheduler.with_pool(lone.clone()), crowd, 300)
        });
        let (mut scheduler, crowd) = new_crowd();
        // Called from outside the pool, rayon's own queue would allocate on one call in 63.
        let (events, allocations) = pool.install(|| {
            let before = ALLOCATIONS.load(Ordering::Relaxed);
            (busy_frames(&mut scheduler, crowd, 300), ALLOCATIONS.load(Ordering::Relaxed) - before)
        });
        assert!(events > 10_000, "{events}");
        assert_eq!(allocations, 0, "on {threads} threads");
    }
}
