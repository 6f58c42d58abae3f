//! A member's own message to a counterparty.

use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    CounterpartyId, Error, Result,
    directory::{TrialAnswer, TrialMessage},
    tasks::Remark,
};

use super::{read, tab};
use crate::{action::*, page_update::PageUpdate, pages::turn, request::MemberRequest, screen::Screen, ui::*};

const ANSWER_SLOT: &str = "trial";

pub async fn page(request: MemberRequest, id: CounterpartyId) -> Result<Screen> {
    let detail = read(&request, id).await?;
    let skills = or_any("Any skill", detail.skills.into_iter().map(|skill| (skill.id, skill.name)));
    Ok(tab(request.team, detail.summary, "Try it", move || {
        view! {
            <Panel title="Try it" lead="Sends one message with the stored key. Neither it nor the answer is kept.">
                <Form action=TryCounterparty::PATH submit="Send">
                    <Hidden name="id" value=id />
                    <TextArea label="Message" name="text" sends=true />
                    <TextArea
                        label="JSON part"
                        name="data"
                        source=true
                        hint="Optional, for a skill that takes structured input."
                    />
                    <Select
                        label="Skill"
                        name="skill"
                        options=skills
                        hint="The input is checked against this skill before anything is sent."
                    />
                </Form>
            </Panel>
            <Slot name=ANSWER_SLOT />
        }
    }))
}

fn exchange(id: CounterpartyId, asked: String, answer: TrialAnswer) -> impl IntoView {
    let remarks: Vec<_> = answer.remarks.into_iter().map(|text| Remark::Reasoning { text }).collect();
    let aside = badge(if answer.state == "completed" { Tone::Good } else { Tone::Warn }, &answer.state);
    let task = answer.task_id.filter(|_| answer.state == "input-required").unwrap_or_default();
    // The label wraps its field, because ids are numbered for each rendering and the page has its own.
    let reply = answer.context_id.map(|context| {
        view! {
            <Form action=TryCounterparty::PATH submit="Reply" look=Look::Plain>
                <Hidden name="id" value=id />
                <Hidden name="context_id" value=context />
                <Hidden name="task_id" value=task />
                <label class="field">
                    "Go on in this thread"<input class="control" name="text" dir="auto" autocomplete="off" />
                </label>
            </Form>
        }
    });
    view! {
        <Panel title="Answer" aside>
            <div class="answer">
                {(!asked.is_empty()).then(|| turn::asked(asked))} {turn::answer(&remarks, &answer.text, &answer.data)}
                {turn::files(None, &answer.files)} {turn::notice_and_cause(answer.note, None)}
            </div>
            {reply}
        </Panel>
    }
}

#[server(prefix = "", endpoint = "counterparties/try")]
async fn try_counterparty(
    id: CounterpartyId,
    text: String,
    data: Option<String>,
    skill: Option<String>,
    context_id: Option<String>,
    task_id: Option<String>,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let data = data.filter(|typed| !typed.trim().is_empty()).map(|typed| serde_json::from_str(&typed)).transpose();
    let data = data.map_err(|cause| Error::invalid("data", format!("This is not JSON: {cause}.")))?;
    let answer =
        directory::try_it(&app, &member, id, TrialMessage { text: text.clone(), data, skill, context_id, task_id })
            .await?;
    Ok(PageUpdate::default().inserting(ANSWER_SLOT, || exchange(id, text, answer)))
}
