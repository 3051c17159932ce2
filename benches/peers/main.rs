//! Times whole `dsolve` processes beside other tools that are on `PATH`, and prints a table.
//!
//!     cargo bench --bench peers -- "solve game.pg" "solve system.bes"
//!
//! Each argument is a `dsolve` command. With none, they are read from stdin, one on a line.
//! `ROUNDS` is how often each program runs; the default is 5.

mod measure;
mod rivals;

use std::io::IsTerminal;

use measure::{Measurement, Program, measure};

fn main() {
    let mut commands: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if commands.is_empty() && !std::io::stdin().is_terminal() {
        commands.extend(
            std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()),
        );
    }
    println!(
        "| Command | dsolve | Fastest peer | Speedup | Memory, of the leanest peer's |\n|---|---|---|---|---|"
    );
    let times: Vec<[f64; 2]> = commands.iter().filter_map(|command| compare(command)).collect();
    if !times.is_empty() {
        let mean =
            times.iter().map(|[own, peer]| (peer / own).ln()).sum::<f64>() / times.len() as f64;
        let [own, peer] = [0, 1].map(|side| times.iter().map(|pair| pair[side]).sum::<f64>());
        println!("\nGeometric mean of {} speedups: {:.1}x", times.len(), mean.exp());
        println!("In total: {own:.3} s against {peer:.3} s, {:.1}x", peer / own);
    }
}

/// Prints one row, and returns the seconds of dsolve and of the fastest peer, if one ran.
fn compare(command: &str) -> Option<[f64; 2]> {
    let words: Vec<&str> = command.split_whitespace().collect();
    let own = Program::new("dsolve", [[&[env!("CARGO_BIN_EXE_dsolve")], &words[..]].concat()]);
    let programs: Vec<Program> = std::iter::once(own).chain(rivals::of(&words)).collect();
    let results = measure(&programs);
    let own = results[0].unwrap_or_else(|| panic!("`dsolve {command}` failed"));
    let peers = || {
        programs
            .iter()
            .zip(&results)
            .skip(1)
            .filter_map(|(program, result)| Some((&program.name, (*result)?)))
    };
    let show = |Measurement { seconds, peak_bytes }| {
        format!("{seconds:.3} s, {} MB", peak_bytes / 1_000_000)
    };
    let short: Vec<&str> =
        words.iter().map(|word| word.rsplit('/').next().unwrap_or(word)).collect();
    print!("| `{}` | {} | ", short.join(" "), show(own));
    let Some((name, fastest)) =
        peers().min_by(|(_, one), (_, other)| one.seconds.total_cmp(&other.seconds))
    else {
        println!("none | | |");
        return None;
    };
    let leanest = peers().map(|(_, peer)| peer.peak_bytes).min()?;
    let speedup = fastest.seconds / own.seconds;
    println!(
        "{name}: {} | {speedup:.1}x | {:.0}% |",
        show(fastest),
        100.0 * own.peak_bytes as f64 / leanest as f64
    );
    Some([own.seconds, fastest.seconds])
}
