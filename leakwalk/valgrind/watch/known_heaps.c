/* Where one of these functions calls another, only the outer one counts.
 *
 * Names are given in full, with wildcards only for mangled types and clones. A looser one could
 * match a static program's own function, and we clear the memory that an allocator returns. */
#include "valgrind/watch/known_heaps.h"

#include "record/scan/own_process.h"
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
    "pvalloc=alloc(paged)",
    "malloc_usable_size=usable(ptr)",
    "free=free(ptr)",
    "cfree=free(ptr)",
    "free_sized=free(ptr)",
    "free_aligned_sized=free(ptr)",
    NULL,
};

#if __SIZEOF_SIZE_T__ == 8
#define SIZE_TYPE "m"
#else
#define SIZE_TYPE "j"
#endif

/* The ? is for one object or an array. No placement form is among these. */
const HChar *const operator_descriptions[] = {
    "_Zn?" SIZE_TYPE "=alloc(size)",
    "_Zn?" SIZE_TYPE "RKSt9nothrow_t=alloc(size)",
    "_Zn?" SIZE_TYPE "St11align_val_t=alloc(size)",
    "_Zn?" SIZE_TYPE "St11align_val_tRKSt9nothrow_t=alloc(size)",
    "_Zd?Pv=free(ptr)",
    "_Zd?PvRKSt9nothrow_t=free(ptr)",
    "_Zd?PvSt11align_val_t=free(ptr)",
    "_Zd?PvSt11align_val_tRKSt9nothrow_t=free(ptr)",
    "_Zd?Pv" SIZE_TYPE "=free(ptr)",
    "_Zd?Pv" SIZE_TYPE "St11align_val_t=free(ptr)",
    NULL,
};

static void start_pascal(ForeignHeap *heap, const DebugInfo *object)
{
    (void)object;
    heap->gives_raw_memory = True;
    own_process.has_pascal = True;
}

const KnownHeap known_heaps[KNOWN_HEAP_COUNT] = {
    {"the C library's malloc", "__libc_malloc", NONE, NONE,
     /* musl calls these for itself. */
     LIST("__libc_malloc=alloc(size)", "__libc_malloc_impl=alloc(size)",
          "__libc_calloc=zalloc(count,size)", "__libc_realloc=realloc(ptr,size)",
          "__libc_free=free(ptr)", "malloc_trim=upkeep()"),
     .has_malloc = True, .own_data = LIST("main_arena", "mp_")},

    /* Every way into the heap goes through these, the memory manager's defaults. */
    {"Free Pascal's heap", "SYSTEM_$$_SYSGETMEM$*", NONE, NONE,
     LIST("SYSTEM_$$_SYSGETMEM$*=alloc(size)@regparm",
          "SYSTEM_$$_SYSALLOCMEM$*=zalloc(size)@regparm",
          "SYSTEM_$$_SYSREALLOCMEM$*=realloc(&ptr,size)@regparm",
          "SYSTEM_$$_SYSMEMSIZE$*=usable(ptr)@regparm", "SYSTEM_$$_SYSFREEMEM$*=free(ptr)@regparm"),
     .own_data = NONE, .start = start_pascal},

    {"the Boehm collector", "GC_malloc_atomic", NONE, NONE,
     LIST("GC_malloc_many=batch(size)", "GC_generic_malloc_many=batch(size,_,&out)",
          "GC_malloc=alloc(size)", "GC_malloc_atomic=alloc(size)",
          "GC_malloc_uncollectable=alloc(size)", "GC_malloc_atomic_uncollectable=alloc(size)",
          "GC_malloc_ignore_off_page=alloc(size)", "GC_malloc_atomic_ignore_off_page=alloc(size)",
          "GC_malloc_stubborn=alloc(size)", "GC_malloc_kind=alloc(size)",
          "GC_malloc_kind_global=alloc(size)", "GC_malloc_explicitly_typed=alloc(size)",
          "GC_malloc_explicitly_typed_ignore_off_page=alloc(size)", "GC_generic_malloc=alloc(size)",
          "GC_generic_malloc_ignore_off_page=alloc(size)",
          "GC_generic_malloc_uncollectable=alloc(size)", "GC_generic_or_special_malloc=alloc(size)",
          "GC_gcj_malloc=alloc(size)", "GC_gcj_malloc_ignore_off_page=alloc(size)",
          "GC_finalized_malloc=alloc(size)", "GC_debug_malloc=alloc(size)",
          "GC_debug_malloc_atomic=alloc(size)", "GC_debug_malloc_uncollectable=alloc(size)",
          "GC_debug_malloc_atomic_uncollectable=alloc(size)",
          "GC_debug_malloc_ignore_off_page=alloc(size)",
          "GC_debug_malloc_atomic_ignore_off_page=alloc(size)",
          "GC_debug_malloc_stubborn=alloc(size)", "GC_debug_malloc_replacement=alloc(size)",
          "GC_debug_gcj_malloc=alloc(size)", "GC_calloc_explicitly_typed=zalloc(count,size)",
          "GC_memalign=alloc(_,size)", "GC_posix_memalign=alloc(&out,_,size)",
          "GC_realloc=realloc(ptr,size)", "GC_debug_realloc=realloc(ptr,size)",
          "GC_debug_realloc_replacement=realloc(ptr,size)", "GC_size=usable(ptr)",
          "GC_free=free(ptr)", "GC_debug_free=free(ptr)", "GC_init=upkeep()",
          "GC_expand_hp=upkeep()"),
     .own_data = LIST("GC_arrays"), .start = boehm_start},

    {"jemalloc", "*mallocx", LIST("malloc_conf", "malloc_message", "mallctl"),
     LIST("", "je_", "_rjem_"),
     LIST("mallocx=alloc(size)", "rallocx=realloc(ptr,size)", "xallocx=resize(ptr,size,extra)",
          "sallocx=usable(ptr)", "nallocx=round(size)", "dallocx=free(ptr)", "sdallocx=free(ptr)",
          /* Redis adds these. */
          "malloc_with_usize=alloc(size,&usable)", "calloc_with_usize=zalloc(count,size,&usable)",
          "realloc_with_usize=realloc(ptr,size,_,&usable)", "free_with_usize=free(ptr)"),
     .has_malloc = True, .has_operators = True, .own_data = NONE,
     .mappers = LIST("*je_pages_map*", "os_pages_map*", "*je_extent_alloc_dss*")},

    {"tcmalloc", "tc_malloc", LIST("_ZN8tcmalloc*", "tc_malloc_skip_new_handler"), NONE,
     LIST("tc_malloc=alloc(size)", "tc_malloc_skip_new_handler=alloc(size)",
          "tc_valloc=alloc(size)", "tc_new=alloc(size)", "tc_new_nothrow=alloc(size)",
          "tc_new_aligned=alloc(size)", "tc_new_aligned_nothrow=alloc(size)",
          "tc_newarray=alloc(size)", "tc_newarray_nothrow=alloc(size)",
          "tc_newarray_aligned=alloc(size)", "tc_newarray_aligned_nothrow=alloc(size)",
          "tc_calloc=zalloc(count,size)", "tc_realloc=realloc(ptr,size)",
          "tc_memalign=alloc(_,size)", "tc_posix_memalign=alloc(&out,_,size)",
          "tc_pvalloc=alloc(paged)", "tc_malloc_size=usable(ptr)",
          "MallocExtension_GetAllocatedSize=usable(ptr)",
          "_ZN22TCMallocImplementation16GetAllocatedSizeEPKv=usable(_,ptr)",
          "tc_nallocx=round(size)", "nallocx=round(size)",
          "MallocExtension_GetEstimatedAllocatedSize=round(size)",
          "_ZN22TCMallocImplementation25GetEstimatedAllocatedSizeE?=round(_,size)",
          "tc_free=free(ptr)", "tc_free_sized=free(ptr)", "tc_cfree=free(ptr)",
          "tc_delete=free(ptr)", "tc_delete_nothrow=free(ptr)", "tc_delete_sized=free(ptr)",
          "tc_delete_aligned=free(ptr)", "tc_delete_aligned_nothrow=free(ptr)",
          "tc_delete_sized_aligned=free(ptr)", "tc_deletearray=free(ptr)",
          "tc_deletearray_nothrow=free(ptr)", "tc_deletearray_sized=free(ptr)",
          "tc_deletearray_aligned=free(ptr)", "tc_deletearray_aligned_nothrow=free(ptr)",
          "tc_deletearray_sized_aligned=free(ptr)",
          /* Its start-up, whose blocks only its own data points to. */
          "_ZN13TCMallocGuardC?Ev=upkeep()"),
     .has_malloc = True, .has_operators = True, .own_data = LIST("_ZN8tcmalloc*"),
     .mappers = LIST("_Z20TCMalloc_SystemAlloc*")},

    {"mimalloc", "mi_malloc", LIST("_mi_*", "mi_option_get", "mi_heap_malloc"), NONE,
     LIST("mi_malloc=alloc(size)", "mi_malloc_small=alloc(size)", "mi_malloc_aligned=alloc(size)",
          "mi_malloc_aligned_at=alloc(size)", "mi_zalloc=zalloc(size)",
          "mi_zalloc_aligned=zalloc(size)", "mi_zalloc_aligned_at=zalloc(size)",
          "mi_calloc=zalloc(count,size)", "mi_calloc_aligned=zalloc(count,size)",
          "mi_calloc_aligned_at=zalloc(count,size)", "mi_mallocn=alloc(count,size)",
          "mi_realloc=realloc(ptr,size)", "mi_realloc_aligned=realloc(ptr,size)",
          "mi_realloc_aligned_at=realloc(ptr,size)", "mi_rezalloc=realloc(ptr,size)",
          "mi_rezalloc_aligned=realloc(ptr,size)", "mi_rezalloc_aligned_at=realloc(ptr,size)",
          "mi_recalloc=realloc(ptr,count,size)", "mi_recalloc_aligned=realloc(ptr,count,size)",
          "mi_recalloc_aligned_at=realloc(ptr,count,size)", "mi_reallocn=realloc(ptr,count,size)",
          "mi_reallocf=reallocf(ptr,size)", "mi_strdup=strdup()", "mi_strndup=strdup()",
          "mi_realpath=strdup(_,ptr)", "mi_zalloc_small=zalloc(size)", "mi_new=alloc(size)",
          "mi_new_nothrow=alloc(size)", "mi_new_aligned=alloc(size)",
          "mi_new_aligned_nothrow=alloc(size)", "mi_new_n=alloc(count,size)",
          "mi_new_realloc=realloc(ptr,size)", "mi_new_reallocn=realloc(ptr,count,size)",
          "mi_memalign=alloc(_,size)", "mi_aligned_alloc=alloc(_,size)",
          "mi_posix_memalign=alloc(&out,_,size)", "mi_valloc=alloc(size)",
          "mi_pvalloc=alloc(paged)", "mi_expand=realloc(ptr,size)", "mi__expand=realloc(ptr,size)",
          "mi_reallocarray=realloc(ptr,count,size)", "mi_reallocarr=realloc(&ptr,count,size)",
          "mi_aligned_recalloc=realloc(ptr,count,size)",
          "mi_aligned_offset_recalloc=realloc(ptr,count,size)", "mi_mbsdup=strdup()",
          "mi_dupenv_s=strdup(&out)", "mi_usable_size=usable(ptr)", "mi_malloc_size=usable(ptr)",
          "mi_malloc_usable_size=usable(ptr)", "mi_good_size=round(size)",
          "mi_malloc_good_size=round(size)", "mi_free=free(ptr)", "mi_cfree=free(ptr)",
          "mi_free_size=free(ptr)", "mi_free_aligned=free(ptr)", "mi_free_size_aligned=free(ptr)",
          "mi_heap_malloc=alloc(pool,size)", "mi_heap_malloc_small=alloc(pool,size)",
          "mi_heap_malloc_aligned=alloc(pool,size)", "mi_heap_malloc_aligned_at=alloc(pool,size)",
          "mi_heap_zalloc=zalloc(pool,size)", "mi_heap_zalloc_aligned=zalloc(pool,size)",
          "mi_heap_zalloc_aligned_at=zalloc(pool,size)", "mi_heap_calloc=zalloc(pool,count,size)",
          "mi_heap_calloc_aligned=zalloc(pool,count,size)",
          "mi_heap_calloc_aligned_at=zalloc(pool,count,size)",
          "mi_heap_mallocn=alloc(pool,count,size)", "mi_heap_realloc=realloc(pool,ptr,size)",
          "mi_heap_realloc_aligned=realloc(pool,ptr,size)",
          "mi_heap_realloc_aligned_at=realloc(pool,ptr,size)",
          "mi_heap_rezalloc=realloc(pool,ptr,size)",
          "mi_heap_rezalloc_aligned=realloc(pool,ptr,size)",
          "mi_heap_rezalloc_aligned_at=realloc(pool,ptr,size)",
          "mi_heap_recalloc=realloc(pool,ptr,count,size)",
          "mi_heap_recalloc_aligned=realloc(pool,ptr,count,size)",
          "mi_heap_recalloc_aligned_at=realloc(pool,ptr,count,size)",
          "mi_heap_reallocn=realloc(pool,ptr,count,size)",
          "mi_heap_reallocf=reallocf(pool,ptr,size)", "mi_heap_strdup=strdup(pool)",
          "mi_heap_strndup=strdup(pool)", "mi_heap_realpath=strdup(pool,_,ptr)",
          "mi_heap_alloc_new=alloc(pool,size)", "mi_heap_alloc_new_n=alloc(pool,count,size)",
          "mi_heap_set_default=select(pool)", "mi_heap_delete=dissolve(pool)",
          "mi_heap_destroy=destroy(pool)", "reallocarr=realloc(&ptr,count,size)",
          "__libc_valloc=alloc(size)", "__libc_pvalloc=alloc(paged)",
          "__libc_memalign=alloc(_,size)", "__posix_memalign=alloc(&out,_,size)",
          /* Later releases add these. The size that mi_umalloc's family reports can include a guard
           * or an aligned block's offset, so it is not taken as usable. */
          "mi_umalloc=alloc(size)", "mi_umalloc_small=alloc(size)",
          "mi_umalloc_aligned=alloc(size)", "mi_uzalloc_small=zalloc(size)",
          "mi_uzalloc_aligned=zalloc(size)", "mi_ucalloc=zalloc(count,size)",
          "mi_urealloc=realloc(ptr,size)", "mi_ufree=free(ptr)", "mi_free_small=free(ptr)",
          "mi_heap_zalloc_small=zalloc(pool,size)", "mi_heap_theap=handle(pool)",
          "mi_theap_set_default=select(pool)", "mi_theap_malloc=alloc(pool,size)",
          "mi_theap_malloc_small=alloc(pool,size)", "mi_theap_malloc_aligned=alloc(pool,size)",
          "mi_theap_zalloc=zalloc(pool,size)", "mi_theap_zalloc_small=zalloc(pool,size)",
          "mi_theap_calloc=zalloc(pool,count,size)", "mi_theap_realloc=realloc(pool,ptr,size)",
          /* These allocate a heap's own record with the functions above. */
          "mi_heap_new=upkeep()", "mi_heap_new_in_arena=upkeep()"),
     .has_malloc = True, .has_operators = True, .own_data = NONE,
     .mappers = LIST("_mi_os_alloc*", "mi_os_prim_alloc*")},
};
