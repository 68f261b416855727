/* A module's host code tells cudart "this host address is the variable `count` of that handle".
 * Those calls come here first. For an ordinary link they are passed on. A late link has no handle
 * yet, so it keeps them for later.
 *
 * The same call also finds the address of any variable of a link, even a function's static, which
 * has no host side: register some free address under its name, and ask cudart for that. */
#include "runtime/core/symbols.h"

#include "runtime/core/alias_names.h"
#include "runtime/core/kernel_copies.h"
#include "runtime/core/link.h"
#include "runtime/core/namesakes.h"
#include "runtime/core/object.h"

void *own_handle[1];

/* The host addresses that this binary has registered lie between these. */
static _Atomic word lowest_own = UINTPTR_MAX, highest_own;

static void note_own(word host) {
  if (host < lowest_own) lowest_own = host;
  if (host > highest_own) highest_own = host;
}

static word take_registration(enum call call, const word *words) {
  const bool is_kernel = call == CALL___cudaRegisterFunction;
  struct rdclink_late *late = own_late;
  if (words[0] != (word)own_handle) return cudart_call(call, words);
  /* Where the loader gave a kernel another binary's address, that binary's registration counts. */
  if (late && (!is_kernel || object_is_own((const void *)words[1])))
    late->add(late,
              &(struct rdclink_host_symbol){
                  (void *)words[1], alias_in_late(late, &rdclink_own_state, (const char *)words[3]),
                  is_kernel ? 0 : words[5],
                  is_kernel ? RDCLINK_HOST_KERNEL : RDCLINK_HOST_VARIABLE});
  return 0;
}

ENTRY word rdclink_stand_in___cudaRegisterFunction(WORDS_10(word)) {
  note_own(b);
  if (a != (word)own_handle || own_late) kernel_copies_note(b, (const char *)d);
  return take_registration(CALL___cudaRegisterFunction, (word[MOST_WORDS]){WORDS_10()});
}

ENTRY word rdclink_stand_in___cudaRegisterVar(WORDS_8(word)) {
  word words[MOST_WORDS] = {WORDS_8()};
  note_own(b);
  if (namesakes_note(b, (const char *)d)) take_registration(CALL___cudaRegisterVar, words);
  words[1] = namesakes_key(b);
  return words[1] == b ? 0 : take_registration(CALL___cudaRegisterVar, words);
}

bool stand_ins_work(void) {
  __typeof__(__cudaRegisterVar) *volatile called = __cudaRegisterVar;
  return called == rdclink_stand_in___cudaRegisterVar;
}

/* This comes before cudart hears of it, so the planner sees the use, or cudart sees the change. */
void symbols_note_use(word host) {
  struct rdclink_process *process = rdclink_own_state.process;
  struct rdclink_link *link = rdclink_own_state.link;
  if (link && !(link->flags & RDCLINK_LINK_USED)) link_count_as_used(link);
  const bool is_stray = host && (host < lowest_own || host > highest_own);
  if (is_stray && process && !process->has_stray_uses) process->has_stray_uses = true;
}

void symbol_register(void **handle, const struct rdclink_host_symbol *symbol) {
  const word host = (word)symbol->host, name = (word)symbol->name;
  if (symbol->kind == RDCLINK_HOST_KERNEL)
    CUDART_CALL(__cudaRegisterFunction, (word)handle, host, name, name, UINTPTR_MAX);
  else if (stand_ins_work())
    CUDART_CALL(__cudaRegisterVar, (word)handle, host, name, name, 0, symbol->size);
  else
    __cudaRegisterVar((word)handle, host, name, name, 0, symbol->size, 0, 0);
}

enum rdclink_lookup symbol_locate(const void *host, struct rdclink_location *location) {
  enum { CUDA_ERROR_INVALID_SYMBOL = 13, CUDA_ERROR_SYMBOL_NOT_FOUND = 500 };
  const int earlier = cudaPeekAtLastError();
  const int error = stand_ins_work() ? (int)CUDART_CALL(cudaGetSymbolAddress,
                                                        (word)&location->address, (word)host)
                                     : cudaGetSymbolAddress(&location->address, host);
  location->host = host;
  if (error && !earlier) cudaGetLastError();
  if (!error) return RDCLINK_FOUND;
  return error == CUDA_ERROR_INVALID_SYMBOL || error == CUDA_ERROR_SYMBOL_NOT_FOUND
             ? RDCLINK_ABSENT
             : RDCLINK_FAILED;
}

enum rdclink_lookup symbol_locate_by_name(void **handle, bool lasting, const char *name,
                                          size_t size, struct rdclink_location *location) {
  void *host = zeroed(1, sizeof(word));
  symbol_register(handle, &(struct rdclink_host_symbol){host, name, size, RDCLINK_HOST_VARIABLE});
  handle_announce(handle, lasting);
  return symbol_locate(host, location);
}
