//! A member's own message to a counterparty.

use std::{sync::Arc, time::Duration};

use a2a::{Content, Message, Part, Revision, Role, plain::PlainAnswer, wire::limits::MAX_ID_BYTES};
use a2a_client::call::{Answer, Earlier, RunningCall, fresh_id};
use http::HeaderMap;
use types::{
    CounterpartyId,
    directory::{TrialAnswer, TrialMessage},
    tasks::FileView,
};

use super::call::{self, Callee, Fit, NotCalled};
use crate::{Error, ErrorKind, Result, base::text, catalog::Catalog, people::Member};

const LONGEST_TEXT: usize = 100_000;
const PATIENCE: Duration = Duration::from_secs(120);

/// Sends a message and waits for the whole answer. Nothing of either is stored.
pub async fn try_it(app: &Catalog, member: &Member, id: CounterpartyId, trial: TrialMessage) -> Result<TrialAnswer> {
    member.require_write()?;
    let callee = Callee::load(app, member.team(), id).await?;
    let given = |field, typed: &Option<String>, most| {
        Ok::<_, Error>(
            Some(text::paragraphs(field, typed.as_deref().unwrap_or_default(), most)?).filter(|text| !text.is_empty()),
        )
    };
    let text = given("text", &Some(trial.text), LONGEST_TEXT)?;
    let parts = Vec::from_iter(text.map(Part::text).into_iter().chain(trial.data.map(Part::data)));
    if parts.is_empty() {
        return Err(Error::invalid("text", "Write a message, or give data."));
    }
    let message = Message {
        context_id: given("context_id", &trial.context_id, MAX_ID_BYTES)?,
        task_id: given("task_id", &trial.task_id, MAX_ID_BYTES)?,
        ..Message::new(fresh_id(), Role::User, parts)
    };

    let fit = Fit::Exactly(trial.skill.as_deref().filter(|skill| !skill.is_empty()));
    let mut answer = Answer::default();
    let (outgoing, headers, claim) = (message.into(), HeaderMap::new(), member.claim(app));
    let (earlier, room) = (Earlier::Skipped, Arc::new(claim.portion()));
    let asked = call::ask(app, &callee, call::Request { outgoing, headers, fit, earlier, claim, room });
    let running = async { gather(asked.await?, &mut answer).await };
    if let Ok(gathered) = tokio::time::timeout(PATIENCE, running).await {
        return gathered.map(|()| view(answer));
    }
    if let Some(task_id) = &answer.task_id
        && let Ok(client) = call::client_of(app, member.team(), id).await
    {
        drop(client.cancel(task_id).await);
    }
    Err(Error::new(ErrorKind::Upstream, format!("The counterparty did not finish in {} seconds.", PATIENCE.as_secs())))
}

async fn gather(mut running: RunningCall, answer: &mut Answer) -> Result<()> {
    while let Some(event) = running.next().await.map_err(NotCalled::from)? {
        answer.add(event).map_err(NotCalled::from)?;
    }
    Ok(())
}

fn view(answer: Answer) -> TrialAnswer {
    let (PlainAnswer { text, data }, note) = (answer.plain(), answer.note());
    let files = answer.files().map(|part| FileView {
        name: part.filename.clone(),
        media_type: part.media_type.clone(),
        id: None,
        bytes: matches!(part.content, Content::Raw(_)).then(|| part.file_bytes()),
        url: if let Content::Url(url) = &part.content { Some(url.clone()) } else { None },
    });
    let files = files.collect();
    let Answer { state, remarks, context_id, task_id, .. } = answer;
    TrialAnswer { state: state.name(Revision::V03).into(), text, data, files, note, remarks, context_id, task_id }
}
