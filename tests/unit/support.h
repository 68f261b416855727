/* Each test gets an arena, which is freed after it. */
#ifndef RDCLINK_TESTS_SUPPORT_H
#define RDCLINK_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/path.h"

static struct arena arena[1];

static int free_arena(void **state) {
  (void)state;
  arena_free(arena);
  return 0;
}

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, free_arena)
#define RUN(...)                                      \
  int main(void) {                                    \
    const struct CMUnitTest tests[] = {__VA_ARGS__};  \
    return cmocka_run_group_tests(tests, NULL, NULL); \
  }

static inline string_list words_of(const char *text) { return text_split(arena, text, ' '); }

static inline struct bytes joined(bytes_list pieces) {
  struct buffer whole = {.arena = arena};
  EACH (piece, pieces) buffer_add(&whole, piece->data, piece->size);
  return buffer_bytes(&whole);
}

static inline const char *sample_path(const char *name) {
  return text_format(arena, "%s/samples/%s", TESTS_FOLDER, name);
}

static inline struct bytes sample(const char *name) {
  struct bytes contents;
  assert_null(file_map(arena, sample_path(name), &contents));
  return contents;
}

#define assert_list(list, expected) assert_string_equal(text_join(arena, list, "|"), expected)
#define assert_says(text, part) assert_non_null(strstr((text) ? (text) : "", part))

#endif
