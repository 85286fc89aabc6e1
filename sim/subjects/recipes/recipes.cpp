#include "sim/subjects/recipes/recipes.hpp"

#include "sim/subjects/shared/for_every_route.hpp"

namespace tarry::recipes {

void add_subjects() {
  using shared::for_every_route;
  sim::add_subject("recipe-pause-seek", for_every_route(pause_seek));
  sim::add_subject("recipe-partition-workers", for_every_route(partition_workers));
  sim::add_subject("recipe-seek-retry", for_every_route(seek_retry));
}

}  // namespace tarry::recipes
