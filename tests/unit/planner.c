#include "plan/choose.h"
#include "support.h"

enum { MOST = 16 };

/* A table of one module. */
struct model {
  struct rdclink_table_v2 table;
  struct rdclink_module module;
  struct rdclink_code code;
  struct rdclink_image image;
  struct rdclink_library records[MOST];
  struct rdclink_identity identities[MOST];
  struct rdclink_symbol symbols[MOST];
  uint32_t uses[MOST];
  char strings[512];
  size_t string_size;
  const void *hosts[MOST];
  bool has_run;
};

static struct load_graph graph;
static finding_array findings;

static struct model *model_of(const struct node *node) { return node->subject; }

static rdclink_position add_string(struct model *model, const char *text) {
  const size_t at = model->string_size;
  model->string_size += strlen(text) + 1;
  memcpy(model->strings + at, text, strlen(text) + 1);
  return (rdclink_position)(offsetof(struct model, strings) + at);
}

static uint32_t flags_of(char letter) {
  const uint32_t state = RDCLINK_SYMBOL_DATA | RDCLINK_SYMBOL_STATE;
  switch (letter) {
  case 'k': return RDCLINK_SYMBOL_STRONG | RDCLINK_SYMBOL_KERNEL;
  case 'd': return RDCLINK_SYMBOL_STRONG | RDCLINK_SYMBOL_KERNEL | RDCLINK_SYMBOL_UNREFERENCED;
  case 'f': return RDCLINK_SYMBOL_STRONG;
  case 'g': return RDCLINK_SYMBOL_WEAK;
  case 'v': return RDCLINK_SYMBOL_STRONG | state;
  case 'w': return RDCLINK_SYMBOL_WEAK | state;
  case 'c': return RDCLINK_SYMBOL_STRONG | RDCLINK_SYMBOL_CONSTANT | state;
  default: return RDCLINK_SYMBOL_IMPORT | RDCLINK_SYMBOL_HOOK;
  }
}

/* Each symbol is "<letter>:<name>", and then ">N" for each earlier symbol that it uses. The letters
 * are kernel, dead kernel, function, inline function (g), variable, weak variable, constant,
 * import. */
static void add_symbols(struct model *model, const char *symbols) {
  EACH (word, words_of(symbols)) {
    const string_list parts = text_split(arena, *word + 2, '>');
    const uint32_t flags = flags_of(**word);
    model->symbols[model->code.symbol_count++] =
        (struct rdclink_symbol){rdclink_key(parts.items[0]), add_string(model, parts.items[0]),
                                flags, model->table.uses.count, 0};
    for (size_t i = 1; i < parts.count; i++)
      model->uses[model->table.uses.count++] = (uint32_t)(*parts.items[i] - '0');
    if (flags & RDCLINK_SYMBOL_STATE) model->module.flags |= RDCLINK_MODULE_STATEFUL;
  }
  model->table.symbols.count = model->code.symbol_count;
  if (model->module.flags & RDCLINK_MODULE_STATEFUL)
    model->table.base.flags |= RDCLINK_TABLE_STATEFUL;
}

static struct node *library(const char *name, const char *symbols, struct node *need) {
  struct model *model = NEW(arena, struct model);
  model->table = (struct rdclink_table_v2){.flags = RDCLINK_TABLE_MIRRORS,
                                           .base.modules = {offsetof(struct model, module), 1},
                                           .code = offsetof(struct model, code),
                                           .identities = offsetof(struct model, identities),
                                           .symbols.first = offsetof(struct model, symbols),
                                           .uses.first = offsetof(struct model, uses)};
  model->table.base.name = model->module.id = add_string(model, name);
  model->module.wrapper = 1;
  model->module.hash.low = model->table.identity.code.low =
      rdclink_key(text_format(arena, "%s %s", name, symbols));
  add_symbols(model, symbols);
  struct node *node = graph_add(&graph);
  node->name = name;
  node->object = node->subject = model;
  node->table = &model->table.base;
  node->v2 = &model->table;
  node->hosts = model->hosts;
  node->can_bind = true;
  node->standing = STANDING_FREE;
  if (need) APPEND(node->needs, need);
  return node;
}

/* With an image of itself and `need`. */
static struct node *plugin(const char *name, const char *symbols, struct node *need) {
  struct node *node = library(name, symbols, need);
  struct model *model = model_of(node);
  model->table.flags |= RDCLINK_TABLE_PLUGIN;
  model->table.base.image = offsetof(struct model, image);
  model->image.libraries = (struct rdclink_array){offsetof(struct model, records), need != NULL};
  if (!need) return node;
  model->records[0].name = add_string(model, need->name);
  model->identities[0] = need->v2->identity;
  return node;
}

static bool has_run(const struct planned_link *link) {
  EACH (member, link->members)
    if (model_of(*member)->has_run) return true;
  return false;
}

static void plan(void) {
  graph.is_in_use = has_run;
  graph_complete(&graph);
  RELEASE(findings);
  findings = choose_links(&graph);
  EACH (link, graph.changed) (*link)->real = *link;
}

static struct node *opened(struct node *node) {
  plan();
  return node;
}

static struct node *run(struct node *node) {
  plan();
  model_of(node)->has_run = graph.launches_possible = true;
  return node;
}

static int clear_graph(void **state) {
  RELEASE(findings);
  graph_free(&graph);
  return free_arena(state);
}
#define PLAN_CASE(name) cmocka_unit_test_teardown(name, clear_graph)

static void assert_finding(enum finding_kind kind, const char *part) {
  assert_int_equal(findings.count, 1);
  assert_int_equal(findings.items[0].kind, kind);
  char *text = finding_text(findings.items, NULL);
  arena_defer(arena, free, text);
  assert_says(text, part);
}

static void assert_bound(const struct node *node, const struct node *provider) {
  assert_true(node->link && node->link->is_late);
  assert_int_equal(node->link->bindings.count, 1);
  assert_ptr_equal(node->link->bindings.items[0].node, provider);
}

static const char counter_code[] = "v:count f:next>0 k:counter>1 f:pure";

TEST(a_user_joins_a_link_that_has_not_run) {
  struct node *counter = opened(library("counter", counter_code, NULL));
  const struct planned_link *link = counter->link;
  assert_ptr_equal(opened(library("left", "i:next k:left>0", counter))->link, link);
  assert_int_equal(link->old_modules, 1);
  assert_int_equal(link->modules.count, 2);
}

TEST(only_a_variable_that_is_reached_is_bound) {
  struct node *counter = run(library("counter", counter_code, NULL));
  assert_bound(opened(library("left", "i:next k:left>0", counter)), counter);
  const struct node *right = opened(library("right", "i:pure k:right>0", counter));
  assert_true(right->link != counter->link && !right->link->is_late &&
              right->link->modules.count == 2);
}

TEST(weak_variables_follow_the_loader) {
  struct node *local = opened(library("local", "w:total", NULL)),
              *global = opened(library("global", "w:total", NULL));
  assert_ptr_not_equal(local->link, global->link);
  global->is_global = true;
  assert_ptr_equal(opened(library("later", "w:total", NULL))->link, global->link);
  assert_ptr_not_equal(opened(plugin("private", "w:total", NULL))->link, global->link);
}

TEST(one_host_address_is_one_variable) {
  struct node *nodes[] = {library("one", "w:total", NULL), library("two", "w:total", NULL)};
  for (size_t i = 0; i < 2; i++) {
    model_of(nodes[i])->symbols[0].detail = 1;
    model_of(nodes[i])->hosts[0] = &graph;
  }
  plan();
  assert_ptr_equal(nodes[0]->link, nodes[1]->link);
}

TEST(what_clashes_gets_a_link_of_its_own) {
  struct node *counter = library("counter", counter_code, NULL);
  opened(library("first", "i:next k:step>0 w:mine g:helper", counter));
  assert_bound(opened(library("kernel", "i:next k:step>0", counter)), counter);
  assert_bound(opened(library("variable", "i:next k:other>0 w:mine", counter)), counter);
  struct node *function = library("function", "i:next k:third>0 g:helper", counter);
  model_of(function)->symbols[2].detail = 7;
  assert_bound(opened(function), counter);
  assert_ptr_equal(opened(library("alike", "i:next k:fourth>0 g:helper", counter))->link,
                   counter->link);
}

TEST(a_missing_symbol_is_waited_for) {
  struct node *core = opened(library("core", "i:hook k:core>0", NULL));
  assert_finding(FINDING_UNDEFINED, "the device symbol hook");
  const struct node *first = opened(library("first", "f:hook", core));
  assert_true(core->link && core->link == first->link && !findings.count);
  opened(library("second", "f:hook", core));
  assert_finding(FINDING_AMBIGUOUS, "both first and second");
}

TEST(an_unused_kernel_that_cannot_link_is_left_out) {
  const struct node *node = opened(library("dead", "i:nowhere d:dead>0", NULL));
  assert_finding(FINDING_LEFT_OUT, "nowhere");
  assert_int_equal(node->link->modules.count, 0);
}

TEST(only_kernels_that_reach_a_constant_refresh_its_mirror) {
  struct node *scale = run(library("scale", "c:factor f:scale>0 v:count f:next>2", NULL));
  const char *code = "i:scale i:next g:helper>0 k:reads>2 k:counts>1";
  const key_array readers = opened(library("left", code, scale))->link->readers;
  assert_int_equal(readers.count, 1);
  assert_int_equal(readers.items[0], rdclink_key("reads"));
  struct node *old = library("right", "i:scale k:right>0", scale);
  model_of(old)->table.flags = 0;
  assert_int_equal(opened(old)->standing, STANDING_REFUSED);
  assert_finding(FINDING_NO_MIRRORS, "link right again");
}

TEST(an_image_is_bound_unless_lto_may_have_folded_it) {
  struct node *counter = run(library("counter", counter_code, NULL));
  struct node *left = opened(plugin("left", "i:next k:left>0", counter));
  assert_bound(left, counter);
  assert_ptr_equal(left->link->image_of, left);
  struct node *right = plugin("right", "i:next k:right>0", counter);
  model_of(right)->table.flags |= RDCLINK_TABLE_LTO_IMAGE;
  assert_bound(opened(right), counter);
  assert_null(right->link->image_of);
}

TEST(an_image_serves_while_its_libraries_match) {
  struct node *counter = library("counter", counter_code, NULL);
  struct node *left = plugin("left", "i:next k:left>0", counter);
  counter->name = "renamed";
  assert_ptr_equal(opened(left)->link->holder, left);
  assert_ptr_equal(counter->link, left->link);
  struct node *right = plugin("right", "i:next k:right>0", counter);
  model_of(right)->identities[0].code.low++;
  opened(right);
  assert_finding(FINDING_STALE, "renamed has other device code than the image of right");
  assert_true(right->link == counter->link && left->link == counter->link && !right->link->holder);
  assert_int_equal(right->link->replaced.count, 1);
}

TEST(a_full_constant_bank_is_not_linked) {
  struct node *counter = library("counter", counter_code, NULL);
  struct node *left = library("left", "i:next k:left>0", counter);
  model_of(left)->code.constant_size = 40000;
  plan();
  struct node *right = library("right", "i:next k:right>0", counter);
  model_of(right)->code.constant_size = 40000;
  assert_bound(opened(right), counter);
}

RUN(PLAN_CASE(a_user_joins_a_link_that_has_not_run),
    PLAN_CASE(only_a_variable_that_is_reached_is_bound),
    PLAN_CASE(weak_variables_follow_the_loader), PLAN_CASE(one_host_address_is_one_variable),
    PLAN_CASE(what_clashes_gets_a_link_of_its_own), PLAN_CASE(a_missing_symbol_is_waited_for),
    PLAN_CASE(an_unused_kernel_that_cannot_link_is_left_out),
    PLAN_CASE(only_kernels_that_reach_a_constant_refresh_its_mirror),
    PLAN_CASE(an_image_is_bound_unless_lto_may_have_folded_it),
    PLAN_CASE(an_image_serves_while_its_libraries_match),
    PLAN_CASE(a_full_constant_bank_is_not_linked))
