//! The token endpoint's three grants, and a client's own revocation (RFC 7009).

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, sea_query::Expr};
use serde::{Deserialize, Serialize};
use types::{ConsentId, Timestamp};

use super::{
    OauthError,
    clients::{Client, ClientCredentials},
    consents::{self, Code},
    resources,
};
use crate::{
    Error, ErrorKind, Result,
    base::{
        ClientAddress,
        rate::{Bucket, Rate, nanos},
    },
    publishing::{
        Publishing,
        access::{DoorRefusal, KeyHolder, TOKEN_LIFETIME, TokenBounds, consent_of_token},
    },
    store::{
        rows::{
            consent::{self, Column},
            partner,
        },
        secrets::{Sealed, SecretHash},
    },
};

pub const GRANT_TYPES: [&str; 3] = ["authorization_code", "refresh_token", "client_credentials"];
/// A consent that is not renewed for this long ends.
const IDLE_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// Each renewal is a write, so a client in a loop is held to one in this many seconds after a burst.
const RENEWALS: (i64, i64) = (60, 10);

#[derive(Deserialize)]
pub struct TokenRequest {
    grant_type: Option<String>,
    resource: Option<String>,
    code: Option<String>,
    redirect_uri: Option<String>,
    code_verifier: Option<String>,
    refresh_token: Option<String>,
}

pub struct Tokens {
    pub access: String,
    pub lifetime: Duration,
    pub refresh: Option<String>,
}

/// A consent, and the serial that it had when this was issued.
#[derive(Serialize, Deserialize)]
struct RefreshToken(ConsentId, i64);

impl Sealed for RefreshToken {
    const PREFIX: &str = "emr";
}

pub async fn issue(app: &Publishing, sent: &ClientCredentials, request: TokenRequest) -> Result<Tokens, OauthError> {
    let grant_type = required(&request.grant_type, "grant_type")?;
    if !GRANT_TYPES.contains(&grant_type) {
        let rule = format!("The grant_type must be one of {}.", GRANT_TYPES.join(", "));
        return Err(OauthError::new("unsupported_grant_type", rule));
    }
    let client = Client::check(app, sent).await?;
    let (row, serial) = match grant_type {
        "authorization_code" => (consent_of_code(app, &client, &request).await?, 0),
        "refresh_token" => {
            let presented = RefreshToken::open(&app.vault, required(&request.refresh_token, "refresh_token")?);
            let RefreshToken(id, serial) = presented.ok_or_else(dead_grant)?;
            (own_consent(app, &client, id).await?.ok_or_else(dead_grant)?, serial)
        }
        _ => return for_key(app, client, &request).await,
    };
    renew(app, &client, sent.from, (row, serial), &request).await
}

/// Ends the consent that the token comes from. One that is unknown or another client's is no error.
pub async fn revoke(app: &Publishing, sent: &ClientCredentials, token: Option<String>) -> Result<(), OauthError> {
    let (client, token) = (Client::check(app, sent).await?, required(&token, "token")?);
    let consent = match consent_of_token(&app.vault, token) {
        Some(None) => {
            let why = "A token from client credentials ends within an hour, or when its key is rotated.";
            return Err(OauthError::new("unsupported_token_type", why));
        }
        Some(consent) => consent,
        None => RefreshToken::open(&app.vault, token).map(|RefreshToken(id, _)| id),
    };
    let Some(id) = consent else { return Ok(()) };
    if let Some(row) = own_consent(app, &client, id).await? {
        consents::end(app, &partner_of(app, &row).await?, &row, "by the app").await?;
    }
    Ok(())
}

async fn for_key(app: &Publishing, client: Client, request: &TokenRequest) -> Result<Tokens, OauthError> {
    let not_a_key = || OauthError::new("unauthorized_client", "Only a partner's key is a client credential.");
    let holder = client.key.ok_or_else(not_a_key)?;
    let audience = resources::audience(app, request.resource.as_deref())?;
    resources::require_open(app, &holder, audience).await?;
    let access = holder.new_token(app, TokenBounds { consent: None, audience })?;
    Ok(Tokens { access, lifetime: TOKEN_LIFETIME, refresh: None })
}

/// A wrong request uses nothing up, so whoever has only seen a code can neither spend it nor end its consent.
async fn consent_of_code(
    app: &Publishing,
    client: &Client,
    request: &TokenRequest,
) -> Result<consent::Model, OauthError> {
    let Code(id) = Code::open(&app.vault, required(&request.code, "code")?).ok_or_else(dead_grant)?;
    let row = own_consent(app, client, id).await?.ok_or_else(dead_grant)?;
    // OAuth 2.1 lets a client leave it out, since PKCE does its job.
    if request.redirect_uri.as_ref().map_or(row.code_challenge.is_none(), |sent| *sent != row.redirect_uri) {
        return Err(OauthError::new("invalid_grant", "The redirect_uri is not the one that the code was sent to."));
    }
    let challenge = request.code_verifier.as_deref().map(|sent| BASE64URL.encode(SecretHash::of(sent).to_vec()));
    if challenge != row.code_challenge {
        return Err(OauthError::new("invalid_grant", "The code_verifier does not match the code_challenge."));
    }
    Ok(row)
}

/// Spends the code or refresh token that has this serial.
async fn renew(
    app: &Publishing,
    client: &Client,
    from: ClientAddress,
    (row, serial): (consent::Model, i64),
    request: &TokenRequest,
) -> Result<Tokens, OauthError> {
    let partner = partner_of(app, &row).await?;
    if serial != row.serial {
        return Err(end_for_reuse(app, &partner, &row, serial).await);
    }
    let key = SecretHash::from_stored(&row.key_hash).ok_or_else(dead_grant)?;
    let holder =
        KeyHolder::check_halves(app, &partner.public_half, key, from).await.map_err(|refusal| match refusal {
            DoorRefusal::Failed(error) => error.into(),
            _ => OauthError::new("invalid_grant", "The key that consented has stopped, or may not be used from here."),
        })?;
    let audience = match (consents::audience_of(&row), resources::audience(app, request.resource.as_deref())?) {
        (Some(allowed), Some(asked)) if allowed != asked => {
            return Err(OauthError::new("invalid_target", "The partner consented to another resource."));
        }
        (allowed, asked) => allowed.or(asked),
    };
    resources::require_open(app, &holder, audience).await?;

    // A refresh token that works only with the key gains nothing by rotating, and a platform need not store a new one.
    let next = if client.key.is_some() { 1 } else { serial + 1 };
    if !advance(app, &row, next).await? {
        return Err(end_for_reuse(app, &partner, &row, serial).await);
    }
    let access = holder.new_token(app, TokenBounds { consent: Some(row.id), audience })?;
    Ok(Tokens { access, lifetime: TOKEN_LIFETIME, refresh: Some(RefreshToken(row.id, next).seal(&app.vault)?) })
}

/// False if another request has moved the serial on meanwhile.
async fn advance(app: &Publishing, row: &consent::Model, serial: i64) -> Result<bool> {
    let (now, in_nanos) = (Timestamp::now(), |time: Timestamp| nanos(time.since(Timestamp(0))));
    let mut bucket = Bucket { full_at: row.rate_full_at, drawn_at: in_nanos(row.renewed_at) };
    if bucket.draw(Rate::burst(RENEWALS.0, RENEWALS.1), in_nanos(now)).is_err() {
        return Err(Error::new(
            ErrorKind::Throttled,
            "This app asks for tokens too often. Keep each until it expires.",
        ));
    }
    let update = consent::Entity::update_many()
        .col_expr(Column::Serial, Expr::val(serial))
        .col_expr(Column::RateFullAt, Expr::val(bucket.full_at))
        .col_expr(Column::RenewedAt, Expr::val(now))
        .col_expr(Column::ExpiresAt, Expr::val(now + IDLE_LIFETIME));
    let unchanged = update.filter(Column::Id.eq(row.id)).filter(Column::Serial.eq(row.serial));
    Ok(unchanged.exec(&app.db.write).await?.rows_affected == 1)
}

/// One of the two who used it may be a thief, and nothing tells which.
async fn end_for_reuse(app: &Publishing, partner: &partner::Model, row: &consent::Model, serial: i64) -> OauthError {
    let why = if serial == 0 { "its code was used twice" } else { "its refresh token was used twice" };
    match consents::end(app, partner, row, why).await {
        Ok(()) => OauthError::new("invalid_grant", format!("The consent has ended, because {why}.")),
        Err(error) => error.into(),
    }
}

async fn own_consent(app: &Publishing, client: &Client, id: ConsentId) -> Result<Option<consent::Model>> {
    let live = consent::Entity::find_by_id(id).filter(Column::ExpiresAt.gt(Timestamp::now()));
    Ok(live.one(&app.db.read).await?.filter(|row| client.id_hash.matches(&row.client_hash)))
}

async fn partner_of(app: &Publishing, row: &consent::Model) -> Result<partner::Model, OauthError> {
    partner::Entity::find_by_id(row.partner_id).one(&app.db.read).await?.ok_or_else(dead_grant)
}

fn dead_grant() -> OauthError {
    OauthError::new("invalid_grant", "The code or refresh token is unknown, expired, ended or another client's.")
}

fn required<'a>(value: &'a Option<String>, parameter: &str) -> Result<&'a str, OauthError> {
    value.as_deref().ok_or_else(|| OauthError::missing(parameter))
}
