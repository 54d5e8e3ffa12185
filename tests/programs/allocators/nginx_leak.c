/* Preloaded into nginx, it makes each answer take 1000 bytes from the pool of the configuration, as
 * a module with that mistake would. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <sys/uio.h>

extern struct {
    void *configuration, *pool;
} * ngx_cycle __attribute__((weak));

void *ngx_palloc(void *pool, size_t size) __attribute__((weak));

ssize_t writev(int descriptor, const struct iovec *parts, int count)
{
    ssize_t (*next)(int, const struct iovec *, int) = dlsym(RTLD_NEXT, "writev");

    USE(ngx_palloc(ngx_cycle->pool, 1000)); /* @leak */
    return next(descriptor, parts, count);
}
