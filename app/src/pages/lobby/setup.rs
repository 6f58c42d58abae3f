use domain::catalog::setup;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{Result, accounts::Setup};

use super::password_rule;
use crate::{action::*, outcome::Outcome, pages::agents, screen::Screen, ui::*, visit::Arrival};

pub async fn page(Arrival { app, query, .. }: Arrival) -> Result<Screen> {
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

#[server(prefix = "/cabinet/do", endpoint = "lobby/setup")]
async fn complete_setup(
    token: String,
    email: String,
    password: String,
    team: String,
    #[server(default)] sample_agent: bool,
) -> Reply {
    let Arrival { app, session, .. } = arrival();
    let sample = setup::complete(&app, &session, Setup { token, email, password, team, sample_agent }).await?;
    Ok(Outcome::toast("The server is set up").go_to(sample.map_or("/cabinet".into(), agents::address)))
}
