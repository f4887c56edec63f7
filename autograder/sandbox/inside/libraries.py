"""Loads libraries into the fork server, and sets each up to behave in a confined fork."""

import contextlib
import importlib
import io
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from autograder.sandbox.inside import seeds, sharing
from autograder.sandbox.settings import Settings
from autograder.testing.imports import WhenImported

# Figures that plt.show() has put away since the cell began.
shown: list[Any] = []
_preloaded: set[str] = set()


def prepare(settings: Settings, shares_host: bool) -> None:
    warnings.simplefilter("ignore")
    seeds.install()
    sharing.heed_own_signals()
    if shares_host:
        sharing.without_shared_folders()
    # A pool's default size would otherwise follow the host, and could pass the process limit.
    os.cpu_count = os.process_cpu_count = lambda: 2  # type: ignore[attr-defined]
    multiprocessing.set_start_method("fork")
    multiprocessing.set_start_method = lambda *args, **kwargs: None  # a second call would raise
    adjustments: dict[str, Callable[[], None]] = {
        "matplotlib.pyplot": _pyplot,
        "torch": lambda: _torch(shares_host),
        "tqdm.std": lambda: setattr(sys.modules["tqdm.std"].tqdm, "monitor_interval", 0),
        "tqdm.notebook": _tqdm_in_text,
    }
    sys.meta_path[:0] = [WhenImported(module, adjust) for module, adjust in adjustments.items()]
    # Listing the fonts is slow, so it is kept between runs.
    os.environ["MPLCONFIGDIR"] = settings.cache
    with contextlib.redirect_stderr(io.StringIO()):
        preload(settings.preload)


def preload(modules: Iterable[str]) -> None:
    for name in modules:
        # A name may be a function in a module, or a package that is missing: the notebook's own import will say.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    _warm_up()
    _preloaded.update(sys.modules)
    sys.path_importer_cache.clear()  # or the runner would do it in every fork


def imported_since_fork() -> list[str]:
    return [name for name in sys.modules if name not in _preloaded]


def _warm_up() -> None:
    """Fills the caches that a library's first use fills, which every fork would otherwise do again."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        axes = pyplot.subplots()[1]
        axes.plot([0, 1], label="line")
        axes.scatter([0, 1], [0, 1])
        axes.legend()
        pyplot.close("all")
    if pandas := sys.modules.get("pandas"):
        pandas.read_csv(io.StringIO("a,b\n1,x\n2.5,y\n")).dropna().groupby("b").mean()
    if parallel := sys.modules.get("sklearn.utils.parallel"):
        getattr(parallel, "_get_threadpool_controller", list)()
        from sklearn.preprocessing import StandardScaler

        StandardScaler().fit_transform(
            [[0.0], [1.0]],
        )  # the first fit searches every package for plugins


def _pyplot() -> None:
    def show(*args: Any, **kwargs: Any) -> None:
        put_figures_away()

    sys.modules["matplotlib.pyplot"].show = show  # type: ignore[attr-defined]


def put_figures_away() -> None:
    """As a notebook does after showing them, so that the next plot starts a new figure."""
    if helpers := sys.modules.get("matplotlib._pylab_helpers"):
        shown.extend(manager.canvas.figure for manager in helpers.Gcf.figs.values())
        del shown[:-8]
        helpers.Gcf.figs.clear()


def _tqdm_in_text() -> None:
    notebook, plain = sys.modules["tqdm.notebook"], sys.modules["tqdm.std"]
    vars(notebook).update(
        tqdm=plain.tqdm,
        tqdm_notebook=plain.tqdm,
        trange=plain.trange,
        tnrange=plain.trange,
    )


def _torch(shares_host: bool) -> None:
    sys.modules["torch"].default_generator.manual_seed(0)
    if shares_host:
        sharing.tensors_by_value()
