use domain::tasks;
use leptos::prelude::*;
use types::{Result, cabinet::PartnerPage, partner_page::OwnTask};

use crate::{href::Href, pages::turn, request::PartnerRequest, screen::Screen, ui::*};

pub async fn page(PartnerRequest { app, signed_in, claim, .. }: PartnerRequest) -> Result<Screen> {
    let recent = tasks::own::recent(&app, &signed_in.holder, &claim).await?;
    let screen = Screen::new("Tasks", move || {
        let list = if recent.is_empty() {
            view! {
                <Empty glyph=Glyph::Conversation title="No tasks yet" text="Each call with your key is listed here.">
                    <a class="button primary" href=Href::from(PartnerPage::Agents)>
                        "See your agents"
                    </a>
                </Empty>
            }
            .into_any()
        } else {
            table(&["Asked", "Agent", "State", "When"], recent.into_iter().map(row))
        };
        view! {
            <Heading title="Tasks" lead="The latest of your own, however you called." />
            {list}
        }
    });
    Ok(screen.for_partner(PartnerPage::Tasks))
}

fn row(task: OwnTask) -> Row {
    let asked = if task.asked.is_empty() { "A message without text".into() } else { task.asked };
    let thread = Href::from(PartnerPage::Try(task.agent)).with("thread", task.thread);
    Row::new(
        task.id,
        [
            subject(asked, Some(thread), ""),
            named(task.agent_name),
            turn::state_badge(task.state),
            when(task.updated_at),
        ],
    )
}
