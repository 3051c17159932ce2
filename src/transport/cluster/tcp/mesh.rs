//! Connects every two processes, and keeps out all who do not know the run's secret.
//!
//! A process calls those of lower rank and answers those of higher rank, so no two wait for each
//! other. A caller sends the secret and its rank; nothing is read from it after that until both
//! have been checked. The port is closed as soon as all callers are in.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Tcp;
use crate::partition::NodeId;

const SECRET_BYTES: usize = 32;
const PASS_BYTES: usize = SECRET_BYTES + size_of::<NodeId>();
/// Callers that have not sent a whole pass. Beyond this many, the oldest is dropped.
const MOST_STRANGERS: usize = 128;
const DOZE: Duration = Duration::from_micros(200);

/// All that a process needs to join a run. It travels only through pipes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Invitation {
    pub rank: NodeId,
    pub secret: [u8; SECRET_BYTES],
    /// By rank.
    pub ports: Vec<u16>,
}

/// A port on loopback, picked by the system.
pub(crate) struct Door(TcpListener);

struct Stranger {
    stream: TcpStream,
    pass: Vec<u8>,
}

impl Door {
    pub fn open() -> io::Result<(Door, u16)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        Ok((Door(listener), port))
    }

    pub fn connect(self, invitation: &Invitation) -> io::Result<Tcp> {
        let Invitation { rank, secret, ref ports } = *invitation;
        let mut streams: Vec<Option<TcpStream>> = ports.iter().map(|_| None).collect();
        for (&port, slot) in ports.iter().zip(&mut streams).take(rank as usize) {
            let stream = slot.insert(TcpStream::connect((Ipv4Addr::LOCALHOST, port))?);
            stream.write_all(&[&secret[..], &rank.to_le_bytes()].concat())?;
        }
        let mut strangers = VecDeque::new();
        while streams[rank as usize + 1..].iter().any(Option::is_none) {
            match self.0.accept() {
                Ok((stream, _)) => {
                    stream.set_nonblocking(true)?;
                    strangers.push_back(Stranger { stream, pass: Vec::new() });
                }
                Err(cause)
                    if matches!(
                        cause.kind(),
                        ErrorKind::WouldBlock | ErrorKind::ConnectionAborted
                    ) =>
                {
                    std::thread::sleep(DOZE)
                }
                Err(cause) => return Err(cause),
            }
            for mut stranger in std::mem::take(&mut strangers) {
                let missing = (PASS_BYTES - stranger.pass.len()) as u64;
                match (&stranger.stream).take(missing).read_to_end(&mut stranger.pass) {
                    Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                        strangers.push_back(stranger)
                    }
                    _ => {
                        let caller =
                            caller_with(&stranger.pass, &secret).filter(|&caller| caller > rank);
                        if let Some(slot @ None) =
                            caller.and_then(|caller| streams.get_mut(caller as usize))
                        {
                            *slot = Some(stranger.stream);
                        }
                    }
                }
            }
            strangers.drain(..strangers.len().saturating_sub(MOST_STRANGERS));
        }
        Tcp::new(rank, streams)
    }
}

/// The rank on a pass that has the secret. The comparison takes the same time wherever they differ.
fn caller_with(pass: &[u8], secret: &[u8; SECRET_BYTES]) -> Option<NodeId> {
    let (shown, rank) = pass.split_first_chunk::<SECRET_BYTES>()?;
    let difference = shown
        .iter()
        .zip(secret)
        .fold(0, |difference, (shown, secret)| difference | (shown ^ secret));
    rank.try_into().ok().map(NodeId::from_le_bytes).filter(|_| difference == 0)
}
