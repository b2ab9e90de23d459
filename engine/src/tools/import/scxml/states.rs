//! Reads the states, and what stands directly in them.

use roxmltree::Node;

use super::{Reader, comment, dedent, elements, source};
use crate::Problem;
use crate::tools::import::draft::{Kind, Provided, ROOT, excerpt};

impl<'a> Reader<'a> {
    /// Adds all states, still empty.
    pub(super) fn outline(&mut self) {
        let root = self.nodes[ROOT];
        if self.tag(root) == "scxml" {
            self.add_children(ROOT);
        } else {
            let message = format!("this XML is a `<{}>`, not an `<scxml>`", root.tag_name().name());
            self.draft.error::<()>(
                &self.place(root),
                message,
                "import takes SCXML, and the JSON of XState",
            );
        }
    }

    fn add_children(&mut self, parent: usize) {
        for node in elements(self.nodes[parent]) {
            let Some(kind) = self.kind(node) else { continue };
            let name = node.attribute("id").map(str::trim).filter(|id| !id.is_empty());
            let invented = name.is_none().then(|| {
                self.draft.declarations.names.invent(&format!("unnamed {}", self.tag(node)))
            });
            let wish = name.or(invented.as_deref()).unwrap_or_default();
            let Some(state) = self.draft.add_state(parent, wish, kind, self.place(node)) else {
                return;
            };
            self.nodes.push(node);
            if name.is_some_and(|id| self.ids.insert(id.to_owned(), state).is_some()) {
                self.draft.error::<()>(
                    &self.place_of(node, "id"),
                    format!("another state has the id `{wish}`"),
                    "rename one of them",
                );
            }
            self.add_children(state);
        }
    }

    fn kind(&self, node: Node<'a, 'a>) -> Option<Kind> {
        Some(match self.tag(node) {
            "state" => Kind::Plain,
            "parallel" => Kind::Parallel,
            "final" => Kind::Final,
            "history" if node.attribute("type") == Some("deep") => Kind::DeepHistory,
            "history" => Kind::History,
            _ => return None,
        })
    }

    /// Reads all but the outline.
    pub(super) fn fill(&mut self) {
        for state in 0..self.nodes.len() {
            self.state = state;
            let models: Vec<_> =
                elements(self.nodes[state]).filter(|&node| self.tag(node) == "datamodel").collect();
            models.into_iter().flat_map(elements).for_each(|node| self.declare_data(node));
        }
        for state in 0..self.nodes.len() {
            self.state = state;
            self.fill_state();
        }
        self.declare_variables();
    }

    fn fill_state(&mut self) {
        let (id, node) = (self.state, self.nodes[self.state]);
        let is_history = self.draft.states[id].is_history();
        let known = match id {
            ROOT => "initial initialstate name version datamodel binding",
            _ if is_history => "id type",
            _ => "id initial",
        };
        self.check_attributes(node, known);
        self.draft.states[id].notes.extend(comment(node).filter(|_| id != ROOT));
        self.draft.states[id].initial =
            [self.targets(node, "initial"), self.targets(node, "initialstate")].concat();
        for child in elements(node) {
            match self.tag(child) {
                "transition" if is_history => self.read_initial(child),
                "initial" => elements(child).for_each(|transition| self.read_initial(transition)),
                "transition" => self.read_transition(child),
                "onentry" => {
                    let statements = self.block(elements(child), 0);
                    self.draft.states[id].enter.extend(statements);
                }
                "onexit" => {
                    let statements = self.block(elements(child), 0);
                    self.draft.states[id].exit.extend(statements);
                }
                "script" if id == ROOT => {
                    let statements = self.block([child], 0);
                    self.draft.states[id].enter.extend(statements);
                }
                "invoke" if self.draft.states[id].task.is_none() => self.read_invoke(child),
                "datamodel" => {}
                _ if self.kind(child).is_some() => {}
                _ => self.keep_as_note(child),
            }
        }
        // SCXML exits its last state as it ends, while a finished bot stays there.
        let state = &mut self.draft.states[id];
        if state.kind == Kind::Final && state.parent == Some(ROOT) {
            state.enter.append(&mut state.exit);
        }
    }

    fn read_initial(&mut self, transition: Node<'a, 'a>) {
        if self.tag(transition) != "transition" {
            return self.keep_as_note(transition);
        }
        self.check_attributes(transition, "target type");
        self.draft.states[self.state].initial = self.targets(transition, "target");
        self.draft.states[self.state].initial_do = self.block(elements(transition), 0);
    }

    fn read_invoke(&mut self, node: Node<'a, 'a>) {
        let wish = node
            .attribute("id")
            .or(node.attribute("src"))
            .unwrap_or(&self.draft.states[self.state].name);
        let wish = format!("invoke {wish}");
        let name = self.draft.declarations.stand_in(Provided::Task, &wish, &dedent(source(node)));
        let message = format!("`{}` runs something outside the chart", excerpt(source(node)));
        self.draft.warn(
            &self.place(node),
            message,
            format!("it is now the game's task `{name}`, whose note keeps it"),
        );
        self.draft.states[self.state].task = Some(format!("{name}()"));
    }

    /// The states that an attribute lists.
    pub(super) fn targets(&mut self, node: Node, attribute: &str) -> Vec<usize> {
        let mut targets = Vec::new();
        for id in node.attribute(attribute).unwrap_or_default().split_whitespace() {
            if let Some(&state) = self.ids.get(id) {
                targets.push(state);
                continue;
            }
            let problem = Problem::error("unknown-state", format!("there is no state `{id}`"))
                .remedy("name a state by its `id`");
            let problem = if self.draft.has_many_errors() {
                problem
            } else {
                problem.suggest(id, self.ids.keys())
            };
            self.draft.report(&self.place_of(node, attribute), problem);
        }
        self.draft.innermost(targets)
    }
}
