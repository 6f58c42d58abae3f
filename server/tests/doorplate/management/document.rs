use std::collections::HashSet;

use crate::harness::TestApp;

/// Each piece of `text` that stands between `opening` and the next double quote.
fn quoted<'a>(text: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(opening).skip(1).map(|rest| rest.split('"').next().unwrap())
}

#[tokio::test]
async fn the_document_needs_no_credentials_and_every_reference_in_it_resolves() {
    let app = TestApp::without_accounts(&[]).await;
    let reply = app.get("/openapi.json").await;
    let document = reply.ok();
    assert_eq!(document["servers"][0]["url"], app.origin);
    for target in quoted(reply.text(), r##""$ref":"#"##) {
        assert!(document.pointer(target).is_some(), "{target} is missing");
    }
    let mut seen = HashSet::new();
    for id in quoted(reply.text(), r#""operationId":""#) {
        assert!(seen.insert(id), "two operations are called {id}");
    }
}

#[tokio::test]
async fn the_reference_page_shows_every_operation_and_leads_nowhere_else() {
    let app = TestApp::without_accounts(&[]).await;
    let (document, page) = (app.get("/openapi.json").await, app.get("/docs/api").await);
    assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    let anchors: HashSet<_> = quoted(page.text(), " id=\"").collect();
    assert!(quoted(document.text(), r#""operationId":""#).all(|id| anchors.contains(id)));
    for link in quoted(page.text(), "href=\"") {
        let is_here = link.strip_prefix('#').is_some_and(|anchor| anchors.contains(anchor));
        assert!(is_here || ["/", "/openapi.json", "data:,"].contains(&link), "{link}");
    }
    assert!(page.text().contains("Bearer &lt;token&gt;"));
}
