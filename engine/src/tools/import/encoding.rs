//! Turns a chart's bytes into text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Problem;
use crate::document::json;

/// A chart's text. XML is read in the encoding that it declares, unless it has a byte order mark; JSON as [`json::decode`] does.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    let encoding = match (bytes, declared(bytes)) {
        // The declaration of UTF-16 is itself in UTF-16.
        ([b'<', 0, ..], _) => UTF_16LE,
        ([0, b'<', ..], _) => UTF_16BE,
        (_, None) => UTF_8,
        (_, Some(label)) => match Encoding::for_label_no_replacement(label) {
            // A declaration that reads as ASCII is not in UTF-16, whatever it says.
            Some(encoding) => encoding.output_encoding(),
            None if bytes.is_ascii() => UTF_8,
            None => {
                let message = format!("the encoding `{}` is not known", label.escape_ascii());
                let remedy = "save the file as UTF-8, and say so in its first line";
                let mut problem = Problem::error("encoding", message).remedy(remedy).in_file(file);
                json::set_lines("", vec![(0, &mut problem)]);
                return Err(problem);
            }
        },
    };
    json::decode_as(encoding, file, bytes)
}

/// The value of `encoding` in the XML declaration.
fn declared(bytes: &[u8]) -> Option<&[u8]> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = declaration.split(|&byte| byte == b'>').next()?;
    let mut pieces = declaration.split(|byte| matches!(byte, b'"' | b'\''));
    pieces.find(|before| before.trim_ascii_start().starts_with(b"encoding"))?;
    pieces.next()
}
