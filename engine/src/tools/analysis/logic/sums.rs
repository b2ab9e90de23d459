//! Solves bounds that tie several unknowns together, by Fourier-Motzkin elimination.

use std::collections::BTreeSet;

use super::formula::{Formulas, Sum};
use super::search::{Model, Reasons, Stop};

/// What one row costs, in the steps of a search.
const ROW_COST: usize = 16;

/// `sum <= 0`.
pub(super) struct Row {
    sum: Sum,
    reasons: Reasons,
}

impl Row {
    pub(super) fn between(
        parts: &[(usize, f64)],
        least: (f64, Reasons),
        most: (f64, Reasons),
    ) -> impl Iterator<Item = Row> {
        let ends = [(-1.0, least), (1.0, most)].into_iter().filter(|(_, end)| end.0.is_finite());
        ends.map(|(sign, (limit, reasons))| {
            let sum = Sum { parts: parts.iter().copied().collect(), constant: -limit };
            Row { sum: sum.times(sign), reasons }
        })
    }
}

pub(super) fn solve(
    formulas: &Formulas,
    unknowns: &BTreeSet<usize>,
    mut rows: Vec<Row>,
    fuel: &mut usize,
) -> Result<Model, Stop> {
    let mut stages = Vec::new();
    for &unknown in unknowns {
        let own: Vec<Row> =
            rows.extract_if(.., |row| row.sum.parts.contains_key(&unknown)).collect();
        let (upper, lower): (Vec<&Row>, Vec<&Row>) =
            own.iter().partition(|row| row.sum.parts[&unknown] > 0.0);
        let cost = rows.len() + ROW_COST * (own.len() + upper.len() * lower.len());
        *fuel = fuel.checked_sub(cost).ok_or(Stop::TooHard)?;
        for (a, b) in upper.iter().flat_map(|a| lower.iter().map(move |b| (a, b))) {
            let mut sum =
                a.sum.clone().plus(-a.sum.parts[&unknown] / b.sum.parts[&unknown], &b.sum);
            sum.parts.retain(|other, factor| *other != unknown && factor.abs() > 1e-12);
            match sum.as_constant() {
                Some(excess) if excess > 1e-13 => {
                    return Err(Stop::Conflict(a.reasons | b.reasons));
                }
                Some(_) => {}
                None => rows.push(Row { sum, reasons: a.reasons | b.reasons }),
            }
        }
        stages.push((unknown, own));
    }
    let mut model = Model::new();
    for (unknown, rows) in stages.into_iter().rev() {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for Row { sum, .. } in rows {
            let known =
                sum.parts.iter().filter_map(|(other, factor)| Some(model.get(other)? * factor));
            let limit = -(sum.constant + known.sum::<f64>()) / sum.parts[&unknown];
            if sum.parts[&unknown] > 0.0 { high = high.min(limit) } else { low = low.max(limit) }
        }
        model.insert(unknown, formulas.quantities[unknown].pick_inside(low, high));
    }
    Ok(model)
}
