#include "inputs/earlier_links.h"

#include <string.h>

#include "format/cubin.h"
#include "nvlink/user_options.h"

/* Host linkers drop these. The first has strings that each begin with a tag, the second fatbins. */
static const char options_section[] = ".rdclink.options", inputs_section[] = ".rdclink.inputs";

enum tag {
  TAG_ARCH = 'a',
  TAG_NVLINK = 'n',
  TAG_FATBINARY = 'f',
  TAG_LTO_FLAG = 'l',
  TAG_LTO = 'L',
  TAG_PLAIN_CODE = 'P',
  TAG_DEBUG = 'G',
  TAG_NO_DEVRT = 'D',
};

static void add_word(struct buffer *words, enum tag tag, const char *word) {
  buffer_format(words, "%c%s", tag, word);
  buffer_add(words, NULL, 1);
}

/* The host link may run in another folder. */
static void add_words(struct buffer *words, enum tag tag, string_list list) {
  EACH (word, user_options_anchor(words->arena, list)) add_word(words, tag, *word);
}

void earlier_link_record(struct object *object, const struct device_options *options,
                         arch_list archs, const struct inputs *inputs) {
  struct buffer words = {.arena = object->arena};
  if (nvcc_archs_given(options))
    EACH (arch, archs) add_word(&words, TAG_ARCH, arch_text(object->arena, CODE_SASS, *arch));
  add_words(&words, TAG_NVLINK, options->nvlink_flags);
  add_words(&words, TAG_FATBINARY, options->fatbinary_flags);
  add_words(&words, TAG_LTO_FLAG, options->lto_flags);
  if (options->lto) add_word(&words, TAG_LTO, "");
  if (options->debug) add_word(&words, TAG_DEBUG, "");
  if (inputs->has_plain_code) add_word(&words, TAG_PLAIN_CODE, "");
  if (options->no_devrt) add_word(&words, TAG_NO_DEVRT, "");
  object_append(object, object_add_section(object, options_section, SHT_PROGBITS, SHF_EXCLUDE, 1),
                buffer_bytes(&words));
  const uint32_t code = object_add_section(object, inputs_section, SHT_PROGBITS, SHF_EXCLUDE, 8);
  EACH (module, inputs->modules)
    if ((*module)->device_only) object_append(object, code, (*module)->fatbin.bytes);
}

bool earlier_link_is_ours(const struct elf_file *object) {
  return elf_file_section(object, TABLE_NOTE_SECTION) || elf_file_section(object, options_section);
}

static void add_arch(struct arena *arena, struct device_options *options, const char *name) {
  PUSH(arena, options->gencodes, text_format(arena, "arch=%s,code=%s", name, name));
}

static struct device_options recorded_options(struct arena *arena, struct bytes words,
                                              bool *had_plain_code) {
  struct device_options options = {0};
  const char *word;
  for (size_t at = 0; (word = bytes_string(words, at)); at += strlen(word) + 1) {
    switch (*word) {
    case TAG_ARCH: add_arch(arena, &options, word + 1); break;
    case TAG_NVLINK: PUSH(arena, options.nvlink_flags, word + 1); break;
    case TAG_FATBINARY: PUSH(arena, options.fatbinary_flags, word + 1); break;
    case TAG_LTO_FLAG: PUSH(arena, options.lto_flags, word + 1); break;
    case TAG_LTO: options.lto = true; break;
    case TAG_PLAIN_CODE: *had_plain_code = true; break;
    case TAG_DEBUG: options.debug = true; break;
    case TAG_NO_DEVRT: options.no_devrt = true; break;
    default: break;
    }
  }
  return options;
}

static const struct fatbin *image_of(struct arena *arena, const struct earlier_link *link) {
  fatbin_list fatbins = {0};
  if (earlier_link_is_ours(&link->elf) || fatbin_read_linked(arena, &link->elf, &fatbins))
    return NULL;
  return fatbins.count == 1 && fatbins.items[0].entries.count ? fatbins.items : NULL;
}

/* Of a link by nvcc, the image shows the architectures. Since CUDA 13 it has nvlink's command. */
static struct device_options shown_options(struct arena *arena, const struct fatbin *image) {
  struct device_options options = {0};
  EACH (entry, image->entries) add_arch(arena, &options, arch_text(arena, CODE_SASS, entry->arch));
  const string_list words = entry_tool_words(arena, image->entries.items);
  /* Where all is LTO IR, ptxas writes the image. */
  options.lto = list_has(words, "ptxas");
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    options.lto |= text_among(word, "-lto -dlto");
    if (text_equal(word, "-ignore-host-info")) PUSH(arena, options.nvlink_flags, word);
    if (text_equal(word, "-maxrregcount") && i + 1 < words.count && !options.lto_flags.count)
      PUSH(arena, options.lto_flags, text_format(arena, "%s=%s", word, words.items[i + 1]));
  }
  return options;
}

/* A link that was left to the host link covers nothing, and stands for all. */
static bool covers_all(struct arena *arena, const struct earlier_link *link, module_list modules) {
  struct map covered = {0};
  EACH (id, link->covered) map_add(arena, &covered, *id, *id);
  EACH (module, modules)
    if (link->covered.count && !(*module)->device_only && !map_get(&covered, (*module)->id))
      return false;
  return true;
}

/* The earlier link made the image that the build would have used, so its word counts. */
static void take_options(const struct device_options *earlier, struct device_options *options) {
  if (earlier->gencodes.count) {
    options->arch = NULL;
    options->codes.count = 0;
    options->gencodes = earlier->gencodes;
  }
  if (earlier->nvlink_flags.count) options->nvlink_flags = earlier->nvlink_flags;
  if (earlier->fatbinary_flags.count) options->fatbinary_flags = earlier->fatbinary_flags;
  if (earlier->lto_flags.count) options->lto_flags = earlier->lto_flags;
  options->lto |= earlier->lto;
  options->debug |= earlier->debug;
  options->no_devrt |= earlier->no_devrt;
}

static void add_recorded_modules(struct context *context, const struct earlier_link *link,
                                 struct inputs *inputs) {
  const struct elf_section *section = elf_file_section(&link->elf, inputs_section);
  fatbin_list fatbins = {0};
  problem failure = section ? fatbin_read_all(context->arena, section->contents, &fatbins) : NULL;
  if (failure) diag_error(context, "%s: %s", link->name, failure);
  EACH (fatbin, fatbins)
    PUSH(context->arena, inputs->modules, module_of_fatbin(context->arena, *fatbin, link->name));
}

void earlier_links_apply(struct context *context, struct inputs *inputs,
                         struct device_options *options) {
  struct arena *arena = context->arena;
  EACH (link, inputs->earlier_links) {
    const bool is_whole = covers_all(arena, link, inputs->modules);
    if (!is_whole && !link->is_taken) continue;
    const struct elf_section *record = elf_file_section(&link->elf, options_section);
    const struct fatbin *image = image_of(arena, link);
    struct device_options earlier = {0};
    bool had_plain_code = false;
    if (record) earlier = recorded_options(arena, record->contents, &had_plain_code);
    if (record && is_whole) inputs->has_plain_code = had_plain_code || inputs->is_lent;
    if (image) earlier = shown_options(arena, image);
    /* Its architectures say nothing about the modules that it left to others. */
    if (!is_whole) earlier.gencodes.count = 0;
    take_options(&earlier, options);
    add_recorded_modules(context, link, inputs);
  }
}

const struct fatbin *earlier_link_image(struct arena *arena, const struct inputs *inputs,
                                        module_list modules) {
  /* It may have dropped or folded what only a plugin uses. */
  if (inputs->is_lent) return NULL;
  EACH (link, inputs->earlier_links) {
    const struct fatbin *image = covers_all(arena, link, modules) ? image_of(arena, link) : NULL;
    if (image) return image;
  }
  return NULL;
}
