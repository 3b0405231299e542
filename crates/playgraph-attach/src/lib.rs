//! Lets `playgraph-viewer` watch the characters of a running game: their poses, states, events and "why not".
//!
//! The game opts in with one call in each frame, after it has stepped its characters.
//!
//! ```no_run
//! # use playgraph::{Graph, GraphDef};
//! let mut crowd = Graph::new();
//! crowd.spawn(&GraphDef::load("hero.ron")?);
//! loop {
//!     crowd.step(1.0 / 60.0)?;
//!     playgraph_attach::serve(1.0 / 60.0, crowd.characters().iter().enumerate())?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It listens on 127.0.0.1 alone, and a viewer can change nothing. Any program on the machine can watch, so leave the call
//! out of a build that you ship.

mod server;
#[doc(hidden)]
pub mod wire;

use std::fmt::Display;
use std::io;
use std::sync::{LazyLock, Mutex, PoisonError};

use playgraph::Character;

pub use server::Server;

/// The port that [`serve`] listens on, and that the viewer tries unless it is told another.
pub const PORT: u16 = 47_347;

/// As [`Server::serve`], on a server that the first call starts on [`PORT`].
///
/// # Errors
/// If that port could not be had, as when another game has it. A [`Server`] can take any port.
pub fn serve<'a, N: Display>(
    seconds: impl Into<f64>,
    characters: impl IntoIterator<Item = (N, &'a Character)>,
) -> io::Result<()> {
    static SERVER: LazyLock<io::Result<Mutex<Server>>> = LazyLock::new(|| Server::listen(PORT).map(Mutex::new));
    let server = SERVER.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))?;
    server.lock().unwrap_or_else(PoisonError::into_inner).serve(seconds, characters);
    Ok(())
}
