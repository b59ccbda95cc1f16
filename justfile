# List the recipes.
default:
    @just --list

# Render the demo town to demo.png.
demo:
    cargo run --release -- render

# Run the tests that need no data, GPU or other program.
test:
    cargo test

# Run all that CI runs. FACETT_SHARED names the folder of real data.
ci:
    bash .ci/run

# Store new golden pictures. Look at each before you commit it.
golden:
    cargo run --release -- golden update

# Run every criterion benchmark.
bench-stages:
    cargo bench

# Time whole commands on a scene, as docs/performance.md reports them. Needs hyperfine.
bench scene="scenes/demo.toml":
    cargo build --release
    bash benches/commands.sh target/release/facett {{quote(scene)}}

# Run the Slurm recipe on a private node on this machine. Needs slurm-wlm, munge and ffmpeg.
slurm:
    cargo test --test it the_recipe_for_slurm -- --ignored
