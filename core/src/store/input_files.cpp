// The files that people write: timings, cases and jobs.
#include <sonde/parse.hpp>
#include <sonde/selection.hpp>

#include "base/input.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "model/query.hpp"
#include "store/fields.hpp"
#include "store/host_data.hpp"

namespace sonde {
namespace {

Shape typed_shape(const json::value* value, std::string_view operation) {
  if (value == nullptr) return {};
  if (value->is_string()) {
    const std::string_view text = trim(value->get_string());
    // A table's cell may hold a list or a tuple as text.
    const bool is_list = (text.starts_with('[') && text.ends_with(']')) ||
                         (text.starts_with('(') && text.ends_with(')'));
    if (!is_list) return parse_shape(text, operation);
    const std::string_view sizes = trim(text.substr(1, text.size() - 2));
    return parse_shape(sizes.substr(0, sizes.size() - (sizes.ends_with(',') ? 1 : 0)));
  }
  return vector_from(value->is_array() ? *value : json::array{*value},
                     [](const json::value& entry) {
                       const double size = typed_number(entry, "shape");
                       if (size < 1 || size > 0x1p53 || size != std::floor(size))
                         throw InputError("a shape's sizes are whole numbers from 1 up");
                       return static_cast<std::uint64_t>(size);
                     });
}

// A table that was flattened from JSON has a column for each attribute, with this prefix.
constexpr std::string_view attribute_column = "with.";

Attributes typed_attributes(const Fields& fields) {
  const auto text_of = [](const json::value& value) {
    return value.is_string()   ? string_from(value)
           : value.is_double() ? std::to_string(value.get_double())
                               : json_text(value);
  };
  std::string text;
  const auto add = [&](std::string_view name, const json::value& value) {
    std::string number = text_of(value);
    if (number.ends_with(".000000")) number.resize(number.size() - 7);
    text.append(",").append(name).append("=").append(number);
  };
  if (const json::value* with = fields.find("with"); with != nullptr && with->is_object()) {
    for (const auto& field : with->get_object()) {
      if (!field.value().is_null()) add(field.key(), field.value());
    }
  } else if (with != nullptr) {
    text = text_of(*with);
  }
  for (const std::string& name : fields.starting_with(attribute_column))
    add(name.substr(attribute_column.size()), *fields.find(name));
  return parse_attributes(text);
}

// Refuses an attribute that is given outside "with": ignoring it would file the entry under another
// case.
void refuse_loose_attributes(const Fields& fields, const Case& what) {
  const Operation* operation = find_operation(what.operation);
  if (operation == nullptr) return;
  for (const Attribute& attribute : operation->attributes) {
    const std::string name(attribute.name);
    if (fields.find(name) != nullptr)
      throw InputError(
          std::string("\"")
              .append(name)
              .append("\" is an attribute, so put it in \"with\", or in a column named with.")
              .append(name));
  }
}

bool typed_flag(const Fields& fields, const std::string& name) {
  const json::value* value = fields.find(name);
  if (value != nullptr && value->is_bool()) return value->get_bool();
  const std::string text =
      value == nullptr ? "0"
                       : lower_case(value->is_string() ? fields.text(name) : json_text(*value));
  if (text != "0" && text != "1" && text != "true" && text != "false")
    throw InputError("\"" + name + "\" is not true or false");
  return text == "1" || text == "true";
}

Case typed_case(const Fields& fields) {
  const std::string operation = fields.text("op");
  if (operation.empty()) throw InputError("it has no \"op\"");
  Case what =
      make_case(operation, fields.text("dtype"), typed_shape(fields.find("shape"), operation),
                fields.text("implementation"), typed_attributes(fields));
  refuse_loose_attributes(fields, what);
  work_of(what);  // Refuses a shape that the operation cannot have.
  return what;
}

// What a rate counts unless it says otherwise.
std::string plain_rate_unit(const Case& what) {
  const Operation* operation = catalogued(what);
  return operation != nullptr && operation->unit == Unit::bytes ? "B/s" : "op/s";
}

// Such as signatures/s, for a case that has items.
std::string item_rate_unit(const Case& what) {
  return std::string(catalogued(what)->items.name) + "/s";
}

Record typed_record(const Fields& fields, Case given) {
  Record record{std::move(given), fields.number("seconds", 0), fields.number("rate", 0), false,
                fields.text("device")};
  const std::string unit = fields.text("unit");
  const bool has_seconds = fields.find("seconds") != nullptr;
  if (unit.empty() || (!has_seconds && fields.find("rate") == nullptr)) return record;
  const Case& what = record.what;
  const double items = items_in(what);
  if (has_seconds) {
    const std::optional<Quantity> one = parse_quantity("1 " + unit, BareLetter::power_of_1000);
    if (!one || one->dimension != Dimension::seconds)
      throw InputError("\"unit\" is " + unit + ", and \"seconds\" may be in s, ms, us or ns");
    record.seconds *= one->value;
  } else if (items > 0 && lower_case(unit) == item_rate_unit(what)) {
    record.seconds = items / std::exchange(record.rate, 0);
  } else if (unit != plain_rate_unit(what)) {
    throw InputError("\"unit\" is " + unit + ", and this \"rate\" may be in " +
                     (items > 0 ? item_rate_unit(what) + " or " : "") + plain_rate_unit(what));
  }
  return record;
}

// Where a comma is the decimal mark, the point in 1.234 may group thousands.
class DecimalMarks {
 public:
  void add(const json::value* number) {
    if (number == nullptr || !number->is_string()) return;
    const std::string_view text = trim(number->get_string());
    has_comma_ = has_comma_ || text.find(',') != std::string_view::npos;
    if (could_group_thousands(text, '.')) doubtful_ = text;
    if (has_comma_ && !doubtful_.empty())
      throw InputError("the file has decimal commas, so the point in " + doubtful_ +
                       " could group thousands; write it without one");
  }

 private:
  bool has_comma_ = false;
  std::string doubtful_;
};

// Reads the entries of a file of timings or cases, which may be one and the same.
template <class Convert>
auto parse_entries(std::string_view text, Problems* warnings, Convert convert) {
  const std::vector<std::string_view> usual = {
      "op", "dtype", "shape", "with", "implementation", "seconds", "rate", "unit", "device"};
  std::vector<decltype(convert(std::declval<Fields>(), Case{}))> items;
  std::set<std::string> ignored;
  for_each_entry(text, "op", [&](const Fields& fields) {
    Case what = typed_case(fields);
    const std::vector<std::string> attributes = fields.starting_with(attribute_column);
    std::vector<std::string_view> known = usual;
    known.insert(known.end(), attributes.begin(), attributes.end());
    // Extra fields are allowed only if "dtype" is given, since otherwise one of them may be the
    // type, misnamed.
    if (fields.find("dtype") == nullptr) fields.allow_only(known);
    Query(what).require_shape();
    items.push_back(convert(fields, std::move(what)));
    for (std::string& name : fields.other_than(known)) {
      if (ignored.size() < 20) ignored.insert(std::move(name));
    }
  });
  if (warnings != nullptr && !ignored.empty())
    warnings->emplace_back("these fields mean nothing to Sonde, and were passed over: " +
                           join(ignored, ", "));
  return items;
}

}  // namespace

std::vector<Record> parse_records(std::string_view text, Problems* warnings) {
  DecimalMarks marks;
  std::set<std::string> doubts;
  auto records = parse_entries(text, warnings, [&](const Fields& fields, Case what) {
    marks.add(fields.find("seconds"));
    marks.add(fields.find("rate"));
    if (fields.find("seconds") == nullptr && fields.text("unit").empty() && items_in(what) > 0)
      doubts.insert("the rates of " + what.operation + " were read as " + plain_rate_unit(what) +
                    "; if they are " + item_rate_unit(what) + ", give that as their \"unit\"");
    return checked_record(typed_record(fields, std::move(what)));
  });
  if (warnings != nullptr) warnings->insert(warnings->end(), doubts.begin(), doubts.end());
  return records;
}

std::vector<Case> parse_cases(std::string_view text, Problems* warnings) {
  return parse_entries(text, warnings, [](const Fields& /*fields*/, Case what) { return what; });
}

Job parse_job(std::string_view text) {
  json::value content = parse_typed_json(input_text(text, 16 << 20));
  if (content.is_array()) content = json::object{{"operations", content}};
  const Fields fields(content);
  // A mistyped field would silently change the answer.
  fields.allow_only({"operations", "memory", "to_device", "to_host"});
  Job job{{}, fields.size("memory"), fields.size("to_device"), fields.size("to_host")};
  const json::value* steps = fields.find("operations");
  if (steps == nullptr) return job;
  if (!steps->is_array()) throw InputError("\"operations\" is not a list");
  for (const json::value& step : steps->get_array()) {
    try {
      const Fields of_step(step);
      of_step.allow_only({"op", "dtype", "shape", "with", "count", "reuse", "implementation"});
      job.steps.push_back(
          {typed_case(of_step), of_step.number("count", 1), typed_flag(of_step, "reuse")});
    } catch (const InputError& error) {
      throw InputError("operation " + std::to_string(job.steps.size() + 1) + ": " + error.what());
    }
  }
  return job;
}

}  // namespace sonde
