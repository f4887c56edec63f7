"""Starts each kernel as a fork of a process that has imported ipykernel, which saves a second."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from unittest import mock

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["ipykernel.kernelapp", "ipykernel.debugger", "nbformat", "numpy", __name__])


_PATCHING = threading.Lock()


@contextlib.contextmanager
def forked_kernels():
    with _PATCHING, mock.patch("jupyter_client.provisioning.local_provisioner.launch_kernel", _Kernel):
        yield


class _Kernel:
    """As much of subprocess.Popen as jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, env, cwd, **_):
        arguments = command[command.index("-f") :]
        self._process = _FORKS.Process(target=_become_kernel, args=(arguments, env, str(cwd)))
        self._process.start()
        self.pid = self._process.pid
        # jupyter_client signals the kernel's whole group, which must not be ours.
        while os.getpgid(self.pid) != self.pid:
            time.sleep(0.005)

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    terminate = kill


def _become_kernel(arguments, environment, folder):
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    os.environ.update(environment, JPY_PARENT_PID=str(os.getppid()))
    os.chdir(folder)
    sys.path.insert(0, environment["PYTHONPATH"])
    for name in [name for name in sys.modules if name.partition(".")[0] == "autograder"]:
        del sys.modules[name]  # the kernel gets probe.py under that name
    IPKernelApp.launch_instance(arguments)
