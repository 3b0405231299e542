//! Messages over a socket that never waits. Each is the protocol's mark, a length of four bytes, and `postcard`'s bytes.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Begins every message. Change its last byte whenever a message's fields change.
const MARK: [u8; 4] = *b"pga1";
/// With more than this still to send, the other side is not keeping up.
const BEHIND_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Link {
    stream: TcpStream,
    most_message_bytes: usize,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
}

fn stranger() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the other side is not playgraph, or is of another version")
}

impl Link {
    pub fn new(stream: TcpStream, most_message_bytes: usize) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, most_message_bytes, incoming: Vec::new(), outgoing: Vec::new() })
    }

    pub fn is_behind(&self) -> bool {
        self.outgoing.len() > BEHIND_BYTES
    }

    /// Queues a message, for [`flush`](Self::flush).
    pub fn send(&mut self, message: &impl Serialize) {
        let bytes = postcard::to_allocvec(message).expect("every list in a message knows its length");
        self.outgoing.extend([&MARK[..], &(bytes.len() as u32).to_le_bytes(), &bytes].concat());
    }

    /// Sends as much as the socket takes.
    pub fn flush(&mut self) -> io::Result<()> {
        match self.stream.write(&self.outgoing) {
            Ok(sent) => drop(self.outgoing.drain(..sent)),
            Err(error) if error.kind() == ErrorKind::WouldBlock && self.outgoing.len() < 64 * BEHIND_BYTES => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The whole messages that have come. It is an error once the other side has gone, and they have all been taken.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Vec<T>> {
        let has_ended = match (&self.stream).take(self.most_message_bytes as u64).read_to_end(&mut self.incoming) {
            Ok(read) => read < self.most_message_bytes,
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        };
        let (mut messages, mut rest) = (Vec::new(), &self.incoming[..]);
        while let Some(([a, b, c, d, length @ ..], after)) = rest.split_first_chunk::<8>() {
            let length = u32::from_le_bytes(*length) as usize;
            if [*a, *b, *c, *d] != MARK || length > self.most_message_bytes {
                return Err(stranger());
            }
            let Some((bytes, after)) = after.split_at_checked(length) else { break };
            messages.push(postcard::from_bytes(bytes).map_err(|_| stranger())?);
            rest = after;
        }
        let taken = self.incoming.len() - rest.len();
        self.incoming.drain(..taken);
        if has_ended && messages.is_empty() {
            return Err(io::Error::new(ErrorKind::ConnectionAborted, "the other side has closed the connection"));
        }
        Ok(messages)
    }
}
