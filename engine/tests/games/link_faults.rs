//! Peers that misbehave. Each talks only to a port that its own test has opened.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;

use botchart::link::{Client, News, Server};
use botchart::{Value, Verdict};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::linked_game::{Game, TOKEN, wait};

const HELLO: &str = r#"{"protocol":1,"token":"sesame"}"#;
/// One request of each kind, as version 1 of the protocol has them. Every later build must take these.
const REQUESTS: &str = include_str!("../../../tests/stored/1/link-requests.jsonl");
/// Likewise the replies, with every kind of verdict.
const REPLIES: &str = include_str!("../../../tests/stored/1/link-replies.jsonl");

struct Peer(BufReader<TcpStream>);

impl Peer {
    fn new(port: u16) -> Peer {
        Peer(BufReader::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap()))
    }

    fn welcomed(port: u16) -> Peer {
        let mut peer = Peer::new(port);
        assert!(peer.ask(HELLO).starts_with(r#"{"welcome":{"protocol":1"#));
        peer
    }

    /// The reply, which is empty if the other side has hung up.
    fn ask(&mut self, line: impl AsRef<[u8]>) -> String {
        self.0.get_mut().write_all(&[line.as_ref(), b"\n"].concat()).ok();
        let mut reply = String::new();
        self.0.read_line(&mut reply).ok();
        reply
    }
}

/// Runs the game for as long as `peer` talks to its port.
fn beside<T: Send>(game: &mut Game, peer: impl FnOnce(u16) -> T + Send) -> T {
    let port = game.link.port();
    thread::scope(|scope| {
        let peer = scope.spawn(move || peer(port));
        game.run_until(|_| peer.is_finished());
        peer.join().unwrap()
    })
}

/// Changes a byte, or makes a number huge.
fn mangle(line: &str, random: &mut SplitMix64) -> Vec<u8> {
    let mut bytes = line.as_bytes().to_vec();
    let digits: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
    if digits.is_empty() || random.random_bool(0.2) {
        bytes[random.random_range(0..line.len())] = random.random_range(11..=255);
    } else {
        let at = digits[random.random_range(0..digits.len())];
        let number = ["1", "9", "4294967296", "18446744073709551615"][random.random_range(0..4)];
        bytes.splice(at..=at, number.bytes());
    }
    bytes
}

#[test]
fn the_requests_of_version_1_are_understood() {
    let replies = beside(&mut Game::new(), |port| {
        let mut peer = Peer::welcomed(port);
        REQUESTS.lines().map(|line| peer.ask(line)).collect::<Vec<_>>()
    });
    for reply in replies {
        assert!(reply.ends_with('\n') && !reply.contains("refused"), "{reply}");
    }
}

#[test]
fn the_replies_of_version_1_are_understood() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    let game = thread::spawn(move || {
        let mut client = Peer(BufReader::new(listener.accept().unwrap().0));
        client.0.read_line(&mut String::new()).unwrap();
        REPLIES.lines().for_each(|line| drop(client.ask(line)));
    });
    let (mut client, mut news) = (Client::connect(port, TOKEN, || {}).unwrap(), Vec::new());
    game.join().unwrap();
    wait(|| {
        news.extend(client.poll());
        matches!(news.last(), Some(News::Closed(_))).then_some(())
    });
    let [
        News::Machine { crowd: 0 },
        News::Trace { trace, .. },
        News::Hit { breakpoint: 0, .. },
        News::Bots { bots, .. },
        News::Pushed { crowds: 1 },
        News::Refused(_),
        News::Closed(_),
    ] = &news[..]
    else {
        panic!("{news:#?}");
    };
    let (states, transitions) = (trace.machine.states(), trace.machine.transitions());
    assert_eq!((bots[0].id, &client.crowds()[0].counts[..]), (trace.bot, &[5, 4, 1][..]));
    assert_eq!(trace.variables()[0].1, Value::Float(f32::NEG_INFINITY));
    assert_eq!(trace.explain(transitions[9].id), Verdict::Lost { to: transitions[0].id });
    assert_eq!((trace.unhandled(), trace.choices()[0].picked), (vec!["go"], Some(states[2].id)));
}

#[test]
fn nobody_gets_in_without_the_token_and_the_version() {
    assert!(Server::listen(0, "").is_err());
    let mut game = Game::new();
    let port = game.link.port();
    let wrong = Client::connect(port, "sesamo", || {}).err().unwrap();
    assert!(wrong.message.contains("the token is wrong"), "{wrong}");
    for (hello, cause) in [
        (r#"{"protocol":1,"token":""}"#, "token is wrong"),
        (r#"{"protocol":2,"token":"sesame"}"#, "speaks protocol 1"),
        ("\"pause\"", "cannot be used"),
        ("GET / HTTP/1.1", "cannot be used"),
        (&"x".repeat(1500), "longer than 1024 bytes"),
    ] {
        let mut peer = Peer::new(port);
        let reply = peer.ask(hello);
        assert!(reply.contains(cause), "{reply}");
        assert_eq!(peer.ask("\"pause\""), "");
        game.frame();
        assert!(!game.link.is_attached());
    }
}

#[test]
fn the_port_is_held_until_the_server_is_dropped() {
    let server = Server::listen(0, TOKEN).unwrap();
    let port = server.port();
    assert!(Server::listen(port, TOKEN).err().unwrap().message.contains("cannot listen"));
    drop(server);
    assert!(Server::listen(port, TOKEN).is_ok());
}

#[test]
fn a_client_that_pauses_and_falls_silent_is_dropped() {
    let mut game = Game::new();
    let _silent = beside(&mut game, |port| {
        let mut peer = Peer::welcomed(port);
        assert_eq!(peer.ask("\"pause\""), "\"done\"\n");
        peer
    });
    assert!(game.link.is_paused());
    game.run_until(|game| !game.link.is_paused());
    assert!(!game.link.is_attached());
}

#[test]
fn a_client_that_never_reads_neither_holds_the_game_nor_keeps_the_next_out() {
    let mut game = Game::new();
    let mut deaf = Peer::welcomed(game.link.port());
    deaf.0.get_mut().write_all("\"look\"\n".repeat(5000).as_bytes()).unwrap();
    game.run_until(|game| game.link.is_attached());
    let start = game.crowd.ticks();
    (0..10_000).for_each(|_| game.frame());
    assert_eq!(game.crowd.ticks(), start + 10_000);
    assert_eq!(game.attach().crowds()[0].bots, 5);
}

#[test]
fn a_request_that_is_too_long_ends_the_connection() {
    let mut game = Game::new();
    beside(&mut game, |port| {
        let mut peer = Peer::welcomed(port);
        peer.ask("\"pause\"");
        let reply = peer.ask(format!("{}\"look\"", " ".repeat(8 << 20)));
        assert!(reply.is_empty() || reply.contains("longer than"), "{reply}");
    });
    game.run_until(|game| !game.link.is_paused());
}

#[test]
fn mangled_requests_do_no_harm() {
    let mut game = Game::new();
    let refused = beside(&mut game, |port| {
        let (mut random, mut peer, mut refused) =
            (SplitMix64::seed_from_u64(1), Peer::welcomed(port), 0);
        for line in REQUESTS.lines().cycle().take(200) {
            let reply = peer.ask(mangle(line, &mut random));
            assert!(reply.ends_with('\n'), "no reply near {line}");
            refused += usize::from(reply.contains("refused"));
            if reply.contains("cannot be used") {
                peer = Peer::welcomed(port);
            }
        }
        refused
    });
    assert!((50..200).contains(&refused), "{refused}");
    assert_eq!(game.attach().crowds()[0].bots, 5);
}

#[test]
fn mangled_views_end_the_link_or_give_traces_that_can_be_asked() {
    let view = beside(&mut Game::new(), |port| {
        let mut peer = Peer::welcomed(port);
        peer.ask(REQUESTS.lines().find(|line| line.contains("watch")).unwrap());
        peer.ask("\"look\"")
    });
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    let (mut random, mut traces, mut rejected) = (SplitMix64::seed_from_u64(2), 0, 0);
    for _ in 0..200 {
        let mangled = mangle(view.trim_end(), &mut random);
        let mut client = thread::scope(|scope| {
            scope.spawn(|| {
                let mut game = Peer(BufReader::new(listener.accept().unwrap().0));
                game.0.read_line(&mut String::new()).unwrap();
                game.ask(r#"{"welcome":{"protocol":1,"engine":""}}"#);
                game.0.get_mut().write_all(&[&mangled[..], b"\n"].concat()).unwrap();
            });
            Client::connect(port, TOKEN, || {}).unwrap()
        });
        let cause = wait(|| {
            client.poll().into_iter().find_map(|news| match news {
                News::Trace { trace, .. } => {
                    let (states, transitions) =
                        (trace.machine.states(), trace.machine.transitions());
                    assert!(trace.active().iter().all(|state| state.index() < states.len()));
                    transitions.iter().for_each(|each| drop(trace.explain(each.id)));
                    traces += 1;
                    None
                }
                News::Closed(cause) => Some(cause),
                _ => None,
            })
        });
        rejected += usize::from(cause.contains("cannot be used") || cause.contains("differently"));
    }
    assert!(traces > 20 && rejected > 20, "{traces} traces, {rejected} rejected");
}
