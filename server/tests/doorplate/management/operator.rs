use domain::people::teams;
use serde_json::json;
use types::team::Role;

use crate::harness::TestApp;

#[tokio::test]
async fn the_operator_keeps_a_team_until_the_role_has_been_passed_on() {
    let (app, operator) = TestApp::with_owner().await;
    let admin = app.add_member(&operator, "admin@example.com", Role::Admin).await;
    let membership = format!("/members/{}", operator.id);

    assert_eq!(admin.get(&format!("{membership}/departure")).await.ok()["is_operators_last_team"], true);
    for remover in [&admin, &operator] {
        assert!(remover.delete(&membership).await.refused(409)["detail"].as_str().unwrap().contains("operator"));
    }
    let outsider = json!({"member": app.other_team().await.id});
    assert_eq!(operator.put("/operator", outsider).await.refused(422)["field"], "member");
    operator.put("/operator", json!({"member": admin.id})).await.ok();

    assert_eq!(app.sql.all::<String>("SELECT email FROM users WHERE is_operator").await, [admin.email.as_str()]);
    operator.get("/origin-card").await.refused(403);
    admin.get("/origin-card").await.ok();
    admin.delete(&membership).await.ok();
}

#[tokio::test]
async fn an_operator_with_another_team_can_be_removed_from_this_one() {
    let (app, operator) = TestApp::with_owner().await;
    let admin = app.add_member(&operator, "admin@example.com", Role::Admin).await;
    teams::create(&app.app, &app.member(&operator).await, "Research").await.unwrap();

    admin.delete(&format!("/members/{}", operator.id)).await.ok();
}

#[tokio::test]
async fn the_command_line_appoints_an_operator() {
    let (app, former) = TestApp::with_owner().await;
    let other = app.other_team().await;

    assert!(app.admin(&["set-operator", "--email", &other.email], "").await.status.success());

    assert_eq!(other.get("/me").await.ok()["is_operator"], true);
    assert_eq!(former.get("/me").await.ok()["is_operator"], false);
    assert_eq!(other.items("/audit").await[0]["action"], "account.made_operator");
}

#[tokio::test]
async fn the_operator_is_not_left_as_a_viewer_who_could_do_nothing_for_the_server() {
    let (app, operator) = TestApp::with_owner().await;
    let admin = app.add_member(&operator, "admin@example.com", Role::Admin).await;
    let viewer = app.add_member(&operator, "viewer@example.com", Role::Viewer).await;

    admin.patch(&format!("/members/{}", operator.id), json!({"role": "viewer"})).await.refused(409);
    operator.put("/operator", json!({"member": viewer.id})).await.refused(422);
    assert!(!app.admin(&["set-operator", "--email", &viewer.email], "").await.status.success());
}

#[tokio::test]
async fn a_team_in_which_the_operator_is_a_viewer_does_not_count_as_another() {
    let (app, operator) = TestApp::with_owner().await;
    let (host, membership) = (app.other_team().await, format!("/members/{}", operator.id));
    let join = "INSERT INTO memberships (team_id, user_id, role, created_at) VALUES ($1, $2, 'viewer', 0)";
    app.sql.run_with(join, vec![host.team.into(), operator.id.into()]).await;

    assert!(operator.delete("/team").await.refused(409)["detail"].as_str().unwrap().contains("operator"));
    let admin = app.add_member(&operator, "admin@example.com", Role::Admin).await;
    admin.patch(&membership, json!({"role": "viewer"})).await.refused(409);
    admin.delete(&membership).await.refused(409);

    host.patch(&membership, json!({"role": "member"})).await.ok();
    admin.patch(&membership, json!({"role": "viewer"})).await.ok();
    admin.delete(&membership).await.ok();
}
