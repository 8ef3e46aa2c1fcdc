# A front for Meson. For another configuration: make BUILD=build-asan OPTIONS=-Db_sanitize=address
BUILD ?= build

.PHONY: all test demo packages clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

test:
	@scripts/install-packages --tests
	$(MAKE) --no-print-directory $(BUILD)/build.ninja
	ninja -C $(BUILD) test-programs
	$(BUILD)/tests/suite $(if $(ONLY),'$(ONLY)')

demo: packages
	$(MAKE) --no-print-directory $(BUILD)/build.ninja
	ninja -C $(BUILD) demo-programs
	@demo/run $(BUILD)

packages:
	@scripts/install-packages

clean:
	rm -rf $(BUILD)

$(BUILD)/build.ninja:
	meson setup $(BUILD) $(OPTIONS)
