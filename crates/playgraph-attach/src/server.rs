//! The game's side.

use std::fmt::{Display, Write};
use std::io;
use std::net::{Ipv4Addr, TcpListener};

use playgraph::{Character, Rig};

use crate::wire::{Frame, Link, Message, Request, Skeleton};

const MOST_VIEWERS: usize = 4;
/// The names of more characters than this are not sent.
const MOST_NAMES: usize = 10_000;
/// The names are sent again after this many frames, which may be those of a paused game.
const FRAMES_A_LIST: u32 = 30;
/// A connection that has asked for nothing after this many frames is no viewer.
const FRAMES_TO_ASK: u32 = 600;
const MOST_REQUEST_BYTES: usize = 4096;

/// Listens for viewers on the loopback address. It has no thread, and never waits.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    port: u16,
    viewers: Vec<Viewer>,
    seconds: f64,
}

#[derive(Debug)]
struct Viewer {
    link: Link,
    /// None until it has spoken, and it is sent nothing until then.
    request: Option<Request>,
    /// The frames since it connected, or since its last request.
    frames: u32,
    /// The rig that it was last sent.
    rig: Option<Rig>,
}

impl Server {
    /// Listens on this port of 127.0.0.1, or on any free one if it is 0.
    ///
    /// # Errors
    /// If the port is taken.
    pub fn listen(port: u16) -> io::Result<Self> {
        let refused = |error: io::Error| io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refused)?;
        listener.set_nonblocking(true)?;
        Ok(Self { port: listener.local_addr()?.port(), listener, viewers: Vec::new(), seconds: 0.0 })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Shows viewers the step of `seconds` that the characters have just taken. Each comes with a name that it keeps from
    /// frame to frame, such as its entity's.
    ///
    /// With no viewer, this is one system call, and neither allocates nor looks at the characters. A viewer that falls
    /// behind misses frames.
    pub fn serve<'a, N: Display>(
        &mut self,
        seconds: impl Into<f64>,
        characters: impl IntoIterator<Item = (N, &'a Character)>,
    ) {
        self.seconds += Some(seconds.into()).filter(|seconds| seconds.is_finite() && *seconds > 0.0).unwrap_or(0.0);
        // A connection past the limit is accepted too, so that dropping it closes it.
        if let Ok((stream, _)) = self.listener.accept()
            && self.viewers.len() < MOST_VIEWERS
            && let Ok(link) = Link::new(stream, MOST_REQUEST_BYTES)
        {
            self.viewers.push(Viewer { link, request: None, frames: 0, rig: None });
        }
        self.viewers.retain_mut(|viewer| viewer.listen().is_ok());
        if self.viewers.is_empty() {
            return;
        }
        let wants_names = self.viewers.iter().any(Viewer::wants_names);
        let (mut name, mut names) = (String::new(), Vec::new());
        for (own, character) in characters {
            name.clear();
            _ = write!(name, "{own}");
            if wants_names && names.len() < MOST_NAMES {
                names.push(name.clone());
            }
            let watches =
                |viewer: &&mut Viewer| viewer.request.as_ref().is_some_and(|own| own.name.as_ref() == Some(&name));
            self.viewers.iter_mut().filter(watches).for_each(|viewer| viewer.show(character, self.seconds));
        }
        let names = Message::Names(names);
        self.viewers.retain_mut(|viewer| {
            if viewer.wants_names() {
                viewer.link.send(&names);
            }
            viewer.frames = viewer.frames.wrapping_add(1);
            viewer.link.flush().is_ok()
        });
    }
}

impl Viewer {
    fn listen(&mut self) -> io::Result<()> {
        if let Some(request) = self.link.receive::<Request>()?.pop() {
            self.link.send(&Message::Watching(request.name.clone()));
            (self.request, self.rig, self.frames) = (Some(request), None, 0);
        }
        if self.request.is_none() && self.frames > FRAMES_TO_ASK { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
    }

    fn wants_names(&self) -> bool {
        self.request.is_some() && self.frames.is_multiple_of(FRAMES_A_LIST) && !self.link.is_behind()
    }

    fn show(&mut self, character: &Character, seconds: f64) {
        if self.link.is_behind() {
            return;
        }
        let rig = character.rig();
        if !self.rig.as_ref().is_some_and(|known| known.accepts(rig) && rig.accepts(known)) {
            self.link.send(&Message::Skeleton(Skeleton::of(rig)));
            self.rig = Some(rig.clone());
        }
        self.link.send(&Message::Frame(Box::new(Frame::of(character, seconds))));
    }
}
