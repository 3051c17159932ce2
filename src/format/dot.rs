//! What all Graphviz output shares.

use super::render::Text;

pub(super) const TRUE_COLOUR: &str = "#c8e6c9";
pub(super) const FALSE_COLOUR: &str = "#ffcdd2";
/// Graphviz refuses a quoted string of 16 KiB, but joins shorter ones.
const CHARACTERS_PER_STRING: usize = 1024;

/// Appends `label` for use between double quotes, so that Graphviz shows it as it is.
pub(super) fn escape(label: &[u8], text: &mut Text) {
    for (character, position) in String::from_utf8_lossy(label).chars().zip(1..) {
        match character {
            '"' => text.put("\\\""),
            '\\' => text.put("\\\\"),
            '&' => text.put("&amp;"),
            _ if character.is_control() => {
                text.put(character.escape_default().to_string().replace('\\', "\\\\"))
            }
            _ => text.put(character.encode_utf8(&mut [0; 4])),
        };
        if position % CHARACTERS_PER_STRING == 0 {
            text.put("\" + \"");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text() {
        let mut text = Text::default();
        escape("a\"]; b\\N &lt;\u{1b}é".as_bytes(), &mut text);
        assert_eq!(String::from_utf8(text.0).unwrap(), r#"a\"]; b\\N &amp;lt;\\u{1b}é"#);
    }
}
