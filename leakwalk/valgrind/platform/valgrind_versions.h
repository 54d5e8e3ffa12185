/* All that differs among the versions of Valgrind, from 3.17 on. configure detects the features. */
#pragma once

/* The parameters of the callbacks for aligned new and for memalign. From 3.22 they also get the
 * alignment as the program gave it, which is of no use to us. */
#ifdef HAVE_ORIGINAL_ALIGNMENT
#define ALIGNED_NEW_PARAMETERS(size, alignment)                                                    \
    SizeT size, SizeT alignment, SizeT given __attribute__((unused))
#define MEMALIGN_PARAMETERS(size, alignment)                                                       \
    SizeT alignment, SizeT given __attribute__((unused)), SizeT size
#else
#define ALIGNED_NEW_PARAMETERS(size, alignment) SizeT size, SizeT alignment
#define MEMALIGN_PARAMETERS(size, alignment) SizeT alignment, SizeT size
#endif

/* From 3.21 that is an option, which the tool must carry out. */
#ifdef HAVE_REALLOC_ZERO_OPTION
#define REALLOC_TO_ZERO_FREES VG_(clo_realloc_zero_bytes_frees)
#else
#define REALLOC_TO_ZERO_FREES True
#endif

/* A replacement outranks another only if their tags agree but for the last digit, and Valgrind has
 * renumbered its own pvalloc, which ends the program. */
#define PVALLOC_TAG TAG_ABOVE_PVALLOC
#define REALLOCARRAY_TAG 10093

/* From 3.20 the core reads the indexed forms of DWARF 5, and skeleton units. Its reader of entries
 * then takes two more sections after .debug_info. */
#define OLDER_ENTRY_SECTIONS(_) _ a, _ b, _ c, _ d, _ e, _ f, _ g, _ h, _ i, _ j, _ k, _ l, _ m
#ifdef HAVE_INDEXED_FORMS
#define READS_INDEXED_FORMS True
#define ENTRY_SECTIONS(_) OLDER_ENTRY_SECTIONS(_), _ n, _ o
#else
#define READS_INDEXED_FORMS False
#define ENTRY_SECTIONS(_) OLDER_ENTRY_SECTIONS(_)
#endif

/* The latest read sections that are compressed with zstd. */
#ifdef HAVE_ZSTD
#define READS_ZSTD True
#else
#define READS_ZSTD False
#endif
