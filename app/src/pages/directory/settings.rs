use domain::catalog::directory;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{CounterpartyId, Result, directory::CounterpartyPatch};

use super::{KeySetField, LIST, addressed, tab};
use crate::{action::*, outcome::Outcome, screen::Screen, ui::*, visit::Visit};

pub async fn page(visit: Visit) -> Result<Screen> {
    let detail = addressed(&visit).await?;
    let (id, has_key, jwks_url) = (detail.summary.id, detail.summary.has_key, detail.jwks_url.unwrap_or_default());
    Ok(tab(detail.summary, "Settings", move || {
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
                    {has_key.then(|| view! { <Choice label="Remove the stored key" name="remove_key" /> })}
                    <KeySetField value=jwks_url />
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

#[server(prefix = "/cabinet/do", endpoint = "counterparties/update")]
async fn update_counterparty(
    id: CounterpartyId,
    url: Option<String>,
    key: Option<String>,
    #[server(default)] remove_key: bool,
    jwks_url: String,
) -> Reply {
    let Visit { app, member, .. } = visit()?;
    let patch = CounterpartyPatch { url, key: key.or(remove_key.then(String::new)), jwks_url: Some(jwks_url) };
    directory::update(&app, &member, id, patch).await?;
    Ok(Outcome::toast("Counterparty saved"))
}

#[server(prefix = "/cabinet/do", endpoint = "counterparties/remove")]
async fn remove_counterparty(id: CounterpartyId) -> Reply {
    let Visit { app, member, .. } = visit()?;
    directory::delete(&app, &member, id).await?;
    Ok(Outcome::toast("Counterparty removed").go_to(LIST))
}
