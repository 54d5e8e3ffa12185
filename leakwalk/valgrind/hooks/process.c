#include "valgrind/hooks/process.h"

#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/resources/unjoined.h"
#include "record/saving/saving.h"
#include "record/saving/writers.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/code/generated_code.h"
#include "valgrind/confinement/confinement.h"
#include "valgrind/confinement/outputs.h"
#include "valgrind/hooks/address_space.h"
#include "valgrind/hooks/descriptor_calls.h"
#include "valgrind/hooks/joins.h"
#include "valgrind/hooks/residence.h"
#include "valgrind/hooks/waiting_calls.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/client_memory.h"
#include "valgrind/platform/clock.h"
#include "valgrind/platform/descriptors.h"
#include "valgrind/platform/system_calls.h"
#include "valgrind/roots/thread_roots.h"
#include "valgrind/saving/family.h"
#include "valgrind/saving/write_signal.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/threads.h"
#include "valgrind/track/tracker.h"
#include "valgrind/vgdb/vgdb_pipes.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/walks/walks.h"

static Bool registers_are_lax;
static Bool *is_finishing; /* By thread: it has asked to end, and is not being stopped. */
static void (*on_process_end)(void);

static void on_start_running(ThreadId thread, ULong blocks_run)
{
    options_follow_valgrind();
    running_state = state_of(thread);
    threads_start_running(thread);
    clock_start_running(blocks_run);
    heap_pause();
    recording_tick();
    if (use_is_recorded) {
        use_recorder_tick();
        use_recorder_note_stack(VG_(get_SP)(thread));
    }
    saving_tick();
    write_signal_tick();
    recorder_start_running(thread);
}

static void on_stop_running(ThreadId thread, ULong blocks_run)
{
    (void)blocks_run;
    recorder_stop_running(thread);
    clock_stop_running();
    running_state = NULL;
}

static void on_thread_start(ThreadId thread)
{
    leak_errors_pose_as_memcheck(False);
    is_finishing[thread] = False;
    if (ARCH_PROBES_BELOW_SP)
        address_space_map_whole_stack(thread);
    thread_roots_note_start(thread);
    outputs_check_start();
}

static void forget_thread(ThreadId thread)
{
    recorder_thread_ended(thread);
    threads_end(thread);
}

static void on_thread_exit(ThreadId thread)
{
    Bool is_last = VG_(count_living_threads)() == 1;

    options_follow_valgrind();
    if (!is_finishing[thread] || is_last)
        walks_at_end();
    else
        joins_note_end(thread);
    thread_roots_note_end(thread, !is_finishing[thread]);
    forget_thread(thread);
    if (is_last)
        on_process_end();
}

static void before_fork(ThreadId thread)
{
    (void)thread;
    core_is_forking = True;
    family_before_fork();
}

/* Valgrind does not tell a tool of the threads that a child of fork loses. */
static void on_fork_child(ThreadId survivor)
{
    for (ThreadId thread = 1; thread < VG_N_THREADS; thread++) {
        if (thread != survivor)
            forget_thread(thread);
    }
    threads_forked(survivor);
    unjoined_forget(0, ~(Addr)0);
    family_in_child();
    vgdb_pipes_leave_parent();
}

/* In both processes, once every handler of fork has run. */
static void after_fork(ThreadId thread, SysRes result)
{
    core_is_forking = False;
    if (!sr_isError(result) && !sr_Res(result)) {
        vgdb_pipes_start_child(thread);
        outputs_check_child();
    } else if (!sr_isError(result)) {
        family_in_parent((Int)sr_Res(result));
    }
}

/* A search of PATH tries many files that are not there. */
static Bool may_exec(UInt number, const UWord *arguments)
{
    if (number == __NR_execve)
        return VG_(access)((const HChar *)arguments[0], False, False, True) == 0;
    return number == __NR_execveat;
}

static void before_syscall(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)count;
    heap_pause();
    is_finishing[thread] = number == __NR_exit;
    recording.has_exited |= number == __NR_exit_group;
    if (call_waits_for_events(number, arguments))
        waits_note(&recording.waits, heap_ledger.births);
    if (may_exec(number, arguments))
        family_before_exec();
    if (number == __NR_clone)
        joins_before_clone(thread, arguments);
    address_space_before_syscall(number);
    descriptor_calls_before(number, arguments);
    if (confinement_before_syscall(number, arguments))
        vgdb_pipes_hold();
    TELL_TRACKERS(before_syscall, number, arguments);
}

/* A handler of faults needs the faulting instruction, both to go on and for its own stack. */
static void keep_registers_for_faults(Int signal, Addr action)
{
    if (!registers_are_lax || (signal != VKI_SIGSEGV && signal != VKI_SIGBUS) ||
        !program_can_read(action, sizeof(Addr)) || *(const Addr *)action <= (Addr)VKI_SIG_IGN)
        return;
    registers_are_lax = False;
    VG_(clo_px_file_backed) = VexRegUpd_INVALID;
    VG_(discard_translations)(VKI_PAGE_SIZE, (Addr)-VKI_PAGE_SIZE - 1, "leakwalk");
}

static void after_syscall(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)count;
    client_memory_forget_probes();
    clock_note_wait();
    confinement_after_syscall();
    family_after_exec();
    if (core_is_forking)
        after_fork(thread, result);
    if (number == __NR_wait4 && !sr_isError(result) && sr_Res(result) &&
        process_is_gone((Int)sr_Res(result)))
        vgdb_pipes_remove((Int)sr_Res(result));
    if (number == __NR_madvise && !sr_isError(result))
        address_space_note_advice(arguments[0], arguments[1], (Int)arguments[2]);
    if ((number == __NR_rt_sigaction || number == __NR_sigaction) && !sr_isError(result))
        keep_registers_for_faults((Int)arguments[0], arguments[1]);
    if (!sr_isError(result))
        descriptor_calls_after(thread, number, arguments, sr_Res(result));
    generated_code_after_syscall(number);
    write_signal_after_syscall(thread, number, arguments, result);
}

static void on_stack_growth(Addr start, SizeT length)
{
    (void)start;
    heap_stack_grew(length);
}

static void on_stack_shrink(Addr start, SizeT length)
{
    (void)start;
    heap_stack_shrank(length);
}

static void on_signal_frame(Addr start, SizeT length, ThreadId thread)
{
    (void)thread;
    on_stack_growth(start, length);
}

void process_register(void (*on_end)(void))
{
    on_process_end = on_end;
    VG_(track_pre_thread_ll_create)(joins_note_creation);
    VG_(track_pre_thread_first_insn)(on_thread_start);
    VG_(track_start_client_code)(on_start_running);
    VG_(track_stop_client_code)(on_stop_running);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    VG_(atfork)(before_fork, NULL, on_fork_child);
}

void process_init(void)
{
    generated_code_init();
    is_finishing = NEW_ZEROED(Bool, VG_N_THREADS);
    joins_init();
    recording.probes = (MemoryProbes){(1 << RESOURCES) - (1 << RESOURCE_FIRST_OTHER),
                                      residence_read, residence_find_pinned};
    descriptors_reserve();
    vgdb_pipes_init();
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        saving_add((SavedFile){"--xtree-memory-file", VG_(clo_xtree_memory_file),
                               .write = write_memory_tree});
    if (capture_options.mode == CAPTURE_SHADOW) {
        VG_(track_pre_deliver_signal)(recorder_signal_delivered);
        VG_(track_post_deliver_signal)(recorder_signal_returned);
    }
    if (options.stacks) {
        VG_(track_new_mem_stack)(on_stack_growth);
        VG_(track_die_mem_stack)(on_stack_shrink);
        VG_(track_new_mem_stack_signal)(on_signal_frame);
        VG_(track_die_mem_stack_signal)(on_stack_shrink);
    }
    /* Unless the user has chosen, keep only the stack pointer exact at each memory access. */
    registers_are_lax =
        VG_(clo_px_file_backed) == VexRegUpd_INVALID &&
        VG_(clo_vex_control).iropt_register_updates_default == VexRegUpdUnwindregsAtMemAccess;
    if (registers_are_lax)
        VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
}
