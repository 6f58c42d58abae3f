//! A team's webhook. Its address is a secret too: whoever has Slack's can post to the channel.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::RequestBuilder;
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, ModelTrait,
    QueryFilter,
};
use secrecy::ExposeSecret;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};
use types::{
    TeamId, Timestamp,
    deliveries::{SavedWebhook, Webhook, WebhookAddress},
};
use url::Url;
use uuid::Uuid;

use crate::{
    Error, Result,
    base::text,
    catalog::{Catalog, connections},
    people::Member,
    store::{
        change::AuditEntry,
        db::Session,
        deliveries::{self, NotSent, Receiver},
        json_text::JsonText,
        rows::{delivery, webhook},
    },
};

const LONGEST_ADDRESS: usize = 2_000;

pub async fn read(app: &Catalog, member: &Member) -> Result<Option<Webhook>> {
    Ok(of_team(&app.db.read, member.team()).await?.map(view))
}

/// A first webhook gets a secret. A new address keeps it, and takes over the alerts that wait.
pub async fn set(app: &Catalog, member: &Member, address: WebhookAddress) -> Result<SavedWebhook> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let (db, url, trusted) = (change.db(), callable(app, member, &address.url)?, member.is_operator());
    let earlier = of_team(db, member.team()).await?;
    let id = earlier.as_ref().map_or_else(Uuid::now_v7, |row| row.id);
    let (origin, sealed_url) = (url.origin().ascii_serialization(), app.vault.seal(id, url.as_str().as_bytes())?);
    let (row, secret) = match earlier {
        Some(row) => {
            let (origin, sealed_url, trusted) = (Set(origin), Set(sealed_url), Set(trusted));
            let row =
                webhook::ActiveModel { origin, sealed_url, trusted, ..row.into_active_model() }.update(db).await?;
            deliveries::redirect(Session::Transaction(db), &receiver(&row)).await?;
            deliveries::hasten(db, receiver(&row).owner).await?;
            (row, None)
        }
        None => {
            let (secret, sealed_secret) = new_secret(app, id)?;
            let (team_id, raised, created_at) = (member.team(), JsonText::new(&BTreeMap::new())?, Timestamp::now());
            let row = webhook::Model {
                id,
                team_id,
                origin,
                sealed_url,
                sealed_secret,
                trusted,
                raised,
                raised_version: 0,
                created_at,
            };
            (row.into_active_model().insert(db).await?, Some(secret))
        }
    };
    change.commit(AuditEntry::new("webhook.set", id, &row.origin)).await?;
    Ok(SavedWebhook { webhook: view(row), secret })
}

/// The old secret signs nothing from now on.
pub async fn rotate(app: &Catalog, member: &Member) -> Result<SavedWebhook> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let row = find(change.db(), member).await?;
    let (secret, sealed) = new_secret(app, row.id)?;
    let row =
        webhook::ActiveModel { sealed_secret: Set(sealed), ..row.into_active_model() }.update(change.db()).await?;
    change.commit(AuditEntry::new("webhook.rotated", row.id, &row.origin)).await?;
    Ok(SavedWebhook { webhook: view(row), secret: Some(secret) })
}

/// The alerts that wait are dropped.
pub async fn remove(app: &Catalog, member: &Member) -> Result<()> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let row = find(change.db(), member).await?;
    let entry = AuditEntry::new("webhook.removed", row.id, &row.origin);
    deliveries::hasten(change.db(), receiver(&row).owner).await?;
    row.delete(change.db()).await?;
    change.commit(entry).await
}

/// An alert's request, signed as Standard Webhooks. Its id is the same at each attempt, and its time is the attempt's.
pub(crate) async fn prepare(app: &Catalog, alert: delivery::Model) -> Result<RequestBuilder, NotSent> {
    let row = webhook::Entity::find_by_id(alert.receiver_id).one(&app.db.read).await?;
    let row = row.ok_or(NotSent::ForGood("The webhook was removed."))?;
    let url = Url::parse(app.vault.unseal_text(row.id, &row.sealed_url)?.expose_secret()).map_err(Error::internal)?;
    let (id, seconds, body) = (alert.id.to_string(), Timestamp::now().0 / 1_000, alert.body.unwrap_or_default());
    let signer = standardwebhooks::Webhook::from_bytes(app.vault.unseal(row.id, &row.sealed_secret)?);
    let signature = signer.and_then(|signer| signer.sign(&id, seconds, body.as_bytes())).map_err(Error::internal)?;
    Ok(deliveries::post(&app.outbound, url, row.trusted)?
        .header(http::header::CONTENT_TYPE, "application/json")
        .header(HEADER_WEBHOOK_ID, id)
        .header(HEADER_WEBHOOK_TIMESTAMP, seconds)
        .header(HEADER_WEBHOOK_SIGNATURE, signature)
        .body(body))
}

pub(super) async fn find(db: &impl ConnectionTrait, member: &Member) -> Result<webhook::Model> {
    of_team(db, member.team()).await?.ok_or_else(|| Error::not_found("webhook"))
}

pub(super) fn receiver(row: &webhook::Model) -> Receiver {
    Receiver { team: row.team_id, owner: row.team_id.0, id: row.id, origin: row.origin.clone() }
}

async fn of_team(db: &impl ConnectionTrait, team: TeamId) -> Result<Option<webhook::Model>> {
    Ok(webhook::Entity::find().filter(webhook::Column::TeamId.eq(team)).one(db).await?)
}

fn callable(app: &Catalog, member: &Member, typed: &str) -> Result<Url> {
    let advice = "Give an http or https address, such as https://hooks.example.com/doorplate";
    let url = Url::parse(&text::paragraphs("url", typed, LONGEST_ADDRESS)?).ok();
    let url =
        url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| Error::invalid("url", advice))?;
    if !member.is_operator() {
        connections::require_public(app, "url", &url)?;
    }
    Ok(url)
}

/// As it is shown, and as it is stored.
fn new_secret(app: &Catalog, row: Uuid) -> Result<(String, Vec<u8>)> {
    let key: [u8; 32] = rand::random();
    Ok((format!("whsec_{}", STANDARD.encode(key)), app.vault.seal(row, &key)?))
}

fn view(row: webhook::Model) -> Webhook {
    Webhook { origin: row.origin, created_at: row.created_at }
}
