/* The core's private functions for following a process's children and signals. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

enum { VGDB_IS_OFF };
extern UInt VG_(clo_vgdb);
extern const HChar *VG_(clo_vgdb_prefix);

SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int descriptor,
                                               Off64T offset);

/* The first call in a process makes its pipes for vgdb. */
Bool VG_(gdbserver_activity)(ThreadId thread);
void VG_(force_vgdb_poll)(void);

Int VG_(sigdelset)(vki_sigset_t *set, Int signal);
