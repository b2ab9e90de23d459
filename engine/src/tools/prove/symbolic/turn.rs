//! All that the game can do to the bots of a node in one *turn*: the spawn, the start of a tick, one event, or the rest of a tick.

use super::super::numbers::{Kind, Range, Stamp, Store, Term, Zone};
use super::bot::Bot;
use super::focus::Focus;
use super::model::{Evaluator, Held, Input, LONG_AGO, Model, Reads};
use super::node::{self, Bounds, Key, Phase, Precision};
use super::path::{Deed, Flow, Horizon, Path, Stop};
use crate::base::clock;
use crate::compile::chart::Claim;
use crate::program::{HALTED, Label, RUNNING};

/// How many events may wait to come again.
const DEFERRED: usize = 3;

/// The choices that make up one path.
pub(super) type Trail = Box<[(u32, u32)]>;

/// Where a path leads.
#[expect(clippy::large_enum_variant, reason = "nearly all paths lead to a node")]
pub(super) enum End {
    Goal,
    /// With whether the path can be taken again and again, while only time passes.
    Node(Key, Bounds, bool),
}

/// All that can come of one node.
#[derive(Default)]
pub(super) struct Turns {
    pub ends: Vec<(End, Trail)>,
    /// For each of the node's clocks.
    pub horizons: Vec<Horizon>,
    /// Why these may not be all.
    pub doubt: Option<&'static str>,
    /// Whether the assumptions let any tick start.
    pub has_ticked: bool,
    pub steps: usize,
}

/// A node that has been thawed.
pub(super) struct Turn<'m> {
    pub bot: Bot<'m>,
    pub registers: Vec<Held>,
    store: Store,
    key: &'m Key,
    bounds: &'m Bounds,
    precision: Precision,
    /// By timer.
    horizons: &'m [Horizon],
    has_ticked: bool,
}

impl<'m> Turn<'m> {
    pub(super) fn new(
        model: &'m Model,
        (key, bounds): (&'m Key, &'m Bounds),
        precision: Precision,
        horizons: &'m [Horizon],
        fuel: usize,
    ) -> Turn<'m> {
        let (registers, store) = node::thaw(model, key, bounds);
        let mut bot = Bot::new(model, Path::new(model, fuel));
        bot.path.horizons = vec![Horizon::LEAST; key.clocks.len() + 1];
        bot.path.store.steps = 40 + store.steps;
        Turn { bot, registers, store, key, bounds, precision, horizons, has_ticked: false }
    }

    /// Follows every path.
    pub(super) fn all(mut self) -> Turns {
        let mut turns = Turns::default();
        loop {
            match self.follow() {
                Ok(phase) => self.add(phase, &mut turns),
                Err(Stop::Impossible) => {}
                Err(Stop::Spent) => {
                    turns.doubt = Some("one tick can go too many ways");
                    break;
                }
            }
            if !self.bot.path.advance() {
                break;
            }
        }
        if self.bot.has_halted {
            turns.doubt = Some("the bot may run into the limit on settling steps or on events");
        }
        let Path { horizons, store, .. } = self.bot.path;
        Turns {
            horizons: horizons[1..].to_vec(),
            has_ticked: self.has_ticked,
            steps: store.steps,
            ..turns
        }
    }

    /// Follows the path of the trail, and returns what comes next, unless the goal has been reached.
    pub(super) fn follow(&mut self) -> Flow<Option<Phase>> {
        self.bot.restart(&self.registers);
        self.bot.path.restart(&self.store, &self.bounds.zone);
        self.bot.path.spend(12 + self.registers.len() / 64)?;
        let next = match self.key.phase {
            Phase::Spawn => self.spawn()?,
            Phase::Tick => {
                if self.begin_tick()? {
                    Phase::Events
                } else {
                    self.go_on()?
                }
            }
            Phase::Events => {
                self.bot.deferred.clone_from(&self.key.deferred);
                for &class in &self.key.waiting {
                    let letter = self.bot.any_letter(class)?;
                    self.bot.waiting.push_back(letter);
                }
                self.assume(|reads| !reads.bot)?;
                self.go_on()?
            }
        };
        self.bot.set(HALTED, false);
        self.judge(next).map(|is_reached| (!is_reached).then_some(next))
    }

    fn add(&mut self, phase: Option<Phase>, turns: &mut Turns) {
        let end = match phase {
            None if turns.ends.iter().filter(|it| matches!(it.0, End::Goal)).count() >= 2 => return,
            None => End::Goal,
            Some(_) if self.bot.deferred.len() > DEFERRED => {
                return turns.doubt = Some("too many events can wait for a token");
            }
            Some(phase) => {
                let (key, bounds, repeats) = self.freeze(phase);
                self.bot.path.store.steps += turns.ends.len();
                let covers = |it: &(End, Trail)| matches!(&it.0, End::Node(old, theirs, _) if *old == key && theirs.covers(&bounds));
                if turns.ends.iter().any(covers) {
                    return;
                }
                End::Node(key, bounds, repeats)
            }
        };
        turns.ends.push((end, self.bot.path.trail[..].into()));
    }

    fn freeze(&mut self, phase: Phase) -> (Key, Bounds, bool) {
        let (key, mut bounds, stamps) = node::freeze(&mut self.bot, phase, self.precision);
        let Path { zone, deadlines, store, .. } = &mut self.bot.path;
        if self.precision == Precision::Rough {
            bounds.zone = Zone::unbounded(stamps.len());
            return (key, bounds, false);
        }
        let have_run_on =
            (1..).zip(&stamps).all(|(clock, &stamp)| stamp == Stamp { clock, more: 1 });
        let repeats = have_run_on
            && !stamps.is_empty()
            && key == *self.key
            && self.bounds.covers_values(&bounds)
            && bounds.covers_values(self.bounds);
        if repeats {
            // The same path is open until one of its timers runs out.
            zone.wait();
            deadlines.iter().for_each(|&(stamp, ticks)| _ = zone.assume(stamp, ticks, false));
        }
        bounds.zone = zone.of(&stamps);
        store.steps += 2 * zone.cost();
        (key, bounds, repeats)
    }

    fn spawn(&mut self) -> Flow<Phase> {
        let program = &self.bot.model.program;
        self.bot.dt = 0;
        self.bot.set(RUNNING, true);
        self.choose_inputs(|_| true)?;
        self.assume(|reads| !reads.bot)?;
        let routines = [
            program.routines.birth,
            program.start,
            program.routines.finish_if_ended,
            program.routines.settle,
        ];
        routines.into_iter().try_for_each(|routine| self.bot.call(routine))?;
        Ok(Phase::Tick)
    }

    /// Tells whether the bot has had something to take up.
    fn begin_tick(&mut self) -> Flow<bool> {
        let program = &self.bot.model.program;
        self.pass_time()?;
        self.choose_inputs(|input| !input.is_param)?;
        self.assume(|_| true)?;
        self.has_ticked = true;
        self.grant_tokens()?;
        let (bot, mut has_ended) = (&mut self.bot, false);
        for site in program.sites.iter().filter(|site| bot.model.cone.sites[site.index]) {
            if bot.flag(site.running)?
                && let Some(end) = bot.path.choose(3).checked_sub(1)
            {
                bot.set(site.running, false);
                site.ends[1 - end].iter().for_each(|&flag| bot.set(flag, true));
                bot.path.note(|| Deed::Finishes(site.index, end == 0));
                has_ended = true;
            }
        }
        if has_ended {
            bot.call(program.routines.settle)?;
        }
        // What comes again, and what it sent at its spawn, come before the game's events.
        for &class in self.key.deferred.iter().chain(&self.key.waiting) {
            let letter = bot.any_letter(class)?;
            bot.receive(letter)?;
        }
        Ok(has_ended || self.key.deferred.len() + self.key.waiting.len() > 0)
    }

    fn pass_time(&mut self) -> Flow {
        let (model, Bot { registers, path, .. }) = (self.bot.model, &mut self.bot);
        for (clock, &timer) in (1..).zip(&self.key.clocks) {
            let (mut stamp, horizon) = (Stamp { clock, more: 1 }, self.horizons[timer as usize]);
            if let Some(age) = horizon.wrap().filter(|_| self.precision != Precision::Rough)
                && path.split(stamp, age)?
            {
                stamp.more -= horizon.cycle as i32;
            }
            registers[model.timers[timer as usize].register] = Held::Time(stamp);
        }
        for think in &model.thinks {
            for register in [think.next].into_iter().chain(think.last) {
                match &mut registers[register] {
                    Held::Due(least, most) => {
                        (*least, *most) = (*least - think.grains, *most - think.grains)
                    }
                    Held::Time(stamp) => stamp.more += 1,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn choose_inputs(&mut self, is_chosen: impl Fn(&Input) -> bool) -> Flow {
        let model = self.bot.model;
        for input in model.inputs.iter().filter(|input| is_chosen(input)) {
            let value = self.bot.path.any(model, &input.ty, input.range)?;
            self.bot.put(input.register, value);
            self.bot.path.note(|| Deed::Gives(input.source, Vec::new(), value));
        }
        self.bot.path.spend(3 * model.inputs.len())
    }

    /// The other bots decide whether one that waits gets its token, and whether one that has just entered may keep it.
    fn grant_tokens(&mut self) -> Flow {
        let (model, bot) = (self.bot.model, &mut self.bot);
        for &Claim { is_held, is_waiting, is_granted, .. } in &model.chart().claims {
            let pairs = [[is_granted, is_waiting], [is_waiting; 2], [is_held; 2]];
            for pair in pairs.into_iter().filter(|pair| model.cone.has(pair[0])) {
                let [flag, cause] = pair.map(|it| model.program.layout.flag(it));
                let range = if bot.flag(cause)? { Range::BOOL } else { Range::only(0.0) };
                bot.registers[flag.0 as usize] =
                    Held::Value(bot.path.store.fresh(Kind::Int, range));
            }
        }
        Ok(())
    }

    /// The game sends one more event, or else the tick goes on to its end.
    fn go_on(&mut self) -> Flow<Phase> {
        let (model, bot) = (self.bot.model, &mut self.bot);
        if !bot.flag(RUNNING)? {
            return Ok(Phase::Tick);
        }
        let Some(index) = bot
            .path
            .choose(1 + model.events.len() + usize::from(model.can_be_nudged))
            .checked_sub(1)
        else {
            bot.take_waiting()?;
            if bot.flag(RUNNING)? {
                tick(bot)?;
            }
            return Ok(Phase::Tick);
        };
        match model.events.get(index) {
            Some(&(name, class)) => {
                let letter = bot.any_letter(class)?;
                bot.path.note(|| Deed::Sends(name, letter.fields.clone(), letter.sender));
                bot.receive(letter)?;
            }
            None => {
                bot.path.note(|| Deed::Nudges);
                bot.call(model.program.routines.settle)?;
            }
        }
        // An event that does nothing leads nowhere new. Asking for a token is something.
        if bot.has_moved || !model.chart().claims.is_empty() {
            Ok(Phase::Events)
        } else {
            Err(Stop::Impossible)
        }
    }

    fn evaluate(&mut self, (code, result): &'m Evaluator) -> Flow<Term> {
        self.bot.run(&code.instructions, Label::default())?;
        Ok(self.bot.get(self.bot.model.register(*result), result.shape).parts[0])
    }

    fn holds(&mut self, guard: &'m Evaluator) -> Flow<bool> {
        let truth = self.evaluate(guard)?;
        self.bot.path.is_true(truth)
    }

    fn assume(&mut self, applies: impl Fn(Reads) -> bool) -> Flow {
        for (guard, _) in self.bot.model.assumptions.iter().filter(|it| applies(it.1)) {
            if !self.holds(guard)? {
                return Err(Stop::Impossible);
            }
        }
        Ok(())
    }

    /// Whether the goal has been reached.
    fn judge(&mut self, next: Phase) -> Flow<bool> {
        let (model, ends_tick) =
            (self.bot.model, next == Phase::Tick && self.key.phase != Phase::Spawn);
        if ends_tick {
            self.assume(|reads| !reads.game)?;
            self.bot.forget_holders();
        }
        if !model.flags.is_empty() {
            let is_reached = self.holds(&model.guard)?;
            // The spawn counts as a part of the first tick.
            for &flag in model.flags.iter().filter(|_| ends_tick) {
                self.bot.registers[flag] = model.blank[flag];
            }
            return Ok(is_reached);
        } else if !ends_tick {
            return Ok(false);
        }
        // By now the bot has heard of the others' writes.
        for input in model.inputs.iter().filter(|input| input.is_shared) {
            let value = self.bot.path.any(model, &input.ty, input.range)?;
            self.bot.put(input.register, value);
            self.assume(|reads| !reads.game)?;
        }
        if !self.holds(&model.guard)? {
            self.bot.registers[model.true_since] = Held::Value(Term::Known(LONG_AGO));
            return Ok(false);
        }
        let Some(allowed) = &model.allowed else { return Ok(true) };
        let since = if let Held::Time(since) = self.bot.registers[model.true_since] {
            since
        } else {
            Stamp::NOW
        };
        self.bot.registers[model.true_since] = Held::Time(since);
        let seconds = self.evaluate(allowed)?;
        self.bot.path.has_lasted(since, seconds, |seconds| match clock::span(seconds) {
            0 => 0,
            length => (length + clock::slack(length)) / model.dt + 1,
        })
    }
}

/// Under a narrow focus a `tick` statement that was cut away may have had the bot settle, before its thinks ended.
fn tick(bot: &mut Bot) -> Flow {
    let (model, routines) = (bot.model, &bot.model.program.routines);
    if model.focus != Some(Focus::Narrow) {
        return bot.call(routines.tick);
    }
    let lasts = model.thinks.iter().filter_map(|think| think.last);
    let mut others: Vec<(usize, Held)> = lasts.map(|last| (last, bot.registers[last])).collect();
    let mut swap = |bot: &mut Bot| {
        others.iter_mut().for_each(|(last, other)| std::mem::swap(&mut bot.registers[*last], other))
    };
    bot.call(routines.tick)?;
    swap(bot);
    bot.call(routines.settle)?;
    bot.take_waiting()?;
    swap(bot);
    Ok(())
}
