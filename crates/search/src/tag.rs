//! One HTML or JSX tag within Markdown.

use documents::Element;

/// Up to the `>` that is outside quotes and JSX expressions.
pub(crate) fn tag_length(text: &str) -> Option<usize> {
    let (mut quote, mut braces) = (None, 0usize);
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match (quote, byte) {
            // Within an expression it may have been an apostrophe.
            (Some(_), b'\n') if braces > 0 => quote = None,
            (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
            (_, b'"' | b'\'') => quote = Some(byte),
            (_, b'{') => braces += 1,
            (_, b'}') => braces = braces.saturating_sub(1),
            (_, b'>') if braces == 0 => return Some(at + 1),
            (_, b'<') if braces == 0 => return None,
            _ => {}
        }
    }
    None
}

/// The value of one that has a text, and not an expression.
pub(crate) fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    written(tag, name).filter(|value| !value.is_empty() && !value.starts_with('{')).map(unquoted)
}

/// By the rule for web pages, as far as the tag tells. `is_target` says whether something opens the element with an id.
pub(crate) fn is_hidden(name: &str, tag: &str, is_target: impl FnOnce(&str) -> bool) -> bool {
    // JSX writes a style as `{{display: 'none', color: 'red'}}`.
    let style = written(tag, "style").map(|style| style.replace(['{', '}', '"', '\''], "").replace(',', ";"));
    // A name in capitals is HTML's, and one that only begins with a capital is a component's.
    let name = if name.contains(char::is_lowercase) { name.into() } else { name.to_ascii_lowercase() };
    let element = Element::new(&name, |name| match name {
        "style" => style.as_deref(),
        "class" => written(tag, name)
            .or_else(|| written(tag, "className"))
            .map(|value| unquoted(value.trim_matches(['{', '}']))),
        _ => written(tag, name).filter(|value| *value != "{false}").map(unquoted),
    });
    element.is_hidden(|| attribute(tag, "id").is_some_and(is_target))
}

fn unquoted(value: &str) -> &str {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or_else(|| within('\'')).unwrap_or(value)
}

/// An attribute's value with its quotes or braces. It is empty if the name stands alone.
fn written<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = tag.trim_end_matches(['>', '/']).split_once(char::is_whitespace)?.1.trim_start();
    while !rest.is_empty() {
        let (key, after) = rest.split_at(rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len()));
        let (value, after) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
            Some(value) => value.split_at(value_length(value).unwrap_or(value.len())),
            None => ("", after),
        };
        if key.eq_ignore_ascii_case(name) {
            return Some(value);
        }
        rest = after.trim_start();
    }
    None
}

fn value_length(text: &str) -> Option<usize> {
    let mut braces = 0;
    match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].find(quote).map(|end| end + 2),
        '{' => text
            .bytes()
            .position(|byte| {
                braces += i32::from(byte == b'{') - i32::from(byte == b'}');
                braces == 0
            })
            .map(|end| end + 1),
        _ => text.find(char::is_whitespace),
    }
}
