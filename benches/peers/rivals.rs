//! How other tools do what a `dsolve` command does.

use std::process::Command;

use crate::measure::Program;

pub fn of(command: &[&str]) -> Vec<Program> {
    match *command {
        ["solve", game, ..] if game.ends_with(".pg") => ["--npp", "--fpj", "--tl"]
            .map(|solver| Program::new(format!("Oink {solver}"), [vec!["oink", solver, game]]))
            .into(),
        ["reduce", "--relation", relation, model] => {
            rivals(command, "ltsconvert", equivalence(relation), &[model, "--out=aut"])
        }
        ["compare", "--relation", relation, "--preorder", left, right] => {
            rivals(command, "ltscompare", preorder(relation), &[left, right])
        }
        ["compare", "--relation", relation, left, right] => {
            rivals(command, "ltscompare", equivalence(relation), &[left, right])
        }
        // The same system is beside the network, as NETWORK.mcrl2. Making its linear process is not timed.
        ["check" | "info", network, ..] if network.ends_with(".exp") => {
            let [specification, process] =
                ["mcrl2", "lps"].map(|extension| network.replace(".exp", &format!(".{extension}")));
            let linearised =
                Command::new("mcrl22lps").args(["--quiet", &specification, &process]).output();
            let options = [
                &["--cached", "--threads=2"][..],
                &["--cached", "-rjittyc"],
                &["--threads=2", "-rjittyc"],
            ];
            let program = |options: &[&str]| {
                Program::new(
                    format!("lps2lts {}", options.join(" ")),
                    [[&["lps2lts", &process], options].concat()],
                )
            };
            options
                .into_iter()
                .filter(|_| linearised.as_ref().is_ok_and(|output| output.status.success()))
                .map(program)
                .collect()
        }
        // mCRL2 needs the actions declared; it finds them beside the model, as MODEL.mcrl2.
        ["check", model, formula] => {
            let (data, system) =
                (model.replace(".aut", ".mcrl2"), std::env::temp_dir().join("dsolve-peers.pbes"));
            let system = system.to_str().expect("the path is text");
            vec![Program::new(
                "mCRL2",
                [
                    vec!["lts2pbes", "-D", &data, "-f", formula, model, system],
                    vec!["pbessolve", system],
                ],
            )]
        }
        ["linearize", "--model", ..] => {
            vec![Program::new("porcupine-rs", [[&["porcupine-peer"], command].concat()])]
        }
        _ => Vec::new(),
    }
}

/// An mCRL2 tool, and `merc-peer` from `benches/merc`, which fails at once on what it cannot do.
fn rivals(command: &[&str], tool: &str, option: Option<&str>, files: &[&str]) -> Vec<Program> {
    let mcrl2 = option.map(|option| Program::new("mCRL2", [[&[tool, option], files].concat()]));
    mcrl2.into_iter().chain([Program::new("MERC", [[&["merc-peer"], command].concat()])]).collect()
}

fn equivalence(relation: &str) -> Option<&'static str> {
    Some(match relation {
        "strong" => "-ebisim",
        "branching" => "-ebranching-bisim",
        "dp-branching" => "-edpbranching-bisim",
        "weak" => "-eweak-bisim",
        "dp-weak" => "-edpweak-bisim",
        _ => return None,
    })
}

fn preorder(relation: &str) -> Option<&'static str> {
    Some(match relation {
        "trace" => "-ptrace-ac",
        "weak-trace" => "-pweak-trace-ac",
        "failures" => "-pweak-failures",
        "failures-divergences" => "-pfailures-divergence",
        _ => return None,
    })
}
