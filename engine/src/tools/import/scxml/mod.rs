//! Reads SCXML 1.0.
//!
//! Its data has no declared types, so the chart is read several times: each reading learns more, until one learns nothing.

mod content;
mod data;
mod expression;
mod foreign;
mod messages;
mod script;
mod states;
mod transitions;
mod xml;

use std::collections::{BTreeMap, HashSet};

use roxmltree::Node;
use serde_json::Value as Json;

use super::draft::{Draft, Place, ROOT, excerpt};
use crate::Problem;
use data::{Data, Facts};
use foreign::Questions;
use xml::{comment, dedent, elements, inner_text, source};

/// Readings after which what is still unknown is guessed, and twice that ends them.
const READINGS: usize = 6;

pub(super) fn read(file: &str, text: &str) -> (Json, Vec<Problem>) {
    // People leave blank lines before the declaration, where XML allows none.
    let start = text.len() - text.trim_start().len();
    let document = match xml::parse(text, start) {
        Ok(document) => document,
        Err(problem) => return (Json::Null, vec![problem]),
    };
    let root = document.root_element();
    let draft = Draft::new(
        root.attribute("name").unwrap_or(super::stem(file)),
        text,
        Place::Byte(start + root.range().start),
    );
    let questions = Questions::of(root.descendants().filter_map(|node| node.attribute("cond")));
    let mut outline = Reader {
        draft,
        questions: &questions,
        start,
        nodes: vec![root],
        ids: BTreeMap::new(),
        data: Data::default(),
        facts: Facts::default(),
        state: ROOT,
        events: Vec::new(),
        strangers: HashSet::new(),
    };
    outline.outline();
    let mut facts = Facts::default();
    for reading in 1.. {
        let mut reader = Reader { facts: facts.clone(), ..outline.clone() };
        reader.fill();
        let is_stable = reader.facts == facts;
        if (is_stable && (facts.is_guessing || !reader.data.has_doubts)) || reading == 2 * READINGS
        {
            outline = reader;
            break;
        }
        facts = reader.facts;
        facts.is_guessing |= is_stable || reading == READINGS;
    }
    outline.draft.finish(text, None)
}

#[derive(Clone)]
struct Reader<'a> {
    draft: Draft,
    questions: &'a Questions,
    /// The offset of the XML in the file.
    start: usize,
    /// The element of each state.
    nodes: Vec<Node<'a, 'a>>,
    ids: BTreeMap<String, usize>,
    data: Data,
    facts: Facts,
    /// The state that is being read.
    state: usize,
    /// The events that the transition being read waits for.
    events: Vec<&'a str>,
    /// The names of other namespaces that were reported.
    strangers: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    /// The name of an element of SCXML, and nothing for one of another namespace.
    fn tag(&self, node: Node<'a, 'a>) -> &'a str {
        let is_ours = node.tag_name().namespace() == self.nodes[ROOT].tag_name().namespace();
        if is_ours { node.tag_name().name() } else { "" }
    }

    fn place(&self, node: Node) -> Place {
        Place::Byte(self.start + node.range().start)
    }

    /// The place of an attribute, or of its element if it is missing.
    fn place_of(&self, node: Node, attribute: &str) -> Place {
        node.attribute_node(attribute)
            .map_or(self.place(node), |found| Place::Byte(self.start + found.range().start))
    }

    /// Reports the attributes that are not among `known`.
    fn check_attributes(&mut self, node: Node<'a, 'a>, known: &str) {
        for attribute in node.attributes() {
            let (name, place) =
                (attribute.name(), Place::Byte(self.start + attribute.range().start));
            let message = format!("the attribute `{name}` means nothing here");
            if attribute.namespace().is_some() {
                if self.strangers.insert(name) {
                    self.draft.warn(
                        &place,
                        message,
                        "it belongs to another tool, and is left out everywhere",
                    );
                }
            } else if !known.split(' ').any(|known| known == name) {
                let problem = Problem::warning("import", message)
                    .remedy("it is left out")
                    .suggest(name, known.split(' '));
                self.draft.report(&place, problem);
            }
        }
    }

    /// Reports an element that has no counterpart, and keeps it in its state's note.
    fn keep_as_note(&mut self, node: Node<'a, 'a>) {
        let (name, place) = (node.tag_name().name(), self.place(node));
        if name == "editorinfo" && self.tag(node).is_empty() {
            if self.strangers.insert(name) {
                self.draft.warn(
                    &place,
                    "`<editorinfo>` is another editor's layout",
                    "it is left out everywhere",
                );
            }
            return;
        }
        self.draft.warn(
            &place,
            format!("`{}` cannot be carried over", excerpt(source(node))),
            "it is kept in the state's note",
        );
        self.draft.states[self.state].notes.push(dedent(source(node)));
    }
}
