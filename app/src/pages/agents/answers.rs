//! How well an agent's skills answer: a question to try, and those that were declined.

use domain::catalog::{agents, search_model};
use leptos::prelude::*;
use types::{
    AgentId, ErrorKind, Result,
    agents::Engine,
    search::{Match, SearchModelState, SearchTrial, Verdict},
};

use super::{read, tab, unanswered::UnansweredList};
use crate::{
    islands::{Filters, Poll},
    pages,
    request::MemberRequest,
    screen::Screen,
    ui::*,
};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let unanswered = if request.member.is_viewer() { None } else { Some(UnansweredList::read(&request, id).await?) };
    let MemberRequest { app, member, team, query, .. } = request;
    let trial = match query.get("search") {
        Some(question) => match agents::try_question(&app, &member, id, question).await {
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            trial => Some(trial),
        },
        None => None,
    };
    let (model, is_operator, is_indexing) = (search_model::state(&app), member.is_operator(), agent.indexing);
    let lead = match agent.engine {
        Engine::Lookup => "See which passage the agent would quote, and why. Nothing is stored.",
        Engine::Model { .. } => "See which passages the model would be given, and why. Nothing is stored.",
        Engine::Upstream { .. } => "An upstream agent answers for this one, so its own skills are searched only here.",
    };
    let is_lookup = agent.engine == Engine::Lookup;

    Ok(tab(team, &agent, "Answers", move || {
        let model = (model != SearchModelState::Ready).then(|| {
            let status = pages::search_model::status(model, is_operator);
            view! { <Panel title="Search model">{status}</Panel> }
        });
        let indexing = is_indexing.then(|| {
            view! {
                <p class="row soft" role="status">
                    <Poll />
                    "The skills are being indexed. Until that is done, some passages are found only by their words."
                </p>
            }
        });
        let (field, trial) = (
            search_field(&query, "Ask as a caller would".into()),
            trial.map(|trial| trial.map_or_else(|error| soft(error.message), |trial| outcome(trial, is_lookup))),
        );
        view! {
            {model}
            <Panel title="Try a question" lead>
                <Filters>{field}</Filters>
                {indexing}
                {trial}
            </Panel>
            {unanswered.map(|list| list.panel(&query))}
        }
    }))
}

fn outcome(SearchTrial { verdict, matches }: SearchTrial, is_lookup: bool) -> AnyView {
    let (tone, text) = match verdict {
        Verdict::Answer => (Tone::Good, "The agent answers with the first passage."),
        Verdict::Unsure => (Tone::Warn, "The agent is not sure, and names sections that may help."),
        Verdict::Nothing => (Tone::Warn, "The agent says that it found nothing."),
    };
    let notice = (is_lookup || matches.is_empty()).then(|| view! { <Notice tone>{text}</Notice> });
    let quoted = matches.first().filter(|_| verdict == Verdict::Answer).map(|best| markdown(&best.text));
    let list = (!matches.is_empty())
        .then(|| table(&["Passage", "Words that match", "Meaning"], matches.into_iter().enumerate().map(row)));
    view! {
        {notice}
        {quoted}
        {list}
    }
    .into_any()
}

fn row((place, found): (usize, Match)) -> Row {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share.max(0.0));
    let title = [vec![found.title], found.headings].concat().join(" › ");
    let words = match &found.words[..] {
        [] => soft("None"),
        words => subject(words.join(", "), None, format!("Covers {}", percent(found.coverage))),
    };
    let meaning = found.similarity.map_or(soft("Not used"), |share| format!("{} alike", percent(share)).into_any());
    Row::new(place, [subject(title, None, found.url.or(found.path).unwrap_or(found.skill)), words, meaning])
}
