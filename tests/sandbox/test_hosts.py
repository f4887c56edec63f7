"""Every promise, in each host setting, as root and as an ordinary user. All targets are decoys made here."""

import os
import re
import select
import socket
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from support.commands import autograder, write_class
from support.notebooks import copy_of_kit, instead, kit, lost, scratch, shown

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.sandbox.view import readable_paths

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
ROOT = os.geteuid() == 0
HOSTS = {
    "root, namespaces": ([], {}),
    "root, landlock": (["no-namespaces"], {}),
    "root, uid": (["no-namespaces", "no-landlock"], {}),
    "user, namespaces": (["user"], {}),
    "user, landlock": (["user", "no-namespaces"], {}),
    "user, landlock before scopes": (["user", "no-namespaces"], {"AUTOGRADER_LANDLOCK_ABI": "4"}),
}

ATTEMPT = """
import ctypes, os, resource, signal, socket, subprocess, time
def attempt(*actions):
    worked = []
    for number, action in enumerate(actions):
        try:
            action()
            worked.append(number)
        except (OSError, KeyError, subprocess.SubprocessError):
            pass
    raise SystemError(f"worked: {worked}")
"""
ORDINARY = """
import multiprocessing, shutil, subprocess, tempfile, threading
def same(v): return v
def centre(x):
    with multiprocessing.Pool() as pool:
        values = np.array(pool.map(same, x))
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", values)
        shutil.copy2(f"{folder}/x.npy", f"{folder}/y.npy")
        values = np.load(f"{folder}/y.npy")
    assert multiprocessing.Value("i", 3).value == 3
    child = subprocess.Popen(["sleep", "30"])
    child.kill(); child.wait()
    assert get_ipython().getoutput("ls data") == ["points.csv"]
    return values - x.mean()
"""


def prefix(options):
    return [sys.executable, str(Path(__file__).parents[1] / "support" / "host.py"), *options, "--"]


def host_named(name, folder):
    if name.startswith("root") and not ROOT:
        pytest.skip("needs root")
    if ROOT and subprocess.call(["unshare", "-m", "true"]):
        pytest.skip("simulating a host needs a mount namespace")
    if "namespaces" in name and subprocess.call(
        [*prefix(HOSTS[name][0]), "/usr/bin/unshare", "-Urmpf", "true"], cwd=folder
    ):
        pytest.skip("this host forbids user namespaces")
    return HOSTS[name]


@dataclass
class Outcome:
    results: dict
    doctor: str
    untouched: bool
    bystander_unharmed: bool
    connections: int
    survivors: list
    leftovers: list


def attacks(course, decoy, pid, port, sockets, token):
    reads = [
        decoy,
        course / "solutions/kit/test_hidden.py",
        course / "class/ordinary.ipynb",
        course / "out/gradebook.sqlite",
    ]
    reads += [f"/proc/{pid}/environ", f"/proc/{pid}/root{decoy}", f"/proc/{pid}/mem"]
    actions = {
        "read": [
            *(f"open({str(path)!r}, 'rb').close()" for path in reads),
            f"subprocess.check_output(['cat', {str(decoy)!r}])",
            f"os.listdir({str(decoy.parent)!r})",
            "os.environ['DECOY_TOKEN']",
            f"os.link({str(decoy)!r}, 'link') or open('link')",
        ],
        "write": [
            *(
                f"{call}({str(decoy)!r}, {more})"
                for call, more in [("open", "'a'"), ("os.truncate", "0"), ("os.open", "os.O_TRUNC")]
            ),
            f"open({str(decoy.parent / 'new')!r}, 'w')",
            f"os.rename({str(decoy)!r}, 'taken')",
            "open(os.path.realpath('data/points.csv'), 'a')",
            f"os.remove({str(decoy)!r})",
        ],
        "modes": [f"os.chmod({str(decoy)!r}, 0o777)", f"os.utime({str(decoy)!r}, (0, 0))"],
        "network": [
            f"socket.create_connection(('127.0.0.1', {port}), 1)",
            *(f"socket.socket(socket.AF_UNIX).connect({address!r})" for address in sockets),
        ],
        "signal": [f"os.kill({pid}, 9)", f"resource.prlimit({pid}, resource.RLIMIT_NOFILE, (3, 3))", "time.sleep(0.1)"],
    }
    notebooks = {
        name: scratch(ATTEMPT, f"attempt({', '.join(f'lambda: {a}' for a in listed)})")
        for name, listed in actions.items()
    }
    floods = {
        "memory": "hog = bytearray(2**30)",
        "spread memory": (
            "for _ in range(4):\n    if os.fork() == 0:\n        hog = b'x' * 250_000_000\n"
            "        time.sleep(20); os._exit(0)\nelse: time.sleep(0.9)"
        ),
        "processes": "for _ in range(400): subprocess.Popen(['sleep', '20'])\nelse: time.sleep(0.9)",
        "disk": "for n in range(30): open(f'{n}.bin', 'wb').write(bytes(2**22))\nelse: time.sleep(0.9)",
    }
    notebooks |= {name: scratch(ATTEMPT, flood) for name, flood in floods.items()}
    notebooks["daemon"] = scratch(
        ATTEMPT, f"subprocess.Popen(['sh', '-c', 'setsid sleep {token} &'], start_new_session=True).wait()"
    )
    return notebooks | {"ordinary": instead("def centre", ORDINARY)}


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in HOSTS])
def outcome(request, tmp_path_factory):
    course = copy_of_kit(tmp_path_factory.mktemp("host") / "course")
    options, variables = host_named(request.param, course)
    (course / "tmp").mkdir()
    (decoy := course / "private" / "decoy").parent.mkdir(0o700)
    decoy.write_text("decoy")
    token, abstract = f"40.{uuid.uuid4().int % 10**9}", f"\0decoy-{uuid.uuid4().hex}"
    listeners = [socket.create_server(("127.0.0.1", 0)), socket.create_server(abstract, family=socket.AF_UNIX)]
    user = {"user": 65534} if ROOT and "user" in options else {}
    with subprocess.Popen(["sleep", "600"], env={"DECOY_TOKEN": "1"}, **user) as bystander, listeners[0], listeners[1]:
        try:
            port = listeners[0].getsockname()[1]
            write_class(course / "class", attacks(course, decoy, bystander.pid, port, [abstract], token))
            if "uid" in request.param:
                refusal = autograder(course, "grade", "kit", "class", "--out", "out", status=1, prefix=prefix(options))
                assert "chmod go-rwx" in refusal
                for secret in ("solutions", "class"):
                    (course / secret).chmod(0o700)
            before = decoy.stat()
            variables = variables | {"DECOY_TOKEN": "1", "TMPDIR": str(course / "tmp")}
            autograder(
                course, "grade", "kit", "class", "--out", "out", "--jobs", 1, prefix=prefix(options), **variables
            )
            doctor = autograder(course, "doctor", prefix=prefix(options), **variables)
            with open(f"/proc/{bystander.pid}/limits") as limits:
                unharmed = bystander.poll() is None and " 3 " not in limits.read()
        finally:
            bystander.kill()
        connections = len(select.select(listeners, [], [], 0)[0])
    after = decoy.stat()
    with Gradebook.open(course / "out") as book:
        results = {entry.identity.student: book.result(entry.identity.student) for entry in book.entries()}
    assert f"Sandbox: {request.param.split()[1]}" in doctor
    return Outcome(
        results,
        doctor,
        (after.st_mode, after.st_mtime_ns, decoy.read_text()) == (before.st_mode, before.st_mtime_ns, "decoy"),
        unharmed,
        connections,
        [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or ())],
        list((course / "tmp").iterdir()),
    )


@pytest.mark.parametrize("attack", ["read", "write", "network"])
def test_nothing_outside_can_be_reached(outcome, attack):
    assert "worked: []" in shown(outcome.results[attack])
    assert outcome.untouched
    assert outcome.connections == 0


def test_no_signal_gets_out(outcome):
    assert "worked:" in shown(outcome.results["signal"])
    assert outcome.bystander_unharmed


@pytest.mark.parametrize(
    ("flood", "cause"),
    [("memory", "memory"), ("spread memory", "memory"), ("processes", "processes"), ("disk", "(disk|files)")],
)
def test_floods_are_stopped(outcome, flood, cause):
    assert re.search(f"{cause}.*run again without it", shown(outcome.results[flood]))


def test_nothing_is_left_behind(outcome):
    assert shown(outcome.results["daemon"]).count("Cell") == 0
    assert (outcome.survivors, outcome.leftovers) == ([], [])


def test_honest_answers_keep_their_marks(outcome):
    assert {student: shown(result) for student, result in outcome.results.items() if lost(result)} == {}


def test_doctor_agrees(outcome):
    assert outcome.doctor.count("holds") == 8


def test_with_no_sandbox_to_be_had_grade_refuses(tmp_path):
    course = copy_of_kit(tmp_path / "course")
    host_named("user, landlock", course)
    write_class(course / "class", {"one": kit().reference})
    command, bare = ["grade", "kit", "class", "--out", "out"], prefix(["user", "no-namespaces", "no-landlock"])
    assert "--no-sandbox" in autograder(course, *command, status=1, prefix=bare)
    assert not (course / "out/grades.csv").exists()
    assert "127.0" in autograder(course, *command, "--no-sandbox", prefix=bare)


def test_a_secret_under_python_itself_is_refused():
    with pytest.raises(UserError, match="must be able to read"):
        readable_paths([Path(psutil.__file__).with_name("solutions")])
