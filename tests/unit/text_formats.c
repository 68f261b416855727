#include "support.h"

#include "format/depfile.h"
#include "format/linker_script.h"
#include "format/response_file.h"
#include "host/nvcc_line.h"

TEST(response_files_take_quotes_and_any_line_ending) {
  string_list words = {0};
  assert_null(response_split(arena, bytes_of_text("a 'b c'\r\n\"d\\\"e\" f\\ g \"\"\r"), &words));
  assert_list(words, "a|b c|d\"e|f g|");
  assert_says(response_split(arena, bytes_of_text("'open"), &words), "not closed");
}

TEST(written_response_files_read_back) {
  string_list words = {0}, read = {0};
  LIST_ADD(arena, words, "a b", "", "\"'\\", "new\nline", "@x");
  assert_null(response_split(arena, response_join(arena, words), &read));
  assert_list(read, text_join(arena, words, "|"));
}

TEST(linker_scripts_list_their_inputs) {
  struct linker_script read = {0};
  const char *script = "/* INPUT(no) */ OUTPUT_FORMAT(elf64) GROUP(a.so, \"b c.a\" AS_NEEDED(-lm))";
  assert_true(linker_script_read(arena, bytes_of_text(script), &read));
  assert_list(read.inputs, "a.so|b c.a|-lm");
  assert_true(
      linker_script_read(arena, bytes_of_text("SEARCH_DIR(\"=/a\"); SEARCH_DIR(b)"), &read));
  assert_list(read.folders, "=/a|b");
  assert_false(linker_script_read(arena, bytes_of_text("int main() {}"), &read));
}

TEST(depfiles_escape_what_make_reads) {
  string_list inputs = {0};
  LIST_ADD(arena, inputs, "a b$#", "a b$#");
  string_list left_out = {0};
  const struct bytes text = depfile_write(arena, "out", inputs, true, &left_out);
  assert_string_equal((const char *)text.data, "out: \\\n  a\\ b$$\\#\n\na\\ b$$\\#:\n");
}

static struct link_line line_of(const char *command) {
  struct link_line line;
  assert_null(link_line_read(arena, words_of(command), &line));
  return line;
}

static const char *inputs_of(const char *command) {
  const struct link_line line = line_of(command);
  string_list names = {0};
  EACH (input, line.inputs)
    PUSH(arena, names,
         text_format(arena, "%s%s%s%s", input->is_library_name ? "-l" : "", input->name,
                     input->static_only ? ":static" : "", input->whole_archive ? ":whole" : ""));
  return text_join(arena, names, " ");
}

TEST(values_of_options_are_not_inputs) {
  assert_string_equal(
      inputs_of(
          "gcc a.o -o out -T x.ld -Wl,-soname,s.so,-Map,m.a -Xlinker -rpath -Xlinker r -u f -l m"),
      "a.o -lm");
  assert_string_equal(inputs_of("gcc -Wl,-rpath /folder -Wl,b.a"), "b.a");
}

TEST(modes_follow_the_line) {
  assert_string_equal(
      inputs_of("gcc -Wl,--push-state,-Bstatic,--whole-archive -la -Wl,--pop-state -lb"),
      "-la:static:whole -lb");
  assert_string_equal(inputs_of("gcc -la -static"), "-la:static");
}

TEST(the_line_says_what_is_made) {
  const struct link_line line =
      line_of("env A=b gcc -shared -Wl,-z,defs,-h,libx.so.1 -Wl,-rpath,a::b -olibx.so x.o");
  assert_int_equal(line.driver_end, 3);
  assert_true(line.shared && line.no_undefined && !line.not_a_link);
  assert_string_equal(line.soname, "libx.so.1");
  assert_string_equal(line.output, "libx.so");
  assert_list(line.rpaths, "a||b");
  assert_true(line_of("gcc -c x.c").not_a_link && line_of("ar qc x.a x.o").not_a_link);
}

static const char *archs_of(const char *options) {
  struct device_options device = {0};
  struct link_line line;
  arch_list archs = {0};
  string_list names = {0};
  assert_null(
      nvcc_command_read(arena, words_of(text_format(arena, "nvcc %s", options)), &device, &line));
  problem failure = nvcc_real_archs(arena, &device, &archs);
  EACH (arch, archs) PUSH(arena, names, arch_text(arena, CODE_SASS, *arch));
  return failure ? failure : text_join(arena, names, " ");
}

TEST(only_real_architectures_are_linked) {
  assert_string_equal(archs_of("-gencode arch=compute_90a,code=[sm_90a,compute_90a] -arch=sm_80"),
                      "sm_80 sm_90a");
  assert_string_equal(archs_of("-arch compute_80"), "");
  assert_string_equal(archs_of("-dlto -gencode=arch=compute_80,code=lto_80"), "sm_80");
  assert_says(archs_of("-code=sm_80"), "needs -arch");
}

RUN(CASE(response_files_take_quotes_and_any_line_ending), CASE(written_response_files_read_back),
    CASE(linker_scripts_list_their_inputs), CASE(depfiles_escape_what_make_reads),
    CASE(values_of_options_are_not_inputs), CASE(modes_follow_the_line),
    CASE(the_line_says_what_is_made), CASE(only_real_architectures_are_linked))
