#include "native/options/options.h"

void options_print_help(Output *out)
{
    print(out, "%s",
          "usage: leakwalk --native [OPTION...] PROGRAM [ARGUMENT...]\n"
          "       leakwalk --native [OPTION...] --pid=PID\n"
          "\n"
          "Records the heap at native speed, with no Valgrind. Stacks are inferred.\n"
          "\n"
          "  only with --native:\n"
          "    --pid=<number>            attach to this process, and record until Ctrl-C\n"
          "    --sample=<size>           record one block in about so many bytes\n"
          "    --source-lines=no|yes     have leakwalk-report, if it is installed, give\n"
          "                              files, lines and C++ names [yes]\n"
          "  as without it, where --help explains them:\n"
          "    --massif-out-file --profile-file --log-file --quiet --trace-children\n"
          "    --write-every --write-at --write-on\n"
          "    --time-unit (ms or B) --max-snapshots --detailed-freq --threshold --heap-admin\n"
          "    --depth --max-contexts --skip-frames --alloc-fn --alloc-obj --ignore-fn\n"
          "    --alloc-fns-file --blame --skip-wrappers --shorten-templates\n"
          "    --leak-check --show-leak-kinds --show-reachable --show-possibly-lost\n"
          "    --errors-for-leak-kinds --error-exitcode --suppressions --num-callers\n"
          "    --leak-resolution --leak-check-heuristics --pointer-mask --why\n");
}
