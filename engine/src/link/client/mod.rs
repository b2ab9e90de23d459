//! The editor's side of the link.

mod mirror;
mod worker;

use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

use super::protocol::{HELLO_BYTES, Hello, Reply, Request, VERSION, Watched};
use super::wire::{PATIENCE, Wire, garbled};
use super::{Breakpoint, lock};
use crate::{BotId, Problem};
use mirror::Mirror;
pub use mirror::{News, RemoteCrowd};
use worker::{Inbox, Worker};

/// A connection to a game's [`Server`](super::Server). Dropping it lets the game run on.
///
/// Only [`connect`](Self::connect) waits. Requests are carried out in order, and what comes of them is [`News`].
pub struct Client {
    thread: Option<std::thread::JoinHandle<()>>,
    socket: TcpStream,
    requests: Sender<Request>,
    inbox: Arc<Mutex<Inbox>>,
    mirror: Mirror,
}

impl Client {
    /// Attaches to the game on `port` of this computer. Another thread calls `wake` whenever there is something to poll.
    pub fn connect(
        port: u16,
        token: &str,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Client, Problem> {
        Client::attach(port, token, false, Box::new(wake)).map_err(|error| refusal(port, &error))
    }

    /// Likewise, and asks for the game's [recording](News::Recording). A game that has no recorder records while it is attached.
    pub fn connect_recording(
        port: u16,
        token: &str,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Client, Problem> {
        Client::attach(port, token, true, Box::new(wake)).map_err(|error| refusal(port, &error))
    }

    /// Takes in what the game has sent. The methods that tell of the game change only here.
    pub fn poll(&mut self) -> Vec<News> {
        let mut inbox = lock(&self.inbox);
        self.mirror.clone_from(&inbox.mirror);
        std::mem::take(&mut inbox.news)
    }

    /// The game's crowds. Requests name one by its index here.
    pub fn crowds(&self) -> &[RemoteCrowd] {
        &self.mirror.crowds
    }

    /// What the names of the machines' files are relative to.
    pub fn folder(&self) -> &Path {
        &self.mirror.folder
    }

    /// Whether the game is paused.
    pub fn is_paused(&self) -> bool {
        self.mirror.is_paused
    }

    /// The watched bot, with its crowd.
    pub fn watched(&self) -> Option<(usize, BotId)> {
        self.mirror.watched
    }

    /// Asks for a crowd's first 1,000 bots, or for the first of those in the state with this full path.
    pub fn list_bots(&self, crowd: usize, state: Option<&str>) {
        self.request(Request::Bots { crowd, state: state.map(str::to_owned) });
    }

    /// Asks for the traces of one bot of a crowd, or of none.
    pub fn watch(&self, bot: Option<(usize, BotId)>) {
        self.request(Request::Watch(bot.map(Watched::from)));
    }

    /// Replaces a crowd's breakpoints.
    pub fn set_breakpoints(&self, crowd: usize, breakpoints: &[Breakpoint]) {
        self.request(Request::Breakpoints { crowd, list: breakpoints.to_vec() });
    }

    /// Has [`RemoteCrowd::fired`] counted, which costs the game time for each transition of each bot.
    pub fn count_transitions(&self, counts: bool) {
        self.request(Request::CountTransitions(counts));
    }

    /// Pauses the game.
    pub fn pause(&self) {
        self.request(Request::Pause);
    }

    /// Lets the game run.
    pub fn resume(&self) {
        self.request(Request::Resume);
    }

    /// Lets the game run for one tick.
    pub fn step(&self) {
        self.request(Request::Step);
    }

    /// Reloads each crowd that uses one of these files, given by name and text. The game's disk is not touched.
    pub fn push(&self, files: Vec<(String, String)>) {
        self.request(Request::Push(files));
    }

    fn request(&self, request: Request) {
        // If the link is closed, `News::Closed` has said so.
        self.requests.send(request).ok();
    }

    fn attach(
        port: u16,
        token: &str,
        record: bool,
        wake: Box<dyn Fn() + Send>,
    ) -> io::Result<Client> {
        let address = (Ipv4Addr::LOCALHOST, port).into();
        let mut wire = Wire::new(TcpStream::connect_timeout(&address, PATIENCE)?)?;
        wire.send(&Hello { protocol: VERSION, token: token.to_owned(), record })?;
        match wire.receive(HELLO_BYTES, Some(PATIENCE))? {
            Reply::Welcome { .. } => {}
            Reply::Refused(cause) => return Err(io::Error::other(cause)),
            _ => return Err(garbled("it is no welcome")),
        }
        let (socket, inbox) = (wire.handle()?, Arc::<Mutex<Inbox>>::default());
        let (requests, queue) = mpsc::channel();
        let worker = Worker::new(wire, inbox.clone(), wake);
        let thread = std::thread::Builder::new().name("botchart-link".to_owned());
        let thread = Some(thread.stack_size(8 << 20).spawn(move || worker.run(&queue))?);
        Ok(Client { thread, socket, requests, inbox, mirror: Mirror::default() })
    }
}

fn refusal(port: u16, error: &io::Error) -> Problem {
    Problem::error("link", format!("cannot attach to port {port}: {error}"))
        .remedy("start the game with its debug link on, and give the same port and token")
}

impl Drop for Client {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
        // `wake` may be what drops it.
        let thread =
            self.thread.take().filter(|it| it.thread().id() != std::thread::current().id());
        thread.map(std::thread::JoinHandle::join);
    }
}
