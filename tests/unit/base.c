#include "support.h"

#include "base/hash.h"
#include "base/slots.h"

TEST(printable_text_keeps_accents_and_escapes_the_rest) {
  assert_string_equal(text_printable(arena, "é\n\033\xff\xc2\x9b"), "é\\x0a\\x1b\\xff\\xc2\\x9b");
}

TEST(distance_counts_edits_up_to_a_limit) {
  assert_int_equal(text_distance(arena, "scale", "scael", 3), 2);
  assert_int_equal(text_distance(arena, "scale", "something else", 2), 3);
}

TEST(slices_never_overflow) {
  struct bytes part;
  assert_false(bytes_slice(bytes_of_text("abc"), 2, UINT64_MAX, &part));
  assert_true(bytes_slice(bytes_of_text("abc"), 3, 0, &part));
}

TEST(relative_paths_climb_as_far_as_needed) {
  assert_string_equal(path_relative(arena, "/a/b/c", "/a/bb/x"), "../../bb/x");
  assert_string_equal(path_relative(arena, "/a", "/a/x"), "x");
}

/* Users' binaries hold these hashes. The value is XXH3's published one for no input. */
TEST(the_hash_is_xxh3) {
  assert_string_equal(hash_text(arena, hash_bytes(bytes_of_text(""))),
                      "99aa06d3014798d86001c324468d497f");
}

TEST(jobs_stay_within_memory_except_the_first) {
  struct slots slots = {.limit = 4, .memory_left = 100, .read_end = -1, .write_end = -1};
  assert_true(slots_take(&slots, 150));
  assert_false(slots_take(&slots, 1));
  slots_give_back(&slots, 150);
  assert_true(slots_take(&slots, 60));
  assert_false(slots_take(&slots, 60));
  assert_true(slots_take(&slots, 40));
}

RUN(CASE(printable_text_keeps_accents_and_escapes_the_rest),
    CASE(distance_counts_edits_up_to_a_limit), CASE(slices_never_overflow),
    CASE(relative_paths_climb_as_far_as_needed), CASE(the_hash_is_xxh3),
    CASE(jobs_stay_within_memory_except_the_first))
