#include "analysis/c2c/sites.h"

#include <algorithm>

#include <fmt/format.h>

#include "binary/types/library_code.h"

namespace hotline::analysis::c2c {
namespace {

constexpr size_t longest_chain = 16;
constexpr size_t callers_asked_for_types = 2;

}  // namespace

std::vector<binary::SourceFrame> Sites::source_at(const profile::Frame& frame) const {
  const binary::Module& module = modules_[frame.module];
  const std::optional<ElfAddress> address = module.address_of(frame.code_offset());
  return address ? module.source_at(*address) : std::vector<binary::SourceFrame>{};
}

const Sites::Origin& Sites::origin_of(const profile::Frame& frame) {
  const auto [entry, added] = origins_.try_emplace(frame);
  Origin& origin = entry->second;
  if (!added) return origin;
  origin.in_library = binary::is_runtime_library(modules_[frame.module]);
  if (origin.in_library) return origin;
  for (const binary::SourceFrame& source : source_at(frame)) {
    origin.in_library = binary::is_toolchain_source(source.file);
    if (origin.in_library || source.line == 0) continue;
    origin.source = source;
    break;
  }
  return origin;
}

Chain Sites::chain_of(const sharing::Snapshot& snapshot, const sharing::Touch& touch) {
  Chain chain{touch.code};
  for (profile::StackId next = touch.callers; next != profile::empty_stack;
       next = snapshot.stacks[next].caller) {
    if (!origin_of(chain.back()).in_library || chain.size() == longest_chain) break;
    chain.push_back(snapshot.stacks[next].frame);
  }
  return chain;
}

Chain Sites::longer_chain_of(const sharing::Snapshot& snapshot, const sharing::Touch& touch) {
  const size_t length = chain_of(snapshot, touch).size() + callers_asked_for_types;
  Chain chain{touch.code};
  for (profile::StackId next = touch.callers; next != profile::empty_stack && chain.size() < length;
       next = snapshot.stacks[next].caller) {
    chain.push_back(snapshot.stacks[next].frame);
  }
  return chain;
}

Site Sites::site_of(const Chain& chain, bool source_lines) {
  const profile::Frame& code = chain.front();
  const binary::Module& module = modules_[code.module];
  const binary::Symbol* function = module.function_at_offset(code.offset);
  Site site{.code = code,
            .symbol = function != nullptr ? std::string(module.name_of(*function))
                                          : fmt::format("{:#018x}", code.offset.value),
            .object = module.name(),
            .holder = {&module, function}};
  if (!source_lines) return site;
  std::optional<binary::SourceFrame> source = origin_of(chain.back()).source;
  site.through_call = source && chain.size() > 1;
  if (!source) {
    const std::vector<binary::SourceFrame> frames = source_at(code);
    if (frames.empty() || frames.back().line == 0) return site;
    source = frames.back();
  }
  site.function = source->function;
  site.file = source->file;
  site.line = source->line;
  site.written_in = {&modules_[(site.through_call ? chain.back() : code).module], nullptr,
                     source->source};
  return site;
}

void tell_sites_apart(std::vector<Line>& lines) {
  std::vector<Site*> sites;
  for (Line& line : lines) {
    for (Access& access : line.accesses) sites.push_back(&access.site);
    for (OffsetRow& row : line.offsets) sites.push_back(&row.site);
  }
  DistinctFunctions holders(Beside::object);
  DistinctFunctions written(Beside::nothing);
  DistinctFiles files;
  for (const Site* site : sites) {
    holders.add(site->holder);
    if (site->file.empty()) continue;
    written.add(site->written_in);
    files.add(*site->written_in.module, site->written_in.module->keep(site->file));
  }
  holders.update();
  written.update();
  for (Site* site : sites) {
    if (const auto name = holders.qualified_name_of(site->holder)) site->symbol = *name;
    if (const auto name = written.qualified_name_of(site->written_in)) site->function = *name;
    if (!site->file.empty()) site->file_name = files.name_of(*site->written_in.module, site->file);
  }
}

std::optional<Callers> Sites::callers_of(const sharing::Snapshot& snapshot,
                                         std::span<const sharing::Row* const> rows,
                                         const CallGraphStyle& style) {
  const auto has_callers = [](const auto* row) {
    return row->touch.callers != profile::empty_stack;
  };
  if (std::ranges::none_of(rows, has_callers)) return std::nullopt;
  profile::Snapshot stacks{.run = snapshot.run, .modules = snapshot.modules, .threads = {{}}};
  profile::StackTree tree;
  for (const sharing::Row* row : rows) {
    std::vector<profile::SampledFrame> frames{{row->touch.code}};
    for (profile::StackId next = row->touch.callers; next != profile::empty_stack;
         next = snapshot.stacks[next].caller) {
      frames.push_back({snapshot.stacks[next].frame});
    }
    stacks.counts.push_back({.stack = tree.intern(frames), .weight = {row->count, row->count}});
  }
  stacks.stacks = tree.nodes();
  auto graph = std::make_shared<const CallGraph>(stacks, frame_names_, RowKeys{}, style.key);
  const double least = graph->total().period * style.threshold_percent / 100;
  return Callers{graph, graph->whole_tree(style.order, least)};
}

}  // namespace hotline::analysis::c2c
