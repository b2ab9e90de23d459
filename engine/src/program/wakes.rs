//! Finds which `immediate` transitions a change can enable, so that settling asks no others again.

use super::{Plan, Program};
use crate::chart::{Chart, Op, Since, State, StateIndex, Statement};

const WORDS: usize = 4;

/// States whose `immediate` transitions must be asked. In a large machine several share a bit, which only asks more.
#[derive(Clone, Copy, Default)]
pub(crate) struct Woken([u64; WORDS]);

/// What each thing that a bot does wakes. The lists are empty if there is nothing to wake.
#[derive(Default)]
pub(crate) struct Wakes {
    /// By state.
    pub entries: Vec<Woken>,
    pub exits: Vec<Woken>,
    pub ticks: Vec<Woken>,
    /// By transition.
    pub picks: Vec<Woken>,
}

/// Who reads each cell, and whether each state is active or since when.
struct Readers {
    cells: Vec<Woken>,
    states: Vec<Woken>,
}

impl Woken {
    pub(crate) const ALL: Woken = Woken([u64::MAX; WORDS]);

    fn only(state: StateIndex) -> Woken {
        let mut woken = Woken::default();
        woken.0[state.index() / 64 % WORDS] = 1 << (state.index() % 64);
        woken
    }

    /// The bits for that word of a set of states.
    #[inline(always)]
    pub(crate) fn word(&self, word: usize) -> u64 {
        self.0[word % WORDS]
    }

    #[inline(always)]
    pub(crate) fn with(self, other: Woken) -> Woken {
        Woken(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Wakes {
    pub(super) fn new(Program { chart, immediate, .. }: &Program) -> Wakes {
        if immediate.lists.is_empty() {
            return Wakes::default();
        }
        let readers = Readers::new(chart, immediate);
        let site = |state: &State| state.task.map(|site| &chart.task_sites[site]);
        let entry = |state: &State| {
            let hidden = state.setup.iter().chain(&state.timers).map(|it| &it.1);
            let start = site(state).into_iter().flat_map(|site| &site.start);
            // A history's statements run as its parent is entered.
            let histories =
                state.children.iter().map(|&child| chart.state(child)).filter(|it| it.is_history());
            let defaults = histories.chain([state]).flat_map(|state| &state.initial_do);
            let written = readers.of(hidden.chain(&state.enter).chain(start).chain(defaults));
            written.with(readers.states[state.id.index()]).with(Woken::only(state.id))
        };
        let exit = |state: &State| {
            let stopped = site(state).map(|site| readers.cells[site.running.cell.index()]);
            readers
                .of(&state.exit)
                .with(readers.states[state.id.index()])
                .with(stopped.unwrap_or_default())
        };
        let picks = chart.transitions.iter();
        Wakes {
            entries: chart.states.iter().map(entry).collect(),
            exits: chart.states.iter().map(exit).collect(),
            ticks: chart.states.iter().map(|state| readers.of(&state.tick)).collect(),
            picks: picks
                .map(|it| readers.of(&it.statements).with(Woken::only(it.asked_at)))
                .collect(),
        }
    }
}

impl Readers {
    /// No guard draws, and time and the game stand still in a tick, so nothing else can change an answer.
    fn new(chart: &Chart, plan: &Plan) -> Readers {
        let nobody = |count| vec![Woken::default(); count];
        let (mut cells, mut states) = (nobody(chart.cells.len()), nobody(chart.states.len()));
        let mut exprs = nobody(chart.exprs.nodes.len());
        let note = |readers: &mut Woken, more: Woken| *readers = readers.with(more);
        for list in &plan.lists.entries {
            let own = Woken::only(list.state);
            for transition in list.transitions.iter().map(|&id| chart.transition(id)) {
                transition.gates.iter().for_each(|gate| note(&mut exprs[gate.1.0 as usize], own));
                transition.holds_in.iter().for_each(|state| note(&mut states[state.index()], own));
            }
        }
        for (index, node) in chart.exprs.nodes.iter().enumerate().rev() {
            let readers = exprs[index];
            node.op.parts().for_each(|part| note(&mut exprs[part.0 as usize], readers));
            match node.op {
                Op::Load(place)
                | Op::Elapsed(Since::Mark(place) | Since::Sustained(place, _), _) => {
                    note(&mut cells[place.cell.index()], readers)
                }
                Op::Active(state) => note(&mut states[state.index()], readers),
                ref op => op
                    .timed_state()
                    .into_iter()
                    .for_each(|it| note(&mut states[it.index()], readers)),
            }
        }
        Readers { cells, states }
    }

    /// The readers of what `statements` write.
    fn of<'a>(&self, statements: impl IntoIterator<Item = &'a Statement>) -> Woken {
        let mut woken = Woken::default();
        for statement in statements {
            statement.for_writes(&mut |place| woken = woken.with(self.cells[place.cell.index()]));
        }
        woken
    }
}
