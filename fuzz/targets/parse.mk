$(eval $(call LOADER_TARGET,parse,1024,raw))
