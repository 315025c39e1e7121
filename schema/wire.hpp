#pragma once

#include <capnp/endian.h>
#include <capnp/generated-header-support.h>
#include <capnp/message.h>
#include <capnp/serialize.h>
#include <kj/io.h>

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

/// A frame starts with its count of further segments, and the size of its first.
inline void write_header(void* frame, std::size_t segment_words) {
  std::array<capnp::_::WireValue<std::uint32_t>, 2> header{};
  header[1].set(static_cast<std::uint32_t>(segment_words));
  std::memcpy(frame, &header, sizeof header);
}

/// As `encode`, but built in `frame`, for one that is sent often and has at most `most_words`.
template <class Root, class Bytes, class Fill>
FrameView encode_within(std::size_t most_words, Bytes& frame, Fill&& fill) {
  frame.assign((1 + most_words) * sizeof(capnp::word), '\0');
  capnp::FlatMessageBuilder message({reinterpret_cast<capnp::word*>(frame.data()) + 1, most_words});
  fill(message.initRoot<Root>());
  const std::size_t words = message.getSegmentsForOutput()[0].size();
  write_header(frame.data(), words);
  frame.resize((1 + words) * sizeof(capnp::word));
  return frame;
}

/// A frame that has only numbers is the same but for those. So it is filled in like a form, and
/// read, with none of the work of a message builder or reader.
template <class Root>
class FlatForm {
 public:
  static constexpr std::size_t words = 2 + capnp::sizeInWords<Root>();
  static constexpr std::size_t data_words = Root::_capnpPrivate::dataWordSize;

  /// `fill` may set no list, text or struct. The frame lasts until this thread's next of its kind.
  template <class Fill>
  static FrameView encode(Fill&& fill) {
    static thread_local FlatForm form;
    std::memset(static_cast<void*>(&form.words_[2]), 0, data_words * sizeof(capnp::word));
    fill(form.root_);
    return {reinterpret_cast<const char*>(form.words_.data()), sizeof form.words_};
  }

  static bool matches(FrameView frame) {
    static const FlatForm blank;
    const auto is_blank = [&](std::size_t first, std::size_t end) {
      return std::memcmp(frame.data() + first * sizeof(capnp::word), blank.words_.data() + first,
                         (end - first) * sizeof(capnp::word)) == 0;
    };
    return frame.size() == sizeof blank.words_ && is_blank(0, 2) && is_blank(2 + data_words, words);
  }

 private:
  FlatForm() { write_header(words_.data(), words - 1); }

  std::array<capnp::word, words> words_{};
  capnp::FlatMessageBuilder message_{{&words_[1], words - 1}};
  typename Root::Builder root_ = message_.template initRoot<Root>();
};

/// Reads a frame in place. The frame must outlive it. A malformed frame throws.
template <class Root>
class Decoded {
 public:
  explicit Decoded(FrameView frame) : frame_(frame) {}
  explicit Decoded(Frame&&) = delete;

  typename Root::Reader root() {
    const auto* words = reinterpret_cast<const capnp::word*>(frame_.data());
    if (FlatForm<Root>::matches(frame_)) {
      return capnp::readDataStruct<Root>({words + 2, FlatForm<Root>::data_words});
    }
    if (!message_) {
      // Reading is bounded by the frame's own size, and a document may be 64 deep.
      message_.emplace(
          kj::arrayPtr(words, frame_.size() / sizeof(capnp::word)),
          capnp::ReaderOptions{.traversalLimitInWords = frame_.size() + 1024, .nestingLimit = 160});
    }
    return message_->template getRoot<Root>();
  }

 private:
  FrameView frame_;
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
