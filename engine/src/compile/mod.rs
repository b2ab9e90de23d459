//! From documents to a chart, in which every feature is lowered to states, transitions, expressions and statements.

pub(crate) mod catalog;
pub(crate) mod chart;
pub(crate) mod check;
