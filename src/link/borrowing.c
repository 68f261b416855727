/* A plugin may call the device functions of the program that opens it, as its host code may. No
 * image can hold such a call, so the plugin does without one, and is linked when it is loaded. */
#include "link/borrowing.h"

#include "base/interrupt.h"

static bool may_borrow(const struct link *link) {
  struct role role = link->request->role;
  if (interrupt_signal() || !link->failure.lacks_symbol || !role_needs_image(role)) return false;
  role.borrows = true;
  return !role_needs_image(role) && undefined_may_come_later(link_evidence(link));
}

bool attempts_borrow(struct link *link) {
  if (!may_borrow(link)) return false;
  struct request *request = arena_copy(link->context->arena, link->request, sizeof *request);
  request->role.borrows = true;
  *link = (struct link){link->context, request, link->gathered, link->toolkit,
                        .way = {.has_no_image = true, .uses_all_code = true}};
  return true;
}
