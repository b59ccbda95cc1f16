#!/bin/sh
# Runs `facett fly` as a Slurm job array, one shard a task: sbatch --array=0-15 frames.sbatch [arguments of fly]
# The array must count from 0. To finish a run that lost some tasks, submit the whole array again.
#SBATCH --job-name=facett
#SBATCH --cpus-per-task=8
#SBATCH --mem=2G
#SBATCH --requeue
exec facett fly "$@" --resume --threads "$SLURM_CPUS_PER_TASK" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
