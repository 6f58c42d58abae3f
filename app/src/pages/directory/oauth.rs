//! The fields for a counterparty's OAuth client credentials.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use types::directory::{NewUpstreamOAuth, UpstreamOAuth};

use crate::ui::*;

#[component]
pub fn OAuthFields(#[prop(default = None)] stored: Option<UpstreamOAuth>) -> impl IntoView {
    let secret_hint = match stored {
        Some(_) => "Enter it again with any change to these fields.",
        None => "Stored encrypted, and never shown again.",
    };
    let is_stored = stored.is_some();
    let (token_url, client_id, scope, audience) =
        stored.map(|it| (it.token_url, it.client_id, it.scope, it.audience)).unwrap_or_default();
    view! {
        <details open=is_stored>
            <summary>"OAuth client credentials, in place of a key"</summary>
            <div class="stack">
                <Input
                    label="Token URL"
                    name="oauth[token_url]"
                    value=token_url
                    inputmode="url"
                    hint="For an agent behind Entra ID, Cognito, Auth0 or the like. Tokens are renewed as needed."
                />
                <div class="columns narrow">
                    <Input label="Client ID" name="oauth[client_id]" value=client_id />
                    <Input
                        label="Client secret"
                        name="oauth[client_secret]"
                        kind="password"
                        autocomplete="new-password"
                        hint=secret_hint
                    />
                </div>
                <div class="columns narrow">
                    <Input
                        label="Scope"
                        name="oauth[scope]"
                        value=scope.unwrap_or_default()
                        hint="Optional. For Entra ID it ends with /.default."
                    />
                    <Input
                        label="Audience"
                        name="oauth[audience]"
                        value=audience.unwrap_or_default()
                        hint="Optional. Auth0 needs it."
                    />
                </div>
            </div>
        </details>
    }
}

/// What [`OAuthFields`] sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypedOAuth {
    token_url: String,
    client_id: String,
    client_secret: String,
    scope: String,
    audience: String,
}

impl TypedOAuth {
    /// None if the fields are as they were shown for `stored`.
    pub fn unless_unchanged(self, stored: Option<UpstreamOAuth>) -> Option<NewUpstreamOAuth> {
        let shown = stored.map_or_else(Self::default, |UpstreamOAuth { token_url, client_id, scope, audience }| {
            let (scope, audience) = (scope.unwrap_or_default(), audience.unwrap_or_default());
            Self { token_url, client_id, client_secret: String::new(), scope, audience }
        });
        let is_changed = self != shown;
        let Self { token_url, client_id, client_secret, scope, audience } = self;
        is_changed.then_some(NewUpstreamOAuth {
            token_url,
            client_id,
            client_secret,
            scope: Some(scope),
            audience: Some(audience),
        })
    }
}
