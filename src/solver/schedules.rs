//! Runs nodes under random schedules, in which any message may overtake any other.

use proptest::prelude::*;

use super::{Config, Node};
use crate::mix::mix;
use crate::testing::{Case, cases, seeded};

fn run(case: &Case, seed: u64) {
    let config = Config::new(case, case.query, &case.options).unwrap();
    let mut nodes: Vec<_> = (0..config.nodes).map(|id| Node::new(id, case, config)).collect();
    let (mut in_flight, mut facts) = (Vec::new(), Vec::new());
    for step in 0..5_000_000 {
        let draw = |salt: u64, bound: usize| mix(step << 2 | salt, seed) as usize % bound;
        let node = &mut nodes[draw(0, config.nodes as usize)];
        match draw(1, 4) {
            0 => node.work(1 + draw(2, 6) as u64).unwrap(),
            1 => in_flight.extend(node.outgoing().pop_front()),
            2 if node.wants_wave() => node.start_wave(),
            _ if !in_flight.is_empty() && draw(3, 3) == 0 => {
                let envelope = in_flight.swap_remove(draw(2, in_flight.len()));
                nodes[envelope.to as usize].handle(envelope.message).unwrap();
            }
            _ => {}
        }
        nodes[0].drain_facts(&mut |fact| facts.push(fact));
        if let Some(value) = nodes[0].outcome() {
            return case.check(value, facts);
        }
    }
    panic!("the run does not end");
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_schedule_agrees_with_the_oracle(case in cases(24, &[1, 2, 3, 5]), seed: u64) {
        run(&case, seed);
    }
}
