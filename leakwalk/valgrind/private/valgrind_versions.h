/* All that differs among the versions of Valgrind, from 3.17 on. configure detects the features. */
#pragma once

/* From 3.21 that is an option, which the tool must carry out. */
#ifdef HAVE_REALLOC_ZERO_OPTION
#define REALLOC_TO_ZERO_FREES VG_(clo_realloc_zero_bytes_frees)
#else
#define REALLOC_TO_ZERO_FREES True
#endif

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

/* Protocol 6 has summaries, and the core announces it from 3.26. */
#define XML_HAS_SUMMARIES (__VALGRIND_MAJOR__ > 3 || __VALGRIND_MINOR__ >= 26)
