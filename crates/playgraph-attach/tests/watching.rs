//! A game and a viewer in one process.

#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../tests/hostile/dice.rs"]
mod dice;
#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../tests/hostile/mutate.rs"]
mod mutate;

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use playgraph::{Character, GraphDef};
use playgraph_attach::Server;
use playgraph_attach::wire::{Frame, Link, Message, Request, Skeleton};

fn heroes() -> [Character; 2] {
    let def = GraphDef::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/hero.ron")).unwrap();
    [0; 2].map(|_| Character::new(&def))
}

fn connect(server: &Server) -> TcpStream {
    TcpStream::connect((Ipv4Addr::LOCALHOST, server.port())).unwrap()
}

fn watch(server: &Server, name: &str) -> Link {
    let mut link = Link::new(connect(server), 1 << 24).unwrap();
    link.send(&Request { name: Some(name.into()) });
    link.flush().unwrap();
    link
}

/// Runs frames until `find` has something.
fn until<T>(server: &mut Server, heroes: &[Character], mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        server.serve(0.01, ["ann", "bob"].into_iter().zip(heroes));
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it hangs");
    }
}

#[test]
fn a_viewer_sees_the_names_and_the_character_that_it_picks() {
    let (mut server, mut heroes) = (Server::listen(0).unwrap(), heroes());
    heroes[1].fire("roll").unwrap();
    heroes[1].step(0.1).unwrap();
    let (mut link, mut seen) = (watch(&server, "bob"), Vec::new());
    until(&mut server, &heroes, || {
        seen.extend(link.receive::<Message>().unwrap());
        (seen.len() >= 4).then_some(())
    });
    let [Message::Watching(_), Message::Skeleton(skeleton), Message::Frame(frame), Message::Names(names), ..] =
        &seen[..]
    else {
        panic!("{seen:?}")
    };
    assert!(names == &["ann", "bob"] && skeleton.to_rig().unwrap().joint("hand.R").is_ok());
    assert!(frame.matrices.iter().eq(heroes[1].joint_matrices().iter().map(|matrix| &matrix.rows)));
    let body = &frame.overview.machines[0];
    let to_dead = body.transitions.iter().find(|transition| transition.to == "dead").unwrap();
    assert_eq!((body.current.as_deref(), &*to_dead.why_not), (Some("roll"), "dead is false"));
}

#[test]
fn with_no_viewer_the_characters_are_not_looked_at() {
    let mut looked = false;
    Server::listen(0).unwrap().serve(0.01, heroes().iter().enumerate().inspect(|_| looked = true));
    assert!(!looked);
}

#[test]
fn a_stranger_is_told_nothing_and_dropped() {
    let (mut server, heroes) = (Server::listen(0).unwrap(), heroes());
    let mut stream = connect(&server);
    stream.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    let mut link = Link::new(stream, 1 << 24).unwrap();
    until(&mut server, &heroes, || link.receive::<Message>().map(|told| assert!(told.is_empty())).err());
}

#[test]
fn a_viewer_that_stalls_misses_frames_and_then_catches_up() {
    let (mut server, heroes, mut frames) = (Server::listen(0).unwrap(), heroes(), 0);
    let mut link = watch(&server, "ann");
    (0..6000).for_each(|_| server.serve(0.01, ["ann"].into_iter().zip(&heroes)));
    until(&mut server, &heroes, || {
        let mut times = link
            .receive()
            .unwrap()
            .into_iter()
            .filter_map(|told| if let Message::Frame(frame) = told { Some(frame.seconds) } else { None });
        times.find(|seconds| {
            frames += 1;
            *seconds > 60.005
        })
    });
    assert!(frames < 5000, "{frames}");
}

#[test]
fn a_port_that_is_taken_is_named() {
    let server = Server::listen(0).unwrap();
    assert!(Server::listen(server.port()).unwrap_err().to_string().contains(&format!("port {}", server.port())));
}

/// Both ends of a new connection.
fn pair(listener: &TcpListener) -> (TcpStream, TcpStream) {
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (near, listener.accept().unwrap().0)
}

/// The bytes that a link sends for these messages.
fn encoded(messages: &[impl serde::Serialize]) -> Vec<u8> {
    let (mut near, far) = pair(&TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let (mut link, mut bytes) = (Link::new(far, 0).unwrap(), Vec::new());
    messages.iter().for_each(|message| link.send(message));
    link.flush().unwrap();
    drop(link);
    near.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_games_damaged_messages_are_read_or_refused() {
    let ([hero, _], listener) = (heroes(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let messages = [
        Message::Watching(Some("ann".into())),
        Message::Skeleton(Skeleton::of(hero.rig())),
        Message::Frame(Box::new(Frame::of(&hero, 1.0))),
        Message::Names(vec!["ann".into(), "bob".into()]),
    ];
    let whole = encoded(&messages);
    dice::campaign("messages", 300, |dice| {
        let ((viewer, mut game), mut bytes) = (pair(&listener), whole.clone());
        mutate::bytes(dice, &mut bytes);
        game.write_all(&bytes).unwrap();
        drop(game);
        let (mut link, mut usable) = (Link::new(viewer, 1 << 24).unwrap(), 0);
        while let Ok(told) = link.receive::<Message>() {
            usable += told.iter().filter(|own| !matches!(own, Message::Skeleton(own) if own.to_rig().is_err())).count();
        }
        usable == messages.len()
    });
}

#[test]
fn a_damaged_request_is_answered_or_dropped() {
    let (mut server, heroes) = (Server::listen(0).unwrap(), heroes());
    let whole = encoded(&[Some("ann"), None, Some("bob")].map(|name| Request { name: name.map(Into::into) }));
    dice::campaign("requests", 100, |dice| {
        let (mut stream, mut bytes) = (connect(&server), whole.clone());
        mutate::bytes(dice, &mut bytes);
        stream.write_all(&bytes).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let (mut link, mut is_answered) = (Link::new(stream, 1 << 24).unwrap(), false);
        until(&mut server, &heroes, || link.receive::<Message>().map(|told| is_answered |= !told.is_empty()).err());
        is_answered
    });
}
