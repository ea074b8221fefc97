//! `spillscope report`: one HTML page that needs nothing else.
//!
//! Users' text reaches the page only as compressed JSON in base64, which its script shows as plain text. Each shader's
//! source and code are a block of their own, unpacked when it is opened, so a large report loads as fast as a small one.

mod detail;

use std::io::Write;
use std::path::PathBuf;

use base64::Engine;
use clap::Args;
use flate2::{Compression, write::DeflateEncoder};
use serde::Serialize;
use spillscope_queries::Gpu;
use spillscope_queries::answers::text::count;
use spillscope_queries::answers::{Record, Shader};

use self::detail::Detail;
use super::batch::{self, Unit};
use super::options::Options;
use super::output::{self, Staged};
use super::{Outcome, asm};

const HEAD: &str = concat!(
    include_str!("page/head.html"),
    "<style>\n",
    include_str!("page/style.css"),
    "</style>\n",
    include_str!("page/body.html")
);
const SCRIPT: &str = concat!(
    "<script type=\"module\">\n",
    include_str!("page/common.js"),
    include_str!("page/overview.js"),
    include_str!("page/chart.js"),
    include_str!("page/panes.js"),
    include_str!("page/main.js"),
    "</script>\n",
);

#[derive(Args)]
pub struct Report {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The page to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Report {
    pub fn run(self) -> Outcome {
        let (mut page, mut shaders) = (Staged::new(&self.output, HEAD.as_bytes())?, 0_usize);
        let work = |unit: Unit<'_>| (blocks(&unit), asm::failures(&unit));
        let status = batch::compile(&self.paths, &self.options, work, |(blocks, failures)| {
            for block in blocks? {
                page.append(block.as_bytes())?;
                shaders += 1;
            }
            Ok(asm::report(&failures))
        })?;
        if shaders == 0 {
            output::note("there is nothing to report, so no page was written");
            return Ok(status);
        }
        let units: Vec<_> =
            Gpu::all().map(|gpu| (gpu.name(), gpu.description().gpu, gpu.description().register_unit)).collect();
        page.append(
            format!("<template id=\"targets\" data-packed=\"{}\"></template>\n{SCRIPT}", pack(&units)?).as_bytes(),
        )?;
        page.commit()?;
        output::remark(&format!("Wrote {}, with {}.\n", self.output.display(), count(shaders, "shader")));
        Ok(status)
    }
}

/// One for each variant and entry point, with all its targets.
fn blocks(unit: &Unit<'_>) -> std::io::Result<Vec<String>> {
    let of_entry = |shader: &Shader, records: &[Record]| {
        let (summary, detail) = (serde_json::to_vec(records)?, Detail::of(shader, records));
        let summary = base64::prelude::BASE64_STANDARD.encode(summary);
        Ok(format!(
            "<template class=\"shader\" data-records=\"{summary}\" data-packed=\"{}\"></template>\n",
            pack(&detail)?
        ))
    };
    let of_shader = |shader| {
        let records = Shader::records(shader, &unit.input.name(), false);
        records.chunk_by(|a, b| a.entry == b.entry).map(|records| of_entry(shader, records)).collect::<Vec<_>>()
    };
    unit.analysis.shaders.iter().flat_map(of_shader).collect()
}

fn pack(data: &impl Serialize) -> std::io::Result<String> {
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&serde_json::to_vec(data)?)?;
    Ok(base64::prelude::BASE64_STANDARD.encode(packer.finish()?))
}
