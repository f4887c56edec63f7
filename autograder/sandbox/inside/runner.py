"""Runs a notebook's statements, leaving a snapshot wherever the judge asks for one."""

import builtins
import inspect
import io
import linecache
import marshal
import os
import pickle
import random
import resource
import socket
import struct
import sys
import tempfile
import threading
from typing import Any

from autograder.sandbox.channel import Channel
from autograder.sandbox.encode import encode
from autograder.sandbox.inside import faults, files, libraries, seeds, shell
from autograder.sandbox.inside.pure import Meanings
from autograder.sandbox.inside.repairs import redirected, repairs
from autograder.sandbox.inside.server import Server
from autograder.sandbox.protocol import Fork, Peek, Program, Run

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

_names = shell.create()


def run(descriptors: list[int], scratch: str, supplied: str, baseline: int) -> None:
    os.write(descriptors[0], struct.pack("qq", os.getpid(), baseline))
    channels = [Channel(socket.socket(fileno=descriptor)) for descriptor in descriptors]
    program: Program = pickle.loads(channels[0].receive()[0])
    home = f"{scratch}/notebook"
    files.furnish(home, supplied, program.files)
    os.chdir(home)
    os.makedirs(temporary := f"{scratch}/tmp", exist_ok=True)
    for variable in ("HOME", "TMPDIR", "MPLCONFIGDIR", "JOBLIB_TEMP_FOLDER"):
        os.environ[variable] = temporary
    tempfile.tempdir = temporary
    sys.path.insert(0, home)
    sys.argv = ["notebook"]
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr = output = shell.Tail()
    for filename, source in program.sources.items():
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    seeds.reseed(program.seed)
    _Runner(program, channels, Server(_names, home, scratch, output, program.keep_state)).run()


class _Runner:
    def __init__(self, program: Program, channels: list[Channel], server: Server) -> None:
        self.program, self.channels, self.server = program, channels, server
        self.too_early: list[Run] = []
        self.cell = self.broken_cell = 0
        self.loop: Any = None
        self.forking: Channel | None = None
        # The notebook's own forks must not hold a channel open, or a crash would look like a hang.
        os.register_at_fork(after_in_child=self.close_channels)

    def close_channels(self) -> None:
        for channel in self.channels:
            if channel is not self.forking:
                channel.close()
        self.forking = None

    def tell(self, *message: Any) -> None:
        self.channels[0].send(encode(message, id))

    def run(self) -> None:
        loaded = set(sys.modules) if self.program.list_modules else None
        self.server.loaded = loaded
        for step in self.program.steps:
            if isinstance(step, Run):
                if step.overwrites and step.cell == self.broken_cell:
                    self.tell("withheld", step.number)
                elif not (step.unless_set and step.binds <= _names.keys()):
                    self.statement(step)
            elif isinstance(step, Fork):
                self.snapshot(step)
            elif isinstance(step, Peek):
                self.tell("peek", step.question, self.server.peek(step.names))
            else:
                self.retry()
        self.end_cell(0)
        self.tell("done", self.server.do_state(""))
        self.server.serve(self.channels[0])

    def end_cell(self, following: int) -> None:
        libraries.put_figures_away()
        for figure in libraries.shown if self.program.draw else ():
            figure.savefig(picture := io.BytesIO(), format="png", dpi=80, bbox_inches="tight")
            self.tell("picture", self.cell, picture.getvalue())
        libraries.shown.clear()
        self.cell = following

    def statement(self, step: Run) -> bool:
        if step.cell != self.cell:
            self.end_cell(step.cell)
        self.tell("at", step.number)
        try:
            code = marshal.loads(step.code)
            result = eval(code, _names)
            if code.co_flags & inspect.CO_COROUTINE:
                import asyncio

                self.loop = self.loop or asyncio.new_event_loop()
                self.loop.run_until_complete(result)
            return True
        except BaseException as error:
            if isinstance(error, NameError | NotImplementedError):
                self.too_early.append(step)
            if not self.our_doing(error):
                self.broken_cell = step.cell
            self.tell("failed", faults.describe(error))
            return False
        finally:
            if repairs or redirected:
                self.tell("repaired", sorted(repairs), sorted(redirected))
                repairs.clear()
                redirected.clear()

    def our_doing(self, error: BaseException) -> bool:
        """Whether the rest of the cell may well have run on the student's own computer."""
        if isinstance(error, NameError):
            return error.name in self.program.named or "*" in self.program.named
        return isinstance(error, ImportError | OSError | EOFError) or bool(repairs)

    def retry(self) -> None:
        waiting, self.too_early = self.too_early, []
        for step in waiting:
            if any(_names.get(name, ...) is ... for name in step.binds) and self.statement(step):
                self.tell("retried")

    def snapshot(self, step: Fork) -> None:
        number, channel = step.channel, self.channels[step.channel]
        if step.names and (meanings := Meanings.if_pure(_names, step.names)):
            self.server.meanings[step.question] = meanings
            self.tell("pure", step.question)
            return
        # A fork has none of its parent's threads, so the judge must run the notebook afresh for this question.
        if threading.active_count() > 1:
            self.tell("threads", number)
            return
        states = random.getstate(), seeds.state()
        limit = resource.getrlimit(resource.RLIMIT_NPROC)
        resource.setrlimit(resource.RLIMIT_NPROC, (limit[1], limit[1]))
        self.forking = channel
        try:
            pid = os.fork()
        except OSError:
            pid = -1
            self.tell("threads", number)
        self.forking = None
        resource.setrlimit(resource.RLIMIT_NPROC, limit)
        if pid == 0:
            self.server.serve(channel)
        random.setstate(states[0])
        seeds.restore(states[1])
        channel.close()
