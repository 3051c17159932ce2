//! `dsolve check` on a network.

use foldhash::HashMap;

use super::{Diagnostic, ending, seek_evidence, write_path};
use crate::check::{NetworkEvidence, NetworkQuestion};
use crate::cli::answer::Answer;
use crate::cli::failure::Failure;
use crate::cli::output::Extension;
use crate::cli::session::Session;
use crate::lts::network::Wide;
use crate::lts::{Action, Spelled, Transition};
use crate::report::Narrator;

/// The product of a network this narrow is small, so evidence is sought whatever it is likely to be.
const FEW_BITS: u32 = 12;

pub(super) fn answer<'a>(
    question: NetworkQuestion<'_>,
    narrator: Narrator<'_>,
    shows_empty_path: bool,
    diagnostic: Diagnostic,
    session: &Session,
) -> Result<Answer<'a>, Failure> {
    let (value, network) = (question.decide(session)?, narrator.network);
    let evidence =
        seek_evidence(network.bits() <= FEW_BITS, &diagnostic, session, |is_needed, options| {
            question.evidence(value, is_needed, options)
        })?;
    let Some(evidence) = evidence else { return Ok(Answer::verdict(value)) };
    let run = if let NetworkEvidence::Run(run) = &evidence { Some(run) } else { None };
    match diagnostic {
        Some((Extension::Seq, output)) => write_path(
            run.map(|run| (run.actions(), run.cycle_from)),
            narrator.alphabet,
            output,
            session,
        )?,
        Some((extension, output)) => {
            let (part, captions) = drawing(&evidence, narrator);
            output.write_spelled(extension, &part, &captions, session)?;
        }
        None => {}
    }
    let Some(run) = run.filter(|run| !run.moves.is_empty() || shows_empty_path) else {
        return Ok(Answer::verdict(value));
    };
    let (stem, cycle) = run.moves.split_at(run.cycle_from.unwrap_or(run.moves.len()));
    let ending =
        ending(&network.state_name(run.end), !cycle.is_empty(), network.moves(run.end).is_empty());
    let answer = Answer::verdict(value)
        .run("trace", ("after", "at the start,"), stem, narrator)
        .field("state", Vec::from_iter(network.local_states(run.end)));
    Ok(if cycle.is_empty() {
        answer.line(ending)
    } else {
        answer.run("cycle", (&ending, ""), cycle, narrator)
    })
}

/// A run is unfolded, so that it has no choices but its own. Each state comes with its vector.
fn drawing(
    evidence: &NetworkEvidence,
    Narrator { network, alphabet }: Narrator<'_>,
) -> (Spelled, Vec<String>) {
    type Position = (usize, Wide);
    let mut steps = HashMap::<Position, Vec<(Action, Position)>>::default();
    let start = (0, network.initial());
    match evidence {
        NetworkEvidence::Run(run) => {
            let mut source = start;
            for (step, number) in run.moves.iter().zip(1..) {
                let target = (
                    run.cycle_from.filter(|_| number == run.moves.len()).unwrap_or(number),
                    step.target,
                );
                steps.insert(std::mem::replace(&mut source, target), vec![(step.action, target)]);
            }
        }
        NetworkEvidence::Part(transitions) => {
            for &(source, Transition { action, target }) in transitions {
                steps.entry((0, source)).or_default().push((action, (0, target)));
            }
        }
    }
    let mut captions = Vec::new();
    let part = Spelled::explore(start, |position, add| {
        captions.push(network.state_name(position.1));
        steps
            .get(&position)
            .into_iter()
            .flatten()
            .for_each(|&(action, target)| add(alphabet.spelling(action), target));
    });
    (part, captions)
}
