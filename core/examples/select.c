/* Prints the best device for a matrix product. */
#include <sonde/sonde.h>
#include <stdio.h>

int main(void) {
  const uint64_t shape[] = {4096, 4096, 4096};
  const sonde_step step = {
      .struct_size = sizeof step, .operation = "matmul", .dimensions = 3, .shape = shape};
  const sonde_job job = {.struct_size = sizeof job, .step_count = 1, .steps = &step};

  sonde_registry* registry = NULL;
  sonde_devices* selected = NULL;
  sonde_error* error = sonde_open(NULL, &registry);
  if (!error) error = sonde_select(registry, &job, NULL, &selected);
  sonde_close(registry);
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    sonde_free(error);
    return 1;
  }

  const sonde_device_info* best = sonde_devices_at(selected, 0);
  printf("%s %s\n", best->id, best->name);
  sonde_value memory = {.struct_size = sizeof memory};
  if (sonde_property(best, SONDE_KEY_MEMORY_TOTAL, &memory)) printf("%.0f bytes\n", memory.real);
  sonde_devices_free(selected);
  return 0;
}
