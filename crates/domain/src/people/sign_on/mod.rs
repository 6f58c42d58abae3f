//! Single sign-on by OpenID Connect: the code flow with PKCE, at the operator's one provider.
//!
//! [`begin`] sends the browser to the provider with a cookie, and [`finish`] takes it back. An account is found by issuer
//! and subject. The email is looked at once, when the two are tied, and only if the provider has verified it.

mod failures;
pub mod identities;
mod provider;

pub(super) use provider::Provider;
use provider::{Person, Secrets};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use tower_sessions::Session;
use types::{TeamId, UserId, accounts::SignOnReply};

use crate::{
    Error, Result,
    base::ClientAddress,
    people::{People, accounts, accounts::HashedPassword, invitations, members, pending::Pending, sessions},
    store::rows::user,
};

/// A browser drops a cookie of more than 4 KB.
const LONGEST_NEXT: usize = 1_500;

#[derive(Serialize, Deserialize)]
struct Attempt {
    secrets: Secrets,
    next: String,
    invitation: Option<String>,
}

impl Pending for Attempt {
    const PREFIX: &str = "dpo";
}

pub struct Begun {
    /// Where the browser goes.
    pub address: String,
    /// What it must bring back to [`finish`].
    pub cookie: String,
}

/// What the cabinet calls the provider. None if the server has none.
pub fn provider_name(app: &People) -> Option<String> {
    app.provider.as_ref().map(|provider| provider.settings.name.clone())
}

pub async fn begin(app: &People, next: String, invitation: Option<String>) -> Result<Begun> {
    let provider = provider(app)?;
    if let Some(token) = &invitation {
        invitations::presented(&app.db.read, token).await?;
    }
    let (address, secrets) = provider.authorization_address().await?;
    let next = if next.len() > LONGEST_NEXT { String::new() } else { next };
    Ok(Begun { address, cookie: Attempt { secrets, next, invitation }.seal(app)? })
}

/// Signs the session in, and returns the `next` that [`begin`] was given.
pub async fn finish(
    app: &People,
    session: &Session,
    from: ClientAddress,
    cookie: &str,
    reply: SignOnReply<'_>,
) -> Result<String> {
    let provider = provider(app)?;
    let state = reply.state.unwrap_or_default().as_bytes();
    let attempt = Attempt::open(app, cookie).filter(|own| own.secrets.state.secret().as_bytes().ct_eq(state).into());
    let Attempt { secrets, next, invitation } = attempt.ok_or_else(|| {
        Error::forbidden("This sign-on has expired, or was not begun in this browser. Begin it again.")
    })?;
    // RFC 9207.
    if reply.issuer.is_some_and(|issuer| issuer != provider.issuer()) {
        return Err(Error::forbidden("The answer came from another issuer than this server's sign-on provider."));
    }
    let (None, Some(code)) = (reply.error, reply.code) else {
        let cause = reply.error.map_or("it sent no code", provider::error_code);
        return Err(Error::forbidden(format!("The sign-on provider did not sign you in: {cause}.")));
    };
    let person = provider.failures.within_limit(from, provider.exchange(code, secrets)).await?;

    app.disk.free_reserve_if_full();
    let (account, team) = admit(app, session, provider, &person, invitation.as_deref()).await?;
    sessions::begin_signed_on(app, session, &account, team).await?;
    Ok(next)
}

/// The person's account, connected or created if need be, and the team that they start in.
async fn admit(
    app: &People,
    session: &Session,
    provider: &Provider,
    person: &Person,
    invitation: Option<&str>,
) -> Result<(user::Model, TeamId)> {
    let (db, issuer, subject) = (&app.db.read, provider.issuer(), person.subject());
    let signed_in = sessions::start_member(app, session).await?;
    // Whoever follows an invitation may well mean another account than the one that is signed in.
    let require_same = |email: &str| match signed_in.as_ref().filter(|_| invitation.is_none()) {
        Some(member) if member.email() != email => Err(Error::forbidden(format!(
            "You are signed in as {}, and signed on as {email}. The two must be the same.",
            member.email()
        ))),
        _ => Ok(()),
    };
    let account = match identities::account_of(db, issuer, subject).await? {
        Some(account) => require_same(&account.email).map(|()| account)?,
        None => {
            let email = accounts::checked_email(&provider.verified_email(person).await?)?;
            require_same(&email)?;
            let Some(account) = accounts::find(db, &email).await? else {
                return create(app, invitation, &email, issuer, subject).await;
            };
            let is_signed_in = signed_in.as_ref().is_some_and(|member| member.user() == account.id);
            identities::connect(app, &account, is_signed_in, issuer, subject).await?;
            account
        }
    };
    let team = match invitation {
        Some(token) => match invitations::presented(db, token).await?.team_id {
            team if members::is_in(db, team, account.id).await? => team,
            _ => invitations::join(app, token, &account).await?,
        },
        None => sessions::start_team(app, account.id, true).await?,
    };
    Ok((account, team))
}

/// Only an invitation makes an account: a provider may know far more people than should get in.
async fn create(
    app: &People,
    invitation: Option<&str>,
    email: &str,
    issuer: &str,
    subject: &str,
) -> Result<(user::Model, TeamId)> {
    let uninvited =
        || Error::forbidden(format!("{email} has no account here. Ask a team's admin for an invitation link."));
    let (token, id) = (invitation.ok_or_else(uninvited)?, UserId::generate());
    let change = invitations::begin_joining(app, token, id, email).await?;
    let account = accounts::insert(&change, id, email, HashedPassword::NONE).await?;
    identities::insert(&change, id, issuer, subject).await?;
    Ok((account, invitations::redeem(change, token, id, email).await?))
}

fn provider(app: &People) -> Result<&Provider> {
    app.provider.as_deref().ok_or_else(|| Error::conflict("This server has no single sign-on."))
}
