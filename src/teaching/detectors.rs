//! The detectors that come with the lessons.

use std::convert::Infallible;
use std::fmt;

use super::{Detector, Port};

/// The production detector, whose waves are part of the node itself; see `solver::termination`.
#[derive(Clone, Hash)]
pub(crate) struct FourCounter;

impl Detector for FourCounter {
    type Signal = Infallible;
    const IS_BUILT_IN: bool = true;

    fn new(_: usize, _: usize) -> Self {
        FourCounter
    }

    fn on_signal(&mut self, signal: Infallible, _: &mut Port<Infallible>) {
        match signal {}
    }

    fn on_idle(&mut self, port: &mut Port<Infallible>) {
        port.probes = true;
    }
}

/// Safra's token, which goes round the ring and adds up sent less received. A node that has
/// received since the token last passed is black, and blackens the token.
#[derive(Clone, Hash)]
pub(crate) struct Safra {
    node: usize,
    next: usize,
    balance: i32,
    is_black: bool,
    token: Option<Token>,
    is_token_out: bool,
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Token {
    balance: i32,
    is_black: bool,
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Token({}, {})",
            if self.is_black { "black" } else { "white" },
            self.balance
        )
    }
}

impl Detector for Safra {
    type Signal = Token;

    fn new(node: usize, nodes: usize) -> Self {
        Safra {
            node,
            next: (node + 1) % nodes,
            balance: 0,
            is_black: false,
            token: None,
            is_token_out: false,
        }
    }

    fn on_send(&mut self) {
        self.balance += 1;
    }

    fn on_receive(&mut self, _: usize, _: &mut Port<Token>) {
        (self.balance, self.is_black) = (self.balance - 1, true);
    }

    fn on_signal(&mut self, token: Token, _: &mut Port<Token>) {
        self.token = Some(token);
    }

    fn on_idle(&mut self, port: &mut Port<Token>) {
        let token = self.token.take().map(|token| Token {
            balance: token.balance + self.balance,
            is_black: token.is_black || self.is_black,
        });
        match token {
            None if self.node != 0 || self.is_token_out => return,
            Some(token) if self.node != 0 => port.send(self.next, token),
            Some(Token { balance: 0, is_black: false }) => {
                port.say("The token is back, white and with a sum of 0: nobody received behind it, and nothing is in flight.");
                self.is_token_out = false;
                port.announce();
            }
            _ => {
                token.into_iter().for_each(|token| {
                    port.say(format!(
                        "With node 0's own share the token is {token}, which proves nothing."
                    ))
                });
                self.is_token_out = true;
                port.send(self.next, Token { balance: 0, is_black: false });
            }
        }
        self.is_black = false;
    }
}

/// Dijkstra and Scholten's tree. Every message is acknowledged; the one that woke a node, only when
/// that node is idle and has all its own acknowledgements.
#[derive(Clone, Hash)]
pub(crate) struct DijkstraScholten {
    is_root: bool,
    parent: Option<usize>,
    unacknowledged: usize,
}

impl Detector for DijkstraScholten {
    type Signal = &'static str;

    /// All nodes start busy, so all start as children of node 0.
    fn new(node: usize, nodes: usize) -> Self {
        DijkstraScholten {
            is_root: node == 0,
            parent: (node != 0).then_some(0),
            unacknowledged: if node == 0 { nodes - 1 } else { 0 },
        }
    }

    fn on_send(&mut self) {
        self.unacknowledged += 1;
    }

    fn on_receive(&mut self, from: usize, port: &mut Port<&'static str>) {
        if self.is_root || self.parent.is_some() {
            port.send(from, "Ack");
        } else {
            port.say(format!("It joins the tree under node {from}, and keeps back its Ack."));
            self.parent = Some(from);
        }
    }

    fn on_signal(&mut self, _: &'static str, _: &mut Port<&'static str>) {
        self.unacknowledged -= 1;
    }

    fn on_idle(&mut self, port: &mut Port<&'static str>) {
        if self.unacknowledged == 0 && self.is_root {
            port.say("All its messages are acknowledged, so the tree is empty.");
            port.announce();
        } else if let Some(parent) = self.parent.take_if(|_| self.unacknowledged == 0) {
            port.say("It has all its Acks, and leaves the tree.");
            port.send(parent, "Ack");
        }
    }
}

/// Two classic mistakes: to believe one round of "I am idle", with or without counts that add up.
#[derive(Clone, Hash)]
pub(crate) struct OneRound<const COUNTS: bool> {
    node: usize,
    nodes: usize,
    own: [u32; 2],
    is_polled: bool,
    /// On node 0: the answers that are missing, and the sums so far.
    round: Option<(usize, [u32; 2])>,
}

pub(crate) type IdlePoll = OneRound<false>;
pub(crate) type OneWave = OneRound<true>;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Poll {
    Question,
    Idle(Option<[u32; 2]>),
}

impl fmt::Display for Poll {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Poll::Question => formatter.write_str("Poll"),
            Poll::Idle(None) => formatter.write_str("Idle"),
            Poll::Idle(Some([sent, received])) => {
                write!(formatter, "Idle(sent {sent}, received {received})")
            }
        }
    }
}

impl<const COUNTS: bool> Detector for OneRound<COUNTS> {
    type Signal = Poll;

    fn new(node: usize, nodes: usize) -> Self {
        OneRound { node, nodes, own: [0; 2], is_polled: false, round: None }
    }

    fn on_send(&mut self) {
        self.own[0] += u32::from(COUNTS);
    }

    fn on_receive(&mut self, _: usize, _: &mut Port<Poll>) {
        self.own[1] += u32::from(COUNTS);
    }

    fn on_signal(&mut self, signal: Poll, _: &mut Port<Poll>) {
        match (signal, &mut self.round) {
            (Poll::Idle(counts), Some((missing, sums))) => {
                *missing -= 1;
                sums.iter_mut()
                    .zip(counts.unwrap_or_default())
                    .for_each(|(sum, count)| *sum += count);
            }
            _ => self.is_polled = true,
        }
    }

    fn on_idle(&mut self, port: &mut Port<Poll>) {
        if std::mem::take(&mut self.is_polled) {
            port.send(0, Poll::Idle(COUNTS.then_some(self.own)));
        }
        if let Some((_, sums)) = self.round.take_if(|(missing, _)| *missing == 0) {
            let [sent, received] = [0, 1].map(|which| sums[which] + self.own[which]);
            port.say(if COUNTS { format!("Every node has said that it is idle; together they sent {sent} and received {received}.") } else { "Every node has said that it is idle.".to_owned() });
            if sent == received {
                return port.announce();
            }
        }
        if self.node == 0 && self.round.is_none() {
            self.round = Some((self.nodes - 1, [0; 2]));
            (1..self.nodes).for_each(|node| port.send(node, Poll::Question));
        }
    }
}
