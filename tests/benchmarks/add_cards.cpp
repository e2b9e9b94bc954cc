// sonde_add_cards COUNT stores that many profiles of a recorded H100 SXM, and prints their ids.
#include <iostream>
#include <sonde/sonde.hpp>

namespace {

sonde::Device recorded_h100(int number) {
  using enum sonde::Unit;
  sonde::Device card;
  card.backend = "recorded";
  card.key = "h100-" + std::to_string(number);
  card.properties.set(SONDE_KEY_NAME, {std::string("NVIDIA H100 80GB HBM3")});
  card.properties.set(SONDE_KEY_KIND, {std::string("discrete")});
  card.properties.set(SONDE_KEY_MEMORY_TOTAL, {std::int64_t{85017493504}});
  card.properties.set(SONDE_KEY_TYPE "f32", {std::string("native")});
  card.properties.set(SONDE_KEY_TYPE "bf16", {std::string("matrix")});
  card.measurements = {
      {SONDE_CEILING_COMPUTE "f32", {65.25e12, operations}},
      {SONDE_CEILING_MATRIX "bf16", {933.4e12, operations}},
      {SONDE_CEILING_MEMORY_READ, {3172.62e9, bytes}},
      {SONDE_CEILING_TO_DEVICE, {55.00e9, bytes}},
      {SONDE_CEILING_TO_HOST, {55.33e9, bytes}},
      {SONDE_CEILING_LAUNCH, {8.79e-6, seconds}},
  };
  return card;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::invalid_argument("give the number of cards");
    const int cards = std::stoi(arguments[1]);
    sonde::Registry registry;
    for (int number = 0; number < cards; ++number)
      std::cout << registry.add_profile(recorded_h100(number)) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "sonde_add_cards: " << error.what() << '\n';
    return 2;
  }
}
