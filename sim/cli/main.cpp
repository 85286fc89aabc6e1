#include "sim/subjects/recipes/recipes.hpp"
#include "tarry/sim.hpp"

int main(int argc, char** argv) {
  tarry::recipes::add_subjects();
  return tarry::sim::command_line(argc, argv);
}
