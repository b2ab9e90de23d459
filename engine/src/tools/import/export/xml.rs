//! XML elements, in which users' text stays text.

use std::fmt::{self, Display, Formatter};

pub(super) struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub(super) fn new(name: &'static str) -> Element {
        Element { name, attributes: Vec::new(), text: String::new(), children: Vec::new() }
    }

    /// Adds an attribute, unless it is empty.
    pub(super) fn with(mut self, attribute: &'static str, value: impl Display) -> Element {
        self.attributes
            .extend(Some((attribute, value.to_string())).filter(|(_, value)| !value.is_empty()));
        self
    }

    pub(super) fn saying(self, text: impl Display) -> Element {
        Element { text: text.to_string(), ..self }
    }

    pub(super) fn holding(mut self, children: impl IntoIterator<Item = Element>) -> Element {
        self.children.extend(children);
        self
    }

    pub(super) fn unless_empty(self) -> Option<Element> {
        (!self.children.is_empty()).then_some(self)
    }

    fn write(&self, f: &mut Formatter<'_>, indent: usize) -> fmt::Result {
        let name = self.name;
        write!(f, "{:indent$}<{name}", "")?;
        self.attributes
            .iter()
            .try_for_each(|(attribute, value)| write!(f, " {attribute}=\"{}\"", escape(value)))?;
        if !self.text.is_empty() {
            return writeln!(f, ">{}</{name}>", escape(&self.text));
        } else if self.children.is_empty() {
            return writeln!(f, "/>");
        }
        writeln!(f, ">")?;
        self.children.iter().try_for_each(|child| child.write(f, indent + 2))?;
        writeln!(f, "{:indent$}</{name}>", "")
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

/// XML has no way to write the others, so they must not get into an element.
pub(super) fn is_writable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

fn escape(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        '\t' | '\n' | '\r' => format!("&#{};", u32::from(character)),
        _ => character.to_string(),
    });
    escaped.collect()
}
