//! The alternating bit protocol (Bartlett, Scantlebury and Wilkinson) over two lossy queues.
//!
//! The sender repeats its datum with a bit until that bit comes back; the receiver delivers a datum
//! whose bit is new. Together they are a buffer of one place. The bug: the sender takes any
//! acknowledgement for the right one.

use super::{INTERNAL, Variant};
use crate::lts::Spelled;

pub(crate) const MAX_CAPACITY: u8 = 12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    /// How many different data there are.
    pub data: u16,
    /// The messages that each queue holds.
    pub capacity: u8,
}

/// A datum, or 0 in an acknowledgement, and a bit.
type Message = (u16, bool);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Queue([Option<Message>; MAX_CAPACITY as usize]);

impl Queue {
    fn pushed(mut self, message: Message, capacity: u8) -> Option<Queue> {
        *self.0[..capacity.into()].iter_mut().find(|slot| slot.is_none())? = Some(message);
        Some(self)
    }

    fn popped(mut self) -> Option<(Message, Queue)> {
        let first = self.0[0].take()?;
        self.0.rotate_left(1);
        Some((first, self))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    sending: Option<u16>,
    sender_bit: bool,
    frames: Queue,
    delivering: Option<u16>,
    expected_bit: bool,
    acknowledgements: Queue,
}

impl Parameters {
    pub fn generate(self, variant: Variant) -> Spelled {
        let labels = |gate: &str| {
            (0..self.data)
                .map(|datum| format!("\"{gate}(d{datum})\"").into_bytes())
                .collect::<Vec<_>>()
        };
        let (gets, puts) = (labels("get"), labels("put"));
        if variant == Variant::Service {
            return Spelled::explore(None, |held: Option<usize>, add| match held {
                None => gets.iter().enumerate().for_each(|(datum, get)| add(get, Some(datum))),
                Some(datum) => add(&puts[datum], None),
            });
        }
        Spelled::explore(State::default(), |state, add| {
            if state.sending.is_none() {
                gets.iter()
                    .zip(0..)
                    .for_each(|(get, datum)| add(get, State { sending: Some(datum), ..state }));
            }
            if let Some(datum) = state.delivering {
                add(
                    &puts[usize::from(datum)],
                    State { delivering: None, expected_bit: !state.expected_bit, ..state },
                );
            }
            self.internal_steps(state, variant == Variant::Buggy, &mut |next| add(INTERNAL, next));
        })
    }

    fn internal_steps(self, state: State, is_buggy: bool, add: &mut dyn FnMut(State)) {
        if let Some(frames) = state
            .sending
            .and_then(|datum| state.frames.pushed((datum, state.sender_bit), self.capacity))
        {
            add(State { frames, ..state });
        }
        if let Some(acknowledgements) =
            state.acknowledgements.pushed((0, !state.expected_bit), self.capacity)
        {
            add(State { acknowledgements, ..state });
        }
        // The first message of a queue is lost, or ignored, or acted on.
        if let Some(((datum, bit), frames)) = state.frames.popped() {
            add(State { frames, ..state });
            if bit == state.expected_bit && state.delivering.is_none() {
                add(State { frames, delivering: Some(datum), ..state });
            }
        }
        if let Some(((_, bit), acknowledgements)) = state.acknowledgements.popped() {
            add(State { acknowledgements, ..state });
            if state.sending.is_some() && (bit == state.sender_bit || is_buggy) {
                add(State {
                    acknowledgements,
                    sending: None,
                    sender_bit: !state.sender_bit,
                    ..state
                });
            }
        }
    }
}
