//! One thread that runs several nodes in turn.
//!
//! Invariant: a member that has mail from its own team, work to do or messages to send is in `turns`.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossbeam::channel::TrySendError;
use crossbeam::sync::Parker;

use super::channel::{Network, Signals};
use super::{QUIET, SPIN, Transport, step};
use crate::graph::{BooleanGraph, Fact, Variable};
use crate::solver::{Counters, Envelope, Error, Limit, Message, Node};

/// Turns, or records, between two looks at the clock.
const WINDOW_TURNS: u32 = 512;
const WINDOW_EFFORT: u64 = 16_384;
/// A turn with fewer records than this is not worth a hand-over between cores.
const NARROW_TURN: u64 = 24;
const PUBLISH_PERIOD: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Formation {
    /// The only team. It stops after `patience` records of work that two threads could have shared.
    Together { patience: u64 },
    /// One of several. It stops when its turns become narrow.
    Apart,
}

/// A node, and what the driver knows about it. Seats of two teams never share a cache line.
#[repr(align(128))]
pub(super) struct Seat<G: BooleanGraph> {
    pub node: Node<G>,
    busy: Duration,
    published_effort: u64,
}

impl<G: BooleanGraph> Seat<G> {
    pub fn new(node: Node<G>) -> Self {
        Seat { node, busy: Duration::ZERO, published_effort: 0 }
    }
}

struct Mailbox<V: Variable> {
    from_team: VecDeque<Message<V>>,
    has_turn: bool,
    /// Whether the channel is worth asking.
    channel_in_use: bool,
}

/// The transport of whichever member has its turn.
struct Post<'a, V: Variable> {
    network: &'a Network<'a, V>,
    signals: &'a Signals,
    first: usize,
    current: usize,
    mailboxes: Vec<Mailbox<V>>,
    turns: VecDeque<usize>,
}

impl<V: Variable> Post<'_, V> {
    #[inline(always)]
    fn give_turn(&mut self, member: usize) {
        if !std::mem::replace(&mut self.mailboxes[member].has_turn, true) {
            self.turns.push_back(member);
        }
    }

    fn poll_channels(&mut self) {
        for member in 0..self.mailboxes.len() {
            if !self.network.inboxes[self.first + member].is_empty() {
                self.mailboxes[member].channel_in_use = true;
                self.give_turn(member);
            }
        }
    }

    #[inline(never)]
    fn send_to_other_team(&mut self, Envelope { to, message }: Envelope<V>) -> Option<Envelope<V>> {
        match self.network.senders[to as usize].try_send(message) {
            Ok(()) => {
                self.signals.bells[to as usize].unpark();
                None
            }
            Err(TrySendError::Full(message)) => Some(Envelope { to, message }),
            Err(TrySendError::Disconnected(_)) => unreachable!("the network outlives its teams"),
        }
    }
}

impl<V: Variable> Transport<V> for Post<'_, V> {
    #[inline(always)]
    fn try_send(&mut self, envelope: Envelope<V>) -> Result<Option<Envelope<V>>, Error> {
        let member = (envelope.to as usize).wrapping_sub(self.first);
        let Some(mailbox) = self.mailboxes.get_mut(member) else {
            return Ok(self.send_to_other_team(envelope));
        };
        if mailbox.from_team.len() >= self.network.config.queued_batches {
            return Ok(Some(envelope));
        }
        mailbox.from_team.push_back(envelope.message);
        self.give_turn(member);
        Ok(None)
    }

    #[inline(always)]
    fn try_receive(&mut self) -> Result<Option<Message<V>>, Error> {
        let mailbox = &mut self.mailboxes[self.current];
        if mailbox.channel_in_use {
            match self.network.inboxes[self.first + self.current].try_recv() {
                Ok(message) => return Ok(Some(message)),
                Err(_) => mailbox.channel_in_use = false,
            }
        }
        Ok(mailbox.from_team.pop_front())
    }
}

#[derive(Default)]
struct Window {
    turns: u32,
    effort: u64,
    /// Effort in wide turns during which another member waited.
    shareable: u64,
}

pub(super) struct Team<'a, G: BooleanGraph> {
    seats: &'a mut [Seat<G>],
    post: Post<'a, G::Variable>,
    parker: Parker,
    formation: Formation,
    window: Window,
    shareable_streak: u64,
    published_at: Instant,
    waited: Duration,
    waiting_since: Option<Instant>,
}

impl<'a, G: BooleanGraph> Team<'a, G> {
    pub fn new(
        network: &'a Network<'a, G::Variable>,
        signals: &'a Signals,
        first: usize,
        seats: &'a mut [Seat<G>],
        parker: Parker,
        formation: Formation,
    ) -> Self {
        let mailbox =
            |_| Mailbox { from_team: VecDeque::new(), has_turn: true, channel_in_use: true };
        let (mailboxes, turns) = (seats.iter().map(mailbox).collect(), (0..seats.len()).collect());
        Team {
            seats,
            post: Post { network, signals, first, current: 0, mailboxes, turns },
            parker,
            formation,
            window: Window::default(),
            shareable_streak: 0,
            published_at: Instant::now(),
            waited: Duration::ZERO,
            waiting_since: None,
        }
    }

    /// Works until the run is over or the other formation looks better.
    pub fn run(&mut self, sink: &mut dyn FnMut(Fact<G::Variable>)) -> Result<(), Error> {
        let result = self.publish(Instant::now()).and_then(|()| self.take_turns(sink));
        // The mailboxes end with the team, and nothing in them may be lost.
        for (seat, mailbox) in self.seats.iter_mut().zip(&mut self.post.mailboxes) {
            mailbox.from_team.drain(..).try_for_each(|message| seat.node.handle(message))?;
        }
        result.and(self.publish(Instant::now()))
    }

    fn take_turns(&mut self, sink: &mut dyn FnMut(Fact<G::Variable>)) -> Result<(), Error> {
        let narrow = NARROW_TURN.min(self.post.network.config.batch_records as u64);
        let window_effort = WINDOW_EFFORT.min(8 * self.post.network.config.batch_records as u64);
        while !self.post.signals.is_disbanded() {
            if self.formation == Formation::Apart {
                self.post.poll_channels();
            }
            let mut progress = false;
            for _ in 0..self.post.turns.len() {
                let Some(member) = self.post.turns.pop_front() else { break };
                if let Some(since) =
                    self.waiting_since.take_if(|_| self.post.mailboxes[member].channel_in_use)
                {
                    self.waited += since.elapsed();
                }
                let others_wait = !self.post.turns.is_empty();
                let node = &mut self.seats[member].node;
                let effort_before = node.effort();
                self.post.current = member;
                let stepped = step(node, &mut self.post)?;
                node.drain_facts(sink);
                if node.is_stopped() {
                    return Ok(());
                }
                let mailbox = &mut self.post.mailboxes[member];
                mailbox.has_turn = node.is_runnable()
                    || !node.outgoing().is_empty()
                    || !mailbox.from_team.is_empty()
                    || mailbox.channel_in_use;
                if mailbox.has_turn {
                    self.post.turns.push_back(member);
                }
                let effort = node.effort() - effort_before;
                progress |= stepped;
                self.window.turns += u32::from(stepped);
                self.window.effort += effort;
                self.window.shareable += if others_wait && effort >= narrow { effort } else { 0 };
            }
            if !progress {
                self.wait()?;
                continue;
            }
            if let Some(since) = self.waiting_since.take() {
                self.waited += since.elapsed();
            }
            if self.window.turns >= WINDOW_TURNS || self.window.effort >= window_effort {
                self.publish_if_due(Instant::now())?;
                if self.should_regroup(narrow) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Judges the window that has just ended, and begins the next.
    fn should_regroup(&mut self, narrow: u64) -> bool {
        let Window { turns, effort, shareable } = std::mem::take(&mut self.window);
        match self.formation {
            Formation::Together { patience } => {
                self.shareable_streak =
                    if shareable > effort / 3 { self.shareable_streak + effort } else { 0 };
                self.shareable_streak >= patience
            }
            Formation::Apart => effort < u64::from(turns) * narrow / 2,
        }
    }

    /// No member can move: starts a wave if one is due, or else lets a little time pass.
    fn wait(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        self.publish_if_due(now)?;
        let quiet = now - *self.waiting_since.get_or_insert(now);
        if self.seats[0].node.wants_wave() && (quiet >= QUIET || self.formation != Formation::Apart)
        {
            self.seats[0].node.start_wave();
            self.post.give_turn(0);
        } else if quiet < SPIN {
            std::thread::yield_now();
        } else {
            // Nobody rings when a full channel gets room, so a blocked sender looks again soon.
            self.parker.park_timeout(if self.post.turns.is_empty() {
                PUBLISH_PERIOD
            } else {
                SPIN
            });
        }
        Ok(())
    }

    fn publish_if_due(&mut self, now: Instant) -> Result<(), Error> {
        if now - self.published_at >= PUBLISH_PERIOD { self.publish(now) } else { Ok(()) }
    }

    /// Updates the monitor and checks the limits. Reading the clock at every turn would cost more
    /// than a narrow turn does, so the thread's busy time is shared out by the members' effort.
    fn publish(&mut self, now: Instant) -> Result<(), Error> {
        let Network { monitor, options, started, .. } = self.post.network;
        if let Some(since) = &mut self.waiting_since {
            self.waited += now - std::mem::replace(since, now);
        }
        let period = now - std::mem::replace(&mut self.published_at, now);
        let busy = period.saturating_sub(std::mem::take(&mut self.waited));
        let effort: u64 =
            self.seats.iter().map(|seat| seat.node.effort() - seat.published_effort).sum();
        let mut nodes = monitor.nodes.lock();
        for (seat, counters) in self.seats.iter_mut().zip(&mut nodes[self.post.first..]) {
            let share = seat.node.effort()
                - std::mem::replace(&mut seat.published_effort, seat.node.effort());
            seat.busy += busy.mul_f64(share as f64 / effort.max(1) as f64);
            let idle = (now - *started).saturating_sub(seat.busy);
            *counters = Counters { busy: seat.busy, idle, ..seat.node.counters() };
        }
        monitor.check()?;
        if options.timeout.is_some_and(|timeout| now - *started >= timeout) {
            Err(Limit::Time.into())
        } else if options
            .memory_limit
            .is_some_and(|limit| nodes.iter().map(|node| node.memory).sum::<u64>() > limit)
        {
            Err(Limit::Memory.into())
        } else {
            Ok(())
        }
    }
}
