//! What the passes of checking share.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::paths::Directory;
use super::reference::Globals;
use super::scope::Scope;
use super::structure::Draft;
use super::units::{Unit, Units};
use super::{Notes, Reference, ReferenceKind, Wildcards};
use crate::chart::{
    Cell, CellId, Chart, EventId, ExprId, Fact, Owner, Place, Raw, Shape, StateIndex, Statement,
    Transition, TransitionIndex,
};
use crate::model::{Object, Position, violations};
use crate::{Origin, Problem, Text, Type, Value, limits};

pub(super) struct Builder<'a> {
    pub units: &'a Units,
    pub chart: Chart,
    /// What each state was made from.
    pub drafts: Vec<Draft<'a>>,
    /// The main file, and each use of a sub-machine.
    pub scopes: Vec<Scope<'a>>,
    pub directory: Directory<'a>,
    pub enums: BTreeMap<&'a str, Type>,
    pub events: BTreeMap<&'a str, (BTreeMap<&'a str, Type>, Origin)>,
    /// The variables of the whole bot, as indices into the chart's.
    pub shared: BTreeMap<&'a str, usize>,
    pub done_events: BTreeMap<StateIndex, EventId>,
    pub completions: HashMap<StateIndex, Option<ExprId>>,
    /// Known once all transitions are.
    pub wildcards: Option<Wildcards>,
    /// How many each state has so far.
    pub drawn_transitions: HashMap<StateIndex, usize, foldhash::fast::FixedState>,
    ordinals: HashMap<(StateIndex, String), usize>,
    pub problems: Vec<Problem>,
    /// Whether to keep the references, types and guards, which only editors and the analysis read.
    pub keeps_uses: bool,
    pub references: Vec<Reference>,
    pub globals: Globals,
    pub types: Vec<(Origin, Type)>,
    pub notes: Notes,
    /// Whether a library is checked by itself, so that the states that it names are unknown.
    pub is_library: bool,
    /// Whether a file is missing, so that an unknown name is likely one of its own.
    pub is_incomplete: bool,
    /// Whether its text counts against the limit on what a game passes in.
    pub is_foreign: bool,
    pub nesting: usize,
    parts: usize,
    has_given_up: bool,
}

impl<'a> Builder<'a> {
    pub(super) fn new(units: &'a Units, keeps_uses: bool) -> Builder<'a> {
        Builder {
            units,
            chart: Chart::default(),
            drafts: Vec::new(),
            scopes: Vec::new(),
            directory: Directory::default(),
            enums: BTreeMap::new(),
            events: BTreeMap::new(),
            shared: BTreeMap::new(),
            done_events: BTreeMap::new(),
            completions: HashMap::new(),
            wildcards: None,
            drawn_transitions: HashMap::default(),
            ordinals: HashMap::new(),
            problems: Vec::new(),
            keeps_uses,
            references: Vec::new(),
            globals: Globals::new(),
            types: Vec::new(),
            notes: Notes::default(),
            is_library: false,
            is_incomplete: false,
            is_foreign: false,
            nesting: 0,
            parts: 0,
            has_given_up: false,
        }
    }

    /// Runs every pass, and returns the typed `query`.
    pub(super) fn build(&mut self, main: &'a Unit, query: Option<&str>) -> Option<ExprId> {
        self.is_library = main.is_library();
        self.chart.name.clone_from(&main.file.name);
        self.notes.file = main.origin.clone();
        self.grow_machine(main);
        self.link_modules();
        self.stand_in_for_modules();
        self.settle_events();
        self.reserve();
        let passes = [Self::fill_state, Self::lower_state, Self::commit_state, Self::lower_final];
        for pass in passes {
            for index in 0..self.chart.states.len() {
                if !self.has_given_up {
                    pass(self, StateIndex(index as u32));
                }
            }
        }
        self.pace_restarts();
        self.give_way();
        self.work_out_reach();
        self.hold_back_completions();
        let query = query.and_then(|text| self.query(text));
        self.check_unused_conditions();
        self.chart.variables.sort_by(|a, b| a.name.cmp(&b.name));
        query
    }

    /// Makes room for the written transitions and about two new terms of each, since growing the lists costs more.
    fn reserve(&mut self) {
        let written = |draft: &Draft| match draft {
            Draft::Drawn(parts) => parts.iter().map(|part| part.model.transitions.len()).sum(),
            _ => 0,
        };
        let count = self.drafts.iter().map(written).sum::<usize>().min(limits::STATES);
        self.chart.transitions.reserve(count);
        self.chart.exprs.reserve(2 * count);
    }

    pub(super) fn report(&mut self, place: &Origin, problem: Problem) {
        if self.has_given_up {
            return;
        }
        self.problems.push(place.place(problem));
        // Repeats from files that are used several times are dropped later, hence the margin.
        self.has_given_up = self.problems.len() >= 4 * limits::PROBLEMS
            && self.problems.iter().any(Problem::is_error);
    }

    pub(super) fn check_keys(&mut self, object: &dyn Object, position: Position, at: &Origin) {
        for (key, problem) in violations(object, position) {
            self.report(&key.map_or_else(|| at.clone(), |key| at.join(key)), problem);
        }
    }

    /// Among how many names a misspelt one is looked for. A file full of errors gets suggestions only for the first.
    pub(super) fn patience(&self) -> usize {
        if self.problems.len() < 200 { usize::MAX } else { 0 }
    }

    /// Reports an error, and returns the `None` that stands for its result.
    pub(super) fn error<T>(
        &mut self,
        place: &Origin,
        code: &'static str,
        message: impl Into<String>,
        remedy: &str,
    ) -> Option<T> {
        self.report(place, Problem::error(code, message).remedy(remedy));
        None
    }

    /// Reports that the machine is past a limit, and stops all further work.
    pub(super) fn give_up<T>(&mut self, place: &Origin, limit: String) -> Option<T> {
        let remedy = "make it smaller; each use of a sub-machine or a tree counts in full";
        let message = format!("the machine {} is past the limit of {limit}", self.notes.file.file);
        self.error::<()>(place, "limit", message, remedy);
        self.has_given_up = true;
        None
    }

    /// Counts work against the limit that keeps files which multiply each other from running away.
    pub(super) fn spend(&mut self, place: &Origin, parts: usize) -> Option<()> {
        self.parts += parts + place.pointer.len() / 128;
        if self.parts > limits::PARTS {
            return self
                .give_up(place, format!("{} declarations, transitions and terms", limits::PARTS));
        }
        (!self.has_given_up).then_some(())
    }

    pub(super) fn refer(
        &mut self,
        kind: ReferenceKind,
        place: &Origin,
        span: Option<Range<usize>>,
        to: &Origin,
    ) {
        if self.keeps_uses {
            let (place, definition) = (place.clone(), to.clone());
            self.references.push(Reference { kind, place, span, definition });
        }
    }

    /// The id that the next transition to be added will have.
    pub(super) fn next_transition(&self) -> TransitionIndex {
        TransitionIndex(self.chart.transitions.len() as u32)
    }

    pub(super) fn add_transition(&mut self, mut transition: Transition) {
        transition.id = self.next_transition();
        self.chart.transitions.push(transition);
    }

    pub(super) fn intern(&mut self, text: &str, at: &Origin) -> Text {
        let interned = if self.is_foreign { Text::new(text) } else { Text::declared(text) };
        if interned.is_refused() {
            self.give_up::<()>(at, Text::describe_limit());
        }
        interned
    }

    /// The cell for a fact about a state, made on first use.
    pub(super) fn cell(&mut self, owner: StateIndex, fact: Fact, shape: Shape) -> Place {
        self.cell_of(Owner::State(owner), owner, fact, shape)
    }

    /// The cell for a fact that counts while `state` is active, unless it is a lasting one.
    pub(super) fn cell_of(
        &mut self,
        owner: Owner,
        state: StateIndex,
        fact: Fact,
        shape: Shape,
    ) -> Place {
        let Chart { facts, cells, .. } = &mut self.chart;
        *facts.entry((owner, fact.clone())).or_insert_with(|| {
            let place = Place { cell: CellId(cells.len() as u32), shape };
            let initial =
                Raw::wide(if shape == Shape::Wide { crate::clock::LONG_AGO as u64 } else { 0 });
            let live_in = if fact.is_lasting() { StateIndex::ROOT } else { state };
            cells.push(Cell { owner, fact, source: 0, live_in, place, initial });
            place
        })
    }

    /// Has a reload drop the value at `place` when `text` is edited.
    pub(super) fn follows_from(&mut self, place: Place, text: &str) -> Place {
        self.chart.cells[place.cell.index()].source = crate::digest::mix_text(0, &compact(text));
        place
    }

    /// `label`, numbered if `owner` has had it before.
    pub(super) fn numbered(&mut self, owner: StateIndex, label: &str) -> String {
        let count = self.ordinals.entry((owner, label.to_owned())).or_default();
        *count += 1;
        if *count == 1 { label.to_owned() } else { format!("{label} #{count}") }
    }

    pub(super) fn set(&mut self, place: Place, value: impl Into<Value>) -> Statement {
        Statement::Set(place, self.chart.exprs.constant(value))
    }

    /// Has `place` take `value` whenever `state` is entered.
    pub(super) fn set_up(&mut self, state: StateIndex, place: Place, value: ExprId) {
        self.chart.states[state.index()].setup.push((place.cell, Statement::Set(place, value)));
    }

    /// Has the flag `place` cleared whenever `state` is entered.
    pub(super) fn clear_on_entry(&mut self, state: StateIndex, place: Place) {
        let no = self.chart.exprs.constant(false);
        self.set_up(state, place, no);
    }
}

/// Code without its spaces, and a call without empty brackets, since neither is an edit.
pub(super) fn compact(code: &str) -> String {
    let words: String =
        crate::syntax::tokens(code).into_iter().map(|token| &code[token.span]).collect();
    words.trim_end_matches("()").to_owned()
}
