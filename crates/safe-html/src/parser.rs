//! A Markdown parser whose work is bounded by its input.

use pulldown_cmark::{Options, Parser};

/// With tables, unless they would have more cells than the text has bytes. The parser fills in the cells that a row
/// lacks, so 3 KB can make 250,000 of them.
pub fn parser(markdown: &str, options: Options) -> Parser<'_> {
    let (mut columns, mut cells) = (0, 0usize);
    for line in markdown.lines().flat_map(|line| line.split('\r')) {
        let is_rule = line.contains('-') && line.bytes().all(|byte| b"|-:> \t".contains(&byte));
        columns = match line.trim_matches([' ', '\t']) {
            "" => 0,
            _ if is_rule => columns.max(line.matches('|').count() + 1),
            _ => columns,
        };
        cells += columns;
    }
    Parser::new_ext(markdown, if cells <= markdown.len() { options | Options::ENABLE_TABLES } else { options })
}
