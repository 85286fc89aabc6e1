#pragma once

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::http {

/// What an HTTP status means for a send. A 2xx status is a delivery, most 4xx statuses are permanent
/// refusals, and every other status is a failure to retry.
core::SendOutcome outcome_of(long status);

}  // namespace tarry::sinks::http
