/* The list of all that leakwalk takes from Valgrind beyond its installed headers, with the reason
 * for each. Valgrind promises none of it, and a changed signature would still link. So check every
 * entry against a new release's source before m4/valgrind.m4 calls that release tested.
 *
 * tool.am reads the linker's --wrap options from this file, and a test fails if the tool uses a
 * symbol that is missing here. */
#pragma once

/* The other headers rely on these two. */
#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_seqmatch.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_xarray.h"

#include "valgrind/private/valgrind_versions.h"
#include "valgrind/private/wrap.h"

/* ---- Layouts ---- */

/* ExeContext, for leak errors. Valgrind's constructors cannot give a stack a past epoch. */
typedef struct {
    void *next_in_table;
    UInt number;
    DiEpoch epoch; /* In which the addresses are named. */
    UInt count;
    Addr addresses[500]; /* The most that Valgrind takes. */
} ErrorStack;

/* The start of OutputSink, to silence the log for a while. */
typedef struct {
    Int descriptor; /* Nothing is written to -1, unless it is a socket. */
    enum { CORE_LOG_DESCRIPTOR, CORE_LOG_FILE, CORE_LOG_SOCKET } kind;
} CoreLog;

/* ---- Variables ---- */

/* Descriptors are reserved for the tool by lowering the limit that the program sees. */
extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);
extern CoreLog VG_(log_output_sink);      /* See CoreLog. */
extern Int VG_(cl_exec_fd);               /* To read the program's own file. */
extern Bool VG_(clo_read_inline_info);    /* Valgrind sets it only for the tools that it knows. */
extern Bool VG_(clo_read_var_info);       /* Whether roots on stacks can be named. */
extern const HChar *VG_(clo_toolname);    /* The XML can name memcheck as its tool. */
extern Bool VG_(clo_trace_children);      /* Whether the run goes on after exec. */
extern const HChar *VG_(clo_vgdb_prefix); /* To find vgdb's pipes. */
extern XArray *VG_(clo_suppressions);     /* The files that it must get cleaned copies of. */
extern UInt VG_(clo_vgdb);                /* Turned off where there can be no pipes. */
enum { VGDB_IS_OFF };

/* So that VEX can fail on bytes that are no code, and the run go on: see lifter.c. */
extern void (*vex_failure_exit)(void);
extern void (*vex_log_bytes)(const HChar *text, SizeT length);

/* ---- Functions ---- */

/* The tool interface lacks most system calls, and the text of their errors. */
SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
                       RegWord);
Int VG_(access)(const HChar *path, Bool read, Bool write, Bool execute);
const HChar *VG_(strerror)(UWord error);

/* To take the signal of --write-on, or of a failed write, before the program sees it. */
Int VG_(sigaddset)(vki_sigset_t *set, Int signal);
Int VG_(sigtimedwait_zero)(const vki_sigset_t *set, vki_siginfo_t *info);

/* To tell whether a pending signal should interrupt a walk. */
Int VG_(sigismember)(const vki_sigset_t *set, Int signal);
SysRes VG_(do_sys_sigprocmask)(ThreadId thread, Int how, vki_sigset_t *set, vki_sigset_t *old);
Bool VG_(is_valid_tid)(ThreadId thread);

/* To notice the end of the last thread. */
Int VG_(count_living_threads)(void);

/* Helpers use the registers in place, which is faster than copying them. See registers.c. */
void *VG_(get_ThreadState)(ThreadId thread);

/* Our allocator maps the program's heap, and restores pages that the program has changed. */
SysRes VG_(am_mmap_client_heap)(SizeT length, Int protection);
SysRes VG_(am_munmap_client)(Bool *held_code, Addr start, SizeT length);
Bool VG_(am_notify_mprotect)(Addr start, SizeT length, UInt protection);
Bool VG_(am_relocate_nooverlap_client)(Bool *held_code, Addr from, SizeT from_length, Addr to,
                                       SizeT to_length);

/* To map the main stack before it is probed: see address_space.c. */
Bool VG_(extend_stack)(ThreadId thread, Addr address);

/* For memory that a process shares with its children, by which they name their files. */
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int descriptor,
                                               Off64T offset);

/* To have code translated again. The public function is allowed only in a client request. */
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);

/* To find functions by name. Symbols are in order of address. On our targets SymAVMAs, the real
 * type of `address`, is one address. */
Int VG_(DebugInfo_syms_howmany)(const DebugInfo *info);
void VG_(DebugInfo_syms_getidx)(const DebugInfo *info, Int index, Addr *address, UInt *size,
                                const HChar **name, const HChar ***aliases, Bool *is_text,
                                Bool *is_ifunc, Bool *is_global);

/* To show the names that are found so. */
void VG_(demangle)(Bool cxx, Bool z_encoding, const HChar *name, const HChar **result);

/* To name the file of a row of the line table. */
const HChar *ML_(fndn_ix2filename)(const DebugInfo *info, UInt file);

/* Suppressions are matched against mangled names. */
Bool VG_(get_fnname_no_cxx_demangle)(DiEpoch epoch, Addr address, const HChar **name,
                                     const InlIPCursor *inlined);

/* Returns are not predicted in code that gdb stops in. */
Bool VG_(has_gdbserver_breakpoint)(Addr address);
Bool valgrind_single_stepping(void);

/* To give a forked child pipes for vgdb, which the first call of gdbserver_activity makes. */
Bool VG_(gdbserver_activity)(ThreadId thread);
void VG_(force_vgdb_poll)(void);

/* ---- Wraps that the tool needs ---- */

/* To choose which functions are replaced: see redirection.c. */
WRAP(Addr, VG_, redir_do_lookup, Addr original, Bool *is_wrapper);

/* To hide the signal of --write-on: see write_signal.c. */
WRAP(Bool, VG_, gdbserver_report_signal, vki_siginfo_t *info, ThreadId thread);

/* To keep Valgrind's allocator from running out of memory: see memory_reserve.c. */
WRAP(SysRes, VG_, am_mmap_anon_float_valgrind, SizeT length);

/* To print a line after ERROR SUMMARY: see walks.c. Older versions lack the last argument. */
WRAP(void, VG_, show_all_errors, Int verbosity, Bool is_xml, Int lists_errors);

/* The rest serves valgrind/patches/, which is left out on a Valgrind that has not been tested. */
#ifndef UNTESTED_VALGRIND

/* ---- Wraps for speed ---- */

/* To skip VEX's checks of its own IR, unless --sanity-level asks for them. */
WRAP(void, VEX_, sanityCheckIRSB, const IRSB *block, const HChar *caller, Bool must_be_flat,
     IRType word);
extern Int VG_(clo_sanity_level);

/* To match symbols faster at start-up. */
WRAP(Bool, VG_, string_match, const HChar *pattern, const HChar *text);

/* ---- Wraps that keep Valgrind working after setuid or chroot ---- */

WRAP(SysRes, VG_, open, const HChar *path, Int flags, Int mode); /* Pipes, and a child's log. */
WRAP(Int, VG_, fd_open, const HChar *path, Int flags, Int mode); /* /proc, and loaded objects. */
WRAP(SysRes, VG_, mknod, const HChar *path, Int mode, UWord device); /* Making vgdb's pipes. */
WRAP(Int, VG_, unlink, const HChar *path);                           /* Removing them. */
WRAP(Int, VG_, kill, Int process, Int signal); /* Asking whether vgdb is alive. */

/* To name a library that is loaded where there is no /proc. */
WRAP(Bool, ML_, am_resolve_filename, Int descriptor, HChar *name, Int size);

/* ---- Wraps that repair Valgrind's reader of debug info ---- */

/* It reads a file through an image, in which compressed sections are expanded, and exits if it is
 * asked for bytes past the end. A slice is a section, or a part of one. */
typedef struct DiImage DiImage;
typedef struct {
    DiImage *image;
    ULong start, size;
} DiSlice;

/* To look at a header before the reader does. */
Bool ML_(img_valid)(const DiImage *image, ULong offset, SizeT size);
UChar ML_(img_get_UChar)(DiImage *image, ULong offset);
UInt ML_(img_get_UInt)(DiImage *image, ULong offset);

/* The ways in which the reader gives up. They end only the reading, and not the process. */
WRAP(NO_RETURN, VG_, exit, Int status);
WRAP(NO_RETURN, VG_, core_panic, const HChar *message);
WRAP(NO_RETURN, VG_, assert_fail, Bool is_core, const HChar *condition, const HChar *file, Int line,
     const HChar *function, const HChar *format, ...);
WRAP(void, ML_, symerr, const DebugInfo *info, Bool is_serious, const HChar *message);

/* To tell the user, once an object has been read, what was left out. */
WRAP(void, ML_, canonicaliseTables, DebugInfo *info);

/* To guard the readers of lines, of entries and of unwind tables, and pass over newer units. */
WRAP(void, ML_, read_debuginfo_dwarf3, DebugInfo *info, DiSlice units, DiSlice types,
     DiSlice abbreviations, DiSlice lines, DiSlice strings, DiSlice shared_strings,
     DiSlice line_strings);
WRAP(void, ML_, new_dwarf3_reader, DebugInfo *info, DiSlice units, ENTRY_SECTIONS(DiSlice));
WRAP(void, ML_, read_callframe_info_dwarf3, DebugInfo *info, DiSlice table, Addr address,
     Bool is_eh_frame);

/* To hide sections that are compressed with zstd, at which an object would lose its symbols too. */
WRAP(void, ML_, img_get, void *into, DiImage *image, ULong offset, SizeT size);

/* To correct a line table that gives the wrong version. */
WRAP(UShort, ML_, img_get_UShort, DiImage *image, ULong offset);

/* To keep apart neighbouring lines that have the same number in different files, and to keep
 * the rows that have no code. */
WRAP(void, ML_, addLineInfo, DebugInfo *info, UInt file, Addr start, Addr end, Int line, Int entry);

#endif
