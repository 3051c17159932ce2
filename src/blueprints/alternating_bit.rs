//! The alternating bit protocol (Bartlett, Scantlebury and Wilkinson) over two lossy queues.
//!
//! The sender repeats its datum with a bit until that bit comes back; the receiver delivers a datum
//! whose bit is new. Together they are a buffer of one place. The bug: the sender takes any
//! acknowledgement for the right one.

use super::{Blueprint, Variant};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameters {
    /// How many different data there are.
    pub data: u16,
    /// The messages that each queue holds.
    pub capacity: u8,
}

/// Copies of an older message, and then of a newer one: all that the protocol ever has in a queue.
type Queue = [(usize, u8); 2];

fn frame(datum: u16, bit: u8) -> String {
    format!("d{datum}, {bit}")
}

impl Parameters {
    pub fn blueprint(self, variant: Variant) -> Blueprint {
        let (mut blueprint, data) = (Blueprint::default(), || 0..self.data);
        if variant == Variant::Service {
            blueprint.expression = blueprint.part("buffer", None, |held, add| match held {
                None => data().for_each(|datum| add(format!("get(d{datum})"), Some(datum))),
                Some(datum) => add(format!("put(d{datum})"), None),
            });
            return blueprint;
        }
        let sender = blueprint.part("sender", (None, 0), |state @ (sending, bit), add| {
            match sending {
                None => data().for_each(|datum| add(format!("get(d{datum})"), (Some(datum), bit))),
                Some(datum) => add(format!("send({})", frame(datum, bit)), state),
            }
            for answer in 0..2 {
                let is_done = sending.is_some() && (answer == bit || variant == Variant::Buggy);
                add(format!("ack({answer})"), if is_done { (None, 1 - bit) } else { state });
            }
        });
        let receiver =
            blueprint.part("receiver", (None, 0), |state @ (delivering, expected), add| {
                if let Some(datum) = delivering {
                    add(format!("put(d{datum})"), (None, 1 - expected));
                }
                add(format!("reply({})", 1 - expected), state);
                for (datum, bit) in data().flat_map(|datum| [(datum, 0), (datum, 1)]) {
                    let is_new = bit == expected && delivering.is_none();
                    add(
                        format!("arrive({})", frame(datum, bit)),
                        if is_new { (Some(datum), expected) } else { state },
                    );
                }
            });
        let frames: Vec<String> =
            data().flat_map(|datum| [frame(datum, 0), frame(datum, 1)]).collect();
        let queues = [
            self.queue(&mut blueprint, "frames", ["send", "arrive"], &frames),
            self.queue(
                &mut blueprint,
                "acknowledgements",
                ["reply", "ack"],
                &["0".to_owned(), "1".to_owned()],
            ),
        ];
        let gates = "send, arrive, reply, ack";
        blueprint.program(&[sender, receiver], gates, &queues, gates)
    }

    /// Its first message may be lost.
    fn queue(
        self,
        blueprint: &mut Blueprint,
        name: &str,
        [input, output]: [&str; 2],
        messages: &[String],
    ) -> String {
        blueprint.part(
            name,
            Queue::default(),
            |[older @ (first, copies), newer @ (second, later)], add| {
                for (message, text) in
                    messages.iter().enumerate().filter(|_| copies + later < self.capacity)
                {
                    match () {
                        () if copies == 0 || (later == 0 && message == first) => {
                            add(format!("{input}({text})"), [(message, copies + 1), newer])
                        }
                        () if later == 0 || message == second => {
                            add(format!("{input}({text})"), [older, (message, later + 1)])
                        }
                        () => {}
                    }
                }
                if copies > 0 {
                    let rest =
                        if copies == 1 { [newer, (0, 0)] } else { [(first, copies - 1), newer] };
                    add(format!("{output}({})", messages[first]), rest);
                    add("tau".to_owned(), rest);
                }
            },
        )
    }
}
