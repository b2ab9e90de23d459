//! A chart as text for other tools.

mod graph;
mod svg;

use crate::workspace::{Snapshot, normalize};
use botchart::Sources;
use botchart::outline::{Composition, ResolvedOutline};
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
        self.write_on(document, Path::new("machine.json"), &[("", ""); 0])
    }

    /// Likewise for the JSON of the file at `path`, whose sub-machines and base are read from disk.
    pub fn write_file(self, path: &Path, document: &Value) -> String {
        self.write_on(document, &normalize(path), &Snapshot::default())
    }

    pub(crate) fn write_on(self, document: &Value, path: &Path, files: &dyn Sources) -> String {
        let name = path.to_string_lossy();
        let outline = ResolvedOutline::new(document, &name, files);
        match self {
            Self::Svg => svg::svg(&Composition::new(document, &outline, &name, files)),
            Self::Mermaid => graph::mermaid(document, &outline),
            Self::Dot => graph::dot(document, &outline),
        }
    }
}
