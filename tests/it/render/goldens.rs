//! The project's own golden pictures.

use std::process::Command;

fn check(backend: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facett"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["golden", "check", "--backend", backend]);
    assert!(command.status().unwrap().success(), "see golden-report/index.html");
}

#[test]
fn the_cpu_draws_every_golden_exactly() {
    check("cpu");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_draws_every_golden_within_its_tolerance() {
    check("gpu");
}
