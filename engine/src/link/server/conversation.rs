//! One client's requests, on that connection's thread.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Sender};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::orders::{Answer, Job, Order, Pace, no_such_crowd};
use crate::debug::Traps;
use crate::link::Breakpoint;
use crate::link::protocol::{
    BREAKPOINTS, RECORDING_BYTES, REQUEST_BYTES, Reply, Request, SentBytes,
};
use crate::link::traces::SentTrace;
use crate::link::wire::{PATIENCE, Wire};
use crate::record::{Recorder, Tail};
use crate::{Machine, Problems};

pub(super) struct Conversation {
    jobs: Sender<Job>,
    /// The machines that the client has, by crowd.
    sent: Vec<Machine>,
    wants_recording: bool,
    /// The recorder that the client follows, and the bytes that were read from it and not sent yet.
    followed: Option<(Recorder, Tail, VecDeque<u8>)>,
}

impl Conversation {
    pub(super) fn new(jobs: Sender<Job>, wants_recording: bool) -> Conversation {
        Conversation { jobs, sent: Vec::new(), wants_recording, followed: None }
    }

    /// Goes on until the client leaves, falls silent or makes no sense.
    pub(super) fn run(mut self, wire: &mut Wire) -> io::Result<()> {
        loop {
            let reply = self.reply(wire.receive(REQUEST_BYTES, Some(PATIENCE))?)?;
            wire.send(&reply)?;
        }
    }

    fn reply(&mut self, request: Request) -> io::Result<Reply> {
        let order = match request {
            Request::Look => Order::Look { wants_recording: self.wants_recording },
            Request::Bots { crowd, state } => Order::Bots { crowd, state },
            Request::Watch(bot) => Order::Watch(bot),
            Request::CountTransitions(counts) => Order::CountTransitions(counts),
            Request::Pause => Order::Run(Pace::Paused),
            Request::Resume => Order::Run(Pace::Running),
            Request::Step => Order::Run(Pace::OneTick),
            Request::Breakpoints { crowd, list } => return self.arm(crowd, list),
            Request::Push(files) => match compile(&self.machines()?, &files) {
                Ok(machines) => Order::Reload(machines),
                Err(problems) => return Ok(Reply::Refused(problems.to_string())),
            },
        };
        self.carry_out(order)
    }

    /// The sound breakpoints are set even if others are refused.
    fn arm(&mut self, crowd: usize, list: Vec<Breakpoint>) -> io::Result<Reply> {
        if list.len() > BREAKPOINTS {
            return Ok(Reply::Refused(format!("a crowd takes at most {BREAKPOINTS} breakpoints")));
        }
        let Some(machine) = self.machines()?.into_iter().nth(crowd) else {
            return Ok(Reply::Refused(no_such_crowd(crowd)));
        };
        let (traps, faults) = Traps::new(&machine, list);
        let reply = self.carry_out(Order::Arm { crowd, traps })?;
        Ok(if faults.is_empty() { reply } else { Reply::Refused(faults.join("\n")) })
    }

    fn carry_out(&mut self, order: Order) -> io::Result<Reply> {
        let (mut view, machines, traces, recorder) = match self.ask(order)? {
            Answer::View(view, machines, traces, recorder) => (view, machines, traces, recorder),
            Answer::Reply(reply) => return Ok(reply),
            Answer::Machines(_) => return Ok(Reply::Done),
        };
        for (index, (crowd, machine)) in view.crowds.iter_mut().zip(&machines).enumerate() {
            crowd.machine = (self.sent.get(index) != Some(machine)).then(|| machine.into());
        }
        let watched = view.watched.and_then(|watched| machines.get(watched.crowd));
        let current = traces.iter().filter(|trace| Some(&trace.machine) == watched);
        view.traces = current.map(SentTrace::new).collect();
        view.recording = recorder.and_then(|recorder| self.next_bytes(recorder));
        self.sent = machines;
        Ok(Reply::View(view))
    }

    fn next_bytes(&mut self, recorder: Recorder) -> Option<SentBytes> {
        self.followed.take_if(|followed| followed.0 != recorder);
        let starts = self.followed.is_none();
        let (_, tail, unsent) = self
            .followed
            .get_or_insert_with(|| (recorder.clone(), recorder.tail(), VecDeque::new()));
        if unsent.is_empty() {
            *unsent = tail.read().into();
        }
        let bytes: Vec<u8> = unsent.drain(..unsent.len().min(RECORDING_BYTES)).collect();
        (starts || !bytes.is_empty())
            .then(|| SentBytes { starts, base64: BASE64_STANDARD.encode(bytes) })
    }

    fn machines(&self) -> io::Result<Vec<Machine>> {
        match self.ask(Order::Machines)? {
            Answer::Machines(machines) => Ok(machines),
            _ => Ok(Vec::new()),
        }
    }

    /// Waits for the game's next call of `serve`.
    fn ask(&self, order: Order) -> io::Result<Answer> {
        let (answer, answered) = mpsc::channel();
        self.jobs.send(Job { order, answer }).ok();
        answered.recv().map_err(|_| ErrorKind::ConnectionAborted.into())
    }
}

/// The new machine of each crowd that uses one of `pushed`. The disk is never read.
fn compile(
    machines: &[Machine],
    pushed: &[(String, String)],
) -> Result<Vec<(usize, Machine)>, Problems> {
    let mut compiled = Vec::new();
    for (index, machine) in machines.iter().enumerate() {
        let mut files: BTreeMap<String, String> =
            machine.files().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        if let Some((main, _)) = machine.files().next()
            && pushed.iter().any(|(name, _)| files.contains_key(name))
        {
            files.extend(pushed.iter().cloned());
            compiled.push((index, Machine::from_sources(main, &files)?));
        }
    }
    Ok(compiled)
}
