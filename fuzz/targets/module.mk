module_SOURCES := fuzz/support/counted_heap.c
module_SEEDS = python3 fuzz/targets/module/module_seeds.py $@
module_SEED_NEEDS := fuzz/targets/module/module_seeds.py
