//! Looks for values that make a formula true: DPLL over bounds, with unit propagation and conflict-directed backjumping.

use std::collections::{BTreeMap, BTreeSet};

use super::formula::{Formula, Formulas, Node};
use super::sums::{self, Row};

/// The decisions that a fact rests on, one bit each. The deepest ones share the last bit.
pub(super) type Reasons = u128;

/// Values for the unknowns that matter.
pub(in crate::tools::analysis) type Model = BTreeMap<usize, f64>;

/// Why a search found no values.
pub(super) enum Stop {
    Conflict(Reasons),
    TooHard,
}

const MOST_DECISIONS: u32 = 400;

/// The lower and the upper bound of a quantity.
type Bounds = [(f64, Reasons); 2];

/// Scratch space that one search leaves to the next.
#[derive(Default)]
pub(super) struct Search {
    /// The steps that are left to the search under way.
    pub fuel: usize,
    narrowed: Vec<Option<Bounds>>,
    trail: Vec<(usize, Option<Bounds>)>,
    /// Each node's truth, with the round in which it was worked out.
    truths: Vec<(u64, Option<(bool, Reasons)>)>,
    /// The round in which each node was last propagated.
    propagated: Vec<u64>,
    round: u64,
}

impl Search {
    pub(super) fn run(&mut self, formulas: &Formulas, goal: Formula) -> Result<Model, Stop> {
        self.narrowed.resize(formulas.quantities.len(), None);
        self.truths.resize(formulas.nodes.len(), (0, None));
        self.propagated.resize(formulas.nodes.len(), 0);
        let found = self.search(formulas, goal, 0);
        self.undo(0);
        found
    }

    fn search(&mut self, formulas: &Formulas, goal: Formula, depth: u32) -> Result<Model, Stop> {
        while self.fuel > 0 && depth < MOST_DECISIONS {
            self.round += 1;
            match self.truth(formulas, goal) {
                Some((true, _)) => return self.model(formulas),
                Some((false, reasons)) => return Err(Stop::Conflict(reasons)),
                None => {}
            }
            let mark = self.trail.len();
            self.propagate(formulas, goal, 0)?;
            if self.trail.len() > mark {
                continue;
            }
            let (decision, bit) = (self.open_bound(formulas, goal), 1 << depth.min(127));
            let tried = self.assume(formulas, decision, bit);
            match tried.and_then(|()| self.search(formulas, goal, depth + 1)) {
                Err(Stop::Conflict(reasons)) if reasons & bit != 0 => {
                    self.undo(mark);
                    let rest = if depth < 127 { reasons & !bit } else { reasons };
                    self.assume(formulas, !decision, rest)?;
                }
                other => return other,
            }
        }
        Err(Stop::TooHard)
    }

    /// The formula's truth under the bounds at the start of this round, unless they leave it open.
    fn truth(&mut self, formulas: &Formulas, formula: Formula) -> Option<(bool, Reasons)> {
        self.fuel = self.fuel.saturating_sub(1);
        let node = formula.node();
        if self.truths[node].0 != self.round {
            let truth = match formulas.nodes[node] {
                Node::All(ref parts) => self.truth_of_all(formulas, parts),
                Node::Bound { quantity, high, low } => match self.bounds(formulas, quantity) {
                    [(least, reasons), _] if least > high => Some((false, reasons)),
                    [_, (most, reasons)] if most < low => Some((true, reasons)),
                    _ => None,
                },
            };
            self.truths[node] = (self.round, truth);
        }
        self.truths[node].1.map(|(truth, reasons)| (truth != formula.is_negated(), reasons))
    }

    fn truth_of_all(&mut self, formulas: &Formulas, parts: &[Formula]) -> Option<(bool, Reasons)> {
        let mut all = Some(0);
        for &part in parts {
            match self.truth(formulas, part) {
                Some((true, reasons)) => all = all.map(|all| all | reasons),
                None => all = None,
                refuted => return refuted,
            }
        }
        all.map(|reasons| (true, reasons))
    }

    /// Assumes all that follows without a decision from the open `formula` being true.
    fn propagate(
        &mut self,
        formulas: &Formulas,
        formula: Formula,
        mut reasons: Reasons,
    ) -> Result<(), Stop> {
        if std::mem::replace(&mut self.propagated[formula.node()], self.round) == self.round {
            return Ok(());
        }
        let Node::All(parts) = &formulas.nodes[formula.node()] else {
            return self.assume(formulas, formula, reasons);
        };
        let (mut open, mut last) = (0, formula);
        for &part in parts {
            match self.truth(formulas, part) {
                None if formula.is_negated() => (open, last) = (open + 1, part),
                None => self.propagate(formulas, part, reasons)?,
                Some((_, its)) if formula.is_negated() => reasons |= its,
                Some(_) => {}
            }
        }
        if open == 1 { self.propagate(formulas, !last, reasons) } else { Ok(()) }
    }

    /// An open bound that would help to make the open `formula` true.
    fn open_bound(&mut self, formulas: &Formulas, formula: Formula) -> Formula {
        let Node::All(parts) = &formulas.nodes[formula.node()] else { return formula };
        let open = parts.iter().find(|&&part| self.truth(formulas, part).is_none());
        open.map_or(formula, |part| self.open_bound(formulas, part.is(!formula.is_negated())))
    }

    fn assume(
        &mut self,
        formulas: &Formulas,
        bound: Formula,
        reasons: Reasons,
    ) -> Result<(), Stop> {
        let Node::Bound { quantity, high, low } = formulas.nodes[bound.node()] else {
            return Err(Stop::TooHard);
        };
        let [mut least, mut most] = self.bounds(formulas, quantity);
        if bound.is_negated() && low > least.0 {
            least = (low, reasons);
        } else if !bound.is_negated() && high < most.0 {
            most = (high, reasons);
        }
        self.trail.push((quantity, self.narrowed[quantity].replace([least, most])));
        if least.0 > most.0 { Err(Stop::Conflict(least.1 | most.1)) } else { Ok(()) }
    }

    fn bounds(&self, formulas: &Formulas, quantity: usize) -> Bounds {
        self.narrowed[quantity].unwrap_or_else(|| {
            let [low, high] = formulas.quantities[quantity].range;
            [(low, 0), (high, 0)]
        })
    }

    fn undo(&mut self, mark: usize) {
        for (quantity, bounds) in self.trail.drain(mark..).rev() {
            self.narrowed[quantity] = bounds;
        }
    }

    /// Values within the bounds, unless those on sums contradict the others.
    fn model(&mut self, formulas: &Formulas) -> Result<Model, Stop> {
        let narrowed: BTreeSet<usize> = self.trail.iter().map(|step| step.0).collect();
        let parts = |quantity: &usize| &formulas.quantities[*quantity].parts;
        let tied: BTreeSet<usize> = narrowed.iter().flat_map(parts).map(|part| part.0).collect();
        let (mut rows, mut model) = (Vec::new(), Model::new());
        for quantity in narrowed.union(&tied) {
            let [least, most] = self.bounds(formulas, *quantity);
            match &parts(quantity)[..] {
                [] if tied.contains(quantity) => {
                    rows.extend(Row::between(&[(*quantity, 1.0)], least, most))
                }
                [] => {
                    let value = formulas.quantities[*quantity].pick(least.0, most.0);
                    model.insert(*quantity, value);
                }
                parts => rows.extend(Row::between(parts, least, most)),
            }
        }
        self.fuel = self.fuel.saturating_sub(8 * narrowed.len());
        model.extend(sums::solve(formulas, &tied, rows, &mut self.fuel)?);
        Ok(model)
    }
}
