//! The chart as Mermaid and as Graphviz's DOT. States are `s1`, `s2`, ..., so that names are only ever labels.

use crate::chart::transition_label;
use crate::document::pointer::{get, items};
use crate::document::{Outline, texts};
use serde_json::Value;

struct Graph<'a> {
    document: &'a Value,
    outline: Outline,
    lines: Vec<String>,
}

pub(super) fn mermaid(document: &Value) -> String {
    let mut graph = Graph {
        document,
        outline: Outline::new(document),
        lines: vec!["stateDiagram-v2".to_owned()],
    };
    graph.mermaid_state(0, 1);
    for (source, target, label) in graph.transitions() {
        graph.push(1, format!("s{source} --> s{target} : {}", mermaid_text(&label)));
    }
    graph.lines.join("\n") + "\n"
}

pub(super) fn dot(document: &Value) -> String {
    let head = ["digraph {", "  compound=true;", "  node [shape=box, style=rounded];"];
    let mut graph = Graph {
        document,
        outline: Outline::new(document),
        lines: head.map(str::to_owned).to_vec(),
    };
    graph.dot_state(0, 1);
    for (source, target, label) in graph.transitions() {
        // An edge ends at a cluster's border only if its other end is outside.
        let border = |attribute: &str, state: usize, other: usize| {
            let is_outside = !graph.outline.lineage(other).any(|above| above == state);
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

impl Graph<'_> {
    fn push(&mut self, depth: usize, line: String) {
        self.lines.push("  ".repeat(depth) + &line);
    }

    fn value(&self, state: usize) -> &Value {
        get(self.document, &self.outline.states[state].pointer)
    }

    fn name(&self, state: usize) -> &str {
        if state == 0 {
            self.document["name"].as_str().unwrap_or("machine")
        } else {
            &self.outline.states[state].name
        }
    }

    fn children(&self, state: usize) -> Vec<usize> {
        self.outline.states[state].children.clone()
    }

    /// Source, target and label. A label starts with the transition's priority.
    fn transitions(&self) -> Vec<(usize, usize, String)> {
        let mut found = Vec::new();
        for source in 0..self.outline.states.len() {
            for (index, transition) in items(&self.value(source)["transitions"]).iter().enumerate()
            {
                let targets = texts(&transition["to"])
                    .filter_map(|path| self.outline.resolve_start(source, path));
                found.extend(targets.map(|(target, _)| {
                    (source, target, format!("({}) {}", index + 1, transition_label(transition)))
                }));
            }
        }
        found
    }

    fn mermaid_state(&mut self, state: usize, depth: usize) {
        let (children, is_parallel) =
            (self.children(state), self.value(state)["kind"] == "parallel");
        let opening = if children.is_empty() { "" } else { " {" };
        self.push(
            depth,
            format!("state \"{}\" as s{state}{opening}", mermaid_text(self.name(state))),
        );
        if let Some(initial) = self.outline.initial_child(self.document, state) {
            self.push(depth + 1, format!("[*] --> s{initial}"));
        }
        for (place, child) in children.iter().enumerate() {
            if is_parallel && place > 0 {
                self.push(depth + 1, "--".to_owned());
            }
            self.mermaid_state(*child, depth + 1);
            if self.value(*child)["kind"] == "final" {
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
            let rings = if self.value(state)["kind"] == "final" { 2 } else { 1 };
            return self.push(depth, format!("s{state} [label={label}, peripheries={rings}];"));
        }
        let style =
            if self.value(state)["kind"] == "parallel" { "rounded,dashed" } else { "rounded" };
        self.push(depth, format!("subgraph cluster{state} {{"));
        self.push(depth + 1, format!("label={label}; style=\"{style}\"; s{state} [shape=point];"));
        children.iter().for_each(|child| self.dot_state(*child, depth + 1));
        if let Some(initial) = self.outline.initial_child(self.document, state) {
            self.push(depth + 1, format!("s{state} -> s{initial} [style=dotted];"));
        }
        self.push(depth, "}".to_owned());
    }
}
