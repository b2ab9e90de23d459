//! The part of a machine that one goal depends on, compiled, with a list of all that a bot of it stores.

use super::super::goal::{Goal, Rules};
use super::super::numbers::{Kind, Range, Stamp, Term};
use super::focus::{self, Coin, Focus};
use super::marks::Marks;
use super::slice::Cone;
use crate::base::clock;
use crate::base::digest::NumberMap;
use crate::compile::chart::{Chart, ExprId, Fact, Op, Place, Raw, Shape, StateIndex};
use crate::program::{Code, Column, Columns, Occasion, Plane, Program, plane_of};
use crate::{Role, Text, Type, Value, Variable};

/// Texts and entities are numbered. 0 is the empty text and nobody, and these two are the bot itself and a timer that is not set.
pub(super) const SELF: u32 = i32::MAX as u32;
pub(super) const LONG_AGO: u32 = u32::MAX;
/// Into how many parts a tick is cut, at most, to tell when a think is due.
const FINEST: i64 = 12;

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Value(Term),
    Time(Stamp),
    /// When the next think is due: in so many [grains](Think::grains), at least and at most.
    Due(i32, i32),
    /// Anything.
    Forgotten,
}

/// A value of any type: one term, or three for a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Datum {
    pub shape: Shape,
    pub parts: [Term; 3],
}

/// A register whose number lasts from one turn to the next.
pub(super) struct Slot {
    pub register: usize,
    pub live_in: StateIndex,
    pub kind: Kind,
    pub family: usize,
    /// For a vector, which part of it. A bool has none, and so is compared with nothing.
    pub part: Option<usize>,
    /// Whether it takes few enough values never to be rounded.
    pub is_exact: bool,
    /// Whether it lasts only to the end of the tick.
    pub is_input: bool,
}

/// A register that keeps a moment.
pub(super) struct Timer {
    pub register: usize,
    pub live_in: StateIndex,
}

pub(super) struct Think {
    pub next: usize,
    /// Where its last time is, if that is read.
    pub last: Option<usize>,
    /// Into how many equal parts it cuts a tick.
    pub grains: i32,
}

/// What the game gives a value, by its index in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Variable(usize),
    Condition(usize),
    Function(usize),
    Peer(usize),
    Exists,
    Ticket(usize),
    Free(usize),
    Coin,
}

/// A value that the game chooses once for a whole tick, or for a param at the spawn.
pub(crate) struct Input {
    pub source: Source,
    pub ty: Type,
    pub(super) register: usize,
    pub range: Range,
    pub is_param: bool,
    pub is_shared: bool,
}

pub(crate) type Evaluator = (Code, Column);

/// What an assumption reads besides params. Each holds before every tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reads {
    /// Without this it also holds at the spawn.
    pub bot: bool,
    /// Without this it also holds after every tick.
    pub game: bool,
}

pub(crate) struct Model {
    pub program: Program,
    pub cone: Cone,
    pub marks: Marks,
    pub inputs: Vec<Input>,
    /// The events that the game can send and that something waits for, each with its class.
    pub events: Vec<(Text, u32)>,
    /// Whether what was cut away can have the bot settle at the start of a tick.
    pub(super) can_be_nudged: bool,
    /// If it has coins.
    pub(super) focus: Option<Focus>,
    pub(super) guard: Evaluator,
    pub(super) allowed: Option<Evaluator>,
    /// The registers of the goal's flags. Without any, its guard is asked only at the end of a tick.
    pub(super) flags: Vec<usize>,
    pub assumptions: Vec<(Evaluator, Reads)>,
    pub(super) slots: Vec<Slot>,
    pub(super) timers: Vec<Timer>,
    pub(super) thinks: Vec<Think>,
    /// Since when the goal's guard has been true.
    pub(super) true_since: usize,
    /// A bot that is in no state.
    pub(super) blank: Vec<Held>,
    /// The first registers for words and for wide values.
    pub(super) starts: [usize; 2],
    /// By number.
    pub(super) names: Vec<(Shape, u64)>,
    numbers: NumberMap<u64, u32>,
    pub(super) dt: i64,
    pub dt_seconds: f32,
    /// What building it has cost.
    pub steps: usize,
}

impl Model {
    pub(crate) fn new(whole: &Chart, goal: &Goal, rules: Rules) -> Model {
        Model::build(whole, goal, rules, None)
    }

    /// A [coarser](focus) one, if that makes a difference. It serves only to prove.
    pub(crate) fn focused(whole: &Chart, goal: &Goal, rules: Rules, focus: Focus) -> Option<Model> {
        Some(Model::build(whole, goal, rules, Some(focus))).filter(|model| model.focus.is_some())
    }

    fn build(whole: &Chart, goal: &Goal, rules: Rules, focus: Option<Focus>) -> Model {
        let mut marked = whole.clone();
        if !rules.trusts_bot {
            super::circular::distrust(&mut marked);
        }
        let mut is_open = open_cells(whole, rules);
        let assumptions: Vec<_> =
            marked.assumptions.iter().map(|&id| (id, reads(&marked, &is_open, id))).collect();
        let (guard, allowed, flags) = goal.instrument(&mut marked);
        let named = Vec::from_iter([guard].into_iter().chain(allowed));
        let mut coins = focus.map_or(Vec::new(), |focus| focus::blur(&mut marked, &named, focus));
        let roots: Vec<ExprId> =
            [guard].into_iter().chain(allowed).chain(assumptions.iter().map(|it| it.0)).collect();
        let cone = Cone::new(&marked, &roots, goal.states());
        coins.retain(|coin| cone.has(coin.place));
        let program = Program::new(cone.cut(&marked));
        let evaluator = |id: ExprId| program.evaluator(id);
        let (guard, allowed) = (evaluator(guard), allowed.map(evaluator));
        is_open.resize(marked.cells.len(), false);
        let assumptions: Vec<_> =
            assumptions.into_iter().map(|it| (evaluator(it.0), it.1)).collect();
        let codes = [&guard].into_iter().chain(&allowed).chain(assumptions.iter().map(|it| &it.0));
        let Columns { planes, words, wides } =
            codes.fold(program.code.columns, |all, it| all.max(it.0.columns));
        let starts = [planes as usize, (planes + words) as usize];
        let mut blank = vec![Held::Value(Term::Known(0)); starts[1]];
        blank.resize(starts[1] + wides as usize, Held::Forgotten);
        blank.push(Held::Value(Term::Known(LONG_AGO)));
        let mut varies = is_open.clone();
        let picked = marked
            .queries
            .iter()
            .flat_map(|it| it.cells.pick.iter().chain(&it.cells.item).chain([&it.cells.count]));
        picked
            .chain(cone.writes.iter().map(|it| &it.0))
            .for_each(|place| varies[place.cell.index()] = true);
        let mut model = Model {
            marks: Marks::new(&marked, &cone, &varies),
            steps: cone.steps
                + 150 * (whole.states.len() + whole.transitions.len())
                + 30 * program.code.instructions.len(),
            true_since: blank.len() - 1,
            timers: vec![Timer { register: blank.len() - 1, live_in: StateIndex::ROOT }],
            dt: clock::span(rules.dt).max(1),
            dt_seconds: rules.dt,
            names: vec![(Shape::Wide, 0)],
            numbers: [(0, 0), (clock::LONG_AGO as u64, LONG_AGO)].into_iter().collect(),
            inputs: Vec::new(),
            events: Vec::new(),
            can_be_nudged: false,
            focus: focus.filter(|_| !coins.is_empty()),
            flags: Vec::new(),
            slots: Vec::new(),
            thinks: Vec::new(),
            program,
            cone,
            guard,
            allowed,
            assumptions,
            blank,
            starts,
        };
        model.flags = flags.into_iter().map(|flag| model.place(flag)).collect();
        model.add_names(&marked);
        model.add_cells(&marked, &is_open);
        model.add_questions(&marked);
        coins.iter().for_each(|coin| model.add_coin(coin));
        model.add_times(&marked);
        model.add_events(&marked);
        model
    }

    pub(crate) fn chart(&self) -> &Chart {
        &self.program.chart
    }

    /// The operations that matter.
    pub(crate) fn ops(&self) -> impl Iterator<Item = &Op> {
        self.chart().exprs.nodes.iter().zip(&self.cone.exprs).filter(|it| *it.1).map(|it| &it.0.op)
    }

    /// Why no search of it can be sure.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        let knows_itself = self.ops().any(|op| matches!(op, Op::Myself | Op::Sender));
        (knows_itself && self.constants(Shape::Entity).next().is_some())
            .then_some("the bot may be an entity that the machine names")
    }

    /// The text or entity constants of the machine.
    pub(crate) fn constants(&self, shape: Shape) -> impl Iterator<Item = Value> {
        self.names.iter().filter(move |it| it.0 == shape).map(|it| Raw::wide(it.1).value(it.0))
    }

    #[inline(always)]
    pub(super) fn register(&self, column: Column) -> usize {
        column.index as usize
            + match column.shape {
                Shape::Bool => 0,
                Shape::Int | Shape::Float | Shape::Vec3 => self.starts[0],
                Shape::Entity | Shape::Text | Shape::Wide => self.starts[1],
            }
    }

    pub(super) fn place(&self, place: Place) -> usize {
        self.register(self.program.layout[place])
    }

    /// The number of a text, an entity or a time that the machine spells out.
    pub(super) fn number(&self, wide: u64) -> u32 {
        self.numbers[&wide]
    }

    pub(super) fn constant(&self, shape: Shape, raw: Raw) -> Datum {
        let words = if is_name(shape) { [self.number(raw.as_wide()), 0, 0] } else { raw.0 };
        Datum { shape, parts: words.map(Term::Known) }
    }

    /// What the game can pass for a value of `ty`. An enum may leave holes in it.
    pub(super) fn range(&self, ty: &Type) -> Range {
        match ty {
            Type::Bool => Range::BOOL,
            Type::Int | Type::Float | Type::Vec3 => kind_of(Shape::of(ty)).finite(),
            Type::Entity | Type::Text => Range::new(0.0, SELF.into()),
            Type::Enum(of) => {
                let each = of.values.iter().map(|text| Range::only(self.number(text.0).into()));
                each.reduce(Range::or).unwrap_or(Range::only(0.0))
            }
        }
    }

    fn add_names(&mut self, chart: &Chart) {
        let functions = chart.functions.iter().chain(&chart.lists).map(|it| &it.fields);
        let fields =
            functions.chain(chart.events.iter().map(|it| &it.fields)).flatten().map(|it| &it.1);
        let types = fields
            .chain(chart.variables.iter().map(|it| &it.ty))
            .chain(chart.peers.iter().map(|it| &it.ty));
        let values =
            types.flat_map(|ty| if let Type::Enum(of) = ty { &of.values[..] } else { &[] });
        let constant = |op: &Op| if let Op::Const(raw) = *op { Some(raw) } else { None };
        let written = chart.exprs.nodes.iter().filter_map(|it| Some((it.shape, constant(&it.op)?)));
        let all = values.map(|text| (Shape::Text, Raw::wide(text.0))).chain(written);
        let all = all.chain(chart.cells.iter().map(|it| (it.place.shape, it.initial)));
        for (shape, raw) in all
            .chain(chart.peers.iter().map(|it| (it.shape, it.default)))
            .filter(|it| is_name(it.0))
        {
            self.numbers.entry(raw.as_wide()).or_insert_with(|| {
                self.names.push((shape, raw.as_wide()));
                self.names.len() as u32 - 1
            });
        }
    }

    fn add_cells(&mut self, chart: &Chart, is_open: &[bool]) {
        let mut is_input = vec![false; chart.cells.len()];
        for (index, variable) in chart.variables.iter().enumerate() {
            let cell = variable.place.cell.index();
            if !is_open[cell] || !self.cone.cells[cell] {
                continue;
            }
            let (range, is_param) = (
                slider(variable).unwrap_or(self.range(&variable.ty)),
                variable.role == Role::Param,
            );
            is_input[cell] = !is_param;
            let (source, register) = (Source::Variable(index), self.place(variable.place));
            let (ty, is_shared) = (variable.ty.clone(), variable.shared.is_some());
            self.inputs.push(Input { source, ty, register, range, is_param, is_shared });
        }
        for cell in &chart.cells {
            let (Place { shape, .. }, register) = (cell.place, self.place(cell.place));
            let is_time = shape == Shape::Wide && !matches!(cell.fact, Fact::Claim(_));
            let initial = self.constant(shape, cell.initial);
            // An overlaid cell shares its column, and is always written before it is read.
            if !crate::program::Layout::is_overlaid(cell) {
                (0..parts(shape)).for_each(|part| {
                    self.blank[register + part] = Held::Value(initial.parts[part])
                });
            }
            if !self.cone.has(cell.place)
                || matches!(cell.fact, Fact::Scratch(_) | Fact::LastThink(_) | Fact::NextThink(_))
            {
                continue;
            } else if is_time {
                self.timers.push(Timer { register, live_in: cell.live_in });
                continue;
            }
            let is_number = matches!(shape, Shape::Int | Shape::Float | Shape::Vec3);
            let (family, is_input) =
                (self.marks.family(cell.place), is_input[cell.place.cell.index()]);
            self.slots.extend((0..parts(shape)).map(|part| Slot {
                register: register + part,
                live_in: cell.live_in,
                kind: kind_of(shape),
                family,
                part: (shape != Shape::Bool).then_some(part),
                is_exact: !is_number || is_input || matches!(cell.fact, Fact::Kept(_)),
                is_input,
            }));
        }
    }

    /// A condition or a function without arguments is as good as an input.
    fn add_questions(&mut self, chart: &Chart) {
        let question = |op: &Op| match *op {
            Op::Ask(index, ref args) if args.is_empty() => {
                Some((Source::Condition(index), Type::Bool))
            }
            Op::Call(index, ref args) if args.is_empty() => {
                Some((Source::Function(index), chart.functions[index].fields[0].1.clone()))
            }
            _ => None,
        };
        for (source, ty) in self.ops().filter_map(question).collect::<Vec<_>>() {
            let (register, shape, range) = (self.blank.len(), Shape::of(&ty), self.range(&ty));
            self.blank.resize(register + parts(shape), Held::Forgotten);
            self.inputs.push(Input {
                source,
                ty,
                register,
                range,
                is_param: false,
                is_shared: false,
            });
            self.slots.extend((0..parts(shape)).map(|part| Slot {
                register: register + part,
                live_in: StateIndex::ROOT,
                kind: kind_of(shape),
                family: 0,
                part: None,
                is_exact: true,
                is_input: true,
            }));
        }
    }

    /// One that can change within a tick is flipped anew at each look.
    fn add_coin(&mut self, &Coin { place, is_steady }: &Coin) {
        let register = self.place(place);
        self.blank[register] = Held::Forgotten;
        self.slots.retain(|slot| slot.register != register || is_steady);
        self.slots
            .iter_mut()
            .filter(|slot| slot.register == register)
            .for_each(|slot| slot.is_input = true);
        let input = Input {
            source: Source::Coin,
            ty: Type::Bool,
            register,
            range: Range::BOOL,
            is_param: false,
            is_shared: false,
        };
        self.inputs.extend(is_steady.then_some(input));
    }

    fn add_times(&mut self, chart: &Chart) {
        let layout = &self.program.layout;
        let timed = chart.states.iter().filter(|state| self.cone.timed[state.id.index()]);
        let owner =
            |state: StateIndex| chart.lineage(state).find(|it| !layout.borrows_time[it.index()]);
        let owners: std::collections::BTreeSet<_> =
            timed.filter_map(|state| owner(state.id)).collect();
        let register =
            |state: StateIndex| self.starts[1] + layout.entry_times[state.index()] as usize;
        self.timers.extend(
            owners.into_iter().map(|live_in| Timer { register: register(live_in), live_in }),
        );
        for (index, think) in self.program.chart.thinks.iter().enumerate() {
            let grains = (1..=FINEST)
                .find(|grains| self.dt % grains == 0 && think.interval % (self.dt / grains) == 0);
            let (next, last) =
                (self.place(think.next), self.cone.measured[index].then(|| self.place(think.last)));
            let grains = grains.unwrap_or(1) as i32;
            self.blank[next] = Held::Due(0, grains);
            self.thinks.push(Think { next, last, grains });
        }
    }

    fn add_events(&mut self, chart: &Chart) {
        use crate::compile::chart::{Pattern, Trigger};
        let Program { plans, events, .. } = &self.program;
        let patterns = chart
            .transitions
            .iter()
            .flat_map(|it| if let Trigger::Events(all) = &it.trigger { &all[..] } else { &[] });
        // An event that is not declared can still match a wildcard.
        let strangers = patterns.filter_map(|pattern| match pattern {
            Pattern::Prefix(prefix) if prefix.is_empty() => Some(Text::new("something_else")),
            Pattern::Prefix(prefix) if prefix.split('.').next() != Some("done") => {
                Some(Text::new(&format!("{prefix}.something_else")))
            }
            _ => None,
        });
        let mut has_others = !chart.claims.is_empty() || self.cone.sites.contains(&false);
        for name in chart.events[..chart.declared_events].iter().map(|it| it.key).chain(strangers) {
            let class = events.blank(name).class;
            if plans.of(Occasion::Event(class)).is_empty() {
                has_others = true;
            } else if self.events.iter().all(|known| known.1 != class) {
                self.events.push((name, class));
            }
        }
        let has_trees = self.chart().states.iter().any(|state| state.tree.is_some());
        self.can_be_nudged = has_others && (has_trees || !plans.of(Occasion::Immediate).is_empty());
    }
}

/// The numbers from the `min` to the `max` of an input or a param.
pub(crate) fn slider(variable: &Variable) -> Option<Range> {
    let (low, high) =
        (variable.min.map_or(f64::MIN, f64::from), variable.max.map_or(f64::MAX, f64::from));
    match variable.ty {
        _ if !matches!(variable.role, Role::Input | Role::Param) => None,
        Type::Int => Some(Range::new(low.ceil(), high.floor()).and(Kind::Int.finite())),
        Type::Float => Some(Range::new(low, high).and(Kind::Float.finite())),
        _ => None,
    }
}

/// By cell: whether the game chooses its value.
fn open_cells(chart: &Chart, rules: Rules) -> Vec<bool> {
    let (mut is_open, is_written) = (vec![false; chart.cells.len()], super::slice::written(chart));
    for variable in &chart.variables {
        is_open[variable.place.cell.index()] = (variable.shared.is_some()
            && !(rules.is_alone && is_written[variable.place.cell.index()]))
            || variable.role == Role::Input
            || (variable.role == Role::Param && rules.tunes_params);
    }
    if rules.sets_unwritten {
        super::slice::unwritten(chart)
            .for_each(|variable| is_open[variable.place.cell.index()] = true);
    }
    is_open
}

fn reads(chart: &Chart, is_open: &[bool], assumption: ExprId) -> Reads {
    let is_param =
        |place: Place| chart.variables.iter().any(|it| it.place == place && it.role == Role::Param);
    let is_shared = |place: Place| chart.shared.iter().any(|it| it.copy == place);
    let mut reads = Reads::default();
    for op in chart.exprs.terms([assumption]) {
        match *op {
            Op::Load(place) if is_param(place) => {}
            Op::Load(place) if is_open[place.cell.index()] && !is_shared(place) => {
                reads.game = true
            }
            Op::Ask(..) | Op::Call(..) | Op::Peer(..) | Op::Exists(_) => reads.game = true,
            Op::Free(..) => reads = Reads { bot: true, game: true },
            Op::Const(_) | Op::Myself => {}
            _ => reads.bot |= op.parts().next().is_none(),
        }
    }
    reads
}

pub(super) fn is_name(shape: Shape) -> bool {
    matches!(shape, Shape::Entity | Shape::Text | Shape::Wide)
}

pub(super) fn kind_of(shape: Shape) -> Kind {
    if matches!(shape, Shape::Float | Shape::Vec3) { Kind::Float } else { Kind::Int }
}

/// How many registers a value takes.
pub(super) fn parts(shape: Shape) -> usize {
    if shape == Shape::Vec3 { 3 } else { 1 }
}

pub(super) fn state_register(state: StateIndex) -> usize {
    let Plane(index) = plane_of(state);
    index as usize
}
