/* The core replaces any global function that is called malloc, and no other, and the tool interface
 * has no say. So the link wraps the lookup that the core makes before each translation. */
#include "valgrind/allocator/redirection.h"

#include "core/base/text.h"
#include "valgrind/allocator/own_operators.h"
#include "valgrind/allocator/unseen_malloc.h"
#include "valgrind/code/functions.h"
#include "valgrind/options/options.h"
#include "valgrind/watch/watchlist.h"

/* A replacement's symbol is _vgr<tag>ZU_<soname>_<function>, with no underscore in the soname. */
const HChar *redirection_name_of(Addr replacement)
{
    const CodeObject *object = object_at(replacement);
    const HChar *name = object && object->is_replacement ? function_at(replacement).name : NULL;

    for (Int underscores = 0; name && underscores < 3; underscores++)
        name = (name = VG_(strchr)(name, '_')) ? name + 1 : NULL;
    return name;
}

static const DebugInfo *preload(void)
{
    static const DebugInfo *found;

    for (const DebugInfo *info = NULL; !found && (info = VG_(next_DebugInfo)(info));) {
        if (text_starts_with(text_file_name(VG_(DebugInfo_get_filename)(info)),
                             "vgpreload_leakwalk") &&
            VG_(DebugInfo_syms_howmany)(info))
            found = info;
    }
    return found;
}

Bool redirection_has_preload(void)
{
    return preload() != NULL;
}

Addr redirection_find_in_preload(const HChar *pattern)
{
    return preload() ? symbol_named(preload(), pattern).entry : 0;
}

/* The name of the function that the core would replace at an address, or NULL. */
static const HChar *name_to_core(Addr original)
{
    Addr redirected = original ? real_redir_do_lookup(original, NULL) : 0;

    return redirected == original ? NULL : redirection_name_of(redirected);
}

static Bool is_watched(const Provider *provider)
{
    return provider->entries[NAME_MALLOC] && watchlist_find(provider->entries[NAME_MALLOC]);
}

/* Whether the original must run, unreplaced. If the program's malloc is watched, most other
 * allocation functions end up calling it. glibc's own are still replaced, since RTLD_DEEPBIND and
 * dlmopen reach them; but not its reallocarray, which calls realloc by name. */
static Bool must_run(const Provider *provider, Addr original)
{
    if (options.pages_as_heap || watchlist_find(original) || is_watched(provider))
        return True;
    return watchlist_has_malloc() &&
           (!provider_is_c_library(provider) || provider_is_musl(provider) ||
            original == provider->entries[NAME_REALLOCARRAY]);
}

/* A family is replaced whole or not at all. The core passes over weak symbols, such as musl's
 * malloc, and over copies. */
static Bool family_is_replaced(const Provider *provider)
{
    if (provider->is_copy)
        return provider_is_c_library(provider);
    return name_to_core(provider->entries[NAME_MALLOC]) ||
           name_to_core(provider->entries[NAME_FREE]);
}

/* Our own replacement for a member of the family, or else Valgrind's, or else 0. */
static Addr replacement_in_family(const Provider *provider, Addr original, Addr cores)
{
    static struct {
        Addr ours, valgrinds;
    } found[NAMES_IN_FAMILY];
    ProvidedName name = 0;

    while (name < NAMES_IN_FAMILY && provider->entries[name] != original)
        name++;
    if (name == NAMES_IN_FAMILY || !(cores || family_is_replaced(provider)))
        return cores;
    /* Each new site asks, so the search is made once. */
    if (!found[name].valgrinds && !found[name].ours) {
        const HChar *text = provided_names[name];

        found[name].ours = redirection_find_in_preload(text_brief("_vgr*_leakwalk_%s", text));
        found[name].valgrinds = redirection_find_in_preload(text_brief("_vgr*_libcZ*Za_%s", text));
    }
    return found[name].ours ?: cores ?: found[name].valgrinds;
}

static Bool is_operator(const HChar *name)
{
    return name && (is_operator_new(name) || is_operator_delete(name));
}

Addr wrapped_redir_do_lookup(Addr original, Bool *is_wrapper)
{
    Addr redirected = real_redir_do_lookup(original, is_wrapper);
    const HChar *name = redirected == original ? NULL : redirection_name_of(redirected);

    if (redirected != original && !name) /* Valgrind's own redirection, or the program's. */
        return redirected;
    const Provider *provider = provider_at(original);
    Addr replacement = replacement_in_family(provider, original, name ? redirected : 0);

    if (!replacement || must_run(provider, original) ||
        (is_operator(name) && !own_operators_allow_replacing(provider, name)))
        return original;
    return replacement;
}

void redirection_note_unreplaced(Addr code_address)
{
    const Provider *provider = provider_at(code_address);

    if (options.pages_as_heap || !options.heap || watchlist_find(code_address))
        return;
    const HChar *name = provider->has_operators ? name_to_core(code_address) : NULL;

    /* A replaced operator's own code also runs, after an allocation has failed. */
    if (is_operator(name) && !own_operators_allow_replacing(provider, name))
        own_operators_watch(code_address, name);
    else if (code_address == provider->entries[NAME_MALLOC] && provider->entries[NAME_FREE] &&
             !provider_is_c_library(provider) && !family_is_replaced(provider) && preload())
        unseen_malloc_warn(provider);
}

static Bool is_not_replaced(Function symbol, Bool is_code, void *any_replaced)
{
    Addr redirected = is_code ? wrapped_redir_do_lookup(symbol.entry, NULL) : symbol.entry;

    if (redirected != symbol.entry && redirection_name_of(redirected))
        *(Bool *)any_replaced = True;
    return !*(Bool *)any_replaced;
}

Bool redirection_is_in_effect(void)
{
    Bool any_replaced = False;

    for (const DebugInfo *info = NULL; !any_replaced && (info = VG_(next_DebugInfo)(info));)
        symbols_each(info, is_not_replaced, &any_replaced);
    return any_replaced;
}
