#!/bin/sh
# One Slurm job of a stage. Of an array of STEP jobs, job I runs the tasks I,
# I+STEP and so on. Every path comes as an argument, so no shell ever parses one.
logs=$1 binary=$2 out=$3 stage=$4 tasks=$5 step=$6 numbered=$7 also_done=$8
shift 8
if [ "$1" != --workers ]; then set -- --workers "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" "$@"; fi

n=0
if [ "$step" -gt 1 ]; then n=$SLURM_ARRAY_TASK_ID; fi
while [ "$n" -lt "$tasks" ]; do
	number=
	if [ "$numbered" = true ]; then number=$n; fi
	log=$logs/$stage${number:+-$number}
	"$binary" task "$out" "$stage" ${number:+"$number"} "$@" >/dev/null 2>"$log.log"
	code=$?
	if [ "$code" -ne 0 ] && [ "$code" -ne "$also_done" ]; then
		{
			echo "task $stage${number:+ $number} failed with exit code $code:"
			tail -n 10 "$log.log"
		} >"$log.tmp" && mv "$log.tmp" "$log.failed"
		exit "$code"
	fi
	n=$((n + step))
done
# The controller forgets a job soon after it ends, so a stage of one task leaves a mark.
if [ "$tasks" -eq 1 ]; then : >"$logs/$stage.done"; fi
