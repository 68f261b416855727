#include "nvlink/cache.h"

#include <stdio.h>

#include "cli/commands.h"
#include "cli/options.h"

int command_cache(struct context *context, string_list arguments) {
  if (arguments.count != 1 || !text_among(arguments.items[0], "stats clear"))
    return usage_error(context, "cache needs stats or clear");
  struct cache *cache = cache_open(context);
  problem failure = cache ? NULL : "there is no cache: set RDCLINK_CACHE_DIR or HOME";
  if (cache && text_equal(arguments.items[0], "clear")) {
    failure = cache_clear(cache);
  } else if (cache) {
    const struct cache_totals totals = cache_totals(cache);
    printf("folder:  %s\nentries: %ju\nsize:    %ju bytes\nlimit:   %ju bytes\nhits:    "
           "%ju\nmisses:  %ju\n",
           cache->folder, (uintmax_t)totals.entries, (uintmax_t)totals.size,
           (uintmax_t)cache->limit, (uintmax_t)totals.hits, (uintmax_t)totals.misses);
  }
  if (failure) diag_error(context, "%s", failure);
  return failure ? EXIT_FAILED : EXIT_OK;
}
