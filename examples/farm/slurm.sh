#!/usr/bin/env bash
#SBATCH --job-name=myriad
#SBATCH --requeue
#
# Shares a range of frames among the tasks of a Slurm job array:
#
#   sbatch --array=0-7 --gres=gpu:1 slurm.sh 0-1199 render scene.json -o 'frames/####.png'
#
# What follows the range goes to myriad, or to the program that MYRIAD names. Frames that exist are kept, so submitting
# it again, with any number of tasks, draws only what is missing.
set -euo pipefail

readonly block=16 # a run that starts at a multiple of this draws the fewest frames unseen

refuse() {
    printf 'slurm.sh: %s\n' "$1" >&2
    exit 2
}

[[ $# -ge 2 && $1 =~ ^([0-9]{1,7})-([0-9]{1,7})$ ]] || refuse "usage: slurm.sh FIRST-LAST render|life ARGUMENTS..."
first=$((10#${BASH_REMATCH[1]}))
last=$((10#${BASH_REMATCH[2]}))
command=$2
shift 2
((first <= last)) || refuse "the range must rise"
[[ $* == *'##'* ]] || refuse "the output needs #### in its name, as each task writes its own frames"
for argument; do
    [[ $argument != --frames && $argument != --frames=* ]] || refuse "the range takes the place of --frames"
done

array="${SLURM_ARRAY_TASK_ID-} ${SLURM_ARRAY_TASK_MIN-} ${SLURM_ARRAY_TASK_MAX-} ${SLURM_ARRAY_TASK_COUNT-}"
[[ $array =~ ^([0-9]+\ ){3}[0-9]+$ ]] || refuse "submit it as a job array: sbatch --array=0-7 slurm.sh ..."
read -r id lowest highest tasks <<<"$array"
((highest - lowest + 1 == tasks)) || refuse "the array must have no gaps, as in --array=0-7"
task=$((id - lowest))

# Each task takes an even share of whole blocks.
first_block=$((first / block))
blocks=$((last / block - first_block + 1))
from=$(((first_block + blocks * task / tasks) * block))
to=$(((first_block + blocks * (task + 1) / tasks) * block - 1))
from=$((from > first ? from : first))
to=$((to < last ? to : last))
((from <= to)) || exit 0

# Vulkan ignores CUDA_VISIBLE_DEVICES and has its own order of cards, so the one that Slurm gave is named by its UUID.
options=(--frames "$from-$to" --skip-existing)
if [[ ${CUDA_VISIBLE_DEVICES-} =~ ^([0-9]+|GPU-[0-9a-f-]+)(,|$) ]] && command -v nvidia-smi >/dev/null; then
    uuid=$(nvidia-smi --id="${BASH_REMATCH[1]}" --query-gpu=uuid --format=csv,noheader)
    options+=(--device "$uuid")
fi

exec "${MYRIAD:-myriad}" "$command" "${options[@]}" "$@"
