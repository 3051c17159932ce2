//! How other tools do what a `dsolve` command does.

use crate::measure::Program;

pub fn of(command: &[&str]) -> Vec<Program> {
    match *command {
        ["solve", game, ..] if game.ends_with(".pg") => ["--npp", "--fpj", "--tl"]
            .map(|solver| Program::new(format!("Oink {solver}"), [vec!["oink", solver, game]]))
            .into(),
        _ => Vec::new(),
    }
}
