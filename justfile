# The stages of a study form a DAG:
#
#   gen -> featurize -> train -> evaluate -> report
#                                   \-> refit -/
#
# `just train feature-positioning` runs one stage after those it needs. A stage that is up to date
# says so and does nothing. Further words are flags for every stage: `just all --seed 2`.

set positional-arguments

bakeoff := env("CARGO_TARGET_DIR", "target") / "release/bakeoff"
# .ci/run sets this, so that the binary and the wheel share one build of the dependencies.
features := "--features=" + env("BAKEOFF_FEATURES", "")

# List the recipes
default:
    @just --list --unsorted

# Every study in pipelines/, from simulation to report; the main one first
all *flags: (report "feature-positioning" flags)
    @for pipeline in pipelines/*.toml; do \
        [ "$pipeline" = pipelines/feature-positioning.toml ] || {{ quote(bakeoff) }} run "$pipeline" "$@" || exit; \
    done
    @{{ quote(bakeoff) }} index runs

# Stage 1: simulate or import
gen study *flags: build (stage "gen" study flags)

# Stage 2: columns, features and splits
featurize study *flags: (gen study flags) (stage "featurize" study flags)

# Stage 3: every model on every split
train study *flags: (featurize study flags) (stage "train" study flags)

# Stage 4: metrics, the t-test and McNemar comparisons, the verdict
evaluate study *flags: (train study flags) (stage "evaluate" study flags)

# The winner, fitted on all rows
refit study *flags: (evaluate study flags) (stage "refit" study flags)

# Stage 5: runs/STUDY/report/index.html
report study *flags: (evaluate study flags) (refit study flags) (stage "report" study flags)

[private]
stage name study flags:
    @{{ quote(bakeoff) }} {{ name }} {{ quote("pipelines" / study + ".toml") }} {{ flags }}

# Build the binary
build:
    @cargo build --release --locked {{ features }}

# Run the tests
test:
    cargo test --release --locked

# Time bakeoff beside scikit-learn; it needs the Python packages of scripts/requirements.txt
bench *cases: build
    BAKEOFF={{ quote(absolute_path(bakeoff)) }} python3 scripts/bench.py "$@"

# Make dist/bakeoff-VERSION-TARGET.tar.gz, with the binary, the docs, the pipelines and the example tables
dist: build
    #!/usr/bin/env bash
    set -euo pipefail
    name=$({{ quote(bakeoff) }} --version | tr ' ' -)-$(rustc --print host-tuple)
    staging=$(mktemp -d)
    trap 'rm -rf "$staging"' EXIT
    mkdir -p dist "$staging/$name/scripts"
    cp -R {{ quote(bakeoff) }} LICENSE *.md docs data pipelines "$staging/$name"
    cp scripts/slurm.sh "$staging/$name/scripts"
    tar -czf "dist/$name.tar.gz" -C "$staging" "$name"
    echo "dist/$name.tar.gz"

# Make dist/bakeoff-VERSION-cp311-abi3-PLATFORM.whl, which installs with no Rust; it needs `pip install maturin`
wheel:
    maturin build --release --locked --out dist

# Measure the audit's misses and false alarms; BAKEOFF_DATA may name a folder of public tables
audit-rates *args: build
    BAKEOFF={{ quote(absolute_path(bakeoff)) }} python3 scripts/audit_rates.py "$@"

# Measure the verdict's error rates on simulated tables; docs/calibration.md explains the cases
calibration *args:
    cargo run --release --locked --package bakeoff-calibration -- "$@"
