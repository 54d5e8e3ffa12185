/* What a recorder says of an interpreter that it cannot read. */
#pragma once

/* `minor` is a PythonVersion's. */
void python_warn_of_version(const char *path, unsigned minor);
