//! Any text parses to items whose spans lie within it. Every `#include` gives the text again.

#![no_main]

use spillscope_glsl_syntax::{Includes, Options, SourceFile, parse};

struct Again;

impl Includes for Again {
    fn include(&mut self, name: &str, _: bool, from: &SourceFile) -> Result<SourceFile, String> {
        Ok(SourceFile::new(name, from.text.clone()))
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let parsed = parse(&SourceFile::new("root", String::from_utf8_lossy(bytes)), &Options::default(), &mut Again);
    let nodes = parsed.maps.iter().flat_map(|map| &map.nodes);
    for span in nodes.chain(&parsed.inactive).chain(parsed.diagnostics.iter().map(|diagnostic| &diagnostic.at)) {
        assert!(parsed.files[span.file.0 as usize].text.get(span.start as usize..span.end as usize).is_some());
    }
    assert!(parsed.items.iter().all(|item| !item.broken) || !parsed.diagnostics.is_empty());
});
