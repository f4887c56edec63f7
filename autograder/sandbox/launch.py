"""Starts the fork server. This imports little, so that the slow start can begin at once."""

import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox.settings import Settings
from autograder.sandbox.view import import_path, readable_paths

# Forks hang once a library has started its own threads, and one thread each is quickest in a batch anyway.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_THREAD_LIMIT",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
_PASSED_ON = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def python_command(module: str) -> list[str]:
    """Runs a module's main() from this very copy of the package, whatever the current folder holds."""
    path = [*import_path(), str(Path(__file__).absolute().parents[2])]
    return [
        sys.executable,
        "-P",
        "-c",
        f"import sys; sys.path[:] = {path!r}; from {module} import main; main()",
    ]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ml-autograder"


class ForkServerProcess:
    def __init__(
        self,
        kind: str,
        *,
        supplied: Mapping[str, Path],
        secrets: Iterable[Path],
        preload: Iterable[str],
        memory_mb: int,
        disk_mb: int,
        processes: int,
    ) -> None:
        readable = readable_paths(secrets) if kind != "none" else ()
        folder = os.path.realpath(tempfile.mkdtemp(prefix="autograder-"))
        os.chmod(folder, 0o711)
        abi = int(os.environ.get("AUTOGRADER_LANDLOCK_ABI", 99))
        cache = str(cache_folder() / "matplotlib")
        self.settings = Settings(
            kind,
            folder,
            readable,
            tuple(preload),
            cache,
            memory_mb,
            disk_mb,
            processes,
            abi,
        )
        self.control, theirs = socket.socketpair()
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | ONE_THREAD
        environment |= {
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/local/bin:/usr/bin:/bin",
            "HOME": folder,
            "TMPDIR": folder,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONBREAKPOINT": "0",
            "MPLBACKEND": "agg",
            "JOBLIB_MULTIPROCESSING": "0",  # its workers would each spend a second importing libraries
            "PIP_NO_INDEX": "1",
        }
        with theirs:
            # A session of its own keeps Ctrl-C from ending it before it has tidied up.
            self._process = subprocess.Popen(
                [*python_command("autograder.sandbox.fork_server"), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
                cwd="/",
                start_new_session=True,
            )
        assert self._process.stdin
        with self._process.stdin as pipe:
            try:
                _stage(supplied, Path(self.settings.supplied))
            except OSError as error:
                shutil.rmtree(folder, ignore_errors=True)
                self._process.kill()
                raise UserError(
                    f"The assignment's data can't be copied to {folder}: {error.strerror}.",
                ) from None
            pipe.write(pickle.dumps(self.settings))

    def close(self) -> None:
        """Waits until every fork and scratch folder is gone. Other holders of `control` must have closed it."""
        self.control.close()
        self._process.wait()


def _stage(supplied: Mapping[str, Path], folder: Path) -> None:
    folder.mkdir()
    for name, source in supplied.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
