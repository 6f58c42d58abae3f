use std::process::Output;

use super::{browser::Browser, listed};
use crate::harness::{PASSWORD, TestApp};

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn complaint(output: Output) -> String {
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn an_account_and_its_token_are_made_beside_a_running_server_without_the_master_key() {
    let app = TestApp::without_accounts(&[]).await;
    std::fs::remove_file(app.data_dir().join("master.key")).unwrap();
    for (email, is_operator) in [("First@example.com", true), ("second@example.com", false)] {
        printed(app.admin(&["create-user", "--email", email, "--team", "Yard"], "\u{feff} two words \r\n").await);
        let token = printed(app.admin(&["create-token", "--email", email], "").await);
        let me = app.with_token(token.strip_suffix('\n').unwrap()).get("/me").await.ok();
        assert_eq!((me["email"].as_str().unwrap(), me["is_operator"] == true), (&*email.to_lowercase(), is_operator));
        assert_eq!(Browser::new(&app).sign_in(email, " two words ").await, Ok(()));
    }
}

#[tokio::test]
async fn a_command_that_cannot_run_names_the_cause() {
    let (app, owner) = TestApp::with_owner().await;
    for (words, stdin, cause) in [
        (&["create-user", "--email", "OWNER@example.com", "--team", "Yard"][..], PASSWORD, "already has an account"),
        (&["create-user", "--email", "new@example.com", "--team", "Yard"], "", "8 to 1024 characters"),
        (&["create-user", "--email", "new@example.com", "--team", " "], PASSWORD, "team must not be empty"),
        (&["create-token", "--email", "new@example.com"], "", "no such account"),
        (&["create-token", "--email", &owner.email, "--team", "Yard"], "", "no such team"),
        (&["reset-password", "--email", "new@example.com"], PASSWORD, "no such account"),
    ] {
        let complaint = complaint(app.admin(words, stdin).await);
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[tokio::test]
async fn a_token_can_be_for_a_named_team_and_read_only() {
    let (app, owner) = TestApp::with_owner().await;
    domain::people::teams::create(&app.app, &app.member(&owner).await, "Research").await.unwrap();
    let words = ["create-token", "--email", &owner.email, "--team", "research", "--read-only"];
    let reader = app.with_token(printed(app.admin(&words, "").await).trim());
    assert_eq!(reader.get("/team").await.ok()["name"], "Research");
    reader.patch("/team", serde_json::json!({"name": "Other"})).await.refused(403);
}

#[tokio::test]
async fn a_reset_lets_a_locked_out_owner_in_and_everyone_else_out() {
    let (app, owner) = TestApp::with_owner().await;
    let intruder = Browser::signed_in(&app, &owner.email).await;
    let mut browser = Browser::new(&app);
    while browser.sign_in(&owner.email, "forgotten").await.unwrap_err().kind != types::ErrorKind::Throttled {}

    printed(app.admin(&["reset-password", "--email", &owner.email], "a new password\n").await);
    assert!(intruder.member().await.is_none());
    assert_eq!(browser.sign_in(&owner.email, "a new password").await, Ok(()));
    assert_eq!(listed(&owner, "/audit?action=account.password_reset", "via").await, ["cli"]);
    assert_eq!(listed(&owner, "/audit?action=account.password_reset", "actor").await, ["command line"]);
}
