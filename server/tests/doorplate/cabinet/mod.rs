//! The cabinet over plain HTTP. What needs a browser is in `end2end/`.

mod access;
mod guards;

use reqwest::{Method, RequestBuilder};

use crate::harness::{Client, PASSWORD, Reply, TestApp};

/// Sends what a browser with this cookie would.
struct Browser {
    client: Client,
    cookie: String,
}

impl Browser {
    fn stranger(app: &TestApp) -> Self {
        Self { client: Client::clone(app), cookie: String::new() }
    }

    async fn signed_in(app: &TestApp, email: &str) -> Self {
        let stranger = Self::stranger(app);
        let reply = stranger.call("lobby/sign-in", &[("email", email), ("password", PASSWORD)]).await;
        reply.ok();
        Self { cookie: reply.header("set-cookie").split(';').next().unwrap().into(), ..stranger }
    }

    fn request(&self, method: Method, address: &str) -> RequestBuilder {
        self.client.request(method, address).header("cookie", &self.cookie)
    }

    async fn get(&self, address: &str) -> Reply {
        Reply::to(self.request(Method::GET, address)).await
    }

    fn form(&self, endpoint: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.request(Method::POST, &format!("/cabinet/do/{endpoint}")).body(body)
    }

    async fn call(&self, endpoint: &str, fields: &[(&str, &str)]) -> Reply {
        Reply::to(self.form(endpoint, fields)).await
    }
}
