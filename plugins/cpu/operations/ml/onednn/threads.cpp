#include "threads.hpp"

namespace sonde::cpu::ml::onednn {

// These are found through oneDNN, so they are of whichever runtime it uses.
OpenMpThreads::OpenMpThreads(const plugin::Library& library, const Team& team)
    : team_(team),
      caller_({team.cpus().front()}),
      set_count_(library.find<void(int)>("omp_set_num_threads")),
      pause_(library.find<int(int)>("omp_pause_resource_all")) {
  if (set_count_ == nullptr) {
    throw PluginError(SONDE_UNSUPPORTED,
                      library.path() + " does not use OpenMP, so its threads cannot be placed");
  }
  number_ = library.get<int()>("omp_get_thread_num");
  parallel_ = library.get<std::remove_pointer_t<decltype(parallel_)>>("GOMP_parallel");
  count_before_ = library.get<int()>("omp_get_max_threads")();
  set_count_(static_cast<int>(team.size()));
}

OpenMpThreads::~OpenMpThreads() {
  constexpr int soft_pause = 1;
  if (pause_ != nullptr) pause_(soft_pause);
  set_count_(count_before_);
}

void OpenMpThreads::place() {
  const auto pin = [](void* data) {
    const auto& self = *static_cast<const OpenMpThreads*>(data);
    const int thread = self.number_();
    if (thread != 0) place_thread(self.team_.cpus(), thread);
  };
  caller_.run([](unsigned) {});
  parallel_(pin, this, team_.size(), 0);
}

}  // namespace sonde::cpu::ml::onednn
