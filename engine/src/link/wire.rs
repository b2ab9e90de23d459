//! Lines of JSON over a socket, bounded in size and in time.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// How long a message may take to come or to go.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

/// On Windows, shutting a socket does not wake a thread that waits on it. So no wait is longer than this.
const SLICE: Duration = Duration::from_millis(100);

pub(super) struct Wire(BufReader<Socket>);

/// A deadline for a whole message: a timeout for each read would let a client drip bytes for ever.
struct Socket {
    stream: TcpStream,
    deadline: Option<Instant>,
}

impl Wire {
    pub(super) fn new(stream: TcpStream) -> io::Result<Wire> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Wire(BufReader::new(Socket { stream, deadline: None })))
    }

    /// A second handle to the socket, with which another thread can shut it.
    pub(super) fn handle(&self) -> io::Result<TcpStream> {
        self.0.get_ref().stream.try_clone()
    }

    pub(super) fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send_line(serde_json::to_vec(message)?)
    }

    pub(super) fn send_line(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        line.push(b'\n');
        self.0.get_mut().stream.write_all(&line)
    }

    /// Fails with [`ErrorKind::InvalidData`] if the line is longer than `limit` or is no `T`.
    pub(super) fn receive<T: DeserializeOwned>(
        &mut self,
        limit: usize,
        patience: Option<Duration>,
    ) -> io::Result<T> {
        self.0.get_mut().deadline = patience.map(|patience| Instant::now() + patience);
        let mut line = Vec::new();
        self.0.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)?;
        match line.last() {
            Some(b'\n') => serde_json::from_slice(&line).map_err(garbled),
            _ if line.len() > limit => Err(garbled(format!("it is longer than {limit} bytes"))),
            _ => Err(io::Error::new(ErrorKind::UnexpectedEof, "the other side has gone")),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let now = Instant::now();
            let left = self.deadline.map_or(SLICE, |end| end.saturating_duration_since(now));
            if left.is_zero() {
                return Err(ErrorKind::TimedOut.into());
            }
            self.stream.set_read_timeout(Some(left.min(SLICE)))?;
            // It waits by peeking, since on Windows a read that times out may lose bytes.
            match self.stream.peek(&mut [0]) {
                Ok(0) => return Ok(0),
                Ok(_) => return self.stream.read(buffer),
                Err(it) if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

pub(super) fn garbled(cause: impl ToString) -> io::Error {
    let message = format!("a message cannot be used: {:.300}", cause.to_string());
    io::Error::new(ErrorKind::InvalidData, message)
}
