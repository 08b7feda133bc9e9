"""A real Slurm on loopback, with two nodes whose GPUs are empty files."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

_PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")
_NODES = ("one", "two")
_CONFIG = """\
ClusterName=steady
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
ReturnToService=2
GresTypes=gpu
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return found


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def slurm():
    """Yields a function that runs one of its commands, and returns what that prints."""
    if not all(map(shutil.which, _PROGRAMS)) or os.geteuid():
        pytest.skip("it needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a socket's path must be short
        config = _CONFIG.format(port=_free_port(), user=getpass.getuser(), folder=folder)
        for node in _NODES:
            (folder / f"spool-{node}").mkdir()
            config += f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={_free_port()} "
            config += "CPUs=16 RealMemory=200000 Gres=gpu:2\n"
        (folder / "slurm.conf").write_text(config)
        (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1]\n")
        for name in ("gpu0", "gpu1"):
            (folder / name).touch()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(64))
        own = {"SLURM_CONF": str(folder / "slurm.conf")}

        def start(*command):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            daemon = stack.enter_context(subprocess.Popen(command, env=os.environ | own, **quiet))
            stack.callback(daemon.terminate)

        def run(*command, env=None, cwd=None):
            variables = os.environ | own | (env or {})
            done = subprocess.run(
                list(map(str, command)), env=variables, cwd=cwd, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            return done.stdout.strip()

        files = (
            ("socket", "munge.socket"),
            ("key-file", "munge.key"),
            ("pid-file", "pid"),
            ("seed-file", "seed"),
        )
        start("munged", "--foreground", "--force", *(f"--{flag}={folder / name}" for flag, name in files))
        wait_for((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        for node in _NODES:
            start("slurmd", "-D", "-N", node)
        wait_for(lambda: run("sinfo", "--noheader", "--format=%T %D") == "idle 2")
        try:
            yield run
        finally:
            run("scancel", "--partition=all")
            wait_for(lambda: not run("squeue", "--noheader"))
