desc: (none)
cmd: program
time_unit: B
#-----------
snapshot=0
#-----------
time=0
mem_heap_B=0
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=empty
#-----------
snapshot=1
#-----------
time=3002376
mem_heap_B=3000000
mem_heap_extra_B=2376
mem_stacks_B=0
heap_tree=empty
#-----------
snapshot=2
#-----------
time=3002432
mem_heap_B=3000040
mem_heap_extra_B=2392
mem_stacks_B=0
heap_tree=peak
n2: 3000040 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n1: 3000000 0x100010: lose (a.c:1)
  n0: 3000000 0x100020: main (a.c:8)
 n0: 40 in 1 place, below massif's threshold (1.00%)
