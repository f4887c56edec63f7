"""A sandbox's life: it runs the notebook, keeps its state for each question, then answers tests."""

import builtins
import contextlib
import io
import os
import pickle
import random
import resource
import signal
import socket
import struct
import tempfile
import threading
from typing import Any, NoReturn

from autograder.notebook.kernel import paths
from autograder.notebook.kernel.messages import CheckCall
from autograder.notebook.kernel.runner import Runner
from autograder.sandbox.channel import Channel
from autograder.sandbox.encode import encode
from autograder.sandbox.inside import libraries, seeds
from autograder.sandbox.inside.pure import Meanings
from autograder.sandbox.inside.server import Server
from autograder.sandbox.protocol import Checked, Finished, Keeping, Kept, Picture, Program, to_wire

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]


def live(
    runner: Runner,
    descriptors: list[int],
    scratch: str,
    supplied: str,
    baseline: int,
) -> NoReturn:
    """`supplied` is the folder of the assignment's files, and `baseline` the memory in use."""
    os.write(descriptors[0], struct.pack("qq", os.getpid(), baseline))
    channels = [Channel(socket.socket(fileno=descriptor)) for descriptor in descriptors]
    program: Program = pickle.loads(channels[0].receive()[0])
    home, temporary = f"{scratch}/notebook", f"{scratch}/tmp"
    paths.furnish(home, _files_under(supplied), program.files, os.symlink)
    os.chdir(home)
    os.makedirs(temporary, exist_ok=True)
    for variable in ("HOME", "TMPDIR", "MPLCONFIGDIR", "JOBLIB_TEMP_FOLDER"):
        os.environ[variable] = temporary
    tempfile.tempdir = temporary
    seeds.reseed(program.seed)
    server = Server(runner, [home, temporary], reset_settings=program.forgiving)
    snapshots = Snapshots(program, channels, runner, server)
    runner.run(program.steps, snapshots, forgiving=program.forgiving)
    runner.context.run(snapshots.finish)
    raise AssertionError("the server never returns")


def _files_under(folder: str) -> dict[str, str]:
    files = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            path = f"{parent}/{name}"
            files[path.removeprefix(f"{folder}/")] = path
    return files


class Snapshots:
    """Watches the notebook run, and keeps its state at each question's last check."""

    def __init__(
        self,
        program: Program,
        channels: list[Channel],
        runner: Runner,
        server: Server,
    ) -> None:
        self._program, self._channels = program, channels
        self._runner, self._server = runner, server
        self._kept: set[str] = set()
        self._forks: dict[str, int] = {}  # each snapshot's process id
        self._inherited: Channel | None = None  # by the fork that is being made
        # The notebook's own forks must not hold a channel open, or a crash would look like a hang.
        os.register_at_fork(after_in_child=self._close_channels)

    def tell(self, event: Any) -> None:
        self._channels[0].send(encode(to_wire(event), id))

    def cell_ended(self, cell: int) -> None:
        libraries.put_figures_away()
        if self._program.draw:
            for figure in libraries.shown:
                png = io.BytesIO()
                figure.savefig(png, format="png", dpi=80, bbox_inches="tight")
                self.tell(Picture(cell, png.getvalue()))
        libraries.shown.clear()

    def check_called(self, call: CheckCall) -> None:
        self.tell(Checked(call))
        if self._program.at_end or call.question not in self._program.questions:
            return
        self._discard(call.question)
        if call == self._program.stop_at:
            self.finish(live=call.question)
        self._keep(call.question)

    def finish(self, live: str = "") -> NoReturn:
        """Keeps the state for the questions that were never checked, and starts to answer tests.

        Nothing more will run, so one question, `live`, needs no fork.
        """
        self._runner.stop_observing()
        for question, wanted in self._program.questions.items():
            if question in self._kept:
                continue
            if wanted.channel is not None and live in ("", question):
                live = question
                self._tell_kept(question, Keeping.LIVE, self._server.remember(question))
            else:
                self._keep(question)
        for channel in self._channels[1:]:
            channel.close()
        self.tell(Finished())
        self._server.serve(self._channels[0])

    def _keep(self, question: str) -> None:
        wanted = self._program.questions[question]
        meanings = None
        if wanted.maybe_pure:
            meanings = Meanings.if_pure(self._runner.names, wanted.maybe_pure)
        unusual = self._server.remember(question, meanings)
        if wanted.channel is None:
            self._tell_kept(question, Keeping.VALUES, unusual)
        elif meanings:
            self._tell_kept(question, Keeping.PURE, unusual)
        elif self._fork(question, self._channels[wanted.channel]):
            self._tell_kept(question, Keeping.SNAPSHOT, unusual)
        else:
            self._tell_kept(question, Keeping.NOT_AT_ALL, unusual)

    def _tell_kept(self, question: str, how: Keeping, unusual_settings: bool) -> None:
        self._kept.add(question)
        values = self._server.read_values(self._program.questions[question].values)
        self.tell(Kept(question, how, unusual_settings, values))

    def _discard(self, question: str) -> None:
        """A question can be checked again, and its last check is the one that counts."""
        self._kept.discard(question)
        if pid := self._forks.pop(question, None):
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)

    def _fork(self, question: str, channel: Channel) -> bool:
        """Leaves a copy of this process to answer on the channel. Returns whether it could."""
        if threading.active_count() > 1:
            return False
        python_state, entropy_state = random.getstate(), seeds.state()
        soft, hard = resource.getrlimit(resource.RLIMIT_NPROC)
        resource.setrlimit(resource.RLIMIT_NPROC, (hard, hard))  # ours don't count as the student's
        self._inherited = channel
        try:
            pid = os.fork()
        except OSError:
            return False
        finally:
            self._inherited = None
            resource.setrlimit(resource.RLIMIT_NPROC, (soft, hard))
        if pid == 0:
            self._server.serve(channel)
        self._forks[question] = pid
        random.setstate(python_state)
        seeds.restore(entropy_state)
        return True

    def _close_channels(self) -> None:
        for channel in self._channels:
            if channel is not self._inherited:
                channel.close()
