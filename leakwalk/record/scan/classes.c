/* In the Itanium ABI the two words before a virtual table are the offset back to the whole object
 * and the address of a type_info, whose second word points at a mangled name. A PIE's tables have
 * no symbols that Valgrind keeps, and this needs none. */
#include "record/scan/classes.h"

#include "core/base/text.h"

static bool is_in_file(Process *process, Addr address)
{
    return process->is_in_object(process, address, &(AddressRange){0});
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

static const char *name_of_table(Process *process, Addr table)
{
    enum { LONGEST_NAME = 1 << 16 };
    Addr type_info = process_word(process, table - process->word_bytes);

    if (!is_in_file(process, type_info) || !is_in_file(process, process_word(process, type_info)))
        return NULL;
    Addr mangled = process_word(process, type_info + process->word_bytes);
    const char *name =
        is_in_file(process, mangled) ? process_string(process, mangled, LONGEST_NAME) : NULL;
    return name && *name && (is_digit(*name) || strchr("*NSZ", *name)) ? demangled_type(name)
                                                                       : NULL;
}

VirtualTable classes_look_up(Classes *classes, Addr word)
{
    VirtualTable *table = &classes->recent[word / 8 % COUNT_OF(classes->recent)];
    Process *process = classes->process;
    AddressRange same;

    if ((word & (process->word_bytes - 1)) ||
        (classes->outside.first <= word && word <= classes->outside.last))
        return (VirtualTable){0};
    if (table->address == word)
        return *table;
    if (!process->is_in_object(process, word, &same)) {
        classes->outside = same;
        return (VirtualTable){0};
    }
    return *table = (VirtualTable){word, name_of_table(process, word),
                                   -(int32_t)process_word(process, word - 2 * process->word_bytes)};
}
