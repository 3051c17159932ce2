//! Plugs a home-made termination detector into the real nodes, and searches for its bug.

use dsolve::teaching::{Detector, Finding, Lesson, Port, example};

/// A token goes round the ring, waiting at each node until that is idle. After two laps, surely...
#[derive(Clone, Hash)]
struct TwoLaps {
    next: usize,
    hops_needed: usize,
    /// The hops that the token has made, while it is here.
    token: Option<usize>,
}

impl Detector for TwoLaps {
    type Signal = usize;

    fn new(node: usize, nodes: usize) -> Self {
        TwoLaps {
            next: (node + 1) % nodes,
            hops_needed: 2 * nodes,
            token: (node == 0).then_some(0),
        }
    }

    fn on_signal(&mut self, hops: usize, _: &mut Port<usize>) {
        self.token = Some(hops);
    }

    fn on_idle(&mut self, port: &mut Port<usize>) {
        match self.token.take() {
            Some(hops) if hops == self.hops_needed => {
                self.token = Some(0);
                port.announce();
            }
            Some(hops) => port.send(self.next, hops + 1),
            None => {}
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = example();
    let lesson = Lesson::new(&system, 3)?;
    match lesson.explore::<TwoLaps>(1_000_000) {
        Finding::Broken(violation, schedule) => {
            println!("{}\nFound {violation}.", lesson.replay::<TwoLaps>(&schedule)?)
        }
        other => println!("{other:?}"),
    }
    Ok(())
}
