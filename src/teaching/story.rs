//! A run in words, with a picture of the world after each step.

use std::fmt;

use serde::Serialize;

use super::station::{Content, Letter};
use super::world::{Effects, Machine, Move, World};
use super::{Detector, Lesson, Schedule, ScheduleError, Violation};
use crate::graph::Operator;
use crate::partition::Deal;
use crate::solver::{Command, Kind, Message, Progress, WaveEnd};

#[derive(Serialize)]
pub(crate) struct Story {
    pub variables: Vec<Variable>,
    pub messages: Vec<Flight>,
    /// The start, and then one for each step.
    pub frames: Vec<Frame>,
    pub schedule: String,
    #[serde(skip)]
    pub violation: Option<Violation>,
}

#[derive(Serialize)]
pub(crate) struct Variable {
    name: String,
    equation: String,
    /// Its sign and operator, or its constant.
    kind: String,
    owner: u32,
    is_root: bool,
    successors: Vec<u32>,
}

#[derive(Serialize)]
pub(crate) struct Flight {
    from: usize,
    to: usize,
    text: String,
    is_work: bool,
    sent: usize,
    received: Option<usize>,
    /// Whether it was in flight when termination was announced.
    is_missed: bool,
}

#[derive(Serialize)]
pub(crate) struct Frame {
    node: Option<usize>,
    lines: Vec<String>,
    /// Whether an announcement here was true.
    claim: Option<bool>,
    is_wrong: bool,
    /// By variable: absent, waiting, open, true or false.
    values: Vec<&'static str>,
    nodes: Vec<NodeView>,
}

#[derive(Clone, Default, Serialize)]
struct NodeView {
    is_busy: bool,
    sent: usize,
    received: usize,
    queue: Vec<String>,
}

struct Teller<'a, D: Detector> {
    machine: Machine<'a, D>,
    deal: Deal,
    world: World,
    /// For each letter of `world.in_flight`, its place among the story's messages.
    flights: Vec<usize>,
    story: Story,
}

impl Story {
    pub fn tell<D: Detector>(
        lesson: &Lesson<'_>,
        schedule: &Schedule,
    ) -> Result<Story, ScheduleError> {
        let mut machine = Machine::<D>::new(lesson);
        let story = Story {
            variables: variables(lesson),
            messages: Vec::new(),
            frames: Vec::new(),
            schedule: schedule.to_string(),
            violation: None,
        };
        let deal = lesson.config.dense.expect("a small stored system has arrays").0;
        let mut teller =
            Teller { world: machine.start(), machine, deal, flights: Vec::new(), story };
        teller.introduce();
        for (&step, number) in schedule.0.iter().zip(1..) {
            let chosen = teller
                .machine
                .find_move(&teller.world, step)
                .map_err(|cause| ScheduleError { number, step: step.to_string(), cause })?;
            teller.take(chosen);
        }
        let mut moves = Vec::new();
        teller.machine.moves(&teller.world, &mut moves);
        if moves.is_empty() && teller.machine.outcome(&teller.world).is_none() {
            teller.story.violation.get_or_insert(Violation::Deadlock);
            teller
                .story
                .frames
                .last_mut()
                .expect("there is a start")
                .lines
                .push("DEADLOCK: nothing can move, and there is no verdict.".to_owned());
        }
        Ok(teller.story)
    }

    /// One frame, with the nodes and what is in flight.
    pub fn write_frame(&self, number: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let frame = &self.frames[number];
        for (position, line) in frame.lines.iter().enumerate() {
            writeln!(
                out,
                "{:>4} {line}",
                if position == 0 && number > 0 { format!("{number}.") } else { String::new() }
            )?;
        }
        let node = |(id, node): (usize, &NodeView)| {
            let queue = if node.queue.is_empty() {
                String::new()
            } else {
                format!(", queue {}", node.queue.join(" "))
            };
            format!("node {id} {}{queue}", if node.is_busy { "busy" } else { "idle" })
        };
        writeln!(
            out,
            "       [{}]",
            frame.nodes.iter().enumerate().map(node).collect::<Vec<_>>().join(" | ")
        )?;
        let in_flight = self.messages.iter().filter(|flight| {
            flight.sent <= number && flight.received.is_none_or(|received| received > number)
        });
        let in_flight: Vec<String> = in_flight
            .map(|flight| format!("{} {}>{}", flight.text, flight.from, flight.to))
            .collect();
        writeln!(
            out,
            "       [in flight: {}]",
            if in_flight.is_empty() { "nothing".to_owned() } else { in_flight.join(", ") }
        )
    }

    /// The equations, each with its owner and its state in a frame.
    pub fn write_system(&self, number: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        let width =
            self.variables.iter().map(|variable| variable.equation.len()).max().unwrap_or(0);
        let mut rows = self.variables.iter().zip(&self.frames[number].values);
        rows.try_for_each(|(variable, value)| {
            writeln!(
                out,
                "     {:width$}   on node {}   {value}",
                variable.equation, variable.owner
            )
        })
    }
}

impl fmt::Display for Story {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_system(0, formatter)?;
        (0..self.frames.len()).try_for_each(|number| {
            writeln!(formatter).and_then(|()| self.write_frame(number, formatter))
        })
    }
}

fn variables(lesson: &Lesson<'_>) -> Vec<Variable> {
    let system = lesson.system;
    let describe = |variable| {
        let (name, sign, successors) =
            (system.label(variable), system.sign(variable), system.successors(variable).to_vec());
        let (word, constant) = if system.operator(variable) == Operator::And {
            ("and", "true")
        } else {
            ("or", "false")
        };
        let operands: Vec<String> =
            successors.iter().map(|&successor| system.label(successor)).collect();
        let (right_side, kind) = match operands.len() {
            0 => (constant.to_owned(), constant.to_owned()),
            1 => (operands.concat(), sign.to_string()),
            _ => (operands.join(&format!(" {word} ")), format!("{sign}, {word}")),
        };
        let (owner, is_root) = (
            lesson.config.owners.owner(&lesson.graph, variable),
            variable == lesson.config.query.root,
        );
        Variable {
            equation: format!("{sign} {name} = {right_side}"),
            name,
            kind,
            owner,
            is_root,
            successors,
        }
    };
    (0..system.variables()).map(describe).collect()
}

impl<D: Detector> Teller<'_, D> {
    fn introduce(&mut self) {
        let root = &self.story.variables[self.machine.lesson.config.query.root as usize].name;
        let lines = vec![
            format!("The nodes must find the value of {root}. Each knows only its own variables."),
            "Exp(A, B) tells B's owner that A waits for B; Evl(A, true) tells A's owner a successor's value.".to_owned(),
            "On a cycle no value ever comes. It gets its default (nu: true, mu: false) only when all work is over,".to_owned(),
            "and node 0 must find out when that is, by messages alone.".to_owned(),
        ];
        self.push_frame(None, lines, None, false);
    }

    fn text(&self, Letter { from, to, content }: &Letter<D::Signal>) -> String {
        let name = |node: usize, index: u32| {
            &self.story.variables[self.deal.number(node as u32, index) as usize].name
        };
        match content {
            Content::Signal(signal) => signal.to_string(),
            Content::Solver(Message::Batch(batch)) => {
                let (variable, word) = (batch.records[0].variable, batch.records[0].word);
                match batch.kind {
                    Kind::Exp => format!(
                        "Exp({}, {})",
                        name(*from, word),
                        self.story.variables[variable as usize].name
                    ),
                    Kind::Evl | Kind::Assign => {
                        format!("{:?}({}, {})", batch.kind, name(*to, word >> 1), word & 1 == 1)
                    }
                    other => format!("{other:?}({})", self.story.variables[variable as usize].name),
                }
            }
            Content::Solver(Message::Probe(Command::Continue)) => "Probe".to_owned(),
            Content::Solver(Message::Probe(Command::Close { sign, .. })) => {
                format!("Close({sign} is {})", sign.default_value())
            }
            Content::Solver(Message::Probe(command)) => format!("{command:?}"),
            Content::Solver(Message::Report(report)) => {
                format!("Report(sent {}, received {})", report.tally.sent, report.tally.received)
            }
            Content::Solver(other) => format!("{other:?}"),
        }
    }

    fn take(&mut self, chosen: Move) {
        let now = self.story.frames.len();
        let (node, mut lines) = match chosen {
            Move::Work(node) => (node, vec![format!("Node {node} works.")]),
            Move::Deliver(letter) => {
                let position = self
                    .world
                    .in_flight
                    .iter()
                    .position(|&other| other == letter)
                    .expect("the move is possible");
                let flight = &mut self.story.messages[self.flights.remove(position)];
                flight.received = Some(now);
                (
                    flight.to,
                    vec![format!(
                        "Node {} receives {} from node {}.",
                        flight.to, flight.text, flight.from
                    )],
                )
            }
        };
        let effects = self.machine.apply(&mut self.world, chosen);
        for ((variable, before), after) in
            self.story.variables.iter().zip(&self.story.frames[now - 1].values).zip(self.values())
        {
            lines.extend((*before != after).then(|| match after {
                "waiting" => format!("{} is new, and joins its queue.", variable.name),
                "open" => format!("It expands {}.", variable.name),
                value => format!("{} becomes {value}.", variable.name),
            }));
        }
        lines.extend(effects.reaction.wave.filter(|_| D::IS_BUILT_IN).map(judge));
        lines.extend(effects.reaction.remarks.iter().cloned());
        for letter in
            effects.reaction.sent.iter().map(|&letter| &self.machine.letters[letter as usize])
        {
            let (from, to, text) = (letter.from, letter.to, self.text(letter));
            lines.push(format!("It sends {text} to node {to}."));
            self.flights.push(self.story.messages.len());
            self.story.messages.push(Flight {
                from,
                to,
                text,
                is_work: letter.is_work(),
                sent: now,
                received: None,
                is_missed: false,
            });
        }
        self.conclude(&effects, &mut lines);
        self.story.violation = self.story.violation.or(effects.violation);
        self.push_frame(Some(node), lines, effects.claim, effects.violation.is_some());
    }

    fn conclude(&mut self, effects: &Effects, lines: &mut Vec<String>) {
        if effects.claim == Some(false) {
            let mut left: Vec<String> = (1..self.world.stations.len())
                .filter(|&id| !self.machine.known(&self.world, id).is_passive)
                .map(|id| format!("node {id} is busy"))
                .collect();
            for flight in self
                .story
                .messages
                .iter_mut()
                .filter(|flight| flight.is_work && flight.received.is_none())
            {
                flight.is_missed = true;
                left.push(format!("{} is still in flight to node {}", flight.text, flight.to));
            }
            lines.push(format!(
                "FALSE ANNOUNCEMENT of termination: {}.",
                if left.is_empty() { "node 0 is busy".to_owned() } else { left.join(", and ") }
            ));
        } else if effects.claim == Some(true) {
            lines.push("TERMINATION is announced, and it is true: no node has work, and none is in flight.".to_owned());
        }
        let truth = self.machine.lesson.value;
        lines.extend(self.machine.outcome(&self.world).map(|value| match value == truth {
            true => format!("The verdict is {value}, which is right."),
            false => format!("WRONG VERDICT: {value}. The true value is {truth}."),
        }));
    }

    fn values(&self) -> Vec<&'static str> {
        let value = |variable: u32| match self
            .machine
            .known(&self.world, self.deal.owner(variable) as usize)
            .station
            .node
            .progress(self.deal.local_index(variable))
        {
            Progress::Absent => "absent",
            Progress::Waiting => "waiting",
            Progress::Open => "open",
            Progress::Settled(true) => "true",
            Progress::Settled(false) => "false",
        };
        (0..self.story.variables.len() as u32).map(value).collect()
    }

    fn push_frame(
        &mut self,
        node: Option<usize>,
        lines: Vec<String>,
        claim: Option<bool>,
        is_wrong: bool,
    ) {
        let (values, work) =
            (self.values(), || self.story.messages.iter().filter(|flight| flight.is_work));
        let view = |id: usize| {
            let queue =
                self.story.variables.iter().zip(&values).filter(|(variable, value)| {
                    variable.owner as usize == id && **value == "waiting"
                });
            NodeView {
                is_busy: !self.machine.known(&self.world, id).station.node.is_idle(),
                sent: work().filter(|flight| flight.from == id).count(),
                received: work()
                    .filter(|flight| flight.to == id && flight.received.is_some())
                    .count(),
                queue: queue.map(|(variable, _)| variable.name.clone()).collect(),
            }
        };
        let nodes = (0..self.world.stations.len()).map(view).collect();
        self.story.frames.push(Frame { node, lines, claim, is_wrong, values, nodes });
    }
}

fn judge(WaveEnd { total, previous_received, is_conclusive }: WaveEnd) -> String {
    let why = match previous_received {
        None => "One wave proves nothing, whatever its sums.".to_owned(),
        Some(received) if is_conclusive => format!(
            "The wave before had received {received} too, so nothing happened between the two."
        ),
        Some(received) => format!(
            "The wave before had received {received}, not {}, so it may not conclude.",
            total.sent
        ),
    };
    format!("The wave is complete: sent {}, received {}. {why}", total.sent, total.received)
}
