//! Tells the host of edited params, so that they act before the file is saved.

use super::actions::Editing;
use super::{Editor, EditorEvent};
use crate::document::Outline;
use crate::document::pointer::{self, child, entries};
use crate::workspace::normalize;
use serde_json::Value;

/// A value that a file gives a param.
pub(super) struct Param {
    name: String,
    value: Value,
    /// Whether the param is another file's.
    is_override: bool,
}

pub(super) fn params_of(document: &Value) -> Vec<Param> {
    let own = entries(&document["vars"]).filter(|(_, variable)| variable["role"] == "param");
    let mut params: Vec<Param> = own
        .map(|(name, variable)| Param {
            name: name.clone(),
            value: variable["default"].clone(),
            is_override: false,
        })
        .collect();
    let outline = Outline::new(document);
    let hosts = outline
        .states
        .iter()
        .filter(|state| state.is_sub_machine)
        .map(|state| (format!("{}.", state.name), pointer::get(document, &state.pointer)));
    for (prefix, host) in hosts.chain([(String::new(), document)]) {
        params.extend(entries(&host["params"]).map(|(name, value)| Param {
            name: format!("{prefix}{name}"),
            value: value.clone(),
            is_override: true,
        }));
    }
    params
}

impl Editor {
    /// Reports the params of the open file that differ from those before.
    pub(super) fn report_params(&mut self, before: &[Param]) -> Result<(), String> {
        let Editing { file, document, .. } = self.open_file()?;
        let (path, params) = (file.path.clone(), params_of(document));
        let is_changed = |now: &&Param| match before.iter().find(|old| old.name == now.name) {
            Some(old) => old.value != now.value,
            None => now.is_override,
        };
        for param in params.iter().filter(is_changed) {
            let pointer = child("/vars", &param.name);
            let running = self.live.iter().flat_map(|live| {
                live.machine.variables().iter().filter(|variable| {
                    variable.origin.pointer == pointer
                        && normalize(&live.folder.join(&*variable.origin.file)) == path
                })
            });
            let names: Vec<String> = running.map(|variable| variable.name.clone()).collect();
            let names = if names.is_empty() { vec![param.name.clone()] } else { names };
            self.events.extend(names.into_iter().map(|name| EditorEvent::ParamChanged {
                file: path.clone(),
                name,
                value: param.value.clone(),
            }));
        }
        Ok(())
    }
}
