//! Solves, on one node, the open variables of a stratum that has both signs.
//!
//! Invariant: a member's settled successors did not decide it and its other successors are members,
//! so the members are a system of their own. Its components are closed from the innermost outwards,
//! each when it depends on nothing open outside itself. One with both signs is a parity game.

use bytemuck::Zeroable;

use super::error::{Error, Limit};
use super::message::Record;
use super::parity::{self, Vertex};
use crate::edges::Edges;
use crate::graph::{BooleanGraph, Operator, Sign, Variable};
use crate::hashed::HashedTable;
use crate::memory::{BURST, PagedVec};
use crate::partition::{NodeId, ordinal};
use crate::scc::{for_each_component, mixed_cycle};
use crate::successors::Successors;

const PATIENCE_WITH_WHOLE: usize = if cfg!(test) { 2 } else { 24 };
const LOOKUP_BATCH: usize = 1024;

/// An open variable, where it lives, and then its solution.
#[derive(Clone, Copy, Debug, Hash, Zeroable)]
pub(super) struct Member<V> {
    pub variable: V,
    pub owner: NodeId,
    pub index: u32,
    /// The member that decides this one, if one does.
    pub witness: u32,
    pub value: bool,
}

impl<V: Variable> Member<V> {
    pub fn new(owner: NodeId, record: Record<V>) -> Self {
        Member { variable: record.variable, owner, index: record.word, witness: 0, value: false }
    }
}

/// Sets the value and witness of every member.
pub(super) fn solve<G: BooleanGraph>(
    graph: &G,
    members: &mut [Member<G::Variable>],
) -> Result<(), Error> {
    let (operators, successors) = edges_among(graph, members)?;
    if play_whole(graph, members, &operators, &successors).is_some() {
        return Ok(());
    }
    let predecessors = successors.reversed();
    let count = members.len() as u32;
    let pending = (0..count).map(|member| Some(successors.of(member).len() as u32)).collect();
    let mut solution = Solution { members, operators, pending, predecessors, settled: Vec::new() };
    let (mut open, mut alternation) = (Vec::new(), None);
    for_each_component(
        count,
        0..count,
        |member| successors.of(member),
        |component| {
            if alternation.is_some() {
                return;
            }
            open.clear();
            open.extend(component.iter().filter(|&&member| solution.is_open(member)));
            let variable = |member: u32| solution.members[member as usize].variable;
            let with_sign = |sign| {
                open.iter().map(|&member| variable(member)).find(|&one| graph.sign(one) == sign)
            };
            // A member on no cycle is open here only if it relayed, and then its default is right too.
            match (with_sign(Sign::Mu), with_sign(Sign::Nu)) {
                (Some(mu), Some(nu)) => match open
                    .iter()
                    .map(|&member| graph.priority(variable(member)))
                    .collect::<Option<Vec<_>>>()
                {
                    Some(priorities) => solution.play(&open, &priorities, &successors),
                    None => _ = alternation.get_or_insert((mu, nu)),
                },
                (_, nu) => solution.close(&open, nu.is_some(), &successors),
            }
        },
    );
    match alternation {
        Some((mu, nu)) => Err(Error::Alternation { mu: format!("{mu:?}"), nu: format!("{nu:?}") }),
        None => Ok(()),
    }
}

/// Most games that alternate at all are one large component, and finding that out costs as much as
/// solving them. So one is tried whole, for as long as each pass solves a good share of it.
fn play_whole<G: BooleanGraph>(
    graph: &G,
    members: &mut [Member<G::Variable>],
    operators: &[Operator],
    successors: &Edges,
) -> Option<()> {
    let count = members.len() as u32;
    mixed_cycle(
        count,
        0,
        |member| successors.of(member),
        |member| graph.sign(members[member as usize].variable),
    )?;
    let priority = |member: u32| {
        graph
            .priority(members[member as usize].variable)
            .filter(|_| !successors.of(member).is_empty())
    };
    let (priorities, mut vertices) =
        ((0..count).map(priority).collect::<Option<Vec<_>>>()?, PagedVec::new());
    vertices.extend(operators.iter().map(|operator| Vertex::new(operator.decisive_value())));
    parity::solve(&mut vertices, &priorities, successors, PATIENCE_WITH_WHOLE).then_some(())?;
    for ((member, vertex), own) in members.iter_mut().zip(vertices.iter()).zip(0..) {
        (member.value, member.witness) = (vertex.value(), vertex.winning_move().unwrap_or(own));
    }
    Some(())
}

/// Each member's operator, and the edges from member to member.
fn edges_among<G: BooleanGraph>(
    graph: &G,
    members: &[Member<G::Variable>],
) -> Result<(Vec<Operator>, Edges), Limit> {
    let check = |count: usize, what| Limit::check_capacity(count as u64, i32::MAX as u64, what);
    check(members.len(), "variables gathered on one node")?;
    let (mut directory, mut places) = (Directory::of(graph, members), Vec::new());
    let (mut operators, mut edges, mut successors) = (Vec::new(), Edges::new(), Successors::new());
    let (mut variables, mut ends, mut total) = (Vec::new(), Vec::new(), members.len());
    for batch in members.chunks(BURST) {
        variables.extend(batch.iter().map(|member| member.variable));
        graph.prefetch(&variables);
        for variable in variables.drain(..) {
            operators.push(graph.successors(variable, &mut successors));
            successors.next_equation();
            ends.push(successors.all().len());
        }
        total += successors.all().len();
        check(total, "variables and edges gathered on one node")?;
        directory.look_up(successors.all(), &mut places);
        successors.reset();
        // Closes up over the successors that are no members, with no branch on each.
        let mut kept = 0;
        let mut kept_before = Vec::from_iter((0..places.len()).map(|position| {
            let (before, place) = (kept, places[position]);
            places[kept] = place.wrapping_sub(1);
            kept += usize::from(place != 0);
            before
        }));
        kept_before.push(kept);
        edges.extend(&places[..kept], ends.drain(..).map(|end| kept_before[end]));
    }
    Ok((operators, edges))
}

/// For each variable, one more than the member that it is, or 0.
enum Directory<V: Variable> {
    Dense(PagedVec<u32>),
    Hashed(HashedTable<V, u32>),
}

impl<V: Variable> Directory<V> {
    fn of(graph: &impl BooleanGraph<Variable = V>, members: &[Member<V>]) -> Self {
        if let Some(count) =
            graph.dense_count().filter(|&count| count as usize / 16 <= members.len())
        {
            let mut places = PagedVec::zeroed(count as usize);
            for (member, place) in members.iter().zip(1..) {
                places[ordinal(member.variable) as usize] = place;
            }
            return Directory::Dense(places);
        }
        let (mut table, mut indices) = (HashedTable::new(), [0; LOOKUP_BATCH]);
        for (first, batch) in (1..).step_by(LOOKUP_BATCH).zip(members.chunks(LOOKUP_BATCH)) {
            let (variable, indices) =
                (|member: &Member<V>| member.variable, &mut indices[..batch.len()]);
            table.visit(batch, variable, indices, |position, _, place| {
                *place = first + position as u32
            });
        }
        Directory::Hashed(table)
    }

    fn look_up(&mut self, variables: &[V], found: &mut Vec<u32>) {
        found.clear();
        match self {
            Directory::Dense(places) => {
                found.extend(variables.iter().map(|&variable| places[ordinal(variable) as usize]))
            }
            Directory::Hashed(table) => {
                let indices = &mut vec![0; variables.len()];
                table.visit(
                    variables,
                    |&variable| variable,
                    indices,
                    |_, _, place| found.push(*place),
                );
            }
        }
    }
}

struct Solution<'a, V> {
    members: &'a mut [Member<V>],
    operators: Vec<Operator>,
    /// How many successors an open member still waits for.
    pending: Vec<Option<u32>>,
    predecessors: Edges,
    /// Settled members whose predecessors do not know yet.
    settled: Vec<u32>,
}

impl<V> Solution<'_, V> {
    fn is_open(&self, member: u32) -> bool {
        self.pending[member as usize].is_some()
    }

    /// Gives `value` to members that depend only on each other, and propagates it.
    fn close(&mut self, open: &[u32], value: bool, successors: &Edges) {
        for &member in open {
            let witness = successors.of(member).iter().find(|&&successor| self.is_open(successor));
            self.members[member as usize].witness = witness.copied().unwrap_or(member);
        }
        for &member in open {
            (self.members[member as usize].value, self.pending[member as usize]) = (value, None);
        }
        self.propagate(open);
    }

    /// Solves members that depend only on each other as a parity game, and propagates their values.
    fn play(&mut self, open: &[u32], priorities: &[u32], successors: &Edges) {
        // Until the game is solved, a member's witness is its vertex.
        open.iter()
            .zip(0..)
            .for_each(|(&member, vertex)| self.members[member as usize].witness = vertex);
        let (mut moves, mut vertices) = (Edges::new(), PagedVec::new());
        for &member in open {
            moves.push(
                successors
                    .of(member)
                    .iter()
                    .filter(|&&next| self.is_open(next))
                    .map(|&next| self.members[next as usize].witness),
            );
            vertices.push(Vertex::new(self.operators[member as usize].decisive_value()));
        }
        parity::solve(&mut vertices, priorities, &moves, usize::MAX);
        for (&member, vertex) in open.iter().zip(vertices.iter()) {
            let entry = &mut self.members[member as usize];
            (entry.value, entry.witness) =
                (vertex.value(), vertex.winning_move().map_or(member, |next| open[next as usize]));
            self.pending[member as usize] = None;
        }
        self.propagate(open);
    }

    fn propagate(&mut self, solved: &[u32]) {
        self.settled.extend(solved);
        while let Some(successor) = self.settled.pop() {
            let value = self.members[successor as usize].value;
            for &member in self.predecessors.of(successor) {
                let Some(pending) = &mut self.pending[member as usize] else { continue };
                *pending -= 1;
                if *pending == 0 || value == self.operators[member as usize].decisive_value() {
                    self.pending[member as usize] = None;
                    (self.members[member as usize].value, self.members[member as usize].witness) =
                        (value, successor);
                    self.settled.push(member);
                }
            }
        }
    }
}
