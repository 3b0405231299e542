//! Writing to standard output and standard error, without panicking when they are closed.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

pub use playgraph_tooling::terminal::plain;
use serde::{Serialize, Serializer};

pub struct Output {
    pub json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new() -> Self {
        Self { json: false, stdout: BufWriter::new(io::stdout()) }
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut *self, value)?;
        writeln!(self)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush().map_err(named)
    }
}

/// Says in an error that it was standard output that failed.
pub fn named(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
}

/// Prints an error or a warning.
pub fn complain(severity: &str, message: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(io::stderr(), "{severity}: {}", plain(&for_the_command(&message.to_string())));
}

/// A message of the library's, with this command's way out in place of a program's.
pub fn for_the_command(message: &str) -> String {
    message.replace("`Limits::", "`--limit ").replace("`Loader::buffers_anywhere`", "`--buffers-anywhere`")
}

/// A JSON object whose keys stay in this order.
pub struct Object<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
