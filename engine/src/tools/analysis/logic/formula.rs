//! Formulas: "and" and "not" over upper bounds on quantities. Bools, enums and active states are whole numbers here.

use std::collections::{BTreeMap, HashMap};
use std::ops::Not;

/// A node's index times two, plus one if it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::tools::analysis) struct Formula(u32);

pub(super) enum Node {
    All(Box<[Formula]>),
    /// True where the quantity is at most `high`. Where it is false, the quantity is at least `low`.
    Bound {
        quantity: usize,
        high: f64,
        low: f64,
    },
}

/// An unknown number, or a sum of unknowns.
pub(super) struct Quantity {
    pub range: [f64; 2],
    pub is_integer: bool,
    /// The value that an example gives it if it can.
    pub usual: f64,
    /// Unknowns with their factors. Empty for an unknown.
    pub parts: Vec<(usize, f64)>,
}

/// Unknowns with their factors, plus a constant.
#[derive(Clone, Debug, Default)]
pub(in crate::tools::analysis) struct Sum {
    pub parts: BTreeMap<usize, f64>,
    pub constant: f64,
}

/// Equal formulas and sums are stored once.
pub(super) struct Formulas {
    pub nodes: Vec<Node>,
    pub quantities: Vec<Quantity>,
    lists: HashMap<Box<[Formula]>, Formula>,
    bounds: HashMap<(usize, u64), Formula>,
    sums: HashMap<Vec<(usize, u64)>, usize>,
}

impl Formula {
    pub(in crate::tools::analysis) const TRUE: Formula = Formula(0);
    pub(in crate::tools::analysis) const FALSE: Formula = Formula(1);

    pub(super) fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// Itself if `truth`, and else its negation.
    pub(in crate::tools::analysis) fn is(self, truth: bool) -> Formula {
        if truth { self } else { !self }
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        Formula(self.0 ^ 1)
    }
}

impl Sum {
    pub(super) fn constant(constant: f64) -> Sum {
        Sum { parts: BTreeMap::new(), constant }
    }

    pub(super) fn of(unknown: usize) -> Sum {
        Sum { parts: [(unknown, 1.0)].into(), constant: 0.0 }
    }

    pub(super) fn as_constant(&self) -> Option<f64> {
        self.parts.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`.
    pub(in crate::tools::analysis) fn plus(mut self, factor: f64, other: &Sum) -> Sum {
        for (&unknown, weight) in &other.parts {
            *self.parts.entry(unknown).or_default() += factor * weight;
        }
        self.parts.retain(|_, weight| *weight != 0.0);
        self.constant += factor * other.constant;
        self
    }

    pub(super) fn times(&self, factor: f64) -> Sum {
        Sum::default().plus(factor, self)
    }
}

impl Formulas {
    pub(super) fn new() -> Formulas {
        let (quantities, lists, bounds, sums) = Default::default();
        Formulas { nodes: vec![Node::All([].into())], quantities, lists, bounds, sums }
    }

    pub(super) fn all(&mut self, mut parts: Vec<Formula>) -> Formula {
        parts.retain(|&part| part != Formula::TRUE);
        match parts[..] {
            [] => Formula::TRUE,
            [only] => only,
            _ if parts.contains(&Formula::FALSE) => Formula::FALSE,
            _ => *self
                .lists
                .entry(parts.into())
                .or_insert_with_key(|parts| push(&mut self.nodes, Node::All(parts.clone()))),
        }
    }

    /// `sum <= 0`.
    pub(super) fn not_positive(&mut self, sum: &Sum) -> Formula {
        let Some(&lead) = sum.parts.values().next() else {
            return Formula::TRUE.is(sum.constant <= 0.0);
        };
        let quantity = self.quantity(&sum.times(lead.recip()));
        let limit = -sum.constant / lead;
        let (high, low) = if self.quantities[quantity].is_integer {
            let limit = if (limit - limit.round()).abs() < 1e-6 { limit.round() } else { limit };
            let high = if lead > 0.0 { limit.floor() } else { limit.ceil() - 1.0 };
            (high, high + 1.0)
        } else {
            // The step is finer than a float's, so that no float falls between the two sides.
            let limit = f64::from(limit as f32);
            let step = (limit.abs() * 1e-9).max(1e-12);
            if lead > 0.0 { (limit, limit + step) } else { (limit - step, limit) }
        };
        let add = || push(&mut self.nodes, Node::Bound { quantity, high, low });
        self.bounds.entry((quantity, high.to_bits())).or_insert_with(add).is(lead > 0.0)
    }

    fn quantity(&mut self, sum: &Sum) -> usize {
        let parts: Vec<(usize, f64)> = sum.parts.clone().into_iter().collect();
        if let [(only, _)] = parts[..] {
            return only;
        }
        let key = parts.iter().map(|(unknown, factor)| (*unknown, factor.to_bits())).collect();
        *self.sums.entry(key).or_insert_with(|| {
            let is_integer = parts.iter().all(|&(unknown, factor)| {
                self.quantities[unknown].is_integer && factor.fract() == 0.0
            });
            self.quantities.push(Quantity { range: ANY, is_integer, usual: 0.0, parts });
            self.quantities.len() - 1
        })
    }
}

/// The range of all numbers.
pub(super) const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

fn push(nodes: &mut Vec<Node>, node: Node) -> Formula {
    nodes.push(node);
    Formula(2 * (nodes.len() as u32 - 1))
}

impl Quantity {
    /// A value from `low` to `high` that reads well in an example.
    pub(super) fn pick(&self, low: f64, high: f64) -> f64 {
        if (low..=high).contains(&self.usual) { self.usual } else { self.pick_inside(low, high) }
    }

    /// Like `pick`, but a float keeps off the ends, to leave room for the unknowns tied to it.
    pub(super) fn pick_inside(&self, low: f64, high: f64) -> f64 {
        let middle = match (low.is_finite(), high.is_finite()) {
            (true, true) => low.midpoint(high),
            (true, false) => (low + low.abs() * 1e-6).floor() + 1.0,
            _ => (high - high.abs() * 1e-6).ceil() - 1.0,
        };
        let nearest = self.usual.max(low.ceil()).min(high.floor());
        let rounded = |digits: i32| (middle * 10f64.powi(digits)).round() / 10f64.powi(digits);
        let is_inside = |value: &f64| (low as f32) < *value as f32 && (*value as f32) < high as f32;
        match self.usual {
            usual if is_inside(&usual) => usual,
            _ if self.is_integer => nearest,
            _ => (0..6).map(rounded).find(is_inside).unwrap_or(middle),
        }
    }
}
