/* Everything that leakwalk takes from Valgrind: the tool headers, and the few functions that
 * libcoregrind exports without installing a header for them. */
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
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_oset.h"
#include "pub_tool_replacemalloc.h"
#include "pub_tool_stacktrace.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vkiscnums.h"
#include "pub_tool_xarray.h"

#include "core/base/types.h"
#include "valgrind/private/valgrind_versions.h"

extern Int VG_(cl_exec_fd); /* The program's own file. */
extern Bool VG_(clo_read_inline_info);
extern Bool VG_(clo_read_var_info);
extern Int VG_(clo_sanity_level);
extern Bool VG_(clo_trace_children);

void *VG_(get_ThreadState)(ThreadId thread);

SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
                       RegWord);
const HChar *VG_(strerror)(UWord error);
Int VG_(access)(const HChar *path, Bool read, Bool write, Bool execute);
Int VG_(sigtimedwait_zero)(const vki_sigset_t *set, vki_siginfo_t *info);
Int VG_(sigismember)(const vki_sigset_t *set, Int signal);
SysRes VG_(do_sys_sigprocmask)(ThreadId thread, Int how, vki_sigset_t *set, vki_sigset_t *old);
Int VG_(sigaddset)(vki_sigset_t *set, Int signal);

SysRes VG_(am_mmap_client_heap)(SizeT length, Int protection);
SysRes VG_(am_munmap_client)(Bool *held_code, Addr start, SizeT length);
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);

void VG_(demangle)(Bool cxx, Bool z_encoding, const HChar *name, const HChar **result);
Int VG_(count_living_threads)(void);
Bool VG_(is_valid_tid)(ThreadId thread);
Addr VG_(redir_do_lookup)(Addr original, Bool *is_wrapper);

Bool VG_(has_gdbserver_breakpoint)(Addr address);
Bool valgrind_single_stepping(void);

/* Symbols are in order of address. On our targets the core's SymAVMAs is one address. */
Int VG_(DebugInfo_syms_howmany)(const DebugInfo *info);
void VG_(DebugInfo_syms_getidx)(const DebugInfo *info, Int index, Addr *address, UInt *size,
                                const HChar **name, const HChar ***aliases, Bool *is_text,
                                Bool *is_ifunc, Bool *is_global);

static inline SysRes system_call(UWord number, UWord first, UWord second, UWord third)
{
    return VG_(do_syscall)(number, first, second, third, 0, 0, 0, 0, 0);
}

static inline Bool program_can_read(Addr start, SizeT length)
{
    return start + length >= start && VG_(am_is_valid_for_client)(start, length, VKI_PROT_READ);
}
