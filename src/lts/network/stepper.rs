//! A network's rules as tables, from which its steps are computed.
//!
//! Invariant: each rule has one *leader*, the party that is least often ready. A state's steps are
//! found by going through the leaders' transitions, and asking the other parties of each rule.

use std::ops::Range;

use foldhash::HashMap;

use super::vector::{Field, Vector};
use super::{Component, Party, Rule, RuleId};
use crate::lts::{Action, State};

/// Above this many entries, further parties are looked up in their transitions.
const MOST_ANSWERS: usize = if cfg!(test) { 12 } else { 1 << 22 };
const UNTABULATED: u32 = u32::MAX;
/// Any other answer is the change to the party's state.
const REFUSES: u32 = u32::MAX;
const HAS_A_CHOICE: u32 = u32::MAX - 1;

#[derive(Debug)]
struct Leader {
    field: Field,
    /// By state: where its offers begin.
    bounds: Vec<u32>,
    offers: Vec<Offer>,
}

/// A leader's transition, and the rules that it leads.
#[derive(Debug)]
struct Offer {
    change: State,
    leads: Range<u32>,
}

#[derive(Debug)]
struct Lead {
    rule: RuleId,
    action: Action,
    followers: Range<u32>,
}

#[derive(Debug)]
struct Follower {
    field: Field,
    /// Where its answers begin: one for each state.
    answers: u32,
    party: Party,
}

#[derive(Debug, Default)]
pub(super) struct Stepper {
    leaders: Vec<Leader>,
    leads: Vec<Lead>,
    followers: Vec<Follower>,
    answers: Vec<u32>,
}

#[inline(always)]
fn part<'a, T>(values: &'a [T], range: &Range<u32>) -> &'a [T] {
    &values[range.start as usize..range.end as usize]
}

fn answer(components: &[Component], party: Party, state: State) -> u32 {
    match components[party.component as usize].lts.steps(state, party.label) {
        [] => REFUSES,
        [only] => state ^ only.target,
        _ => HAS_A_CHOICE,
    }
}

/// By label: its transitions for each state.
fn readiness(component: &Component) -> Vec<f64> {
    let (mut shares, one) =
        (vec![0.0; component.labels.len()], 1.0 / f64::from(component.lts.states()));
    component.lts.transitions.iter().for_each(|step| shares[step.action as usize] += one);
    shares
}

impl Stepper {
    pub fn new(components: &[Component], rules: &[Rule], fields: &[Field]) -> Stepper {
        let shares: Vec<Vec<f64>> = components.iter().map(readiness).collect();
        let share = |party: &Party| shares[party.component as usize][party.label as usize];
        let mut led: Vec<Vec<Vec<RuleId>>> =
            shares.iter().map(|labels| vec![Vec::new(); labels.len()]).collect();
        for (rule, id) in rules.iter().zip(0..) {
            let rarest =
                rule.parties.iter().min_by(|one, other| share(one).total_cmp(&share(other)));
            let leader = rarest.expect("a rule has a party");
            led[leader.component as usize][leader.label as usize].push(id);
        }
        let (mut stepper, mut tabulated) = (Stepper::default(), HashMap::default());
        for (number, led) in led.iter().enumerate() {
            let mut add_rules = |ids: &Vec<RuleId>| {
                let first = stepper.leads.len() as u32;
                for &id in ids {
                    let (Rule { action, parties }, start) =
                        (&rules[id as usize], stepper.followers.len() as u32);
                    for &party in parties.iter().filter(|party| party.component as usize != number)
                    {
                        let answers = *tabulated
                            .entry(party)
                            .or_insert_with(|| stepper.tabulate(components, party));
                        stepper.followers.push(Follower {
                            field: fields[party.component as usize],
                            answers,
                            party,
                        });
                    }
                    stepper.leads.push(Lead {
                        rule: id,
                        action: *action,
                        followers: start..stepper.followers.len() as u32,
                    });
                }
                first..stepper.leads.len() as u32
            };
            let leads: Vec<Range<u32>> = led.iter().map(&mut add_rules).collect();
            stepper.add_leader(&components[number], fields[number], &leads);
        }
        stepper
    }

    fn tabulate(&mut self, components: &[Component], party: Party) -> u32 {
        let (start, states) =
            (self.answers.len(), components[party.component as usize].lts.states());
        if start + states as usize > MOST_ANSWERS {
            return UNTABULATED;
        }
        self.answers.extend((0..states).map(|state| answer(components, party, state)));
        start as u32
    }

    /// `leads` has the rules that each of the component's labels leads.
    fn add_leader(&mut self, component: &Component, field: Field, leads: &[Range<u32>]) {
        let mut leader = Leader { field, bounds: vec![0], offers: Vec::new() };
        for state in 0..component.lts.states() {
            let offers = component.lts.outgoing(state).iter().map(|step| Offer {
                change: state ^ step.target,
                leads: leads[step.action as usize].clone(),
            });
            leader.offers.extend(offers.filter(|offer| !offer.leads.is_empty()));
            leader.bounds.push(leader.offers.len() as u32);
        }
        if !leader.offers.is_empty() {
            self.leaders.push(leader);
        }
    }

    #[inline(always)]
    pub fn steps<const N: usize>(
        &self,
        components: &[Component],
        source: Vector<N>,
        mut visit: impl FnMut(RuleId, Action, Vector<N>),
    ) {
        for Leader { field, bounds, offers } in &self.leaders {
            let state = field.get(source) as usize;
            for offer in part(offers, &(bounds[state]..bounds[state + 1])) {
                'leads: for lead in part(&self.leads, &offer.leads) {
                    let (mut target, mut has_choices) = (field.flip(source, offer.change), false);
                    let followers = part(&self.followers, &lead.followers);
                    for follower in followers {
                        let state = follower.field.get(source);
                        let tabulated =
                            self.answers.get(follower.answers as usize + state as usize);
                        match tabulated.map_or_else(
                            || answer(components, follower.party, state),
                            |&known| known,
                        ) {
                            REFUSES => continue 'leads,
                            HAS_A_CHOICE => has_choices = true,
                            change => target = follower.field.flip(target, change),
                        }
                    }
                    if has_choices {
                        for target in
                            choices(components, followers, field.flip(source, offer.change))
                        {
                            visit(lead.rule, lead.action, target);
                        }
                    } else {
                        visit(lead.rule, lead.action, target);
                    }
                }
            }
        }
    }
}

/// Every way in which the followers can move from `start`.
#[inline(never)]
fn choices<const N: usize>(
    components: &[Component],
    followers: &[Follower],
    start: Vector<N>,
) -> Vec<Vector<N>> {
    followers.iter().fold(vec![start], |vectors, Follower { field, party, .. }| {
        let steps = components[party.component as usize].lts.steps(field.get(start), party.label);
        vectors
            .iter()
            .flat_map(|&vector| steps.iter().map(move |step| field.set(vector, step.target)))
            .collect()
    })
}
