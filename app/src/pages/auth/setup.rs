use domain::{catalog::setup, people::sessions};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, accounts::Setup, cabinet::TeamPage};

use super::password_rule;
use crate::{action::*, href::href, page_update::PageUpdate, request::RequestContext, screen::Screen, ui::*};

pub async fn page(RequestContext { app, query, .. }: RequestContext) -> Result<Screen> {
    let token = query.get("token").unwrap_or_default().to_owned();
    setup::check(&app, &token).await?;
    Ok(Screen::new("Set up", move || {
        view! {
            <Heading
                title="Set up this server"
                lead="The first account is the operator, and the admin of the first team."
            />
            <div class="panel">
                <Form action=CompleteSetup::PATH submit="Create account">
                    <Hidden name="token" value=token />
                    <Input label="Email" name="email" kind="email" autocomplete="username" autofocus=true />
                    <Input
                        label="Password"
                        name="password"
                        kind="password"
                        autocomplete="new-password"
                        hint=password_rule()
                    />
                    <Input
                        label="Team name"
                        name="team"
                        autocomplete="organization"
                        placeholder="Your company or department"
                    />
                    <Choice
                        label="Add a sample agent"
                        name="sample_agent"
                        checked=true
                        hint="It answers from a few skills at once, with no model or account needed."
                    />
                </Form>
            </div>
        }
    }))
}

#[server(prefix = "", endpoint = "auth/setup")]
async fn complete_setup(
    token: String,
    email: String,
    password: String,
    team: String,
    #[server(default)] sample_agent: bool,
) -> ActionResult {
    let RequestContext { app, session, .. } = request_context();
    let sample = setup::complete(&app, &session, Setup { token, email, password, team, sample_agent }).await?;
    let founder = sessions::start_member(&app, &session).await?.ok_or_else(signed_out)?;
    let first_page = href(founder.team(), sample.map_or(TeamPage::Overview, TeamPage::Agent));
    Ok(PageUpdate::toast("The server is set up").go_to(first_page))
}
