#pragma once

#include <memory>

#include "commands/command.h"

namespace hotline::commands::c2c {

std::unique_ptr<Command> make_record();
std::unique_ptr<Command> make_report();
std::unique_ptr<Command> make_top();

}  // namespace hotline::commands::c2c
