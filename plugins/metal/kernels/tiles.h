/* The geometry of tile_product.metal, which the plugin shares. */

#define TILE_SIDE 8 /* Of a simdgroup_matrix. */
#define TILE_ROWS 2 /* These two count matrices. */
#define TILE_COLUMNS 4
#define TILE_STEPS 16
#define TILE_SIMD_WIDTH 32
#define TILE_GROUPS_IN_WORKGROUP 4
