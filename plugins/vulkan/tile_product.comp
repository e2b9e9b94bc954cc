#version 450
// The tile_product workload on cooperative matrices. A group is one subgroup's work.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#if defined(I8)
#define Element int8_t
#define ELEMENTS_IN_WORD 4
#define Sum int
#elif defined(FP8)
#extension GL_EXT_float_e4m3 : require
#define Element floate4m3_t
#define ELEMENTS_IN_WORD 4
#define Sum float
#define Narrow float  // Some matrix units keep only 14 of its bits.
#elif defined(BF16)
#extension GL_EXT_bfloat16 : require
#define Element bfloat16_t
#define ELEMENTS_IN_WORD 2
#define Sum float
#else
#define Element float16_t
#define ELEMENTS_IN_WORD 2
#define Sum float
#if defined(F16_NARROW)
#define Narrow float16_t
#endif
#endif

// As in matrix.cpp. The tile is ROWS by COLUMNS of the device's matrices.
#define ROWS 2
#define COLUMNS 4
#define STEPS 16
#define GROUPS_IN_WORKGROUP 4

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 16;
layout(constant_id = 2) const uint N = 16;
layout(constant_id = 3) const uint K = 16;

layout(push_constant) uniform Parameters {
  uint iterations;
  float zero;  // Unknown to the compiler, so that it cannot reuse one iteration's product.
};
layout(binding = 0) restrict readonly buffer A { uint a_words[]; };
layout(binding = 1) restrict readonly buffer B { uint b_words[]; };
layout(binding = 2) restrict writeonly buffer Sums { Sum sums[]; };

#define Accumulator(type) coopmat<type, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define EACH(index, count) [[unroll]] for (uint index = 0; index < count; ++index)

void run_group(uint group) {
  uint stride = K / ELEMENTS_IN_WORD;
  coopmat<Element, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a[ROWS];
  coopmat<Element, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b[COLUMNS];
  EACH(i, ROWS) coopMatLoad(a[i], a_words, i * M * stride, stride, gl_CooperativeMatrixLayoutRowMajor);
  EACH(j, COLUMNS) coopMatLoad(b[j], b_words, j * N * stride, stride, gl_CooperativeMatrixLayoutColumnMajor);

  Accumulator(Sum) total = Accumulator(Sum)(Sum(0));
#if defined(Narrow)
  Accumulator(Narrow) tile[ROWS * COLUMNS];
  EACH(t, ROWS * COLUMNS) tile[t] = Accumulator(Narrow)(Narrow(0));
#else
  Accumulator(Sum) tile[ROWS * COLUMNS];
  EACH(t, ROWS * COLUMNS) tile[t] = total;
#endif

  for (uint n = iterations; n > 0; --n) {
    // Left rolled: eight independent products fill the pipeline, and compile far sooner.
    [[dont_unroll]] for (uint s = 0; s < STEPS; ++s) {
      EACH(t, ROWS * COLUMNS) tile[t] = coopMatMulAdd(a[t / COLUMNS], b[t % COLUMNS], tile[t]);
    }
#if defined(Narrow)
    EACH(t, ROWS * COLUMNS) {
      total += Accumulator(Sum)(tile[t]);
      tile[t] *= Narrow(zero);
    }
#endif
  }

#if !defined(Narrow)
  EACH(t, ROWS * COLUMNS) total += tile[t];
#endif
  coopMatStore(total, sums, group * M * N, N, gl_CooperativeMatrixLayoutRowMajor);
}

void main() {
  // The same work whichever subgroup size the driver picks.
  for (uint g = gl_SubgroupID; g < GROUPS_IN_WORKGROUP; g += gl_NumSubgroups)
    run_group(gl_WorkGroupID.x * GROUPS_IN_WORKGROUP + g);
}
