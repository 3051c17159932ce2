//! Threads stand in for the processes here; the command's own tests have real ones.

use std::io::Write;
use std::net::{Ipv4Addr, TcpStream};

use proptest::prelude::*;

use super::tcp::{Door, Invitation};
use super::*;
use crate::solver::Config;
use crate::testing::{Case, cases, seeded};

const SECRET: [u8; 32] = [7; 32];

/// Runs `work` for each rank. `meddle` gets the ports first, and its result lives as long as the run.
fn on_sockets<T: Send, K>(
    nodes: usize,
    meddle: impl FnOnce(&[u16]) -> K,
    work: impl Fn(NodeId, &mut Cluster<'_>) -> T + Sync,
) -> Vec<T> {
    let (doors, ports): (Vec<_>, Vec<_>) = (0..nodes).map(|_| Door::open().unwrap()).unzip();
    let _kept = meddle(&ports);
    std::thread::scope(|scope| {
        let start = |(door, rank): (Door, NodeId)| {
            let (invitation, work) =
                (Invitation { rank, secret: SECRET, ports: ports.clone() }, &work);
            scope.spawn(move || {
                work(
                    rank,
                    &mut Cluster::new(
                        Box::new(door.connect(&invitation).unwrap()),
                        &Monitor::default(),
                    ),
                )
            })
        };
        let threads: Vec<_> = doors.into_iter().zip(0..).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn solve(case: &Case, input: u8, cluster: &mut Cluster<'_>) -> Result<(), Error> {
    let (config, mut facts) = (Config::new(case, case.query, &case.options)?, Vec::new());
    let solution = cluster
        .run(case, config, &|hasher| hasher.write_u8(input), &mut |fact| facts.push(fact))?;
    assert_eq!(solution.value, case.sample.value(case.query.root));
    if cluster.is_coordinator() {
        case.check(solution.value, facts);
    }
    Ok(())
}

fn call(port: u16, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn runs_in_a_row_agree_with_the_oracle(cases in prop::collection::vec(cases(80, &[3]), 3)) {
        on_sockets(3, |_| (), |_, cluster| {
            cases.iter().for_each(|case| solve(case, 0, cluster).unwrap());
            cluster.close().unwrap();
        });
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn strangers_at_the_ports_do_no_harm(case in cases(40, &[3])) {
        let wrong_secret = [&[8; 32][..], &2u32.to_le_bytes()].concat();
        let impossible_rank = [&SECRET[..], &9u32.to_le_bytes()].concat();
        let meddle = |ports: &[u16]| {
            let noises = [&b""[..], b"GET / HTTP/1.1\r\n", &[0xFF; 500], &wrong_secret, &impossible_rank];
            ports.iter().flat_map(|&port| noises.map(|noise| call(port, noise))).collect::<Vec<_>>()
        };
        on_sockets(3, meddle, |_, cluster| solve(&case, 0, cluster).unwrap());
    }

    #[test]
    fn a_process_with_another_input_is_refused(case in cases(40, &[2])) {
        let endings = on_sockets(2, |_| (), |rank, cluster| solve(&case, rank as u8, cluster));
        prop_assert_eq!(endings[0].clone().unwrap_err().to_string(), "nodes 0 and 1 have read different inputs");
    }

    #[test]
    fn a_process_that_leaves_is_an_error(case in cases(40, &[2])) {
        let endings = on_sockets(2, |_| (), |rank, cluster| if rank == 0 { solve(&case, 0, cluster) } else { Ok(()) });
        prop_assert_eq!(&endings[0], &Err(Error::Lost(1)));
    }
}

#[test]
fn a_frame_that_is_too_long_is_refused_by_its_header() {
    let (door, port) = Door::open().unwrap();
    let _peer = call(port, &[&SECRET[..], &1u32.to_le_bytes(), &u32::MAX.to_le_bytes()].concat());
    let link = door.connect(&Invitation { rank: 0, secret: SECRET, ports: vec![port, 0] }).unwrap();
    let error = Cluster::new(Box::new(link), &Monitor::default()).close().unwrap_err();
    assert_eq!(error.to_string(), "node 1 sent a frame of 4294967295 bytes; the limit is 1048576");
}

/// Node 1 of three. Each poll brings the next of `arrivals`, and its own frames leave only at the last.
struct Scripted {
    arrivals: VecDeque<(NodeId, Notice)>,
    arrived: Option<NodeId>,
    frame: Vec<u8>,
}

impl Link for Scripted {
    fn rank(&self) -> NodeId {
        1
    }

    fn size(&self) -> u32 {
        3
    }

    fn has_room(&mut self, _: NodeId) -> bool {
        true
    }

    fn send(&mut self, _: NodeId, _: &mut dyn FnMut(&mut Vec<u8>)) {}

    fn poll(&mut self, _: Duration) -> Result<(), Error> {
        let (from, notice) = self.arrivals.pop_front().expect("the node waits for nothing more");
        self.frame.clear();
        wire::encode_notice(&notice, &mut self.frame);
        self.arrived = Some(from);
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<(NodeId, &[u8])>, Error> {
        Ok(self.arrived.take().map(|from| (from, &self.frame[..])))
    }

    fn is_flushed(&self) -> bool {
        self.arrivals.is_empty()
    }
}

#[test]
fn a_coordinator_that_has_finished_is_not_lost_to_a_worker_that_still_sends() {
    let (counters, monitor) = (crate::Counters::default(), Monitor::default());
    let goodbye = |verdict| Notice::Goodbye { verdict, counters };
    let arrivals =
        [(0, goodbye(Some(true))), (2, goodbye(None)), (0, Notice::Done), (2, Notice::Vote(true))];
    let link = Scripted { arrivals: arrivals.into(), arrived: None, frame: Vec::new() };
    monitor.reset(3);
    assert_eq!(Cluster::new(Box::new(link), &monitor).leave::<u32>(true, counters), Ok(()));
}
