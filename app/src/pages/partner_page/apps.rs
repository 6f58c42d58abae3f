//! The apps that call in the partner's name, and how to connect another.

use domain::{
    base::oauth::{AUTHORIZE_PATH, SCOPE, TOKEN_PATH},
    publishing::{
        oauth::{
            clients::{self, NewClient},
            consents, resources,
        },
        partners,
    },
};
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    ConsentId, Result,
    cabinet::PartnerPage,
    partner_page::{OwnAgent, OwnConsent},
};

use crate::{action::*, page_update::PageUpdate, request::PartnerRequest, screen::Screen, typed, ui::*};

const CLIENT_SLOT: &str = "own-client";

pub async fn page(PartnerRequest { app, signed_in, .. }: PartnerRequest) -> Result<Screen> {
    let holder = &signed_in.holder;
    let (consents, agents) = (consents::list(&app, holder).await?, resources::own(&app, holder).await?);
    let (origin, client_id) = (app.settings.public_url.to_string(), partners::own_key(holder).public_half);
    let screen = Screen::new("Apps", move || {
        let connected = if consents.is_empty() {
            let text = match agents.is_empty() {
                true => {
                    "None of your agents takes OAuth. If an app of yours takes no key, ask the agent's team to turn it on."
                }
                false => "An app is listed here once you have allowed it.",
            };
            view! { <Empty glyph=Glyph::Token title="No app is connected" text /> }.into_any()
        } else {
            table(&["App", "May call", "Allowed", "Latest token", ""], consents.into_iter().map(row))
        };
        view! {
            <Heading title="Apps" lead="They call in your name by OAuth, for as long as the key that allowed them works." />
            <Slot name=CLIENT_SLOT />
            {connected}
            {(!agents.is_empty()).then(|| connecting(agents, &origin, client_id))}
        }
    });
    Ok(screen.for_partner(PartnerPage::Apps))
}

fn row(consent: OwnConsent) -> Row {
    let OwnConsent { id, app_name, destination, reach, created_at, renewed_at } = consent;
    let name = app_name.clone();
    let end = view! {
        <Confirm button="Disconnect" title="Disconnect this app?" action=EndConsent::PATH submit="Disconnect app">
            <Hidden name="id" value=id />
            <p><strong><bdi>{name}</bdi></strong>" is refused from its next call, until you allow it again."</p>
        </Confirm>
    };
    Row::new(
        id,
        [subject(app_name, None, destination), named(reach), when(created_at), when(renewed_at), end.into_any()],
    )
}

fn connecting(agents: Vec<OwnAgent>, origin: &str, client_id: String) -> AnyView {
    let agent = |agent: OwnAgent| {
        let addresses = [("A2A address", agent.a2a_url), ("MCP address", agent.mcp_url)];
        let addresses = addresses.into_iter().filter_map(|(what, text)| Some(copyable(what, text?))).collect_view();
        Row::new(agent.id, [named(agent.name), view! { <div class="stack tight">{addresses}</div> }.into_any()])
    };
    let agents = table(&["Agent", "Address"], agents.into_iter().map(agent));
    let settings = [
        ("Authorization URL", format!("{origin}{AUTHORIZE_PATH}")),
        ("Token URL", format!("{origin}{TOKEN_PATH}")),
        ("Client ID", client_id),
        ("Scope", SCOPE.into()),
    ];
    let settings = settings.into_iter().map(|(name, text)| fact(name, copyable(name, text))).collect_view();
    view! {
        <Panel title="Addresses" lead="An MCP client needs only the address. It then sends you here to allow it.">
            {agents}
        </Panel>
        <Panel
            title="OAuth settings"
            lead="For Gemini Enterprise, and for client credentials. The client secret is your whole key."
        >
            <dl class="facts stacked">{settings}</dl>
            <Setting title="Another platform" text="If it shows you a redirect address and asks for a client, register it here.">
                <FormDialog button="Register" look=Look::Plain title="Register an app" action=RegisterApp::PATH submit="Register app">
                    <Input label="Name" name="client_name" />
                    <TextArea
                        label="Redirect addresses"
                        name="redirect_uris"
                        rows=2
                        hint="One on each line, as the platform shows them. It must use PKCE."
                    />
                </FormDialog>
            </Setting>
        </Panel>
    }
    .into_any()
}

fn copyable(what: &'static str, text: String) -> AnyView {
    view! { <Copyable what text /> }.into_any()
}

#[server(prefix = "", endpoint = "partner/disconnect")]
async fn end_consent(id: ConsentId) -> ActionResult {
    let PartnerRequest { app, signed_in, .. } = partner_request()?;
    consents::end_own(&app, &signed_in, id).await?;
    Ok(PageUpdate::toast("App disconnected"))
}

#[server(prefix = "", endpoint = "partner/register")]
async fn register_app(client_name: String, redirect_uris: String) -> ActionResult {
    let PartnerRequest { app, .. } = partner_request()?;
    let redirect_uris = typed::list(&redirect_uris);
    let new = NewClient { client_name: Some(client_name), redirect_uris, ..NewClient::default() };
    let client = clients::register(&app, new).map_err(types::Error::from)?;
    Ok(PageUpdate::default().inserting(CLIENT_SLOT, || {
        view! {
            <ShownOnce what="client secret" secret=client.secret.unwrap_or_default()>
                <p>"Copy its client ID too. The app gets no access until you allow it."</p>
                <Copyable what="client ID" text=client.id />
            </ShownOnce>
        }
    }))
}
