#!/usr/bin/env bash
# Fuzzes each target that is named, or all, for PLAYGROUND_SECONDS each. Needs `cargo install --locked cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")/.."

cp Cargo.lock fuzz/
targets=("$@")
((${#targets[@]} > 0)) || mapfile -t targets < <(cargo fuzz list)

# Each target saves its inputs in a temporary folder, which a crash would leave behind.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR RAYON_NUM_THREADS=1

# No sanitizer, since that needs a nightly compiler; integer overflows are checked.
for target in "${targets[@]}"; do
    cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" -- \
        -max_total_time="${PLAYGROUND_SECONDS:-600}" -timeout=30 -rss_limit_mb=1024 \
        -max_len=16384 -len_control=0 -entropic=0 -close_fd_mask=3 -print_final_stats=1
done
