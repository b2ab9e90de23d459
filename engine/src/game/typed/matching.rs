//! Compares the game's types with a machine's.

use std::fmt::Display;

use crate::{Machine, Origin, Problem, Problems, Type};

/// Whether values pass unchanged both ways between a game's type and a machine's.
pub(super) fn agree(game: &Type, machine: &Type) -> bool {
    match (game, machine) {
        (Type::Enum(a), Type::Enum(b)) => {
            a.values.len() == b.values.len() && a.values.iter().all(|each| b.values.contains(each))
        }
        _ => game == machine,
    }
}

/// The problem with `what`, which is declared at `origin`, unless its types agree.
pub(super) fn mismatch(
    what: impl Display,
    game: &Type,
    machine: &Type,
    origin: &Origin,
) -> Option<Problem> {
    (!agree(game, machine)).then(|| {
        let (here, there) = (machine.describe(), game.describe());
        let problem =
            Problem::error("mismatch", format!("{what} is {here}, but in the game {there}"));
        origin.place(problem.remedy("give both the same type"))
    })
}

/// Fails with `problems`, each with its line in the files of `machine`, if there are any.
pub(super) fn located(problems: Vec<Problem>, machine: &Machine) -> Result<(), Problems> {
    if problems.is_empty() { Ok(()) } else { Err(machine.locate(problems)) }
}
