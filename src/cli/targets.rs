//! `spillscope targets`.

use clap::Args;
use serde_json::json;
use spillscope_queries::Gpu;
use spillscope_queries::answers::text::percent;

use super::output::{self, BOLD, DIM, paint};
use super::stats::Format;
use super::{Outcome, options};

#[derive(Args)]
pub struct Targets {
    /// Show only this target, or the one that is nearest to this chip
    #[arg(long = "target", short = 't', value_name = "GPU")]
    wanted: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Targets {
    pub fn run(self) -> Outcome {
        let gpus: Vec<Gpu> = match self.wanted.as_slice() {
            [] => Gpu::all().collect(),
            wanted => wanted.iter().map(|name| options::target(name)).collect::<Result<_, _>>()?,
        };
        match self.format {
            Format::Json => output::print_plain(&output::json_lines(gpus.into_iter().map(record))),
            Format::Text => output::print(&(gpus.into_iter().map(paragraph).collect::<String>() + &paint(DIM, CAVEAT))),
        }
    }
}

const CAVEAT: &str = "The figures come from spillscope's own machine code, which is compared with Mesa's.\n\
                      They are not a vendor driver's, and the code has never run on a GPU.\n";

fn record(gpu: Gpu) -> serde_json::Value {
    let it = gpu.description();
    let steps =
        it.occupancy_steps.iter().map(|(registers, occupancy)| json!({"registers": registers, "occupancy": occupancy}));
    json!({
        "target": it.name,
        "gpu": it.gpu,
        "driver": it.driver,
        "chips": it.chips,
        "register_unit": it.register_unit,
        "register_bytes": it.register_bytes,
        "occupancy_steps": steps.collect::<Vec<_>>(),
        "default": Gpu::defaults().contains(&gpu),
    })
}

fn paragraph(gpu: Gpu) -> String {
    let it = gpu.description();
    let step = |&(registers, occupancy): &(u32, f32)| format!("{} up to {registers}", percent(occupancy.into()));
    let facts = [
        ("models", it.driver.to_owned()),
        ("found in", it.chips.join(", ")),
        ("registers", format!("{}, of {} bytes a thread", it.register_unit, it.register_bytes)),
        ("occupancy", it.occupancy_steps.iter().map(step).collect::<Vec<_>>().join(", ") + " registers"),
    ];
    let facts: String =
        facts.iter().map(|(title, fact)| format!("  {}  {fact}\n", paint(DIM, format!("{title:9}")))).collect();
    let default = if Gpu::defaults().contains(&gpu) { " (a default)" } else { "" };
    format!("{}  {}{default}\n{facts}\n", paint(BOLD, gpu), it.gpu)
}
