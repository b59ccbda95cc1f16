//! The project's own golden pictures.

use crate::support::{exits, facett};

fn check(options: &str) {
    let report = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("golden-report");
    exits(0, facett(env!("CARGO_MANIFEST_DIR"), &format!("golden check {options}")).arg("-o").arg(report));
}

#[test]
fn the_cpu_draws_every_golden_exactly() {
    check("--backend cpu");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_draws_every_golden_within_its_tolerance() {
    check("--backend gpu");
}
