//! Systems that are hard to share among threads, in CADP's format. Each is true.

use std::fmt::Write;

/// A name, the text for a size, and the size to measure at.
pub type Shape = (&'static str, fn(u32) -> String, u32);

pub const HARD_TO_SHARE: [Shape; 3] =
    [("chain", chain, 10_000_000), ("star", star, 10_000_000), ("blocks", blocks, 100_000)];

/// One path, numbered at random, down to a constant.
fn chain(variables: u32) -> String {
    let mut path: Vec<u32> = (0..variables).collect();
    let mut state = 1u64;
    for position in 2..path.len() {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        path.swap(position, 1 + (state >> 33) as usize % position);
    }
    let mut successors = vec![None; path.len()];
    path.windows(2).for_each(|step| successors[step[0] as usize] = Some(step[1]));
    let mut text = "block mu B0 is\n".to_owned();
    for (variable, successor) in successors.into_iter().enumerate() {
        match successor {
            Some(successor) => writeln!(text, "X{variable} = X{successor}").unwrap(),
            None => writeln!(text, "X{variable} = true").unwrap(),
        }
    }
    text + "end block\n"
}

/// One variable that needs all others, which all need one constant.
fn star(variables: u32) -> String {
    let mut text = "block mu B0 is\nX0 = X1".to_owned();
    (2..variables).for_each(|variable| write!(text, " and X{variable}").unwrap());
    text += "\nX1 = true\n";
    (2..variables).for_each(|variable| writeln!(text, "X{variable} = X1").unwrap());
    text + "end block\n"
}

/// Blocks of changing sign, none of which can close before the next one has.
fn blocks(count: u32) -> String {
    let mut text = String::new();
    for block in 0..count {
        let (sign, operator) = if block % 2 == 0 { ("nu", "and") } else { ("mu", "or") };
        writeln!(
            text,
            "block {sign} B{block} is X0 = X1 {operator} X0_{} X1 = X0 end block",
            block + 1
        )
        .unwrap();
    }
    text + &format!("block nu B{count} is X0 = X0 end block\n")
}
