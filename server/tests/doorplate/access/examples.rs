//! Sends the example of every request body in `/openapi.json`. The matrix says where to, and supplies what exists.

use reqwest::Method;
use serde_json::Value;

use super::{matrix::MATRIX, operation, world::World};
use crate::harness::Reply;

/// The fields that name something which must exist: ids, a card's address and an approval.
const REPLACED: [&str; 5] = ["agent", "agents", "member", "url", "token"];
/// A website's origins are only compared.
const NEVER_CALLED: &str = "origins";

/// What the reference page fills in. Without one, it would make up a value for every field.
fn example<'a>(document: &'a Value, content: &'a Value) -> Option<&'a Value> {
    content.get("example").or_else(|| {
        let schema = document.pointer(content["schema"]["$ref"].as_str()?.strip_prefix('#')?)?;
        schema["examples"].get(0)
    })
}

fn body_of(example: &Value, working_body: &str) -> String {
    let Some(mut fields) = example.as_object().cloned() else { return example.as_str().unwrap().into() };
    let working: Value = serde_json::from_str(working_body).unwrap();
    for (name, value) in &mut fields {
        if REPLACED.contains(&name.as_str()) {
            assert_eq!(value.is_array(), working[name].is_array(), "`{name}` has the wrong shape in {example}");
            *value = working[name].clone();
        } else if name != NEVER_CALLED {
            assert!(!value.to_string().contains("://"), "the server might call `{name}` of {example}; replace it");
        }
    }
    Value::from(fields).to_string()
}

#[tokio::test]
async fn every_request_body_has_an_example_that_the_server_accepts() {
    let mut world = World::new().await;
    let document = world.app.get("/openapi.json").await.ok();
    let (mut faults, mut sent) = (Vec::new(), 0);

    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, call) in item.as_object().unwrap() {
            let name = operation(method, path);
            let contents = call["requestBody"]["content"].as_object().into_iter().flatten();
            // These are files that the reader chooses.
            let files = ["application/zip", "multipart/form-data"];
            for (media_type, content) in contents.filter(|(media_type, _)| !files.contains(&media_type.as_str())) {
                let Some(example) = example(&document, content) else {
                    faults.push(format!("{name} has no example for {media_type}"));
                    continue;
                };
                let row = MATRIX.iter().find(|row| operation(row.method, row.address) == name).expect(&name);
                let (address, working_body) = world.fill(row.address, row.body).await;
                let request = world.owner.request(row.method.parse::<Method>().unwrap(), &address);
                let body = body_of(example, &working_body);
                let reply = Reply::to(request.header("content-type", media_type).body(body)).await;
                if reply.status >= 300 {
                    faults.push(format!("{name} refuses {example}: {}", reply.text()));
                }
                sent += 1;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(sent, MATRIX.iter().filter(|row| !row.body.is_empty()).count());
}
