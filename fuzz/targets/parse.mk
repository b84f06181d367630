$(eval $(call LOADER_TARGET,parse))
