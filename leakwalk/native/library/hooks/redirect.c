#include "native/library/hooks/redirect.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "native/shared/dynamic.h"
#include "native/shared/system_calls.h"

enum { MOST_WRAPPERS = 512 };

typedef struct {
    const char *name;
    Addr wrapper;
    Addr found;   /* By dlsym. */
    bool is_stub; /* That is the program's stub, since it is not PIE and takes the address. */
    Addr original;
    Addr owner; /* The dynamic section of the object that has the original. */
} Wrapper;

typedef struct {
    Dynamic dynamic;
    const struct dl_phdr_info *info;
} Object;

/* One pass over the objects, in the order in which the loader searches them. */
typedef struct Pass {
    void (*visit)(struct Pass *pass, const Object *object);
    Addr open_page; /* One that we have made writable, or 0. */
    int protection; /* That it is to get back. */
    bool has_failed;
} Pass;

/* Entries are added and completed but never changed, since wrappers read them at any time. */
static Wrapper wrappers[MOST_WRAPPERS];
static unsigned wrapper_count;
static Addr operators_section;

static const ElfW(Phdr) * segment_at(const Object *object, unsigned type, Addr address)
{
    for (unsigned i = 0; i < object->info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->info->dlpi_phdr[i];

        if (segment->p_type == type &&
            address - object->dynamic.bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static int protection_at(const Object *object, Addr address, Addr page_size)
{
    const ElfW(Phdr) *relro = segment_at(object, PT_GNU_RELRO, address);
    unsigned flags = segment_at(object, PT_LOAD, address)->p_flags;

    /* The loader leaves the last part of a page writable. */
    if (relro &&
        address < ROUND_DOWN(object->dynamic.bias + relro->p_vaddr + relro->p_memsz, page_size))
        return PROT_READ;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

static void close_page(Pass *pass)
{
    if (pass->open_page)
        SYSTEM_CALL(mprotect, pass->open_page, getpagesize(), pass->protection);
    pass->open_page = 0;
}

/* Unless the program has stored something else there. */
static void swap_word(Pass *pass, const Object *object, Addr at, Addr from, Addr to)
{
    Addr page = ROUND_DOWN(at, (Addr)getpagesize());
    int protection = protection_at(object, at, getpagesize());

    if (!(protection & PROT_WRITE) && page != pass->open_page) {
        close_page(pass);
        if (SYSTEM_CALL(mprotect, page, getpagesize(), protection | PROT_WRITE) != 0) {
            pass->has_failed = true;
            return;
        }
        pass->open_page = page;
        pass->protection = protection;
    }
    __sync_bool_compare_and_swap((Addr *)at, from, to);
}

static bool is_ours(const Object *object)
{
    return object->dynamic.section == (Addr)_DYNAMIC ||
           object->dynamic.section == operators_section;
}

static void find_originals(Pass *pass, const Object *object)
{
    (void)pass;
    for (Wrapper *wrapper = wrappers; wrapper < wrappers + wrapper_count; wrapper++) {
        if (wrapper->original || !wrapper->found || is_ours(object))
            continue;

        Addr address = dynamic_find(&object->dynamic, wrapper->name);

        /* The program keeps an operator of its own. */
        if (address && !*object->info->dlpi_name && strncmp(wrapper->name, "_Z", 2) == 0)
            wrapper->found = 0;
        if (!address && segment_at(object, PT_LOAD, wrapper->found))
            wrapper->is_stub = true;
        if (address && (address == wrapper->found || wrapper->is_stub)) {
            wrapper->owner = object->dynamic.section;
            __atomic_store_n(&wrapper->original, address, __ATOMIC_RELEASE);
        }
    }
}

static void swap_definitions(Pass *pass, const Object *object)
{
    Addr bias = object->dynamic.bias;

    for (const Wrapper *wrapper = wrappers; wrapper < wrappers + wrapper_count; wrapper++) {
        Definition found = {0};

        while (wrapper->owner == object->dynamic.section &&
               dynamic_next_definition(&object->dynamic, wrapper->name, &found)) {
            if (found.address == wrapper->original)
                swap_word(pass, object, found.entry + offsetof(ElfW(Sym), st_value),
                          found.address - bias, wrapper->wrapper - bias);
        }
    }
}

/* The operators ask dlsym for the next of their name, which it would not find. */
static void *find_for_operators(void *handle, const char *name)
{
    (void)handle;
    return redirect_original(name);
}

static void swap_relocated(Pass *pass, const Object *object, long table_tag, long size_tag)
{
    const Dynamic *dynamic = &object->dynamic;
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_address(dynamic, DT_SYMTAB);
    const char *names = (const char *)dynamic_address(dynamic, DT_STRTAB);
    Addr start = dynamic_address(dynamic, table_tag),
         end = start + dynamic_number(dynamic, size_tag);
    long form = table_tag == DT_JMPREL ? (long)dynamic_number(dynamic, DT_PLTREL) : table_tag;

    for (Addr at = start; at < end;
         at += form == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel))) {
        const ElfW(Rel) *relocation = (const ElfW(Rel) *)at;
        Addr symbol = relocation->r_info >> (sizeof(Addr) == 8 ? 32 : 8);
        Addr word = dynamic->bias + relocation->r_offset;

        if (!symbol || !IS_WORD_ALIGNED(word) || word == (Addr)&libc_syscall ||
            ELF32_ST_TYPE(symbols[symbol].st_info) == STT_OBJECT)
            continue;

        Addr value = __atomic_load_n((const Addr *)word, __ATOMIC_RELAXED);
        const char *name = names + symbols[symbol].st_name;

        if (dynamic->section == operators_section && strcmp(name, "dlsym") == 0)
            swap_word(pass, object, word, value, (Addr)find_for_operators);
        for (const Wrapper *wrapper = wrappers; wrapper < wrappers + wrapper_count; wrapper++) {
            if (value == wrapper->original && value && strcmp(name, wrapper->name) == 0)
                swap_word(pass, object, word, value, wrapper->wrapper);
        }
    }
}

static void swap_bound_words(Pass *pass, const Object *object)
{
    swap_relocated(pass, object, DT_JMPREL, DT_PLTRELSZ);
    swap_relocated(pass, object, DT_RELA, DT_RELASZ);
    swap_relocated(pass, object, DT_REL, DT_RELSZ);
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    Pass *pass = argument;

    (void)size;
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        Object object = {
            {dynamic_peek_here, info->dlpi_addr, info->dlpi_addr + info->dlpi_phdr[i].p_vaddr},
            info};

        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            pass->visit(pass, &object);
    }
    close_page(pass);
    return 0;
}

static void visit_all(Pass *pass, void (*visit)(Pass *, const Object *))
{
    pass->visit = visit;
    dl_iterate_phdr(visit_object, pass);
}

static void list_wrappers(const Dynamic *library)
{
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_address(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_address(library, DT_STRTAB);
    unsigned count = wrapper_count;
    unsigned end = dynamic_symbol_count(library);

    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + end; symbol++) {
        const char *name = names + symbol->st_name;

        /* The object that dlsym finds becomes our dependency, and so stays loaded. */
        if (symbol->st_shndx != SHN_UNDEF && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC &&
            strncmp(name, "leakwalk_", strlen("leakwalk_")) != 0 && count < MOST_WRAPPERS)
            wrappers[count++] = (Wrapper){name, library->bias + symbol->st_value,
                                          .found = (Addr)dlsym(RTLD_DEFAULT, name)};
    }
    __atomic_store_n(&wrapper_count, count, __ATOMIC_RELEASE);
}

void redirect_find_originals(const struct link_map *operators)
{
    extern const ElfW(Ehdr) own_header __asm__("__ehdr_start")
        __attribute__((visibility("hidden")));

    if (wrapper_count)
        return;
    list_wrappers(&(Dynamic){dynamic_peek_here, (Addr)&own_header, (Addr)_DYNAMIC});
    if (operators) {
        operators_section = (Addr)operators->l_ld;
        list_wrappers(&(Dynamic){dynamic_peek_here, operators->l_addr, operators_section});
    }
    visit_all(&(Pass){0}, find_originals);
}

bool redirect_to_wrappers(void)
{
    Pass pass = {0};

    visit_all(&pass, swap_definitions);
    /* This waits for any dlopen that is under way. What is loaded after it has no word to swap, so
     * we never protect a page that the loader is still filling in. */
    dladdr(wrappers, &(Dl_info){0});
    visit_all(&pass, swap_bound_words);
    return !pass.has_failed;
}

void *redirect_original(const char *name)
{
    unsigned count = __atomic_load_n(&wrapper_count, __ATOMIC_ACQUIRE);

    for (const Wrapper *wrapper = wrappers; wrapper < wrappers + count; wrapper++) {
        if (strcmp(wrapper->name, name) == 0)
            return (void *)__atomic_load_n(&wrapper->original, __ATOMIC_ACQUIRE);
    }
    return NULL;
}
