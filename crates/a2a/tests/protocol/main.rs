//! JSON-RPC in both revisions, through the public interface.

mod replies;
mod requests;
