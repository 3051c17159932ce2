//! Small random transition systems, and every relation by its definition.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::encode::Relation;
use crate::lts::{Action, Lts, State, TAU, Transition};

pub(crate) const ACTIONS: [Action; 3] = [TAU, 2, 3];

type Set = BTreeSet<State>;
type Pairs = BTreeSet<(State, State)>;

/// Tau cycles are common, and so are systems with no cycle at all.
pub(crate) fn systems(most_states: u32) -> impl Strategy<Value = Lts> {
    let steps = prop::collection::vec(
        (any::<u32>(), prop::sample::select(&[TAU, TAU, 2, 2, 3][..]), any::<u32>()),
        0..=2 * most_states as usize,
    );
    (1..=most_states, steps, 0..3).prop_map(|(states, steps, shape)| {
        Lts::build(states, |state, transitions| {
            let own = steps
                .iter()
                .take(2 * states as usize)
                .filter(|(source, ..)| source % states == state);
            let target = |draw: u32| {
                if shape == 0 && state + 1 < states {
                    state + 1 + draw % (states - state - 1).min(2)
                } else {
                    draw % states
                }
            };
            transitions
                .extend(own.map(|&(_, action, draw)| Transition { action, target: target(draw) }));
        })
    })
}

/// Two systems as one, with their states 0.
pub(crate) fn union([mut left, right]: [Lts; 2]) -> (Lts, [State; 2]) {
    let initials = [0, left.states()];
    left.append(&right);
    (left, initials)
}

pub(crate) struct Oracle<'a>(pub &'a Lts);

impl Oracle<'_> {
    fn step(&self, from: &Set, action: Action) -> Set {
        from.iter()
            .flat_map(|&state| self.0.outgoing(state))
            .filter(|step| step.action == action)
            .map(|step| step.target)
            .collect()
    }

    fn idle(&self, from: &Set) -> Set {
        (0..self.0.states()).fold(from.clone(), |reached, _| &reached | &self.step(&reached, TAU))
    }

    /// Whether an endless tau path from `state` stays where `allowed` holds.
    fn diverges(&self, state: State, allowed: impl Fn(State) -> bool) -> bool {
        let keep =
            |states: Set| states.into_iter().filter(|&state| allowed(state)).collect::<Set>();
        !(0..self.0.states())
            .fold(keep([state].into()), |reached, _| keep(self.step(&reached, TAU)))
            .is_empty()
    }

    fn answers(&self, relation: Relation, related: &Pairs, p: State, q: State) -> bool {
        let (own, other) = (Set::from([p]), Set::from([q]));
        let holds =
            |left: State, right: &Set| right.iter().any(|&right| related.contains(&(left, right)));
        ACTIONS.into_iter().all(|action| {
            let is_taustar = matches!(relation, Relation::Taustar | Relation::Safety);
            self.step(&if is_taustar { self.idle(&own) } else { own.clone() }, action)
                .into_iter()
                .all(|next| match relation {
                    Relation::Strong | Relation::Simulation => {
                        holds(next, &self.step(&other, action))
                    }
                    Relation::Taustar | Relation::Safety => {
                        action == TAU || holds(next, &self.step(&self.idle(&other), action))
                    }
                    Relation::Weak | Relation::DpWeak if action == TAU => {
                        holds(next, &self.idle(&other))
                    }
                    Relation::Weak | Relation::DpWeak => {
                        holds(next, &self.idle(&self.step(&self.idle(&other), action)))
                    }
                    _ => {
                        let before = self
                            .idle(&other)
                            .into_iter()
                            .filter(|&before| related.contains(&(p, before)))
                            .collect();
                        (action == TAU && holds(next, &other))
                            || holds(next, &self.step(&before, action))
                    }
                })
        })
    }

    /// The greatest simulation or bisimulation.
    pub fn greatest(&self, relation: Relation, is_symmetric: bool) -> Pairs {
        let states = || 0..self.0.states();
        let mut related: Pairs = states().flat_map(|p| states().map(move |q| (p, q))).collect();
        loop {
            let keep = |holds: &dyn Fn(State, State) -> bool| {
                related
                    .iter()
                    .copied()
                    .filter(|&(p, q)| holds(p, q) && (!is_symmetric || holds(q, p)))
                    .collect::<Pairs>()
            };
            let mut next = keep(&|p, q| self.answers(relation, &related, p, q));
            // Divergence is not monotone in the relation, so it is asked only of an equivalence.
            if next == related && !relation.has_preorder() {
                next = keep(&|p, q| {
                    !self.diverges(p, |state| related.contains(&(state, q)))
                        || self.diverges(q, |state| related.contains(&(state, p)))
                });
            }
            if next == related {
                return related;
            }
            related = next;
        }
    }

    /// By the subset construction of both sides.
    fn includes(&self, relation: Relation, left: State, right: State) -> bool {
        let close =
            |states: Set| if relation == Relation::Trace { states } else { self.idle(&states) };
        let diverges = |states: &Set| {
            relation == Relation::FailuresDivergences
                && states.iter().any(|&state| self.diverges(state, |_| true))
        };
        let refuses = |states: &Set, refused: &[Action]| {
            states.iter().any(|&state| {
                self.0
                    .outgoing(state)
                    .iter()
                    .all(|step| step.action != TAU && !refused.contains(&step.action))
            })
        };
        let (mut pending, mut seen) =
            (vec![(close([left].into()), close([right].into()))], BTreeSet::new());
        while let Some((own, other)) = pending.pop() {
            if own.is_empty() || diverges(&other) || !seen.insert((own.clone(), other.clone())) {
                continue;
            }
            let refuses_more = [&[][..], &[2], &[3], &[2, 3]]
                .iter()
                .any(|refused| refuses(&own, refused) && !refuses(&other, refused));
            if other.is_empty()
                || diverges(&own)
                || (refuses_more
                    && matches!(relation, Relation::Failures | Relation::FailuresDivergences))
            {
                return false;
            }
            let letters =
                ACTIONS.into_iter().filter(|&action| action != TAU || relation == Relation::Trace);
            pending.extend(
                letters.map(|action| {
                    (close(self.step(&own, action)), close(self.step(&other, action)))
                }),
            );
        }
        true
    }

    pub fn relates(
        &self,
        relation: Relation,
        is_preorder: bool,
        [left, right]: [State; 2],
    ) -> bool {
        use Relation::*;
        let one_way = |left, right| match relation {
            Trace | WeakTrace | Failures | FailuresDivergences => {
                self.includes(relation, left, right)
            }
            _ => self
                .greatest(relation, !is_preorder && !matches!(relation, Safety | Simulation))
                .contains(&(left, right)),
        };
        one_way(left, right) && (is_preorder || one_way(right, left))
    }
}
