//! A [`Policy`] is an HTTP client for the `oauth2` and `openidconnect` libraries.

use std::time::Duration;

use futures::future::BoxFuture;
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse};

use crate::{Policy, TransferError, body_within};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: usize = 1 << 20;

impl<'c> AsyncHttpClient<'c> for Policy {
    type Error = TransferError;
    type Future = BoxFuture<'c, Result<HttpResponse, TransferError>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let mut request = reqwest::Request::try_from(request)?;
            *request.timeout_mut() = Some(TIMEOUT);
            let response = self.client_for(request.url())?.execute(request).await?;
            let mut reply = HttpResponse::default();
            *reply.status_mut() = response.status();
            *reply.headers_mut() = response.headers().clone();
            *reply.body_mut() = body_within(response, MAX_REPLY_BYTES).await?;
            Ok(reply)
        })
    }
}
