SK_KERNEL(SK_OUT(0, u32, counter)) { counter[0] += 1u; }
