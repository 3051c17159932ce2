//! Philips's bounded retransmission protocol, with the service that Groote and van de Pol gave it.
//!
//! A packet is a list of data, sent a frame at a time with an alternating bit. A frame or its
//! acknowledgement may be lost, and after too many retries the packet is given up. The sender
//! confirms `ok`, `nok` or, if the last frame may have arrived, `dk`. The receiver delivers data as
//! `first`, `more` or `last`, and reports a packet that breaks off. Timers never expire early.
//!
//! The bug: after a packet is given up, the receiver still expects the old bit.

use super::{INTERNAL, Variant};
use crate::lts::Spelled;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    /// How many different data there are.
    pub data: u32,
    /// The longest packet.
    pub length: u32,
    pub retries: u32,
}

/// What is left to send: `length` data, as the digits of `digits`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Packet {
    length: u32,
    digits: u64,
    is_first: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Phase {
    #[default]
    Idle,
    Sending,
    FrameInTransit,
    FrameArrived,
    Delivering,
    Acknowledging,
    AcknowledgementInTransit,
    TimedOut,
    Succeeded,
    Failed,
    Aborting,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    phase: Phase,
    packet: Packet,
    retries: u32,
    bit: bool,
    /// `None` when the receiver takes any bit as new.
    expected_bit: Option<bool>,
    /// Whether the receiver has delivered some of a packet, but not all.
    is_in_packet: bool,
}

impl Parameters {
    /// `None` if there are too many to count.
    pub fn packets(self) -> Option<u64> {
        (1..=self.length).try_fold(0u64, |sum, length| {
            sum.checked_add(u64::from(self.data).checked_pow(length)?)
        })
    }

    pub fn generate(self, variant: Variant) -> Spelled {
        Spelled::explore(State::default(), |state, add| {
            self.visible_steps(state, variant, &mut |label, next| {
                add(format!("\"{label}\"").as_bytes(), next)
            });
            let mut add = |next| add(INTERNAL, next);
            if variant == Variant::Service {
                self.service_steps(state, &mut add)
            } else {
                self.protocol_steps(state, &mut add)
            }
        })
    }

    fn visible_steps(self, state: State, variant: Variant, add: &mut dyn FnMut(String, State)) {
        let (Packet { length, digits, is_first }, data) = (state.packet, u64::from(self.data));
        let rest = State { bit: state.bit, expected_bit: state.expected_bit, ..State::default() };
        match state.phase {
            Phase::Idle => {
                for (length, digits) in (1..=self.length)
                    .flat_map(|length| (0..data.pow(length)).map(move |digits| (length, digits)))
                {
                    let list: Vec<String> = (0..length)
                        .map(|position| format!("d{}", digits / data.pow(position) % data))
                        .collect();
                    add(
                        format!("get([{}])", list.join(", ")),
                        State {
                            phase: Phase::Sending,
                            packet: Packet { length, digits, is_first: true },
                            ..state
                        },
                    );
                }
            }
            Phase::Delivering => {
                let kind = if length == 1 {
                    "last"
                } else if is_first {
                    "first"
                } else {
                    "more"
                };
                let expected_bit = (variant != Variant::Service).then_some(!state.bit);
                add(
                    format!("put(d{}, {kind})", digits % data),
                    State {
                        phase: Phase::Acknowledging,
                        expected_bit,
                        is_in_packet: length > 1,
                        ..state
                    },
                );
            }
            Phase::Succeeded => add("confirm(ok)".to_owned(), rest),
            Phase::Failed => {
                let phase = if state.is_in_packet { Phase::Aborting } else { Phase::Idle };
                let (bit, expected_bit) = (
                    !state.bit && variant != Variant::Service,
                    state.expected_bit.filter(|_| variant == Variant::Buggy),
                );
                add(
                    format!("confirm({})", if length == 1 { "dk" } else { "nok" }),
                    State { phase, bit, expected_bit, ..rest },
                );
            }
            Phase::Aborting => add("abort".to_owned(), rest),
            _ => {}
        }
    }

    /// The state after a frame has been acknowledged.
    fn advanced(self, state: State) -> State {
        let packet = Packet {
            length: state.packet.length - 1,
            digits: state.packet.digits / u64::from(self.data),
            is_first: false,
        };
        State {
            phase: if packet.length == 0 { Phase::Succeeded } else { Phase::Sending },
            packet,
            retries: 0,
            ..state
        }
    }

    fn protocol_steps(self, state: State, add: &mut dyn FnMut(State)) {
        let next = |phase| State { phase, ..state };
        match state.phase {
            Phase::Sending => add(next(Phase::FrameInTransit)),
            Phase::FrameInTransit => [Phase::FrameArrived, Phase::TimedOut]
                .into_iter()
                .for_each(|phase| add(next(phase))),
            Phase::FrameArrived if state.expected_bit == Some(!state.bit) => {
                add(next(Phase::Acknowledging))
            }
            Phase::FrameArrived => add(next(Phase::Delivering)),
            Phase::Acknowledging => add(next(Phase::AcknowledgementInTransit)),
            Phase::AcknowledgementInTransit => {
                add(State { bit: !state.bit, ..self.advanced(state) });
                add(next(Phase::TimedOut));
            }
            Phase::TimedOut if state.retries < self.retries => {
                add(State { retries: state.retries + 1, ..next(Phase::Sending) })
            }
            Phase::TimedOut => add(next(Phase::Failed)),
            _ => {}
        }
    }

    /// Before and after each delivery, the service may fail.
    fn service_steps(self, state: State, add: &mut dyn FnMut(State)) {
        match state.phase {
            Phase::Sending => add(State { phase: Phase::Delivering, ..state }),
            Phase::Acknowledging => add(self.advanced(state)),
            _ => return,
        }
        add(State { phase: Phase::Failed, ..state });
    }
}
