//! A chart as text for other tools.

mod graph;
mod svg;

use crate::document::Resolver;
use crate::workspace::{Snapshot, normalize};
use botchart::outline::ResolvedOutline;
use serde_json::Value;
use std::path::Path;

/// A kind of file that a chart can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// The picture that the editor shows, in its light theme.
    Svg,
    /// A Mermaid state diagram.
    Mermaid,
    /// A Graphviz graph.
    Dot,
}

impl ExportFormat {
    /// The format that a file's ending asks for: `svg`, `mmd`, `mermaid`, `dot` or `gv`.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "svg" => Some(Self::Svg),
            "mmd" | "mermaid" => Some(Self::Mermaid),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    /// Writes the chart of a machine's JSON, which may have errors and uses no other file. Needs no display.
    pub fn write(self, document: &Value) -> String {
        self.write_on(document, &ResolvedOutline::alone)
    }

    /// Likewise for the JSON of the file at `path`, whose sub-machines and base are read from disk.
    pub fn write_file(self, path: &Path, document: &Value) -> String {
        self.write_on(document, &Snapshot::default().resolver(&normalize(path)))
    }

    pub(crate) fn write_on(self, document: &Value, resolver: Resolver) -> String {
        let outline = resolver(document);
        match self {
            Self::Svg => svg::svg(document, &outline),
            Self::Mermaid => graph::mermaid(document, &outline),
            Self::Dot => graph::dot(document, &outline),
        }
    }
}
