"""The judge's process: it collects the tests and runs the reference once, then forks a worker on each request."""

import fcntl
import gc
import os
import resource
import select
import signal
import socket
import sys
import traceback
import warnings
from multiprocessing.connection import Connection

import numpy as np
import psutil

from autograder.errors import UserError
from autograder.judge.judge import Judge
from autograder.judge.messages import Drawing
from autograder.sandbox.proof import require_secrets_hidden
from autograder.sandbox.session import SandboxFailure, Warm
from autograder.sandbox.walls.bare import set_limit
from autograder.testing.suite import HIDDEN, PUBLIC, Test, with_tests

_WORKER_BYTES = 6 * 2**30


def main() -> None:
    _end_with_the_grader()
    requests, control = (socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[1:3])
    grader = Connection(os.dup(requests.fileno()))
    assignment, settings, secrets, rehearsals = grader.recv()
    warm = Warm(control, settings)

    def serve(tests: list[Test]) -> None:
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        judge = Judge(assignment, tests, warm)
        warm.wait()
        require_secrets_hidden(warm, secrets)
        grader.send(judge.prepare(rehearsals))
        gc.freeze()
        gc.enable()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while descriptors := socket.recv_fds(requests, 1, 1)[1]:
            if os.fork() == 0:
                try:
                    requests.close()
                    _work(judge, Connection(descriptors[0]))
                finally:
                    os._exit(0)
            os.close(descriptors[0])
        os._exit(0)

    try:
        gc.disable()
        if not os.path.isdir(settings.supplied):
            warm.wait()  # it has refused to start, and tidied up
        os.chdir(settings.supplied)
        with_tests(assignment.folder, [PUBLIC, HIDDEN], serve)
    except UserError as error:
        grader.send(error)
    except SandboxFailure as failure:
        grader.send(UserError(f"The sandbox failed: {failure}. `autograder doctor` may say why."))


def _end_with_the_grader() -> None:
    """Standard input is a pipe from the grader. Its closing signals this process and every worker."""
    signal.signal(signal.SIGIO, lambda *_: os._exit(0))
    fcntl.fcntl(0, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([0], [], [], 0)[0]:  # it closed while this process was starting
        os._exit(0)


def _work(judge: Judge, grader: Connection) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if sys.platform == "linux":  # a small reply can ask NumPy to broadcast a vast array
        set_limit(resource.RLIMIT_DATA, psutil.Process().memory_info().data + _WORKER_BYTES)
    while True:
        job = grader.recv()
        try:
            if isinstance(job, Drawing):
                grader.send(judge.draw(job.notebook))
            else:
                grader.send(judge.grade(job, grader.send if job.stream else lambda result: None))
        except (Exception, SandboxFailure):
            grader.send(ChildProcessError(traceback.format_exc()))
            return
