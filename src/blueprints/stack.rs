//! Treiber's lock-free stack, with as many reusable nodes as threads, and the atomic stack that it
//! should look like. Only calls and returns are visible, so it is linearizable exactly if its weak
//! traces are among those of the atomic one.
//!
//! A swap of the top succeeds if nobody has swapped since the thread's load, as a store-conditional
//! does. The bug is ABA: a swap only compares pointers, and so misses that a node has left and come back.

use super::{Add, Blueprint, Variant, joined};

const VALUES: [u8; 2] = [1, 2];
/// Any other pointer is a node.
const NIL: u8 = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thread {
    Idle,
    Pushing(u8),
    Allocated(u8),
    /// With its node, and the top that it has seen.
    Linking(u8, u8),
    Publishing(u8, u8),
    Pushed,
    Popping,
    Loaded(u8),
    /// With the top, and the node after it.
    Unlinking(u8, u8),
    Unlinked(u8),
    Popped(Option<u8>),
}

/// The steps that users see.
fn interface(own: u8, state: Thread, add: Add<'_, Thread>) {
    match state {
        Thread::Idle => {
            VALUES
                .into_iter()
                .for_each(|value| add(format!("push({own}, {value})"), Thread::Pushing(value)));
            add(format!("pop({own})"), Thread::Popping);
        }
        Thread::Pushed => add(format!("pushed({own})"), Thread::Idle),
        Thread::Popped(None) => add(format!("popped({own}, empty)"), Thread::Idle),
        Thread::Popped(Some(value)) => add(format!("popped({own}, {value})"), Thread::Idle),
        _ => {}
    }
}

fn algorithm(own: u8, nodes: u8, state: Thread, add: Add<'_, Thread>) {
    let mut swap = |old: u8, new: u8, done: Thread, again: Thread| {
        add(format!("swap({own}, n{old}, n{new})"), done);
        add(format!("miss({own}, n{old})"), again);
    };
    match state {
        Thread::Publishing(node, top) => swap(top, node, Thread::Pushed, Thread::Allocated(node)),
        Thread::Unlinking(top, next) => swap(top, next, Thread::Unlinked(top), Thread::Popping),
        Thread::Pushing(value) => (1..=nodes).for_each(|node| {
            add(format!("allocate({own}, n{node}, {value})"), Thread::Allocated(node))
        }),
        Thread::Allocated(node) => (NIL..=nodes)
            .for_each(|top| add(format!("load({own}, n{top})"), Thread::Linking(node, top))),
        Thread::Linking(node, top) => {
            add(format!("link({own}, n{node}, n{top})"), Thread::Publishing(node, top))
        }
        Thread::Popping => (NIL..=nodes).for_each(|top| {
            add(
                format!("load({own}, n{top})"),
                if top == NIL { Thread::Popped(None) } else { Thread::Loaded(top) },
            )
        }),
        Thread::Loaded(top) => (NIL..=nodes).for_each(|next| {
            add(format!("next({own}, n{top}, n{next})"), Thread::Unlinking(top, next))
        }),
        Thread::Unlinked(node) => VALUES.into_iter().for_each(|value| {
            add(format!("free({own}, n{node}, {value})"), Thread::Popped(Some(value)))
        }),
        _ => interface(own, state, add),
    }
}

pub(crate) fn stack(count: u8, variant: Variant) -> Blueprint {
    if variant == Variant::Service {
        return atomic_stack(count);
    }
    let mut blueprint = Blueprint::default();
    let threads = Vec::from_iter((1..=count).map(|own| {
        blueprint.part(format_args!("thread{own}"), Thread::Idle, |state, add| {
            algorithm(own, count, state, add)
        })
    }));
    let (pointers, accesses) = (
        || NIL..=count,
        || (1..=count).flat_map(|thread| (NIL..=count).map(move |pointer| (thread, pointer))),
    );
    let mut top = vec![blueprint.part("top", NIL, |top, add| {
        (1..=count).for_each(|thread| add(format!("load({thread}, n{top})"), top));
        for (thread, pointer) in accesses() {
            add(format!("swap({thread}, n{top}, n{pointer})"), pointer);
            if pointer != top || variant == Variant::Correct {
                add(format!("miss({thread}, n{pointer})"), top);
            }
        }
    })];
    for own in (1..=count).filter(|_| variant == Variant::Correct) {
        top.push(blueprint.part(format_args!("reservation{own}"), false, |is_valid, add| {
            for (thread, old) in accesses() {
                add(format!("load({thread}, n{old})"), is_valid || thread == own);
                pointers()
                    .filter(|_| thread != own || is_valid)
                    .for_each(|new| add(format!("swap({thread}, n{old}, n{new})"), false));
                if thread != own || !is_valid {
                    add(format!("miss({thread}, n{old})"), is_valid);
                }
            }
        }));
    }
    let mut memory = vec![joined(&top, "|[load, swap, miss]|")];
    for node in 1..=count {
        memory.push(blueprint.part(
            format_args!("node{node}"),
            (true, VALUES[0], NIL),
            |state @ (is_free, value, next), add| {
                for thread in 1..=count {
                    VALUES.into_iter().filter(|_| is_free).for_each(|new| {
                        add(format!("allocate({thread}, n{node}, {new})"), (false, new, next))
                    });
                    pointers().for_each(|new| {
                        add(format!("link({thread}, n{node}, n{new})"), (is_free, value, new))
                    });
                    add(format!("next({thread}, n{node}, n{next})"), state);
                    add(format!("free({thread}, n{node}, {value})"), (true, value, next));
                }
            },
        ));
    }
    let gates = "load, swap, miss, allocate, link, next, free";
    blueprint.program(&threads, gates, &memory, gates)
}

/// Each operation takes effect in one step, between its call and its return.
fn atomic_stack(count: u8) -> Blueprint {
    let mut blueprint = Blueprint::default();
    let threads = Vec::from_iter((1..=count).map(|own| {
        blueprint.part(format_args!("thread{own}"), Thread::Idle, |state, add| match state {
            Thread::Pushing(value) => add(format!("insert({value})"), Thread::Pushed),
            Thread::Popping => {
                VALUES
                    .into_iter()
                    .for_each(|value| add(format!("remove({value})"), Thread::Popped(Some(value))));
                add("remove(empty)".to_owned(), Thread::Popped(None));
            }
            _ => interface(own, state, add),
        })
    }));
    // A bit for each value, under a leading 1.
    let stack = blueprint.part("stack", 1u32, |bits, add| {
        (0..2)
            .filter(|_| bits >> count == 0)
            .for_each(|bit| add(format!("insert({})", VALUES[bit as usize]), 2 * bits + bit));
        match bits {
            1 => add("remove(empty)".to_owned(), bits),
            _ => add(format!("remove({})", VALUES[bits as usize % 2]), bits / 2),
        }
    });
    blueprint.program(&threads, "insert, remove", &[stack], "insert, remove")
}
