#include "records/fit_store.hpp"

#include <algorithm>

#include "cache/stored_json.hpp"
#include "model/text.hpp"

namespace sonde {
namespace {

// Rises when the features or the learners change.
constexpr std::string_view fit_method = "1";

template <class Plain>
std::string_view raw_bytes(std::span<const Plain> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Each half byte is a letter from a to p. That is exact, and unlike numbers or hex digits it
// decodes at the speed of a copy.
template <class Range>
json::value packed(const Range& values) {
  json::string letters;
  for (const std::byte byte : std::as_bytes(std::span(values))) {
    const int bits = std::to_integer<int>(byte);
    letters.push_back(static_cast<char>('a' + bits / 16));
    letters.push_back(static_cast<char>('a' + bits % 16));
  }
  return letters;
}

template <class Plain>
std::vector<Plain> unpacked(const json::value& value) {
  const std::string_view letters = value.as_string();
  std::vector<Plain> values(letters.size() / 2 / sizeof(Plain));
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(values));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::byte>((letters[2 * i] - 'a') * 16 + letters[2 * i + 1] - 'a');
  }
  return values;
}

std::string digest_of(const std::vector<Point>& points) {
  std::string all(fit_method);
  for (const Point& point : points) {
    all += raw_bytes<std::uint64_t>(point.shape);
    all += raw_bytes<double>(std::array{point.work.operations, point.work.bytes, point.seconds});
  }
  return digest(all);
}

}  // namespace

json::value model_json(const TimingModel& model) {
  const BoostedTrees::Parts& smooth = model.smooth.parts();
  return json::object{{"base", packed(std::array{model.floor_seconds, model.seconds_per_operation,
                                                 model.seconds_per_byte, model.largest.operations,
                                                 model.largest.bytes})},
                      {"errors", packed(model.errors)},
                      {"borders", array_of(smooth.borders, packed<std::vector<float>>)},
                      {"questions", packed(smooth.questions)},
                      {"leaves", packed(smooth.leaves)},
                      {"nodes", packed(model.sharp.nodes())}};
}

TimingModel model_from(const json::value& value) {
  const auto base = unpacked<double>(value.at("base"));
  const auto errors = unpacked<TimingModel::Errors>(value.at("errors"));
  BoostedTrees::Parts smooth{vector_from(value.at("borders"), unpacked<float>),
                             unpacked<BoostedTrees::Question>(value.at("questions")),
                             unpacked<float>(value.at("leaves"))};
  using std::ranges::all_of;
  // A question names its feature and border in a byte each, and each border takes 256 bytes to use.
  const bool sound =
      smooth.borders.size() <= 256 &&
      all_of(smooth.borders, [](const auto& borders) { return borders.size() <= 256; }) &&
      all_of(smooth.leaves, [](float leaf) { return std::abs(leaf) < 1e3F; }) &&
      all_of(base, [](double term) { return term >= 0 && term < 1e100; }) &&
      all_of(errors, [](const auto& range) {
        return range.low >= 0 && range.low <= range.high && range.high < 1e100;
      });
  if (!sound) throw std::invalid_argument("a model's figures are out of range");
  return {base.at(0),
          base.at(1),
          base.at(2),
          {base.at(3), base.at(4)},
          {errors.at(0), errors.at(1), errors.at(2)},
          BoostedTrees(std::move(smooth)),
          ExtraTrees(unpacked<ExtraTrees::Node>(value.at("nodes")))};
}

FitModel fits_kept_in(const std::string& cache_folder, const platform::LogSink& log) {
  return [cache_folder, log](const std::vector<Point>& points) {
    const std::string path =
        cache_folder.empty() ? "" : cache_folder + "/views/" + digest_of(points) + ".fit.json";
    TimingModel model;
    if (read_cached(path, log, [&](const json::value& content) { model = model_from(content); }))
      return model;
    model = TimingModel::fit(points);
    write_cached(path, log, model_json(model));
    return model;
  };
}

}  // namespace sonde
