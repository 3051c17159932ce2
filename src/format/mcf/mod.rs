//! mCRL2's modal formulas, `.mcf`.

use crate::lts::is_multi_action;

const KEYWORDS: [&str; 11] =
    ["true", "false", "tau", "val", "mu", "nu", "forall", "exists", "form", "delay", "yaled"];

/// A label as a formula has it: as it is where mCRL2 would read that, and else in quotes.
pub(crate) fn action_text(label: &[u8]) -> Vec<u8> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'(),[]| ".contains(byte);
    let has_keyword = label
        .split(|&byte| byte == b'|')
        .any(|part| KEYWORDS.iter().any(|keyword| crate::lts::gate(part) == keyword.as_bytes()));
    if is_multi_action(label) && label.iter().all(is_plain) && !has_keyword {
        return label.to_vec();
    }
    let escaped = label.iter().flat_map(|&byte| {
        (byte == b'"' || byte == b'\\').then_some(b'\\').into_iter().chain([byte])
    });
    [b'"'].into_iter().chain(escaped).chain([b'"']).collect()
}
