/* The geometry of tile_product.cl, which its launch plan shares. */
#pragma once

/* One DPAS multiplies 8 rows by a column for each lane, 32 bytes deep. */
#define DPAS_ROWS 8
#define DPAS_DEPTH_BYTES 32

/* A sub-group's tile, in such blocks. The units need a run of products that share their columns. */
#define TILE_ROW_BLOCKS 4
#define TILE_COLUMN_BLOCKS 2
#define TILE_STEPS 16
#define TILE_WORKGROUP 128
