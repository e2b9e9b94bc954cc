sonde_cpu_family(blocks blocks.cpp modmul_words.cpp modmul_ifma.cpp modmul_neon.cpp)
