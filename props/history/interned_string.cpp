#include "props/history/interned_string.hpp"

#include <absl/container/node_hash_set.h>
#include <absl/synchronization/mutex.h>

namespace tarry::props {

InternedString::InternedString(std::string_view text) {
  if (text.empty()) return;
  // A simulated run may switch threads at a std::mutex, and the recorder must not be interrupted.
  static absl::Mutex mutex;
  static absl::node_hash_set<std::string> all;
  const absl::MutexLock lock{&mutex};
  const auto found = all.find(absl::string_view{text.data(), text.size()});
  text_ = &*(found != all.end() ? found : all.emplace(text).first);
}

const std::string& InternedString::empty_text() {
  static const std::string empty;
  return empty;
}

}  // namespace tarry::props
