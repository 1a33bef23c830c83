cmake_minimum_required(VERSION 4.4)
project(builder CXX)

find_package(lateconf REQUIRED core)

add_executable(builder main.cpp)
target_link_libraries(builder PRIVATE lateconf::core)
lateconf_add_settings(builder DEFINITIONS settings.toml NAMESPACE builder)
