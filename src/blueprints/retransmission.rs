//! Philips's bounded retransmission protocol, with the service that Groote and van de Pol gave it.
//!
//! A packet is a list of data, sent a frame at a time with an alternating bit. A frame or its
//! acknowledgement may be lost, and after too many retries the packet is given up. The sender
//! confirms `ok`, `nok` or, if the last frame may have arrived, `dk`. The receiver delivers data as
//! `first`, `more` or `last`, and reports a packet that breaks off. Timers never expire early.
//!
//! The bug: after a packet is given up, the receiver still expects the old bit.

use super::{Add, Blueprint, Variant};

const KINDS: [&str; 3] = ["first", "more", "last"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    /// How many different data there are.
    pub data: u32,
    /// The longest packet.
    pub length: u32,
    pub retries: u32,
}

/// What is left to send: `length` data, as the digits of `digits`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Packet {
    length: u32,
    digits: u64,
    is_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Frame {
    datum: u64,
    kind: &'static str,
    bit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sender {
    Idle,
    /// With the retries so far.
    Sending(Packet, u32),
    Waiting(Packet, u32),
    Confirming(&'static str),
    GivingUp,
    Resuming,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Receiver {
    Listening,
    Delivering(Frame),
    Replying,
    Resetting,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Service {
    Idle,
    /// It may fail before each delivery, and after it.
    Before(Packet),
    Delivering(Packet),
    After(Packet),
    /// With whether the receiver has a part of the packet.
    Confirming(&'static str, bool),
    Aborting,
}

impl Frame {
    fn label(self, gate: &str) -> String {
        format!("{gate}(d{}, {}, {})", self.datum, self.kind, u8::from(self.bit))
    }

    fn delivery(self) -> String {
        format!("put(d{}, {})", self.datum, self.kind)
    }
}

impl Packet {
    fn failure(self) -> &'static str {
        if self.length == 1 { "dk" } else { "nok" }
    }
}

impl Parameters {
    /// `None` if there are too many to count.
    pub fn packets(self) -> Option<u64> {
        (1..=self.length).try_fold(0u64, |sum, length| {
            sum.checked_add(u64::from(self.data).checked_pow(length)?)
        })
    }

    fn accept(self, add: Add<'_, Packet>) {
        let data = u64::from(self.data);
        for (length, digits) in (1..=self.length)
            .flat_map(|length| (0..data.pow(length)).map(move |digits| (length, digits)))
        {
            let list: Vec<String> = (0..length)
                .map(|position| format!("d{}", digits / data.pow(position) % data))
                .collect();
            add(format!("get([{}])", list.join(", ")), Packet { length, digits, is_first: true });
        }
    }

    fn head(self, packet: Packet, bit: bool) -> Frame {
        let kind = KINDS[if packet.length == 1 { 2 } else { usize::from(!packet.is_first) }];
        Frame { datum: packet.digits % u64::from(self.data), kind, bit }
    }

    fn tail(self, packet: Packet) -> Option<Packet> {
        (packet.length > 1).then(|| Packet {
            length: packet.length - 1,
            digits: packet.digits / u64::from(self.data),
            is_first: false,
        })
    }

    fn frames(self) -> impl Iterator<Item = Frame> {
        let kinds = (0..self.data.into()).flat_map(|datum| KINDS.map(|kind| (datum, kind)));
        kinds.flat_map(|(datum, kind)| [false, true].map(|bit| Frame { datum, kind, bit }))
    }

    pub fn blueprint(self, variant: Variant) -> Blueprint {
        let mut blueprint = Blueprint::default();
        if variant == Variant::Service {
            blueprint.expression =
                blueprint.part("service", Service::Idle, |state, add| self.service(state, add));
            return blueprint;
        }
        let sender =
            blueprint.part("sender", (Sender::Idle, false), |state, add| self.sender(state, add));
        let receiver =
            blueprint.part("receiver", (Receiver::Listening, None, false), |state, add| {
                self.receiver(state, variant, add)
            });
        // A timer is the end of a loss: `Err` is a message that is gone.
        let frames = blueprint.part("frames", Ok(None), |state, add| match state {
            Ok(None) => self.frames().for_each(|frame| add(frame.label("send"), Ok(Some(frame)))),
            Ok(Some(frame)) => [(frame.label("arrive"), Ok(None)), ("tau".to_owned(), Err(()))]
                .into_iter()
                .for_each(|(label, next)| add(label, next)),
            Err(()) => add("timeout".to_owned(), Ok(None)),
        });
        let replies = [(0, "reply", 1), (1, "ack", 0), (1, "tau", 2), (2, "timeout", 0)];
        let replies = blueprint.listed(
            "acknowledgements",
            &replies.map(|(source, label, target)| (source, label.to_owned(), target)),
        );
        let ends = [format!("({sender} |[reset, ready]| {receiver})")];
        blueprint.program(
            &ends,
            "send, arrive, reply, ack, timeout",
            &[frames, replies],
            "send, arrive, reply, ack, timeout, reset, ready",
        )
    }

    fn sender(self, (phase, bit): (Sender, bool), add: Add<'_, (Sender, bool)>) {
        match phase {
            Sender::Idle => {
                self.accept(&mut |label, packet| add(label, (Sender::Sending(packet, 0), bit)))
            }
            Sender::Sending(packet, retries) => {
                add(self.head(packet, bit).label("send"), (Sender::Waiting(packet, retries), bit))
            }
            Sender::Waiting(packet, retries) => {
                add(
                    "ack".to_owned(),
                    (
                        self.tail(packet)
                            .map_or(Sender::Confirming("ok"), |rest| Sender::Sending(rest, 0)),
                        !bit,
                    ),
                );
                let next = if retries < self.retries {
                    (Sender::Sending(packet, retries + 1), bit)
                } else {
                    (Sender::Confirming(packet.failure()), !bit)
                };
                add("timeout".to_owned(), next);
            }
            Sender::Confirming(result) => add(
                format!("confirm({result})"),
                (if result == "ok" { Sender::Idle } else { Sender::GivingUp }, bit),
            ),
            Sender::GivingUp => add("reset".to_owned(), (Sender::Resuming, bit)),
            Sender::Resuming => add("ready".to_owned(), (Sender::Idle, bit)),
        }
    }

    /// It knows the bit of a new frame, unless any will do, and whether it has a part of a packet.
    fn receiver(
        self,
        (phase, expected, has_part): (Receiver, Option<bool>, bool),
        variant: Variant,
        add: Add<'_, (Receiver, Option<bool>, bool)>,
    ) {
        match phase {
            Receiver::Listening => {
                for frame in self.frames() {
                    let next = if expected == Some(!frame.bit) {
                        Receiver::Replying
                    } else {
                        Receiver::Delivering(frame)
                    };
                    add(frame.label("arrive"), (next, expected, has_part));
                }
                add(
                    "reset".to_owned(),
                    (Receiver::Resetting, expected.filter(|_| variant == Variant::Buggy), has_part),
                );
            }
            Receiver::Delivering(frame) => {
                add(frame.delivery(), (Receiver::Replying, Some(!frame.bit), frame.kind != "last"))
            }
            Receiver::Replying => {
                add("reply".to_owned(), (Receiver::Listening, expected, has_part))
            }
            Receiver::Resetting if has_part => add("abort".to_owned(), (phase, expected, false)),
            Receiver::Resetting => add("ready".to_owned(), (Receiver::Listening, expected, false)),
        }
    }

    fn service(self, state: Service, add: Add<'_, Service>) {
        let mut either =
            |next: [Service; 2]| next.into_iter().for_each(|next| add("tau".to_owned(), next));
        match state {
            Service::Before(packet) => either([
                Service::Delivering(packet),
                Service::Confirming(packet.failure(), !packet.is_first),
            ]),
            Service::After(packet) => either([
                self.tail(packet).map_or(Service::Confirming("ok", false), Service::Before),
                Service::Confirming(packet.failure(), packet.length > 1),
            ]),
            Service::Idle => self.accept(&mut |label, packet| add(label, Service::Before(packet))),
            Service::Delivering(packet) => {
                add(self.head(packet, false).delivery(), Service::After(packet))
            }
            Service::Confirming(result, has_part) => add(
                format!("confirm({result})"),
                if has_part { Service::Aborting } else { Service::Idle },
            ),
            Service::Aborting => add("abort".to_owned(), Service::Idle),
        }
    }
}
