use axum::response::NoContent;
use domain::catalog::agents;
use types::{
    AgentId, Page, PageQuery, SkillId,
    agents::{Agent, AgentFilter, AgentPatch, NewAgent},
    directory::NewCounterparty,
    skills::{SkillFilter, SkillSummary},
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(read_agent, update_agent, delete_agent))
        .routes(routes!(front_upstream))
        .routes(routes!(list_agent_skills))
        .routes(routes!(attach_skill, detach_skill))
}

/// List agents.
#[utoipa::path(get, path = "/agents", params(AgentFilter, PageQuery), responses((status = OK, body = Page<Agent>)))]
async fn list_agents(
    TokenHolder { app, member }: TokenHolder,
    Query(filter): Query<AgentFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Agent>>> {
    Ok(Json(agents::list(&app, &member, &filter, &page).await?))
}

/// Create an agent.
///
/// It belongs to the token's member, and its door is closed until you publish it.
#[utoipa::path(post, path = "/agents", responses((status = CREATED, body = Agent)))]
async fn create_agent(
    TokenHolder { app, member }: TokenHolder,
    Json(new): Json<NewAgent>,
) -> ApiResult<Created<Agent>> {
    Ok(Created(agents::create(&app, &member, new).await?))
}

/// Read an agent.
#[utoipa::path(get, path = "/agents/{id}", responses((status = OK, body = Agent)))]
async fn read_agent(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<Json<Agent>> {
    Ok(Json(agents::read(&app, &member, id).await?))
}

/// Change an agent.
///
/// An agent that is off or archived has no readable card and answers nobody.
#[utoipa::path(patch, path = "/agents/{id}", responses((status = OK, body = Agent)))]
async fn update_agent(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(patch): Json<AgentPatch>,
) -> ApiResult<Json<Agent>> {
    Ok(Json(agents::update(&app, &member, id, patch).await?))
}

/// Put an agent in front of the A2A agent at an address.
///
/// The counterparty is added, or reused if the team has it, and becomes the engine. If it cannot be called, nothing
/// changes, and the refusal says why.
#[utoipa::path(put, path = "/agents/{id}/upstream", responses(
    (status = OK, body = Agent),
    (status = FAILED_DEPENDENCY, description = "The card's host did not answer."),
))]
async fn front_upstream(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(upstream): Json<NewCounterparty>,
) -> ApiResult<Json<Agent>> {
    Ok(Json(agents::front(&app, &member, id, upstream).await?))
}

/// Delete an agent.
///
/// Its link and its door stop at once. Its skills stay in the library, and its spend stays on record.
#[utoipa::path(delete, path = "/agents/{id}", responses((status = NO_CONTENT)))]
async fn delete_agent(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<NoContent> {
    agents::delete(&app, &member, id).await?;
    Ok(NoContent)
}

/// List the skills that an agent uses.
#[utoipa::path(get, path = "/agents/{id}/skills", params(PageQuery), responses((status = OK, body = Page<SkillSummary>)))]
async fn list_agent_skills(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<SkillSummary>>> {
    let filter = SkillFilter { agent: Some(id), ..SkillFilter::default() };
    Ok(Json(domain::catalog::skills::list(&app, &member, &filter, &page).await?))
}

/// Attach a skill.
#[utoipa::path(put, path = "/agents/{id}/skills/{skill_id}", responses((status = NO_CONTENT)))]
async fn attach_skill(
    TokenHolder { app, member }: TokenHolder,
    Path((id, skill_id)): Path<(AgentId, SkillId)>,
) -> ApiResult<NoContent> {
    agents::attach(&app, &member, id, skill_id).await?;
    Ok(NoContent)
}

/// Detach a skill.
#[utoipa::path(delete, path = "/agents/{id}/skills/{skill_id}", responses((status = NO_CONTENT)))]
async fn detach_skill(
    TokenHolder { app, member }: TokenHolder,
    Path((id, skill_id)): Path<(AgentId, SkillId)>,
) -> ApiResult<NoContent> {
    agents::detach(&app, &member, id, skill_id).await?;
    Ok(NoContent)
}
