//! Threads, numbered from 1, that share locks, semaphores and variables. A broken assertion is the
//! action `violation`.

use std::ops::RangeInclusive;

use super::{Blueprint, joined};

type Transitions = Vec<(usize, String, usize)>;

const BUFFER_PLACES: usize = 2;

/// These steps one after the other, from state 0.
fn sequence(labels: impl IntoIterator<Item = String>) -> Transitions {
    labels.into_iter().enumerate().map(|(state, label)| (state, label, state + 1)).collect()
}

/// The same, for ever.
fn cycle(labels: impl IntoIterator<Item = String>) -> Transitions {
    let mut transitions = sequence(labels);
    transitions.last_mut().expect("a cycle has a step").2 = 0;
    transitions
}

fn each_thread(threads: usize) -> RangeInclusive<usize> {
    1..=threads
}

impl Blueprint {
    /// A count up to `most`, which a thread takes from or adds to with the two gates.
    fn semaphore(
        &mut self,
        name: &str,
        [take, give]: [&str; 2],
        (initial, most): (usize, usize),
        threads: usize,
    ) -> String {
        self.part(name, initial, |count, add| {
            for thread in each_thread(threads) {
                count
                    .checked_sub(1)
                    .into_iter()
                    .for_each(|less| add(format!("{take}({thread}, {name})"), less));
                (count..most)
                    .take(1)
                    .for_each(|_| add(format!("{give}({thread}, {name})"), count + 1));
            }
        })
    }

    fn mutex(&mut self, name: &str, threads: usize) -> String {
        self.semaphore(name, ["lock", "unlock"], (1, 1), threads)
    }
}

/// Each takes two forks, the left one first. Without the bug, the last takes the right one first.
pub(crate) fn philosophers(count: usize, has_bug: bool) -> Blueprint {
    let (mut blueprint, mut threads, mut forks) = (Blueprint::default(), Vec::new(), Vec::new());
    for own in each_thread(count) {
        let [first, second] =
            if own == count && !has_bug { [1, own] } else { [own, own % count + 1] };
        let step = |gate: &str, fork: usize| format!("{gate}({own}, f{fork})");
        let steps = [
            step("take", first),
            step("take", second),
            format!("eat({own})"),
            step("drop", first),
            step("drop", second),
        ];
        threads.push(blueprint.listed(format_args!("philosopher{own}"), &cycle(steps)));
        let users = [own, (own + count - 2) % count + 1];
        let uses = users.map(|user| {
            [(0, format!("take({user}, f{own})"), 1), (1, format!("drop({user}, f{own})"), 0)]
        });
        forks.push(blueprint.listed(format_args!("fork{own}"), uses.as_flattened()));
    }
    blueprint.program(&threads, "take, drop", &forks, "")
}

/// Each locks `a` and then `b`; with the bug, the last does the reverse. One that `backs_off` lets
/// go of the first when it finds the second busy, and then locking is internal.
pub(crate) fn mutexes(count: usize, has_bug: bool, backs_off: bool) -> Blueprint {
    let mut blueprint = Blueprint::default();
    let threads = Vec::from_iter(each_thread(count).map(|own| {
        let [first, second] = if own == count && has_bug { ["b", "a"] } else { ["a", "b"] };
        let step = |gate: &str, mutex: &str| format!("{gate}({own}, {mutex})");
        let mut steps = cycle([
            step("lock", first),
            step("lock", second),
            format!("work({own})"),
            step("unlock", second),
            step("unlock", first),
        ]);
        steps.extend(backs_off.then(|| (1, step("busy", second), 4)));
        blueprint.listed(format_args!("thread{own}"), &steps)
    }));
    let mutexes = ["a", "b"].map(|name| {
        let uses = each_thread(count).flat_map(|user| {
            [(0, "lock", 1), (1, "unlock", 0), (1, "busy", 1)]
                .map(|(source, gate, target)| (source, format!("{gate}({user}, {name})"), target))
        });
        blueprint.listed(
            format_args!("mutex_{name}"),
            &Vec::from_iter(uses.filter(|(source, _, target)| backs_off || source != target)),
        )
    });
    let gates = if backs_off { "lock, unlock, busy" } else { "lock, unlock" };
    blueprint.program(&threads, gates, &mutexes, if backs_off { gates } else { "" })
}

/// Odd threads read and even ones write; they wait on one condition variable until the room is clear.
/// The bug: a thread that wakes does not look again, as with `if` for `while`.
pub(crate) fn readers_and_writers(count: usize, has_bug: bool) -> Blueprint {
    let (mut blueprint, mut threads, mut sleepers) = (Blueprint::default(), Vec::new(), Vec::new());
    for own in each_thread(count) {
        let (role, job) = if own % 2 == 1 { ("reader", "read") } else { ("writer", "write") };
        let (step, [lock, unlock]) = (
            |gate: &str| format!("{gate}({own})"),
            ["lock", "unlock"].map(|gate| format!("{gate}({own}, monitor)")),
        );
        let mut steps = cycle([
            lock.clone(),
            step("clear"),
            step("enter"),
            unlock.clone(),
            step(job),
            lock.clone(),
            step("leave"),
            "broadcast".to_owned(),
            unlock.clone(),
        ]);
        steps.extend([
            (1, step("occupied"), 9),
            (9, step("wait"), 10),
            (10, unlock, 11),
            (11, step("wake"), 12),
            (12, lock, if has_bug { 2 } else { 1 }),
        ]);
        threads.push(blueprint.listed(format_args!("{role}{own}"), &steps));
        let mut sleep = cycle([step("wait"), "broadcast".to_owned(), step("wake")]);
        sleep.extend([0, 2].map(|state| (state, "broadcast".to_owned(), state)));
        sleepers.push(blueprint.listed(format_args!("condition{own}"), &sleep));
    }
    // The readers and the writers that are inside.
    let room = blueprint.part("room", [0, 0], |inside @ [readers, writers]: [usize; 2], add| {
        if writers > 0 && readers + writers > 1 {
            return add("violation".to_owned(), inside);
        }
        for own in each_thread(count) {
            let (role, is_clear) = (1 - own % 2, writers == 0 && (own % 2 == 1 || readers == 0));
            let with = |number| if role == 0 { [number, writers] } else { [readers, number] };
            add(format!("{}({own})", if is_clear { "clear" } else { "occupied" }), inside);
            (inside[role]..count)
                .take(1)
                .for_each(|number| add(format!("enter({own})"), with(number + 1)));
            inside[role]
                .checked_sub(1)
                .into_iter()
                .for_each(|number| add(format!("leave({own})"), with(number)));
        }
    });
    let objects = [blueprint.mutex("monitor", count), room, joined(&sleepers, "|[broadcast]|")];
    blueprint.program(
        &threads,
        "lock, unlock, clear, occupied, enter, leave, wait, wake, broadcast",
        &objects,
        "",
    )
}

/// Odd threads produce and even ones consume. The bug: a producer takes the mutex before it waits for a free place.
pub(crate) fn producers_and_consumers(count: usize, has_bug: bool) -> Blueprint {
    let mut blueprint = Blueprint::default();
    let threads = Vec::from_iter(each_thread(count).map(|own| {
        let (role, job, [awaited, signalled]) = if own % 2 == 1 {
            ("producer", "produce", ["free", "full"])
        } else {
            ("consumer", "consume", ["full", "free"])
        };
        let step = |gate: &str, semaphore: &str| format!("{gate}({own}, {semaphore})");
        let mut steps = [
            step("down", awaited),
            step("down", "mutex"),
            format!("{job}({own})"),
            step("up", "mutex"),
            step("up", signalled),
        ];
        steps.swap(0, usize::from(has_bug && own % 2 == 1));
        blueprint.listed(format_args!("{role}{own}"), &cycle(steps))
    }));
    let semaphores =
        [("free", (BUFFER_PLACES, BUFFER_PLACES)), ("full", (0, BUFFER_PLACES)), ("mutex", (1, 1))];
    let semaphores =
        semaphores.map(|(name, counts)| blueprint.semaphore(name, ["down", "up"], counts, count));
    blueprint.program(&threads, "down, up", &semaphores, "")
}

/// Each thread loads the counter and stores one more. The bug: it does so without the lock, and the
/// counter's assertion, that a store adds one to the present value, fails.
pub(crate) fn counter(count: usize, has_bug: bool) -> Blueprint {
    let mut blueprint = Blueprint::default();
    let threads = Vec::from_iter(each_thread(count).map(|own| {
        let (ready, stored) = if has_bug { (0, 2) } else { (1, 2) };
        let mut steps = if has_bug {
            Vec::new()
        } else {
            vec![(0, format!("lock({own}, guard)"), 1), (2, format!("unlock({own}, guard)"), 3)]
        };
        steps.extend((0..count).flat_map(|value| {
            [
                (ready, format!("load({own}, {value})"), 4 + value),
                (4 + value, format!("store({own}, {})", value + 1), stored),
            ]
        }));
        blueprint.listed(format_args!("thread{own}"), &steps)
    }));
    let variable = blueprint.part("counter", Some(0), |state, add| match state {
        None => add("violation".to_owned(), None),
        Some(value) => each_thread(count).for_each(|thread| {
            add(format!("load({thread}, {value})"), state);
            (1..=count).for_each(|new| {
                add(format!("store({thread}, {new})"), (new == value + 1).then_some(new))
            });
        }),
    });
    if has_bug {
        return blueprint.program(&threads, "load, store", &[variable], "");
    }
    let objects = [variable, blueprint.mutex("guard", count)];
    blueprint.program(&threads, "load, store, lock, unlock", &objects, "")
}
