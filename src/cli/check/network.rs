//! `dsolve check` on a network.

use super::{Diagnostic, ending, seek_evidence, write_path};
use crate::check::{NetworkEvidence, NetworkQuestion, Run};
use crate::cli::answer::Answer;
use crate::cli::failure::Failure;
use crate::cli::output::Extension;
use crate::cli::session::Session;
use crate::lts::{Spelled, State};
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
    let mut captions = Vec::new();
    let part = Spelled::explore(0, |state: State, add| match evidence {
        NetworkEvidence::Run(Run { moves, cycle_from, .. }) => {
            let done = &moves[..state as usize];
            captions.push(
                network.state_name(done.last().map_or(network.initial(), |step| step.target)),
            );
            if let Some(step) = moves.get(done.len()) {
                let next = cycle_from.filter(|_| done.len() + 1 == moves.len());
                add(alphabet.spelling(step.action), next.map_or(state + 1, |from| from as State));
            }
        }
        NetworkEvidence::Part(lts, vectors) => {
            captions.push(network.state_name(vectors[state as usize]));
            lts.outgoing(state)
                .iter()
                .for_each(|step| add(alphabet.spelling(step.action), step.target));
        }
    });
    (part, captions)
}
