//! The chart as Mermaid and as Graphviz's DOT. States are `s1`, `s2`, ..., so that names are only ever labels.

use crate::chart::transition_label;
use botchart::outline::{ResolvedOutline, Target, get, items, key, texts};
use serde_json::Value;

struct Graph {
    /// The document's states, and then those of other files that its arrows lead to.
    nodes: Vec<Node>,
    /// Source, target and label. A label starts with the transition's priority.
    edges: Vec<(usize, usize, String)>,
    lines: Vec<String>,
}

#[derive(Default)]
struct Node {
    name: String,
    is_parallel: bool,
    is_final: bool,
    parent: Option<usize>,
    children: Vec<usize>,
    initial: Option<usize>,
}

pub(super) fn mermaid(document: &Value, outline: &ResolvedOutline) -> String {
    let mut graph = Graph::new(document, outline, &["stateDiagram-v2"]);
    graph.mermaid_state(0, 1);
    for (source, target, label) in graph.edges.clone() {
        graph.push(1, format!("s{source} --> s{target} : {}", mermaid_text(&label)));
    }
    graph.lines.join("\n") + "\n"
}

pub(super) fn dot(document: &Value, outline: &ResolvedOutline) -> String {
    let head = ["digraph {", "  compound=true;", "  node [shape=box, style=rounded];"];
    let mut graph = Graph::new(document, outline, &head);
    graph.dot_state(0, 1);
    for (source, target, label) in graph.edges.clone() {
        // An edge ends at a cluster's border only if its other end is outside.
        let border = |attribute: &str, state: usize, other: usize| {
            let is_outside = !std::iter::successors(Some(other), |node| graph.nodes[*node].parent)
                .any(|above| above == state);
            if is_outside && !graph.children(state).is_empty() {
                format!(", {attribute}=cluster{state}")
            } else {
                String::new()
            }
        };
        let borders = border("ltail", source, target) + &border("lhead", target, source);
        graph.push(1, format!("s{source} -> s{target} [label={}{borders}];", dot_text(&label)));
    }
    graph.lines.join("\n") + "\n}\n"
}

/// Mermaid reads `#35;` as a character, and so never as syntax.
fn mermaid_text(text: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || " .,_()=!+/".contains(character);
    let text: String = text
        .chars()
        .map(|character| {
            if is_safe(character) {
                character.to_string()
            } else {
                format!("#{};", character as u32)
            }
        })
        .collect();
    // Mermaid looks for this keyword even inside labels.
    text.replace("direction ", "direction#32;")
}

fn dot_text(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    )
}

impl Graph {
    fn new(document: &Value, outline: &ResolvedOutline, head: &[&str]) -> Self {
        let nodes = outline.states.iter().enumerate().map(|(index, state)| Node {
            name: state.name.clone(),
            is_parallel: state.is_parallel,
            is_final: state.is_final,
            parent: state.parent,
            children: state.children.clone(),
            initial: outline.initial_child(document, index),
        });
        let lines = head.iter().map(|line| (*line).to_owned()).collect();
        let mut graph = Self { nodes: nodes.collect(), edges: Vec::new(), lines };
        graph.nodes[0].name = document[key::NAME].as_str().unwrap_or("machine").to_owned();
        let own = graph.nodes.len();
        for source in 0..own {
            for (index, transition) in
                items(&get(document, &outline.states[source].pointer)[key::TRANSITIONS])
                    .iter()
                    .enumerate()
            {
                for target in
                    texts(&transition[key::TO]).filter_map(|path| outline.target(source, path))
                {
                    let label = format!("({}) {}", index + 1, transition_label(transition));
                    let target = graph.node_of(target, own);
                    graph.edges.push((source, target, label));
                }
            }
        }
        graph
    }

    /// The first `own` nodes are the document's.
    fn node_of(&mut self, Target { state, below }: Target, own: usize) -> usize {
        if below.is_empty() {
            return state;
        }
        let known =
            self.children(state).into_iter().find(|it| *it >= own && self.name(*it) == below);
        known.unwrap_or_else(|| {
            let index = self.nodes.len();
            self.nodes.push(Node { name: below, parent: Some(state), ..Node::default() });
            self.nodes[state].children.push(index);
            index
        })
    }

    fn push(&mut self, depth: usize, line: String) {
        self.lines.push("  ".repeat(depth) + &line);
    }

    fn name(&self, state: usize) -> &str {
        &self.nodes[state].name
    }

    fn children(&self, state: usize) -> Vec<usize> {
        self.nodes[state].children.clone()
    }

    fn mermaid_state(&mut self, state: usize, depth: usize) {
        let (children, is_parallel) = (self.children(state), self.nodes[state].is_parallel);
        let opening = if children.is_empty() { "" } else { " {" };
        self.push(
            depth,
            format!("state \"{}\" as s{state}{opening}", mermaid_text(self.name(state))),
        );
        if let Some(initial) = self.nodes[state].initial {
            self.push(depth + 1, format!("[*] --> s{initial}"));
        }
        for (place, child) in children.iter().enumerate() {
            if is_parallel && place > 0 {
                self.push(depth + 1, "--".to_owned());
            }
            self.mermaid_state(*child, depth + 1);
            if self.nodes[*child].is_final {
                self.push(depth + 1, format!("s{child} --> [*]"));
            }
        }
        if !children.is_empty() {
            self.push(depth, "}".to_owned());
        }
    }

    fn dot_state(&mut self, state: usize, depth: usize) {
        let (children, label) = (self.children(state), dot_text(self.name(state)));
        if children.is_empty() {
            let rings = if self.nodes[state].is_final { 2 } else { 1 };
            return self.push(depth, format!("s{state} [label={label}, peripheries={rings}];"));
        }
        let style = if self.nodes[state].is_parallel { "rounded,dashed" } else { "rounded" };
        self.push(depth, format!("subgraph cluster{state} {{"));
        self.push(depth + 1, format!("label={label}; style=\"{style}\"; s{state} [shape=point];"));
        children.iter().for_each(|child| self.dot_state(*child, depth + 1));
        if let Some(initial) = self.nodes[state].initial {
            self.push(depth + 1, format!("s{state} -> s{initial} [style=dotted];"));
        }
        self.push(depth, "}".to_owned());
    }
}
