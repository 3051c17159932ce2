//! A lesson as one self-contained page.

use super::html::{self, escape};
use crate::teaching::Story;

pub(crate) fn lesson_page(story: &Story, detector: &str) -> String {
    // Nothing in a JSON string may end the script element.
    let data = serde_json::to_string(story).expect("a story is plain data").replace('<', "\\u003c");
    let title = format!("Distributed termination: {detector}");
    let (body, script) = (include_str!("lesson/body.html"), include_str!("lesson/player.js"));
    let body = format!(
        "<h1>{}</h1>{body}<script>\nconst story = {data};\n{script}</script>",
        escape(&title)
    );
    html::page(&title, include_str!("lesson/style.css"), &body)
}
