#!/bin/bash
# One run, split by item over a job array. UNTESTED: this has never been submitted to a Slurm cluster.
#
#   sbatch deploy/steady.sbatch --model /models/Qwen2.5-7B-Instruct --dataset mmlu_pro --out runs/qwen
#
# Its arguments go to `steady generate`. Submit it again, with any --array size, to finish an
# incomplete run. For a model that spans N GPUs, give sbatch --ntasks=N --gpus-per-node=N, and steady
# --tensor-parallel N. With a container, add its flags (such as --container-image) to srun.
#
# The model, --out and STEADY_CACHE belong on a file system that all nodes share. Run
# `steady engine build` first, with the same engine flags, or every task waits for one to build.

#SBATCH --job-name=steady
#SBATCH --array=0-7
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=steady-%A_%a.log

set -euo pipefail

# One task for each rank of the model. The launcher runs steady once, and the model's workers on all.
srun --mpi=pmix trtllm-llmapi-launch steady generate "$@" --engine trtllm --shard slurm
