"""What the tests of --ask and --top share."""

import os

import pytest

from harness import target

COMMAND = target.BUILD / "run-in-place"
LEAK = f"leak ({target.place('service.c', 'leak')})"
CACHE = f"cache ({target.place('service.c', 'cache')})"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")


def ask(service, *words, **options):
    return target.run(COMMAND, f"--ask={service.process.pid}", *words, **options)
