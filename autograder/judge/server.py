"""The judge's process: it collects the tests and runs the reference, then forks workers."""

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
from typing import NoReturn

import numpy as np
import psutil

from autograder.errors import UserError
from autograder.judge.judge import Judge
from autograder.judge.messages import Briefing, Drawing
from autograder.sandbox.backends.backend import set_limit
from autograder.sandbox.handover import receive_sockets
from autograder.sandbox.proof import require_secrets_hidden
from autograder.sandbox.session import ForkServer, SandboxFailure
from autograder.testing.suite import HIDDEN, PUBLIC, Test, with_tests

_WORKER_BYTES = 6 * 2**30


def main() -> None:
    _end_with_the_grader()
    requests = socket.socket(fileno=int(sys.argv[1]))
    control = socket.socket(fileno=int(sys.argv[2]))
    grader = Connection(os.dup(requests.fileno()))
    briefing: Briefing = grader.recv()
    server = ForkServer(control, briefing.sandbox)

    def serve(tests: list[Test]) -> None:
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        judge = Judge(briefing.assignment, tests, server)
        server.wait()
        require_secrets_hidden(server, briefing.secrets)
        grader.send(judge.prepare())
        _fork_workers(judge, requests)

    try:
        gc.disable()
        if not os.path.isdir(briefing.sandbox.supplied):
            server.wait()  # it has refused to start, and tidied up
        os.chdir(briefing.sandbox.supplied)
        with_tests(briefing.assignment.folder, [PUBLIC, HIDDEN], serve)
    except UserError as error:
        grader.send(error)
    except SandboxFailure as failure:
        grader.send(UserError(f"The sandbox failed: {failure}. `autograder doctor` may say why."))


def _fork_workers(judge: Judge, requests: socket.socket) -> NoReturn:
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        try:
            _, (descriptor,) = receive_sockets(requests, 1)
        except EOFError:
            os._exit(0)
        if os.fork() == 0:
            try:
                requests.close()
                _work(judge, Connection(descriptor))
            finally:
                os._exit(0)
        os.close(descriptor)


def _end_with_the_grader() -> None:
    """Standard input is a pipe from the grader. Its closing ends every process here."""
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
                grader.send(judge.grade(job, grader.send if job.stream else None))
        except (Exception, SandboxFailure):
            grader.send(ChildProcessError(traceback.format_exc()))
            return
