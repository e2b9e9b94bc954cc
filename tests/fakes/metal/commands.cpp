// Queues, command buffers and encoders. Work runs when it is waited for, so that a result that is
// read sooner is wrong.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <functional>

#include "objects.hpp"

namespace fake_metal {
namespace {

enum Status : NSUInteger { not_enqueued = 0, committed = 2, completed = 4, failed = 5 };

int commands_alive = 0;

struct Commands : Resource {
  explicit Commands(Id maker) : Resource(maker) {
    require(++commands_alive <= 64, "more command buffers than a queue has");
  }
  ~Commands() override { --commands_alive; }

  Status status = not_enqueued;
  bool is_encoding = false;
  std::vector<std::function<void()>> work;  // Which retains nothing.
  double seconds = 0;

  // Timestamps are 0 until it has run.
  double time(bool at_end) const {
    const std::string timer = device().said.text("timer");
    if (status != completed || timer == "zero") return 0;
    double taken = seconds;
    if (timer == "backwards") {
      taken = -seconds;
    } else if (timer == "nanoseconds") {
      taken = seconds * 1e9;
    } else if (!timer.empty()) {
      taken = std::stod(timer);
    }
    return 4096 + (at_end ? taken : 0);
  }
};

struct Encoder : State {
  explicit Encoder(Id parent) : commands(retain(parent)) {}
  ~Encoder() override { require(has_ended, "an encoder was released without endEncoding"); }

  Commands& open() const {
    require(!has_ended, "an encoder was used after endEncoding");
    return as<Commands>(commands.get());
  }
  template <class Type>
  Type& own(Id resource) const {
    require(as<Type>(resource).owner == open().owner, "a resource of another device");
    return as<Type>(resource);
  }
  void end() {
    open().is_encoding = false;
    has_ended = true;
  }

  Held commands;
  bool has_ended = false;
  Id pipeline = nullptr;
  std::map<NSUInteger, Id> textures;
  std::map<NSUInteger, std::pair<Id, NSUInteger>> buffers;  // With their offsets.
  std::map<NSUInteger, std::string> bytes;
};

Id begin_encoder(Id self, const char* class_name) {
  auto& commands = as<Commands>(self);
  require(commands.status == not_enqueued, "an encoder for a committed command buffer");
  require(!commands.is_encoding, "two encoders at once");
  commands.is_encoding = true;
  return autorelease(create<Encoder>(class_name, self));
}

void finish(Commands& commands) {
  require(commands.status != not_enqueued, "a wait for a command buffer that was not committed");
  if (commands.status != committed) return;
  commands.status = commands.device().said.number("error") != 0 ? failed : completed;
  if (commands.status == failed) return;
  const auto start = std::chrono::steady_clock::now();
  for (const auto& step : commands.work) step();
  commands.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void encode_dispatch(Encoder& self, MTLSize groups, MTLSize threads) {
  require(self.pipeline != nullptr, "a dispatch with no pipeline");
  const auto& pipeline = as<Pipeline>(self.pipeline);
  const Declaration& kernel = pipeline.kernel;
  require(groups.height == 1 && groups.depth == 1 && threads.height == 1 && threads.depth == 1,
          "a grid with more dimensions than the kernel reads");
  require(groups.width > 0 && threads.width > 0, "an empty dispatch");
  require(groups.width * threads.width <= 1UL << 32, "a grid too large to index");
  require(threads.width <= pipeline.max_threads, "a threadgroup over the pipeline's limit");
  require(kernel.portable == nullptr || threads.width == kernel.portable->workgroup,
          "a threadgroup of another size than the kernel's");
  for (const NSUInteger index : kernel.buffers) {
    if (!self.buffers.contains(index))
      breach(kernel.name + " has nothing bound at " + std::to_string(index));
  }
  require(!kernel.has_texture || self.textures.contains(0), "a kernel with no texture bound");
  sonde::kit::Parameters parameters;
  require(self.bytes[kernel.constants].size() >= sizeof parameters, "missing constants");
  std::memcpy(parameters.data(), self.bytes[kernel.constants].data(), sizeof parameters);
  if (pipeline.device().has_fault("skip_kernels")) return;

  self.open().work.emplace_back(
      [=, state = self.pipeline, bound = self.buffers, textures = self.textures] {
        const auto& running = as<Pipeline>(state);
        std::array<void*, 8> addresses{};
        for (const NSUInteger index : running.kernel.buffers) {
          const auto [buffer, offset] = bound.at(index);
          addresses.at(index) = as<Buffer>(buffer).bytes.data() + offset;
        }
        if (running.kernel.has_texture)
          addresses[0] = as<Texture>(textures.at(0)).texels.bytes.data();
        if (const sonde::kit::KernelInfo* portable = running.kernel.portable) {
          sonde::kit::run_on_host(*portable, addresses.data(), parameters, 0, groups.width);
        } else {
          run_tile_product(running.kernel.matrix_element, addresses, parameters[0], groups.width,
                           threads.width / running.simd_width);
        }
      });
}

void encode_copy(Encoder& self, Id from, NSUInteger from_offset, Id to, NSUInteger to_offset,
                 NSUInteger size) {
  require((from_offset | to_offset | size) % 4 == 0 && size > 0, "a copy that is not whole words");
  require(from_offset + size <= self.own<Buffer>(from).bytes.size() &&
              to_offset + size <= self.own<Buffer>(to).bytes.size(),
          "a copy past a buffer's end");
  self.open().work.emplace_back([=] {
    std::memcpy(&as<Buffer>(to).bytes[to_offset], &as<Buffer>(from).bytes[from_offset], size);
  });
}

void encode_upload(Encoder& self, Id from, NSUInteger offset, NSUInteger pitch, MTLSize size, Id to,
                   MTLOrigin origin) {
  constexpr NSUInteger texel = Texture::texel_bytes;
  const auto& texture = self.own<Texture>(to);
  require((offset | pitch) % texel == 0 && pitch >= size.width * texel && pitch <= 32767 * texel,
          "rows that are misaligned, too near or too far apart");
  require(size.width > 0 && size.height > 0 && size.depth == 1 && origin.z == 0 &&
              origin.x + size.width <= texture.width && origin.y + size.height <= texture.height,
          "a copy that is empty or leaves its texture");
  require(offset + size.height * pitch <= self.own<Buffer>(from).bytes.size(),
          "a copy past a buffer's end");
  self.open().work.emplace_back([=] {
    auto& target = as<Texture>(to);
    for (NSUInteger row = 0; row < size.height; ++row) {
      std::memcpy(&target.texels.bytes[((origin.y + row) * target.width + origin.x) * texel],
                  &as<Buffer>(from).bytes[offset + row * pitch], size.width * texel);
    }
  });
}

[[maybe_unused]] const std::array command_classes{
    &class_for("MTLDevice")
         .add("newCommandQueue",
              [](Id self) {
                log("queue");
                const bool fails = as<Device>(self).has_fault("no_queue");
                return fails ? nullptr : create<Resource>("MTLCommandQueue", self);
              }),
    &class_for("MTLCommandQueue")
         .add("commandBufferWithUnretainedReferences",
              [](Resource& self) {
                return autorelease(create<Commands>("MTLCommandBuffer", self.owner.get()));
              }),
    &class_for("MTLCommandBuffer")
         .add("computeCommandEncoder",
              [](Id self) { return begin_encoder(self, "MTLComputeCommandEncoder"); })
         .add("blitCommandEncoder",
              [](Id self) { return begin_encoder(self, "MTLBlitCommandEncoder"); })
         .add("commit",
              [](Commands& self) {
                require(!self.is_encoding, "a commit with an encoder open");
                require(self.status == not_enqueued, "a second commit");
                self.status = committed;
              })
         .add("waitUntilCompleted", [](Commands& self) { finish(self); })
         .add("status", [](Commands& self) { return self.status; })
         .add("error",
              [](Commands& self) {
                const auto code = static_cast<NSInteger>(self.device().said.number("error"));
                const std::string reason = "MTLCommandBufferErrorDomain " + std::to_string(code);
                return self.status == failed ? error_from(code, reason) : nullptr;
              })
         .add("GPUStartTime", [](Commands& self) { return self.time(false); })
         .add("GPUEndTime", [](Commands& self) { return self.time(true); }),
    &class_for("MTLComputeCommandEncoder")
         .add("setComputePipelineState:",
              [](Encoder& self, Id pipeline) {
                self.own<Pipeline>(pipeline);
                self.pipeline = pipeline;
              })
         .add("setBuffer:offset:atIndex:",
              [](Encoder& self, Id buffer, NSUInteger offset, NSUInteger index) {
                require(index < 31, "a buffer index over 30");
                require(offset % 16 == 0 && offset < self.own<Buffer>(buffer).bytes.size(),
                        "an offset that is misaligned or past the buffer's end");
                self.bytes.erase(index);
                self.buffers[index] = {buffer, offset};
              })
         .add("setTexture:atIndex:",
              [](Encoder& self, Id texture, NSUInteger index) {
                self.own<Texture>(texture);
                self.textures[index] = texture;
              })
         .add("setBytes:length:atIndex:",
              [](Encoder& self, const void* bytes, NSUInteger length, NSUInteger index) {
                self.open();
                require(index < 31 && length <= 4096, "setBytes beyond its limits");
                self.buffers.erase(index);
                self.bytes[index].assign(static_cast<const char*>(bytes), length);
              })
         .add("dispatchThreadgroups:threadsPerThreadgroup:",
              [](Encoder& self, MTLSize groups, MTLSize threads) {
                encode_dispatch(self, groups, threads);
              })
         .add("endEncoding", [](Encoder& self) { self.end(); }),
    &class_for("MTLBlitCommandEncoder")
         .add("copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",
              [](Encoder& self, Id from, NSUInteger from_offset, Id to, NSUInteger to_offset,
                 NSUInteger size) { encode_copy(self, from, from_offset, to, to_offset, size); })
         .add(
             "copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:"
             "toTexture:destinationSlice:destinationLevel:destinationOrigin:",
             [](Encoder& self, Id from, NSUInteger offset, NSUInteger pitch, NSUInteger image_bytes,
                MTLSize size, Id to, NSUInteger slice, NSUInteger level, MTLOrigin origin) {
               require((image_bytes | slice | level) == 0, "a layer that a 2D texture lacks");
               encode_upload(self, from, offset, pitch, size, to, origin);
             })
         .add("endEncoding", [](Encoder& self) { self.end(); }),
};

}  // namespace
}  // namespace fake_metal
