#pragma once

#include <capnp/endian.h>
#include <capnp/generated-header-support.h>
#include <capnp/message.h>
#include <capnp/serialize.h>
#include <kj/io.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>

#include "schema/actor.hpp"

namespace orrery {

/// Builds a frame whose root is a `Root`, filled in by `fill`.
template <class Root, class Fill>
Frame encode(Fill&& fill) {
  // Most frames fit here, so the frame itself is their only allocation.
  std::array<capnp::word, 48> first_segment{};
  capnp::MallocMessageBuilder message({first_segment.data(), first_segment.size()});
  fill(message.initRoot<Root>());
  const auto segments = message.getSegmentsForOutput();
  Frame frame(capnp::computeSerializedSizeInWords(segments) * sizeof(capnp::word));
  kj::ArrayOutputStream stream({reinterpret_cast<kj::byte*>(frame.data()), frame.size()});
  capnp::writeMessage(stream, segments);
  return frame;
}

/// A word of a frame, as a number.
inline std::uint64_t number_in(const capnp::word& word) {
  capnp::_::WireValue<std::uint64_t> number{};
  std::memcpy(static_cast<void*>(&number), &word, sizeof word);
  return number.get();
}

inline void set_number(capnp::word& word, std::uint64_t value) {
  capnp::_::WireValue<std::uint64_t> number{};
  number.set(value);
  std::memcpy(static_cast<void*>(&word), &number, sizeof word);
}

/// A message's first word: its count of further segments, which is zero, and the size of its first.
constexpr std::uint64_t header_for(std::uint64_t segment_words) {
  return segment_words << 32;
}

/// As `encode`, but built in `frame`, for one that is sent often and has at most `most_words`.
template <class Root, class Bytes, class Fill>
FrameView encode_within(std::size_t most_words, Bytes& frame, Fill&& fill) {
  frame.assign((1 + most_words) * sizeof(capnp::word), '\0');
  capnp::FlatMessageBuilder message({reinterpret_cast<capnp::word*>(frame.data()) + 1, most_words});
  fill(message.initRoot<Root>());
  const std::size_t words = message.getSegmentsForOutput()[0].size();
  set_number(*reinterpret_cast<capnp::word*>(frame.data()), header_for(words));
  frame.resize((1 + words) * sizeof(capnp::word));
  return frame;
}

/// The two words before the data of a message that has only numbers: its header, and its root's
/// pointer. The upper half of each is the size of what follows it.
constexpr std::array<std::uint64_t, 2> flat_prefix(std::uint64_t data_words) {
  return {header_for(1 + data_words), data_words << 32};
}

/// A message that has only numbers is the same but for those. So it is filled in like a form, and
/// read, with none of the work of a message builder or reader.
template <class Root>
class FlatForm {
 public:
  /// Empties the form. No list, text or struct may be set in it.
  typename Root::Builder& blank() {
    std::memset(static_cast<void*>(&words_[2]), 0, data_words * sizeof(capnp::word));
    return root_;
  }

  /// It lasts until the next `blank`.
  FrameView frame() {
    std::size_t used = data_words;
    // A reader takes what is missing from the end of a struct to be zero. So a large one is sent
    // without its last zeros.
    while (data_words > 8 && used > 4 &&
           (number_in(words_[used - 2]) | number_in(words_[used - 1]) | number_in(words_[used]) |
            number_in(words_[used + 1])) == 0) {
      used -= 4;
    }
    set_number(words_[0], flat_prefix(used)[0]);
    set_number(words_[1], flat_prefix(used)[1]);
    return {reinterpret_cast<const char*>(words_.data()), (2 + used) * sizeof(capnp::word)};
  }

 private:
  static constexpr std::size_t data_words = Root::_capnpPrivate::dataWordSize;

  std::array<capnp::word, 2 + capnp::sizeInWords<Root>()> words_{};
  capnp::FlatMessageBuilder message_{{&words_[1], words_.size() - 1}};
  typename Root::Builder root_ = message_.template initRoot<Root>();
};

/// Reads a frame in place. The frame must outlive it. A malformed frame throws.
template <class Root>
class Decoded {
 public:
  explicit Decoded(FrameView frame)
      : words_(reinterpret_cast<const capnp::word*>(frame.data()),
               frame.size() / sizeof(capnp::word)) {}
  explicit Decoded(Frame&&) = delete;

  /// Of its first message.
  typename Root::Reader root() {
    if (const std::size_t data_words = flat_data_words(); data_words > 0) {
      return capnp::readDataStruct<Root>({words_.begin() + 2, data_words});
    }
    return root_with_pointers();
  }

  /// Calls `visit(root)` for each of its messages.
  template <class Visit>
  void for_each(const Visit& visit) {
    do {
      if (const std::size_t data_words = flat_data_words(); data_words > 0) {
        visit(capnp::readDataStruct<Root>({words_.begin() + 2, data_words}));
        words_ = words_.slice(2 + data_words, words_.size());
      } else {
        visit(root_with_pointers());
        words_ = {message_.value().getEnd(), words_.end()};
        message_.reset();
      }
    } while (words_.size() > 0);
  }

 private:
  /// Zero, unless the first message is as a `FlatForm` makes them.
  std::size_t flat_data_words() const {
    if (words_.size() < 3) {
      return 0;
    }
    const std::uint64_t data_words = static_cast<std::uint16_t>(number_in(words_[1]) >> 32);
    const bool is_flat = number_in(words_[0]) == flat_prefix(data_words)[0] &&
                         number_in(words_[1]) == flat_prefix(data_words)[1];
    return is_flat && 2 + data_words <= words_.size() ? data_words : 0;
  }

  [[gnu::noinline]] typename Root::Reader root_with_pointers() {
    if (!message_) {
      // Reading is bounded by the message's own size, and a document may be 64 deep.
      const std::size_t words =
          std::min(words_.size(), capnp::expectedSizeInWordsFromPrefix(words_));
      message_.emplace(words_, capnp::ReaderOptions{.traversalLimitInWords = 8 * words + 1024,
                                                    .nestingLimit = 160});
    }
    return message_->template getRoot<Root>();
  }

  kj::ArrayPtr<const capnp::word> words_;
  std::optional<capnp::FlatArrayMessageReader> message_;
};

/// A container's size as Cap'n Proto counts list elements.
template <class Container>
unsigned list_size(const Container& container) {
  return static_cast<unsigned>(container.size());
}

inline std::string to_string(capnp::Text::Reader text) {
  return {text.begin(), text.size()};
}

}  // namespace orrery
