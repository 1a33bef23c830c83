lateconf_library(support)
target_link_libraries(lateconf_support PUBLIC Threads::Threads)
