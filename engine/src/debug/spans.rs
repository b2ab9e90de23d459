//! A value over time, stored once for each stretch in which it stays the same.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Stretches of ticks with a value each. Ticks may be noted in any order.
#[derive(Clone, Debug)]
pub struct Spans<T>(BTreeMap<u64, Span<T>>);

/// Ticks in a row with the same value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span<T> {
    /// Its first tick.
    pub first: u64,
    /// Its last tick.
    pub last: u64,
    /// The value.
    pub value: T,
    /// Whether it begins something new, also after an equal value, as a state does that is entered again.
    is_fresh: bool,
}

impl<T> Default for Spans<T> {
    fn default() -> Self {
        Spans(BTreeMap::new())
    }
}

impl<T: PartialEq> Spans<T> {
    /// The span that holds a tick.
    pub fn at(&self, tick: u64) -> Option<&Span<T>> {
        self.0.range(..=tick).next_back().map(|it| it.1).filter(|span| tick <= span.last)
    }

    /// The spans that hold any of these ticks, in order.
    pub fn within(&self, ticks: RangeInclusive<u64>) -> impl Iterator<Item = &Span<T>> {
        let first = self.at(*ticks.start()).map_or(*ticks.start(), |span| span.first);
        self.0.range(first..).map(|it| it.1).take_while(move |span| span.first <= *ticks.end())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The first of these ticks that has no value.
    pub(super) fn first_gap(&self, ticks: RangeInclusive<u64>) -> Option<u64> {
        let mut tick = *ticks.start();
        while let Some(span) = self.at(tick) {
            tick = span.last + 1;
        }
        ticks.contains(&tick).then_some(tick)
    }

    /// A tick that has a value keeps it.
    pub(super) fn note(&mut self, tick: u64, value: T, is_fresh: bool) {
        if self.at(tick).is_some() {
            return;
        }
        let joins = self.0.get(&(tick + 1)).is_some_and(|it| !it.is_fresh && it.value == value);
        let next = joins.then(|| self.0.remove(&(tick + 1))).flatten();
        let last = next.map_or(tick, |next| next.last);
        match self.0.range_mut(..tick).next_back() {
            Some((_, span)) if span.last + 1 == tick && !is_fresh && span.value == value => {
                span.last = last
            }
            _ => _ = self.0.insert(tick, Span { first: tick, last, value, is_fresh }),
        }
    }

    pub(super) fn forget_after(&mut self, tick: u64) {
        self.0.split_off(&(tick + 1));
        if let Some(span) = self.0.values_mut().next_back() {
            span.last = span.last.min(tick);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Spans;

    #[test]
    fn the_order_in_which_ticks_are_noted_makes_no_difference() {
        let values =
            [(1, true), (1, false), (1, true), (1, false), (2, false), (1, false), (1, false)];
        for stride in 1..values.len() {
            let mut spans = Spans::default();
            for tick in (0..values.len()).map(|it| it * stride % values.len()) {
                spans.note(tick as u64, values[tick].0, values[tick].1);
            }
            let found = spans.within(1..=5).map(|span| (span.first, span.last, span.value));
            assert_eq!(found.collect::<Vec<_>>(), [(0, 1, 1), (2, 3, 1), (4, 4, 2), (5, 6, 1)]);
            spans.forget_after(2);
            assert_eq!((spans.first_gap(0..=9), spans.first_gap(0..=2)), (Some(3), None));
        }
    }
}
