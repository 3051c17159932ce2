//! Tests of the `dsolve` command, as users run it.

mod bench;
mod check;
mod compare;
mod faults;
mod files;

mod limits;
mod manual;
mod networks;
mod recordings;
mod sandbox;
#[path = "../common/shapes.rs"]
mod shapes;
mod solve;
mod teaching;
mod transports;
