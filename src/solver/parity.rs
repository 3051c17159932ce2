//! Solves a parity game by tangle learning (van Dijk, 2018).
//!
//! A *tangle* is a strongly connected set with a strategy by which one player wins every cycle in
//! it, so that the other must take one of its *escapes*. A pass cuts the unsolved game into regions,
//! from the greatest priority down, each an attractor that takes in known tangles whole.
//!
//! Invariant: in a region, its player's strategy wins every play that stays there. So the bottom
//! components of a region that is closed towards lower ones are tangles, and one with no escape is
//! won. The lowest region is closed and its tangles are new, so every pass learns something.

use crate::edges::Edges;
use crate::memory::{PagedVec, prefetch};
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
    members: Vec<u32>,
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
    let mut unsolved: Vec<u64> = priorities
        .iter()
        .zip(0..)
        .map(|(&priority, vertex)| u64::from(!priority) << 32 | vertex)
        .collect();
    unsolved.sort_unstable();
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
        members: Vec::new(),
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
            false => {
                unsolved.iter().for_each(|&key| restart(&mut game.vertices[key as u32 as usize]))
            }
        }
        let dominions = game.decompose(&unsolved);
        // The vertices of the pass are free again.
        game.pass = game.last_region + 1;
        for player in [false, true] {
            game.members.clear();
            let members = dominions
                .iter()
                .filter(|dominion| dominion.player == player)
                .flat_map(|dominion| &dominion.members);
            members.for_each(|&(vertex, strategy)| {
                game.join(vertex, WON[usize::from(player)], strategy)
            });
            game.attract(player, WON[usize::from(player)]);
        }
        unsolved.retain(|&key| !game.is_solved(key as u32));
    }
    unsolved.is_empty()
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
    fn decompose(&mut self, mut unsolved: &[u64]) -> Vec<Tangle> {
        self.pass = self.last_region + 1;
        while let Some(top) = unsolved.iter().position(|&key| self.is_free(key as u32)) {
            let (player_of, region) = (|key: u64| key >> 32 & 1 == 1, self.next_region());
            let player = player_of(unsolved[top]);
            let length = unsolved[top..]
                .iter()
                .take_while(|&&key| player_of(key) == player || !self.is_free(key as u32))
                .count();
            self.members.clear();
            for &key in unsolved.split_off(..top + length).expect("they were counted") {
                if self.is_free(key as u32) {
                    self.join(key as u32, region, NO_MOVE);
                }
            }
            let heads = self.members.len();
            self.attract(player, region);
            if (0..heads).all(|head| self.stays(self.members[head], player, region)) {
                let dominions = self.learn(player, region);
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
        while let Some(&target) = self.members.get(done) {
            done += 1;
            self.prefetch_after(done);
            for &source in self.predecessors.of(target) {
                let vertex = &mut self.vertices[source as usize];
                let is_trapped = if region <= WON[1] {
                    vertex.unsolved_and_owner -= 2;
                    vertex.unsolved_and_owner < 2
                } else {
                    // A solved vertex has a stale count, which nothing reads.
                    vertex.exits = vertex.exits.wrapping_sub(1);
                    vertex.exits == 0
                };
                if free.contains(&vertex.region) & ((vertex.owner() == player) | is_trapped) {
                    (vertex.region, vertex.strategy) = (region, target);
                    self.members.push(source);
                }
            }
            if !self.tangles.is_empty() {
                self.attract_tangles(target, player, region);
            }
        }
    }

    /// Each of the next members is one more cache miss away from being needed.
    #[inline(always)]
    fn prefetch_after(&self, done: usize) {
        if let Some(&[soon, _, _, _, later, _, _, _, latest]) =
            self.members.get(done + 4..done + 13)
        {
            self.predecessors.prefetch_bounds(latest);
            prefetch(self.predecessors.of(later).as_ptr());
            self.predecessors
                .of(soon)
                .iter()
                .take(8)
                .for_each(|&source| prefetch(&self.vertices[source as usize]));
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

    /// Keeps the tangles of a closed region, and returns those with no escape.
    fn learn(&mut self, player: bool, region: u32) -> Vec<Tangle> {
        self.members
            .iter()
            .zip(0..)
            .for_each(|(&member, position)| self.positions[member as usize] = position);
        let mut moves = Edges::new();
        for &member in &self.members {
            let vertex = &self.vertices[member as usize];
            let targets = if vertex.owner() == player {
                std::slice::from_ref(&vertex.strategy)
            } else {
                self.successors.of(member)
            };
            moves.push(
                targets
                    .iter()
                    .filter(|&&next| self.is_in(next, region))
                    .map(|&next| self.positions[next as usize]),
            );
        }
        let (count, mut learned) = (self.members.len() as u32, Vec::new());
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
                    let members = component.iter().map(|&position| self.members[position as usize]);
                    let exits = members
                        .clone()
                        .filter(|&member| self.vertices[member as usize].owner() != player)
                        .flat_map(|member| self.successors.of(member));
                    let mut escapes: Vec<u32> = exits
                        .copied()
                        .filter(|&next| !self.is_solved(next) && !self.is_in(next, region))
                        .collect();
                    escapes.sort_unstable();
                    escapes.dedup();
                    learned.push(Tangle {
                        player,
                        members: members
                            .map(|member| (member, self.vertices[member as usize].strategy))
                            .collect(),
                        escapes,
                    });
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
