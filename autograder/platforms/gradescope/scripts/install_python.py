"""Installs a version of Python from conda-forge into a folder. It runs on the image's own, older Python."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(version: str, home: str, cache: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"],
        [f"python {version}.*", "pip"],
        gateway=rattler.Gateway(cache_dir=Path(cache)),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, target_prefix=home, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
    # rattler's threads can outlive the interpreter, and then crash it as it shuts down.
    os._exit(0)
