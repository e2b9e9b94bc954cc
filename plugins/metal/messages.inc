// Every message that the plugin sends: its name here, its selector and its type. All are in macOS 11
// unless a later version is given, and those are sent only to an object that responds to them.

// NSObject
SONDE_MESSAGE(alloc, "alloc", Id())
SONDE_MESSAGE(init, "init", Id())
SONDE_MESSAGE(retain, "retain", Id())
SONDE_MESSAGE(release, "release", void())
SONDE_MESSAGE(responds_to, "respondsToSelector:", Bool(Selector))
SONDE_MESSAGE(is_kind_of, "isKindOfClass:", Bool(Id))

// Foundation's values
SONDE_MESSAGE(string_with, "stringWithCString:encoding:", Id(const char*, Unsigned))
SONDE_MESSAGE(utf8_string, "UTF8String", const char*())
SONDE_MESSAGE(count, "count", Unsigned())
SONDE_MESSAGE(object_at, "objectAtIndex:", Id(Unsigned))
SONDE_MESSAGE(object_for, "objectForKey:", Id(Id))
SONDE_MESSAGE(long_long_value, "longLongValue", Integer())
SONDE_MESSAGE(length, "length", Unsigned())
SONDE_MESSAGE(bytes, "bytes", const void*())
SONDE_MESSAGE(code, "code", Integer())
SONDE_MESSAGE(localized_description, "localizedDescription", Id())

// NSProcessInfo
SONDE_MESSAGE(process_info, "processInfo", Id())
SONDE_MESSAGE(system_version, "operatingSystemVersion", SystemVersion())
SONDE_MESSAGE(physical_memory, "physicalMemory", Unsigned())
SONDE_MESSAGE(thermal_state, "thermalState", ThermalState())
SONDE_MESSAGE(is_low_power_mode, "isLowPowerModeEnabled", Bool())  // 12

// MTLDevice
SONDE_MESSAGE(name, "name", Id())
SONDE_MESSAGE(architecture, "architecture", Id())  // 14
SONDE_MESSAGE(registry_id, "registryID", Unsigned())
SONDE_MESSAGE(supports_family, "supportsFamily:", Bool(Family))
SONDE_MESSAGE(is_low_power, "isLowPower", Bool())
SONDE_MESSAGE(is_removable, "isRemovable", Bool())
SONDE_MESSAGE(has_unified_memory, "hasUnifiedMemory", Bool())
SONDE_MESSAGE(working_set_size, "recommendedMaxWorkingSetSize", Unsigned())
SONDE_MESSAGE(max_buffer_length, "maxBufferLength", Unsigned())
SONDE_MESSAGE(max_threadgroup_memory, "maxThreadgroupMemoryLength", Unsigned())
SONDE_MESSAGE(max_threadgroup, "maxThreadsPerThreadgroup", Size())
SONDE_MESSAGE(max_transfer_rate, "maxTransferRate", Unsigned())
SONDE_MESSAGE(peer_group, "peerGroupID", Unsigned())
SONDE_MESSAGE(new_queue, "newCommandQueue", Id())
SONDE_MESSAGE(new_buffer, "newBufferWithLength:options:", Id(Unsigned, Storage))
SONDE_MESSAGE(new_texture, "newTextureWithDescriptor:", Id(Id))
SONDE_MESSAGE(new_library, "newLibraryWithSource:options:error:", Id(Id, Id, Id*))
SONDE_MESSAGE(new_pipeline, "newComputePipelineStateWithDescriptor:options:reflection:error:",
              Id(Id, Unsigned, Id*, Id*))

// MTLBuffer
SONDE_MESSAGE(contents, "contents", void*())

// MTLTextureDescriptor
SONDE_MESSAGE(describe_texture, "texture2DDescriptorWithPixelFormat:width:height:mipmapped:",
              Id(PixelFormat, Unsigned, Unsigned, Bool))
SONDE_MESSAGE(set_resource_options, "setResourceOptions:", void(Storage))

// MTLCompileOptions and MTLLibrary
SONDE_MESSAGE(set_language_version, "setLanguageVersion:", void(Unsigned))
SONDE_MESSAGE(set_fast_math, "setFastMathEnabled:", void(Bool))
SONDE_MESSAGE(set_math_mode, "setMathMode:", void(MathMode))                             // 15
SONDE_MESSAGE(set_math_functions, "setMathFloatingPointFunctions:", void(MathFunctions))  // 15
SONDE_MESSAGE(new_function, "newFunctionWithName:", Id(Id))

// MTLComputePipelineDescriptor and MTLComputePipelineState
SONDE_MESSAGE(set_function, "setComputeFunction:", void(Id))
SONDE_MESSAGE(set_max_threads, "setMaxTotalThreadsPerThreadgroup:", void(Unsigned))
SONDE_MESSAGE(max_threads, "maxTotalThreadsPerThreadgroup", Unsigned())
SONDE_MESSAGE(execution_width, "threadExecutionWidth", Unsigned())

// MTLCommandQueue and MTLCommandBuffer
SONDE_MESSAGE(unretaining_commands, "commandBufferWithUnretainedReferences", Id())
SONDE_MESSAGE(compute_encoder, "computeCommandEncoder", Id())
SONDE_MESSAGE(blit_encoder, "blitCommandEncoder", Id())
SONDE_MESSAGE(commit, "commit", void())
SONDE_MESSAGE(wait_until_completed, "waitUntilCompleted", void())
SONDE_MESSAGE(status, "status", CommandStatus())
SONDE_MESSAGE(error, "error", Id())
SONDE_MESSAGE(gpu_start_time, "GPUStartTime", double())
SONDE_MESSAGE(gpu_end_time, "GPUEndTime", double())

// The encoders
SONDE_MESSAGE(set_pipeline, "setComputePipelineState:", void(Id))
SONDE_MESSAGE(set_buffer, "setBuffer:offset:atIndex:", void(Id, Unsigned, Unsigned))
SONDE_MESSAGE(set_texture, "setTexture:atIndex:", void(Id, Unsigned))
SONDE_MESSAGE(set_bytes, "setBytes:length:atIndex:", void(const void*, Unsigned, Unsigned))
SONDE_MESSAGE(dispatch, "dispatchThreadgroups:threadsPerThreadgroup:", void(Size, Size))
SONDE_MESSAGE(copy_buffer, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",
              void(Id, Unsigned, Id, Unsigned, Unsigned))
SONDE_MESSAGE(copy_to_texture,
              "copyFromBuffer:sourceOffset:sourceBytesPerRow:sourceBytesPerImage:sourceSize:"
              "toTexture:destinationSlice:destinationLevel:destinationOrigin:",
              void(Id, Unsigned, Unsigned, Unsigned, Size, Id, Unsigned, Unsigned, Origin))
SONDE_MESSAGE(end_encoding, "endEncoding", void())
