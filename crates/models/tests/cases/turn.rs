//! One case: a turn against a stand-in, and what must come of it.

use std::time::Duration;

use models::{
    Call, Content, Effort, Event, Exchange, Protocol, Provider, ProviderError, Quirks, Request, TokenCounts, Tool,
    USUAL_CAP,
};
use outbound::Policy;
use serde_json::{Value, json};
use url::Url;

use crate::{
    rules::{self, KEY, Rule},
    stand_in::{Reply, StandIn},
};

pub struct Case {
    pub name: &'static str,
    pub protocol: Protocol,
    pub replies: Vec<Reply>,
    /// Beside the protocol's own.
    pub rule: Rule,
    pub path: &'static str,
    pub model: &'static str,
    pub effort: Option<Effort>,
    pub history: Vec<Exchange>,
    pub message: Vec<Content>,
    pub silence: Duration,
    /// No earlier reply has shown how the model begins.
    pub is_new_model: bool,
    pub expected: Expected,
}

#[derive(Default)]
pub struct Expected {
    /// All text that was handed out and not retracted.
    pub answer: &'static str,
    pub reasoning: &'static str,
    /// Each as its name and its arguments.
    pub calls: &'static [&'static str],
    /// A part of the cause, and whether it is worth another try.
    pub error: Option<(&'static str, bool)>,
    pub retry_after: Option<Duration>,
    pub was_not_read: bool,
    pub was_retracted: bool,
    /// The last call's input, cached, output and reasoning tokens.
    pub tokens: [i64; 4],
    pub quirks: Quirks,
    /// What stands at JSON pointers in the last request that was answered.
    pub sent: Vec<(&'static str, Value)>,
}

#[derive(Default)]
struct Heard {
    answer: String,
    reasoning: String,
    calls: Vec<String>,
    was_retracted: bool,
    counts: TokenCounts,
    quirks: Quirks,
}

pub fn provider(protocol: Protocol, address: &str, key: &str, silence: Duration) -> Provider {
    let url = Url::parse(address).unwrap();
    let http = Policy::default().trusting(&url).client_for(&url).unwrap();
    Provider::new(protocol, url, Some(key.into()), http, silence)
}

impl Case {
    pub fn new(name: &'static str, protocol: Protocol, replies: impl Into<Vec<Reply>>, expected: Expected) -> Self {
        Self {
            name,
            protocol,
            replies: replies.into(),
            rule: |_| Ok(()),
            path: "/v1/",
            model: "plain",
            effort: None,
            history: Vec::new(),
            message: vec![Content::Text("When?".into())],
            silence: Duration::from_secs(60),
            is_new_model: false,
            expected,
        }
    }

    pub fn at(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub async fn check(self) {
        let Self { name, protocol, model, effort, expected, .. } = self;
        let replies = self.replies.len();
        let stand_in = StandIn::start(vec![rules::of(protocol), self.rule], self.replies).await;
        let provider = provider(protocol, &format!("{}{}", stand_in.origin, self.path), KEY, self.silence);
        let (request, mut heard) = (Request::new("Be brief.".into(), self.history, self.message), Heard::default());
        heard.quirks.plain_efforts.extend((!self.is_new_model).then_some(effort));

        let error = run(&provider, model, effort, request, &mut heard).await.err();

        heard.quirks.plain_efforts.clear();
        let cause = error.as_ref().map(|error| (provider.describe(error), error.is_transient()));
        match (&cause, expected.error) {
            (Some((cause, may_pass)), Some((part, passes))) if cause.contains(part) && *may_pass == passes => {}
            (None, None) => {}
            (_, wanted) => panic!("{name}: ended with {cause:?}, not {wanted:?}"),
        }
        assert_eq!(error.as_ref().and_then(ProviderError::retry_after), expected.retry_after, "{name}");
        assert_eq!(error.is_some_and(|error| error.was_not_read()), expected.was_not_read, "{name}");
        assert_eq!((&*heard.answer, &*heard.reasoning), (expected.answer, expected.reasoning), "{name}");
        assert_eq!(heard.calls, expected.calls, "{name}");
        assert_eq!((heard.was_retracted, &heard.quirks), (expected.was_retracted, &expected.quirks), "{name}");
        let TokenCounts { input, cached, output, reasoning } = heard.counts;
        assert_eq!([input.unwrap_or(0), cached, output.unwrap_or(0), reasoning], expected.tokens, "{name}");
        let answered = stand_in.answered();
        assert_eq!(answered.len(), replies, "{name}");
        assert!(stand_in.refused() == 0 || heard.quirks != Quirks::default(), "{name}: a refusal taught nothing");
        for (pointer, value) in expected.sent {
            let sent = answered.last().unwrap().body.pointer(pointer).unwrap_or(&Value::Null);
            assert_eq!(sent, &value, "{name}: {pointer}");
        }
    }
}

async fn run(
    provider: &Provider,
    model: &str,
    effort: Option<Effort>,
    mut request: Request,
    heard: &mut Heard,
) -> Result<(), ProviderError> {
    let tools = [Tool::new("find", "Finds.", json!({"type": "object"}))];
    loop {
        let answer_now = !heard.calls.is_empty();
        let call = Call {
            model,
            request: &request,
            tools: &tools,
            answer_now,
            effort,
            cap: USUAL_CAP,
            window: None,
            is_private: false,
        };
        let mut reply = provider.stream(&call, &Default::default(), &mut heard.quirks).await?;
        let end = loop {
            match reply.next().await? {
                Event::Received(_) => {}
                Event::Text(text) => heard.answer += &text,
                Event::Reasoning(text) => heard.reasoning += &text,
                Event::Retracted => (heard.answer, heard.was_retracted) = (String::new(), true),
                Event::Counted(counts) => heard.counts = counts,
                Event::End(end) => break end,
            }
        };
        reply.teach(&mut heard.quirks);
        let Some(asked) = end.tools else { return Ok(()) };
        heard.calls.extend(asked.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)));
        let results = vec!["Nine.".into(); asked.calls.len()];
        request.add_tool_results(asked, results);
    }
}
