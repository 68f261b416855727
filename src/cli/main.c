#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/one_word.h"
#include "host/shims.h"

int main(int count, char **words) {
  struct arena arena = {0};
  struct context context = context_create(&arena);
  string_list arguments = {0};
  for (int i = 1; i < count; i++) PUSH(&arena, arguments, words[i]);
  /* words[0] has no folder when PATH led here. */
  const char *path = (const char *)getauxval(AT_EXECFN);
  if (count > 2 && text_equal(words[1], SHIM_WORD)) {
    const char *real = path_real(&arena, words[2]);
    path = real ? real : words[2];
    arguments = (string_list){arguments.items + 2, arguments.count - 2, 0};
  }
  int status = one_word_is(&arena, path) ? one_word_run(&context, path, arguments)
                                         : command_dispatch(&context, arguments);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_OK) {
    diag_error(&context, "cannot write the output: %s", strerror(errno));
    status = EXIT_FAILED;
  }
  arena_free(&arena);
  interrupt_finish();
  return status;
}
