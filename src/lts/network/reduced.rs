//! A network with its components minimised and its confluent steps skipped, and the way back.
//!
//! Invariant: the reduced network is bisimilar to the original in the chosen sense, which is a
//! congruence for every rule, since a component's internal steps are never listed in one. Each of
//! its runs stands for a run of the original.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::confluence::Confluence;
use super::vector::{Vector, Wide, combine};
use super::{Component, Move, Network, Party, Rule, RuleId};
use crate::lts::{
    Action, Bisimilarity, DIVERGENCE, Lts, Reduction, State, TAU, Transition, minimize,
    shortest_route,
};

pub(crate) struct Reduced<'a> {
    pub original: &'a Network,
    /// With the rules of the original. `None` if no component got smaller.
    smaller: Option<Network>,
    /// By component and state.
    classes: Vec<Vec<State>>,
    confluence: Option<Confluence>,
    skips_internal_steps: bool,
}

impl Network {
    /// A label that is hidden and meets no other is as good as the component's own tau.
    fn effective_label(&self, party: Party) -> Option<Action> {
        let mut rules = self.rules_of(party).peekable();
        rules.peek()?;
        Some(if rules.all(|rule| rule.action == TAU && rule.parties.len() == 1) {
            TAU
        } else {
            party.label
        })
    }

    fn minimal_component(
        &self,
        number: u32,
        bisimilarity: Bisimilarity,
    ) -> (Component, Vec<State>) {
        let component = &self.components[number as usize];
        let labels: Vec<Option<Action>> = (0..component.labels.len() as Action)
            .map(|label| self.effective_label(Party { component: number, label }))
            .collect();
        let mut lts = relabelled(&component.lts, |label| labels[label as usize]);
        let mut classes: Vec<State> = (0..lts.states()).collect();
        let mut merge = |reduction: Reduction| {
            classes.iter_mut().for_each(|class| *class = reduction.classes[*class as usize]);
            reduction.lts
        };
        lts = bisimilarity.prepare(&lts).map_or(lts, &mut merge);
        lts = merge(minimize(&lts, bisimilarity));
        let lts =
            Arc::new(relabelled(&lts, |label| Some(if label == DIVERGENCE { TAU } else { label })));
        (
            Component { lts, initial: classes[component.initial as usize], ..component.clone() },
            classes,
        )
    }
}

fn relabelled(lts: &Lts, rename: impl Fn(Action) -> Option<Action> + Sync) -> Lts {
    Lts::build(lts.states(), |state, steps| {
        steps.extend(
            lts.outgoing(state)
                .iter()
                .filter_map(|step| Some(Transition { action: rename(step.action)?, ..*step })),
        );
    })
}

impl<'a> Reduced<'a> {
    /// With no `bisimilarity`, or only one component, nothing is reduced.
    pub fn new(original: &'a Network, bisimilarity: Option<Bisimilarity>) -> Self {
        let mut reduced = Reduced {
            original,
            smaller: None,
            classes: Vec::new(),
            confluence: None,
            skips_internal_steps: false,
        };
        let Some(bisimilarity) = bisimilarity.filter(|_| original.components.len() > 1) else {
            return reduced;
        };
        let (components, classes): (Vec<_>, Vec<_>) = (0..original.components.len() as u32)
            .map(|number| original.minimal_component(number, bisimilarity))
            .unzip();
        if components
            .iter()
            .zip(&classes)
            .any(|(component, classes)| (component.lts.states() as usize) < classes.len())
        {
            (reduced.smaller, reduced.classes) =
                (Some(Network::new(components, original.rules.clone())), classes);
        }
        if bisimilarity != Bisimilarity::Strong {
            reduced.confluence = Confluence::find(reduced.network());
            reduced.skips_internal_steps = !reduced.is_original();
        }
        reduced
    }

    #[inline(always)]
    pub(super) fn network(&self) -> &Network {
        self.smaller.as_ref().unwrap_or(self.original)
    }

    pub fn is_original(&self) -> bool {
        self.smaller.is_none() && self.confluence.is_none()
    }

    /// Whether a run may be longer in the original.
    pub fn skips_internal_steps(&self) -> bool {
        self.skips_internal_steps
    }

    /// What was done, for the statistics.
    pub fn summary(&self) -> &'static str {
        match (&self.smaller, &self.confluence) {
            (None, None) => "none",
            (Some(_), None) => "minimal components",
            (None, Some(_)) => "confluence",
            (Some(_), Some(_)) => "minimal components, confluence",
        }
    }

    pub fn bits(&self) -> u32 {
        self.network().bits()
    }

    pub fn initial<const N: usize>(&self) -> Vector<N> {
        self.hurry(self.network().initial(), None, |_, _| {})
    }

    /// Takes the confluent steps from `vector`. `before` is an earlier state that had none.
    #[inline(always)]
    fn hurry<const N: usize>(
        &self,
        vector: Vector<N>,
        before: Option<Vector<N>>,
        visit: impl FnMut(RuleId, Vector<N>),
    ) -> Vector<N> {
        let (network, Some(confluence)) = (self.network(), &self.confluence) else { return vector };
        let changed = match before {
            Some(before) => combine(before, vector, |old, new| old ^ new),
            None => network.vector(network.fields.iter().map(|field| field.mask)),
        };
        confluence.hurry(network, vector, changed, visit)
    }

    /// Passes on each step from `source`: its rule, its action and its target. Some may repeat.
    #[inline(always)]
    pub fn steps<const N: usize>(
        &self,
        source: Vector<N>,
        mut visit: impl FnMut(RuleId, Action, Vector<N>),
    ) {
        self.network().steps(
            source,
            #[inline(always)]
            |rule, action, target| visit(rule, action, self.hurry(target, Some(source), |_, _| {})),
        );
    }

    /// Appends to `moves` what the original does, from `state`, for a `run` of the reduced network.
    /// The result is where that ends. `state` is the initial one, or the end of an earlier run.
    pub fn realise(
        &self,
        mut state: Wide,
        run: &[Transition<Wide>],
        moves: &mut Vec<Move>,
    ) -> Wide {
        let (network, fields) = (self.network(), &self.original.fields);
        let start = network.vector(
            fields.iter().enumerate().map(|(number, field)| self.class(number, field.get(state))),
        );
        let mut lift = |rule: RuleId, target: Wide| {
            state = self.lift(state, &network.rules[rule as usize], target, moves)
        };
        let mut source = self.hurry(start, None, &mut lift);
        for step in run {
            let mut found = None;
            network.steps(source, |rule, action, target| {
                if found.is_none()
                    && action == step.action
                    && self.hurry(target, Some(source), |_, _| {}) == step.target
                {
                    found = Some((rule, target));
                }
            });
            let (rule, target) = found.expect("the run is one of this network");
            lift(rule, target);
            source = self.hurry(target, Some(source), &mut lift);
        }
        state
    }

    fn class(&self, component: usize, state: State) -> State {
        self.classes.get(component).map_or(state, |classes| classes[state as usize])
    }

    /// Each party first takes the internal steps that minimisation has left out.
    fn lift(&self, mut state: Wide, rule: &Rule, target: Wide, moves: &mut Vec<Move>) -> Wide {
        let mut last_steps = Vec::new();
        for &party in &rule.parties {
            let (component, field) =
                (party.component, self.original.fields[party.component as usize]);
            let mut path = self.local_path(
                party,
                field.get(state),
                self.network().fields[component as usize].get(target),
            );
            last_steps.extend(
                path.pop().map(|step| (Party { component, label: step.action }, step.target)),
            );
            for step in path {
                state = field.set(state, step.target);
                moves.push(Move {
                    action: TAU,
                    parties: vec![Party { component, label: step.action }],
                    target: state,
                });
            }
        }
        for (party, end) in &last_steps {
            state = self.original.fields[party.component as usize].set(state, *end);
        }
        moves.push(Move {
            action: rule.action,
            parties: last_steps.into_iter().map(|(party, _)| party).collect(),
            target: state,
        });
        state
    }

    /// The fewest steps within the class of `start`, and then the party's label into the class `goal`.
    fn local_path(&self, party: Party, start: State, goal: State) -> Vec<Transition> {
        let number = party.component as usize;
        let means = |step: &Transition, label: Action, class: State| {
            self.class(number, step.target) == class
                && (step.action == label
                    || self.original.effective_label(Party { label: step.action, ..party })
                        == Some(label))
        };
        shortest_route(
            (start, false),
            |_| true,
            |(state, _), visit| {
                for step in self.original.components[number].lts.outgoing(state) {
                    let acts = means(step, party.label, goal);
                    if acts || means(step, TAU, self.class(number, start)) {
                        visit(*step, acts);
                    }
                }
            },
        )
    }
}

impl Hash for Reduced<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.network(), self.confluence.is_some()).hash(hasher);
    }
}
