use domain::people::{invitations, members, sign_on, teams};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    Result, TeamId, UserId,
    cabinet::TeamPage,
    team::{Role, Team, TeamDeletion, TeamMember, TeamPatch},
};

use super::{
    invitations::{InviteDialog, invitations_panel},
    team_deletion,
};
use crate::{
    action::*, href::href, page_update::PageUpdate, query::longest_page, request::MemberRequest, screen::Screen, typed,
    ui::*,
};

pub async fn page(MemberRequest { app, member, query, .. }: MemberRequest) -> Result<Screen> {
    let team = teams::read(&app, &member).await?;
    let found = members::list(&app, &member, &query.page()).await?;
    let is_admin = member.role() == Role::Admin;
    let open = if is_admin { Some(invitations::list(&app, &member, &longest_page()).await?.items) } else { None };
    let deletion = if is_admin { Some(domain::reports::team_deletion::preview(&app, &member).await?) } else { None };
    let has_setting = is_admin && (sign_on::provider_name(&app).is_some() || team.requires_sign_on);
    let everyone = if has_setting { Some(members::list(&app, &member, &longest_page()).await?.items) } else { None };

    Ok(Screen::new("Team", move || {
        let columns = &["Member", "Role", "Agents", "Joined", ""];
        let listing = Listing { query: &query, of: "members", columns, filters: vec![], empty: ().into_any() };
        let list = listing.show(found, |listed| row(team.id, listed, member.user(), is_admin));
        let sign_on = everyone.map(|everyone| super::sign_on::team_setting(team.requires_sign_on, everyone));
        let settings = deletion.map(|deletion| settings(&team, sign_on, deletion));
        view! {
            <Heading
                title="Team"
                lead="Members change agents, skills and partners, and admins also manage the team. Viewers change nothing \
                and read no conversation."
            >
                {is_admin.then(|| view! { <InviteDialog /> })}
            </Heading>
            {list}
            {open.map(invitations_panel)}
            {settings}
        }
    }))
}

pub fn role_badge(role: Role) -> AnyView {
    match role {
        Role::Admin => badge(Tone::Info, "Admin"),
        Role::Member => badge(Tone::Plain, "Member"),
        Role::Viewer => badge(Tone::Plain, "Viewer"),
    }
}

pub fn roles() -> Options {
    options([("member", "Member"), ("admin", "Admin"), ("viewer", "Viewer")])
}

fn row(team: TeamId, listed: TeamMember, me: UserId, is_admin: bool) -> Row {
    let (id, role) = (listed.id, listed.role);
    let change_role = is_admin.then(|| {
        view! {
            <FormDialog
                button="Change role"
                look=Look::Plain
                title="Change role"
                action=SetRole::PATH
                submit="Save role"
            >
                <Hidden name="id" value=id />
                <Select label="Role" name="role" options=roles() value=wire_name(role) />
            </FormDialog>
        }
    });
    let remove = (is_admin || id == me).then(|| {
        view! {
            <a class="button wary" href=href(team, TeamPage::RemoveMember(id))>
                {if id == me { "Leave…" } else { "Remove…" }}
            </a>
        }
    });
    let buttons = view! { <div class="row">{change_role}{remove}</div> }.into_any();
    let marks = [
        (id == me).then_some("You"),
        listed.is_operator.then_some("Operator of this server"),
        listed.has_sign_on.then_some("Single sign-on"),
        listed.has_authenticator.then_some("Authenticator"),
    ];
    let name = subject(listed.email, None, Vec::from_iter(marks.into_iter().flatten()).join(" · "));
    Row::new(id, [name, role_badge(role), listed.agent_count.into_any(), when(listed.joined_at), buttons])
}

fn settings(team: &Team, sign_on: Option<AnyView>, deletion: TeamDeletion) -> AnyView {
    let deletion = team_deletion::setting(team.name.clone(), deletion);
    let (name, days) = (team.name.clone(), team.retention_days.map(|days| days.to_string()).unwrap_or_default());
    let retention = team.retention_days.map_or("Tasks are kept for ever.".into(), |days| {
        format!("Tasks are erased after {}. Their spend is kept.", words::count(days, "day"))
    });
    view! {
        <Panel title="Settings">
            <Form action=RenameTeam::PATH submit="Rename team">
                <Input label="Team name" name="name" value=name />
            </Form>
            <Setting title="Retention" text=retention>
                <FormDialog
                    button="Change"
                    look=Look::Plain
                    title="Change the retention"
                    action=SetRetention::PATH
                    submit="Save retention"
                >
                    <Input
                        label="Days to keep a task"
                        name="retention_days"
                        value=days
                        inputmode="numeric"
                        hint="Leave it empty to keep everything."
                    />
                    <Notice tone=Tone::Warn>
                        "Older tasks are erased for good, with their messages and answers. Their spend is kept."
                    </Notice>
                </FormDialog>
            </Setting>
            {sign_on}
            {deletion}
        </Panel>
    }
    .into_any()
}

#[server(prefix = "", endpoint = "team/rename")]
async fn rename_team(name: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    teams::update(&app, &member, TeamPatch { name: Some(name), ..TeamPatch::default() }).await?;
    Ok(PageUpdate::toast("Team renamed"))
}

#[server(prefix = "", endpoint = "team/retention")]
async fn set_retention(retention_days: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let retention_days = Some(typed::optional_number("retention_days", &retention_days)?);
    teams::update(&app, &member, TeamPatch { retention_days, ..TeamPatch::default() }).await?;
    Ok(PageUpdate::toast("Retention saved"))
}

#[server(prefix = "", endpoint = "team/role")]
async fn set_role(id: UserId, role: Role) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    members::update(&app, &member, id, types::team::MemberPatch { role }).await?;
    Ok(PageUpdate::toast("Role saved"))
}
