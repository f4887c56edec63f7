"""Makes unseeded randomness repeatable."""

import os
import random
import sys
from typing import Any

import numpy as np

_entropy = random.Random(0)
_seed_python = random.Random.seed


def install() -> None:
    """Has every unseeded generator draw its seed from one repeatable stream, so no two get the same."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_python(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random._inst.seed
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]
    os.register_at_fork(after_in_parent=_entropy.random, after_in_child=_diverge)


def _diverge() -> None:
    _seed_python(_entropy, _entropy.getrandbits(128))
    random.seed()


def reseed(seed: int) -> None:
    _seed_python(_entropy, seed)
    random.seed()
    np.random.seed(_entropy.getrandbits(32))
    seed_torch()


def seed_torch() -> None:
    # Drawn whether or not torch is loaded, so that preloading it changes no other stream.
    seed = _entropy.getrandbits(32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def state() -> Any:
    return _entropy.getstate()


def restore(saved: Any) -> None:
    _entropy.setstate(saved)
