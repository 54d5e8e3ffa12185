/* The core replaces any function that is called malloc, and the tool interface cannot object. So
 * the link wraps the lookup that the core makes before each translation. */
#include "valgrind/allocator/redirection.h"

#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/options/options.h"
#include "valgrind/watch/watchlist.h"

Addr real_lookup(Addr original, Bool *is_wrapper) __asm__("__real_vgPlain_redir_do_lookup");
Addr wrapped_lookup(Addr original, Bool *is_wrapper) __asm__("__wrap_vgPlain_redir_do_lookup");

static Bool is_replacement(Addr address)
{
    const CodeObject *object = object_at(address);

    return object && object->is_replacement;
}

Addr wrapped_lookup(Addr original, Bool *is_wrapper)
{
    Addr redirected = real_lookup(original, is_wrapper);

    if (redirected != original && is_replacement(redirected) &&
        (watchlist_find(original) || watchlist_has_malloc() || options.pages_as_heap))
        return original;
    return redirected;
}

static Bool is_not_replaced(Function symbol, Bool is_code, void *any_replaced)
{
    Bool is_wrapper;
    Addr redirected = wrapped_lookup(symbol.entry, &is_wrapper);

    if (is_code && redirected != symbol.entry && is_replacement(redirected))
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
