#pragma once

#include <string_view>

#include "description.hpp"
#include "newer_types.hpp"

namespace sonde::fake {

// Read from the file named as this library, with ".txt" added.
const std::vector<VulkanFields>& described();

// Does what fault.WHERE asks, and gives the result to return.
VkResult misbehave(const VulkanFields& fields, const std::string& where);

// The driver's functions: answering from the description, or a real driver's with some altered.
PFN_vkVoidFunction replayed(std::string_view name);
PFN_vkVoidFunction wrapped(VkInstance instance, const char* name);
VkResult negotiate_wrapped(std::uint32_t* version);

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// Null if the chain that starts at `head` has none of that type.
template <class Struct>
Struct* in_chain(void* head, VkStructureType type) {
  auto* member = static_cast<VkBaseOutStructure*>(head);
  while (member != nullptr && member->sType != type) member = member->pNext;
  return reinterpret_cast<Struct*>(member);
}

}  // namespace sonde::fake
