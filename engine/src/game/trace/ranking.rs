//! Finds how the items of a query stood, by weighing them again in the recorded bot.

use std::fmt;

use super::Trace;
use super::replay::Replay;
use crate::compile::chart::Raw;
use crate::run::QueryFrame;
use crate::{Origin, StateId, Text, Value};

/// What a query made of its list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// The query's name.
    pub query: String,
    /// The state that it belongs to.
    pub state: StateId,
    /// Where it is written.
    pub origin: Origin,
    /// The names of an item's fields.
    pub fields: Vec<String>,
    /// In the game's order.
    pub candidates: Vec<Candidate>,
    /// The index of the pick. By the margin it may not have the highest score.
    pub picked: Option<usize>,
}

/// One item of a query's list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its fields.
    pub item: Vec<Value>,
    /// How it did.
    pub standing: Standing,
}

/// How an item did in a query.
#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// It passed the tests, and had this score.
    Score(f32),
    /// This part of `where` was false, written with the values.
    Failed(String),
}

pub(super) fn rankings(trace: &Trace) -> Vec<Ranking> {
    trace.record.queries.iter().map(|frame| rank(trace, frame)).collect()
}

pub(super) fn queries(trace: &Trace) -> Vec<(StateId, Text)> {
    let program = trace.machine.program();
    let asked = trace.record.queries.iter().map(|frame| &program.chart.queries[frame.query]);
    asked.map(|query| (program.catalog.state(query.state).id, Text::new(&query.name))).collect()
}

fn rank(trace: &Trace, frame: &QueryFrame) -> Ranking {
    let (program, mut bot) = (trace.machine.program(), frame.bot.clone());
    let query = &program.chart.queries[frame.query];
    let list = &program.chart.lists[query.list];
    let weigh = |words: &[u32]| {
        let item: Vec<Value> = list.item(words).collect();
        for (&place, &value) in query.cells.item.iter().zip(&item) {
            bot.put(program.layout[place], 0, value.into());
        }
        let replay = Replay::of(trace, &bot);
        let standing = match query.tests.iter().find(|&&test| replay.truth(test) != Some(true)) {
            Some(&test) => Standing::Failed(replay.blame(test)),
            None => Standing::Score(
                replay.value(query.score).map_or(f32::NAN, |it| Raw::from(it).as_float()),
            ),
        };
        Candidate { item, standing }
    };
    Ranking {
        query: query.name.clone(),
        state: program.catalog.state(query.state).id,
        origin: query.origin.clone(),
        fields: list.fields.iter().map(|field| field.0.clone()).collect(),
        candidates: frame.items.chunks_exact(list.width()).map(weigh).collect(),
        picked: frame.pick.map(|word| word / list.width()),
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Standing::Score(score) => write!(f, "its score was {score}"),
            Standing::Failed(part) => write!(f, "this was false: {part}"),
        }
    }
}
