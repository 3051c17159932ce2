//! Tests of the `dsolve` command, as users run it.

mod files;
mod limits;
mod sandbox;
#[path = "../common/shapes.rs"]
mod shapes;
mod solve;
