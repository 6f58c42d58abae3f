//! An agent on each channel, with what its visitors have used.

use sea_orm::EntityTrait;
use types::{
    AgentId, Timestamp,
    channels::{Channel, Channels, PartnerChannel, VisitorUsage, WebsiteChannel},
};

use crate::{
    Result,
    catalog::door,
    people::Member,
    publishing::{access::LimitPeriod, cache, website},
    store::rows::meter,
    tasks::Tasks,
};

pub async fn read(app: &Tasks, member: &Member, id: AgentId) -> Result<Channels> {
    let (snapshot, origin) = (cache::own_agent(app, member, id).await?, &app.settings.public_url);
    let doors = &snapshot.doors;
    let for_partners = |channel| PartnerChannel {
        door: doors.state(channel),
        binding: doors.binding(channel).map(|row| door::binding_view(origin, row)),
    };
    let website = WebsiteChannel {
        door: doors.state(Channel::Website),
        binding: doors.binding(Channel::Website).map(|row| website::view(origin, row)).transpose()?,
        usage: visitor_usage(app, id).await?,
    };
    Ok(Channels { a2a: for_partners(Channel::A2a), mcp: for_partners(Channel::Mcp), website })
}

async fn visitor_usage(app: &Tasks, agent: AgentId) -> Result<VisitorUsage> {
    let (meter, now) = (meter::Entity::find_by_id(agent.0).one(&app.db.read).await?, Timestamp::now());
    let today = meter.as_ref().filter(|meter| meter.month == LimitPeriod::Day.start(now));
    Ok(VisitorUsage {
        tasks_today: today.map_or(0, |meter| meter.month_tasks),
        tokens_today: today.map_or(0, |meter| meter.month_tokens),
        resets_at: LimitPeriod::Day.end(now),
        stored_bytes: meter.map_or(0, |meter| meter.stored_bytes),
    })
}
