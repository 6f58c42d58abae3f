//! What holds on every channel, and the website's own promises.
//!
//! A new channel is a variant of [`Channel`], an arm in each `match` here, and a line in `on_every_channel!`.

/// Makes a test of each story for each channel.
macro_rules! on_every_channel {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            on_every_channel!(@ $story: a2a => A2a, mcp => Mcp, website => Website);
        }
    )*};
    (@ $story:ident: $($test:ident => $channel:ident),*) => {$(
        #[tokio::test]
        async fn $test() {
            super::$story($crate::channels::Published::on($crate::channels::Channel::$channel).await).await;
        }
    )*};
}

mod bindings;
mod limits;
mod revocation;
mod visitors;
mod website_access;

use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

use crate::{
    door::Depot,
    harness::{Reply, SITE, TestApp, Visitor, mcp_result, message},
};

#[derive(Clone, Copy)]
enum Channel {
    A2a,
    Mcp,
    Website,
}

#[derive(Clone, Copy)]
enum Limit {
    MessagesPerMinute,
    TasksAtOnce,
    Tasks,
    Tokens,
    StorageMib,
}

/// An agent that is published on one channel alone, and a caller there.
struct Published {
    depot: Depot,
    channel: Channel,
    visitor: Visitor,
}

impl Published {
    async fn on(channel: Channel) -> Self {
        let depot = Depot::on(TestApp::without_accounts(&["--trusted-proxies=127.0.0.1"]).await).await;
        depot.owner.unpublish(&depot.agent).await;
        let published = Self { visitor: depot.app.visitor(&depot.agent), depot, channel };
        published.publish().await;
        published
    }

    fn binding(&self) -> String {
        self.depot.agent.at(match self.channel {
            Channel::A2a => "channels/a2a",
            Channel::Mcp => "channels/mcp",
            Channel::Website => "channels/website",
        })
    }

    async fn publish(&self) {
        let body = if matches!(self.channel, Channel::Website) { json!({"origins": [SITE]}) } else { json!({}) };
        self.depot.owner.post(&self.binding(), body).await.ok();
    }

    async fn unpublish(&self) {
        self.depot.owner.delete(&self.binding()).await.ok();
    }

    async fn set(&self, limit: Limit, value: i64) {
        let (of_partner, of_website) = match limit {
            Limit::MessagesPerMinute => ("messages_per_minute", "messages_per_minute_per_address"),
            Limit::TasksAtOnce => ("concurrent_tasks", "concurrent_tasks"),
            Limit::Tasks => ("monthly_tasks", "daily_tasks"),
            Limit::Tokens => ("monthly_tokens", "daily_tokens"),
            Limit::StorageMib => ("storage_mib", "storage_mib"),
        };
        let Depot { owner, agent, partner, .. } = &self.depot;
        match self.channel {
            Channel::A2a | Channel::Mcp => owner.update_partner(partner, json!({of_partner: value})).await,
            Channel::Website => owner.publish_on_website(agent, json!({of_website: value})).await,
        };
    }

    /// A message whose answer is streamed.
    fn request(&self, replica: &TestApp, text: &str) -> RequestBuilder {
        match self.channel {
            Channel::A2a => self.depot.alder.on(replica).request("SendStreamingMessage", message(text)),
            Channel::Mcp => replica.mcp_client(&self.depot.agent, &self.depot.partner).asking(text),
            Channel::Website => self.visitor.on(replica).sending(text),
        }
    }

    async fn send(&self, replica: &TestApp, text: &str) -> Reply {
        Reply::to(self.request(replica, text)).await
    }

    /// The whole stream of a message that must be answered.
    async fn ask(&self, text: &str) -> String {
        let reply = self.send(&self.depot.app, text).await;
        assert!(reply.status == 200 && reply.text().to_lowercase().contains("completed"), "{reply:?}");
        reply.text().into()
    }

    /// A stream that has been read until it holds `piece`.
    async fn stream_until(&self, piece: &str) -> Response {
        let mut stream = self.request(&self.depot.app, "bolts?").send().await.unwrap();
        let mut read = Vec::new();
        while !String::from_utf8_lossy(&read).contains(piece) {
            read.extend(stream.chunk().await.unwrap().expect("a further piece"));
        }
        stream
    }

    async fn assert_limited(&self, replica: &TestApp, naming: &str) {
        let reply = self.send(replica, "nuts?").await;
        assert!(reply.text().contains(naming) && self.wait_in(&reply) > Some(0), "{reply:?}");
    }

    /// The seconds to wait, if the reply is the refusal at a limit. On MCP that is the tool's result.
    fn wait_in(&self, reply: &Reply) -> Option<u64> {
        match self.channel {
            Channel::Mcp => {
                let result = Some(mcp_result(reply)).filter(|result| result["isError"] == true)?;
                result["_meta"]["doorplate/retryAfterSeconds"].as_u64()
            }
            Channel::A2a | Channel::Website => reply.header("retry-after").parse().ok().filter(|_| reply.status == 429),
        }
    }

    async fn conversation(&self) -> String {
        format!("/conversations/{}", self.depot.owner.items("/conversations").await[0]["id"].as_str().unwrap())
    }

    /// As the team sees them, the latest first.
    async fn tasks(&self) -> Vec<Value> {
        self.depot.owner.items(&format!("{}/tasks", self.conversation().await)).await
    }
}
