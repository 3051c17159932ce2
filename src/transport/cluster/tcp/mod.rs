//! Frames over non-blocking loopback sockets, one between each two processes.

mod connection;
mod mesh;
mod workers;

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use mio::{Events, Interest, Poll, Token};

use connection::Connection;
#[cfg(test)]
pub(super) use mesh::{Door, Invitation};
pub(crate) use workers::{MAX_PROCESSES, Workers, is_worker, join};

use super::link::Link;
use crate::partition::NodeId;
use crate::solver::Error;

pub(crate) struct Tcp {
    rank: NodeId,
    poll: Poll,
    events: Events,
    /// By rank; `None` for this process itself.
    connections: Vec<Option<Connection>>,
    /// Those that may have a frame, in turn.
    readable: VecDeque<NodeId>,
}

fn failed(cause: io::Error) -> Error {
    Error::Transport(format!("the loopback sockets failed: {cause}"))
}

impl Tcp {
    fn new(rank: NodeId, streams: Vec<Option<std::net::TcpStream>>) -> io::Result<Tcp> {
        let poll = Poll::new()?;
        let connect = |peer: usize, stream: std::net::TcpStream| {
            stream.set_nonblocking(true)?;
            stream.set_nodelay(true)?;
            let mut stream = mio::net::TcpStream::from_std(stream);
            poll.registry().register(
                &mut stream,
                Token(peer),
                Interest::READABLE | Interest::WRITABLE,
            )?;
            Ok(Connection::new(stream))
        };
        let connections = streams
            .into_iter()
            .enumerate()
            .map(|(peer, stream)| stream.map(|stream| connect(peer, stream)).transpose());
        let connections = connections.collect::<io::Result<Vec<_>>>()?;
        Ok(Tcp {
            rank,
            events: Events::with_capacity(connections.len()),
            poll,
            connections,
            readable: VecDeque::new(),
        })
    }

    fn connection(&mut self, peer: NodeId) -> &mut Connection {
        self.connections[peer as usize].as_mut().expect("a node sends nothing to itself")
    }
}

impl Link for Tcp {
    fn rank(&self) -> NodeId {
        self.rank
    }

    fn size(&self) -> u32 {
        self.connections.len() as u32
    }

    fn has_room(&mut self, to: NodeId) -> bool {
        self.connection(to).has_room()
    }

    fn send(&mut self, to: NodeId, write: &mut dyn FnMut(&mut Vec<u8>)) {
        self.connection(to).queue(write);
    }

    fn poll(&mut self, patience: Duration) -> Result<(), Error> {
        let has_written = self
            .connections
            .iter_mut()
            .flatten()
            .fold(false, |any, connection| connection.flush() | any);
        let patience =
            if has_written || !self.readable.is_empty() { Duration::ZERO } else { patience };
        match self.poll.poll(&mut self.events, Some(patience)) {
            Err(cause) if cause.kind() != io::ErrorKind::Interrupted => return Err(failed(cause)),
            _ => {}
        }
        for event in &self.events {
            let connection = self.connections[event.token().0]
                .as_mut()
                .expect("only connections are registered");
            connection.is_writable |= event.is_writable() || event.is_error();
            if (event.is_readable() || event.is_error())
                && !std::mem::replace(&mut connection.is_readable, true)
            {
                self.readable.push_back(event.token().0 as NodeId);
            }
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<(NodeId, &[u8])>, Error> {
        while let Some(peer) = self.readable.pop_front() {
            if let Some(range) = self.connection(peer).next_frame(peer)? {
                self.readable.push_back(peer);
                return Ok(Some((peer, self.connection(peer).frame(range))));
            }
        }
        Ok(None)
    }

    fn is_flushed(&self) -> bool {
        self.connections.iter().flatten().all(Connection::is_flushed)
    }
}
