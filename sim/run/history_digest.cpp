#include "sim/run/history_digest.hpp"

#include "props/history/fields.hpp"
#include "sim/base/time.hpp"

namespace tarry::sim {
namespace {

class FieldHasher {
 public:
  explicit FieldHasher(Digest& digest) : digest_{&digest} {}

  void operator()(const char* /*name*/, const auto& value, props::Optional /*tag*/ = {}) { add(value); }

 private:
  template <typename T>
    requires std::is_scalar_v<T>
  void add(T number) {
    digest_->add(static_cast<std::uint64_t>(number));
  }
  void add(Duration time) { add(time.count()); }
  void add(const std::string& text) { digest_->add(text); }
  void add(props::InternedString text) { add(text.str()); }
  void add(const props::Fingerprint& hashes) {
    digest_->add(hashes.key).add(hashes.value).add(hashes.headers);
  }
  void add(const props::HasFields auto& object) { props::for_each_field(object, *this); }

  template <typename T>
  void add(const std::optional<T>& value) {
    add(value.has_value());
    if (value) add(*value);
  }

  template <typename T>
  void add(const std::vector<T>& items) {
    add(items.size());
    for (const T& item : items) add(item);
  }

  Digest* digest_;
};

}  // namespace

void add_to_digest(Digest& digest, const props::History& history) {
  FieldHasher field{digest};
  for (const props::Event& event : history) {
    field("t", props::time_of(event));
    field("type", event.index());
    if (const auto* delivery = std::get_if<props::Delivered>(&event))
      field("dead_letter", delivery->dead_letter);
    std::visit([&](const auto& typed) { props::for_each_field(typed, field); }, event);
  }
}

}  // namespace tarry::sim
