//! Where text comes from: a file or a pipe, plain or compressed.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use niffler::send::compression::Format as Compression;

use super::error::{Place, ReadError};

type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A named text that can be read more than once. It may be compressed with gzip, zstd, xz or bzip2.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Input {
    /// The file at `path`, or stdin for `-`. A pipe can be read only once, so it is read into memory.
    pub fn open(path: impl AsRef<Path>) -> Result<Input, ReadError> {
        let path = path.as_ref();
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        // These mean another file in every process, and on some systems cannot be read twice.
        let names_descriptor =
            ["/dev/stdin", "/dev/fd", "/proc/self"].iter().any(|prefix| path.starts_with(prefix));
        let mut bytes = Vec::new();
        let origin = if is_stdin {
            io::stdin().read_to_end(&mut bytes).map(|_| Origin::Bytes(bytes))
        } else {
            File::open(path).and_then(|mut file| {
                match file.metadata()?.is_file() && !names_descriptor {
                    true => Ok(Origin::File(path.to_owned())),
                    false => file.read_to_end(&mut bytes).map(|_| Origin::Bytes(bytes)),
                }
            })
        };
        match origin {
            Ok(origin) => Ok(Input { name, origin }),
            Err(cause) => Err(ReadError::Io { file: name, cause }),
        }
    }

    /// A text that is already in memory; messages call it `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Input {
        Input { name: name.into(), origin: Origin::Bytes(bytes.into()) }
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.origin { Some(path) } else { None }
    }

    /// All of an input that another process could not read again.
    pub(crate) fn piped_bytes(&self) -> Option<&[u8]> {
        if let Origin::Bytes(bytes) = &self.origin { Some(bytes) } else { None }
    }

    /// The text from its start, decompressed and without a byte-order mark.
    pub(super) fn text(&self) -> Result<Reader<'_>, ReadError> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let bytes = self.decompressed().map_err(|cause| self.failed(cause))?;
        Ok(Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes)))
    }

    /// Up to `most` bytes from the start of the text.
    pub(super) fn head(&self, most: u64) -> Result<Vec<u8>, ReadError> {
        let mut head = Vec::new();
        self.text()?.take(most).read_to_end(&mut head).map_err(|cause| self.failed(cause))?;
        Ok(head)
    }

    pub(super) fn failed(&self, cause: io::Error) -> ReadError {
        ReadError::Io { file: self.name.clone(), cause }
    }

    /// The error for an input that is wrong as a whole.
    pub(crate) fn refused(&self, cause: impl Into<String>) -> ReadError {
        ReadError::Text { file: self.name.clone(), place: Place::START, cause: cause.into() }
    }

    fn stored(&self) -> io::Result<Reader<'_>> {
        Ok(match &self.origin {
            Origin::File(path) => Box::new(File::open(path)?),
            Origin::Bytes(bytes) => Box::new(&bytes[..]),
        })
    }

    fn decompressed(&self) -> io::Result<Reader<'_>> {
        match niffler::send::get_reader(self.stored()?) {
            // niffler stops silently after the first of several xz streams.
            Ok((_, Compression::Lzma)) => {
                let stored = BufReader::new(self.stored()?);
                Ok(Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(stored)))
            }
            Ok((reader, _)) => Ok(reader),
            Err(niffler::Error::FileTooShort) => self.stored(),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}
