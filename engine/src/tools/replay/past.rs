//! The game of a replay. It answers as the real one did, and notes what the bots ask of it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Range;

use crate::run::{Answer, Notes, Question};
use crate::tools::script::Call;
use crate::{Bindings, Machine, Status, TaskId, Value, Who};

/// What stands in for the game in a [`Replay`](super::Replay).
#[derive(Default)]
pub struct Past {
    /// Those of the run under way, by slot and then in order.
    answers: Vec<Recorded>,
    words: Vec<u32>,
    /// Whether the next two are filled.
    pub(super) is_listening: bool,
    /// Each with its slot, and whether the recording had an answer.
    pub(super) asked: RefCell<Vec<(usize, Answer, bool)>>,
    pub(super) deeds: Vec<(usize, Deed, Call)>,
}

struct Recorded {
    slot: usize,
    key: u32,
    words: Range<usize>,
    /// In a slot's first: how far its bot has come through them. So equal keys of different questions do no harm.
    next: Cell<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deed {
    Did,
    Started,
    Stopped,
    Sent,
}

impl Past {
    pub(super) fn new(is_listening: bool) -> Past {
        Past { is_listening, ..Past::default() }
    }

    pub(super) fn bindings(machine: &Machine) -> Bindings<Past> {
        let mut bindings = Bindings::idle(machine);
        bindings.recall = Past::recall;
        for name in machine.actions().iter().map(|it| it.name.clone()) {
            bindings = bindings.action(
                &name.clone(),
                move |past: &mut Past, bot: Who, args: Vec<Value>| {
                    past.note(bot, Deed::Did, &name, args);
                },
            );
        }
        for task in machine.tasks() {
            let (started, stopped) = (task.name.clone(), task.name.clone());
            bindings = bindings.sleeping_task(
                &task.name,
                move |past: &mut Past, task: TaskId, args: Vec<Value>| {
                    past.note(task.bot, Deed::Started, &started, args)
                },
                move |past: &mut Past, task: TaskId, status| {
                    if status == Status::Running {
                        past.note(task.bot, Deed::Stopped, &stopped, Vec::new());
                    }
                },
            );
        }
        bindings
    }

    /// Forgets the last run, and takes the answers for the next.
    pub(super) fn prepare(&mut self, notes: &Notes) {
        self.answers.clear();
        self.words.clear();
        self.asked.get_mut().clear();
        self.deeds.clear();
        for (slot, key, words) in notes.each() {
            let start = self.words.len();
            self.words.extend_from_slice(words);
            self.answers.push(Recorded {
                slot,
                key,
                words: start..self.words.len(),
                next: Cell::new(0),
            });
        }
        self.answers.sort_by_key(|answer| answer.slot);
    }

    pub(super) fn note(&mut self, bot: Who, deed: Deed, name: &str, args: Vec<Value>) {
        if self.is_listening {
            self.deeds.push((bot.id.index(), deed, Call { name: name.to_owned(), args }));
        }
    }

    fn recall<'a>(&'a self, slot: usize, question: &Question) -> Option<&'a [u32]> {
        let rest = &self.answers[self.answers.partition_point(|it| it.slot < slot)..];
        let own = &rest[..rest.partition_point(|it| it.slot == slot)];
        let next = own.first().map_or(0, |first| first.next.get());
        let found = (next..own.len()).chain(0..next).find(|&index| own[index].key == question.key);
        let words = found
            .inspect(|index| own[0].next.set(index + 1))
            .map(|it| &self.words[own[it].words.clone()]);
        if self.is_listening {
            self.asked.borrow_mut().push((
                slot,
                question.answered(words.unwrap_or_default()),
                words.is_some(),
            ));
        }
        words
    }
}

impl fmt::Debug for Past {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Past({} answers)", self.answers.len())
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Deed::Did => "did",
            Deed::Started => "started",
            Deed::Stopped => "stopped",
            Deed::Sent => "sent",
        })
    }
}
