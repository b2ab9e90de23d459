//! Proves a machine's rules beside the window's thread, and starts over when its logic changes.

use botchart::Machine;
use botchart::prove::{self, Options, Verdict};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};

const STACK_BYTES: usize = 16 << 20;
/// The window is woken for progress in steps of this share.
const PROGRESS_STEP: f32 = 0.05;

/// How far the search for one rule has come.
pub(crate) enum Standing {
    /// With the share of its steps that it has spent.
    Searching(f32),
    Decided(Verdict),
}

#[derive(Default)]
pub(crate) struct Verdicts {
    /// By name. A rule that waits for its turn has none.
    standings: BTreeMap<String, Standing>,
    /// The files that they are about, without their layouts.
    logic: Vec<Value>,
    /// The search ends when this is dropped.
    news: Option<Receiver<Option<(String, Standing)>>>,
}

impl Verdicts {
    pub(crate) fn of(&self, rule: &str) -> Option<&Standing> {
        self.standings.get(rule)
    }

    pub(crate) fn broken(&self) -> usize {
        self.standings
            .values()
            .filter(|it| matches!(it, Standing::Decided(Verdict::Broken(_))))
            .count()
    }

    /// Call it with each new machine, or with none while there are errors. `wake` is called when there is news.
    pub(crate) fn follow(&mut self, machine: Option<&Machine>, wake: impl Fn() + Send + 'static) {
        let machine = machine.filter(|machine| !machine.rules().is_empty());
        let logic: Vec<Value> = machine
            .into_iter()
            .flat_map(Machine::files)
            .map(|(_, text)| without_layout(text))
            .collect();
        if logic == self.logic {
            return;
        }
        *self = Verdicts { logic, ..Verdicts::default() };
        let (Some(machine), (sender, receiver)) = (machine.cloned(), mpsc::channel()) else {
            return;
        };
        let thread =
            std::thread::Builder::new().name("botchart-prove".into()).stack_size(STACK_BYTES);
        self.news = thread.spawn(move || search(&machine, &sender, wake)).ok().map(|_| receiver);
    }

    /// Takes in what the search has found since the last frame.
    pub(crate) fn receive(&mut self) {
        self.standings.extend(self.news.iter().flat_map(Receiver::try_iter).flatten());
    }
}

fn without_layout(text: &str) -> Value {
    let mut file = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .unwrap_or_else(|_| Value::from(text));
    file.as_object_mut().map(|members| members.shift_remove(botchart::outline::key::LAYOUT));
    file
}

/// A short search of every rule comes first, so that a hard one does not hold up the others.
fn search(
    machine: &Machine,
    sender: &Sender<Option<(String, Standing)>>,
    wake: impl Fn(),
) -> Option<()> {
    let (mut open, mut options) = (Vec::from_iter(machine.rules()), Options::default());
    for effort in [0.05, 1.0] {
        options.effort = effort;
        for rule in std::mem::take(&mut open) {
            let mut shown = 0.0;
            let verdict = prove::rule(machine, rule, &options, |share| {
                let is_news = share * effort >= shown + PROGRESS_STEP;
                let sent = sender.send(
                    is_news.then(|| (rule.name.clone(), Standing::Searching(share * effort))),
                );
                if is_news {
                    shown = share * effort;
                    wake();
                }
                if sent.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            let is_open = matches!(verdict, Verdict::Unknown(_)) && effort < 1.0;
            open.extend(is_open.then_some(rule));
            sender
                .send((!is_open).then(|| (rule.name.clone(), Standing::Decided(verdict))))
                .ok()?;
            wake();
        }
    }
    Some(())
}
