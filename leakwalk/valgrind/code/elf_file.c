#include "valgrind/code/elf_file.h"

#include "core/elf/elf_file.h"

Bool elf_file_has_section(Int file, const HChar *name)
{
    ElfFile elf = elf_read_header(file);

    return elf_has_section(&elf, name);
}

void elf_file_describe(CodeObject *object, const NSegment *mapping)
{
    ElfFile file = elf_read_header(VG_(fd_open)(object->path, VKI_O_RDONLY, 0));

    (void)mapping;
    object->bias = elf_bias(&file, object);
    object->identity = elf_identity(&file);
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
}
