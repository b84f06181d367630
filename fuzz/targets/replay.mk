$(eval $(call LOADER_TARGET,replay,2048,structured))
replay_UNTRACED := $(wildcard fuzz/targets/replay/*.c)
