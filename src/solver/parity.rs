//! Solves a parity game by tangle learning (van Dijk, 2018).
//!
//! A *tangle* is a strongly connected set with a strategy by which one player wins every cycle in
//! it, so that the other must take one of its *escapes*. A pass cuts the unsolved game into regions,
//! from the greatest priority down, each an attractor that takes in known tangles whole.
//!
//! Invariant: in a region, its player's strategy wins every play that stays there. So the bottom
//! components of a region that is closed towards lower ones are tangles, and one with no escape is
//! won. The lowest region is closed and its tangles are new, so every pass learns something.

use std::hint::select_unpredictable;

use crate::edges::Edges;
use crate::memory::{BURST, PagedVec, prefetch};
use crate::scc::for_each_component;

/// The regions of solved vertices, by value. Regions of a pass are numbered above them.
const WON: [u32; 2] = [0, 1];
const NO_MOVE: u32 = u32::MAX;

/// A player is the value that it wants.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Vertex {
    /// The region that it was last put in.
    region: u32,
    /// Its moves to vertices that no attractor of this pass has gone back from.
    exits: u32,
    /// Its moves to vertices that no winning attractor has gone back from, and under them its owner.
    unsolved_and_owner: u32,
    strategy: u32,
}

const _: () = assert!(size_of::<Vertex>() == 16);

impl Vertex {
    pub fn new(owner: bool) -> Vertex {
        Vertex { region: WON[1] + 1, exits: 0, unsolved_and_owner: owner.into(), strategy: NO_MOVE }
    }

    #[inline(always)]
    fn owner(&self) -> bool {
        self.unsolved_and_owner & 1 == 1
    }

    pub fn value(&self) -> bool {
        self.region == WON[1]
    }

    /// The winning move, if the owner wins.
    pub fn winning_move(&self) -> Option<u32> {
        (self.value() == self.owner()).then_some(self.strategy)
    }
}

struct Tangle {
    player: bool,
    /// Each vertex with its move.
    members: Vec<(u32, u32)>,
    escapes: Vec<u32>,
}

struct Game<'a> {
    vertices: &'a mut [Vertex],
    successors: &'a Edges,
    predecessors: Edges,
    tangles: Vec<Tangle>,
    /// By vertex, the tangles that escape to it.
    escaping: foldhash::HashMap<u32, Vec<u32>>,
    /// Regions from this number on belong to the current pass.
    pass: u32,
    last_region: u32,
    /// The region in hand.
    members: PagedVec<u32>,
    /// The moves to a burst of members, each as its source and its target.
    moves: Vec<[u32; 2]>,
    /// One more than a vertex's place among those that `learn` has reached.
    positions: PagedVec<u32>,
}

/// Every vertex must have a successor. An even priority is good for `true`. This gives up,
/// with false, when its passes have gone over the game `patience` times.
pub(super) fn solve(
    vertices: &mut [Vertex],
    priorities: &[u32],
    successors: &Edges,
    patience: usize,
) -> bool {
    let count = vertices.len();
    let mut unsolved = by_priority(priorities);
    vertices
        .iter_mut()
        .zip(0..)
        .for_each(|(vertex, own)| vertex.unsolved_and_owner += 2 * successors.of(own).len() as u32);
    let (predecessors, positions) = (successors.reversed(), PagedVec::zeroed(count));
    let mut game = Game {
        vertices,
        successors,
        predecessors,
        tangles: Vec::new(),
        escaping: Default::default(),
        pass: 0,
        last_region: WON[1] + 1,
        members: PagedVec::new(),
        moves: Vec::new(),
        positions,
    };
    let mut budget = patience.saturating_mul(count);
    while !unsolved.is_empty()
        && let Some(left) = budget.checked_sub(unsolved.len())
    {
        budget = left;
        let restart = |vertex: &mut Vertex| vertex.exits = vertex.unsolved_and_owner / 2;
        match unsolved.len() > count / 8 {
            true => game.vertices.iter_mut().for_each(restart),
            false => unsolved.iter().for_each(|&key| restart(&mut game.vertices[key as usize / 2])),
        }
        let dominions = game.decompose(&unsolved);
        // The vertices of the pass are free again.
        game.pass = game.last_region + 1;
        for player in [false, true] {
            game.members.truncate(0);
            let members = dominions
                .iter()
                .filter(|dominion| dominion.player == player)
                .flat_map(|dominion| &dominion.members);
            members.for_each(|&(vertex, strategy)| {
                game.join(vertex, WON[usize::from(player)], strategy)
            });
            game.attract(player, WON[usize::from(player)]);
        }
        let mut kept = 0;
        for position in 0..unsolved.len() {
            unsolved[kept] = unsolved[position];
            kept += usize::from(!game.is_solved(unsolved[position] / 2));
        }
        unsolved.truncate(kept);
    }
    unsolved.is_empty()
}

/// The vertices from the greatest priority down, by radix sort. Each is doubled, and odd if its
/// priority is good for `true`.
fn by_priority(priorities: &[u32]) -> PagedVec<u32> {
    let greatest = priorities.iter().copied().max().unwrap_or(0);
    let (bits, mut keys) = (priorities.len().clamp(16, 2048).ilog2(), PagedVec::new());
    keys.extend(priorities.iter().enumerate().map(|(vertex, own)| 2 * vertex as u32 + (!own & 1)));
    for shift in (0..u32::BITS - greatest.leading_zeros()).step_by(bits as usize) {
        let digit =
            |key: u32| (greatest - priorities[key as usize / 2]) >> shift & ((1 << bits) - 1);
        keys = Edges::sort(1 << bits, || keys.iter().map(|&key| (digit(key), key))).into_targets();
    }
    keys
}

impl Game<'_> {
    #[inline(always)]
    fn is_solved(&self, vertex: u32) -> bool {
        self.vertices[vertex as usize].region <= WON[1]
    }

    #[inline(always)]
    fn is_free(&self, vertex: u32) -> bool {
        (WON[1] + 1..self.pass).contains(&self.vertices[vertex as usize].region)
    }

    #[inline(always)]
    fn is_in(&self, vertex: u32, region: u32) -> bool {
        self.vertices[vertex as usize].region == region
    }

    #[inline(always)]
    fn is_escape(&self, vertex: u32, region: u32) -> bool {
        !self.is_solved(vertex) & !self.is_in(vertex, region)
    }

    #[inline(always)]
    fn join(&mut self, vertex: u32, region: u32, strategy: u32) {
        (self.vertices[vertex as usize].region, self.vertices[vertex as usize].strategy) =
            (region, strategy);
        self.members.push(vertex);
    }

    fn next_region(&mut self) -> u32 {
        self.last_region = self
            .last_region
            .checked_add(1)
            .expect("no game that can be solved needs four billion regions");
        self.last_region
    }

    /// One pass, up to the first region that has tangles with no escape, which it returns.
    fn decompose(&mut self, mut unsolved: &[u32]) -> Vec<Tangle> {
        self.pass = self.last_region + 1;
        while let Some(top) = unsolved.iter().position(|&key| self.is_free(key / 2)) {
            let (player_of, region) = (|key: u32| key & 1 == 1, self.next_region());
            let player = player_of(unsolved[top]);
            let length = unsolved[top..]
                .iter()
                .take_while(|&&key| player_of(key) == player || !self.is_free(key / 2))
                .count();
            self.members.truncate(0);
            for &key in unsolved.split_off(..top + length).expect("they were counted") {
                if self.is_free(key / 2) {
                    self.join(key / 2, region, NO_MOVE);
                }
            }
            let heads = self.members.len();
            self.attract(player, region);
            if (0..heads).all(|head| self.stays(self.members[head], player, region)) {
                let dominions = self.learn(player, region, heads);
                if !dominions.is_empty() {
                    return dominions;
                }
            }
        }
        Vec::new()
    }

    /// Whether `player` can keep the play from falling out of the region at one of its heads.
    fn stays(&mut self, head: u32, player: bool, region: u32) -> bool {
        let mut successors = self.successors.of(head).iter().copied();
        if self.vertices[head as usize].owner() != player {
            return !successors.any(|next| self.is_free(next));
        }
        successors
            .find(|&next| self.is_in(next, region))
            .map(|next| self.vertices[head as usize].strategy = next)
            .is_some()
    }

    /// Adds to `members` all from where `player` can force the play to them.
    fn attract(&mut self, player: bool, region: u32) {
        let (mut done, free) = (0, WON[1] + 1..self.pass);
        while done < self.members.len() {
            let burst = done..self.members.len().min(done + BURST);
            let Game { vertices, predecessors, members, moves, .. } = self;
            predecessors.prefetch(members[burst.clone()].iter().copied());
            moves.clear();
            for &target in &members[burst.clone()] {
                moves.extend(predecessors.of(target).iter().map(|&source| {
                    prefetch(vertices.as_ptr().wrapping_add(source as usize));
                    [source, target]
                }));
            }
            let mut joining = members.appender(moves.len());
            for &[source, target] in &*moves {
                let vertex = &mut vertices[source as usize];
                let is_trapped = if region <= WON[1] {
                    vertex.unsolved_and_owner -= 2;
                    vertex.unsolved_and_owner < 2
                } else {
                    // A solved vertex has a stale count, which nothing reads.
                    vertex.exits = vertex.exits.wrapping_sub(1);
                    vertex.exits == 0
                };
                let joins =
                    free.contains(&vertex.region) & ((vertex.owner() == player) | is_trapped);
                vertex.region = select_unpredictable(joins, region, vertex.region);
                vertex.strategy = select_unpredictable(joins, target, vertex.strategy);
                joining.push_if(joins, source);
            }
            drop(joining);
            done = burst.end;
            if !self.tangles.is_empty() {
                burst.for_each(|member| self.attract_tangles(self.members[member], player, region));
            }
        }
    }

    fn attract_tangles(&mut self, escape: u32, player: bool, region: u32) {
        let mut joining = Vec::new();
        for tangle in self
            .escaping
            .get(&escape)
            .into_iter()
            .flatten()
            .map(|&tangle| &self.tangles[tangle as usize])
        {
            let is_whole = || {
                tangle
                    .members
                    .iter()
                    .all(|&(member, _)| self.is_free(member) || self.is_in(member, region))
            };
            if tangle.player == player
                && !tangle.escapes.iter().any(|&escape| self.is_free(escape))
                && is_whole()
            {
                joining.extend(tangle.members.iter().copied());
            }
        }
        for (member, strategy) in joining {
            if self.is_free(member) {
                self.join(member, region, strategy);
            }
        }
    }

    /// The moves that the opponent has, or that `player` takes, at a member of a region.
    fn choices(&self, member: u32, player: bool) -> &[u32] {
        let vertex = &self.vertices[member as usize];
        match vertex.owner() == player {
            true => std::slice::from_ref(&vertex.strategy),
            false => self.successors.of(member),
        }
    }

    /// The moves by which the opponent can leave a region from `members`.
    fn escapes(&self, members: &[u32], player: bool, region: u32) -> impl Iterator<Item = u32> {
        let choices = members.iter().flat_map(move |&member| self.choices(member, player));
        choices.copied().filter(move |&next| self.is_escape(next, region))
    }

    fn tangle(&self, members: &[u32], player: bool, escapes: Vec<u32>) -> Tangle {
        let with_move = |&member: &u32| (member, self.vertices[member as usize].strategy);
        Tangle { player, members: members.iter().map(with_move).collect(), escapes }
    }

    /// Keeps the tangles of a closed region, and returns those with no escape. Each has one of
    /// the first `heads` members, since any other has a way to an earlier one.
    fn learn(&mut self, player: bool, region: u32, heads: usize) -> Vec<Tangle> {
        let mut reached = self.members[..heads].to_vec();
        let (mut positions, mut moves) = (std::mem::take(&mut self.positions), Edges::new());
        reached.iter().zip(1..).for_each(|(&head, place)| positions[head as usize] = place);
        let mut has_escape = false;
        while let Some(&member) = reached.get(moves.vertices() as usize) {
            let inside = self.choices(member, player).iter().filter(|&&next| {
                has_escape |= self.is_escape(next, region);
                self.is_in(next, region)
            });
            moves.push(inside.map(|&next| {
                if positions[next as usize] == 0 {
                    reached.push(next);
                    positions[next as usize] = reached.len() as u32;
                }
                positions[next as usize] - 1
            }));
        }
        reached.iter().for_each(|&member| positions[member as usize] = 0);
        self.positions = positions;
        // Then all of it is won, however many tangles it has.
        if !has_escape {
            return vec![self.tangle(&reached, player, Vec::new())];
        }
        let (count, mut learned) = (reached.len() as u32, Vec::new());
        let mut is_done = vec![false; count as usize];
        for_each_component(
            count,
            0..count,
            |position| moves.of(position),
            |component| {
                if component
                    .iter()
                    .flat_map(|&position| moves.of(position))
                    .all(|&next| !is_done[next as usize])
                {
                    let members = Vec::from_iter(
                        component.iter().map(|&position| reached[position as usize]),
                    );
                    let mut escapes = Vec::from_iter(self.escapes(&members, player, region));
                    escapes.sort_unstable();
                    escapes.dedup();
                    learned.push(self.tangle(&members, player, escapes));
                }
                component.iter().for_each(|&position| is_done[position as usize] = true);
            },
        );
        let (dominions, tangles): (_, Vec<Tangle>) =
            learned.into_iter().partition(|tangle| tangle.escapes.is_empty());
        for tangle in tangles {
            tangle.escapes.iter().for_each(|&escape| {
                self.escaping.entry(escape).or_default().push(self.tangles.len() as u32)
            });
            self.tangles.push(tangle);
        }
        dominions
    }
}
