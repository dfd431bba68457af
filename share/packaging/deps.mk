# What Cork needs from Debian or Ubuntu: to build, and to test.

BUILD_PACKAGES := gcc libc6-dev pkg-config libzstd-dev zlib1g-dev libmsgpack-dev libcsv-dev libdw-dev libelf-dev \
	libiberty-dev libjansson-dev libmicrohttpd-dev gnuplot-nox fonts-dejavu-core ruby ruby-dev
TEST_PACKAGES := check g++ clang rustc zstd binutils python3 python3-msgpack tmux lld libclang-rt-dev libc6-i386 \
	libjemalloc2 libtcmalloc-minimal4 procps time curl chromium coz-profiler golang-go python3-jsonschema puma \
	ruby-rack cmake dpkg-dev git zsh bash-completion mandoc $(if $(shell command -v npm),,npm)
PORTABILITY_PACKAGES := musl-tools gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
LINT_PACKAGES := clang-format clang-tidy shellcheck flake8 mypy rubocop rust-clippy libsqlite3-dev libomp-dev
PACKAGES := $(BUILD_PACKAGES) $(TEST_PACKAGES) $(PORTABILITY_PACKAGES) $(LINT_PACKAGES)

# The Firefox Profiler's own importer, which the tests load its files with.
NPM_PREFIX := build/npm
PROFILER_CLI := @firefox-devtools/profiler-cli@0.10.0
# Newer Rubies and msgpack-c, for the tests, come from conda-forge where micromamba is installed.
RUBIES := build/rubies
MSGPACK_6 := build/msgpack-6
SUDO = $(shell [ "$$(id -u)" = 0 ] || echo sudo)

define install_packages
	@command -v apt-get >/dev/null || { echo "This needs apt-get. Install your system's equivalents of: $(1)" >&2; exit 1; }
	@missing=$$(for package in $(1); do \
		dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
	[ -z "$$missing" ] || { $(SUDO) apt-get update && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }
endef

from_conda_forge = [ -d $(1)/conda-meta ] || ! command -v micromamba >/dev/null || \
	timeout 60 micromamba create -q -y -p "$$PWD/$(1)" -c conda-forge --override-channels $(2) || \
	{ rm -rf $(1); echo "$(2) could not be installed, and will not be tested" >&2; }

.PHONY: deps build-deps

build-deps:
	$(call install_packages,$(BUILD_PACKAGES))

deps:
	$(call install_packages,$(PACKAGES))
	@[ -x $(NPM_PREFIX)/node_modules/.bin/profiler-cli ] || \
		npm install --prefix $(NPM_PREFIX) --ignore-scripts --no-audit --no-fund --loglevel error $(PROFILER_CLI)
	@for version in 3.3 3.4 4.0; do $(call from_conda_forge,$(RUBIES)/$$version,ruby=$$version); done
	@$(call from_conda_forge,$(MSGPACK_6),libmsgpack-c=6)
