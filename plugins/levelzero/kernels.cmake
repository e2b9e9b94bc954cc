# Compiles each kernel to a SPIR-V module of its own, so that a device never sees a type it lacks.

set(spirv_folder ${CMAKE_CURRENT_BINARY_DIR}/spirv)
file(MAKE_DIRECTORY ${spirv_folder})
set(modules "")

# add_module(NAME SOURCE OPTION...) makes NAME.spv, whose kernel is sonde_NAME.
# The driver optimises, as it does after its own OpenCL front end. LLVM's passes would first make
# instructions and integer widths that SPIR-V lacks.
function(add_module name source)
  set(stem ${spirv_folder}/${name})
  set(options ${ARGN})
  if(NOT -DSK_NEEDS_F64 IN_LIST options)
    list(APPEND options -Xclang -cl-ext=-cl_khr_fp64)
  endif()
  if(spirv_release EQUAL 15) # Its translator needs typed pointers, which are no longer its default.
    list(APPEND options -Xclang -no-opaque-pointers)
  endif()
  add_custom_command(OUTPUT ${stem}.spv BYPRODUCTS ${stem}.bc
    COMMAND ${SONDE_SPIRV_CLANG} --target=spir64 -x cl -cl-std=CL1.2 -O2 -Xclang -disable-llvm-passes
            -I${SONDE_KERNEL_DIR} -Dsk_entry=sonde_${name} ${options}
            -MD -MF ${stem}.d -MT ${stem}.spv -emit-llvm -c ${source} -o ${stem}.bc
    COMMAND ${SONDE_LLVM_SPIRV} --spirv-max-version=1.2 ${stem}.bc -o ${stem}.spv
    DEPENDS ${source} DEPFILE ${stem}.d VERBATIM)
  set(modules ${modules} ${name} ${stem}.spv PARENT_SCOPE)
endfunction()

foreach(kernel IN LISTS SONDE_KERNELS)
  sonde_kernel_source(${kernel} file defines)
  add_module(${kernel} ${SONDE_KERNEL_DIR}/${file} -DSK_LANES=1 ${defines}
    --include=${CMAKE_CURRENT_SOURCE_DIR}/kernels/prelude.h)
endforeach()

# As in matrix.cpp.
function(add_matrix_modules type depth)
  string(TOUPPER ${type} define)
  foreach(lanes IN LISTS ARGN)
    add_module(dpas${lanes}_${type} ${CMAKE_CURRENT_SOURCE_DIR}/kernels/tile_product.cl -D${define}
      -DLANES=${lanes} -DMULTIPLY_ADD=intel_sub_group_${type}_${type}_matrix_mad_k${depth})
  endforeach()
  set(modules ${modules} PARENT_SCOPE)
endfunction()
add_matrix_modules(f16 16 8 16)
add_matrix_modules(bf16 16 8 16)
add_matrix_modules(i8 32 8 16)
add_matrix_modules(tf32 8 16)

sonde_embed(sonde_levelzero levelzero_modules ${modules})
