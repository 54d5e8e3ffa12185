/* Prints what comes of each form of new when there is no memory, with each kind of new-handler. */
#include "testing.h"

#include <cerrno>
#include <cstdint>
#include <new>

#define SHOW(call) show(#call, [] { return call; })

static volatile size_t too_much = SIZE_MAX / 2 + 1;
static const auto wide = std::align_val_t(256);
static std::new_handler handler;
static int handler_calls;

struct Refusal : std::bad_alloc {
};

static void give_up()
{
    if (++handler_calls == 3)
        std::set_new_handler(nullptr);
}

static void refuse()
{
    handler_calls++;
    throw Refusal();
}

static void show(const char *text, void *(*call)())
{
    const char *outcome;

    std::set_new_handler(handler);
    handler_calls = errno = 0;
    try {
        outcome = call() ? "block" : "null";
    } catch (const Refusal &) {
        outcome = "Refusal";
    } catch (const std::bad_alloc &) {
        outcome = "bad_alloc";
    }
    printf("%s: %s after %d calls, errno %d\n", text, outcome, handler_calls, errno);
}

int main()
{
    const std::new_handler handlers[] = {nullptr, give_up, refuse};

    for (std::new_handler each : handlers) {
        handler = each;
        SHOW(operator new(too_much));
        SHOW(operator new[](too_much));
        SHOW(operator new(too_much, std::nothrow));
        SHOW(operator new[](too_much, std::nothrow));
        SHOW(operator new(too_much, wide));
        SHOW(operator new[](too_much, wide));
        SHOW(operator new(too_much, wide, std::nothrow));
        SHOW(operator new[](too_much, wide, std::nothrow));
        SHOW(operator new(0, wide));
    }
    USE(operator new(4321)); /* @afterwards */
    return 0;
}
