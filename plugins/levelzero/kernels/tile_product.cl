/* The tile_product workload on XMX units, by cl_intel_subgroup_matrix_multiply_accumulate and its
 * tf32 addition. A group is one sub-group's work. LANES is the device's least sub-group size, 8 or
 * 16. Parameters: iterations. */
#include "tiles.h"

/* The lanes hold a block of A in the order of its bytes, a Piece each in turn. */
#if defined(TF32)
typedef float Piece;
typedef float4 Rows;
typedef float8 Column;
#elif LANES == 16
typedef short Piece;
typedef short8 Rows;
typedef int8 Column;
#else
typedef int Piece;
typedef int8 Rows;
typedef int8 Column;
#endif

#if defined(I8)
typedef int8 Sums;
typedef uint Sum; /* It wraps. */
#else
typedef float8 Sums;
typedef float Sum;
#endif

/* The driver's compiler supplies it. */
Sums __attribute__((overloadable, convergent)) MULTIPLY_ADD(Rows a, Column b, Sums sums);

#define PIECES (sizeof(Rows) / sizeof(Piece))
#define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

__kernel __attribute__((reqd_work_group_size(TILE_WORKGROUP, 1, 1), intel_reqd_sub_group_size(LANES)))
void sk_entry(__global const Piece* a_pieces, __global const Column* b_columns, __global Sum* parts,
              uint16 parameters) {
  /* Workgroups of one dimension are cut into sub-groups in order. */
  const uint thread = (uint)get_global_id(0);
  const uint lane = thread % LANES;

  Rows a[TILE_ROW_BLOCKS];
  Column b[TILE_COLUMN_BLOCKS];
  Sums tile[TILE_COLUMN_BLOCKS][TILE_ROW_BLOCKS];
  EACH(i, TILE_ROW_BLOCKS) EACH(p, PIECES) a[i][p] = a_pieces[(i * PIECES + p) * LANES + lane];
  EACH(j, TILE_COLUMN_BLOCKS) {
    b[j] = b_columns[j * LANES + lane];
    EACH(i, TILE_ROW_BLOCKS) EACH(row, DPAS_ROWS) tile[j][i][row] = 0;
  }

  for (uint n = parameters[0]; n > 0; --n) {
    EACH(step, TILE_STEPS) EACH(j, TILE_COLUMN_BLOCKS) EACH(i, TILE_ROW_BLOCKS) {
      tile[j][i] = MULTIPLY_ADD(a[i], b[j], tile[j][i]);
    }
  }

  Sum part = 0;
  EACH(j, TILE_COLUMN_BLOCKS) EACH(i, TILE_ROW_BLOCKS) EACH(row, DPAS_ROWS) {
    part += (Sum)tile[j][i][row];
  }
  parts[thread] = part;
}
