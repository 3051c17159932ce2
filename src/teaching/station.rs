//! One real node with its share of a detector, and what one input does to it.

use super::{Detector, MAX_NODES, Port};
use crate::encode::Explicit;
use crate::solver::{Backlog, Envelope, Error, Message, Node, WaveEnd};
use crate::transport::{Transport, step};

#[derive(Clone, Hash)]
pub(super) enum Content<S> {
    Solver(Message<u32>),
    Signal(S),
}

#[derive(Clone, Hash)]
pub(super) struct Letter<S> {
    pub from: usize,
    pub to: usize,
    pub content: Content<S>,
}

impl<S> Letter<S> {
    /// Whether it can make an idle node busy. The rest is termination detection.
    pub fn is_work(&self) -> bool {
        matches!(&self.content, Content::Solver(message) if message.is_work())
    }
}

pub(super) enum Input<'a, S> {
    /// With the room on the link to each node.
    Work([u8; MAX_NODES]),
    Deliver(&'a Letter<S>),
    /// The detector has announced termination, and this is what is open on all nodes.
    Announcement(Backlog),
}

pub(super) struct Output<S> {
    pub letters: Vec<Letter<S>>,
    pub remarks: Vec<String>,
    pub announces: bool,
    pub wave: Option<WaveEnd>,
}

#[derive(Clone, Hash)]
pub(super) struct Station<'a, D> {
    pub node: Node<&'a Explicit<'a>>,
    pub detector: D,
}

struct Links {
    room: [u8; MAX_NODES],
    keeps_reports: bool,
    accepted: Vec<Envelope<u32>>,
}

impl Transport<u32> for Links {
    fn try_send(&mut self, envelope: Envelope<u32>) -> Result<Option<Envelope<u32>>, Error> {
        let room = &mut self.room[envelope.to as usize];
        match envelope.message {
            Message::Stop => {}
            // Another detector stands in for the nodes' own waves.
            Message::Report(_) if !self.keeps_reports => {}
            _ if *room == 0 => return Ok(Some(envelope)),
            _ => {
                *room -= u8::from(*room != u8::MAX);
                self.accepted.push(envelope);
            }
        }
        Ok(None)
    }

    fn try_receive(&mut self) -> Result<Option<Message<u32>>, Error> {
        Ok(None)
    }
}

impl<D: Detector> Station<'_, D> {
    pub fn react(
        &mut self,
        id: usize,
        input: Input<'_, D::Signal>,
    ) -> Result<Output<D::Signal>, Error> {
        let (mut port, mut letters) = (Port::new(), Vec::new());
        match input {
            Input::Work(room) => {
                let mut links = Links { room, keeps_reports: D::IS_BUILT_IN, accepted: Vec::new() };
                step(&mut self.node, &mut links)?;
                for Envelope { to, message } in links.accepted {
                    self.detector.on_send();
                    letters.push(Letter {
                        from: id,
                        to: to as usize,
                        content: Content::Solver(message),
                    });
                }
            }
            Input::Deliver(Letter { from, content: Content::Solver(message), .. }) => {
                self.node.handle(message.clone())?;
                self.detector.on_receive(*from, &mut port);
            }
            Input::Deliver(Letter { content: Content::Signal(signal), .. }) => {
                self.detector.on_signal(signal.clone(), &mut port)
            }
            Input::Announcement(backlog) => self.node.assume_quiescence(backlog)?,
        }
        if self.node.is_idle() && self.node.outgoing().is_empty() && self.node.outcome().is_none() {
            self.detector.on_idle(&mut port);
        }
        if port.probes && self.node.wants_wave() {
            self.node.start_wave();
            port.say("It will start a wave: a Probe to every node, which answers with a Report when it is idle.");
        }
        letters.extend(port.signals.into_iter().map(|(to, signal)| Letter {
            from: id,
            to,
            content: Content::Signal(signal),
        }));
        Ok(Output {
            letters,
            remarks: port.remarks,
            announces: port.announces,
            wave: self.node.take_wave_end(),
        })
    }

    /// Whether the node has nothing left to do or to send, waves aside. It is tried on a copy.
    pub fn is_passive(&self) -> bool {
        let (mut node, effort) = (self.node.clone(), self.node.effort());
        loop {
            if node.outgoing().drain(..).any(|envelope| envelope.message.is_work())
                || node.effort() != effort
            {
                return false;
            }
            if !node.is_runnable() {
                return true;
            }
            if node.work(1).is_err() {
                return false;
            }
        }
    }
}
