//! The solver beside the textbook one, and on the shapes that are hardest to share among threads.
//!
//! `DSOLVE_BENCH_VARIABLES` sets the size of the random system; the default is 16M.
//! `MIMALLOC_ALLOW_THP=2` puts the textbook solver on huge pages too, where it is fastest.

#[path = "../tests/common/shapes.rs"]
mod shapes;
#[path = "../tests/common/textbook.rs"]
mod textbook;

use std::time::Duration;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use dsolve::encode::{Explicit, RandomSystem, Scattered};
use dsolve::format::{Input, read_system};
use dsolve::{Counters, Options, Solver};

/// It more than doubles the textbook solver's speed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn keeping_dependencies(nodes: usize) -> Options {
    let mut options = Options::default();
    (options.nodes, options.keep_dependencies) = (nodes, true);
    options
}

fn scattered_keys(criterion: &mut Criterion) {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(false).unwrap();
    let variables = std::env::var("DSOLVE_BENCH_VARIABLES").unwrap_or_else(|_| "16M".to_owned());
    let system: RandomSystem = format!("variables={variables},length=10").parse().unwrap();
    let graph = Scattered(&system);
    let solve = |nodes| Solver::with_options(&graph, keeping_dependencies(nodes)).solve(0).unwrap();
    let mut group = criterion.benchmark_group("scattered");
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(solve(2).nodes.into_iter().sum::<Counters>().edges));
    for nodes in [1, 2, 16] {
        group.bench_function(BenchmarkId::new("threads", nodes), |bencher| {
            bencher.iter(|| solve(nodes))
        });
    }
    group.bench_function("textbook", |bencher| {
        bencher.iter_with_large_drop(|| textbook::solve(&graph, 0, |_| 0))
    });
}

fn hard_shapes(criterion: &mut Criterion) {
    for (name, text, size) in shapes::HARD_TO_SHARE {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for size in [size / 10, size] {
            let system = std::cell::LazyCell::new(|| {
                read_system(&Input::from_bytes(name, text(size))).unwrap()
            });
            group.throughput(Throughput::Elements(size.into()));
            for nodes in [1, 2, 16, 64] {
                group.bench_function(format!("{size}/threads/{nodes}"), |bencher| {
                    let graph = Explicit::new(&system).unwrap();
                    bencher.iter(|| Solver::new(&graph).nodes(nodes).solve(0).unwrap());
                });
            }
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = scattered_keys, hard_shapes
}
criterion_main!(benches);
