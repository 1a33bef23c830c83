// The core, with Ansible's settings. Link `lateconf::lateconf`.
#pragma once

// IWYU pragma: begin_exports
#include <lateconf/ansible.hpp>
#include <lateconf/ansible_application.hpp>
#include <lateconf/ansible_installation.hpp>
#include <lateconf/ansible_plugins.hpp>
#include <lateconf/core.hpp>
// IWYU pragma: end_exports
