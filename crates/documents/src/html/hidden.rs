//! What a page hides or strikes out. A closed tab or answer is one click away, and does not count.

use std::collections::HashSet;

use super::{
    Element,
    tree::{Node, Tree},
};

/// Of a question that unfolds its answer.
const LONGEST_LABEL: usize = 300;

/// For each node, whether it is hidden by itself.
pub(super) fn nodes(tree: &Tree) -> Vec<bool> {
    let targets = HashSet::<&str>::from_iter(tree.root().descendants().flat_map(targets_of));
    let mut is_hidden = vec![false; tree.len()];
    for parent in tree.root().descendants() {
        let (mut previous, mut heading) = (None, None);
        for node in parent.children().filter(|node| !node.name().is_empty() || !node.own_text().trim().is_empty()) {
            let mut is_answer = || {
                previous.is_some_and(is_question)
                    || (node.classes().any(|class| class.contains("faq")) && heading.take().is_some_and(is_question))
            };
            let is_target = || node.attribute("id").is_some_and(|id| targets.contains(id));
            let element = Element::new(node.name(), |name| node.attribute(name));
            is_hidden[node.id] = element.is_hidden(|| is_target() || is_answer());
            // What is hidden asks nothing.
            previous = Some(node).filter(|_| !is_hidden[node.id]);
            heading = node.heading_level().map_or(heading, |_| previous);
        }
    }
    is_hidden
}

/// The ids that a link or a control points at.
fn targets_of<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    let lists = node.attributes().filter_map(|(name, value)| match name {
        "href" => Some(value.split_once('#')?.1),
        "aria-controls" => Some(value),
        _ => (name.starts_with("data-") && name.ends_with("target")).then_some(value),
    });
    lists.flat_map(|list| list.split([' ', ',', '#'])).filter(|id| !id.is_empty())
}

/// An icon may follow the question mark. A page's title is answered by the whole page.
fn is_question(node: Node) -> bool {
    let parts = || node.descendants_where(|part| part.name() != "svg");
    let text = String::from_iter(parts().map(|part| part.own_text().trim()));
    text.len() <= LONGEST_LABEL
        && text.rsplit(char::is_alphanumeric).next().is_some_and(|end| end.contains(['?', '？']))
        && parts().all(|part| part.name() != "h1")
}
