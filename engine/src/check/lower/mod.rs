//! Lowers each feature to the core: hidden states, hidden cells, gates and statements. The runtime knows none of them.

mod choice;
mod completion;
mod gates;
mod meter;
mod module;
mod nodes;
mod schedule;
mod task;
mod timing;
mod tree;
mod tree_code;

pub(super) use nodes::NodeDraft;
