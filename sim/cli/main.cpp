// The program `tarry-sim`: the simulator, with the recipes as additional subjects.

#include "sim/subjects/recipes/recipes.hpp"
#include "tarry/sim.hpp"

int main(int argc, char** argv) {
  tarry::recipes::add_subjects();
  return tarry::sim::command_line(argc, argv);
}
