//! The methods of MCP, each as a call to `domain`.

use std::pin::pin;

use crate::door::WatchedAccess;
use a2a::wire::RpcError;
use axum::http::HeaderMap;
use domain::{
    App, Claim, Error, ErrorKind,
    publishing::{
        access::{DoorRefusal, Partner},
        partners::own_agents,
    },
    tasks::{self, Follower, RequestExtras, TaskError, TaskRecord},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ErrorCode, Implementation, ListToolsResult,
        PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};

use super::{
    progress::Progress,
    result,
    tool::{self, Arguments},
};

/// One agent, for one request of one partner.
#[derive(Clone)]
pub struct AgentServer {
    pub app: App,
    pub partner: Partner,
    pub claim: Claim,
    /// Those that go on to an upstream agent.
    pub headers: HeaderMap,
}

impl ServerHandler for AgentServer {
    fn get_info(&self) -> ServerConfig {
        let agent = own_agents::read(&self.app, &self.partner);
        let server = Implementation::new("doorplate", env!("CARGO_PKG_VERSION")).with_title(agent.name);
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build()).with_server_info(server)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let card =
            self.claim.run(pin!(tasks::own::card(&self.app, &self.partner, &self.claim))).await.map_err(failure)?;
        Ok(ListToolsResult::with_all_items(vec![tool::describe(&card.preview)]))
    }

    /// A refusal is the tool's result, since a client shows that to its model and may hide an error of the protocol.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != tool::NAME {
            return Err(ErrorData::invalid_params(format!("The only tool is {}.", tool::NAME), None));
        }
        let answered = match Arguments::read(request.arguments) {
            Ok(arguments) => self.ask(arguments, &context).await,
            Err(refusal) => Err(refusal),
        };
        Ok(answered.unwrap_or_else(result::refusal).into())
    }
}

impl AgentServer {
    async fn ask(
        &self,
        Arguments { message, thread }: Arguments,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, TaskError> {
        let Self { app, partner, claim, headers } = self;
        let extras = RequestExtras { headers: headers.clone(), ..RequestExtras::default() };
        let mut follower = claim.run(pin!(tasks::ask(app, partner, claim, &message, thread, extras))).await?;
        let task = self.wait_for(&mut follower, context).await?;
        Ok(result::of(app, partner, claim, task).await)
    }

    async fn wait_for(
        &self,
        follower: &mut Follower,
        context: &RequestContext<RoleServer>,
    ) -> Result<a2a::Task, TaskError> {
        let mut access = WatchedAccess::new(self.app.clone(), self.partner.clone(), self.claim.clone(), None);
        let mut progress = Progress::new(context);
        loop {
            tokio::select! {
                biased;
                refusal = access.ended() => return Err(ended(refusal).into()),
                task = follower.finished(TaskRecord::task) => {
                    // The result has no remarks, so those of the last moment are told first.
                    if access.partner.sees_remarks() {
                        progress.report(follower, &self.claim, true).await;
                    }
                    return Ok(task?);
                }
                () = context.ct.cancelled() => return Err(self.hung_up(follower, context).await),
                () = progress.due() => progress.report(follower, &self.claim, access.partner.sees_remarks()).await,
            }
        }
    }

    /// From revision 2026-07-28, hanging up is how a client cancels. Before, it says nothing, and the turn goes on.
    async fn hung_up(&self, follower: &Follower, context: &RequestContext<RoleServer>) -> TaskError {
        let revision = context.meta.protocol_version();
        if revision.is_some_and(|revision| revision.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            let task = follower.record(|record| record.id.to_string());
            drop(tasks::cancel(&self.app, &self.partner, &self.claim, &task).await);
        }
        TaskError::WrongState("The client has hung up.")
    }
}

fn ended(refusal: DoorRefusal) -> Error {
    match refusal {
        DoorRefusal::Failed(error) => error,
        _ => Error::forbidden("The call was ended, because this key no longer opens this agent."),
    }
}

/// With the door's codes.
fn failure(error: Error) -> ErrorData {
    let code = match error.kind {
        ErrorKind::Throttled => RpcError::RATE_LIMITED,
        ErrorKind::Unavailable => RpcError::UNAVAILABLE,
        _ => RpcError::INTERNAL,
    };
    ErrorData::new(ErrorCode(code), error.message, None)
}
