//! The grammar of `.exp`. Each operator is applied as soon as its operands are read.

use std::path::PathBuf;
use std::rc::Rc;

use super::Reader;
use super::compose::{Behaviour, Meeting, Operand, SyncVector};
use super::pattern::{Mode, Pattern};
use super::tokens::{Kind, OPERATORS, Source, Token};
use crate::format::aut::read_aut;
use crate::format::{Format, ReadError, detect};

const MAX_DEPTH: usize = 1100;
const MOST_INCLUSIONS: usize = 4096;
const GATE: &str = "a gate or a label";
const NEEDS_BRACKETS: &str =
    "inside `par`, `||` only separates operands, so one with an infix operator needs brackets";

type Parsed<T> = Result<T, ReadError>;

struct Parser<'a> {
    reader: &'a mut Reader,
    /// The next is the last.
    tokens: Vec<Token>,
    /// In LOTOS, names in the expression are in upper case, however they are written.
    is_lotos: bool,
    depth: usize,
    inclusions: usize,
}

pub(super) fn network(source: &Rc<Source>, reader: &mut Reader) -> Parsed<Behaviour> {
    let mut parser =
        Parser { reader, tokens: source.tokens()?, is_lotos: false, depth: 0, inclusions: 0 };
    let names_lotos = parser.take("lotos");
    parser.is_lotos = parser.take("behaviour") || parser.take("behavior");
    if names_lotos && !parser.is_lotos {
        return Err(parser.peek().unexpected("`behaviour`"));
    }
    let (behaviour, _) = parser.expression()?;
    match parser.peek().kind {
        Kind::End => Ok(behaviour),
        _ => Err(parser.peek().unexpected("a parallel operator or the end of the file")),
    }
}

impl Parser<'_> {
    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[self.tokens.len().saturating_sub(distance + 1)]
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    /// The end stays, however often it is taken.
    fn advance(&mut self) -> Token {
        self.tokens.pop_if(|token| token.kind != Kind::End).unwrap_or_else(|| self.peek().clone())
    }

    fn take(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.is(text)).is_some()
    }

    fn require(&mut self, text: &str) -> Parsed<()> {
        self.take(text).then_some(()).ok_or_else(|| self.peek().unexpected(&format!("`{text}`")))
    }

    fn take_end(&mut self, operator: &str) -> bool {
        self.peek().is("end")
            && self.ahead(1).is(operator)
            && self.take("end")
            && self.take(operator)
    }

    fn require_end(&mut self, operator: &str) -> Parsed<()> {
        self.take_end(operator)
            .then_some(())
            .ok_or_else(|| self.peek().unexpected(&format!("`end {operator}`")))
    }

    fn name(&mut self) -> Parsed<Token> {
        let mut name = self
            .tokens
            .pop_if(|token| token.is_name())
            .ok_or_else(|| self.peek().unexpected(GATE))?;
        if self.is_lotos && name.text != b"i" && name.text != b"exit" {
            name.text.make_ascii_uppercase();
        }
        Ok(name)
    }

    /// One or more, between commas.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Whether a list of gates comes next, and then `closer`.
    fn has_list_before(&self, closer: &str) -> bool {
        let is_in_list = |token: &&Token| {
            token.is_name()
                || token.is(",")
                || token.is("#")
                || token.text.first().is_some_and(u8::is_ascii_digit)
        };
        !self.peek().is(closer)
            && self
                .tokens
                .iter()
                .rev()
                .find(|token| !is_in_list(token))
                .is_some_and(|token| token.is(closer))
    }

    /// Operands with infix operators between them, which group to the right; and whether there is such an operator.
    fn expression(&mut self) -> Parsed<(Behaviour, bool)> {
        let (mut right, mut earlier) = (self.operand(false)?, Vec::new());
        while ["|||", "||", "|["].iter().any(|symbol| self.peek().is(symbol)) {
            let operator = self.advance();
            let mut meeting = Meeting { is_on_all: operator.is("||"), gates: Vec::new() };
            if operator.is("|[") && !self.take("]|") {
                meeting.gates = self.list(|parser| Ok((parser.name()?, None)))?;
                self.require("]|")?;
            }
            earlier.push((std::mem::replace(&mut right, self.operand(false)?), meeting, operator));
        }
        let is_infix = !earlier.is_empty();
        for (left, meeting, operator) in earlier.into_iter().rev() {
            let operands = [left, right].map(|behaviour| Operand { behaviour, listed: Vec::new() });
            right =
                self.reader.composer.parallel(operands.into(), &meeting, Mode::Gate, &operator)?;
        }
        Ok((right, is_infix))
    }

    fn operand(&mut self, is_in_par: bool) -> Parsed<Behaviour> {
        while self.peek().is_name() {
            let name = self.advance();
            if let Some(behaviour) = self.file(&name)? {
                return Ok(behaviour);
            }
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self
                .peek()
                .error(format!("the nesting is deeper than the limit of {MAX_DEPTH}")));
        }
        let behaviour = if self.take("(") {
            self.expression().and_then(|(behaviour, _)| self.require(")").map(|()| behaviour))
        } else {
            let (operator, mode) = self.operator()?;
            if operator.is("par") {
                self.par(&operator, mode)
            } else {
                self.relabelling(&operator, mode, is_in_par)
            }
        };
        self.depth -= 1;
        behaviour
    }

    /// The keyword of an operator, and the mode before it.
    fn operator(&mut self) -> Parsed<(Token, Mode)> {
        const MODES: [(&str, Mode, &[&str]); 6] = [
            ("gate", Mode::Gate, &["par", "hide", "cut", "rename"]),
            ("label", Mode::Total, &["par"]),
            ("total", Mode::Total, &["hide", "cut", "rename"]),
            ("partial", Mode::Partial, &["hide", "cut"]),
            ("single", Mode::Partial, &["rename"]),
            ("multiple", Mode::Multiple, &["rename"]),
        ];
        let given = MODES.iter().find(|(word, ..)| self.take(word));
        let (&(_, mode, operators), operator) = (given.unwrap_or(&MODES[0]), self.advance());
        match given {
            _ if operators.iter().any(|word| operator.is(word)) => Ok((operator, mode)),
            Some(_) => Err(operator.unexpected(&format!("`{}`", operators.join("` or `")))),
            None => Err(operator.unexpected("a file, `(`, `par`, `hide`, `cut` or `rename`")),
        }
    }

    /// Of the name that has just been taken.
    fn path(&self, name: &Token) -> Parsed<PathBuf> {
        let is_keyword = |word: &&str| {
            name.kind == Kind::Word && name.text.eq_ignore_ascii_case(word.as_bytes())
        };
        if self.peek().is(".") || self.peek().is("/") {
            return Err(name.error("the name of a file needs double quotes"));
        }
        if self.peek().is_name() && OPERATORS.iter().any(is_keyword) {
            return Err(name.error("keywords are written in lower case"));
        }
        Ok(name.source.folder.join(&*String::from_utf8_lossy(&name.text)))
    }

    /// A component, or `None` if the file is a network, whose text then comes next.
    fn file(&mut self, name: &Token) -> Parsed<Option<Behaviour>> {
        let mut path = self.path(name)?;
        if path.extension().is_none() {
            path.set_extension(if path.with_extension("bcg").exists() { "bcg" } else { "aut" });
        }
        if !self.reader.is_known(&path) {
            let input = self.reader.open(&path, name)?;
            if detect(&input)? == Format::Network {
                let source = Source::read(&input, name.source.lineage.clone())?;
                self.inclusions += 1;
                return match source.lineage.split_last() {
                    Some((own, outer)) if outer.contains(own) => {
                        Err(name.error(format!("{} includes itself", name.shown())))
                    }
                    _ if self.inclusions > MOST_INCLUSIONS => Err(name.error(format!(
                        "files are included more than the limit of {MOST_INCLUSIONS} times"
                    ))),
                    _ => {
                        self.tokens.extend(source.tokens()?.into_iter().skip(1));
                        Ok(None)
                    }
                };
            }
            self.reader.provide(&path, read_aut(&input)?);
        }
        self.reader.add(&path, name).map(Some)
    }

    fn par(&mut self, operator: &Token, mode: Mode) -> Parsed<Behaviour> {
        let vectors = self.take("using").then(|| self.vectors()).transpose()?;
        let mut meeting =
            Meeting { is_on_all: vectors.is_none() && self.take("all"), gates: Vec::new() };
        if vectors.is_none() && !meeting.is_on_all && self.has_list_before("in") {
            meeting.gates = self.list(|parser| {
                Ok((parser.name()?, parser.take("#").then(|| parser.number()).transpose()?))
            })?;
        }
        if vectors.is_some() || meeting.is_on_all || !meeting.gates.is_empty() {
            self.require("in")?;
        }
        let mut operands = Vec::new();
        while operands.is_empty() || self.take("||") {
            let mut listed = Vec::new();
            if vectors.is_none() && self.has_list_before("->") {
                listed = self.list(Self::name)?;
                self.require("->")?;
            }
            operands.push(Operand { behaviour: self.operand(true)?, listed });
        }
        if self.peek().is("|||") || self.peek().is("|[") {
            return Err(self.peek().error(NEEDS_BRACKETS));
        }
        self.require_end("par")?;
        if let Some((name, Some(size))) =
            meeting.gates.iter().find(|(_, size)| *size > Some(operands.len()))
        {
            return Err(name.error(format!(
                "{} needs {size} operands, but there are {}",
                name.shown(),
                operands.len()
            )));
        }
        match vectors {
            Some(vectors) => self.reader.composer.vectors(
                operands.into_iter().map(|operand| operand.behaviour).collect(),
                &vectors,
                mode,
            ),
            None => self.reader.composer.parallel(operands, &meeting, mode, operator),
        }
    }

    fn number(&mut self) -> Parsed<usize> {
        let token = self.advance();
        token.shown().parse().map_err(|_| token.unexpected("a number"))
    }

    fn vectors(&mut self) -> Parsed<Vec<SyncVector>> {
        let mut vectors = Vec::new();
        while vectors.is_empty() || !self.peek().is("in") {
            let (start, mut entries) = (self.peek().clone(), Vec::new());
            while entries.is_empty() || self.take("*") || self.take("||") {
                entries.push((!self.take("_")).then(|| self.name()).transpose()?);
            }
            self.require("->")?;
            vectors.push(SyncVector { start, entries, result: self.name()? });
            // CADP's own manual leaves one out.
            self.take(",");
        }
        Ok(vectors)
    }

    /// `hide`, `cut` or `rename`.
    fn relabelling(&mut self, operator: &Token, mode: Mode, is_in_par: bool) -> Parsed<Behaviour> {
        let keyword = operator.shown();
        let (patterns, is_all_but) = if self.take("using") {
            self.patterns_in_file(&keyword, mode)?
        } else {
            self.patterns(&keyword, mode)?
        };
        self.require("in")?;
        let (behaviour, is_infix) = self.expression()?;
        // As in LOTOS, `hide` needs no end.
        if keyword != "hide" {
            self.require_end(&keyword)?;
        } else if !self.take_end("hide") && is_infix && is_in_par {
            return Err(operator.error("inside `par`, this `hide` needs its `end hide`"));
        }
        match &*keyword {
            "rename" => self.reader.composer.rename(behaviour, &patterns, mode),
            _ => Ok(self.reader.composer.conceal(
                behaviour,
                &patterns,
                mode,
                is_all_but,
                keyword == "cut",
            )),
        }
    }

    fn pattern(&mut self, keyword: &str, mode: Mode) -> Parsed<Pattern> {
        let pattern = self.name()?;
        let replacement =
            (keyword == "rename").then(|| self.require("->").and_then(|()| self.name()));
        Pattern::new(pattern, replacement.transpose()?, mode)
    }

    /// The patterns, and whether `all but` comes before them.
    fn patterns(&mut self, keyword: &str, mode: Mode) -> Parsed<(Vec<Pattern>, bool)> {
        let is_all_but = keyword != "rename" && self.take("all");
        if is_all_but && !self.peek().is("in") {
            self.require("but")?;
        }
        let is_empty = self.peek().is("in");
        Ok((
            if is_empty { Vec::new() } else { self.list(|parser| parser.pattern(keyword, mode))? },
            is_all_but,
        ))
    }

    fn patterns_in_file(&mut self, keyword: &str, mode: Mode) -> Parsed<(Vec<Pattern>, bool)> {
        let name = self
            .tokens
            .pop_if(|token| token.is_name())
            .ok_or_else(|| self.peek().unexpected("a file"))?;
        let path = self.path(&name)?;
        let source = Source::read(&self.reader.open(&path, &name)?, Vec::new())?;
        let outer =
            std::mem::replace(&mut self.tokens, source.lines_as_tokens(keyword == "rename")?);
        let header = self.advance();
        let is_all_but =
            match Vec::from_iter(String::from_utf8_lossy(&header.text).split_whitespace())[..] {
                [first] if first == keyword => false,
                [first, "all", "but"] if first == keyword && keyword != "rename" => true,
                _ => return Err(header.unexpected(&format!("`{keyword}` as the first line"))),
            };
        let mut patterns = Vec::new();
        while self.peek().kind != Kind::End {
            patterns.push(self.pattern(keyword, mode)?);
        }
        self.tokens = outer;
        Ok((patterns, is_all_but))
    }
}
