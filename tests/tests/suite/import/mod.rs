//! Import from SCXML and XState, and export to SCXML.

mod cases;
mod export;
mod fuzz;
mod scxml;
mod xstate;

use botchart::Machine;
use botchart::import::{Imported, import};
use botchart_tests::rig::Rig;

fn load(imported: &Imported) -> Machine {
    Machine::from_json(&botchart::format::to_text(&imported.machine)).expect("an import that loads")
}

fn spawn(text: &str) -> Rig {
    Rig::of(&load(&import("chart", text).expect("a chart that imports")), 0)
}
