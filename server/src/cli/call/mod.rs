//! `doorplate call`: one message to any A2A agent, with no server.

mod files;
mod shown;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, Once},
};

use a2a::{Json, Message, Part, Revision, Role, TaskState, plain::PlainAnswer};
use a2a_client::{
    call::{Answer, CallError, Client, Earlier, Outgoing, Route, RunningCall, fresh_id},
    discovery::{CardCache, CardResponse},
    marks,
    select::bind,
    trust::{FetchedCard, Pin},
};
use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::json;
use url::Url;

use self::{files::Saved, shown::Shown};
use super::{
    card::{Source, remote},
    terminal,
};

#[derive(Args)]
#[command(after_help = "The answer goes to standard output, and all else to standard error.\n\
    Exit codes: 0 answered or asked back, 1 the task failed, 2 could not run.")]
pub struct CallArgs {
    /// The card's address, or one that has a card beneath it
    url: Url,
    /// The message
    #[arg(required_unless_present_any = ["data", "file"])]
    text: Option<String>,
    /// The credential, sent where the card says
    #[arg(long, env = "DOORPLATE_KEY", hide_env_values = true)]
    key: Option<String>,
    /// JSON to send as a data part
    #[arg(long, value_name = "JSON", env = "DOORPLATE_DATA", value_parser = |json: &str| serde_json::from_str::<Json>(json))]
    data: Option<Json>,
    /// A file to send; can be given several times
    #[arg(long, value_name = "PATH", env = "DOORPLATE_FILE")]
    file: Vec<PathBuf>,
    /// Where the files of the answer are saved; none is overwritten
    #[arg(long, value_name = "DIRECTORY", env = "DOORPLATE_SAVE_TO", default_value = ".")]
    save_to: PathBuf,
    /// Check the input against this skill's modes and schema
    #[arg(long, value_name = "ID", env = "DOORPLATE_SKILL")]
    skill: Option<String>,
    /// Go on in this thread
    #[arg(long, value_name = "ID", env = "DOORPLATE_CONTEXT")]
    context: Option<String>,
    /// Reply to this task's question
    #[arg(long, value_name = "ID", env = "DOORPLATE_TASK")]
    task: Option<String>,
    /// The public keys for the card's signature, as a file or a URL; its origin's unless given
    #[arg(long, value_name = "SOURCE", env = "DOORPLATE_JWKS")]
    jwks: Option<Source>,
    /// Call only if the key with this fingerprint signed the card
    #[arg(long, value_name = "FINGERPRINT", env = "DOORPLATE_PIN", allow_hyphen_values = true)]
    pin: Option<String>,
    /// Call although the endpoint is on another origin than the card, or its signature cannot be verified
    #[arg(long, env = "DOORPLATE_APPROVE", value_parser = clap::builder::BoolishValueParser::new())]
    approve: bool,
    /// Print the whole answer as JSON, at the end
    #[arg(long, env = "DOORPLATE_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    json: bool,
}

pub async fn run(args: CallArgs) -> Result<ExitCode> {
    let mut call = begin(&args).await?;
    let (client, mut answer, mut shown) = (call.client().clone(), Answer::default(), Shown::default());
    let followed = tokio::select! {
        followed = follow(&mut call, &mut answer, (!args.json).then_some(&mut shown)) => Some(followed),
        _ = tokio::signal::ctrl_c() => None,
    };
    if !args.json {
        shown.finish(&answer)?;
    }
    let Some(followed) = followed else {
        client.cancel(answer.task_id.as_deref().context("interrupted")?).await.context("the task was not cancelled")?;
        bail!("interrupted; the task was cancelled");
    };
    followed?;
    let files = files::save(&client, &answer, &args.save_to).await?;
    conclude(&answer, &files, args.json)
}

async fn begin(args: &CallArgs) -> Result<RunningCall> {
    let mut parts =
        Vec::from_iter(args.text.clone().map(Part::text).into_iter().chain(args.data.clone().map(Part::data)));
    parts.extend(files::read(&args.file)?);
    let message = Message {
        context_id: args.context.clone(),
        task_id: args.task.clone(),
        ..Message::new(fresh_id(), Role::User, parts)
    };
    let outgoing = Outgoing::from(message);
    let keys = match &args.jwks {
        Some(jwks) => Some(jwks.keys().await?),
        None => None,
    };

    let cache = CardCache::new(remote(&args.url, args.key.as_deref()));
    let key_note = Once::new();
    let attempt = async |response: Arc<CardResponse>| {
        let mut fetched = FetchedCard::clone(&response.fetched);
        fetched.keys = keys.clone().unwrap_or(fetched.keys);
        fetched.keys.retain(|key| args.pin.as_ref().is_none_or(|pin| *pin == key.fingerprint()));
        let route = route(&fetched, args, keys.is_some() || args.pin.is_some())?;
        if cache.source().key.is_some() && fetched.card.is_unclear_on_keys() {
            let note = format!("The card does not say properly where a key goes, so it is sent {}.", route.placement);
            key_note.call_once(|| eprintln!("· {}", terminal::line(note)));
        }
        let client = Client::new(&cache.source().policy, route, cache.source().key.clone())?;
        let outgoing = as_result_if_awaited(&client, outgoing.clone()).await;
        bind(&fetched.card, args.skill.as_deref(), &outgoing.message.parts)?;
        anyhow::Ok(client.ask(&outgoing, Earlier::Skipped).await?)
    };
    let blames_card = |error: &anyhow::Error| error.downcast_ref().is_some_and(CallError::blames_card);
    cache.with_card(&attempt, blames_card).await.with_context(|| Source::Url(args.url.clone()).to_string())
}

/// Data that replies to a tool call, such as a request for approval, is sent as that call's result.
async fn as_result_if_awaited(client: &Client, mut outgoing: Outgoing) -> Outgoing {
    if let Some(task_id) = &outgoing.message.task_id
        && let Some(part) = outgoing.message.parts.iter_mut().find(|part| part.as_data().is_some())
        && let Ok(Some(question)) = client.get(task_id).await.map(|task| task.status.message)
        && let Some(result) = question.parts.iter().find_map(|call| marks::result_of(call, part.as_data()?.view()))
    {
        *part = result;
    }
    outgoing
}

/// Each run is a first use: nothing is remembered between runs, except by way of `--pin`.
fn route(fetched: &FetchedCard, args: &CallArgs, must_be_signed: bool) -> Result<Route> {
    let mut pin = Pin::first_use(fetched);
    if must_be_signed && pin.keys().is_empty() {
        bail!("the card is not signed by the key that was named, so nothing was sent");
    }
    if args.approve {
        pin.approve(fetched);
    }
    let verdict = pin.judge(fetched);
    let holds = Vec::from_iter(verdict.holds.iter().map(ToString::to_string)).join(" ");
    match (verdict.route, verdict.uncallable) {
        (Some(route), _) => Ok(route),
        (_, Some(uncallable)) => bail!("{uncallable} Nothing was sent."),
        _ => bail!("{holds} Nothing was sent; --approve calls it all the same."),
    }
}

async fn follow(call: &mut RunningCall, answer: &mut Answer, mut shown: Option<&mut Shown>) -> Result<()> {
    while let Some(event) = call.next().await? {
        let known_remarks = answer.remarks.len();
        let growth = answer.add(event)?;
        if let Some(shown) = &mut shown {
            answer.remarks[known_remarks..].iter().for_each(|remark| eprintln!("· {}", terminal::line(remark)));
            growth.map_or(Ok(()), |growth| shown.grow(growth))?;
        }
    }
    Ok(())
}

fn conclude(answer: &Answer, files: &[Saved], as_json: bool) -> Result<ExitCode> {
    let Answer { state, remarks, context_id, task_id, .. } = answer;
    let (state_name, note) = (state.name(Revision::V03), answer.note());
    let is_fine = matches!(state, TaskState::Completed | TaskState::InputRequired);
    let said = terminal::text(note.as_deref().unwrap_or_default());
    if as_json {
        let PlainAnswer { text, data } = answer.plain();
        terminal::print(&terminal::json(&json!({
            "state": state_name, "text": text, "data": data, "files": files, "note": note, "remarks": remarks,
            "context_id": context_id, "task_id": task_id,
        })))?;
    } else {
        files.iter().for_each(|file| eprintln!("· {}", terminal::line(file)));
        if !is_fine {
            eprintln!("The task ended as {state_name}. {said}");
        } else if !said.is_empty() {
            terminal::print(&format!("{said}\n"))?;
        }
        if *state == TaskState::InputRequired {
            let flags = [("--task", task_id), ("--context", context_id)];
            let flags =
                Vec::from_iter(flags.iter().filter_map(|(flag, id)| Some(format!("{flag} {:?}", id.as_ref()?))));
            eprintln!("The agent waits for a reply. Send it with {}", terminal::line(flags.join(" ")));
        }
    }
    Ok(if is_fine { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
