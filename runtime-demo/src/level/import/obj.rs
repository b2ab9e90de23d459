//! The vertices and faces of a Wavefront OBJ file.

use glam::Vec3;

use super::{Triangles, check_count, polygon};
use crate::lines::Lines;

/// More than the most triangles can use.
const MOST_VERTICES: usize = 4_000_000;
/// In bytes, with the lines that continue it.
const LONGEST_STATEMENT: usize = 16 << 20;

#[derive(Default)]
struct Mesh {
    vertices: Vec<Vec3>,
    /// The vertices of one face after the other, from 0. A face may come before its vertices.
    corners: Vec<usize>,
    faces: Vec<Face>,
}

struct Face {
    corners: std::ops::Range<usize>,
    line: usize,
}

pub(super) fn triangles(bytes: &[u8]) -> Result<Triangles, String> {
    let (mut mesh, mut lines, mut statement) = (Mesh::default(), Lines::new(bytes), String::new());
    let mut number = 0;
    while let Some(line) = lines.next_line().map_err(|error| error.to_string())? {
        let code = without_comment(line.bytes);
        // A `\` after anything else may as well be the end of a Windows path.
        if statement.is_empty() && !is_geometry(code) {
            continue;
        }
        number = line.number;
        if statement.len() + code.len() > LONGEST_STATEMENT {
            return Err(at(number, format!("this is longer than {} MiB", LONGEST_STATEMENT >> 20)));
        }
        statement += &String::from_utf8_lossy(code);
        if !code.trim_ascii_end().ends_with(b"\\") {
            mesh.add(&statement, number).map_err(|cause| at(number, cause))?;
            statement.clear();
        }
    }
    mesh.add(&statement, number).map_err(|cause| at(number, cause))?;
    mesh.triangles()
}

fn at(line: usize, cause: String) -> String {
    format!("line {line}: {cause}")
}

fn without_comment(line: &[u8]) -> &[u8] {
    match memchr::memchr(b'#', line) {
        // Visual C++ writes what is no number as `1.#QNAN`, which must not pass for 1.
        Some(start) if !line[..start].ends_with(b"1.") => &line[..start],
        _ => line,
    }
}

fn is_geometry(code: &[u8]) -> bool {
    // Names may be in any encoding, but they come after the keyword.
    let start = code.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    matches!(words(start).next(), Some("v" | "f" | "fo" | "surf"))
}

/// Files that were joined have a byte order mark in the middle.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c <= ' ' || c == '\\' || c == '\u{feff}' || c.is_whitespace();
    text.split(is_gap).filter(|word| !word.is_empty())
}

impl Mesh {
    fn add(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let mut words = words(statement);
        match words.next() {
            Some("v") => self.add_vertex(words),
            Some("f" | "fo") => self.add_face(words, line),
            Some("surf") => {
                Err("a free-form surface cannot be read: export it as polygons".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// What follows the place is a weight or a colour.
    fn add_vertex<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut number = || {
            let word = words.next().ok_or("a vertex needs three numbers")?;
            word.parse().map_err(|_| {
                format!("`{:.40}` is not a number such as -1.5", word.escape_debug().to_string())
            })
        };
        self.vertices.push(Vec3::new(number()?, number()?, number()?));
        if self.vertices.len() > MOST_VERTICES {
            return Err(format!("it has more than {MOST_VERTICES} vertices, which is the limit"));
        }
        Ok(())
    }

    fn add_face<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
        line: usize,
    ) -> Result<(), String> {
        let start = self.corners.len();
        for word in words {
            // What follows a `/` is for textures and lighting.
            let index = match word.split('/').next().unwrap_or(word).parse::<isize>() {
                Ok(number @ 1..) => Some(number as usize - 1),
                Ok(back @ ..=-1) => self.vertices.len().checked_add_signed(back),
                _ => None,
            };
            let wrong = || {
                format!("`{:.40}` is not the number of a vertex", word.escape_debug().to_string())
            };
            self.corners.push(index.ok_or_else(wrong)?);
        }
        if self.corners.len() - start < 3 {
            self.corners.truncate(start);
            return Ok(());
        }
        self.faces.push(Face { corners: start..self.corners.len(), line });
        check_count(self.corners.len() - 2 * self.faces.len())
    }

    fn triangles(self) -> Result<Triangles, String> {
        let (mut triangles, mut corners) = (Vec::new(), Vec::new());
        for face in self.faces {
            corners.clear();
            for &index in &self.corners[face.corners] {
                let missing = || {
                    let count = self.vertices.len();
                    at(
                        face.line,
                        format!("a face uses vertex {}, and there are {count}", index + 1),
                    )
                };
                corners.push(*self.vertices.get(index).ok_or_else(missing)?);
            }
            polygon::triangulate(&corners, &mut triangles).map_err(|cause| at(face.line, cause))?;
        }
        Ok(triangles)
    }
}
