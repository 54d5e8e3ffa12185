#include "native/code/loaded.h"

#include "core/base/text.h"
#include "native/host/regions.h"
#include "native/host/target.h"
#include "record/process/process.h"
#include "record/stacks/call_index.h"

#include <errno.h>
#include <pthread.h>

static Array *regions;
static Array *loaded; /* Of CodeObject *. */

static bool is_at(const CodeObject *object, const Region *region)
{
    return region && region->start <= object->start && object->end <= region->end &&
           region->offset - region->start == object->file_offset - object->start &&
           text_starts_with(region->path, object->path); /* The kernel may add "(deleted)". */
}

static bool are_one_build(ObjectIdentity one, ObjectIdentity other)
{
    return one.build_id == other.build_id && one.text_checksum == other.text_checksum;
}

static void place(CodeObject *object, LoadedCode *code, ElfFile file)
{
    const ElfW(Phdr) * segment;

    object->bias = object->start - object->file_offset;
    for (unsigned i = 0; (segment = elf_segment(file, i)); i++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            segment->p_offset < object->file_offset + (object->end - object->start) &&
            object->file_offset < segment->p_offset + segment->p_filesz)
            object->bias =
                object->start - object->file_offset - (segment->p_vaddr - segment->p_offset);
    }
    *code = (LoadedCode){.low = object->start, .high = object->end};
    for (unsigned i = 0; (segment = elf_segment(file, i)); i++) {
        if (segment->p_type == PT_LOAD) {
            code->low = MIN(code->low, object->bias + segment->p_vaddr);
            code->high = MAX(code->high, object->bias + segment->p_vaddr + segment->p_memsz);
        }
    }
}

/* A plugin that comes back to where it was keeps its record, and with that its contexts. */
static CodeObject *describe(const Region *region)
{
    ElfFile file = elf_open(region->path);
    CodeObject found = {.path = region->path,
                        .soname = elf_soname(file),
                        .identity = elf_identity(file),
                        .start = region->start,
                        .end = region->end,
                        .file_offset = region->offset};
    LoadedCode code;

    found.is_replacement = text_starts_with(text_file_name(found.path), "leakwalk-native-");
    place(&found, &code, file);
    elf_close(file);
    for (unsigned id = 0; id < all_objects.count; id++) {
        CodeObject *old = object_by_id(id);

        if (old->unloaded && is_at(old, region) && are_one_build(old->identity, found.identity)) {
            old->unloaded = false;
            calls_restore(old);
            return old;
        }
    }
    found.host = memcpy(NEW(LoadedCode), &code, sizeof code);
    return object_add(found);
}

const CodeObject *object_around(Addr address)
{
    for (size_t i = 0; i < array_size(loaded); i++) {
        const CodeObject *object = *ARRAY_AT(CodeObject *, loaded, i);
        const LoadedCode *code = object->host;

        if (code->low <= address && address < code->high)
            return object;
    }
    return NULL;
}

static bool drop_unloaded(void)
{
    size_t before = array_size(loaded);

    for (size_t i = before; i-- > 0;) {
        CodeObject *object = *ARRAY_AT(CodeObject *, loaded, i);
        const Region *region = region_from(regions, object->start);

        /* mprotect can split its code, so only the start must still be there. */
        if (!region || region->start > object->start ||
            !text_starts_with(region->path, object->path)) {
            object->unloaded = true;
            array_remove(loaded, i);
        }
    }
    calls_retire_unloaded();
    return array_size(loaded) < before;
}

bool objects_refresh(void)
{
    Array *present = regions_read();
    int error = errno;
    int cancelling;

    if (!present)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    array_delete(regions);
    regions = present;
    loaded = loaded ?: NEW_ARRAY(CodeObject *);
    bool any_has_gone = drop_unloaded();
    for (size_t i = 0; i < array_size(regions); i++) {
        const Region *region = array_at(regions, i);

        if (region->is_executable && region_has_file(region) && !object_around(region->start))
            array_add(loaded, &(CodeObject *){describe(region)});
    }
    pthread_setcancelstate(cancelling, NULL);
    errno = error;
    return any_has_gone;
}

const LoadedCode *object_opened(const CodeObject *object)
{
    LoadedCode *code = object->host;

    if (!code->is_opened) {
        ElfFile file = elf_open(object->path);

        code->is_opened = true;
        code->file = are_one_build(elf_identity(file), object->identity) ? file : (ElfFile){0};
        code->symbols = elf_symbols(code->file);
    }
    return code;
}

void process_describe_call(Call *call)
{
    call->address = (call->key.return_address & ~THUMB_BIT) - 1;

    const Region *region = region_from(regions, call->address);
    if (!region || region->start > call->address || !region->is_executable)
        objects_refresh();
    call->object = object_around(call->address);
}
