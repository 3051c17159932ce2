//! Finds the enumerated sorts in an mCRL2 specification, and passes over all the rest of it.

use super::syntax::Sorts;
use crate::format::cursor::Cursor;
use crate::format::error::Fault;

pub(super) const SECTIONS: [&str; 10] =
    ["sort", "cons", "map", "var", "eqn", "glob", "act", "proc", "init", "form"];

fn token<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Fault> {
    cursor.skip_line_comments()?;
    let start = cursor.at;
    if cursor.word().is_empty() && !cursor.is_done() {
        cursor.at += 1;
    }
    Ok(std::str::from_utf8(&cursor.text[start..cursor.at]).unwrap_or("?"))
}

/// Reads declarations up to `form`, the end, or a last item with no `;`, where it leaves the cursor.
pub(super) fn read_declarations(cursor: &mut Cursor<'_>, sorts: &mut Sorts) -> Result<(), Fault> {
    let mut section = "";
    loop {
        let (start, mut item) = (*cursor, Vec::new());
        while !matches!(item.last(), Some(&(";" | "" | "form"))) {
            item.push(token(cursor)?);
        }
        if SECTIONS.contains(&item[0]) {
            section = item.remove(0);
        }
        match (section, &item[..]) {
            ("form" | "", _) | (_, [.., "" | "form"]) => {
                *cursor = start;
                return Ok(());
            }
            ("sort", [name, "=", "struct", constructors @ .., ";"]) => {
                let value = |constructor: &[&str]| {
                    if let [value] | [value, "?", _] = *constructor {
                        Some(value.to_owned())
                    } else {
                        None
                    }
                };
                sorts.insert(
                    (*name).to_owned(),
                    constructors.split(|&token| token == "|").map(value).collect(),
                );
            }
            ("sort", [name, "=", other, ";"]) => {
                _ = sorts.insert((*name).to_owned(), sorts.get(*other).cloned().flatten())
            }
            ("sort", [name, "=", ..]) => _ = sorts.insert((*name).to_owned(), None),
            ("cons", [names @ .., ":", sort, ";"]) if !names.contains(&":") => {
                let values = sorts.entry((*sort).to_owned()).or_insert(Some(Vec::new()));
                values.iter_mut().for_each(|values| {
                    values.extend(
                        names.iter().filter(|&&name| name != ",").map(|&name| name.to_owned()),
                    )
                });
            }
            ("cons", [.., sort, ";"]) => _ = sorts.insert((*sort).to_owned(), None),
            _ => {}
        }
    }
}
