//! A member's own message to a counterparty.

use std::time::Duration;

use a2a::{Message, Part, Revision, Role, wire::limits::MAX_ID_BYTES};
use a2a_client::call::{Answer, RunningCall, fresh_id};
use types::{
    CounterpartyId,
    directory::{TrialAnswer, TrialMessage},
};

use super::call::{self, Fit, NotCalled};
use crate::{Error, ErrorKind, Result, base::text, catalog::Catalog, people::Member};

const LONGEST_TEXT: usize = 100_000;
const PATIENCE: Duration = Duration::from_secs(120);

/// Sends a message and waits for the whole answer. Nothing of either is stored.
pub async fn try_it(app: &Catalog, member: &Member, id: CounterpartyId, trial: TrialMessage) -> Result<TrialAnswer> {
    member.require_write()?;
    member.find(&app.db.read, id).await?;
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
    let running = async { gather(call::ask(app, member.team(), id, &message, fit).await?, &mut answer).await };
    if let Ok(gathered) = tokio::time::timeout(PATIENCE, running).await {
        return gathered.map(|()| view(answer));
    }
    if let Some(task_id) = &answer.task_id {
        drop(call::cancel(app, member.team(), id, task_id).await);
    }
    Err(Error::new(ErrorKind::Upstream, format!("The counterparty did not finish in {} seconds.", PATIENCE.as_secs())))
}

async fn gather(mut running: RunningCall, answer: &mut Answer) -> Result<()> {
    while let Some(event) = running.next().await.map_err(NotCalled::from)? {
        answer.add(event);
    }
    Ok(())
}

fn view(Answer { state, text, data, note, remarks, context_id, task_id }: Answer) -> TrialAnswer {
    TrialAnswer { state: state.name(Revision::V03).into(), text, data, note, remarks, context_id, task_id }
}
