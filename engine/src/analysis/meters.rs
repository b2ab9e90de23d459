//! Plain numbers that are asked whether they are `full`.

use std::collections::HashMap;

use super::Analysis;
use crate::Problem;
use crate::chart::{Op, Unary};

impl Analysis<'_> {
    pub(super) fn false_meters(&mut self) {
        let (chart, notes) = (self.chart, self.notes);
        // A meter's `max` is 1 too.
        let plain = chart.variables.iter().filter(|variable| variable.max != Some(1.0));
        let plain: HashMap<_, _> = plain.map(|variable| (variable.place, variable)).collect();
        for (origin, span, number) in notes.fulls.iter().filter(|full| notes.is_own(&full.0)) {
            let read = match chart.exprs[*number].op {
                Op::Unary(Unary::ToFloat, whole) => whole,
                _ => *number,
            };
            let Op::Load(place) = chart.exprs[read].op else { continue };
            let Some(name) = plain.get(&place).map(|variable| &variable.name) else { continue };
            let message = format!("`{name}` is no meter, so it counts as full from 1 up");
            let remedy =
                "compare it with its limit; if it does run from 0 to 1, give it `\"max\": 1`";
            let problem = Problem::warning("not-a-meter", message).remedy(remedy);
            self.warn(origin, problem.span(span.clone()));
        }
    }
}
