#!/usr/bin/env bash
# Runs a pipeline on a Slurm cluster: one job prepares, an array of jobs trains a shard each, and one
# job finishes. Prints the id of that last job.
#
#   scripts/slurm.sh PIPELINE.toml SHARDS [FLAG...]
#
# The flags go to every stage. The run folder must be on a file system that all nodes share. sbatch
# takes the partition, time limit and so on from its own variables, such as SBATCH_PARTITION.
# BAKEOFF names the binary, and CPUS the cores of each job.
set -euo pipefail

if [ $# -lt 2 ] || ! [[ $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 PIPELINE.toml SHARDS [FLAG...]" >&2
    exit 2
fi
pipeline=$1 shards=$2 cpus=${CPUS:-1}
shift 2
bakeoff=$(printf '%q' "${BAKEOFF:-bakeoff}")
arguments=$(printf '%q ' "$pipeline" --threads "$cpus" "$@")

# submit NAME COMMANDS [OPTION...]
submit() {
    printf '#!/usr/bin/env bash\nset -e\n%s\n' "$2" |
        sbatch --parsable --job-name "bakeoff-$1" --cpus-per-task "$cpus" --kill-on-invalid-dep yes "${@:3}" |
        cut -d ';' -f 1
}

stages() {
    for stage; do echo "$bakeoff $stage $arguments"; done
}

prepare=$(submit prepare "$(stages gen featurize)")
train=$(submit train "$(stages train) --shard \$SLURM_ARRAY_TASK_ID/$shards" \
    --array "1-$shards" --dependency "afterok:$prepare")
# It runs even if a shard failed, because evaluate then names the shards to run again.
submit finish "$(stages evaluate refit report)" --dependency "afterok:$prepare,afterany:$train"
