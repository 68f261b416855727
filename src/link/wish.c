/* A library that links by itself gets the image that nvcc would give it. One that needs the code of
 * others gets an image only if its build asks for one: each image repeats the code below it, so a
 * chain of 40 libraries would hold 820 copies.
 *
 * The driver links the rest. But a driver for CUDA 13.0 cannot link the objects of 13.2, though it
 * runs their images. So those get a spare image where that is cheap. */
#include "link/wish.h"

static bool has_own_lto(const struct link *link) {
  EACH (choice, link->selection->listed)
    if (link->selection->lto && fatbin_has(&choice->module->fatbin, CODE_LTO) &&
        !(choice->flags & RDCLINK_MODULE_DEVRT))
      return true;
  return false;
}

static bool has_only_lto(const struct link *link) {
  return link->selection->listed.count && link->selection->has_lto_only;
}

bool image_is_asked_for(const struct link *link) {
  const struct request *request = link->request;
  if (request->role.is_member) return false;
  /* The driver cannot link LTO IR, so this is needed wherever the program has no image. */
  if (role_needs_image(request->role) || has_only_lto(link)) return true;
  if (request->no_image) return false;
  EACH (earlier, link->inputs->earlier_links)
    if (earlier->is_taken) return true;
  return request->role.is_extension || has_own_lto(link);
}

bool image_is_wanted(const struct link *link) {
  const struct request *request = link->request;
  const struct selection *selection = link->selection;
  if (role_needs_image(request->role)) return true;
  if (link->way.has_no_image || !link->toolkit || !selection->linked.count) return false;
  if (image_is_asked_for(link)) return true;
  return !request->role.is_member && !request->no_image && !selection->shares;
}

/* Only the objects of a release x.0 suit every driver. Tables tell it with no code being read. */
static bool may_be_newer_than_driver(const struct link *link) {
  uint32_t newest = 0; /* as 132 for CUDA 13.2 */
  EACH (choice, link->selection->listed) {
    const bool is_devrt = choice->flags & RDCLINK_MODULE_DEVRT;
    const uint32_t release = is_devrt ? 0 : module_code(choice->module)->release;
    if (release > newest) newest = release;
  }
  EACH (library, link->selection->libraries)
    EACH (table, (*library)->tables) {
      const uint32_t release = table->v2 ? table->v2->flags >> RDCLINK_TABLE_RELEASE_SHIFT : 0;
      if (release > newest) newest = release;
    }
  return newest % 10 != 0;
}

/* The bound is linear in the library's own code, so that of a whole build is too. */
static bool repeats_little(const struct selection *selection) {
  enum { TIMES_OWN = 4, ALWAYS_SMALL = 64 << 10 };
  uint64_t own = 0, repeated = 0;
  EACH (module, selection->linked)
    *((*module)->library ? &repeated : &own) += (*module)->fatbin.bytes.size;
  return own && repeated <= TIMES_OWN * own + ALWAYS_SMALL;
}

bool image_is_spare(const struct link *link) {
  const struct request *request = link->request;
  if (request->role.is_member || request->no_image || link->way.has_no_image) return false;
  if (!link->toolkit || !link->selection->shares || image_is_asked_for(link)) return false;
  return repeats_little(link->selection) && may_be_newer_than_driver(link);
}

bool image_keeps_all(const struct link *link) {
  const struct request *request = link->request;
  /* nvlink too keeps all if an input does not say which kernels it names. */
  if (link->selection->shares || link->inputs->has_plain_code) return true;
  if (!role_has_companion(request->role)) return false;
  return request->role.is_separate || request->jit;
}

/* fatbinary compresses large cubins unasked. The user's own options for it decide, if there are
 * any. */
bool image_must_stay_plain(const struct link *link) {
  const struct request *request = link->request;
  if (!request->role.is_library || request->device.fatbinary_flags.count) return false;
  return link->selection->shares && (link->selection->lto || may_be_newer_than_driver(link));
}

bool image_keeps_variables(const struct link *link) {
  if (!link->selection->lto || link->way.drops == DROPS_VARIABLES) return false;
  return link->selection->shares || role_has_companion(link->request->role);
}
