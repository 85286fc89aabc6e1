#include "sim/subjects/reference/reference.hpp"

#include "sim/subjects/shared/for_every_route.hpp"

namespace tarry::reference {

void add_subjects() {
  using shared::for_every_route;
  sim::add_subject("reference-loop", for_every_route(loop));
  sim::add_subject("reference-batching", for_every_route(batching));
  sim::add_subject("reference-transactional", for_every_route(transactional));
}

}  // namespace tarry::reference
