npy_SOURCES := $(SUPPORT_SOURCES)
npy_LDFLAGS := $(JANSSON)
npy_SEEDS = python3 fuzz/targets/npy/npy_seeds.py $@
npy_SEED_NEEDS := fuzz/targets/npy/npy_seeds.py
npy_OPTIONS := max_len=1024
