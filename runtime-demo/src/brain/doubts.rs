//! Names by which a machine means the sandbox or another bot, and reaches neither.

use std::collections::BTreeSet;

use botchart::{Checked, Origin, Problem, ReferenceKind, Role, Sources, Variable};

use super::outputs::OUTPUTS;
use super::{Machines, Wiring};

/// The warnings about all the machines of a scenario.
pub(crate) fn doubts(machines: &Machines, sources: &dyn Sources) -> Vec<Problem> {
    let variables = machines.values().flat_map(|wiring| wiring.machine.variables());
    let published = variables.filter(|variable| variable.published).map(last_name).collect();
    let mut doubts = Vec::new();
    for (file, wiring) in machines {
        let checked = botchart::resolve(file, sources);
        for doubt in
            unread_outputs(wiring, &checked).chain(unpublished(wiring, &checked, &published))
        {
            // Several machines may share a file.
            if !doubts.contains(&doubt) {
                doubts.push(doubt);
            }
        }
    }
    doubts
}

/// Without the modules that it lies in.
fn last_name(variable: &Variable) -> &str {
    variable.name.rsplit('.').next().unwrap_or_default()
}

/// An output may also be for another file of the bot or for other bots, and a param for the machine itself.
fn unread_outputs(wiring: &Wiring, checked: &Checked) -> impl Iterator<Item = Problem> {
    wiring.machine.variables().iter().filter_map(|variable| {
        let name = last_name(variable);
        if !matches!(variable.role, Role::Output | Role::Param)
            || OUTPUTS.iter().any(|it| it.0 == name)
        {
            return None;
        }
        let problem = Problem::warning(
            "unknown-output",
            format!("the sandbox has no output `{name}`, so it does nothing"),
        );
        let problem = problem
            .remedy("the manual's page on the vocabulary lists the outputs")
            .suggest(name, OUTPUTS.iter().map(|it| it.0));
        let is_read = variable.published || is_read(checked, variable);
        let is_meant_for_sandbox = match (variable.role, problem.fix.is_some()) {
            (Role::Output, is_near) => is_near || !is_read,
            (_, is_near) => is_near && !is_read,
        };
        is_meant_for_sandbox.then(|| wiring.locate(problem, &variable.origin))
    })
}

/// Whether the machine uses a param at all, or an output in several of its files.
fn is_read(checked: &Checked, variable: &Variable) -> bool {
    let name = last_name(variable);
    let uses = checked.references.iter().filter(|reference| {
        reference.kind == ReferenceKind::Variable
            && reference.span.is_some()
            && key(&reference.definition) == name
    });
    let files: BTreeSet<&str> = uses.map(|reference| &*reference.place.file).collect();
    files.len() > usize::from(variable.role == Role::Output)
}

fn unpublished(
    wiring: &Wiring,
    checked: &Checked,
    published: &BTreeSet<&str>,
) -> impl Iterator<Item = Problem> {
    let reads =
        checked.references.iter().filter(|it| it.kind == ReferenceKind::Peer && it.span.is_some());
    reads.filter(|read| !published.contains(key(&read.definition))).map(move |read| {
        let name = key(&read.definition);
        let message = format!(
            "no machine of the scenario publishes `{name}`, so it reads as its type's default"
        );
        let problem = Problem::warning("unknown-peer", message)
            .remedy(r#"give that variable `"published": true`"#);
        wiring.locate(problem.suggest(name, published), &read.definition)
    })
}

/// The name of the declaration at a place.
fn key(declaration: &Origin) -> &str {
    declaration.pointer.rsplit(['/', '.']).next().unwrap_or_default()
}
