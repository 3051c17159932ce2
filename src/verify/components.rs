//! Strongly connected components by Gabow's path-based method: on purpose neither the solver's
//! code nor its algorithm, so that one mistake cannot be in both.
//!
//! Invariant: `stack` holds the vertices whose component is not complete, and `boundaries` the
//! positions in it where the stretches begin that are known to lie on a cycle together.

const UNSEEN: u32 = u32::MAX;
const COMPLETE: u32 = u32::MAX - 1;

pub(super) struct Components {
    /// By vertex: its position in `stack`, or one of the two constants.
    positions: Vec<u32>,
    stack: Vec<u32>,
    boundaries: Vec<u32>,
    /// Each vertex of the current path, and how many of its edges have been followed.
    path: Vec<(u32, u32)>,
}

impl Components {
    pub fn new(vertices: u32) -> Components {
        Components {
            positions: vec![UNSEEN; vertices as usize],
            stack: Vec::new(),
            boundaries: Vec::new(),
            path: Vec::new(),
        }
    }

    /// A search that sees only the vertices that are reopened.
    pub fn all_complete(vertices: u32) -> Components {
        Components { positions: vec![COMPLETE; vertices as usize], ..Components::new(0) }
    }

    pub fn reopen(&mut self, vertices: &[u32]) {
        vertices.iter().for_each(|&vertex| self.positions[vertex as usize] = UNSEEN);
    }

    /// Visits each new component that `start` reaches, after those that it reaches itself.
    pub fn search<'a, E>(
        &mut self,
        start: u32,
        successors: impl Fn(u32) -> &'a [u32],
        mut visit: impl FnMut(&[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.arrive(start);
        while let Some((vertex, followed)) = self.path.last_mut() {
            if let Some(&next) = successors(*vertex).get(*followed as usize) {
                *followed += 1;
                self.arrive(next);
                continue;
            }
            let position = self.positions[*vertex as usize];
            self.path.pop();
            if self.boundaries.pop_if(|boundary| *boundary == position).is_some() {
                visit(&self.stack[position as usize..])?;
                self.stack
                    .drain(position as usize..)
                    .for_each(|member| self.positions[member as usize] = COMPLETE);
            }
        }
        Ok(())
    }

    fn arrive(&mut self, vertex: u32) {
        match self.positions[vertex as usize] {
            UNSEEN => {
                self.positions[vertex as usize] = self.stack.len() as u32;
                self.boundaries.push(self.stack.len() as u32);
                self.stack.push(vertex);
                self.path.push((vertex, 0));
            }
            COMPLETE => {}
            position => while self.boundaries.pop_if(|boundary| *boundary > position).is_some() {},
        }
    }
}
