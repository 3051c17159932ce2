//! Does with MERC what a `dsolve compare` or `dsolve reduce` command does.

use std::fs::File;
use std::io::{BufWriter, stdout};

use merc_lts::{read_mcrl2_aut, write_mcrl2_aut};
use merc_reduction::{Equivalence, compare_lts, reduce_lts};
use merc_refinement::{ExplorationStrategy, RefinementType, refines};
use merc_utilities::{MercError, Timing};

fn equivalence(relation: &str) -> Result<Equivalence, MercError> {
    match relation {
        "strong" => Ok(Equivalence::StrongBisim),
        "branching" => Ok(Equivalence::BranchingBisim),
        "dp-branching" => Ok(Equivalence::BranchingBisimDivergencePreserving),
        _ => Err("no such equivalence".into()),
    }
}

fn refinement(relation: &str) -> Result<RefinementType, MercError> {
    match relation {
        "trace" => Ok(RefinementType::Trace),
        "weak-trace" => Ok(RefinementType::Weaktrace),
        "failures" => Ok(RefinementType::StableFailures),
        "failures-divergences" => Ok(RefinementType::FailuresDivergences),
        _ => Err("no such preorder".into()),
    }
}

fn main() -> Result<(), MercError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (read, timing) = (|path| read_mcrl2_aut(File::open(path)?), &mut Timing::new());
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["reduce", "--relation", relation, model] => {
            let equivalence = equivalence(relation)?;
            let quotient = reduce_lts(read(model)?, equivalence, true, timing);
            write_mcrl2_aut(&mut BufWriter::new(stdout().lock()), &quotient)?;
        }
        ["compare", "--relation", relation, left, right] => {
            let equivalence = equivalence(relation)?;
            println!("{}", compare_lts(equivalence, read(left)?, read(right)?, true, timing));
        }
        ["compare", "--relation", relation, "--preorder", left, right] => {
            let (refinement, order) = (refinement(relation)?, ExplorationStrategy::BFS);
            let (holds, _) = refines(read(left)?, read(right)?, refinement, order, true, false, timing);
            println!("{holds}");
        }
        _ => return Err("no such command".into()),
    }
    Ok(())
}
