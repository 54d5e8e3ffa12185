#include "native/inspect/core_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/saving/file_reading.h"
#include "native/inspect/core_memory.h"
#include "native/inspect/core_stream.h"
#include "native/observer/walking/memory.h"

typedef struct {
    Subject subject;
    Addr entry; /* Of the program. */
    bool lists_files;
} Notes;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} CoreNote;

/* 0 past its end. */
static Addr word_in(const Notes *notes, CoreNote note, size_t index)
{
    unsigned word_bytes = notes->subject.word_bytes;

    return index < note.size / word_bytes ? word_from(note.bytes + index * word_bytes, word_bytes)
                                          : 0;
}

/* The signals come first, then four numbers of processes and four times, and then the registers. */
static void take_thread(Notes *notes, CoreNote note)
{
    static const struct {
        const char *target;
        unsigned registers, sp, pc;
    } layouts[] = {
        {"amd64", 27, 19, 16}, {"x86", 17, 15, 12}, {"arm", 18, 13, 15}, {"arm64", 34, 31, 32}};
    size_t word = notes->subject.word_bytes;
    size_t id_at = 16 + 2 * word;
    size_t registers_at = id_at + 16 + 8 * word;
    unsigned i = 0;

    while (strcmp(layouts[i].target, notes->subject.target) != 0)
        i++;

    size_t register_bytes = layouts[i].registers * word;
    SubjectThread thread = {.has_registers = true};

    if (note.size < registers_at + register_bytes)
        return;
    thread.id = (int)(word_from(note.bytes + id_at, 4) & INT32_MAX);
    memcpy(thread.registers, note.bytes + registers_at, register_bytes);
    thread.sp = word_from(thread.registers + layouts[i].sp * word, word);
    thread.pc = word_from(thread.registers + layouts[i].pc * word, word);
    array_add(notes->subject.threads, &thread);
}

/* It ends with four numbers of processes, the program's name and the start of its command. */
static void take_process(Notes *notes, CoreNote note)
{
    enum { COMMAND_BYTES = 80, PID_FROM_END = COMMAND_BYTES + 16 + 16 };
    char command[COMMAND_BYTES + 1] = {0};

    if (note.size < PID_FROM_END)
        return;
    notes->subject.pid = (int)(word_from(note.bytes + note.size - PID_FROM_END, 4) & INT32_MAX);
    memcpy(command, note.bytes + note.size - COMMAND_BYTES, COMMAND_BYTES);
    notes->subject.command = text_intern(text_trim(command));
}

static void take_auxiliary_vector(Notes *notes, CoreNote note)
{
    for (size_t i = 0; word_in(notes, note, i); i += 2) {
        if (word_in(notes, note, i) == AT_ENTRY)
            notes->entry = word_in(notes, note, i + 1);
        else if (word_in(notes, note, i) == AT_RANDOM)
            notes->subject.in_first_stack = word_in(notes, note, i + 1);
    }
}

/* Their number and the unit of their offsets, then three words for each, and then their paths. */
static void take_files(Notes *notes, CoreNote note)
{
    size_t word = notes->subject.word_bytes;
    size_t count = word_in(notes, note, 0);
    size_t at = (2 + 3 * MIN(count, note.size / word)) * word;

    for (size_t i = 0; i < count && at < note.size && memchr(note.bytes + at, 0, note.size - at);
         i++) {
        const char *path = (const char *)note.bytes + at;

        core_memory_add_file(word_in(notes, note, 2 + 3 * i), word_in(notes, note, 3 + 3 * i),
                             (ULong)word_in(notes, note, 4 + 3 * i) * word_in(notes, note, 1),
                             path);
        notes->lists_files = true;
        at += strlen(path) + 1;
    }
}

static void take_notes(Notes *notes, const uint8_t *bytes, size_t size)
{
    Elf32_Nhdr header;

    for (ULong at = 0, start; at + sizeof header <= size;
         at = (start + header.n_descsz + 3) & ~3ULL) {
        memcpy(&header, bytes + at, sizeof header);
        start = (at + sizeof header + header.n_namesz + 3) & ~3ULL;
        if (start + header.n_descsz > size || header.n_namesz != sizeof "CORE" ||
            memcmp(bytes + at + sizeof header, "CORE", sizeof "CORE") != 0)
            continue;

        CoreNote note = {bytes + start, header.n_descsz};

        if (header.n_type == NT_PRSTATUS)
            take_thread(notes, note);
        else if (header.n_type == NT_PRPSINFO)
            take_process(notes, note);
        else if (header.n_type == NT_AUXV)
            take_auxiliary_vector(notes, note);
        else if (header.n_type == NT_FILE)
            take_files(notes, note);
    }
}

/* gcore writes them last, so they are the first to be cut off. */
static void read_notes(Notes *notes, const ElfFile *core)
{
    ULong size = lseek(core->descriptor, 0, SEEK_END);
    Elf64_Phdr segment = {0};

    for (unsigned i = 0; segment.p_type != PT_NOTE; i++) {
        if (!elf_segment(core, i, &segment))
            return;
    }

    size_t kept = MIN(MIN(segment.p_filesz, size - MIN(segment.p_offset, size)), 1 << 30);
    uint8_t *bytes = NEW_ZEROED(uint8_t, kept);

    notes->subject.missing_bytes += segment.p_filesz - kept;
    if (file_read_whole(core->descriptor, segment.p_offset, bytes, kept))
        take_notes(notes, bytes, kept);
    platform_release(bytes);
}

/* The program's dynamic section leads to the loader's list. An entry has an object's bias, its
 * path, its dynamic section and the next entry. */
static void add_libraries(Process *process, Addr dynamic)
{
    enum { MOST_ENTRIES = 4096 };
    size_t word = process->word_bytes;
    Addr entry = 0;

    for (unsigned i = 0; i < MOST_ENTRIES && process_word(process, dynamic);
         i++, dynamic += 2 * word) {
        if (process_word(process, dynamic) == DT_DEBUG)
            entry = process_word(process, process_word(process, dynamic + word) + word);
    }
    for (unsigned i = 0; i < MOST_ENTRIES && (entry = process_word(process, entry + 3 * word));
         i++) {
        const char *path = process_string(process, process_word(process, entry + word), PATH_MAX);

        if (path && *path == '/')
            core_memory_add_object(path, process_word(process, entry));
    }
}

static void take_program(const Notes *notes, const char *name)
{
    char path[PATH_MAX];
    ElfFile program =
        elf_read_header(realpath(name, path) ? proc_open_regular(AT_FDCWD, path, 0) : -1);

    if (!elf_target(&program) || strcmp(elf_target(&program), notes->subject.target) != 0)
        platform_abandon_walk(text_format("%s is no program for %s", name, notes->subject.target));
    close(program.descriptor);
    if (!notes->entry)
        return;
    core_memory_replace_file(notes->entry, text_intern(path));
    if (notes->lists_files)
        return;

    Addr dynamic = core_memory_add_object(text_intern(path), notes->entry - program.header.e_entry);

    core_memory_take_effect();
    memory_survey();
    add_libraries(&(Process){notes->subject.word_bytes, .read = memory_read_bytes}, dynamic);
}

Subject core_file_open(const char *path, const char *program)
{
    ElfFile core = elf_read_header(core_stream_open(path));
    Notes notes = {
        {elf_target(&core), .command = "", .threads = NEW_ARRAY(SubjectThread)}, 0, false};
    Subject *subject = &notes.subject;

    if (core.header.e_type != ET_CORE)
        platform_abandon_walk(core.header.e_type ? "it is a program or a library, and no core"
                                                 : "it is not a core file");
    if (!subject->target || core.header.e_ident[EI_DATA] != ELFDATA2LSB)
        platform_abandon_walk("it is from a processor that leakwalk does not know");
    if ((subject->word_bytes = word_bytes_of(subject->target)) > sizeof(Addr))
        platform_abandon_walk("it is of a 64-bit process, which needs a 64-bit leakwalk");
    if (!elf_segment(&core, core.header.e_phnum - 1, &(Elf64_Phdr){0}))
        platform_abandon_walk("it is cut short before its table of segments ends");
    subject->most_bytes = core_memory_open(&core, &subject->missing_bytes);
    read_notes(&notes, &core);
    subject->lacks_files = !notes.lists_files;
    if (program)
        take_program(&notes, program);
    core_memory_take_effect();
    memory_survey();
    return *subject;
}
