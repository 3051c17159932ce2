//! Strongly connected components, without recursion.
//!
//! Invariant (Pearce's form of Tarjan's algorithm): `low[v]` is the least visit number known to be
//! reachable from `v` among unfinished vertices, or `DONE` once `v`'s component has been reported.

use foldhash::HashMap;

use crate::graph::Sign;
use crate::memory::PagedVec;
use crate::mix::mix;

const WALKS: u64 = 4;
const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

pub(crate) trait Edge {
    fn target(&self) -> u32;
}

impl Edge for u32 {
    #[inline(always)]
    fn target(&self) -> u32 {
        *self
    }
}

struct Frame {
    vertex: u32,
    number: u32,
    next_edge: u32,
}

/// Calls `visit` with each component that `starts` reach, after every component that it reaches.
/// The vertices are `0..count`.
pub(crate) fn for_each_component<'a, E: Edge + 'a>(
    count: u32,
    starts: impl Iterator<Item = u32>,
    successors: impl Fn(u32) -> &'a [E],
    mut visit: impl FnMut(&[u32]),
) {
    let mut low = PagedVec::<u32>::zeroed(count as usize);
    let mut path: Vec<Frame> = Vec::new();
    let mut unfinished: Vec<u32> = Vec::new();
    for start in starts {
        let mut entering = (low[start as usize] == UNSEEN).then_some(start);
        loop {
            if let Some(vertex) = entering.take() {
                unfinished.push(vertex);
                let number = unfinished.len() as u32;
                low[vertex as usize] = number;
                path.push(Frame { vertex, number, next_edge: 0 });
            }
            let Some(frame) = path.last_mut() else { break };
            let mut least = low[frame.vertex as usize];
            for successor in
                successors(frame.vertex)[frame.next_edge as usize..].iter().map(E::target)
            {
                // The edge is looked at again on return, which reads the successor's final `low`.
                if low[successor as usize] == UNSEEN {
                    entering = Some(successor);
                    break;
                }
                least = least.min(low[successor as usize]);
                frame.next_edge += 1;
            }
            low[frame.vertex as usize] = least;
            if entering.is_none() {
                if least == frame.number {
                    let first = frame.number as usize - 1;
                    visit(&unfinished[first..]);
                    unfinished.drain(first..).for_each(|member| low[member as usize] = DONE);
                }
                path.pop();
            }
        }
    }
}

/// A `mu` and a `nu` vertex of one component, if a few short random walks happen to show them.
pub(crate) fn mixed_cycle<'a>(
    count: u32,
    start: u32,
    successors: impl Fn(u32) -> &'a [u32],
    sign: impl Fn(u32) -> Sign,
) -> Option<(u32, u32)> {
    (0..WALKS).find_map(|walk| {
        let (mut vertex, mut first_visits, mut latest) = (start, HashMap::default(), [None; 2]);
        // A walk in a random graph meets itself after about the root of its size.
        for step in 0..8 * u64::from(count.isqrt()) {
            latest[sign(vertex) as usize] = Some((step, vertex));
            let first_visit = *first_visits.entry(vertex).or_insert(step);
            if let [Some((mu_step, mu)), Some((nu_step, nu))] = latest
                && first_visit < mu_step.min(nu_step)
            {
                return Some((mu, nu));
            }
            vertex = successors(vertex)
                [(mix(step, walk) as usize).checked_rem(successors(vertex).len())?];
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn agrees_with_the_transitive_closure(
            edges in prop::collection::vec(prop::collection::vec(0..9u32, 0..3), 9),
        ) {
            let mut reaches = [[false; 9]; 9];
            for (from, successors) in edges.iter().enumerate() {
                reaches[from][from] = true;
                successors.iter().for_each(|&to| reaches[from][to as usize] = true);
            }
            for via in 0..9 {
                for (from, to) in (0..81).map(|pair| (pair / 9, pair % 9)) {
                    reaches[from][to] |= reaches[from][via] && reaches[via][to];
                }
            }
            let (mut order, mut reported) = ([None; 9], 0);
            for_each_component(9, 0..9, |vertex| &edges[vertex as usize][..], |members| {
                members.iter().for_each(|&member| order[member as usize] = Some(reported));
                reported += 1;
            });
            for (from, to) in (0..81).map(|pair| (pair / 9, pair % 9)) {
                prop_assert_eq!(order[from] == order[to], reaches[from][to] && reaches[to][from]);
                prop_assert!(!reaches[from][to] || order[to].unwrap() <= order[from].unwrap());
            }
        }
    }
}
