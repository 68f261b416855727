VERSION := 2.0.0
PREFIX ?= /usr/local
BUILD := build
PROGRAM := rdclink
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
  -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
# For the registration code, which goes into users' binaries. As a whole program, each of its two
# forms keeps only the functions that it calls.
RUNTIME_FLAGS := -std=c11 -D_GNU_SOURCE -Os -fPIC -fvisibility=hidden -fno-stack-protector \
  -fno-omit-frame-pointer -fwhole-program -Wno-ignored-optimization-argument
# One object without these marks would take them from the whole binary.
PROTECTION_x86_64 := -fcf-protection=full
PROTECTION_aarch64 := -mbranch-protection=standard
PROTECTION := $(PROTECTION_$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -DRDCLINK_VERSION='"$(VERSION)"' \
  -DRUNTIME_FLAGS='"$(RUNTIME_FLAGS)"' -DPROTECTION_X86_64='"$(PROTECTION_x86_64)"' \
  -DPROTECTION_AARCH64='"$(PROTECTION_aarch64)"'
LIBRARIES := archive elf z zstd lz4 xxhash jansson stdc++
# A static libarchive reads zip files with the help of three more.
STATIC_LIBRARIES := $(LIBRARIES) lzma bz2 nettle
ARCHIVES := $(STATIC_LIBRARIES:%=-l:lib%.a)
# Static where the system has them all, since the program starts before every compile and link.
LACKING := $(filter-out /%,$(foreach name,$(STATIC_LIBRARIES),$(shell $(CC) -print-file-name=lib$(name).a)))
LDLIBS ?= $(if $(LACKING),$(LIBRARIES:%=-l%),$(ARCHIVES))
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

RUNTIME_PARTS := $(sort $(wildcard src/plan/*.c src/patch/*.c src/runtime/core/*.c)) \
  $(addprefix src/runtime/late/,driver.c holds.c launch.c stand_in.c uses.c)
# rdclink doctor carries these as text, and compiles them on the user's machine.
PROOF_SOURCES := $(wildcard src/doctor/programs/*)
SOURCES := $(filter-out src/runtime/% src/cli/main.c $(PROOF_SOURCES),$(sort $(wildcard src/*/*.c src/*/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
PACKAGE := $(patsubst cmake/%,$(BUILD)/share/cmake/RdcLink/%,$(wildcard cmake/RdcLink*.cmake))
COMPILERS := rdclink-cc rdclink-c++ rdclink-nvcc

.PHONY: all deps demo install dist deb wheel sources clean
.DELETE_ON_ERROR:

all: $(BUILD)/rdclink $(addprefix $(BUILD)/,$(COMPILERS)) $(PACKAGE)

$(addprefix $(BUILD)/,$(COMPILERS)): | $(BUILD)/rdclink
	ln -sf rdclink $@

$(BUILD)/rdclink: $(BUILD)/src/cli/main.o $(BUILD)/librdclink.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# What the packages hold. It needs no library, so it starts on a glibc of any age. The linker's list
# of its inputs tells whose licences must go with it.
$(BUILD)/rdclink-static: $(BUILD)/src/cli/main.o $(BUILD)/librdclink.a
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s -Wl,--gc-sections,--trace -o $@ $^ $(ARCHIVES) >$@.inputs

$(BUILD)/librdclink.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -Wa,-I$(BUILD) -c $< -o $@

$(BUILD)/src/link/runtime_object.o: $(BUILD)/sharing.o $(BUILD)/alone.o
$(BUILD)/src/doctor/sources.o: $(PROOF_SOURCES)

# One file for each form, so that a cross compiler can build it from the copy inside rdclink.
$(BUILD)/sharing.c $(BUILD)/alone.c: $(BUILD)/%.c: $(RUNTIME_PARTS) src/runtime/%.c \
  $(wildcard include/abi/*.h include/base/each.h include/plan/*.h include/patch/*.h include/runtime/*/*.h)
	@mkdir -p $(@D)
	awk -f src/packaging/one_file.awk $(filter %.c,$^) >$@

$(BUILD)/sharing.c: $(sort $(wildcard src/runtime/late/*.c))

$(BUILD)/sharing.o $(BUILD)/alone.o: %.o: %.c Makefile
	$(CC) $(RUNTIME_FLAGS) $(PROTECTION) $(WARNINGS) $(filter -Werror,$(CFLAGS)) -c $< -o $@

$(BUILD)/share/cmake/RdcLink/%: cmake/% Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

# So that `make -j deps demo` installs before it compiles.
$(OBJECTS) $(BUILD)/src/cli/main.o $(BUILD)/sharing.c $(BUILD)/alone.c: | $(filter deps,$(MAKECMDGOALS))

deps:
	@tests/tools/deps.sh

demo: all
	@docs/examples/demo.sh $(BUILD)

install: all
	install -D -m 755 $(BUILD)/$(PROGRAM) "$(DESTDIR)$(PREFIX)/bin/rdclink"
	cp -P $(addprefix $(BUILD)/,$(COMPILERS)) "$(DESTDIR)$(PREFIX)/bin"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/cmake/RdcLink" $(PACKAGE)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man1" docs/rdclink.1
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/rdclink" LICENSE README.md
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/rdclink/docs" docs/*.md
	cp -r docs/examples "$(DESTDIR)$(PREFIX)/share/doc/rdclink/docs"

dist deb wheel sources: all $(BUILD)/rdclink-static
LIBRARY_TERMS := src/packaging/library_terms.sh
stage = rm -rf $(BUILD)/$@ && $(MAKE) install PROGRAM=rdclink-static DESTDIR=$(BUILD)/$@ PREFIX=$1 && \
  $(LIBRARY_TERMS) licences $(BUILD)/rdclink-static.inputs $(BUILD)/$@$1/share/doc/rdclink/licences

dist:
	+$(call stage,/rdclink-$(VERSION))
	tar -czf $(BUILD)/rdclink-$(VERSION)-linux-$(shell uname -m).tar.gz --owner=0 --group=0 \
	  -C $(BUILD)/dist rdclink-$(VERSION)

deb:
	+$(call stage,/usr)
	gzip -9n $(BUILD)/deb/usr/share/man/man1/rdclink.1
	install -d -m 755 $(BUILD)/deb/DEBIAN
	printf '%s\n' 'Package: rdclink' 'Version: $(VERSION)' 'Section: devel' 'Priority: optional' \
	  "Architecture: $$(dpkg --print-architecture)" 'Maintainer: The rdclink authors' \
	  'Description: links CUDA relocatable device code across shared libraries' \
	  >$(BUILD)/deb/DEBIAN/control
	dpkg-deb -Zxz --root-owner-group --build $(BUILD)/deb $(BUILD)

wheel:
	+$(call stage,)
	python3 src/packaging/pack_wheel.py $(VERSION) $(BUILD)/wheel $(BUILD)

sources:
	$(LIBRARY_TERMS) sources $(BUILD)/rdclink-static.inputs $(BUILD)/rdclink-$(VERSION)-library-sources

clean:
	rm -rf $(BUILD)

# test, lint, fuzz and bench. A copy for FetchContent has no tests.
-include tests/tests.mk
-include $(OBJECTS:.o=.d) $(BUILD)/src/cli/main.d
