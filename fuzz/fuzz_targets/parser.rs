//! Any text parses to items that can be checked and lowered, and a broken item has a message.

#![no_main]

use spillscope_fuzz::check_spans;
use spillscope_glsl_syntax::{NoIncludes, Options, SourceFile, Stage, parse};

const STAGES: [Stage; 3] = [Stage::Fragment, Stage::Vertex, Stage::Compute];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let stage = STAGES.get(bytes.len() % (STAGES.len() + 1)).copied();
    let options = Options { stage, ..Options::default() };
    let parsed = parse(&SourceFile::new("root", String::from_utf8_lossy(bytes)), &options, &mut NoIncludes);
    check_spans(&parsed, parsed.maps.iter().flat_map(|map| map.nodes.iter().copied()));
    assert!(parsed.items.iter().all(|item| !item.broken) || !parsed.diagnostics.is_empty());
    check_spans(&parsed, spillscope_glsl::compile(&parsed, stage).diagnostics.iter().map(|it| it.at));
});
