/* In the Itanium ABI the two words before a virtual table are the offset back to the whole object
 * and the address of a type_info, whose second word points at a mangled name. A PIE's tables have
 * no symbols that Valgrind keeps, and this needs none. */
#include "record/scan/classes.h"

#include "core/base/text.h"
#include "record/process/memory.h"

static bool is_in_file(Addr address)
{
    return process_is_in_object(address, &(AddressRange){0});
}

/* A star marks a type that is local to its file. */
static const char *demangled_type(const char *mangled)
{
    static const char prefix[] = "typeinfo name for ";
    const char *name = platform_demangle(text_format("_ZTS%s", mangled + (*mangled == '*')));
    bool host_demangles = text_starts_with(platform_demangle("_ZTSi"), prefix);

    if (text_starts_with(name, prefix))
        return text_intern(name + sizeof prefix - 1);
    return host_demangles ? NULL : mangled;
}

static const char *name_of_table(Addr table)
{
    enum { LONGEST_NAME = 1 << 16 };
    Addr type_info = memory_word(table - sizeof(Addr));

    if (!is_in_file(type_info) || !is_in_file(memory_word(type_info)))
        return NULL;
    Addr mangled = memory_word(type_info + sizeof(Addr));
    const char *name = is_in_file(mangled) ? memory_string(mangled, LONGEST_NAME) : NULL;
    return name && *name && (is_digit(*name) || strchr("*NSZ", *name)) ? demangled_type(name)
                                                                       : NULL;
}

VirtualTable classes_look_up(Classes *classes, Addr word)
{
    VirtualTable *table = &classes->recent[word / sizeof(Addr) % COUNT_OF(classes->recent)];
    AddressRange same;

    if (!IS_WORD_ALIGNED(word) || (classes->outside.first <= word && word <= classes->outside.last))
        return (VirtualTable){0};
    if (table->address == word)
        return *table;
    if (!process_is_in_object(word, &same)) {
        classes->outside = same;
        return (VirtualTable){0};
    }
    return *table = (VirtualTable){word, name_of_table(word),
                                   (long)-memory_word(word - 2 * sizeof(Addr))};
}
