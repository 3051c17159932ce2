//! The patterns of `hide`, `cut` and `rename`, which are POSIX basic regular expressions.

use regex_lite::{Captures, Regex};

use super::tokens::Token;
use crate::format::ReadError;
use crate::lts::gate;

/// What part of a label is matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Gate,
    /// The whole label.
    Total,
    /// Any substring; a renaming changes the first.
    Partial,
    /// As partial, but a renaming changes each.
    Multiple,
}

impl Mode {
    /// The part of `label` that is matched, and the offers that are left alone.
    pub fn split(self, label: &[u8]) -> (&[u8], &[u8]) {
        label.split_at(if self == Mode::Gate { gate(label).len() } else { label.len() })
    }
}

pub(super) struct Pattern {
    pub token: Token,
    mode: Mode,
    regex: Regex,
    replacement: String,
}

impl Pattern {
    pub fn new(token: Token, replacement: Option<Token>, mode: Mode) -> Result<Pattern, ReadError> {
        let invalid =
            |cause: &dyn std::fmt::Display| token.error(format!("in this pattern, {cause}"));
        let translated =
            translate(&String::from_utf8_lossy(&token.text)).map_err(|cause| invalid(&cause))?;
        // On its own first, so that a stray bracket cannot pair with those around it.
        let regex = Regex::new(&translated).and_then(|regex| match mode {
            Mode::Gate | Mode::Total => Regex::new(&format!("^(?:{translated})$")),
            Mode::Partial | Mode::Multiple => Ok(regex),
        });
        let regex = regex.map_err(|cause| invalid(&cause))?;
        let text = replacement
            .as_ref()
            .map(|token| String::from_utf8_lossy(&token.text).into_owned())
            .unwrap_or_default();
        match (
            replacement,
            text.split('\\').skip(1).filter_map(group).find(|&group| group >= regex.captures_len()),
        ) {
            (Some(replacement), _) if text.is_empty() && mode == Mode::Gate => {
                Err(replacement.error("a gate cannot be empty"))
            }
            (Some(replacement), Some(group)) => {
                Err(replacement.error(format!("the pattern has no group \\{group}")))
            }
            _ => Ok(Pattern { token, mode, regex, replacement: text }),
        }
    }

    pub fn matches(&self, label: &[u8]) -> bool {
        self.regex.is_match(&String::from_utf8_lossy(self.mode.split(label).0))
    }

    pub fn rename(&self, label: &[u8]) -> Vec<u8> {
        let (matched, offers) = self.mode.split(label);
        let expand = |captures: &Captures<'_>| {
            let mut pieces = self.replacement.split('\\');
            let first = pieces.next().unwrap_or_default().to_owned();
            pieces.fold(first, |text, piece| match group(piece) {
                Some(group) => {
                    text + captures.get(group).map_or("", |found| found.as_str()) + &piece[1..]
                }
                None => text + "\\" + piece,
            })
        };
        let matched = String::from_utf8_lossy(matched);
        [
            self.regex
                .replacen(&matched, usize::from(self.mode != Mode::Multiple), expand)
                .as_bytes(),
            offers,
        ]
        .concat()
    }
}

/// The group that the text after a backslash refers to.
fn group(piece: &str) -> Option<usize> {
    Some(piece.chars().next()?.to_digit(10)? as usize)
}

/// Into the syntax of `regex_lite`, where escaped and plain brackets mean the reverse.
fn translate(pattern: &str) -> Result<String, String> {
    let (mut regex, mut rest, mut is_first) = (String::new(), pattern.chars(), true);
    let literal = |character: char| regex_lite::escape(character.encode_utf8(&mut [0; 4]));
    while let Some(character) = rest.next() {
        let piece = match character {
            '\\' => match rest.next().ok_or("a backslash ends the text")? {
                operator @ ('(' | ')' | '{' | '}') => operator.to_string(),
                '1'..='9' => return Err("a back-reference is not supported".to_owned()),
                other if other.is_alphanumeric() || "|+?<>".contains(other) => {
                    return Err(format!("`\\{other}` is not a basic regular expression"));
                }
                other => literal(other),
            },
            '[' => bracket(&mut rest)?,
            '.' => ".".to_owned(),
            '*' if !is_first => "*".to_owned(),
            '^' if regex.is_empty() || regex.ends_with('(') && is_first => "^".to_owned(),
            '$' if rest.as_str().is_empty() || rest.as_str().starts_with("\\)") => "$".to_owned(),
            other => literal(other),
        };
        is_first = piece == "(" || piece == "^";
        regex += &piece;
    }
    Ok(regex)
}

/// A set of characters, after its `[`. In it a backslash is plain, and so is a first `]`.
fn bracket(rest: &mut std::str::Chars<'_>) -> Result<String, String> {
    let mut set = String::from("[");
    loop {
        let is_first = set == "[" || set == "[^";
        match rest.next().ok_or("a `[` is not closed")? {
            ']' if !is_first => return Ok(set + "]"),
            '^' if set == "[" => set.push('^'),
            '[' if rest.as_str().starts_with(':') => {
                let (class, after) =
                    rest.as_str().split_once(":]").ok_or("a `[:` is not closed")?;
                set += &format!("[{class}:]");
                *rest = after.chars();
            }
            '[' if rest.as_str().starts_with(['.', '=']) => {
                return Err("a collating element is not supported".to_owned());
            }
            '-' if !is_first && !rest.as_str().starts_with(']') => set.push('-'),
            other => set += &regex_lite::escape(other.encode_utf8(&mut [0; 4])),
        }
    }
}
