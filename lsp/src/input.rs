//! Reads the editor's messages ahead of the transport, which would stop for good at the first that it cannot decode,
//! and would go on waiting for input after `exit`.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Request, Response};

/// Passes on each sound message, until `exit` or the end of the input. Says whether it was `exit`.
pub fn forward(mut input: impl BufRead, mut transport: DuplexStream, runtime: &Handle) -> io::Result<bool> {
    while let Some(body) = next_body(&mut input)? {
        let Some(message) = sound_message(body) else {
            eprintln!("spillscope: a message that is not JSON-RPC was ignored");
            continue;
        };
        let body = message.to_string();
        runtime.block_on(transport.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()))?;
        if message["method"] == "exit" {
            return Ok(true);
        }
    }
    Ok(false)
}

fn next_body(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_ascii_lowercase();
        if line.is_empty() && length.is_some() {
            break;
        }
        length = line.strip_prefix("content-length:").and_then(|digits| digits.trim().parse().ok()).or(length);
    }
    let Some(length) = length else { return Ok(None) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(String::from_utf8_lossy(&body).into_owned()))
}

fn sound_message(body: String) -> Option<Value> {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let mut message = parse(&body).or_else(|| parse(&without_lone_surrogates(body)))?;
    // Some editors give these empty parameters, which the router would refuse.
    if message["method"] == "shutdown" || message["method"] == "exit" {
        message.as_object_mut()?.remove("params");
    }
    (Request::deserialize(&message).is_ok() || Response::deserialize(&message).is_ok()).then_some(message)
}

/// An editor that holds UTF-16 can send half of a pair. What replaces it is as long, so positions stay true.
fn without_lone_surrogates(mut json: String) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit_at = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += found;
        match (unit_at(&json, at), unit_at(&json, at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += ESCAPE,
            (Some(0xd800..=0xdfff), _) => json.replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_halves_of_pairs_are_replaced() {
        let mended = super::without_lone_surrogates(r"\ud83d\ude42 \ude42\ud83d \\ud83d".into());
        assert_eq!(mended, r"\ud83d\ude42 \ufffd\ufffd \\ud83d");
    }
}
