//! Lowers each feature to the core: hidden states, hidden cells, gates and statements. The runtime knows none of them.

mod choice;
mod completion;
mod gates;
mod meter;
mod module;
mod nodes;
mod preconditions;
mod task;
mod timing;
mod tree;

pub(super) use nodes::NodeDraft;
