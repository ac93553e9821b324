"""Runs the stages of a robotsaudit plan, each task as one Spark task.

The folder of this file holds the binary and job.json. The driver leaves the file
"finished" there, or "failed" with the reason. All other I/O is the binary's.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypedDict

from pyspark import SparkContext, SparkFiles, TaskContext

BINARY = "robotsaudit"
MESSAGE_BYTES = 4000
PR_SET_PDEATHSIG = 1

# These travel inside each task. spark.executorEnv would show them in process
# listings and event logs.
AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
AWS_SETTINGS = (
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_S3",
    "AWS_REQUEST_CHECKSUM_CALCULATION",
    "AWS_EC2_METADATA_DISABLED",
)


class Stage(TypedDict):
    name: str
    tasks: int
    numbered: bool
    also_done: int


class Job(TypedDict):
    out: str
    stages: list[Stage]
    flags: list[str] | None


class TaskError(Exception):
    """Holds a task's message as JSON, to be found again in a Java stack trace."""


def aws_environment() -> dict[str, str]:
    """Return the driver's AWS settings, and its keys as a whole set or not at all."""
    environment = {k: os.environ[k] for k in AWS_SETTINGS if k in os.environ}
    if os.environ.get("AWS_ACCESS_KEY_ID"):
        environment.update({k: os.environ.get(k, "") for k in AWS_KEYS})
    return environment


def end_with_parent() -> Callable[[], object] | None:
    """Spark cancels a task by killing its Python worker, which must end the binary."""
    if sys.platform != "linux":
        return None
    return partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, int(signal.SIGTERM))


def run_task(job: Job, stage: Stage, aws: dict[str, str], number: int) -> None:
    """Run one task on an executor. Raising makes Spark try it again."""
    words = [stage["name"], str(number)] if stage["numbered"] else [stage["name"]]
    context = TaskContext.get()
    flags = job["flags"] or []
    if flags[:1] != ["--workers"]:
        flags = ["--workers", str(context.cpus() if context else 1), *flags]
    try:
        task = subprocess.run(
            [SparkFiles.get(BINARY), "task", job["out"], *words, *flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, **aws},
            preexec_fn=end_with_parent(),
            check=False,
        )
    except OSError as error:
        reason = f"could not start; is the binary built for the executors? {error}"
    else:
        log = task.stderr[-MESSAGE_BYTES:].decode(errors="replace")
        sys.stderr.write(log)
        if task.returncode in (0, stage["also_done"]):
            return
        reason = f"failed with exit code {task.returncode}:\n{log}"
    raise TaskError(json.dumps(f"task {' '.join(words)} {reason}"))


def run_stages(folder: Path) -> None:
    job: Job = json.loads((folder / "job.json").read_bytes())
    with SparkContext() as spark:
        spark.addFile((folder / BINARY).as_uri())
        for stage in job["stages"]:
            name, tasks = stage["name"], stage["tasks"]
            print(f"{name}: {tasks} to run as Spark tasks", file=sys.stderr, flush=True)
            spark.setJobDescription(name)
            run = partial(run_task, job, stage, aws_environment())
            spark.parallelize(range(tasks), tasks).foreach(run)


def main() -> int:
    folder = Path(__file__).resolve().parent
    try:
        run_stages(folder)
    except Exception as error:  # noqa: BLE001 - the reason goes to the user
        found = re.search(r'TaskError: (".*")', str(error))
        lines = [s for s in str(error).splitlines() if not s.startswith("\tat ")]
        reason = json.loads(found[1]) if found else "\n".join(lines)
        (folder / "failed").write_text(reason, encoding="utf-8", errors="replace")
        return 1
    (folder / "finished").touch()
    return 0


if __name__ == "__main__":
    sys.exit(main())
