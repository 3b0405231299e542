//! Jobs as callbacks. Their state is plain bytes that the library holds, so it can copy, hash and save it.

// The header has the functions in the order of these modules, which the blank lines keep rustfmt from sorting.
mod setup;

mod running;

mod args;
mod callback;

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use playgraph::{Error, Job, JobSetup, Loader, LogicContext, PoseContext, StateForm};

use crate::growth::check_reserved;
use crate::status::{Fault, Outcome, PG_STATUS_LIMIT, PgStatus};
use args::Args;
pub use callback::PgJob;
pub use running::*;
use setup::Bindings;
pub use setup::*;

/// Each of a job's three blocks of memory may have this many bytes.
const MOST_BYTES: usize = 1 << 20;

/// A job of the host's. The callbacks run on any of a crowd's threads, many at once.
///
/// One that returns anything but `PG_STATUS_OK` fails the load, for `set_up`, or switches the job off for its character.
/// State is saved as its bytes, so it should hold no pointer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgJobKind {
    /// Its `kind` in a graph file.
    pub name: *const c_char,
    /// Passed on in `PgJob`. It has to last as long as the graphs that use the job, and their characters.
    pub user: *mut c_void,
    /// The bytes of `PgJob::settings`.
    pub settings_size: usize,
    /// The bytes of `PgJob::logic_state`.
    pub logic_state_size: usize,
    /// The bytes of `PgJob::pose_state`.
    pub pose_state_size: usize,
    /// Reads the node's arguments with the `pg_job_bind_` functions, once. It may also set the state that the job has
    /// whenever it starts. Any callback may be null.
    pub set_up: Option<unsafe extern "C" fn(job: *const PgJob) -> PgStatus>,
    /// Called in every step that ends with the node running.
    pub logic: Option<unsafe extern "C" fn(job: *const PgJob) -> PgStatus>,
    /// Called when the character is posed and the node has weight. The pose starts as its first input's.
    pub pose: Option<unsafe extern "C" fn(job: *const PgJob) -> PgStatus>,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

// SAFETY: the host is told that any thread may call them.
unsafe impl Send for PgJobKind {}
// SAFETY: as above.
unsafe impl Sync for PgJobKind {}

/// Memory that is aligned for any C type.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
struct Aligned([u8; 16]);

fn block(bytes: usize) -> Vec<Aligned> {
    vec![Aligned([0; 16]); bytes.div_ceil(16)]
}

/// What the characters of one node share.
struct Shared {
    name: String,
    kind: PgJobKind,
    settings: Vec<Aligned>,
    bindings: Bindings,
    /// The state that it starts with.
    first: Vec<Aligned>,
}

struct CallbackJob {
    shared: Arc<Shared>,
    /// The logic's, and then the pose's.
    state: Vec<Aligned>,
}

impl Clone for CallbackJob {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), state: self.state.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.shared.clone_from(&source.shared);
        self.state.clone_from(&source.state);
    }
}

impl PgJobKind {
    fn view(&self, settings: *const Aligned, state: &mut [Aligned], dt: f64) -> PgJob {
        let (logic, pose) = state.split_at_mut(self.logic_state_size.div_ceil(16));
        let (logic_state, pose_state) = (logic.as_mut_ptr().cast(), pose.as_mut_ptr().cast());
        PgJob { user: self.user, settings: settings.cast_mut().cast(), logic_state, pose_state, dt, reserved: [0; _] }
    }
}

impl CallbackJob {
    fn new((name, kind): (String, PgJobKind), args: Args, setup: &mut JobSetup) -> playgraph::Result<Self> {
        let mut settings = block(kind.settings_size);
        let mut first = [block(kind.logic_state_size), block(kind.pose_state_size)].concat();
        let bindings = setup::bind(kind.set_up, &kind.view(settings.as_mut_ptr(), &mut first, 0.0), args, setup)?;
        Ok(Self { state: first.clone(), shared: Arc::new(Shared { name, kind, settings, bindings, first }) })
    }

    /// How many of its state's blocks this form has.
    fn saved(&self, form: StateForm) -> usize {
        if form == StateForm::Full { self.state.len() } else { self.shared.kind.logic_state_size.div_ceil(16) }
    }

    fn run_logic(&mut self, logic: &mut LogicContext) {
        let Shared { name, kind, settings, bindings, .. } = &*self.shared;
        let job = kind.view(settings.as_ptr(), &mut self.state, logic.dt());
        running::run(
            kind.logic,
            &PgJob { pose_state: std::ptr::null_mut(), ..job },
            name,
            bindings,
            Stage::Logic(logic),
        );
    }
}

impl Job for CallbackJob {
    fn start(&mut self) {
        self.state.clone_from(&self.shared.first);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let Shared { name, kind, settings, bindings, .. } = &*self.shared;
        running::run(
            kind.pose,
            &kind.view(settings.as_ptr(), &mut self.state, pose.dt()),
            name,
            bindings,
            Stage::Pose(pose),
        );
    }

    fn checksum(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&self.state[..self.saved(StateForm::Logic)]))
    }

    fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> playgraph::Result<()> {
        bytes.extend_from_slice(bytemuck::cast_slice(&self.state[..self.saved(form)]));
        Ok(())
    }

    fn load_state(&mut self, form: StateForm, bytes: &[u8]) -> playgraph::Result<()> {
        let blocks = self.saved(form);
        let own: &mut [u8] = bytemuck::cast_slice_mut(&mut self.state[..blocks]);
        if own.len() != bytes.len() {
            return Err(Error::invalid(format!("its state has {} bytes, and {} were saved", own.len(), bytes.len())));
        }
        own.copy_from_slice(bytes);
        Ok(())
    }
}

/// A type of its own, since steps pass over a job whose type has no logic.
struct WithLogic(CallbackJob);

impl Clone for WithLogic {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Job for WithLogic {
    fn start(&mut self) {
        self.0.start();
    }

    fn logic(&mut self, logic: &mut LogicContext) {
        self.0.run_logic(logic);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        self.0.pose(pose);
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> playgraph::Result<()> {
        self.0.save_state(form, bytes)
    }

    fn load_state(&mut self, form: StateForm, bytes: &[u8]) -> playgraph::Result<()> {
        self.0.load_state(form, bytes)
    }
}

pub(crate) unsafe fn register(loader: Loader, &kind: &PgJobKind) -> Outcome<Loader> {
    check_reserved("PgJobKind", &kind.reserved)?;
    let name = text!(kind.name);
    if kind.settings_size.max(kind.logic_state_size).max(kind.pose_state_size) > MOST_BYTES {
        return Err(Fault::new(PG_STATUS_LIMIT, format!("job `{name}` has a block of over {MOST_BYTES} bytes")));
    }
    let named = (name.to_owned(), kind);
    Ok(match kind.logic {
        Some(_) => loader.job(name, move |args, setup| CallbackJob::new(named.clone(), args, setup).map(WithLogic)),
        None => loader.job(name, move |args, setup| CallbackJob::new(named.clone(), args, setup)),
    })
}
