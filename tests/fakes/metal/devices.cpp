// MTLDevice, MTLBuffer and MTLTexture.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "objects.hpp"

namespace fake_metal {
namespace {

Id new_buffer(Id self, NSUInteger length, NSUInteger options) {
  Device& device = as<Device>(self);
  require(length > 0, "an empty buffer");
  require(length <= device.said.number("maxBufferLength"), "a buffer over maxBufferLength");
  // The cache mode is in the lowest four bits, and the storage mode in the next four.
  require(options == 0 || options == 1 || options == 32,
          "managed, memoryless or untracked storage");
  if (device.allocated + length > device.said.number("memory")) return nullptr;
  log(options == 32 ? "private buffer" : "shared buffer");
  return create<Buffer>("MTLBuffer", self, length, options == 32);
}

struct TextureDescriptor : State {
  TextureDescriptor(NSUInteger columns, NSUInteger rows) : width(columns), height(rows) {}
  NSUInteger width, height;
  NSUInteger options = 16;  // Managed.
};

Id new_texture(Id self, const TextureDescriptor& wanted) {
  const Device& device = as<Device>(self);
  for (const NSUInteger side : {wanted.width, wanted.height})
    require(side > 0 && side <= 16384, "a texture that is empty or too large");
  require(wanted.options == 32 || (wanted.options == 0 && device.supports(1001)),
          "a texture that is managed, or shared on a GPU that is not Apple's");
  const NSUInteger bytes = Texture::texel_bytes * wanted.width * wanted.height;
  if (device.allocated + bytes > device.said.number("memory")) return nullptr;
  return create<Texture>("MTLTexture", self, wanted.width, wanted.height);
}

// A property that the description gives under its selector.
#define FAKE_PROPERTY(Type, selector) \
  add(selector, [](Device& self) -> Type { return self.said.number(selector); })

[[maybe_unused]] const std::array device_classes{
    &class_for("MTLDevice")
         .FAKE_PROPERTY(Flag, "isLowPower")
         .FAKE_PROPERTY(Flag, "isRemovable")
         .FAKE_PROPERTY(Flag, "hasUnifiedMemory")
         .FAKE_PROPERTY(std::uint64_t, "recommendedMaxWorkingSetSize")
         .FAKE_PROPERTY(NSUInteger, "maxBufferLength")
         .FAKE_PROPERTY(NSUInteger, "maxThreadgroupMemoryLength")
         .FAKE_PROPERTY(std::uint64_t, "maxTransferRate")
         .FAKE_PROPERTY(std::uint64_t, "peerGroupID")
         .add("name", [](Device& self) { return string_from(self.said.text("name")); })
         .add(
             "architecture",
             [](Device& self) {
               return autorelease(create<Text>("MTLArchitecture", self.said.text("architecture")));
             },
             14)
         .add("registryID", [](Device& self) { return self.registry_id; })
         .add("supportsFamily:",
              [](Device& self, NSInteger family) -> Flag { return self.supports(family); })
         .add("maxThreadsPerThreadgroup",
              [](Device& self) {
                const NSUInteger most = self.said.number("maxThreadsPerThreadgroup");
                return MTLSize{most, most, 64};
              })
         .add("newBufferWithLength:options:",
              [](Id self, NSUInteger length, NSUInteger options) {
                return new_buffer(self, length, options);
              })
         .add("newTextureWithDescriptor:",
              [](Id self, Id wanted) { return new_texture(self, as<TextureDescriptor>(wanted)); }),
    &class_for("MTLTextureDescriptor")
         .add("+texture2DDescriptorWithPixelFormat:width:height:mipmapped:",
              [](Id, NSUInteger format, NSUInteger width, NSUInteger height, Flag mipmapped) {
                require(format == 123 && mipmapped == 0, "a texture that the fake lacks");
                return autorelease(
                    create<TextureDescriptor>("MTLTextureDescriptor", width, height));
              })
         .add("setResourceOptions:",
              [](TextureDescriptor& self, NSUInteger options) { self.options = options; }),
    &class_for("MTLArchitecture").add("name", [](Text& self) { return string_from(self.text); }),
    &class_for("MTLBuffer")
         .add("contents",
              [](Buffer& self) -> void* {
                require(!self.is_private, "the contents of a private buffer");
                return self.bytes.data();
              }),
};

void misbehave(const std::string& fault) {
  if (fault == "crash") std::raise(SIGSEGV);
  if (fault == "exit") std::exit(0);
  while (fault == "hang") pause();
  if (fault != "chatter") return;
  const std::string noise(1 << 20, 'x');
  for (const int descriptor : {1, 2})
    require(write(descriptor, noise.data(), noise.size()) > 0, "a closed standard stream");
}

}  // namespace

bool Device::supports(NSInteger family) const {
  return said.text("families").find(std::to_string(family)) != std::string::npos;
}

Buffer::Buffer(Id maker, NSUInteger length, bool gpu_only)
    : Resource(maker), bytes(length), is_private(gpu_only) {
  device().allocated += length;
}

Buffer::~Buffer() { device().allocated -= bytes.size(); }

extern "C" Id MTLCopyAllDevices() {
  const Machine machine = read_machine();
  misbehave(machine.system.text("fault"));
  Id list = create<List>("NSArray");
  std::vector<Held>& items = as<List>(list).items;
  for (const Section& said : machine.gpus) {
    auto& device = as<Device>(items.emplace_back(create<Device>("MTLDevice")).get());
    device.said = said;
    device.registry_id = first_registry_id + items.size() - 1;
  }
  return list;
}

}  // namespace fake_metal
