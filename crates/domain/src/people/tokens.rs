//! Management tokens. Each acts as one member of one team, and ends when they leave it.

use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, ModelTrait, QueryFilter, QueryTrait, Select,
};
use types::{
    Page, PageQuery, TeamId, Timestamp, TokenId, UserId,
    audit::Via,
    team::Role,
    tokens::{IssuedToken, NewToken, Token},
};

use crate::{
    Error, ErrorKind, Result,
    base::{paging, text},
    people::{Member, People, accounts, member::Proof, teams},
    store::{
        change::{Actor, AuditEntry, Change},
        db::Db,
        last_used::Used,
        rows::token,
        scoped,
        secrets::{Credential, Issued},
    },
};

const PREFIX: &str = "dpt";

/// The member that a presented token acts as.
pub async fn check(app: &People, presented: &str) -> Result<Member> {
    let refusal = || Error::new(ErrorKind::Unauthenticated, "Send a live management token as `Authorization: Bearer`.");
    let credential = Credential::parse(PREFIX, presented).ok_or_else(refusal)?;
    let db = &app.db.read;
    let found = token::Entity::find().filter(token::Column::PublicHalf.eq(credential.public_half)).one(db).await?;
    let token = found.filter(|token| credential.secret_hash.matches(&token.secret_hash)).ok_or_else(refusal)?;
    app.last_used.note(Used::Token(token.id), Timestamp::now());
    let proof = Proof::Token { id: token.id, read_only: token.read_only };
    Member::of(db, token.user_id, token.team_id, proof).await?.ok_or_else(refusal)?.admitted(db).await
}

pub async fn issue(app: &People, member: &Member, new: NewToken) -> Result<IssuedToken> {
    let change = member.begin_change(app).await?;
    store(change, member.team(), member.user(), member.email(), new).await
}

/// For the command line. `team` is a name or an id; without it, the token is for the account's first team.
pub async fn issue_for(db: &Db, email: &str, team: Option<&str>, new: NewToken) -> Result<IssuedToken> {
    let account = accounts::named(&db.read, email).await?;
    let team = teams::named(&db.read, account.id, team).await?.id;
    let change = Change::begin_as(db, Actor::without_account(team, Via::Cli)).await?;
    store(change, team, account.id, &account.email, new).await
}

async fn store(change: Change, team_id: TeamId, user_id: UserId, email: &str, new: NewToken) -> Result<IssuedToken> {
    let issued = Issued::generate(PREFIX);
    let token = issued.reveal().to_owned();
    let row = token::Model {
        id: TokenId::generate(),
        team_id,
        user_id,
        name: text::name("name", &new.name, text::NAME)?,
        public_half: issued.public_half,
        secret_hash: issued.secret_hash,
        read_only: new.read_only,
        created_at: Timestamp::now(),
        last_used_at: None,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    let detail = format!("acts as {email}{}", if row.read_only { ", read-only" } else { "" });
    change.commit(AuditEntry::new("token.issued", row.id.0, &row.name).detail(detail)).await?;
    Ok(IssuedToken { details: view(row, email.into()), token })
}

pub async fn list(app: &People, member: &Member, page: &PageQuery) -> Result<Page<Token>> {
    let rows = visible_to(member).filter(paging::matching(page, &[token::Column::Name, token::Column::PublicHalf])?);
    let rows = paging::newest_first(&app.db.read, rows, token::Column::Id, page).await?;
    let emails = accounts::emails(&app.db.read, rows.items.iter().map(|row| row.user_id)).await?;
    Ok(rows.map(|row| {
        let last_used_at = app.last_used.latest(Used::Token(row.id), row.last_used_at);
        let email = emails.get(&row.user_id).cloned().unwrap_or_default();
        Token { last_used_at, ..view(row, email) }
    }))
}

pub async fn revoke(app: &People, member: &Member, id: TokenId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let token = scoped::find_among(change.db(), visible_to(member), id).await?;
    let line = AuditEntry::new("token.revoked", id.0, &token.name);
    token.delete(change.db()).await?;
    change.commit(line).await
}

/// An admin sees every token of the team, and a member their own.
fn visible_to(member: &Member) -> Select<token::Entity> {
    let only = (member.role() != Role::Admin).then(|| member.user());
    member.rows::<token::Entity>().apply_if(only, |rows, user| rows.filter(token::Column::UserId.eq(user)))
}

fn view(row: token::Model, member_email: String) -> Token {
    Token {
        id: row.id,
        name: row.name,
        public_half: row.public_half,
        member: row.user_id,
        member_email,
        read_only: row.read_only,
        created_at: row.created_at,
        last_used_at: row.last_used_at,
    }
}
