"""Runs programs under the native recorder."""

import os
import subprocess
from typing import Any

from . import target

FILES = ["--massif-out-file=native.ms", "--profile-file=profile.lw", "--threshold=0"]


def command(*arguments: Any) -> list[str]:
    return [str(target.BUILD / "run-in-place"), "--native", *map(os.fsdecode, arguments)]


def run(*arguments: Any, lines: bool = False, **options: Any) -> subprocess.CompletedProcess[str]:
    """Writes native.ms and profile.lw. Source lines take most of a short run's time."""
    speed = [] if lines else ["--source-lines=no"]
    return target.run(*command(*FILES, *speed, *arguments), **options)
