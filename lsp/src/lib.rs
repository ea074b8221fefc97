//! The language server.

/// Serves one editor. Says whether it ended the session as the protocol asks.
pub fn serve() -> std::io::Result<bool> {
    Err(std::io::Error::other("the language server is not written yet"))
}
