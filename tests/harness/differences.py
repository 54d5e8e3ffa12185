"""What must differ between the recorders. docs/native.md has the same list, and says why."""

# Each thing that only one recorder has, and which. Tests name them in `needs` and `Recorder.has`.
ONLY = {
    "Every call": "valgrind",
    "Other allocators": "valgrind",
    "Tracking": "valgrind",
    "More than the heap": "valgrind",
    "Valgrind's own options": "valgrind",
    "gdb and memcheck.h": "valgrind",
    "Static programs": "valgrind",
    "The C library's lines": "valgrind",
    "The program's own allocator": "native",
    "Parallel threads": "native",
    "A timer": "native",
    "Rules applied afterwards": "native",
    "Attaching and sampling": "native",
}
