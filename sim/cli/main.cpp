// The program `tarry-sim`: the simulator, with the recipes and the reference subjects built in.

#include "sim/subjects/recipes/recipes.hpp"
#include "sim/subjects/reference/reference.hpp"
#include "tarry/sim.hpp"

int main(int argc, char** argv) {
  tarry::recipes::add_subjects();
  tarry::reference::add_subjects();
  return tarry::sim::command_line(argc, argv);
}
