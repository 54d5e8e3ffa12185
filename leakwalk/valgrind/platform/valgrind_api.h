/* Everything that leakwalk takes from Valgrind: its tool headers, and its private interface. */
#pragma once

/* The other headers rely on these two. */
#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

#include "pub_tool_aspacehl.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_clientstate.h"
#include "pub_tool_clreq.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_errormgr.h"
#include "pub_tool_gdbserver.h"
#include "pub_tool_guest.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_libcsetjmp.h"
#include "pub_tool_libcsignal.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_replacemalloc.h"
#include "pub_tool_stacktrace.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vkiscnums.h"
#include "pub_tool_xarray.h"

#include "core/base/types.h"
#include "valgrind/private/interface.h"

static inline SysRes system_call(UWord number, UWord first, UWord second, UWord third)
{
    return VG_(do_syscall)(number, first, second, third, 0, 0, 0, 0, 0);
}

static inline Bool program_can_read(Addr start, SizeT length)
{
    return start + length >= start && VG_(am_is_valid_for_client)(start, length, VKI_PROT_READ);
}

/* NULL unless the segment is the program's mapping of a file. `segment` can be NULL. */
static inline const HChar *segment_path(const NSegment *segment)
{
    return segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
}
