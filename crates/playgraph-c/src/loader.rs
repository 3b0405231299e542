//! Loaders, and loading graphs.

use std::ffi::{c_char, c_void};
use std::io;
use std::path::Path;

use playgraph::Loader;

use crate::graph::{Def, PgGraph};
use crate::growth::check_reserved;
use crate::handles::{self, Object};
use crate::job::{PgJobKind, register};
use crate::limits::PgLimits;
use crate::names::c_string;
use crate::status::{Outcome, PgStatus, call};

/// Reads files. What it loads twice, it shares. Wherever one is taken, a null one stands for the default settings.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgLoader {
    /// 0 for none.
    pub id: u32,
}

impl Object for Loader {
    const KIND: &str = "loader";
}

/// Files from the host, as from an archive. Several threads may call these at once.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgFiles {
    /// Passed to both.
    pub user: *mut c_void,
    /// Returns a file's bytes and sets their length, or returns null if it is not there. Null reads from the disk.
    pub open: Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, length: *mut usize) -> *const u8>,
    /// Takes back what `open` returned. It may be null.
    pub close: Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const u8, length: usize)>,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

// SAFETY: the host is told that any thread may call them.
unsafe impl Send for PgFiles {}
// SAFETY: as above.
unsafe impl Sync for PgFiles {}

impl PgFiles {
    unsafe fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (path, mut length) = (c_string(&path.to_string_lossy()), 0);
        let start = self.open.map_or(std::ptr::null(), |open| open(self.user, path.as_ptr(), &mut length));
        if start.is_null() {
            return Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file"));
        }
        let bytes = std::slice::from_raw_parts(start, length).to_vec();
        self.close.inspect(|close| close(self.user, start, length));
        Ok(bytes)
    }
}

/// How a loader works. Start from all zeros.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgLoaderSettings {
    /// Where files come from.
    pub files: PgFiles,
    /// The most that a load accepts.
    pub limits: PgLimits,
    /// If not null, no file outside this folder is read.
    pub confine_to: *const c_char,
    /// The host's jobs, which graphs name as `Job(kind: "..")`.
    pub jobs: *const PgJobKind,
    /// How many of those there are.
    pub job_count: usize,
    /// Graphs keep no meshes, which suits a server or an engine that has its own.
    pub no_meshes: bool,
    /// A job that the loader lacks shows its first input, with a warning, and is no error.
    pub pass_unknown_jobs: bool,
    /// A model's buffers may lie outside its folder.
    pub buffers_anywhere: bool,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

impl PgLoader {
    pub(crate) fn get(self) -> Outcome<Loader> {
        if self.id == 0 { Ok(Loader::new().keep_models()) } else { Ok(Loader::clone(&*handles::get(self.id)?)) }
    }
}

/// Makes a loader.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_loader_create(settings: *const PgLoaderSettings, loader: *mut PgLoader) -> PgStatus {
    call(|| {
        let (settings, loader) = (input!(settings), output!(loader));
        let &PgLoaderSettings { files, confine_to, jobs, job_count, no_meshes, pass_unknown_jobs, .. } = settings;
        check_reserved("PgLoaderSettings", &settings.reserved)?;
        check_reserved("PgFiles", &files.reserved)?;
        let mut made = Loader::new().limits(settings.limits.get()?);
        made = optional_text!(confine_to).into_iter().fold(made, Loader::confine_to);
        if settings.buffers_anywhere {
            made = made.buffers_anywhere();
        }
        if files.open.is_some() {
            made = made.files(move |path| files.read(path));
        }
        if !no_meshes {
            made = made.keep_models();
        }
        if pass_unknown_jobs {
            made = made.pass_unknown_jobs();
        }
        made = list!(jobs, job_count).iter().try_fold(made, |made, kind| register(made, kind))?;
        loader.write(PgLoader { id: handles::add(made) });
        Ok(())
    })
}

/// Destroys a loader. What it has loaded stays.
#[unsafe(no_mangle)]
pub extern "C" fn pg_loader_destroy(loader: PgLoader) -> PgStatus {
    call(|| handles::remove::<Loader>(loader.id))
}

/// Reads a graph file or a bundle. The message has the file, line and column of every problem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_load(loader: PgLoader, path: *const c_char, graph: *mut PgGraph) -> PgStatus {
    call(|| {
        output!(graph).write(Def::add(loader.get()?.load(text!(path))?));
        Ok(())
    })
}

/// Reads a bundle that is in memory. The bytes are not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_load_bytes(
    loader: PgLoader,
    bytes: *const u8,
    length: usize,
    graph: *mut PgGraph,
) -> PgStatus {
    call(|| {
        // The bundle is dropped before this returns, and its graph borrows nothing from it.
        output!(graph).write(Def::add(loader.get()?.open_bundle_bytes(list!(bytes, length))?.graph()?));
        Ok(())
    })
}
