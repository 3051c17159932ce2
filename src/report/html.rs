//! What all pages share. They load nothing, and users' text in them stays text.

const STYLE: &str = "\
body{font:16px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;margin:2em auto;max-width:72em;padding:0 1em}\
h1{font-size:1.6em}h2{font-size:1.2em;margin:2em 0 0}p{margin:.3em 0}code{font-size:.9em;overflow-wrap:anywhere}\
table{border-collapse:collapse;margin:1em 0;font-size:.85em;font-variant-numeric:tabular-nums}\
th,td{padding:.2em .7em;text-align:right;white-space:nowrap}th{background:#eef1f5}\
th[colspan]{text-align:center;border-left:3px solid #fff}td{border-bottom:1px solid #e3e7ec}\
.plots{display:flex;flex-wrap:wrap;gap:1em;margin-top:1.5em}";

/// For an element's content, or an attribute in double quotes.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(crate) fn page(title: &str, style: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>{}</title>\n<style>{STYLE}{style}</style>\n<body>{body}</body></html>\n",
        escape(title)
    )
}
