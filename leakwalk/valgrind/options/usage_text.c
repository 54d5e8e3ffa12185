#include "valgrind/options/usage_text.h"

#include "valgrind/platform/valgrind_api.h"

void usage_print(void)
{
    VG_(printf)(
        "%s", "  what to measure:\n"
              "    --heap=no|yes             count heap blocks [yes]\n"
              "    --heap-admin=<size>       extra bytes to count for each block [8]\n"
              "    --stacks=no|yes           count the stacks too, which is slow [no]\n"
              "    --pages-as-heap=no|yes    count mapped pages in place of blocks [no]\n"
              "  stacks:\n"
              "    --capture=shadow|fp|unwind  record calls as they happen, follow frame\n"
              "                              pointers, or use unwind tables [shadow]\n"
              "    --depth=<number>          calls shown in a stack [30]\n"
              "    --max-contexts=<number>   distinct stacks to keep whole [1000000]\n"
              "    --verify-stacks=no|yes    compare each stack with Valgrind's unwinder [no]\n"
              "  blame (patterns take * and ?):\n"
              "    --skip-frames=<list>      frames to drop above the allocator: a number, or\n"
              "                              one for each target, as in 1,arm:2,amd64:0 [0]\n"
              "    --alloc-fn=<pattern>      blame the caller of this function\n"
              "    --alloc-obj=<pattern>     blame the caller of this library\n"
              "    --ignore-fn=<pattern>     leave out what this function allocates\n"
              "    --alloc-fns-file=<file>   read those three kinds of rule from a file\n"
              "    --blame=caller|user       in files, blame the allocator's caller, or the\n"
              "                              first one outside the standard libraries [caller]\n"
              "    --shorten-templates=no|yes  write template arguments as <> [no]\n"
              "  leaks, and what holds the rest:\n"
              "    --leak-check=no|summary|full  look for lost blocks at exit [summary]\n"
              "    --show-leak-kinds=<kinds>  all, none, or some of definite, indirect, possible\n"
              "                              and reachable [definite,possible]\n"
              "    --show-reachable=no|yes   yes is --show-leak-kinds=all [no]\n"
              "    --errors-for-leak-kinds=<kinds>  those that are errors [definite,possible]\n"
              "    --leak-check-heuristics=<list>  interior pointers to trust: stdstring,\n"
              "                              length64, newarray, multipleinheritance [all]\n"
              "    --xtree-leak=no|yes       write the loss records as an execution tree [no]\n"
              "    --xtree-leak-file=<file>  where that goes [xtleak.kcg.%p]\n"
              "    --why=<number>            say what holds so many top lines' blocks [0]\n"
              "    --why-at=<size>|peak      do that at this size of heap, not at the end\n"
              "    --retention-file=<file>   write what each root and block retains\n"
              "  other allocators:\n"
              "    --heaps=<list>            those to watch: auto, none, or some of libc, fpc,\n"
              "                              boehm, jemalloc, tcmalloc and mimalloc [auto]\n"
              "    --heap-fn=<function>=<role>(<arguments>)  watch a function of your own,\n"
              "                              as in pool_get=alloc(pool,size)\n"
              "    --heap-fns-file=<file>    read such descriptions from a file\n"
              "  output:\n"
              "    --massif-out-file=<file>  where the profile goes [massif.out.%p]\n"
              "    --profile-file=<file>     write all that the run knows, for leakwalk-report\n"
              "    --time-unit=i|ms|B        instructions, milliseconds or bytes moved [i]\n"
              "    --max-snapshots=<number>  the most snapshots in a profile [100]\n"
              "    --detailed-freq=<number>  give one snapshot in so many a tree [10]\n"
              "    --threshold=<percent>     merge the branches of a tree below this [1.0]\n"
              "    --peak-inaccuracy=<percent>  accepted, but the peak is always exact\n"
              "    --write-every=<seconds>   keep the files current while the program runs\n"
              "    --write-at=<size>         write numbered files after each such growth\n"
              "    --write-on=<signal>       write numbered files on this signal, and hide it\n");
}

void usage_print_debug(void)
{
    VG_(printf)(
        "    --debug-drop-calls=<pattern>  fail to record the calls made by these\n"
        "                              functions, to test --verify-stacks\n"
        "    --started-in=<folder>     where relative paths start; set for traced children\n");
}
