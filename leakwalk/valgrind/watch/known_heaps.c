/* Where one of these functions calls another, only the outer one counts. */
#include "valgrind/watch/known_heaps.h"

#include "record/scan/interior.h"
#include "valgrind/watch/boehm.h"

#define LIST(...) ((const HChar *const[]){__VA_ARGS__, NULL})
#define NONE ((const HChar *const[]){NULL})

const HChar *const malloc_descriptions[] = {
    "malloc=alloc(size)",
    "calloc=zalloc(count,size)",
    "realloc=realloc(ptr,size)",
    "reallocarray=realloc(ptr,count,size)",
    "memalign=alloc(_,size)",
    "aligned_alloc=alloc(_,size)",
    "posix_memalign=alloc(&out,_,size)",
    "valloc=alloc(size)",
    "pvalloc=alloc(size)",
    "free=free(ptr)",
    "cfree=free(ptr)",
    "free_*sized=free(ptr)",
    NULL,
};

/* Placement new and delete, which take a void *, are not among these. */
#define CXX_OPERATORS                                                                              \
    "_Zn?m=alloc(size)", "_Zn?j=alloc(size)", "_Zn??RKSt9nothrow_t=alloc(size)",                   \
        "_Zn??St11align_val_t*=alloc(size)", "_Zd?Pv=free(ptr)", "_Zd?Pv?=free(ptr)",              \
        "_Zd?Pv*St*=free(ptr)"

static void start_pascal(ForeignHeap *heap, const DebugInfo *object)
{
    (void)object;
    heap->gives_raw_memory = True;
    interior_expects_pascal = True;
}

const KnownHeap known_heaps[KNOWN_HEAP_COUNT] = {
    {"the C library's malloc", "__libc_malloc",
     /* musl calls these for itself. */
     LIST("__libc_malloc=alloc(size)", "__libc_malloc_impl=alloc(size)",
          "default_malloc=alloc(size)", "__libc_calloc=zalloc(count,size)",
          "__libc_realloc=realloc(ptr,size)", "__libc_free=free(ptr)", "malloc_trim=upkeep()"),
     True, LIST("main_arena", "mp_"), NULL},

    /* Every way into the heap goes through these, the memory manager's defaults. */
    {"Free Pascal's heap", "SYSTEM_$$_SYSGETMEM$*",
     LIST("SYSTEM_$$_SYSGETMEM$*=alloc(size)@regparm",
          "SYSTEM_$$_SYSALLOCMEM$*=zalloc(size)@regparm",
          "SYSTEM_$$_SYSREALLOCMEM$*=realloc(&ptr,size)@regparm",
          "SYSTEM_$$_SYSFREEMEM$*=free(ptr)@regparm"),
     False, NONE, start_pascal},

    {"the Boehm collector", "GC_malloc_atomic",
     LIST("GC_malloc_many=batch(size)", "GC_generic_malloc_many=batch(size,_,&out)",
          "GC_malloc*=alloc(size)", "GC_generic_malloc=alloc(size)",
          "GC_generic_malloc_ignore_off_page=alloc(size)",
          "GC_generic_malloc_uncollectable=alloc(size)", "GC_generic_or_special_malloc=alloc(size)",
          "GC_gcj_malloc*=alloc(size)", "GC_finalized_malloc=alloc(size)",
          "GC_debug_malloc*=alloc(size)", "GC_calloc_explicitly_typed=zalloc(count,size)",
          "GC_memalign=alloc(_,size)", "GC_posix_memalign=alloc(&out,_,size)",
          "GC_realloc=realloc(ptr,size)", "GC_debug_realloc*=realloc(ptr,size)",
          "GC_free=free(ptr)", "GC_debug_free=free(ptr)", "GC_init=upkeep()",
          "GC_expand_hp=upkeep()"),
     False, LIST("GC_arrays"), boehm_start},

    {"jemalloc", "*mallocx",
     LIST("*mallocx=alloc(size)", "*rallocx=realloc(ptr,size)", "*dallocx=free(ptr)",
          "je_malloc=alloc(size)", "je_calloc=zalloc(count,size)", "je_realloc=realloc(ptr,size)",
          "je_free=free(ptr)", "_rjem_malloc=alloc(size)", "_rjem_calloc=zalloc(count,size)",
          "_rjem_realloc=realloc(ptr,size)", "_rjem_free=free(ptr)", CXX_OPERATORS),
     True, NONE, NULL},

    {"tcmalloc", "tc_malloc",
     LIST("tc_malloc=alloc(size)", "tc_malloc_skip_new_handler=alloc(size)", "tc_new*=alloc(size)",
          "tc_calloc=zalloc(count,size)", "tc_realloc=realloc(ptr,size)",
          "tc_memalign=alloc(_,size)", "tc_posix_memalign=alloc(&out,_,size)",
          "tc_valloc=alloc(size)", "tc_pvalloc=alloc(size)", "tc_free*=free(ptr)",
          "tc_cfree=free(ptr)", "tc_delete*=free(ptr)", CXX_OPERATORS),
     True, LIST("_ZN8tcmalloc*"), NULL},

    {"mimalloc", "mi_malloc",
     LIST("mi_malloc_aligned*=alloc(size)", "mi_zalloc_aligned*=zalloc(size)",
          "mi_malloc=alloc(size)", "mi_zalloc=zalloc(size)", "mi_?alloc_small=alloc(size)",
          "mi_new=alloc(size)", "mi_new_aligned*=alloc(size)", "mi_new_nothrow=alloc(size)",
          "mi_new_n=alloc(count,size)", "mi_mallocn=alloc(count,size)",
          "mi_calloc*=zalloc(count,size)", "mi_memalign=alloc(_,size)",
          "mi_aligned_alloc=alloc(_,size)", "mi_posix_memalign=alloc(&out,_,size)",
          "mi_realloc=realloc(ptr,size)", "mi_realloc_aligned*=realloc(ptr,size)",
          "mi_rezalloc*=realloc(ptr,size)", "mi_reallocn=realloc(ptr,count,size)",
          "mi_recalloc*=realloc(ptr,count,size)", "mi_heap_calloc*=zalloc(pool,count,size)",
          "mi_heap_mallocn=alloc(pool,count,size)", "mi_heap_malloc*=alloc(pool,size)",
          "mi_heap_zalloc*=zalloc(pool,size)", "mi_heap_realloc=realloc(pool,ptr,size)",
          "mi_heap_destroy=destroy(pool)", "mi_free*=free(ptr)", CXX_OPERATORS),
     True, NONE, NULL},
};
