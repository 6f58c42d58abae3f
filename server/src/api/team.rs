use axum::{http::StatusCode, response::NoContent};
use domain::{
    catalog::departures,
    people::{invitations, members, operator, teams},
    reports::team_deletion,
};
use types::{
    InvitationId, Page, PageQuery, UserId,
    team::{
        Departure, Invitation, IssuedInvitation, Me, MemberPatch, NewInvitation, Operator, Removal, Team, TeamDeletion,
        TeamMember, TeamPatch,
    },
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_me))
        .routes(routes!(read_team, update_team, delete_team))
        .routes(routes!(read_team_deletion))
        .routes(routes!(pass_on_operator))
        .routes(routes!(list_members))
        .routes(routes!(read_member, update_member, remove_member))
        .routes(routes!(read_departure))
        .routes(routes!(list_invitations, issue_invitation))
        .routes(routes!(revoke_invitation))
}

/// See whom the token acts as.
#[utoipa::path(get, path = "/me", responses((status = OK, body = Me)))]
async fn read_me(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<Me>> {
    Ok(Json(teams::me(&app, &member).await?))
}

/// Read the team.
#[utoipa::path(get, path = "/team", responses((status = OK, body = Team)))]
async fn read_team(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<Team>> {
    Ok(Json(teams::read(&app, &member).await?))
}

/// Rename the team, set its retention or require single sign-on.
///
/// For admins.
#[utoipa::path(patch, path = "/team", responses(
    (status = OK, body = Team),
    (status = CONFLICT, description = "The server has no single sign-on, or requiring it would shut you out."),
))]
async fn update_team(TokenHolder { app, member }: TokenHolder, Json(patch): Json<TeamPatch>) -> ApiResult<Json<Team>> {
    Ok(Json(teams::update(&app, &member, patch).await?))
}

/// See what deleting the team would erase.
///
/// For admins.
#[utoipa::path(get, path = "/team/deletion", responses((status = OK, body = TeamDeletion)))]
async fn read_team_deletion(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<TeamDeletion>> {
    Ok(Json(team_deletion::preview(&app, &member).await?))
}

/// Delete the team with all that it holds.
///
/// For admins. This token ends with it.
#[utoipa::path(delete, path = "/team", responses(
    (status = NO_CONTENT),
    (status = ACCEPTED, description = "Deleted. SQLite's files are overwritten once a backup that is running has ended."),
    (status = CONFLICT, description = "The team has agents or other members, or is your only one."),
))]
async fn delete_team(TokenHolder { app, member }: TokenHolder) -> ApiResult<StatusCode> {
    Ok(super::conversations::status_after(team_deletion::delete(&app, &member).await?))
}

/// Pass the operator's role on to a member of the team.
///
/// For the operator, who then has it no more.
#[utoipa::path(put, path = "/operator", responses((status = OK, body = Operator)))]
async fn pass_on_operator(
    TokenHolder { app, member }: TokenHolder,
    Json(to): Json<Operator>,
) -> ApiResult<Json<Operator>> {
    Ok(Json(operator::pass_on(&app, &member, to).await?))
}

/// List members.
#[utoipa::path(get, path = "/members", params(PageQuery), responses((status = OK, body = Page<TeamMember>)))]
async fn list_members(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<TeamMember>>> {
    Ok(Json(members::list(&app, &member, &page).await?))
}

/// Read a member.
#[utoipa::path(get, path = "/members/{id}", responses((status = OK, body = TeamMember)))]
async fn read_member(TokenHolder { app, member }: TokenHolder, Path(id): Path<UserId>) -> ApiResult<Json<TeamMember>> {
    Ok(Json(members::read(&app, &member, id).await?))
}

/// Change a member's role.
///
/// For admins. A demoted admin's unused invitations end.
#[utoipa::path(patch, path = "/members/{id}", responses(
    (status = OK, body = TeamMember),
    (status = CONFLICT, description = "This is the last admin, or the operator would be a viewer in their only team."),
))]
async fn update_member(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<UserId>,
    Json(patch): Json<MemberPatch>,
) -> ApiResult<Json<TeamMember>> {
    Ok(Json(members::update(&app, &member, id, patch).await?))
}

/// Remove a member, or leave.
///
/// An admin may remove anyone, and a member themselves. Their sign-ins, tokens and invitations for this team end at
/// once, and their agents stop answering unless `hand_to` names a new owner.
#[utoipa::path(delete, path = "/members/{id}", params(Removal), responses(
    (status = NO_CONTENT),
    (status = CONFLICT, description = "This is the last admin, or the operator in their only team."),
))]
async fn remove_member(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<UserId>,
    Query(removal): Query<Removal>,
) -> ApiResult<NoContent> {
    departures::remove(&app, &member, id, removal).await?;
    Ok(NoContent)
}

/// See what would end if a member left.
#[utoipa::path(get, path = "/members/{id}/departure", responses(
    (status = OK, body = Departure),
    (status = FORBIDDEN, description = "Only an admin may ask about another member."),
))]
async fn read_departure(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<UserId>,
) -> ApiResult<Json<Departure>> {
    Ok(Json(departures::preview(&app, &member, id).await?))
}

/// List the invitations that can still be used.
#[utoipa::path(get, path = "/invitations", params(PageQuery), responses(
    (status = OK, body = Page<Invitation>),
    (status = FORBIDDEN, description = "The token's member is not an admin."),
))]
async fn list_invitations(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Invitation>>> {
    Ok(Json(invitations::list(&app, &member, &page).await?))
}

/// Issue an invitation link.
///
/// For admins. Whoever opens it in a browser joins with a new or an existing account.
#[utoipa::path(post, path = "/invitations", responses((status = CREATED, body = IssuedInvitation)))]
async fn issue_invitation(
    TokenHolder { app, member }: TokenHolder,
    Json(new): Json<NewInvitation>,
) -> ApiResult<Created<IssuedInvitation>> {
    Ok(Created(invitations::issue(&app, &member, new).await?))
}

/// Revoke an invitation.
///
/// For admins.
#[utoipa::path(delete, path = "/invitations/{id}", responses((status = NO_CONTENT)))]
async fn revoke_invitation(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<InvitationId>,
) -> ApiResult<NoContent> {
    invitations::revoke(&app, &member, id).await?;
    Ok(NoContent)
}
