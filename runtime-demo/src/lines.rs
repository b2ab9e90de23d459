//! Text that may be too large to decode at once, line by line.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// UTF-16 with a byte order mark becomes UTF-8. All other bytes come as they are.
pub struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    number: usize,
}

/// A line without its LF, CRLF or CR.
pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// From 1.
    pub number: usize,
    /// False for a last line that just stops.
    pub is_ended: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self { reader: BufReader::new(decoder), line: Vec::new(), number: 0 }
    }

    /// The next byte, which stays unread.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// A line for which there is no memory is an error.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        self.number += 1;
        let end = loop {
            let buffer = self.reader.fill_buf()?;
            let length = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let end = buffer.get(length).copied();
            self.line.try_reserve(length)?;
            self.line.extend_from_slice(&buffer[..length]);
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                break end;
            }
        };
        if end == Some(b'\r') && self.peek()? == Some(b'\n') {
            self.reader.consume(1);
        }
        let line = Line { bytes: &self.line, number: self.number, is_ended: end.is_some() };
        Ok((line.is_ended || !line.bytes.is_empty()).then_some(line))
    }
}
