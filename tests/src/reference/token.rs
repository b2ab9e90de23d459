//! Tokens.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::bot::Bot;
use super::evaluate::Place;
use super::syntax::Expr;

/// A token's name, the bot's group and the argument.
pub(super) type Ticket = [String; 3];

/// Who has each ticket.
pub(super) type Holders = BTreeMap<Ticket, BTreeSet<u64>>;

/// A bot's place in the queue for one state's claim.
#[derive(Clone)]
pub(super) struct Wish {
    ticket: Ticket,
    /// In ticks.
    waited: u32,
    asked_at: u64,
    /// The state on whose next think it must be asked for again. Without one, on the next tick.
    thinker: Option<usize>,
    pub(super) is_granted: bool,
}

/// After a tick: those who are in a claiming state keep their tokens, and the rest go to those who have waited longest.
pub(super) fn hand_out(bots: &mut BTreeMap<u64, Bot>) -> Holders {
    let (mut holders, mut queue) = (Holders::new(), Vec::new());
    for (&entity, bot) in bots.iter_mut().filter(|it| !it.1.is_finished()) {
        for ticket in bot.held() {
            holders.entry(ticket.clone()).or_default().insert(entity);
        }
        if bot.time_scale > 0.0 {
            bot.age_wishes();
            let wishes = bot.states.iter().filter_map(|stay| stay.wish.as_ref());
            queue.extend(wishes.map(|wish| (Reverse(wish.waited), entity, wish.ticket.clone())));
        }
    }
    queue.sort();
    for (_, entity, ticket) in queue {
        let count = bots[&entity].chart.tokens[&ticket[0]].count;
        let holders = holders.entry(ticket).or_default();
        holders.extend((holders.len() < count).then_some(entity));
    }
    for (entity, bot) in bots {
        for wish in bot.states.iter_mut().filter_map(|stay| stay.wish.as_mut()) {
            wish.is_granted = bot.time_scale > 0.0
                && holders.get(&wish.ticket).is_some_and(|it| it.contains(entity));
        }
    }
    holders
}

impl Bot<'_> {
    pub(super) fn ticket(&mut self, claim: &Expr, place: Place) -> Ticket {
        let (name, arguments) = claim.call();
        let group =
            self.chart.tokens[name].per.as_ref().map(|group| self.variables[group].to_string());
        [name.to_owned(), group.unwrap_or_default(), format!("{:?}", self.values(arguments, place))]
    }

    /// What the bot needs now to enter `state`.
    pub(super) fn ticket_for(&mut self, state: usize) -> Option<Ticket> {
        let state = &self.chart.states[state];
        Some(self.ticket(state.claim.as_ref()?, Place::of(state.parent?, state.scope())))
    }

    pub(super) fn is_free(&self, ticket: &Ticket) -> bool {
        let holders = self.holders.get(ticket).cloned().unwrap_or_default();
        holders.contains(&self.entity) || holders.len() < self.chart.tokens[&ticket[0]].count
    }

    /// Whether the state claims nothing, or what the bot has got for it, or what it holds for another.
    pub(super) fn has_token_for(&mut self, state: usize) -> bool {
        let Some(ticket) = self.ticket_for(state) else { return true };
        self.granted(state) == Some(&ticket) || self.held().any(|held| *held == ticket)
    }

    /// Joins the queue for the state's token, or stays in it.
    pub(super) fn ask_for(&mut self, state: usize, thinker: Option<usize>, is_granted: bool) {
        let waited = self.states[state].wish.as_ref().map_or(0, |wish| wish.waited);
        let asked_at = self.now;
        let wish = |ticket| Wish { ticket, waited, asked_at, thinker, is_granted };
        self.states[state].wish = self.ticket_for(state).map(wish);
    }

    /// On entry the bot holds what it had asked for.
    pub(super) fn take_token(&mut self, state: usize) {
        self.states[state].ticket = self.granted(state).cloned().or_else(|| self.ticket_for(state));
        self.states[state].wish = None;
    }

    pub(super) fn granted(&self, state: usize) -> Option<&Ticket> {
        self.states[state].wish.as_ref().filter(|wish| wish.is_granted).map(|wish| &wish.ticket)
    }

    fn held(&self) -> impl Iterator<Item = &Ticket> {
        self.active.iter().filter_map(|&state| self.states[state].ticket.as_ref())
    }

    /// A bot that has let a chance to ask go by leaves the queue.
    fn age_wishes(&mut self) {
        for state in 0..self.states.len() {
            let Some(wish) = self.states[state].wish.take() else { continue };
            let idle = wish.thinker.filter(|&thinker| !self.thinks(thinker));
            let last_chance = self.now - idle.map_or(0, |thinker| self.look_back(thinker));
            self.states[state].wish =
                (last_chance <= wish.asked_at).then_some(Wish { waited: wish.waited + 1, ..wish });
        }
    }
}
