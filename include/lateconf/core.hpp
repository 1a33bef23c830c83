// All that an executor with settings of its own needs. Link `lateconf::core`.
#pragma once

// IWYU pragma: begin_exports
#include <lateconf/config_manager.hpp>
#include <lateconf/constants.hpp>
#include <lateconf/live_config.hpp>
#include <lateconf/load.hpp>
#include <lateconf/process.hpp>
#include <lateconf/sweep.hpp>
#include <lateconf/tmp_factory.hpp>
// IWYU pragma: end_exports
