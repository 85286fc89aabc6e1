#pragma once

#include "props/checks/record_history.hpp"

// Which records a fault can touch. A fault may be aimed at one route or one key, and then excuses nothing
// that happens to unrelated records. These functions ignore time: the caller decides whether the fault was
// active.
namespace tarry::props {

/// Whether the fault can hit this record itself, for example by failing a send of the record.
bool affects(const Fault& fault, const RecordHistory& record);

/// Whether the fault can make this record wait. The record may be waiting behind one that the fault affects.
bool can_delay(const Fault& fault, const RecordHistory& record);

}  // namespace tarry::props
