#!/bin/sh
# Runs `facett fly` in N shards with GNU parallel: parallel.sh N [arguments of fly]
# For other machines that share this folder: PARALLEL='--sshloginfile hosts --workdir .'
set -eu
shards=$1
shift
seq 0 $((shards - 1)) | parallel --quote --retries 2 facett fly "$@" --resume --threads 1 --shard "{}/$shards"
