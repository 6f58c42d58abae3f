use super::{WithOauth, encoded, post_form, refusal, text};

#[tokio::test]
async fn a_refresh_token_works_once_and_its_reuse_ends_the_consent() {
    let mut on = WithOauth::open().await;
    let first = on.connect().await;
    on.depot.app.restart().await;
    let second = on.refresh(&first, &[]).await.ok();
    let third = on.refresh(&second, &[]).await.ok();
    assert_eq!(on.statuses(&third).await, [200, 200]);

    assert_eq!(refusal(&on.refresh(&second, &[]).await), "400 invalid_grant");
    assert_eq!(on.statuses(&third).await, [401, 401]);
    assert_eq!(refusal(&on.refresh(&third, &[]).await), "400 invalid_grant");
}

#[tokio::test]
async fn a_consent_ends_after_thirty_days_without_a_renewal() {
    let on = WithOauth::open().await;
    let pass_days = async |days: i64| {
        on.app.sql.run(&format!("UPDATE consents SET expires_at = expires_at - {}", days * 86_400_000)).await
    };
    let mut tokens = on.connect().await;
    for _ in 0..2 {
        pass_days(29).await;
        tokens = on.refresh(&tokens, &[]).await.ok();
    }
    pass_days(30).await;
    assert_eq!(refusal(&on.refresh(&tokens, &[]).await), "400 invalid_grant");
    assert!(on.browser.get("/partner/apps").await.text().contains("No app is connected"));
}

#[tokio::test]
async fn an_app_that_renews_too_often_is_told_to_wait_and_keeps_its_token() {
    let on = WithOauth::open().await;
    let tokens = on.connect().await;
    on.app.sql.run("UPDATE consents SET rate_full_at = rate_full_at + 3600000000000").await;
    assert_eq!(refusal(&on.refresh(&tokens, &[]).await), "429 temporarily_unavailable");
    on.app.sql.run("UPDATE consents SET rate_full_at = 0").await;
    on.refresh(&tokens, &[]).await.ok();
}

#[tokio::test]
async fn an_app_ends_its_own_consent_with_either_token() {
    let on = WithOauth::open().await;
    let other = on.register(serde_json::json!({"token_endpoint_auth_method": "none"})).await.ok();
    for kind in ["access_token", "refresh_token"] {
        let tokens = on.connect().await;
        for (client, status) in [(&text(&other, "client_id"), 200), (&on.client, 401)] {
            let form = encoded(&[("client_id", client), ("token", &text(&tokens, kind))], &[]);
            post_form(&on.app, "/oauth/revoke", form).await.ok();
            assert_eq!(on.statuses(&tokens).await, [status; 2]);
        }
    }
}
