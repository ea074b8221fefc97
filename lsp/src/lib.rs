//! The language server.
//!
//! One task reads the protocol and applies edits as they come. Every answer is worked out on another thread, from a
//! snapshot; an edit cancels that work, and it starts again on the newer text.

mod actions;
mod capabilities;
mod config;
mod convert;
mod diagnostics;
mod document;
mod hints;
mod hover;
mod lenses;
mod listing;
mod markdown;
mod navigation;
mod server;
mod session;
mod view;

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::sync::Notify;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::Request;
use tower_service::Service;

use server::Server;
use session::Workers;

/// How many messages may be in progress. An edit must never wait behind slow requests, as it is what cancels them.
const CONCURRENCY: usize = 1024;

/// Serves one editor on standard input and output. Says whether it asked to shut down before it left.
pub fn serve() -> io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let workers = Workers::new()?;
    let (service, socket) = LspService::build(|client| Server::new(client, workers))
        .custom_method("spillscope/stats", Server::stats)
        .custom_method("spillscope/executed", Server::executed)
        .custom_method("spillscope/listing", Server::listing)
        .finish();
    let session = service.inner().session.clone();
    let exited = Arc::new(Notify::new());
    let transport =
        tower_lsp::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).concurrency_level(CONCURRENCY);
    runtime.block_on(async {
        tokio::spawn(diagnostics::publish_forever(session.clone()));
        tokio::select! {
            biased;
            () = transport.serve(UntilExit { service, exited: exited.clone() }) => {}
            () = async { exited.notified().await; tokio::time::sleep(UntilExit::<()>::GRACE).await } => {}
        }
    });
    // The thread that reads standard input may never return.
    runtime.shutdown_background();
    Ok(session.finish())
}

/// Notices `exit`, after which the transport would go on waiting for input.
struct UntilExit<S> {
    service: S,
    exited: Arc<Notify>,
}

impl<S> UntilExit<S> {
    /// For the answers that are already on their way.
    const GRACE: std::time::Duration = std::time::Duration::from_millis(50);
}

impl<S: Service<Request>> Service<Request> for UntilExit<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> S::Future {
        if request.method() == "exit" {
            self.exited.notify_one();
        }
        // Some editors send `shutdown` with empty parameters, which the router would refuse.
        let request = match (request.method(), request.id()) {
            ("shutdown", Some(id)) => Request::build("shutdown").id(id.clone()).finish(),
            _ => request,
        };
        self.service.call(request)
    }
}
