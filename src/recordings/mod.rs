//! Seeded inputs of any size for `linearize`, `atomicity` and Horn solving, right or with one fault.

mod history;

pub(crate) use history::write_history;

use std::io::{self, Write};

use crate::format::render;
use crate::mix::mix;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    /// Operations, events or literals.
    pub length: u64,
    pub seed: u64,
    pub has_bug: bool,
}

/// Numbers that depend on a seed alone.
struct Dice {
    seed: u64,
    throws: u64,
}

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice { seed: mix(seed, 0xA54F_F53A_5F1D_36F1), throws: 0 }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.throws += 1;
        (mix(self.throws, self.seed) % bound as u64) as usize
    }
}

impl Recipe {
    /// Where the fault is.
    fn late(&self) -> u64 {
        self.length / 10 * 9
    }

    /// Threads read and write accounts in blocks, each under its account's lock, and their own
    /// variables outside. The bug: once, an account is written between another thread's read and write.
    pub fn write_trace(&self, threads: usize, out: &mut dyn Write) -> io::Result<()> {
        let (mut dice, accounts) =
            (Dice::new(self.seed), 2 * threads + self.length.isqrt() as usize);
        // By thread: its next step, and its account.
        let (mut places, mut is_locked) = (vec![(0, 0); threads], vec![false; accounts]);
        (1..threads).try_for_each(|thread| writeln!(out, "T0|fork(T{thread})|1"))?;
        for event in 0..self.length {
            if self.has_bug && event == self.late() {
                let [reader, writer] = [threads, threads + 1];
                writeln!(
                    out,
                    "T{reader}|begin|30\nT{reader}|r(total)|31\nT{writer}|w(total)|40\nT{reader}|w(total)|32\nT{reader}|end|33"
                )?;
            }
            let thread = dice.below(threads);
            let (step, account) = &mut places[thread];
            while *step == 1 && std::mem::replace(&mut is_locked[*account], true) {
                *account = dice.below(accounts);
            }
            match *step {
                0 => write!(out, "T{thread}|begin"),
                1 => write!(out, "T{thread}|acq(L{account})"),
                2 => write!(out, "T{thread}|r(balance{account})"),
                3 => write!(out, "T{thread}|w(balance{account})"),
                4 => write!(out, "T{thread}|rel(L{account})"),
                5 => write!(out, "T{thread}|end"),
                _ => write!(out, "T{thread}|w(own{thread})"),
            }?;
            writeln!(out, "|{}", 10 + *step)?;
            is_locked[*account] &= *step != 4;
            (*step, *account) =
                ((*step + 1) % 7, if *step == 0 { dice.below(accounts) } else { *account });
        }
        Ok(())
    }

    /// Each variable has one clause that derives it from three earlier ones, and one that needs
    /// a later one. The last variable, which nothing derives, must not hold. The bug: nor the one before it.
    pub fn write_clauses(&self, out: &mut dyn Write) -> io::Result<()> {
        let variables = (self.length as usize / 7).max(3);
        writeln!(out, "p cnf {variables} {}\n1 0\n1 0", 2 * variables)?;
        render(out, variables - 2, |positions, text| {
            for head in positions.map(|position| position + 2) {
                let mut dice = Dice::new(self.seed ^ (head as u64) << 32);
                let mut earlier = || head - 1 - dice.below(head.div_ceil(4));
                [earlier(), earlier(), earlier()]
                    .into_iter()
                    .for_each(|premise| _ = text.put("-").number(premise).put(" "));
                text.number(head)
                    .put(" 0\n-")
                    .number(head + 1 + dice.below(variables - head))
                    .put(" -")
                    .number(1 + dice.below(variables))
                    .put(" ")
                    .number(head)
                    .put(" 0\n");
            }
        })?;
        writeln!(
            out,
            "-{} -{variables} 0\n-{} 0",
            variables - 1,
            variables - usize::from(self.has_bug)
        )
    }
}
