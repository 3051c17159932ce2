//! Protocols of any size, each with its service and with a planted bug.

pub(crate) mod alternating_bit;
pub(crate) mod retransmission;

const INTERNAL: &[u8] = b"\"tau\"";

/// Which system of a protocol is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Correct,
    Buggy,
    /// What users of the protocol see. The correct protocol is branching bisimilar to it.
    Service,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::{Comparison, Strategy};
    use crate::encode::Relation;
    use crate::lts::{Alphabet, Reading, Spelled};
    use crate::{Options, testing};

    fn provides(protocol: Spelled, service: Spelled, relation: Relation) -> bool {
        let mut alphabet = Alphabet::new(Reading::default());
        let (both, initials) = testing::union(
            [protocol, service].map(|one| one.lts.relabel(&alphabet.admit(&one.spellings).0)),
        );
        Comparison::new(&both, initials, relation, false)
            .decide(Strategy::Minimize, &Options::default())
            .unwrap()
            .0
    }

    #[test]
    fn each_protocol_provides_its_service_unless_it_has_its_bug() {
        let protocols: [&dyn Fn(Variant) -> Spelled; 2] = [
            &|variant| alternating_bit::Parameters { data: 2, capacity: 2 }.generate(variant),
            &|variant| {
                retransmission::Parameters { data: 2, length: 3, retries: 2 }.generate(variant)
            },
        ];
        for generate in protocols {
            assert!(provides(
                generate(Variant::Correct),
                generate(Variant::Service),
                Relation::Branching
            ));
            assert!(!provides(
                generate(Variant::Buggy),
                generate(Variant::Service),
                Relation::WeakTrace
            ));
        }
    }
}
