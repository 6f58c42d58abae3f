//! The old session, password and invitation. The only address used is the invitation's, as it was handed out.

use reqwest::Method;

use super::fixture::Fixture;
use crate::harness::{Reply, TestApp};

pub async fn the_session_the_password_and_the_invitation_work(app: &TestApp, fixture: &Fixture) {
    let (invitation, email) = (fixture.fact("/invitation/url"), fixture.fact("/session/email"));
    let inviter = app.with_token(fixture.fact("/invitation/token"));
    let is_member = async || inviter.items("/members").await.iter().any(|member| member["email"] == email);
    assert_eq!(open(app, fixture.fact("/invitation/withdrawn"), "").await.status, 404);

    // The page names whoever is signed in.
    assert!(open(app, invitation, fixture.fact("/session/cookie")).await.text().contains(email));
    let page = open(app, invitation, fixture.fact("/session/ended")).await;
    assert_eq!((page.status, page.text().contains(email)), (200, false));

    // An account that exists joins only with its password.
    let wrong = submit(app, &page, &[("email", email), ("password", "not the password")]).await;
    assert_eq!((wrong.status / 100, is_member().await), (4, false), "{}", wrong.text());
    let right = submit(app, &page, &[("email", email), ("password", fixture.fact("/password"))]).await;
    assert!(is_member().await, "{}", right.text());
    assert_eq!(open(app, invitation, "").await.status, 404);
}

/// Follows redirects, as a browser would.
async fn open(app: &TestApp, address: &str, cookie: &str) -> Reply {
    let mut address = address.to_owned();
    for _ in 0..5 {
        let reply = Reply::to(app.request(Method::GET, &address).header("cookie", cookie)).await;
        if reply.header("location").is_empty() {
            return reply;
        }
        address = reply.header("location").into();
    }
    panic!("{address} redirects too often");
}

/// Sends the page's form that asks for a password, with its hidden fields.
async fn submit(app: &TestApp, page: &Reply, typed: &[(&str, &str)]) -> Reply {
    let mut forms = page.text().split("<form").skip(1).map(|rest| rest.split_once("</form>").unwrap().0);
    let form = forms.find(|form| form.contains("name=\"password\"")).expect("a form that asks for a password");
    let hidden = form.split('<').filter(|tag| tag.contains("type=\"hidden\""));
    let hidden = hidden.map(|tag| (attribute(tag, "name"), attribute(tag, "value")));
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(hidden).extend_pairs(typed).finish();
    let request = app.request(Method::POST, attribute(form, "action"));
    Reply::to(request.header("content-type", "application/x-www-form-urlencoded").body(body)).await
}

fn attribute<'a>(html: &'a str, name: &str) -> &'a str {
    html.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0
}
