//! The random systems of the DSOLVE experiments, as a successor function.
//!
//! Invariant: an equation is a function of the parameters and its own number alone, so a system is
//! the same for every node count, search order and machine.

use std::fmt;
use std::str::FromStr;

use crate::graph::{BooleanGraph, Operator, Sign, Variable};
use crate::mix::{mix, reduce};
use crate::successors::Successors;
use crate::system::Equations;

const MAX_LENGTH: u32 = 1_000_000;
/// Percentages are kept in hundredths.
const CERTAIN: u32 = 10_000;

/// A random system with one block, parsed from text such as
/// `variables=16M,length=10,alternation=2,constants=1,seed=7`. Its root is variable 0.
///
/// With any alternation, even variables are `and` and odd ones `or`; with none, all are `and`. The
/// first successor of each lies on one long cycle, so that without constants nearly all are reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RandomSystem {
    variables: u32,
    length: u32,
    alternation: u32,
    constants: u32,
    seed: u64,
    sign: Sign,
    scattered: bool,
    /// The step of the long cycle, coprime to the number of variables of one operator.
    stride: u32,
}

/// Why a text does not describe a [`RandomSystem`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(String);

impl RandomSystem {
    /// How many variables there are.
    pub fn variables(&self) -> u32 {
        self.variables
    }

    /// Whether the text asked, with `keys=scattered`, to be solved as [`Scattered`].
    pub fn wants_scattered_keys(&self) -> bool {
        self.scattered
    }

    /// 1 if the lowest bit of a variable is its operator, else 0.
    #[inline(always)]
    fn operator_bits(&self) -> u32 {
        u32::from(self.alternation > 0 && self.variables > 1)
    }

    #[inline(always)]
    fn keyed_equation<V: Variable>(
        &self,
        variable: u32,
        successors: &mut Successors<V>,
        key: impl Fn(u32) -> V,
    ) -> Operator {
        let state = mix(variable.into(), self.seed);
        if variable != 0 && reduce(state as u32, CERTAIN) < self.constants {
            return Operator::of_constant(state & 1 == 1);
        }
        let bits = self.operator_bits();
        let (group, own_operator) = (self.variables >> bits, variable & bits);
        let on_cycle =
            ((u64::from(variable >> bits) + u64::from(self.stride)) % u64::from(group)) as u32;
        let length = 1 + reduce((state >> 32) as u32, 2 * self.length - 1);
        successors.extend((0..length).map(|position| {
            let draw = mix(position.into(), state);
            let operator =
                own_operator ^ (u32::from(reduce(draw as u32, CERTAIN) < self.alternation) & bits);
            let member = if position == 0 { on_cycle } else { reduce((draw >> 32) as u32, group) };
            key(member << bits | operator)
        }));
        if own_operator == 0 { Operator::And } else { Operator::Or }
    }
}

impl BooleanGraph for RandomSystem {
    type Variable = u32;

    #[inline]
    fn successors(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        self.keyed_equation(variable, successors, |successor| successor)
    }

    #[inline]
    fn sign(&self, _: u32) -> Sign {
        self.sign
    }

    fn dense_count(&self) -> Option<u32> {
        Some(self.variables)
    }
}

impl Equations for RandomSystem {
    fn equation(&self, variable: u32, successors: &mut Successors<u32>) -> Operator {
        self.successors(variable, successors)
    }

    fn priority(&self, _: u32) -> u32 {
        self.sign.least_priority()
    }

    fn default_variable(&self) -> Option<u32> {
        Some(0)
    }
}

/// A [`RandomSystem`] whose variables are scattered over 64 bits, as those of a real front end are.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Scattered<'a>(pub &'a RandomSystem);

impl Scattered<'_> {
    const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
    const INVERSE: u64 = 0xF1DE_83E1_9937_733D;

    /// The key of the variable with this number.
    #[inline(always)]
    pub fn key(number: u32) -> u64 {
        const { assert!(Self::FACTOR.wrapping_mul(Self::INVERSE) == 1) };
        let product = u64::from(number).wrapping_mul(Self::FACTOR);
        product ^ product >> 32
    }

    /// The number of the variable with this key.
    #[inline(always)]
    pub fn number(key: u64) -> u32 {
        (key ^ key >> 32).wrapping_mul(Self::INVERSE) as u32
    }
}

impl BooleanGraph for Scattered<'_> {
    type Variable = u64;

    #[inline]
    fn successors(&self, key: u64, successors: &mut Successors<u64>) -> Operator {
        self.0.keyed_equation(Self::number(key), successors, Self::key)
    }

    #[inline]
    fn sign(&self, _: u64) -> Sign {
        self.0.sign
    }
}

impl FromStr for RandomSystem {
    type Err = SpecError;

    fn from_str(spec: &str) -> Result<Self, SpecError> {
        let mut system = RandomSystem {
            variables: 0,
            length: 10,
            alternation: 0,
            constants: 0,
            seed: 0,
            sign: Sign::Nu,
            scattered: false,
            stride: 0,
        };
        let mut seen = Vec::new();
        for item in spec.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let wrong = |expected: &str| SpecError(format!("`{item}`: expected {expected}"));
            let (name, value) = item.split_once('=').ok_or_else(|| wrong("NAME=VALUE"))?;
            let (name, value) = (name.trim(), value.trim());
            let count = |most: u32| {
                let count = parse_count(value).filter(|count| (1..=most.into()).contains(count));
                count.map(|count| count as u32).ok_or_else(|| {
                    wrong(&format!("a whole number from 1 to {most}, such as 500, 20k or 16M"))
                })
            };
            let percentage = || {
                let hundredths = parse_scaled(value.trim_end_matches('%'), 100)
                    .filter(|&share| share <= CERTAIN.into());
                hundredths
                    .map(|share| share as u32)
                    .ok_or_else(|| wrong("a percentage from 0 to 100, with at most two decimals"))
            };
            match (name, value) {
                _ if seen.contains(&name) => return Err(wrong("each parameter once")),
                ("variables", _) => system.variables = count(u32::MAX)?,
                ("length", _) => system.length = count(MAX_LENGTH)?,
                ("alternation", _) => system.alternation = percentage()?,
                ("constants", _) => system.constants = percentage()?,
                ("seed", _) => system.seed = value.parse().map_err(|_| wrong("a whole number"))?,
                ("sign", "mu" | "nu") => {
                    system.sign = if value == "mu" { Sign::Mu } else { Sign::Nu }
                }
                ("sign", _) => return Err(wrong("mu or nu")),
                ("keys", "dense" | "scattered") => system.scattered = value == "scattered",
                ("keys", _) => return Err(wrong("dense or scattered")),
                _ => {
                    return Err(wrong(
                        "variables, length, alternation, constants, seed, sign or keys",
                    ));
                }
            }
            seen.push(name);
        }
        if system.variables == 0 {
            return Err(SpecError(
                "the number of variables is missing, as in `variables=1M`".to_owned(),
            ));
        }
        let group = system.variables >> system.operator_bits();
        let golden = (f64::from(group) * 0.618) as u32;
        system.stride = (golden..)
            .find(|&stride| coprime(stride, group))
            .expect("group - 1 is coprime to group");
        Ok(system)
    }
}

impl fmt::Display for RandomSystem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RandomSystem { variables, length, seed, sign, .. } = self;
        let [alternation, constants] =
            [self.alternation, self.constants].map(|share| f64::from(share) / 100.0);
        write!(
            formatter,
            "variables={variables},length={length},alternation={alternation},constants={constants},seed={seed},sign={sign}"
        )?;
        formatter.write_str(if self.scattered { ",keys=scattered" } else { "" })
    }
}

fn coprime(mut left: u32, mut right: u32) -> bool {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left == 1
}

/// A count with an optional decimal suffix, such as `2.4M`.
fn parse_count(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let scale = match &text[digits.len()..] {
        "" => 1,
        "k" | "K" => 1_000,
        "m" | "M" => 1_000_000,
        "g" | "G" => 1_000_000_000,
        _ => return None,
    };
    parse_scaled(digits, scale)
}

/// A decimal number times `scale`, if that is a whole number.
fn parse_scaled(text: &str, scale: u64) -> Option<u64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let product = format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(scale)?;
    let divisor = 10u64.checked_pow(fraction.len() as u32)?;
    product.is_multiple_of(divisor).then_some(product / divisor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_the_shape_that_was_asked_for() {
        let system: RandomSystem =
            "variables=0.1M, length=7, alternation=20%, constants=2.5".parse().unwrap();
        let (mut constants, mut edges, mut alternating) = (0, 0, 0);
        for variable in 0..100_000 {
            let mut successors = Successors::new();
            let operator = system.successors(variable, &mut successors);
            assert!(successors.is_empty() || (operator == Operator::And) == (variable % 2 == 0));
            constants += usize::from(successors.is_empty());
            edges += successors.len();
            alternating +=
                successors.iter().filter(|&&successor| successor % 2 != variable % 2).count();
        }
        assert!((2300..2700).contains(&constants), "{constants}");
        assert!((edges as f64 / (100_000 - constants) as f64 - 7.0).abs() < 0.05, "{edges}");
        assert!((alternating as f64 / edges as f64 - 0.2).abs() < 0.005, "{alternating}");
        assert_eq!(system.to_string().parse(), Ok(system));
    }

    #[test]
    fn refuses_what_it_cannot_mean() {
        for spec in [
            "",
            "length=3",
            "variables=0",
            "variables=5G",
            "variables=1.5",
            "variables=9,constants=101",
            "variables=9,colour=red",
            "variables=1,variables=2",
        ] {
            assert!(spec.parse::<RandomSystem>().is_err(), "{spec}");
        }
    }
}
