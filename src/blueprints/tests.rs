use super::*;
use crate::Options;
use crate::check::{DEADLOCK_FREE, LIVELOCK_FREE, NetworkQuestion};
use crate::compare::Strategy;
use crate::encode::Relation;
use crate::encode::modal::Property;
use crate::format::mcf::read_formula;
use crate::lts::Reading;
use crate::lts::network::Reduced;
use crate::lts::network::tests::are_related;

#[test]
fn each_protocol_and_object_provides_its_service_unless_it_has_its_bug() {
    let designs: [(&dyn Fn(Variant) -> Blueprint, _); 3] = [
        (
            &|variant| alternating_bit::Parameters { data: 2, capacity: 2 }.blueprint(variant),
            (Relation::Branching, false),
        ),
        (
            &|variant| {
                retransmission::Parameters { data: 2, length: 3, retries: 2 }.blueprint(variant)
            },
            (Relation::Branching, false),
        ),
        (&|variant| stack::stack(2, variant), (Relation::WeakTrace, true)),
    ];
    for (design, question) in designs {
        let mut alphabet = Alphabet::new(Reading::default());
        let [correct, buggy, service] = [Variant::Correct, Variant::Buggy, Variant::Service]
            .map(|variant| design(variant).network(&mut alphabet).unwrap());
        assert!(are_related([&correct, &service], question, Strategy::Minimize, true, &alphabet));
        assert!(!are_related(
            [&buggy, &service],
            (Relation::WeakTrace, true),
            Strategy::Minimize,
            true,
            &alphabet
        ));
    }
}

#[test]
fn each_program_has_its_property_unless_it_has_its_bug() {
    let programs: [(fn(_, _) -> _, _); 6] = [
        (locks::philosophers, DEADLOCK_FREE),
        (|count, has_bug| locks::mutexes(count, has_bug, false), DEADLOCK_FREE),
        (|count, has_bug| locks::mutexes(count, has_bug, true), LIVELOCK_FREE),
        (locks::readers_and_writers, "[true*](<true>true && [violation]false)"),
        (locks::producers_and_consumers, DEADLOCK_FREE),
        (locks::counter, "[true*.violation]false"),
    ];
    for (program, text) in programs {
        for (count, has_bug) in [(2, false), (2, true), (3, false), (3, true)] {
            let mut alphabet = Alphabet::new(Reading::default());
            let network = program(count, has_bug).network(&mut alphabet).unwrap();
            let property = &Property::new(
                &read_formula(&Input::from_bytes("f", text), None).unwrap(),
                &alphabet,
            )
            .unwrap();
            let holds = NetworkQuestion { model: &Reduced::new(&network, None), property }
                .decide(&Options::default())
                .unwrap();
            assert_eq!(holds, !has_bug, "{text} with {count} threads");
        }
    }
}
