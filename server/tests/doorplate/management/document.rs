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
async fn the_reference_page_and_all_that_it_loads_come_from_the_binary_under_a_strict_policy() {
    let app = TestApp::without_accounts(&[]).await;
    let page = app.get("/docs/api").await;
    let policy = page.header("content-security-policy");
    let nonce = format!("'nonce-{}'", quoted(page.text(), "nonce=\"").next().unwrap());
    assert!(policy.starts_with("default-src 'none'"));
    for source in policy.split("; ").flat_map(|directive| directive.split(' ').skip(1)) {
        assert!(["'none'", "'self'", "data:", &nonce].contains(&source), "{source}");
    }
    assert_ne!(app.get("/docs/api").await.header("content-security-policy"), policy);

    let links = quoted(page.text(), "href=\"").chain(quoted(page.text(), "src=\""));
    let (files, others): (Vec<_>, Vec<_>) = links.partition(|link| link.starts_with("/docs/api/"));
    assert_eq!((files.len(), others), (2, vec!["data:,", "/openapi.json"]));
    for file in files {
        let reply = app.get(file).await;
        assert_eq!((reply.status, reply.header("cache-control")), (200, "public, max-age=31536000, immutable"));
    }
}
