//! The lines of a text file, streamed, in whatever encoding it was saved.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::Result;

const BUFFER: usize = 1 << 16;

#[derive(Clone)]
pub struct Line {
    /// From 1, as an editor counts.
    pub number: usize,
    pub text: String,
}

/// A line ends at LF, CR or CRLF.
pub struct Lines {
    path: PathBuf,
    encoding: &'static Encoding,
    reader: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    number: usize,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Self::decode(path, guess_encoding(path).map_err(|cause| cause.to_string())?)
    }

    /// The same file again, from its first line.
    pub fn restart(&self) -> Result<Self> {
        Self::decode(&self.path, self.encoding)
    }

    fn decode(path: &Path, encoding: &'static Encoding) -> Result<Self> {
        let file = File::open(path).map_err(|cause| cause.to_string())?;
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(file, vec![0; BUFFER])
            .map_err(|cause| cause.to_string())?;
        Ok(Self { path: path.into(), encoding, reader: BufReader::with_capacity(BUFFER, decoder), number: 0 })
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let mut bytes = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            bytes.extend_from_slice(&buffer[..length]);
            match end.map(|end| buffer[end]) {
                None if length > 0 => self.reader.consume(length),
                None if bytes.is_empty() => return Ok(None),
                None => break,
                Some(mark) => {
                    self.reader.consume(length + 1);
                    if mark == b'\r' && self.reader.fill_buf()?.first() == Some(&b'\n') {
                        self.reader.consume(1);
                    }
                    break;
                }
            }
        }
        String::from_utf8(bytes).map(Some).map_err(io::Error::other)
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.number += 1;
        let (number, text) = (self.number, self.read_line().transpose()?);
        Some(text.map(|text| Line { number, text }).map_err(|cause| format!("line {number}: {cause}")))
    }
}

/// The detector skips the ASCII that starts a file, and is slow after that, so it stops once it has seen enough.
fn guess_encoding(path: &Path) -> io::Result<&'static Encoding> {
    let mut reader = BufReader::with_capacity(BUFFER, File::open(path)?);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut telling_buffers = 0;
    while telling_buffers < 2 {
        let buffer = reader.fill_buf()?;
        let length = buffer.len();
        telling_buffers += usize::from(detector.feed(buffer, length == 0));
        if length == 0 {
            break;
        }
        reader.consume(length);
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}
