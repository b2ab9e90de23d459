//! All that tools can learn of a file: its problems, its design faults, and its uses of names.

use crate::compile::check::{Built, Purpose};
use crate::document::sources::on_large_stack;
use crate::tools::analysis;
use crate::{Machine, Origin, Problem, Problems, Reference, Sources, Type, Variable};

/// All that checking a file found out, whether or not it loads.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The machine, unless there are errors or the file is a library.
    pub machine: Option<Machine>,
    /// Errors and warnings, by file and place.
    pub problems: Problems,
    /// Every file that was asked for, read or not, starting with the one checked.
    pub files: Vec<String>,
    /// Every use of a name.
    pub references: Vec<Reference>,
    /// The type of each whole expression.
    pub types: Vec<(Origin, Type)>,
    /// The variables whose declarations are sound, sorted by name.
    pub variables: Vec<Variable>,
}

/// Checks the machine, variant or library called `name`, with all the files that it uses, and looks for design faults.
///
/// ```
/// let text = r#"{ "format": 1, "name": "m", "vars": { "spare": { "type": "int" } }, "root": {} }"#;
/// let checked = botchart::check("m.json", &[("m.json", text)]);
/// assert!(checked.machine.is_some());
/// assert_eq!(checked.problems[0].code, "unused");
/// ```
pub fn check(name: &str, sources: &dyn Sources) -> Checked {
    review(name, sources, |machine, built| {
        let found = analysis::analyse(machine, built);
        built.problems(Some(machine.chart()), &found.dead, found.warnings)
    })
}

/// Like [`check`] without the search for design faults, for a tool that needs only the uses of names.
pub fn resolve(name: &str, sources: &dyn Sources) -> Checked {
    review(name, sources, |machine, _| machine.warnings().to_vec())
}

fn review(
    name: &str,
    sources: &dyn Sources,
    warnings: impl Fn(&Machine, &Built) -> Vec<Problem> + Sync,
) -> Checked {
    on_large_stack(sources, |sources| {
        let mut built = Built::new(name, sources, Purpose::Review);
        let (machine, problems) = match Machine::of(&mut built) {
            Ok(machine) => {
                let problems = warnings(&machine, &built);
                (Some(machine), problems)
            }
            Err(problems) => (None, problems),
        };
        let files = built.names();
        let Built { references, types, variables, .. } = built;
        Checked { machine, problems: problems.into(), files, references, types, variables }
    })
}
