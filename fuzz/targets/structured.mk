$(eval $(call LOADER_TARGET,structured,4096,structured))
