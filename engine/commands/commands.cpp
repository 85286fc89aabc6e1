#include "engine/commands/commands.hpp"

#include "engine/commands/give_command.hpp"
#include "engine/commands/redrive.hpp"
#include "engine/commands/schedules.hpp"
#include "engine/commands/status.hpp"

namespace tarry::commands {

void run(const config::OperatorRequest& request, const Config& config, const Console& console) {
  using enum config::OperatorRequest::Verb;
  for (const Route* route : config::routes_for(request, config)) {
    RouteClient client{*route, config, console};
    switch (request.verb) {
      case status:
        print_status(client, request);
        break;
      case list:
        list_schedules(client, request);
        break;
      case add:
        add_schedule(client, request);
        break;
      case redrive:
        redrive_dead_letters(client, request);
        break;
      default:
        give_command(client, request);
    }
  }
}

}  // namespace tarry::commands
