//! An agent on a website: its snippet, its settings and what visitors have used.

use domain::publishing::bindings;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, TeamId,
    cabinet::TeamPage,
    channels::{Channel, VisitorUsage, WebsiteBinding, WebsiteChannel, WebsitePatch, WebsiteSettings},
};

use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, typed, ui::*};

pub(super) fn content(team: TeamId, id: AgentId, channel: WebsiteChannel, visibility: Option<AnyView>) -> AnyView {
    let Some(WebsiteBinding { snippet, binding, settings }) = channel.binding else {
        return view! {
            <Setting title="Publish on a website" text="You name the sites, and get one line of HTML to put on them.">
                <FormDialog button="Set up" look=Look::Plain title="Publish on a website" action=SaveWebsite::PATH submit="Publish">
                    {anyone_can_ask("will be able to")}
                    <Fields id settings=WebsiteSettings::default() />
                </FormDialog>
            </Setting>
        }
        .into_any();
    };
    let usage = usage(&channel.usage, &settings);
    let conversations = href(team, TeamPage::Conversations).with("agent", id).with("kind", "visitor");
    let sites = format!("Shown on {}.", words::first_few(&settings.origins, 3));
    view! {
        {anyone_can_ask("can")}
        <div class="stack tight" data-key="snippet">
            <Copyable what="snippet" text=snippet />
            <p class="hint">
                "Put this line on each page that should have the chat. "
                <a href=binding.url target="_blank">"Try the chat"</a>
                {may_open(&conversations).then(|| view! { ", or "<a href=conversations>"read what visitors asked"</a> })}
                "."
            </p>
        </div>
        {usage}
        <Setting title="Sites, colour and limits" text=sites>
            <FormDialog button="Change" look=Look::Plain title="Website settings" action=SaveWebsite::PATH submit="Save changes">
                <Fields id settings />
            </FormDialog>
        </Setting>
        {visibility}
        <Setting title="Unpublish" text="Takes the chat off your sites. Its conversations stay.">
            <Confirm button="Unpublish" title="Take the chat off your sites?" action=UnpublishWebsite::PATH submit="Unpublish the chat">
                <Hidden name="id" value=id />
                <p>"Running answers end and nobody can ask any more. The sites, colour and limits are forgotten."</p>
            </Confirm>
        </Setting>
    }
    .into_any()
}

fn anyone_can_ask(can: &str) -> AnyView {
    let lead = format!("Anyone on the internet {can} ask this agent. ");
    view! {
        <Notice tone=Tone::Warn>
            <strong>{lead}</strong>
            "They need no key, can learn whatever its skills and instructions say, and spend your tokens up to the daily \
             cap. The list of sites only decides where the chat may be shown."
        </Notice>
    }
    .into_any()
}

fn usage(used: &VisitorUsage, limits: &WebsiteSettings) -> AnyView {
    let of = |used, limit| format!("{} of {}", words::number(used), words::number(limit));
    let stored = format!("{} of {}", words::bytes(used.stored_bytes), words::bytes(limits.storage_mib << 20));
    let full = if used.stored_bytes >> 20 >= limits.storage_mib {
        Some("The storage is full. Visitors are refused until you erase conversations or raise the limit.")
    } else {
        let is_spent = used.tasks_today >= limits.daily_tasks || used.tokens_today >= limits.daily_tokens;
        is_spent.then_some("Today's cap is reached. Visitors are refused until midnight UTC, or until you raise it.")
    };
    let facts = [
        fact("Tasks today", of(used.tasks_today, limits.daily_tasks)),
        fact("Tokens today", of(used.tokens_today, limits.daily_tokens)),
        fact("Stored", stored),
    ];
    view! {
        {full.map(|full| view! { <Notice tone=Tone::Bad>{full}</Notice> })}
        <dl class="facts" data-key="usage">{facts.into_iter().collect_view()}</dl>
    }
    .into_any()
}

#[component]
fn Fields(id: AgentId, settings: WebsiteSettings) -> impl IntoView {
    let number = |label: &'static str, name: &'static str, value: i64| {
        view! { <Input label name value=words::number(value) inputmode="numeric" /> }.into_any()
    };
    let together = [
        number("Tasks a day", "daily_tasks", settings.daily_tasks),
        number("Tokens a day", "daily_tokens", settings.daily_tokens),
        number("Tasks at once", "concurrent_tasks", settings.concurrent_tasks),
        number("Storage in MiB", "storage_mib", settings.storage_mib),
    ];
    let each = [
        number("Messages a minute", "messages_per_minute_per_address", settings.messages_per_minute_per_address),
        number("Messages a day", "daily_messages_per_address", settings.daily_messages_per_address),
    ];
    let (tasks, tokens) = (words::count(settings.daily_tasks, "task"), words::count(settings.daily_tokens, "token"));
    let is_published = !settings.origins.is_empty();
    view! {
        <Hidden name="id" value=id />
        <TextArea
            label="Sites"
            name="origins"
            value=settings.origins.join("\n")
            rows=2
            placeholder="https://www.example.com"
            hint="One on each line. With and without “www” are two sites."
        />
        <Input
            label="Colour"
            name="color"
            value=settings.color.unwrap_or_default()
            placeholder="The page's own"
            hint="Such as #0b6e4f. Left empty, the chat takes the page's accent-color or theme-color."
        />
        <details open=is_published>
            <summary>{format!("Limits: {tasks} and {tokens} a day")}</summary>
            <div class="stack">
                <p class="hint">"For all visitors together. Days are UTC."</p>
                <div class="columns narrow">{together.into_iter().collect_view()}</div>
                <p class="hint">"For each IP address."</p>
                <div class="columns narrow">{each.into_iter().collect_view()}</div>
            </div>
        </details>
    }
}

#[server(prefix = "", endpoint = "website/save")]
#[allow(clippy::too_many_arguments, reason = "one for each field of the form")]
async fn save_website(
    id: AgentId,
    origins: String,
    color: String,
    messages_per_minute_per_address: String,
    daily_messages_per_address: String,
    daily_tasks: String,
    daily_tokens: String,
    concurrent_tasks: String,
    storage_mib: String,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let number = |field: &str, typed: String| typed::number(field, &typed).map(Some);
    let patch = WebsitePatch {
        origins: Some(typed::list(&origins)),
        color: Some(Some(color).filter(|color| !color.trim().is_empty())),
        messages_per_minute_per_address: number("messages_per_minute_per_address", messages_per_minute_per_address)?,
        daily_messages_per_address: number("daily_messages_per_address", daily_messages_per_address)?,
        daily_tasks: number("daily_tasks", daily_tasks)?,
        daily_tokens: number("daily_tokens", daily_tokens)?,
        concurrent_tasks: number("concurrent_tasks", concurrent_tasks)?,
        storage_mib: number("storage_mib", storage_mib)?,
    };
    bindings::publish_on_website(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast("The website's chat is saved"))
}

#[server(prefix = "", endpoint = "website/unpublish")]
async fn unpublish_website(id: AgentId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    bindings::unpublish(&app, &member, id, Channel::Website).await?;
    Ok(PageUpdate::toast("The chat is off your sites"))
}
