use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{CounterpartyId, Result, cabinet::TeamPage, directory::CounterpartyPatch};

use super::{EndpointField, KeySetField, OAuthFields, OwnChoice, TypedOAuth, read, tab};
use crate::{action::*, href::href, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: CounterpartyId) -> Result<Screen> {
    let detail = read(&request, id).await?;
    let (team, has_key, jwks_url) = (request.team, detail.summary.has_key, detail.jwks_url.unwrap_or_default());
    let (endpoint, own, oauth) = (detail.endpoint_override.unwrap_or_default(), detail.own, detail.oauth);
    let removal = if oauth.is_some() { "Remove the client credentials" } else { "Remove the stored key" };
    Ok(tab(team, detail.summary, "Settings", move || {
        view! {
            <Panel
                title="Address and key"
                lead="The pin stays, so an address with another signer or origin still needs approval."
            >
                <Form action=UpdateCounterparty::PATH submit="Save changes">
                    <Hidden name="id" value=id />
                    <Input
                        label="New address"
                        name="url"
                        inputmode="url"
                        hint="Leave it empty to keep the stored one. Another origin needs the key again."
                    />
                    <Input
                        label="New key"
                        name="key"
                        kind="password"
                        autocomplete="new-password"
                        hint="Leave it empty to change nothing."
                    />
                    <OAuthFields stored=oauth />
                    {has_key.then(|| view! { <Choice label=removal name="remove_key" /> })}
                    <EndpointField value=endpoint />
                    <KeySetField value=jwks_url />
                    <OwnChoice checked=own />
                </Form>
                <Setting title="Remove" text="Not possible while one of your agents answers by way of it.">
                    <Confirm
                        button="Remove"
                        title="Remove this counterparty?"
                        action=RemoveCounterparty::PATH
                        submit="Remove counterparty"
                    >
                        <Hidden name="id" value=id />
                        <p>"Its address, key, pin and history are erased. This cannot be undone."</p>
                    </Confirm>
                </Setting>
            </Panel>
        }
    }))
}

#[server(prefix = "", endpoint = "counterparties/update")]
#[allow(clippy::too_many_arguments, reason = "one for each field of the form")]
async fn update_counterparty(
    id: CounterpartyId,
    url: Option<String>,
    key: Option<String>,
    #[server(default)] oauth: TypedOAuth,
    #[server(default)] remove_key: bool,
    jwks_url: String,
    #[server(default)] endpoint: String,
    #[server(default)] own: bool,
) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    let oauth = oauth.unless_unchanged(directory::get(&app, &member, id).await?.oauth);
    let patch = CounterpartyPatch {
        url,
        key: key.or(remove_key.then(String::new)),
        oauth: if remove_key { Some(None) } else { oauth.map(Some) },
        jwks_url: Some(jwks_url),
        endpoint: Some(endpoint),
        own: Some(own),
    };
    directory::update(&app, &member, id, patch).await?;
    Ok(PageUpdate::toast("Counterparty saved"))
}

#[server(prefix = "", endpoint = "counterparties/remove")]
async fn remove_counterparty(id: CounterpartyId) -> ActionResult {
    let MemberRequest { app, member, team, .. } = member_request()?;
    directory::delete(&app, &member, id).await?;
    Ok(PageUpdate::toast("Counterparty removed").go_to(href(team, TeamPage::Directory)))
}
