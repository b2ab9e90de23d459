//! Accepts connections, and lets in the client that knows the token.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::conversation::Conversation;
use super::orders::Job;
use crate::link::lock;
use crate::link::protocol::{HELLO_BYTES, Hello, Reply, VERSION};
use crate::link::wire::{PATIENCE, Wire};

/// Connections that are served at once, each by a thread. More are closed unread.
const CONNECTIONS: usize = 16;
/// The standard library cannot interrupt a waiting `accept`, so the port is polled.
const ACCEPT_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Door {
    pub port: u16,
    token: String,
    is_closed: AtomicBool,
    acceptor: Mutex<Option<JoinHandle<()>>>,
    /// The socket of the client that was let in last.
    client: Mutex<Option<TcpStream>>,
    /// Its orders, until the game has picked them up.
    arrival: Mutex<Option<Receiver<Job>>>,
}

impl Door {
    pub(super) fn open(port: u16, token: &str) -> io::Result<Arc<Door>> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let door = Arc::new(Door {
            port: listener.local_addr()?.port(),
            token: token.to_owned(),
            is_closed: AtomicBool::new(false),
            acceptor: Mutex::default(),
            client: Mutex::default(),
            arrival: Mutex::default(),
        });
        let shared = door.clone();
        *lock(&door.acceptor) = Some(spawn(move || shared.accept(&listener))?);
        Ok(door)
    }

    pub(super) fn arrival(&self) -> Option<Receiver<Job>> {
        self.arrival.try_lock().ok()?.take()
    }

    /// The port is free, and the threads have ended, once this returns.
    pub(super) fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.let_in(None);
        if let Some(acceptor) = lock(&self.acceptor).take() {
            acceptor.thread().unpark();
            acceptor.join().ok();
        }
    }

    fn accept(self: Arc<Self>, listener: &TcpListener) {
        let mut connections: Vec<(TcpStream, JoinHandle<()>)> = Vec::new();
        while !self.is_closed.load(Ordering::SeqCst) {
            let accepted = listener.accept();
            connections.retain(|(_, thread)| !thread.is_finished());
            let Ok((stream, _)) = accepted else {
                thread::park_timeout(ACCEPT_INTERVAL);
                continue;
            };
            if let (..CONNECTIONS, Ok(socket)) = (connections.len(), stream.try_clone()) {
                let door = self.clone();
                connections.extend(
                    spawn(move || drop(door.attend(stream))).map(|thread| (socket, thread)),
                );
            }
        }
        for (socket, thread) in connections {
            socket.shutdown(Shutdown::Both).ok();
            thread.join().ok();
        }
    }

    fn attend(&self, stream: TcpStream) -> io::Result<()> {
        stream.set_nonblocking(false)?;
        let mut wire = Wire::new(stream)?;
        let Err(error) = self.converse(&mut wire) else { return Ok(()) };
        if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::PermissionDenied) {
            wire.send(&Reply::Refused(error.to_string())).ok();
        }
        // Dropping the wire would not do, since `client` may hold the socket too.
        wire.handle()?.shutdown(Shutdown::Both)
    }

    fn converse(&self, wire: &mut Wire) -> io::Result<()> {
        let refuse = |cause: String| Err(io::Error::new(ErrorKind::PermissionDenied, cause));
        let Hello { protocol, token, record } = wire.receive(HELLO_BYTES, Some(PATIENCE))?;
        if protocol != VERSION {
            return refuse(format!("the game speaks protocol {VERSION}, and not {protocol}"));
        } else if !is_same_secret(token.as_bytes(), self.token.as_bytes()) {
            return refuse("the token is wrong".to_owned());
        }
        let (jobs, orders) = mpsc::channel();
        self.let_in(Some((wire.handle()?, orders)));
        let engine = env!("CARGO_PKG_VERSION").to_owned();
        wire.send(&Reply::Welcome { protocol: VERSION, engine })?;
        Conversation::new(jobs, record).run(wire)
    }

    /// The newest client wins, so that one that hangs never keeps the next out.
    fn let_in(&self, newcomer: Option<(TcpStream, Receiver<Job>)>) {
        let mut client = lock(&self.client);
        let (socket, orders) = newcomer.filter(|_| !self.is_closed.load(Ordering::SeqCst)).unzip();
        if let Some(previous) = std::mem::replace(&mut *client, socket) {
            previous.shutdown(Shutdown::Both).ok();
        }
        *lock(&self.arrival) = orders;
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    // As much stack as a main thread has, since pushed machines are compiled here.
    thread::Builder::new().name("botchart-link".to_owned()).stack_size(8 << 20).spawn(work)
}

/// Takes as long wherever they differ.
fn is_same_secret(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}
