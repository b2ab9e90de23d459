//! Ends the machine as XState does.

use super::Reader;
use crate::tools::import::draft::{Code, Kind, ROOT, Transition};

impl Reader<'_> {
    /// A finished machine of XState runs its exit actions and takes no more events, also when its root is parallel.
    pub(super) fn stop_when_finished(&mut self) {
        let mut resting = Vec::new();
        let finished = self.completion(ROOT, &mut resting);
        let is_parallel = self.draft.states[ROOT].kind == Kind::Parallel;
        let finals: Vec<usize> = resting
            .iter()
            .copied()
            .filter(|&state| self.draft.states[state].kind == Kind::Final)
            .collect();
        if finished.is(false) {
            return;
        }
        if !is_parallel {
            for state in finals {
                let exit = std::mem::take(&mut self.draft.states[state].exit)
                    .into_iter()
                    .chain(self.draft.states[ROOT].exit.clone());
                self.draft.states[state].enter.extend(exit);
            }
            return;
        }
        let name = self.draft.declarations.names.invent("finished");
        self.draft.declarations.conditions.insert(name.clone(), finished.to_string().into());
        let exits =
            resting.iter().rev().filter(|&&state| !self.draft.states[state].exit.is_empty()).map(
                |&state| {
                    let is_active = if self.draft.states[state].kind == Kind::Final {
                        self.draft.is_in(state)
                    } else {
                        Code::default()
                    };
                    format!(
                        "if {} {{ {} }}",
                        Code::all([Code::atom(&name), is_active]),
                        self.draft.states[state].exit.join("; ")
                    )
                },
            );
        let last_words = Transition {
            on: vec![self.draft.done_event(ROOT)],
            statements: exits.collect(),
            ..Default::default()
        };
        for state in resting {
            for transition in &mut self.draft.states[state].transitions {
                transition.when = Code::all([Code::atom(&name).not(), transition.when.clone()]);
            }
        }
        self.draft.states[ROOT]
            .transitions
            .extend(Some(last_words).filter(|reaction| !reaction.statements.is_empty()));
    }

    /// The guard under which `state` is complete. Lists the states that can be active then.
    fn completion(&self, state: usize, resting: &mut Vec<usize>) -> Code {
        let draft = &self.draft;
        resting.push(state);
        match draft.states[state].kind {
            Kind::Final => draft.is_in(state),
            Kind::Parallel if !draft.states[state].children.is_empty() => {
                Code::all(draft.real_children(state).map(|layer| self.completion(layer, resting)))
            }
            _ => Code::any(
                draft
                    .real_children(state)
                    .filter(|&child| draft.states[child].kind == Kind::Final)
                    .map(|child| self.completion(child, resting)),
            ),
        }
    }
}
