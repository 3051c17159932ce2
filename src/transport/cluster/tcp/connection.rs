//! One socket, cut into frames: four bytes of length, and then that many.

use std::io::{ErrorKind, Read, Write};
use std::ops::Range;

use mio::net::TcpStream;

use crate::partition::NodeId;
use crate::solver::Error;
use crate::transport::cluster::link::check_length;

const HEADER: usize = 4;
/// What may wait to be sent, and what is read at once.
const BUFFER: usize = 64 << 10;

pub(super) struct Connection {
    stream: TcpStream,
    /// Readiness is reported once, so it holds until the socket would block.
    pub is_readable: bool,
    pub is_writable: bool,
    is_closed: bool,
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
    unread: Range<usize>,
}

impl Connection {
    pub fn new(stream: TcpStream) -> Connection {
        Connection {
            stream,
            is_readable: false,
            is_writable: true,
            is_closed: false,
            outgoing: Vec::new(),
            incoming: Vec::new(),
            unread: 0..0,
        }
    }

    pub fn has_room(&mut self) -> bool {
        self.outgoing.len() < BUFFER || (self.flush() && self.outgoing.len() < BUFFER)
    }

    pub fn queue(&mut self, write: &mut dyn FnMut(&mut Vec<u8>)) {
        let start = self.outgoing.len();
        self.outgoing.extend([0; HEADER]);
        write(&mut self.outgoing);
        let length = (self.outgoing.len() - start - HEADER) as u32;
        self.outgoing[start..start + HEADER].copy_from_slice(&length.to_le_bytes());
    }

    /// Writes what the socket takes; true if that was anything.
    pub fn flush(&mut self) -> bool {
        let before = self.outgoing.len();
        while self.is_writable && !self.outgoing.is_empty() {
            match self.stream.write(&self.outgoing) {
                Ok(written) => _ = self.outgoing.drain(..written),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => self.is_writable = false,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                // The peer is gone. Reading says so, after what it had sent.
                Err(_) => self.outgoing.clear(),
            }
        }
        self.outgoing.len() < before
    }

    pub fn is_flushed(&self) -> bool {
        self.outgoing.is_empty()
    }

    /// Where the next frame is; empty, once, when the peer is gone.
    pub fn next_frame(&mut self, peer: NodeId) -> Result<Option<Range<usize>>, Error> {
        while !self.is_closed {
            let mut needed = HEADER;
            if let Some(header) = self.incoming[self.unread.clone()].first_chunk() {
                let length = u32::from_le_bytes(*header) as usize;
                check_length(length, peer)?;
                needed += length;
                if self.unread.len() >= needed {
                    self.unread.start += needed;
                    return Ok(Some(self.unread.start - length..self.unread.start));
                }
            }
            self.incoming.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
            self.incoming.resize(self.incoming.len().max(needed).max(BUFFER), 0);
            match self.stream.read(&mut self.incoming[self.unread.end..]) {
                Ok(read @ 1..) => self.unread.end += read,
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => {
                    self.is_closed = true;
                    return Ok(Some(0..0));
                }
            }
        }
        self.is_readable = false;
        Ok(None)
    }

    pub fn frame(&self, range: Range<usize>) -> &[u8] {
        &self.incoming[range]
    }
}
