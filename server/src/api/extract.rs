//! What a handler takes and gives. Every rejection is a [`Problem`] that names the input at fault.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use domain::{
    App, Error,
    catalog::skill_files::{LARGEST_UPLOAD, Upload},
    people::{Member, tokens},
};
use serde::{Serialize, de::DeserializeOwned};
use types::settings_files::SettingsFiles;

use super::{parameters::Parameters, versions};
use crate::http::{BodyError, MANAGEMENT_BODY_LIMIT, Problem, bearer_token, members, read_members_body};

pub type ApiResult<T> = Result<T, Problem>;

/// The member whose token the request carries. It is a handler's first argument, so a stranger's input is never read.
pub struct TokenHolder {
    pub app: App,
    pub member: Member,
}

impl FromRequestParts<App> for TokenHolder {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Response> {
        match check(app, request).await {
            Ok(member) => Ok(Self { app: app.clone(), member }),
            Err(error) => {
                let challenge = (error.kind.status() == 401).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
                Err((challenge, Problem::from(error)).into_response())
            }
        }
    }
}

async fn check(app: &App, request: &Parts) -> domain::Result<Member> {
    let mut member = tokens::check(app, bearer_token(&request.headers).unwrap_or_default()).await?;
    members::admit(app, &request.extensions, &member).await?;
    Parameters::check(request)?;
    versions::follow(app, &mut member, request).await?;
    Ok(member)
}

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> ApiResult<Self> {
        match axum::extract::Path::from_request_parts(request, app).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            // A malformed id names nothing, as an unknown one does.
            Err(cause) => Err(Problem::new(StatusCode::NOT_FOUND, cause.body_text())),
        }
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> ApiResult<Self> {
        let pairs = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map(Self)
            .map_err(|error| misfit(error.path(), &error.inner().to_string()))
    }
}

async fn body_of(app: &App, request: Request, limit: usize) -> ApiResult<Bytes> {
    let claim = members::claim(request.extensions())?;
    read_members_body(app, request.into_body(), limit, &claim).await.map_err(|error| match error {
        BodyError::NoRoom(error) => error.into(),
        error => Problem::new(error.status(), error.to_string()),
    })
}

/// The files of a request's body.
pub struct Files(pub Upload);

impl FromRequest<App> for Files {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let content_type =
            request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).map(String::from);
        Ok(Self(Upload::from_body(content_type.as_deref(), body_of(app, request, LARGEST_UPLOAD).await?).await?))
    }
}

/// A folder as a request's body: a zip, a form, or the JSON of an export.
pub struct Folder(pub Upload);

impl FromRequest<App> for Folder {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let content_type =
            request.headers().get(header::CONTENT_TYPE).map(|value| value.as_bytes().to_ascii_lowercase());
        let is_named = |name: &str| content_type.as_ref().is_some_and(|given| given.starts_with(name.as_bytes()));
        if is_named("application/zip") || is_named("multipart/form-data") {
            return Ok(Self(Files::from_request(request, app).await?.0));
        }
        let Json(SettingsFiles { files }) = Json::from_request(request, app).await?;
        Ok(Self(Upload::of_texts(files)))
    }
}

/// A JSON object, as a request's body or as a reply. No body at all reads as `{}`.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let claim = members::claim(request.extensions())?;
        let body = body_of(app, request, MANAGEMENT_BODY_LIMIT).await?;
        claim.work_on(body.len(), || Self::parse(&body)).await
    }
}

impl<T: DeserializeOwned> Json<T> {
    fn parse(body: &[u8]) -> ApiResult<Self> {
        let text = match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii_start() {
            b"" => b"{}",
            text @ [b'{', ..] => text,
            // Serde would take an array for the fields in their order.
            _ => return Err(Problem::new(StatusCode::BAD_REQUEST, "The body must be a JSON object.")),
        };
        let malformed = |cause| Problem::new(StatusCode::BAD_REQUEST, format!("The body is not valid JSON: {cause}."));
        let mut reader = serde_json::Deserializer::from_slice(text);
        match serde_path_to_error::deserialize(&mut reader) {
            Ok(value) => reader.end().map(|()| Self(value)).map_err(malformed),
            Err(error) if error.inner().is_data() => {
                let cause = error.inner().to_string();
                Err(misfit(error.path(), cause.rsplit_once(" at line ").map_or(&cause, |(cause, _)| cause)))
            }
            Err(error) => Err(malformed(error.into_inner())),
        }
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

pub struct Created<T>(pub T);

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

/// Well-formed input that is not what the call takes.
fn misfit(path: &serde_path_to_error::Path, cause: &str) -> Problem {
    // Serde reports these at the enclosing object, and names the field only in its message.
    let named = ["missing field `", "duplicate field `"].iter().find_map(|opening| cause.strip_prefix(opening));
    let outer = path.iter().next().map(|_| path.to_string());
    let steps: Vec<_> = outer.as_deref().into_iter().chain(named.map(|name| name.trim_end_matches('`'))).collect();
    // Both may quote the input, which can be megabytes long.
    let field: String = steps.join(".").chars().take(100).collect();
    let cause: String = cause.chars().take(400).collect();
    Error::invalid(&field, format!("`{field}` cannot be read: {cause}.")).into()
}
