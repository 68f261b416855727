#include "inputs/reached.h"

#include <string.h>

#include "base/path.h"
#include "inputs/library_code.h"

static int compare_libraries(const void *left, const void *right) {
  return strcmp((*(const struct library *const *)left)->file,
                (*(const struct library *const *)right)->file);
}

/* In a cycle, a library's dependencies lead back to its own last build. */
static bool is_being_replaced(const struct request *request, const struct library *library) {
  return (request->binary && path_is_same(request->binary, library->path)) ||
         (request->line.soname && text_equal(request->line.soname, library->file));
}

static void use_named_archives(struct context *context, const struct request *request,
                               struct inputs *inputs) {
  struct arena *arena = context->arena;
  EACH (pair, request->companions) {
    const char *archive = strchr(*pair, '=') + 1;
    const char *name = table_name_of(arena, text_copy(arena, *pair, (size_t)(archive - 1 - *pair)));
    EACH (code, inputs->code) {
      if (!text_equal(table_name_of(arena, code->library->path), name)) continue;
      code->modules = library_use_archive(context, code->library, code->modules, archive);
      PUSH(arena, inputs->files, archive);
    }
  }
}

void inputs_read_libraries(struct context *context, const struct request *request,
                           struct inputs *inputs) {
  struct arena *arena = context->arena;
  library_list reached = libraries_reach(arena, inputs->named, true);
  /* So that the order of the link line stays out of the image. */
  SORT(reached, compare_libraries);
  EACH (library, reached) {
    if (is_being_replaced(request, *library)) continue;
    const module_list modules = library_read_code(context, *library, &inputs->files);
    PUSH(arena, inputs->code, (struct library_code){*library, modules});
  }
  use_named_archives(context, request, inputs);
  EACH (code, inputs->code)
    if (code->library->kind != LIBRARY_PLAIN) PUSH(arena, inputs->files, code->library->path);
}

module_list inputs_modules_of(const struct inputs *inputs, const struct library *library) {
  EACH (code, inputs->code)
    if (code->library == library) return code->modules;
  return (module_list){0};
}
