//! Small random alternation-free systems, and their solution by definition.

use proptest::prelude::*;

use super::textbook;
use crate::{BooleanGraph, Operator, Sign, Successors};

#[derive(Clone, Debug)]
pub(crate) struct Equation {
    pub block: usize,
    pub sign: Sign,
    pub operator: Operator,
    pub successors: Vec<u32>,
}

/// The outermost block comes first.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub equations: Vec<Equation>,
}

pub(crate) fn samples(most_variables: usize) -> impl Strategy<Value = Sample> {
    let length = prop_oneof![1 => Just(0), 12 => 1..4usize, 1 => 4..12usize];
    let picks = length.prop_flat_map(|length| prop::collection::vec(any::<(u16, u8)>(), length));
    let equations = prop::collection::vec((any::<u8>(), any::<u8>(), picks), 1..=most_variables);
    let signs = prop::collection::vec(any::<bool>(), 1..7);
    let share_of_or = prop::sample::select(&[0u8, 30, 128, 225, 255][..]);
    (equations, signs, share_of_or).prop_map(|(mut drawn, signs, share_of_or)| {
        let block_of = |draw: u8| usize::from(draw) % signs.len();
        drawn.sort_by_key(|(draw, ..)| std::cmp::Reverse(block_of(*draw)));
        let first_below = |block| drawn.partition_point(|(draw, ..)| block_of(*draw) >= block);
        let equation = |(draw, operator, picks): &(u8, u8, Vec<(u16, u8)>)| {
            let block = block_of(*draw);
            let (first, end_of_block) = (first_below(block + 1), first_below(block));
            let successor = |&(pick, leaves): &(u16, u8)| {
                let end = if leaves < 100 { drawn.len() } else { end_of_block };
                (first + usize::from(pick) % (end - first)) as u32
            };
            Equation {
                block,
                sign: if signs[block] { Sign::Mu } else { Sign::Nu },
                operator: if *operator < share_of_or { Operator::Or } else { Operator::And },
                successors: picks.iter().map(successor).collect(),
            }
        };
        Sample { equations: drawn.iter().map(equation).collect() }
    })
}

impl Sample {
    /// Each equation from its sign and operator, and draws for its successors. It has no blocks.
    pub fn alternating(drawn: &[([bool; 2], Vec<u32>)]) -> Sample {
        let equation = |([is_nu, is_and], draws): &([bool; 2], Vec<u32>)| Equation {
            block: 0,
            sign: if *is_nu { Sign::Nu } else { Sign::Mu },
            operator: Operator::of_constant(*is_and),
            successors: draws.iter().map(|draw| draw % drawn.len() as u32).collect(),
        };
        Sample { equations: drawn.iter().map(equation).collect() }
    }

    pub fn by_definition(&self) -> Vec<bool> {
        let mut values = vec![false; self.equations.len()];
        self.solve_from(0, &mut values);
        values
    }

    pub fn len(&self) -> u32 {
        self.equations.len() as u32
    }

    /// The values of all that `root` reaches, by the textbook solver.
    pub fn solve(&self, root: u32) -> Vec<Option<bool>> {
        let vertices =
            textbook::solve(self, root, |variable| self.equations[variable as usize].block);
        (0..self.len())
            .map(|variable| vertices.get(&variable).and_then(|vertex| vertex.value))
            .collect()
    }

    pub fn value(&self, variable: u32) -> bool {
        self.solve(variable)[variable as usize].expect("the root has a value")
    }

    /// The definition: each equation is a fixpoint over the solution of those after it.
    fn solve_from(&self, first: usize, values: &mut [bool]) {
        let Some(equation) = self.equations.get(first) else { return };
        values[first] = equation.sign.default_value();
        self.solve_from(first + 1, values);
        let decisive = equation.operator.decisive_value();
        let value =
            equation.successors.iter().any(|&successor| values[successor as usize] == decisive)
                == decisive;
        if std::mem::replace(&mut values[first], value) != value {
            self.solve_from(first + 1, values);
        }
    }

    /// In mCRL2's format, with `X0` as the default variable.
    pub fn text(&self) -> String {
        let line = |(variable, equation): (usize, &Equation)| {
            let (symbol, neutral) = if equation.operator == Operator::And {
                (" && ", "true")
            } else {
                (" || ", "false")
            };
            let operands = equation.successors.iter().map(|successor| format!("X{successor}"));
            let operands: Vec<String> = operands.chain([neutral.to_owned()]).collect();
            format!("{} X{variable} = {};\n", equation.sign, operands.join(symbol))
        };
        format!("pbes {}init X0;", self.equations.iter().enumerate().map(line).collect::<String>())
    }
}

impl BooleanGraph for Sample {
    type Variable = u32;

    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        successors.extend(self.equations[variable as usize].successors.iter().copied());
        self.equations[variable as usize].operator
    }

    fn sign(&self, variable: u32) -> Sign {
        self.equations[variable as usize].sign
    }
}

proptest! {
    #![proptest_config(super::seeded(500))]

    #[test]
    fn the_textbook_solver_meets_the_definition(sample in samples(11)) {
        let values = sample.by_definition();
        prop_assert_eq!((0..sample.len()).map(|variable| sample.value(variable)).collect::<Vec<_>>(), values);
    }
}
