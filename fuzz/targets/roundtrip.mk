$(eval $(call LOADER_TARGET,roundtrip,2048,structured))
roundtrip_UNTRACED := $(wildcard fuzz/targets/roundtrip/*.c)
