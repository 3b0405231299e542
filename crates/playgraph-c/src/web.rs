//! What the npm package needs besides the C functions: memory, files, and the message of a panic.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::{c_char, c_void};

use crate::limits::PgLimits;
use crate::loader::{PgFiles, PgLoader, PgLoaderSettings, pg_loader_create};
use crate::names::c_string;
use crate::status::PgStatus;

const ALIGNMENT: usize = 16;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Returns memory from [`web_alloc`] that holds the file, or null.
    fn open_file(path: *const c_char, length: *mut usize) -> *const u8;
    /// Throws the message, since a panic cannot be caught here.
    fn panicked(message: *const c_char);
}

fn layout(length: usize) -> Option<Layout> {
    Layout::from_size_align(length.max(1), ALIGNMENT).ok()
}

/// Null if there is not so much memory.
#[unsafe(no_mangle)]
unsafe extern "C" fn web_alloc(length: usize) -> *mut u8 {
    layout(length).map_or(std::ptr::null_mut(), |layout| alloc_zeroed(layout))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn web_free(bytes: *mut u8, length: usize) {
    layout(length).into_iter().for_each(|layout| dealloc(bytes, layout));
}

/// Has a panic throw its message.
#[unsafe(no_mangle)]
unsafe extern "C" fn web_start() {
    std::panic::set_hook(Box::new(|panic| panicked(c_string(&format!("playgraph {panic}")).as_ptr())));
}

/// Makes a loader that asks the host for its files.
#[unsafe(no_mangle)]
unsafe extern "C" fn web_loader_create(
    &limits: &PgLimits,
    pass_unknown_jobs: bool,
    buffers_anywhere: bool,
    loader: *mut PgLoader,
) -> PgStatus {
    unsafe extern "C" fn open(_: *mut c_void, path: *const c_char, length: *mut usize) -> *const u8 {
        open_file(path, length)
    }

    unsafe extern "C" fn close(_: *mut c_void, bytes: *const u8, length: usize) {
        web_free(bytes.cast_mut(), length);
    }

    let files = PgFiles { open: Some(open), close: Some(close), ..PgFiles::default() };
    let settings =
        PgLoaderSettings { files, limits, no_meshes: true, pass_unknown_jobs, buffers_anywhere, ..Default::default() };
    pg_loader_create(&settings, loader)
}

/// Makes a first graph for a model, as `playgraph new` does. `text` gets its graph file.
#[cfg(feature = "sources")]
#[unsafe(no_mangle)]
unsafe extern "C" fn web_starter_graph(
    loader: PgLoader,
    path: *const c_char,
    graph: *mut crate::PgGraph,
    text: *mut *const c_char,
) -> PgStatus {
    crate::status::call(|| {
        let (loader, path) = (loader.get()?, std::path::Path::new(text!(path)));
        let file = path.with_extension("ron");
        let starter = playgraph::StarterGraph::new(&loader.load_model(path)?, path, &file)?;
        output!(text).write(crate::names::lasting(starter.text()));
        output!(graph).write(crate::graph::Def::add(loader.load_str(starter.text(), file)?));
        Ok(())
    })
}
