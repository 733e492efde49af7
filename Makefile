# A short front for Meson. `make help` lists the targets.
BUILD ?= build
MESON_FLAGS ?=
SECONDS ?= 60
PREFIX ?= /usr/local
LIBDIR ?= lib

.PHONY: all demo install uninstall deb test bench lint fuzz races clean help
.NOTPARALLEL:

all: $(BUILD)/set-up ## builds build/tracemill and the library
	@ninja -C $(BUILD) product

$(BUILD)/set-up: scripts/setup
	@scripts/setup build
	@[ -e $(BUILD)/build.ninja ] || meson setup $(BUILD) $(MESON_FLAGS)
	@touch $@

demo: all ## prints the overview of a real kernel trace
	$(BUILD)/tracemill report examples/small.tar.xz

install: all ## installs under PREFIX, which is /usr/local unless you set it
uninstall: all ## removes that again
install uninstall:
	@python3 -B packaging/install.py $@ $(BUILD) \
		--prefix="$(PREFIX)" --libdir="$(LIBDIR)" --destdir="$(DESTDIR)"

deb: all ## builds Debian packages in build/deb
	@scripts/setup deb
	@python3 -B packaging/deb.py $(BUILD)

test: $(BUILD)/set-up ## runs the tests
	@scripts/setup test
	@meson configure $(BUILD) -Dtests=enabled
	@ninja -C $(BUILD)
	@meson test -C $(BUILD) --no-rebuild --print-errorlogs; status=$$?; \
		python3 scripts/count_tests.py $(BUILD)/meson-logs/testlog.json; exit $$status

bench: all ## measures speed and memory beside other tools
	@scripts/setup bench
	python3 bench/run.py --program $(BUILD)/tracemill $(ONLY)

lint: $(BUILD)/set-up ## runs the formatters, the linters and the layering check
	@scripts/setup test lint
	@meson configure $(BUILD) -Dtests=enabled
	@ninja -C $(BUILD) build.ninja
	scripts/lint $(BUILD)

fuzz: ## runs each fuzz target, or those in ONLY, for SECONDS
	@scripts/setup build test fuzz
	scripts/fuzz $(BUILD)-fuzz $(SECONDS) $(ONLY)

races: ## runs the threaded paths under ThreadSanitizer
	@scripts/setup build test fuzz
	@[ -e $(BUILD)-races/build.ninja ] || CC=clang meson setup $(BUILD)-races \
		-Dtests=enabled -Doptimization=1 -Db_sanitize=thread -Db_lundef=false
	@ninja -C $(BUILD)-races tracemill tests/api/test_api tests/faults/client
	$(BUILD)-races/tests/api/test_api
	cd tests/cli && TRACEMILL=$(abspath $(BUILD)-races/tracemill) python3 -B -m unittest races

clean: ## removes all that was built
	rm -rf $(BUILD) $(BUILD)-*

help:
	@sed -n 's/^\([a-z]*\):.*## /make \1\t/p' Makefile | expand -t 16
