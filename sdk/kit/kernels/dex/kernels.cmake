sonde_kernel(swap dex/markets.h WORKGROUP 128 DEFINES DEX_SWAP)
sonde_kernel(twap_slices dex/markets.h WORKGROUP 128 DEFINES DEX_TWAP_SLICES)
sonde_kernel(twap dex/markets.h WORKGROUP 128 DEFINES DEX_TWAP)
sonde_kernel(order_match dex/markets.h WORKGROUP 64)
