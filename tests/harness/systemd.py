"""What systemd would allow a service."""

import re

from . import target


def system_calls(group: str) -> set[str]:
    """Those of a group such as @system-service, and of the groups in it."""
    listed = target.run("systemd-analyze", "syscall-filter", group).stdout
    names = re.findall(r"^ +([@\w-]+)$", listed, re.M)
    return {call for name in names for call in (system_calls(name) if "@" in name else [name])}
