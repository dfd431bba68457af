# Cork. Everything that is built goes under build/, laid out as it is installed.
#
#   make deps       install the distribution's packages
#   make            build cork-record, its agent and cork-analyze
#   make demo       profile an example, leaving a report and charts in build/demo
#   make test       run the tests
#   make sanitize   run the analyzer's tests under ASan and UBSan
#   make soak       run real software, and 1,000 mixed runs, under cork-record
#   make fuzz       fuzz the analyzer for 20 minutes, or FUZZ_SECONDS
#   make accuracy   hold predictions against real speedups, on a quiet machine
#   make bench      measure what recording and replaying cost, likewise
#   make lint       check formatting, and run the linters with warnings as errors
#   make gem        package Ruby support for other Rubies, in build/gem
#   make install    copy to $(DESTDIR)$(PREFIX)

PREFIX ?= /usr/local
BUILD ?= build
RUBY ?= ruby
CFLAGS ?= -O2 -g -flto=auto

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef
COMMON_FLAGS := -std=gnu11 -I. $(WARNINGS)
POSIX_FLAGS := -D_POSIX_C_SOURCE=200809L
LINUX_FLAGS := -D_GNU_SOURCE
# Wrappers find their callers through their own frames, so no call may replace one. Fortified and large-file
# headers would rename the functions that they define.
AGENT_FLAGS := $(LINUX_FLAGS) -DCORK_DISABLE -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fdata-sections -fno-optimize-sibling-calls -fasynchronous-unwind-tables -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS \
	-fno-sanitize=all -fno-lto

# Asked for only when a recipe runs, so that `make deps demo` works on a machine that has none of them yet.
MSGPACK = $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
LIBRARY_FLAGS = $(shell pkg-config --cflags zlib libzstd jansson libmicrohttpd $(MSGPACK))
TRACE_LIBS = $(shell pkg-config --libs zlib libzstd $(MSGPACK)) -lm
ANALYZE_LIBS = $(TRACE_LIBS) -pthread -lcsv $(shell pkg-config --libs jansson libmicrohttpd)
RECORD_LIBS = $(TRACE_LIBS) -ldw -lelf -liberty

sources = $(wildcard $(addsuffix /*.c,$(1)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
SHARED_SOURCES := $(call sources,formats/base formats/trace analyze/estimate)
ANALYZE_SOURCES := $(call sources,formats analyze analyze/render analyze/render/firefox analyze/render/html)
RECORD_SOURCES := $(call sources,record record/code) record/agent/binary.c
AGENT_SOURCES := $(call sources,record/agent)
HEAP_SOURCES := $(call sources,record/agent/heap)
READER_SOURCES := $(call sources,formats/library) $(addprefix formats/base/,basics.c budget.c intern.c vec.c) \
	$(filter-out %/writer.c,$(call sources,formats/trace))

RECORD := $(BUILD)/bin/cork-record
ANALYZE := $(BUILD)/bin/cork-analyze
AGENT := $(BUILD)/lib/cork/libcork-agent.so
HEAP_AGENT := $(BUILD)/lib/cork/heap/libcork-agent.so
READER := $(BUILD)/lib/libcork-trace.so.1
HEADERS := $(BUILD)/include/cork.h $(BUILD)/include/cork_trace.h $(BUILD)/include/cork_runtime.h

.PHONY: all ruby gem deps demo install clean
.DELETE_ON_ERROR:
all: $(RECORD) $(ANALYZE) $(AGENT) $(HEAP_AGENT) $(READER) $(HEADERS) ruby

# With `deps` among the goals, nothing else starts until it is done, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

PART_FLAGS = $(POSIX_FLAGS) $(LIBRARY_FLAGS)
$(BUILD)/obj/record/%.o: PART_FLAGS = $(LINUX_FLAGS)
$(BUILD)/obj/record/agent/%.o: PART_FLAGS = $(AGENT_FLAGS)
$(BUILD)/obj/record/agent/heap/wrap_%.o: PART_FLAGS = $(AGENT_FLAGS) -foptimize-sibling-calls -fno-builtin
$(BUILD)/obj/pic/%.o: PART_FLAGS = $(POSIX_FLAGS) $(LIBRARY_FLAGS) -fPIC -fvisibility=hidden

define compile
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(CPPFLAGS) $(CFLAGS) $(PART_FLAGS) -MMD -MP -c $< -o $@
endef

$(BUILD)/obj/%.o: %.c Makefile | $(AFTER_DEPS)
	$(compile)

$(BUILD)/obj/pic/%.o: %.c Makefile | $(AFTER_DEPS)
	$(compile)

$(READER): $(call objects,$(addprefix pic/,$(READER_SOURCES)))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) $^ $(TRACE_LIBS) -o $@

$(RECORD): $(call objects,$(RECORD_SOURCES) $(SHARED_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(RECORD_LIBS) -o $@

$(ANALYZE): $(call objects,$(ANALYZE_SOURCES) $(SHARED_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(ANALYZE_LIBS) -o $@

# Bound at load time, since binding a symbol is not safe in a signal handler. Every process maps it, so it has few
# segments, and its small variables lie together, apart from its tables.
$(HEAP_AGENT): $(call objects,$(HEAP_SOURCES))
$(AGENT) $(HEAP_AGENT): $(call objects,$(AGENT_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all -shared -Wl,-z,now,-z,defs,-z,noseparate-code,--sort-section=alignment $^ -pthread -ldl -o $@

$(BUILD)/include/%.h: share/include/%.h
	install -D -m 644 $< $@

RUBY_FITS = $(RUBY) -rrbconfig -e 'exit RUBY_VERSION.to_f >= 3.1 && File.exist?(RbConfig::CONFIG["rubyhdrdir"] + "/ruby.h")'
RUBY_MAKE = $(MAKE) --no-print-directory -f record/ruby/ruby.mk RUBY='$(RUBY)' BUILD='$(BUILD)' \
	FLAGS='$(COMMON_FLAGS) $(LINUX_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)'

ruby: | $(AFTER_DEPS)
	+@if $(RUBY_FITS) 2>/dev/null; then $(RUBY_MAKE); fi

gem:
	rm -rf $(BUILD)/gem && mkdir -p $(BUILD)/gem/ext
	cp -R share/ruby/lib share/ruby/sig share/ruby/cork.gemspec LICENSE $(BUILD)/gem
	cp record/ruby/*.[ch] record/ruby/extconf.rb share/include/cork_runtime.h $(BUILD)/gem/ext
	cd $(BUILD)/gem && $(RUBY) -S gem build --quiet cork.gemspec

BUILD_PACKAGES := gcc libc6-dev pkg-config libzstd-dev zlib1g-dev libmsgpack-dev libcsv-dev libdw-dev libelf-dev \
	libiberty-dev libjansson-dev libmicrohttpd-dev gnuplot-nox fonts-dejavu-core
TEST_PACKAGES := check g++ clang rustc zstd binutils python3 python3-msgpack tmux lld libclang-rt-dev libc6-i386 \
	libjemalloc2 libtcmalloc-minimal4 procps time curl chromium coz-profiler golang-go python3-jsonschema ruby ruby-dev puma ruby-rack \
	$(if $(shell command -v npm),,npm)
LINT_PACKAGES := clang-format clang-tidy shellcheck flake8 mypy rubocop
# The Firefox Profiler's own importer, which the tests load its files with.
NPM_PREFIX := build/npm
PROFILER_CLI := @firefox-devtools/profiler-cli@0.10.0
# Newer Rubies for the tests, from conda-forge where micromamba is installed.
RUBIES := build/rubies
SUDO = $(shell [ "$$(id -u)" = 0 ] || echo sudo)

deps:
	@command -v apt-get >/dev/null || { echo "make deps needs apt-get. Install your distribution's" \
		"equivalents of: $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)" >&2; exit 1; }
	@missing=$$(for package in $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES); do \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
	[ -z "$$missing" ] || { $(SUDO) apt-get update && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }
	@[ -x $(NPM_PREFIX)/node_modules/.bin/profiler-cli ] || \
		npm install --prefix $(NPM_PREFIX) --ignore-scripts --no-audit --no-fund --loglevel error $(PROFILER_CLI)
	@for version in 3.3 3.4 4.0; do [ -x $(RUBIES)/$$version/bin/ruby ] || ! command -v micromamba >/dev/null || \
		timeout 60 micromamba create -q -y -p "$$PWD/$(RUBIES)/$$version" -c conda-forge --override-channels ruby=$$version || \
		echo "Ruby $$version could not be installed, and will not be tested" >&2; done

DEMO := $(BUILD)/demo
demo: all
	@mkdir -p $(DEMO)
	$(CC) -O2 -g -pthread -I$(BUILD)/include share/examples/thumbnails.c -o $(DEMO)/thumbnails
	$(RECORD) -o $(DEMO)/trace.zst -- $(DEMO)/thumbnails 12
	$(ANALYZE) $(DEMO)/trace.zst --csv $(DEMO) --gnuplot $(DEMO) --html $(DEMO)/report.html \
		--firefox $(DEMO)/firefox.json.gz > $(DEMO)/report.txt
	@echo; cat $(DEMO)/report.txt; echo; echo "The report, tables and charts are in $(DEMO)/"

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(RECORD) $(ANALYZE)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/cork" $(AGENT)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/cork/heap" $(HEAP_AGENT)
	[ ! -d $(BUILD)/lib/cork/ruby ] || cp -R $(BUILD)/lib/cork/ruby "$(DESTDIR)$(PREFIX)/lib/cork"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(READER)
	ln -sf $(notdir $(READER)) "$(DESTDIR)$(PREFIX)/lib/libcork-trace.so"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/pkgconfig" share/pkgconfig/*.pc
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" $(HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/cork/examples" share/examples/*.c
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/cork" share/report.schema.json

clean:
	rm -rf $(BUILD)

-include tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
