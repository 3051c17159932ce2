//! Tau-confluence, found in the components (after Lang and Mateescu, 2009), and used to skip ahead.
//!
//! Invariant: if `s` has a marked step to `s'` and another step `a` to `t`, then `s'` has `a` to
//! some `u`, and `t` has a marked step to `u`. No cycle is made of marked steps. So they come to an
//! end, in a state that is branching bisimilar to their start and diverges exactly if that does.

use foldhash::{HashMap, HashSet};

use super::vector::{Vector, combine};
use super::{Network, Party, Rule, RuleId};
use crate::lts::{Action, Lts, State, TAU, Transition};

/// The analysis may look at this many pairs of transitions, and a few for each transition.
const LEAST_WORK: usize = 1 << 22;

pub(super) struct Confluence {
    /// By component: its share of the marked steps, with the rule as the action.
    marked: Vec<Lts>,
    /// The component of each bit of a vector.
    owners: Vec<u32>,
}

struct Analysis<'a> {
    network: &'a Network,
    /// By component and label: the states that have it, in order.
    sources: Vec<Vec<Vec<State>>>,
    /// Whether two labels of a component can be possible in one state of the network.
    clashes: HashMap<(Party, Action), bool>,
    work_left: usize,
}

impl Confluence {
    /// `None` if no step can be marked.
    pub fn find(network: &Network) -> Option<Confluence> {
        let is_private = |rule: &Rule| {
            rule.action == TAU
                && rule.parties.iter().all(|&party| network.rules_of(party).count() == 1)
        };
        let mut analysis = Analysis::new(network);
        let commuting: Vec<Option<Vec<_>>> = network
            .rules
            .iter()
            .map(|rule| {
                let steps = |&party: &Party| {
                    Some(analysis.commuting(party)).filter(|steps| !steps.is_empty())
                };
                is_private(rule).then(|| rule.parties.iter().map(steps).collect())?
            })
            .collect();
        let is_cyclic = network.cyclic_rules(commuting.iter().map(Option::is_some).collect());
        let mut marked =
            vec![HashMap::<State, Vec<Transition>>::default(); network.components.len()];
        for (id, by_party) in commuting.into_iter().enumerate().filter(|&(id, _)| !is_cyclic[id]) {
            for (party, steps) in
                network.rules[id].parties.iter().zip(by_party.into_iter().flatten())
            {
                for (source, target) in steps {
                    marked[party.component as usize]
                        .entry(source)
                        .or_default()
                        .push(Transition { action: id as RuleId, target });
                }
            }
        }
        let build = |(steps, component): (&HashMap<State, Vec<Transition>>, &super::Component)| {
            Lts::build(component.lts.states(), |state, outgoing| {
                outgoing.extend(steps.get(&state).into_iter().flatten())
            })
        };
        marked.iter().any(|steps| !steps.is_empty()).then(|| Confluence {
            marked: marked.iter().zip(&network.components).map(build).collect(),
            owners: network
                .fields
                .iter()
                .zip(0..)
                .flat_map(|(field, number)| (0..field.mask.count_ones()).map(move |_| number))
                .collect(),
        })
    }

    /// Takes marked steps while there are any, and passes each on. Only a component with a bit in
    /// `changed` can be in the first.
    #[inline]
    pub fn hurry<const N: usize>(
        &self,
        network: &Network,
        mut vector: Vector<N>,
        mut changed: Vector<N>,
        mut visit: impl FnMut(RuleId, Vector<N>),
    ) -> Vector<N> {
        while let Some(word) = changed.iter().position(|&word| word != 0) {
            let number = self.owners[64 * word + changed[word].trailing_zeros() as usize] as usize;
            let field = network.fields[number];
            let take = |step: &Transition| {
                let parties = &network.rules[step.action as usize].parties;
                let target =
                    parties.iter().try_fold(vector, |target, party| {
                        let (field, marked) = (
                            network.fields[party.component as usize],
                            &self.marked[party.component as usize],
                        );
                        Some(field.set(
                            target,
                            marked.steps(field.get(vector), step.action).first()?.target,
                        ))
                    });
                Some((step.action, target?))
            };
            match self.marked[number].outgoing(field.get(vector)).iter().find_map(take) {
                Some((rule, target)) => {
                    visit(rule, target);
                    changed = combine(
                        changed,
                        combine(vector, target, |old, new| old ^ new),
                        |old, new| old | new,
                    );
                    vector = target;
                }
                None => changed = field.set(changed, 0),
            }
        }
        vector
    }
}

impl<'a> Analysis<'a> {
    fn new(network: &'a Network) -> Self {
        let sources = network.components.iter().map(|component| {
            let mut sources = vec![Vec::new(); component.labels.len()];
            for state in 0..component.lts.states() {
                component
                    .lts
                    .outgoing(state)
                    .iter()
                    .for_each(|step| sources[step.action as usize].push(state));
            }
            sources
        });
        let transitions: usize =
            network.components.iter().map(|component| component.lts.transitions.len()).sum();
        Analysis {
            network,
            sources: sources.collect(),
            clashes: HashMap::default(),
            work_left: LEAST_WORK + 8 * transitions,
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        self.work_left > 0
    }

    fn sources(&self, party: Party) -> &[State] {
        &self.sources[party.component as usize][party.label as usize]
    }

    /// The greatest set of transitions with the party's label that close a diamond with each rival.
    fn commuting(&mut self, party: Party) -> Vec<(State, State)> {
        let lts = &*self.network.components[party.component as usize].lts;
        let only_step = |&source: &State| {
            if let [only] = lts.steps(source, party.label) {
                Some((source, only.target))
            } else {
                None
            }
        };
        let mut steps: Vec<(State, State)> =
            self.sources(party).iter().filter_map(only_step).collect();
        loop {
            let kept: HashSet<(State, State)> = steps.iter().copied().collect();
            steps.retain(|&(source, target)| {
                let closes = |rival: &Transition| {
                    lts.steps(rival.target, party.label).first().is_some_and(
                        |&Transition { target: corner, .. }| {
                            kept.contains(&(rival.target, corner))
                                && lts
                                    .outgoing(target)
                                    .binary_search(&Transition { target: corner, ..*rival })
                                    .is_ok()
                        },
                    )
                };
                let mut rivals =
                    lts.outgoing(source).iter().filter(|rival| rival.action != party.label);
                rivals.all(|rival| {
                    self.spend(1) && (closes(rival) || !self.may_clash(party, rival.action))
                })
            });
            if !self.spend(steps.len()) {
                return Vec::new();
            }
            if steps.len() == kept.len() {
                return steps;
            }
        }
    }

    /// False if each rule of `rival` needs of some other party what that never offers together with
    /// its part in the rule of `party`, as when a sender has chosen one value.
    fn may_clash(&mut self, party: Party, rival: Action) -> bool {
        if let Some(&known) = self.clashes.get(&(party, rival)) {
            return known;
        }
        let network = self.network;
        let own = network.rules_of(party).next().expect("a private label has a rule");
        let clashes = network.rules_of(Party { label: rival, ..party }).any(|other| {
            !self.spend(own.parties.len())
                || !own.parties.iter().any(|&one| {
                    let shared =
                        other.parties.binary_search_by_key(&one.component, |party| party.component);
                    shared.is_ok_and(|position| self.never_together(one, other.parties[position]))
                })
        });
        self.clashes.insert((party, rival), clashes);
        clashes
    }

    fn never_together(&mut self, one: Party, other: Party) -> bool {
        self.spend(self.sources(one).len())
            && self
                .sources(one)
                .iter()
                .all(|state| self.sources(other).binary_search(state).is_err())
    }
}
