#include "sim/cli/cli.hpp"

int main(int argc, char** argv) { return tarry::sim::command_line(argc, argv); }
