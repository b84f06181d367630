# The Makefile's rules for installing and packing, which design/installation.md describes.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define WRP_VERSION "\(.*\)"/\1/p' engine/include/wrp.h)
PACKED := Makefile README.md engine oracle conformance fuzz corpus reports ci design \
    .ci .clang-format .clang-tidy .github .gitignore .mypy.ini .ruff.toml

.PHONY: install uninstall dist run-install-tests

# In the environment, a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: ## set up, build, and install into PREFIX (/usr/local), below DESTDIR
	@ci/setup build
	@$(SUBMAKE) all
	@ci/install add $(OUT) $(VERSION) '$(CUDA_ROOT)'
	@echo "wrp $(VERSION), $(if $(CUDA_ROOT),with,without) CUDA, is in $$DESTDIR$$PREFIX"

uninstall: ## remove what `make install` put into the same PREFIX and DESTDIR
	@ci/install remove $(OUT) $(VERSION)

dist: ## pack the sources as build/wrp-VERSION.tar.gz
	@mkdir -p build
	@tar --sort=name --owner=0 --group=0 --numeric-owner $(if $(SOURCE_DATE_EPOCH),--mtime=@$(SOURCE_DATE_EPOCH)) \
	    --exclude=__pycache__ --exclude='.*_cache' --exclude=wrp-failures --transform='s,^,wrp-$(VERSION)/,S' \
	    --use-compress-program='gzip -n' -cf build/wrp-$(VERSION).tar.gz $(PACKED)
	@echo build/wrp-$(VERSION).tar.gz

all: $(OUT)/wrp.1

$(OUT)/wrp.1: oracle/cli/wrp.1.in ci/make-man-page $(OUT)/bin/wrp
	@ci/make-man-page $(OUT)/bin/wrp $< >$@

run-install-tests: all
	@$(PYTEST) conformance/install
