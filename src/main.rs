//! The `dsolve` command.

#[global_allocator]
static ALLOCATOR: dsolve::cli::Allocator = dsolve::cli::Allocator;

fn main() -> ! {
    dsolve::cli::main()
}
