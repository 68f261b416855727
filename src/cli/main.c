#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "cli/commands.h"

int main(int count, char **words) {
  struct arena arena = {0};
  struct context context = context_create(&arena);
  string_list arguments = {0};
  for (int i = 1; i < count; i++) PUSH(&arena, arguments, words[i]);
  int status = command_dispatch(&context, arguments);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_OK) {
    diag_error(&context, "cannot write the output: %s", strerror(errno));
    status = EXIT_FAILED;
  }
  arena_free(&arena);
  interrupt_finish();
  return status;
}
