#!/bin/bash
# One run, split by item over a job array. Its arguments go to `steady generate`. See docs/generating.md.
#
#   sbatch deploy/steady.sbatch --model /models/Qwen2.5-7B-Instruct --dataset mmlu_pro --out runs/qwen
#
# For one TensorRT-LLM model on N GPUs, give sbatch --ntasks-per-node=N --gpus-per-node=N. Slurm refuses
# --ntasks=N alone, which contradicts the default of one task for each node.
#
# STEADY_SRUN      what goes between srun and its command, such as --container-image=... If TensorRT-LLM
#                  hangs in a single task, NVIDIA advises `mpirun -n 1 --oversubscribe --allow-run-as-root`
# STEADY_REQUEUES  how often a task may go back in the queue at its time limit; 10 by default

#SBATCH --job-name=steady
#SBATCH --array=0-7
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=steady-%A_%a.log

set -uo pipefail
read -ra srun_flags <<< "--cpus-per-task=${SLURM_CPUS_PER_TASK:-1} --kill-on-bad-exit ${STEADY_SRUN:-}"

# Slurm then sends SIGTERM, on which steady closes its files. The task's next start carries on.
requeue() {
    if (( ${SLURM_RESTART_COUNT:-0} < ${STEADY_REQUEUES:-10} )); then
        echo "The time limit is near, so this task goes back in the queue." >&2
        scontrol requeue "${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}"
    fi
}
trap requeue USR1
trap : TERM

# The shell runs a trap during `wait`, which then returns early, and never during a command.
finish() {
    "$@" &
    local status
    while wait $!; status=$?; kill -0 $! 2> /dev/null; do :; done
    return "$status"
}

if [[ $SLURM_TASKS_PER_NODE == 1 ]]; then
    finish srun "${srun_flags[@]}" steady generate --shard slurm "$@"
    exit
fi

# Several tasks are the ranks of one TensorRT-LLM model, and NVIDIA's launcher runs steady once beside them.
# It unsets SLURM_*, and some releases split arguments at spaces, lose the exit status or hang on a failure.
# So it gets a script that holds them all, in the folder of submission, which the nodes share.
step=$(mktemp -d .steady-job.XXXXXX) || exit
trap 'rm -rf "$step"' EXIT
{
    declare -p "${!SLURM_ARRAY_TASK_@}"
    printf '%q ' steady generate --engine trtllm --shard slurm "$@"
    printf '\necho $? > %s/status\n' "$step"
} > "$step/script"
finish srun --mpi=pmix "${srun_flags[@]}" trtllm-llmapi-launch bash "$step/script" || exit
exit "$(cat "$step/status" || echo 1)"
