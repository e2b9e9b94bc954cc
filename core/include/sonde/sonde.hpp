// Sonde's C++ API. docs/api.md is its guide.
#pragma once

#include <memory>
#include <sonde/advice.hpp>
#include <sonde/diagnosis.hpp>
#include <sonde/files.hpp>
#include <sonde/inference.hpp>
#include <sonde/model.hpp>
#include <sonde/options.hpp>
#include <sonde/parse.hpp>
#include <sonde/reference.hpp>
#include <sonde/report.hpp>
#include <sonde/selection.hpp>
#include <sonde/snapshot.hpp>
#include <sonde/support.hpp>

namespace sonde {

SONDE_FUNCTION std::string_view version();

// Finds devices when first asked, from the cache if that is still valid. It measures, or opens a
// device, only when told to. Any thread may call it, and between calls it holds no process, thread
// or file. A device is named by its id, its key, or "auto" for the best; a name that is not there
// throws InputError. The calls that predict, compare or time also take a reference chip, such as
// "ref:rtx-4090", and the devices of Options::beside.
class Registry {
 public:
  SONDE_FUNCTION explicit Registry(const Options& options = {});
  SONDE_FUNCTION Registry(Registry&&) noexcept;
  SONDE_FUNCTION Registry& operator=(Registry&&) noexcept;
  SONDE_FUNCTION ~Registry();

  // The devices, with the ceilings measured so far. Later calls do not change the returned Machine.
  SONDE_FUNCTION std::shared_ptr<const Machine> machine() const;
  // Only the named devices, in that order, even if they are not from this machine. If `names` is
  // empty, all devices.
  SONDE_FUNCTION std::shared_ptr<const Machine> machine(
      const std::vector<std::string>& names) const;
  // The chips that Sonde has datasheets for. With `text`, only those whose names contain its words.
  SONDE_FUNCTION Machine reference_chips(std::string_view text = {}) const;
  // Replaces "auto" in `names` with the best device's id, since Machine cannot look up "auto".
  SONDE_FUNCTION std::vector<std::string> resolved(const std::vector<std::string>& names) const;

  struct BackendInfo {
    std::string name;
    bool is_available = false;  // It has a device that can be used.
    bool is_gpu = false;        // It has a GPU, and not only a software one.
  };
  SONDE_FUNCTION std::vector<BackendInfo> backends() const;
  struct Offering {
    std::vector<std::string> operations;
    std::vector<std::string> categories;
  };
  // The operations that some device of the backend supports in some type. Estimated support does
  // not count.
  SONDE_FUNCTION Offering offering(std::string_view backend) const;
  // Probes again, whatever the cache holds.
  SONDE_FUNCTION void refresh();
  // Asks the drivers for the devices' live state. If `devices` is empty, asks about every device.
  SONDE_FUNCTION std::vector<Status> status(const std::vector<std::string>& devices = {}) const;
  // Probes again, and says why a device is missing or slow.
  SONDE_FUNCTION Diagnosis diagnose();

  // Probes afresh, measures the devices that nobody is using, and judges them.
  SONDE_FUNCTION Health check(const Expectations& expected = {});
  // All that is known, with no user's name, home folder or serial number in it. It asks the
  // drivers about their devices' health, and measures nothing.
  SONDE_FUNCTION Snapshot snapshot() const;
  // The snapshot in one of export_formats(), as `sonde export` writes it.
  SONDE_FUNCTION std::string export_as(const ExportOptions& options);
  // Whether the registry was opened on Options::snapshot. If so, nothing is measured whatever the
  // budget, all memory counts as free, and the calls that need the live machine, its cache or its
  // data throw InputError.
  SONDE_FUNCTION bool is_recorded() const;
  // If the registry was opened on a snapshot, adds its host and time to the output of report().
  SONDE_FUNCTION std::string labelled(std::string answer, Format format) const;

  // Measures ceilings and stores them. The answer has those devices, with this run's figures.
  SONDE_FUNCTION Machine bench(const BenchOptions& options = {});
  // A default case for each operation of the catalogue, then for each that the devices' plugins
  // add.
  SONDE_FUNCTION std::vector<Case> cases(const std::vector<std::string>& devices = {}) const;
  // Times cases of those operations, by every implementation or the one that a case names, and
  // stores the timings.
  SONDE_FUNCTION std::vector<SupportRow> time(const std::vector<Case>& cases,
                                              const TimingOptions& options = {});
  // Like time(), but measures nothing: it answers from what is already known.
  SONDE_FUNCTION std::vector<SupportRow> support(
      const std::vector<Case>& cases, const std::vector<std::string>& devices = {}) const;

  // Returns nothing if the device cannot run the case, or nothing is known to predict it from. A
  // case that names an implementation is predicted from that implementation's timings alone.
  SONDE_FUNCTION std::optional<Prediction> predict(std::string_view device, const Case& what) const;
  // Calibrates within the budget, and says why for each case that has no time. An operation that is
  // neither in the catalogue nor in any record throws InputError.
  SONDE_FUNCTION Predictions predict_all(std::string_view device, const std::vector<Case>& cases,
                                         double budget_seconds = 0);
  // Measures what predict lacks for these cases: ceilings, a model of each operation, and a few
  // cases themselves where that is quick. It does nothing where that has been done.
  SONDE_FUNCTION void calibrate(std::string_view device, const std::vector<Case>& cases,
                                double budget_seconds = usual_budget_seconds);
  // A whole job on those devices or, with none, on each chip. It calibrates within the budget.
  SONDE_FUNCTION JobPredictions predict_job(const Job& job,
                                            const std::vector<std::string>& devices = {},
                                            double budget_seconds = 0);
  // Predicts a language model's speed on each chip, from its GGUF file, its config.json or its
  // folder. Reads only the header, and times any runtime operations that are not yet timed.
  SONDE_FUNCTION ModelAnswer predict_model(const std::string& path, const ModelUse& use = {});
  // Like predict_model, but allows for the machine's current load and chooses a device.
  SONDE_FUNCTION ModelAnswer select_model(const std::string& path, const ModelUse& use = {});
  // With no job, the best device in general. It measures only within the constraints' budget.
  SONDE_FUNCTION Selection select(const Job& job = {}, const Constraints& constraints = {});
  // The first device that select gives, and so the best backend.
  SONDE_FUNCTION std::optional<DeviceRef> best(const Job& job = {},
                                               const Constraints& constraints = {});
  // Reads the free memory afresh.
  SONDE_FUNCTION Fit fit(std::string_view device, std::uint64_t bytes, double headroom = 0) const;
  SONDE_FUNCTION TuningHints hints(std::string_view device, DataType type = DataType::f32) const;
  SONDE_FUNCTION Comparison compare(const std::vector<std::string>& devices) const;
  SONDE_FUNCTION std::vector<Advice> advise(std::string_view device) const;

  // A host's own data. It is kept in the data folder, through refreshes and driver updates. Each
  // call stores all that it is given or, if it throws, nothing.
  SONDE_FUNCTION void record(std::string_view device, const std::vector<Record>& records);
  // Stores the timings in a file (see parse_records) under the name `implementation`.
  SONDE_FUNCTION Recording record_file(std::string_view device, const std::string& path,
                                       const std::string& implementation);
  // Throws InputError, with the choices, unless the operation is the catalogue's, a plugin's or in
  // some record. With `may_open`, it first opens the devices whose operations are unknown.
  SONDE_FUNCTION void require_known(const std::vector<Case>& cases, bool may_open = false) const;
  SONDE_FUNCTION std::vector<Record> records(std::string_view device) const;
  // The devices that have timings for the case, fastest first.
  SONDE_FUNCTION std::vector<Selection::Ranked> rank(const Case& what) const;
  // Times `run`, which must run that many iterations and wait for them. Records the time of one
  // iteration under the case's implementation. If one was already recorded under this driver,
  // returns that instead.
  SONDE_FUNCTION double autotune(std::string_view device, const Case& what,
                                 const std::function<void(std::uint32_t iterations)>& run);
  // Stores a value that then appears as the device's property flag.NAME.
  SONDE_FUNCTION void set_flag(std::string_view device, const std::string& name,
                               const Property& value);
  // Adds a device that no plugin knows, from its backend, key, properties and measurements. Returns
  // its id.
  SONDE_FUNCTION std::string add_profile(const Device& device);
  // Deletes the recorded data of the backends in use: all of them, unless Options::backends or
  // SONDE_BACKENDS names some.
  SONDE_FUNCTION void clear_recorded();

  using CacheInfo = sonde::CacheInfo;
  SONDE_FUNCTION CacheInfo cache_info() const;
  // Deletes the cached probes and measurements of the backends in use.
  SONDE_FUNCTION void clear_cache();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sonde
