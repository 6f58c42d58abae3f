//! An OpenID provider that says whatever a test tells it to. The certified one is in `end2end/`.

use std::{collections::HashMap, sync::Arc};

use aws_lc_rs::{
    digest::{SHA256, digest},
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD as BASE64_URL, Engine};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use types::Timestamp;
use url::{Url, form_urlencoded};

pub const CLIENT: &str = "doorplate";
pub const SECRET: &str = "the-secret-of-the-client";

pub struct Issuer(Shared);
type Shared = Arc<Mutex<Behaviour>>;

pub struct Behaviour {
    pub origin: String,
    pub is_down: bool,
    /// The only way in which it takes the client's secret.
    pub client_auth: &'static str,
    pub user_info: Value,
    /// What it signs with in place of its published key.
    pub forged_key: Option<EcdsaKeyPair>,
    pub is_unsigned: bool,
    pub key: EcdsaKeyPair,
    /// By code, the PKCE challenge and the claims.
    granted: HashMap<String, (String, Value)>,
}

pub fn new_key() -> EcdsaKeyPair {
    EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap()
}

impl Issuer {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let shared = Arc::new(Mutex::new(Behaviour {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            is_down: false,
            client_auth: "client_secret_basic",
            user_info: Value::Null,
            forged_key: None,
            is_unsigned: false,
            key: new_key(),
            granted: HashMap::new(),
        }));
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/keys", get(keys))
            .route("/token", post(token))
            .route("/me", get(async |State(shared): State<Shared>| Json(shared.lock().user_info.clone())));
        tokio::spawn(axum::serve(listener, routes.with_state(shared.clone())).into_future());
        Self(shared)
    }

    pub fn behaviour(&self) -> MutexGuard<'_, Behaviour> {
        self.0.lock()
    }

    /// Signs somebody in at `address`, and returns where the browser goes back to. `claims` replace the usual ones,
    /// and a null takes one away.
    pub fn authorize(&self, address: &str, claims: &Value) -> String {
        let asked: HashMap<_, _> = Url::parse(address).unwrap().query_pairs().into_owned().collect();
        assert_eq!((&*asked["code_challenge_method"], &*asked["scope"]), ("S256", "openid email"));
        let (mut behaviour, now) = (self.behaviour(), Timestamp::now().0 / 1000);
        let mut all =
            json!({"iss": behaviour.origin, "aud": CLIENT, "nonce": asked["nonce"], "iat": now, "exp": now + 3600});
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        all.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
        behaviour.user_info = json!({"sub": all["sub"]});
        let code = uuid::Uuid::now_v7().to_string();
        behaviour.granted.insert(code.clone(), (asked["code_challenge"].clone(), all));
        format!("{}?code={code}&state={}", asked["redirect_uri"], asked["state"])
    }
}

async fn metadata(State(shared): State<Shared>) -> Result<Json<Value>, StatusCode> {
    let Behaviour { origin, is_down, client_auth, .. } = &*shared.lock();
    let metadata = json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "userinfo_endpoint": format!("{origin}/me"),
        "jwks_uri": format!("{origin}/keys"),
        "response_types_supported": ["code"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["ES256", "none"],
        "token_endpoint_auth_methods_supported": [client_auth],
    });
    if *is_down { Err(StatusCode::BAD_GATEWAY) } else { Ok(Json(metadata)) }
}

async fn keys(State(shared): State<Shared>) -> Json<Value> {
    let point = shared.lock().key.public_key().as_ref().to_vec();
    let [x, y] = [&point[1..33], &point[33..]].map(|half| BASE64_URL.encode(half));
    Json(json!({"keys": [{"kty": "EC", "crv": "P-256", "use": "sig", "x": x, "y": y}]}))
}

async fn token(State(shared): State<Shared>, headers: HeaderMap, body: String) -> (StatusCode, Json<Value>) {
    let (mut behaviour, refusal) =
        (shared.lock(), |error: &str| (StatusCode::BAD_REQUEST, Json(json!({"error": error}))));
    let form: HashMap<_, _> = form_urlencoded::parse(body.as_bytes()).into_owned().collect();
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{CLIENT}:{SECRET}")));
    let is_client = match behaviour.client_auth {
        "client_secret_post" => form.get("client_secret").is_some_and(|secret| secret == SECRET),
        _ => headers.get("authorization").is_some_and(|given| *given == basic),
    };
    if !is_client {
        return refusal("invalid_client");
    }
    let proven = BASE64_URL.encode(digest(&SHA256, form["code_verifier"].as_bytes()));
    let Some((_, claims)) = behaviour.granted.remove(&form["code"]).filter(|(challenge, _)| *challenge == proven)
    else {
        return refusal("invalid_grant");
    };
    let header = json!({"alg": if behaviour.is_unsigned { "none" } else { "ES256" }});
    let signed = [header, claims].map(|part| BASE64_URL.encode(part.to_string())).join(".");
    let key = behaviour.forged_key.as_ref().unwrap_or(&behaviour.key);
    let signature = BASE64_URL.encode(key.sign(&SystemRandom::new(), signed.as_bytes()).unwrap());
    let id_token = format!("{signed}.{}", if behaviour.is_unsigned { "" } else { &signature });
    (StatusCode::OK, Json(json!({"access_token": "access", "token_type": "Bearer", "id_token": id_token})))
}
