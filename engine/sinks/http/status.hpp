#pragma once

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::http {

/// What an HTTP status means for a send. A 2xx status is a delivery, a 4xx status that blames the record is a
/// permanent refusal, and every other status is retried. One that means "not now" uses up no attempt.
core::SendOutcome outcome_of(long status, bool has_retry_after);

}  // namespace tarry::sinks::http
