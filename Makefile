# A front for Meson. For another configuration: make BUILD=build-asan OPTIONS=-Db_sanitize=address
BUILD ?= build

PREFIX ?= /usr/local
# Of the shells, only bash expands the tilde in PREFIX=~/.local.
override PREFIX := $(PREFIX:~/%=$(HOME)/%)
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/perch
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
FOLDERS = "$(DESTDIR)" "$(PREFIX)" bindir="$(BINDIR)" mandir="$(MANDIR)" docdir="$(DOCDIR)" \
	bashdir="$(BASHDIR)" zshdir="$(ZSHDIR)"

.PHONY: all test demo bench scale install uninstall deb packages clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

test:
	@scripts/install-packages --tests
	$(MAKE) --no-print-directory $(BUILD)/build.ninja
	ninja -C $(BUILD) test-programs
	@scripts/run-tests $(BUILD) '$(ONLY)' $(AREA)

demo: packages
	$(MAKE) --no-print-directory $(BUILD)/build.ninja
	ninja -C $(BUILD) demo-programs
	@demo/run $(BUILD)

bench: all
	@scripts/install-packages libc6-dbg nodejs python3-dbg time
	@bench/run $(BUILD)/perch $(or $(PERF),perf) $(ONLY)

scale: all
	@scripts/install-packages libc6-dbg python3-dbg time
	ninja -C $(BUILD) bench/many-rows bench/threads
	@bench/scale $(BUILD)/perch $(ONLY)

install: all
	@scripts/install install $(BUILD) $(FOLDERS)

uninstall: all
	@scripts/install uninstall $(BUILD) $(FOLDERS)
	@[ ! -d "$(DESTDIR)$(DOCDIR)" ] || find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete

deb:
	@scripts/install-packages build-essential debhelper
	scripts/build-deb $(BUILD)/deb

packages:
	@scripts/install-packages

clean:
	rm -rf $(BUILD)

$(BUILD)/build.ninja:
	meson setup $(BUILD) $(OPTIONS)
