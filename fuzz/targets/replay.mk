$(eval $(call LOADER_TARGET,replay,2048,structured))
