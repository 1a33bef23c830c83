cmake_minimum_required(VERSION 4.4)
project(builder CXX)

find_package(lateconf REQUIRED core)

add_executable(builder main.cpp)
target_link_libraries(builder PRIVATE lateconf::reflect)
