//! Solves a puzzle that is given as a successor function.

use dsolve::{BooleanGraph, Operator, Sign, Solver, Successors};

/// Can jugs of 3 and 5 litres measure `goal` litres? A variable is what the two jugs hold.
struct Jugs {
    goal: u8,
}

impl BooleanGraph for Jugs {
    type Variable = [u8; 2];

    fn successors(&self, [small, large]: [u8; 2], next: &mut Successors<[u8; 2]>) -> Operator {
        if large == self.goal {
            return Operator::And; // With no successors, this is `true`.
        }
        let (up, down) = (small.min(5 - large), large.min(3 - small));
        next.extend([[3, large], [small, 5], [0, large], [small, 0]]);
        next.extend([[small - up, large + up], [small + down, large - down]]);
        Operator::Or
    }

    fn sign(&self, _: [u8; 2]) -> Sign {
        Sign::Mu // Pouring for ever does not count.
    }
}

fn main() -> Result<(), dsolve::Error> {
    let solution = Solver::new(&Jugs { goal: 4 }).nodes(4).solve([0, 0])?;
    println!("4 litres can be measured: {}", solution.value);
    Ok(())
}
