use serde_json::{Value, json};

use super::{CREATE, with_push};
use crate::{
    door::Depot,
    harness::{message, message_with},
};

const GET: &str = "GetTaskPushNotificationConfig";
const LIST: &str = "ListTaskPushNotificationConfigs";
const DELETE: &str = "DeleteTaskPushNotificationConfig";

#[tokio::test]
async fn the_card_and_the_door_follow_the_switch() {
    let (depot, receiver) = Depot::pushing().await;
    assert_eq!(depot.owner.card(&depot.agent).await["capabilities"]["pushNotifications"], true);
    let task = depot.alder.ask("bolts?").await;

    depot.switch_push(false).await;

    assert_eq!(depot.owner.card(&depot.agent).await["capabilities"]["pushNotifications"], false);
    for method in [CREATE, GET, LIST, DELETE] {
        let params = json!({"taskId": task["id"], "id": "a", "url": receiver.origin});
        assert_eq!(depot.alder.error_code(method, params).await, -32003, "{method}");
    }
    assert_eq!(depot.alder.error_code("SendMessage", with_push(message("bolts?"), &receiver.origin)).await, -32003);
    assert_eq!(depot.app.sql.count("tasks").await, 1);
}

#[tokio::test]
async fn a_config_is_set_read_listed_and_deleted_in_both_revisions() {
    let (Depot { alder, app, .. }, receiver) = Depot::pushing().await;
    let (task, url) = (alder.ask("bolts?").await["id"].take(), receiver.at("/hidden-path"));

    let authentication = json!({"scheme": "Bearer", "credentials": "hidden-credentials"});
    let given = json!({"taskId": task, "url": url, "token": "hidden-token", "authentication": authentication});
    let created = alder.result(CREATE, given).await;
    let (id, scheme) = (created["id"].as_str().unwrap(), json!({"scheme": "Bearer"}));
    assert_eq!(
        created,
        json!({"id": id, "taskId": task, "url": url, "token": "hidden-token", "authentication": scheme})
    );
    assert_eq!(alder.result(GET, json!({"task_id": task, "id": id})).await, created);
    assert_eq!(alder.result(LIST, json!({"taskId": task})).await, json!({"configs": [created], "nextPageToken": ""}));
    for table in ["push_configs", "deliveries"] {
        assert!(!app.sql.text_of(table).await.contains("hidden"), "{table}");
    }

    let old = |config: Value| json!({"taskId": task, "pushNotificationConfig": config});
    alder.result("tasks/pushNotificationConfig/set", old(json!({"url": receiver.at("/replaced")}))).await;
    let set = alder.result("tasks/pushNotificationConfig/set", old(json!({"url": url}))).await;
    assert_eq!(set, old(json!({"id": task, "url": url})));
    assert_eq!(alder.result("tasks/pushNotificationConfig/get", json!({"id": task})).await, set);
    let first = json!({"id": id, "url": url, "token": "hidden-token", "authentication": {"schemes": ["Bearer"]}});
    assert_eq!(alder.result("tasks/pushNotificationConfig/list", json!({"id": task})).await, json!([old(first), set]));

    let named = json!({"id": task, "pushNotificationConfigId": task});
    let deleted = alder.call("tasks/pushNotificationConfig/delete", named).await.ok();
    assert_eq!(deleted.get("result"), Some(&Value::Null));
    for _ in 0..2 {
        assert_eq!(alder.result(DELETE, json!({"taskId": task, "id": id})).await, json!({}));
    }
    assert_eq!(alder.error_code(GET, json!({"taskId": task, "id": id})).await, -32001);
    assert_eq!(alder.result(LIST, json!({"taskId": task})).await["configs"], json!([]));
}

#[tokio::test]
async fn another_partners_task_is_not_found() {
    let (depot, receiver) = Depot::pushing().await;
    let task = depot.ask_for_push(&receiver).await["id"].take();
    let birch = depot.owner.create_partner("Birch", &[&depot.agent]).await;
    depot.owner.update_partner(&birch, json!({"push_origins": [receiver.origin]})).await;
    let birch = depot.app.caller(&depot.agent, &birch);

    for method in [CREATE, GET, LIST, DELETE] {
        let params = json!({"taskId": task, "id": task, "url": receiver.origin});
        assert_eq!(birch.error_code(method, params).await, -32001, "{method}");
    }
    let reply = with_push(message_with("more", json!({"taskId": task})), &receiver.origin);
    assert_eq!(birch.error_code("SendMessage", reply).await, -32001);
    assert_eq!(depot.app.sql.count("push_configs").await, 1);
}

#[tokio::test]
async fn a_bad_config_is_refused_by_its_field_and_a_task_has_only_so_many() {
    let (Depot { alder, app: _app, .. }, receiver) = Depot::pushing().await;
    let (task, url) = (alder.ask("bolts?").await["id"].take(), &receiver.origin);
    let refusal = async |params: Value| {
        let error = alder.call(CREATE, params).await.json()["error"].take();
        assert_eq!(error["code"], -32602, "{error}");
        error["message"].as_str().unwrap().to_owned()
    };

    for (params, field) in [
        (json!({"url": url}), "params.taskId"),
        (json!({"taskId": task}), "params.url"),
        (json!({"taskId": task, "url": url, "id": "a\u{0}"}), "params.id"),
        (json!({"taskId": task, "url": url, "token": "a\r\nHost: b"}), "params.token"),
        (json!({"taskId": task, "url": url, "token": "a".repeat(5_000)}), "params.token"),
        (json!({"taskId": task, "url": url, "authentication": {"credentials": "a"}}), "params.authentication"),
    ] {
        assert!(refusal(params).await.starts_with(field), "{field}");
    }
    let numbered = |number: u8| json!({"taskId": task, "url": url, "id": number.to_string()});
    for number in (0..10).chain([0]) {
        alder.result(CREATE, numbered(number)).await;
    }
    assert!(refusal(numbered(10)).await.contains("at most 10"));
}
