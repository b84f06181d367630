module_SOURCES := fuzz/support/counted_heap.c fuzz/support/scratch.c oracle/support/disk.c oracle/support/pool.c
module_SEEDS = python3 fuzz/targets/module/module_seeds.py $@
module_SEED_NEEDS := fuzz/targets/module/module_seeds.py
