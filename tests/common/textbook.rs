//! The textbook solver: a hash map with a fast hasher, and a `Vec` of predecessors for each
//! variable. It is the oracle of the tests and the baseline of the benchmarks.

use std::collections::VecDeque;

use dsolve::{BooleanGraph, Successors};
use foldhash::HashMap;

pub struct Vertex<V> {
    pub value: Option<bool>,
    decisive_value: bool,
    pending: usize,
    predecessors: Vec<V>,
}

/// Solves all that `root` reaches. A `block` has one sign, and depends on no greater one.
pub fn solve<G: BooleanGraph>(
    graph: &G,
    root: G::Variable,
    block: impl Fn(G::Variable) -> usize,
) -> HashMap<G::Variable, Vertex<G::Variable>> {
    let unexplored =
        || Vertex { value: None, decisive_value: false, pending: 0, predecessors: Vec::new() };
    let mut vertices = HashMap::from_iter([(root, unexplored())]);
    let (mut queue, mut successors, mut settled) =
        (VecDeque::from([root]), Successors::new(), Vec::new());
    while let Some(variable) = queue.pop_front() {
        successors.clear();
        let decisive_value = graph.successors(variable, &mut successors).decisive_value();
        let vertex = vertices.get_mut(&variable).unwrap();
        (vertex.decisive_value, vertex.pending) = (decisive_value, successors.len());
        if successors.is_empty() {
            vertex.value = Some(!decisive_value);
            settled.push(variable);
        }
        for &successor in successors.iter() {
            let discover = || {
                queue.push_back(successor);
                unexplored()
            };
            vertices.entry(successor).or_insert_with(discover).predecessors.push(variable);
        }
    }
    for closing in 0..=block(root) {
        while let Some(variable) = settled.pop() {
            let vertex = vertices.get_mut(&variable).unwrap();
            let value = vertex.value;
            for predecessor in std::mem::take(&mut vertex.predecessors) {
                let vertex = vertices.get_mut(&predecessor).unwrap();
                vertex.pending -= 1;
                if vertex.value.is_none()
                    && (vertex.pending == 0 || value == Some(vertex.decisive_value))
                {
                    vertex.value = value;
                    settled.push(predecessor);
                }
            }
        }
        for (&variable, vertex) in &mut vertices {
            if vertex.value.is_none() && block(variable) == closing {
                vertex.value = Some(graph.sign(variable).default_value());
                settled.push(variable);
            }
        }
    }
    vertices
}
