//! Who switches, reads and messages whom among a bot's modules and sub-machines, going by the names that the checker has bound.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Composition, key, outward, word};
use crate::document::syntax::{Action, Function, Meaning, tokens};
use crate::format::{Content, key_at};
use crate::{Origin, Reference, ReferenceKind};

/// What one part of a bot does to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TieKind {
    /// It switches the module on.
    SwitchesOn,
    /// It switches the module off.
    SwitchesOff,
    /// It starts the module afresh.
    Restarts,
    /// It assigns the other's params.
    Tunes,
    /// It reads the other's variables, or its switch.
    Reads,
    /// It raises or sends events that the other takes, or sends them to other bots.
    Sends,
    /// It takes events that no other part of the bot raises.
    Hears,
}

/// All that one part of a bot does to another in one way. One of the two is a module or a sub-machine; the other may be a plain layer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tie {
    /// The state of the [`Composition`] that acts.
    pub from: usize,
    /// What it does.
    pub kind: TieKind,
    /// The state that it acts on. None for the game and other bots.
    pub to: Option<usize>,
    /// The variables or the events, sorted.
    pub names: Vec<String>,
}

struct Finder<'a> {
    whole: &'a Composition,
    /// The states that are written at each place. A file that is used twice has two at each.
    states: HashMap<(&'a str, &'a str), Vec<usize>>,
    /// The places that use each named condition and tree.
    users: HashMap<(&'a str, &'a str), Vec<&'a Origin>>,
}

fn place(origin: &Origin) -> (&str, &str) {
    (&origin.file, &origin.pointer)
}

pub(super) fn find(whole: &Composition, references: &[Reference]) -> Vec<Tie> {
    let finder = Finder::new(whole, references);
    let mut found: BTreeMap<(usize, TieKind, Option<usize>), BTreeSet<&str>> = BTreeMap::new();
    let (mut sent, mut taken) = (Vec::new(), BTreeSet::new());
    let messages = references.iter().filter(|it| it.kind == ReferenceKind::Message);
    let messages: HashSet<_> = messages.map(|it| (&it.place, &it.span)).collect();
    for reference in references {
        let Some(mention) = Mention::of(whole, reference) else { continue };
        for from in finder.actors(&reference.place) {
            let mut tie = |kind, to: Option<usize>, name: Option<_>| {
                if let Some(to) = to.filter(|to| finder.are_apart(from, *to)) {
                    found.entry((from, kind, Some(to))).or_default().extend(name);
                }
            };
            match mention {
                Mention::Switch(kind, name) => {
                    let modules = finder.states.get(&place(&reference.definition));
                    tie(kind, finder.nearest(from, modules.into_iter().flatten().copied()), name)
                }
                Mention::Variable(kind, owner, name) => {
                    let named = (1..whole.states.len())
                        .filter(|it| whole.states[*it].name == owner && finder.is_unit(*it));
                    tie(kind, finder.nearest(from, named), Some(name))
                }
                Mention::Taken(event) => _ = taken.insert((event, from)),
                Mention::Sent(event) => sent.push((
                    event,
                    from,
                    messages.contains(&(&reference.place, &reference.span)),
                )),
            }
        }
    }
    for &(event, from, leaves_bot) in &sent {
        let takers = taken.range((event, 0)..=(event, usize::MAX)).map(|it| it.1);
        let takers = takers.filter(|to| !leaves_bot && finder.are_apart(from, *to)).map(Some);
        for to in takers.chain((leaves_bot && finder.is_unit(from)).then_some(None)) {
            found.entry((from, TieKind::Sends, to)).or_default().insert(event);
        }
    }
    for (event, taker) in taken.into_iter().filter(|it| finder.is_unit(it.1)) {
        if !sent.iter().any(|&(name, _, leaves_bot)| name == event && !leaves_bot) {
            found.entry((taker, TieKind::Hears, None)).or_default().insert(event);
        }
    }
    // `a.x = a.x * 2` tunes, and that says enough.
    let tie = |(&(from, kind, to), names): (_, &BTreeSet<&str>)| {
        let tuned = found.get(&(from, TieKind::Tunes, to)).filter(|_| kind == TieKind::Reads);
        let names = names.iter().filter(|it| !tuned.is_some_and(|tuned| tuned.contains(*it)));
        let names: Vec<String> = names.map(|it| (*it).to_owned()).collect();
        (tuned.is_none() || !names.is_empty()).then_some(Tie { from, kind, to, names })
    };
    found.iter().filter_map(tie).collect()
}

/// What a use of a name does.
#[derive(Clone, Copy)]
enum Mention<'a> {
    Switch(TieKind, Option<&'a str>),
    /// With the name of its sub-machine, and its own.
    Variable(TieKind, &'a str, &'a str),
    Sent(&'a str),
    Taken(&'a str),
}

impl<'a> Mention<'a> {
    fn of(whole: &'a Composition, reference: &Reference) -> Option<Self> {
        let (text, span) = (whole.value(&reference.place).as_str()?, reference.span.clone()?);
        let name = text.get(span.clone())?;
        if key_at(&reference.place.pointer)?.0.content == Content::Event {
            return (reference.kind == ReferenceKind::Event).then_some(Self::Taken(name));
        }
        let tokens = tokens(text);
        let at = tokens.iter().position(|token| token.span.contains(&span.start))?;
        let word = |offset: isize| {
            tokens.get(at.wrapping_add_signed(offset)).map_or("", |it| &text[it.span.clone()])
        };
        let called = Function::named(word(-2)).filter(|_| word(-1) == "(");
        Some(match (reference.kind, called.map(|function| function.meaning)) {
            (ReferenceKind::Module, Some(Meaning::IsOn)) => {
                Self::Switch(TieKind::Reads, Some(word(-2)))
            }
            (ReferenceKind::Module, Some(Meaning::Statement(action))) => {
                let kind = match action {
                    Action::SwitchOn => TieKind::SwitchesOn,
                    Action::SwitchOff => TieKind::SwitchesOff,
                    Action::Restart => TieKind::Restarts,
                    Action::Raise | Action::Send | Action::Cancel => return None,
                };
                Self::Switch(kind, None)
            }
            (ReferenceKind::Event, Some(Meaning::Statement(_))) => Self::Sent(name),
            (ReferenceKind::Variable, _) if word(-1) == "." => {
                let is_assigned = matches!(word(1), "=" | "+=" | "-=");
                Self::Variable(
                    if is_assigned { TieKind::Tunes } else { TieKind::Reads },
                    word(-2),
                    name,
                )
            }
            _ => return None,
        })
    }
}

impl<'a> Finder<'a> {
    fn new(whole: &'a Composition, references: &'a [Reference]) -> Self {
        let mut finder = Self { whole, states: HashMap::new(), users: HashMap::new() };
        for (index, state) in whole.states.iter().enumerate() {
            for part in &state.parts {
                finder.states.entry(place(&part.origin)).or_default().push(index);
            }
        }
        for reference in references.iter().filter(|it| it.span.is_some()) {
            if matches!(reference.kind, ReferenceKind::Condition | ReferenceKind::Tree) {
                finder
                    .users
                    .entry(place(&reference.definition))
                    .or_default()
                    .push(&reference.place);
            }
        }
        finder
    }

    /// Whether a state is a module or a sub-machine.
    fn is_unit(&self, state: usize) -> bool {
        let written = self.whole.value(&self.whole.states[state].written().origin);
        state > 0 && [key::MODULE, key::MACHINE].iter().any(|key| written.get(key).is_some())
    }

    fn is_layer(&self, state: usize) -> bool {
        let body = |parent: usize| self.whole.value(&self.whole.states[parent].body().origin);
        self.whole.states[state].parent.is_some_and(|it| body(it)[key::KIND] == word::PARALLEL)
    }

    /// The units, or failing that the layers, that run the code at a place. A named condition or tree is run by its users.
    fn actors(&self, origin: &'a Origin) -> BTreeSet<usize> {
        let (mut actors, mut seen, mut waiting) = (BTreeSet::new(), HashSet::new(), vec![origin]);
        while let Some(origin) = waiting.pop() {
            let around = || outward(&origin.pointer).map(|at| (&*origin.file, at));
            for &state in around().find_map(|at| self.states.get(&at)).into_iter().flatten() {
                let unit = self.whole.ancestors(state).find(|it| self.is_unit(*it));
                actors.extend(
                    unit.or_else(|| self.whole.ancestors(state).find(|it| self.is_layer(*it))),
                );
            }
            let users = around().find_map(|at| self.users.get(&at)).into_iter().flatten();
            waiting.extend(users.filter(|user| seen.insert(**user)));
        }
        actors
    }

    /// Whether there can be a tie between two states.
    fn are_apart(&self, one: usize, other: usize) -> bool {
        let holds = |outer: usize, inner: usize| self.whole.ancestors(inner).any(|it| it == outer);
        (self.is_unit(one) || self.is_unit(other)) && !holds(one, other) && !holds(other, one)
    }

    /// Of states that go by one name, the one that a name in `from` means.
    fn nearest(&self, from: usize, states: impl Iterator<Item = usize>) -> Option<usize> {
        states.min_by_key(|state| {
            let mut around = self.whole.ancestors(from);
            around.position(|outer| self.whole.ancestors(*state).any(|it| it == outer))
        })
    }
}
