//! Declares the arguments of a named tree.

use super::declare::Declarer;
use crate::compile::check::reference::{ReferenceKind, type_of_parameter};
use crate::{Origin, Type};

/// An argument as a tree declares it.
pub(in crate::compile::check) struct Parameter<'a> {
    pub name: &'a str,
    /// `None` if it has an error.
    pub ty: Option<Type>,
    pub origin: Origin,
}

/// `args` are those of the node at `at`.
pub(super) fn declare<'a>(d: &mut Declarer, args: &'a [String], at: &Origin) -> Vec<Parameter<'a>> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for (written, origin) in at.items("args", args) {
        if d.report.spend(&origin, 1 + parameters.len() / 16).is_none() {
            break;
        }
        let Some((head, _)) = written.rsplit_once(':') else {
            let message = "an argument needs a name and a type";
            d.report.error(&origin, "syntax", message, "write it as `place: vec3`");
            continue;
        };
        let (name, end) = (head.trim(), head.trim_end().len());
        if parameters.iter().any(|earlier| earlier.name == name) {
            let message = format!("another argument is called `{name}`");
            d.report.error(&origin, "conflict", message, "rename one of them");
        } else if d.check_identifier(name, &origin).is_some() {
            d.report.uses.add(
                ReferenceKind::Argument,
                &origin,
                Some(end - name.len()..end),
                &origin,
            );
            let ty = d.resolve_type(type_of_parameter(written), &origin);
            parameters.push(Parameter { name, ty, origin });
        }
    }
    parameters
}
