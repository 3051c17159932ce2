//! Steps through screens by key.

use std::io::{self, IsTerminal};

use console::{Key, Term};

use super::answer::Status;
use super::failure::Failure;
use super::session::Session;

pub(super) fn is_wanted(session: &Session) -> bool {
    io::stdout().is_terminal() && io::stdin().is_terminal() && !session.common.json
}

/// Shows the screens from 0 to `last`, until the user quits.
pub(super) fn browse(
    last: usize,
    screen: impl Fn(usize) -> String,
    session: &Session,
) -> Result<Status, Failure> {
    session.take_terminal();
    let (terminal, mut number) = (Term::stdout(), 0);
    loop {
        let keys = "right or space: forward    left: back    q: quit";
        let text = format!("{}\nstep {number} of {last}    {keys}", screen(number));
        let key = terminal
            .clear_screen()
            .and_then(|()| terminal.write_line(&text))
            .and_then(|()| terminal.read_key_raw());
        number = match key.map_err(Failure::new)? {
            Key::ArrowRight | Key::ArrowDown | Key::Enter | Key::Char(' ' | 'n') => {
                last.min(number + 1)
            }
            Key::ArrowLeft | Key::ArrowUp | Key::Backspace | Key::Char('b' | 'p') => {
                number.saturating_sub(1)
            }
            Key::Home => 0,
            Key::End => last,
            Key::Char('q') | Key::Escape | Key::CtrlC => return Ok(Status::Done),
            _ => number,
        };
    }
}
