use leptos::prelude::*;
use types::{
    Result,
    cabinet::PartnerPage,
    partner_page::{OwnDay, OwnTotals},
};

use crate::{pages::usage::MonthlyLimits, request::PartnerRequest, screen::Screen, ui::*};

pub async fn page(PartnerRequest { app, signed_in, .. }: PartnerRequest) -> Result<Screen> {
    let usage = domain::reports::usage::own(&app, &signed_in.holder).await?;
    let command = format!("curl '{}' -H 'X-Embed-Key: YOUR_KEY'", app.settings.public_url.own_usage());
    let screen = Screen::new("Usage", move || {
        let limits = MonthlyLimits {
            tokens: (usage.month.tokens, usage.monthly_tokens),
            tasks: (usage.month.tasks, usage.monthly_tasks),
            storage: (usage.stored_bytes, usage.storage_mib),
            resets_at: usage.resets_at,
        };
        let dates: Vec<_> = usage.days.iter().map(|day| day.day).collect();
        let series = |name, colour, value: fn(&OwnTotals) -> i64| {
            Series::of(name, colour, &usage.days, |day: &OwnDay| value(&day.totals))
        };
        let tasks = [
            series("Without failure", Colour::Accent, |day| day.tasks - day.failures),
            series("Failed", Colour::Bad, |day| day.failures),
        ];
        let tokens = [series("Input and output", Colour::Accent, |day| day.tokens)];
        let [tasks, tokens] = [&tasks[..], &tokens].map(|series| bar_chart(&dates, series, words::compact));
        view! {
            <Heading title="Usage" lead="All your agents share these limits. A month is a calendar month, in UTC." />
            <dl class="figures">
                {figure("Messages", words::number(usage.messages_per_minute), "A minute, at most")}
                {figure("Tasks at once", words::number(usage.concurrent_tasks), "At most")}
                {limits.figures()}
            </dl>
            <div class="columns">
                <Panel title="Tasks">{tasks}</Panel>
                <Panel title="Tokens">{tokens}</Panel>
            </div>
            <Panel title="From your code" lead="The same figures as JSON. Replies to calls have RateLimit headers.">
                <Copyable what="command" text=command />
            </Panel>
        }
    });
    Ok(screen.for_partner(PartnerPage::Usage))
}
