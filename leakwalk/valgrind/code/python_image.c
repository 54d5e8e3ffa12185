/* The file's own table is read, since Valgrind drops the symbols of sections that it does not know,
 * and _PyRuntime has one to itself. */
#include "valgrind/code/python_image.h"

#include "core/base/text.h"
#include "record/process/memory.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"

static Array *symbols;
static const CodeObject *latest;

ElfSymbol python_image_symbol(const char *name)
{
    for (size_t i = 0; i < array_size(symbols); i++) {
        ElfSymbol symbol = *ARRAY_AT(ElfSymbol, symbols, i);

        if (strcmp(symbol.name, name) == 0) {
            symbol.start += latest->bias;
            return symbol;
        }
    }
    return (ElfSymbol){0};
}

static Bool is_program(const CodeObject *object, const void *unused)
{
    (void)unused;
    return !strstr(text_file_name(object->path), ".so");
}

/* A program that uses a library's variable has the one copy that counts. */
static Addr find(const PythonImage *image, const char *name)
{
    const CodeObject *program = objects_find(is_program, NULL);
    ElfSymbol symbol = python_image_symbol(name);

    if (!symbol.start || symbol.is_function || !program || program == image->data)
        return symbol.start;
    return symbol_named(code_of(program)->debug_info, name).entry ?: symbol.start;
}

static bool read_memory(const PythonImage *image, Addr start, void *copy, size_t count)
{
    (void)image;
    return memory_read(start, copy, count);
}

PythonImage python_image_of(const CodeObject *object)
{
    ElfFile file = elf_read_header(VG_(fd_open)(object->path, VKI_O_RDONLY, 0));

    array_delete(symbols);
    symbols = elf_symbols(&file);
    latest = object;
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
    return (PythonImage){find, read_memory, object, sizeof(Addr)};
}

static Bool is_interpreter(const CodeObject *object, const void *unused)
{
    (void)unused;
    return object->interpreter != NULL;
}

Addr python_image_find(const char *name)
{
    const CodeObject *object = objects_find(is_interpreter, NULL);

    if (object && object != latest)
        python_image_of(object);
    return object ? find(&(PythonImage){.data = object}, name) : 0;
}
