add_library(sonde_compose STATIC recipes.cpp error_ranges.cpp)
target_include_directories(sonde_compose PUBLIC ..)
target_link_libraries(sonde_compose PUBLIC sonde_catalogue)
