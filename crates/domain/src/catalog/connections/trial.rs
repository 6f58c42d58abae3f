//! Testing a connection with a small turn, and the list of models that a test leaves.

use std::time::Duration;

use models::{Call, Content, End, Event, Provider, ProviderError, Quirks, Request, Tool, USUAL_CAP};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, sea_query::OnConflict};
use serde_json::json;
use types::{
    ConnectionId,
    connections::{ConnectionTest, FoundModels, TestResult},
};

use super::{provider, quirks};
use crate::{
    Error, ErrorKind, Result,
    catalog::Catalog,
    people::Member,
    store::{
        json_text::JsonText,
        rows::{agent, connection, listed_models},
    },
};

const LONGEST_TEST: Duration = Duration::from_secs(120);
/// The answer is one word. This is room for reasoning.
const MOST_BYTES: usize = 32 << 10;
/// In the names of models that do not chat.
const OTHER_USES: [&str; 14] = [
    "embed",
    "rerank",
    "moderation",
    "whisper",
    "transcribe",
    "tts",
    "audio",
    "realtime",
    "image",
    "dall-e",
    "sora",
    "babbage",
    "davinci",
    "search",
];
const CHEAP: [&str; 5] = ["-nano", "-mini", "haiku", "flash", "small"];

/// The models that the provider listed when the connection was last tested.
pub async fn listed(app: &Catalog, member: &Member, id: ConnectionId) -> Result<FoundModels> {
    let row: connection::Model = member.find(&app.db.read, id).await?;
    let listed = listed_models::Entity::find_by_id(row.id).one(&app.db.read).await?;
    Ok(FoundModels { models: listed.map(|row| row.names.parse()).transpose()?.unwrap_or_default() })
}

/// Lists the provider's models, and has one of them answer with the help of a tool. What was known of that model's
/// quirks is learned anew.
pub async fn test(app: &Catalog, member: &Member, id: ConnectionId, wanted: ConnectionTest) -> Result<TestResult> {
    member.require_write()?;
    let row = member.find(&app.db.read, id).await?;
    let provider = provider::provider(app, provider::with_key(&row)?)?;
    let named = match wanted.model {
        Some(name) => Some(provider::model_name("model", &name)?),
        None => model_in_use(app, member, id).await?,
    };
    let failed = |text: String| Error::new(ErrorKind::Upstream, text);

    // Not every server has a list, and with a name the test needs none.
    let (models, listing_error) = match provider.models().await {
        Ok(models) => (store_list(app, id, models).await?, None),
        Err(error) if named.is_some() => (Vec::new(), Some(provider.describe(&error))),
        Err(error) => {
            return Err(failed(format!("{} If it has no list of models, name one.", provider.describe(&error))));
        }
    };
    let model = named.or_else(|| cheap_one(&models).cloned());
    let model = model.ok_or_else(|| Error::invalid("model", "The provider lists no model for chat. Name one."))?;

    let mut learned = Quirks::default();
    let outcome = tokio::time::timeout(LONGEST_TEST, small_turn(&provider, &model, row.window(), &mut learned)).await;
    let called_tool = match outcome.unwrap_or(Err(ProviderError::Stalled)) {
        Ok(Some(called_tool)) => called_tool,
        Ok(None) => return Err(failed(format!("The model “{model}” ended its turn without an answer."))),
        Err(error) => return Err(failed(format!("The model “{model}” did not answer. {}", provider.describe(&error)))),
    };
    quirks::store(app, &row, &model, &learned).await?;
    Ok(TestResult { models, listing_error, model, called_tool, notes: learned.describe() })
}

async fn model_in_use(app: &Catalog, member: &Member, id: ConnectionId) -> Result<Option<String>> {
    let users = member.rows::<agent::Entity>().filter(agent::Column::ConnectionId.eq(id));
    Ok(users.order_by_desc(agent::Column::UpdatedAt).one(&app.db.read).await?.and_then(|agent| agent.model))
}

/// Leaves out the names that no agent could choose.
async fn store_list(app: &Catalog, connection_id: ConnectionId, mut models: Vec<String>) -> Result<Vec<String>> {
    models.retain(|name| provider::model_name("model", name).is_ok_and(|checked| checked == *name));
    let row = listed_models::Model { connection_id, names: JsonText::new(&models)? }.into_active_model();
    let replace =
        OnConflict::column(listed_models::Column::ConnectionId).update_column(listed_models::Column::Names).to_owned();
    listed_models::Entity::insert(row).on_conflict(replace).exec_without_returning(&app.db.write).await?;
    Ok(models)
}

/// Of the cheap ones the last, which is the newest where names differ by a version.
fn cheap_one(models: &[String]) -> Option<&String> {
    let has = |name: &str, words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
    let mut for_chat = models.iter().filter(|name| !has(name, &OTHER_USES));
    for_chat.clone().rfind(|name| has(name, &CHEAP)).or_else(|| for_chat.next())
}

/// Whether the model called the tool. None if it gave no answer.
async fn small_turn(
    provider: &Provider,
    model: &str,
    window: Option<u32>,
    quirks: &mut Quirks,
) -> Result<Option<bool>, ProviderError> {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    let tools = [Tool::new("look_up", "Gives the value of a setting.", schema)];
    let question = Content::Text("Look up the setting “colour”, and answer with its value alone.".into());
    let mut request = Request::new("You answer in one word.".into(), Vec::new(), vec![question]);
    for answer_now in [false, true] {
        // The cap is that of a real turn, since a provider may refuse it.
        let call = Call {
            model,
            request: &request,
            tools: &tools,
            answer_now,
            effort: None,
            cap: USUAL_CAP,
            window,
            is_private: true,
        };
        let End { answer, tools } = reply_to(provider, &call, quirks).await?;
        let Some(asked) = tools.filter(|_| !answer_now) else { return Ok((!answer.is_empty()).then_some(answer_now)) };
        let results = vec!["green".into(); asked.calls.len()];
        request.add_tool_results(asked, results);
    }
    Ok(None)
}

async fn reply_to(provider: &Provider, call: &Call<'_>, quirks: &mut Quirks) -> Result<End, ProviderError> {
    let (mut reply, mut bytes) = (provider.stream(call, &http::HeaderMap::new(), quirks).await?, 0);
    while bytes <= MOST_BYTES {
        match reply.next().await? {
            Event::Received(more) => bytes += more,
            Event::End(end) => {
                reply.teach(quirks);
                return Ok(*end);
            }
            _ => {}
        }
    }
    Err(ProviderError::TooMuch(format!("the {MOST_BYTES} bytes that a test reads")))
}
