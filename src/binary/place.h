#pragma once

#include <memory>
#include <string>

#include "base/file.h"

namespace hotline::archive {
class Reader;
}

namespace hotline::binary {

using SharedDescriptor = std::shared_ptr<const Descriptor>;

// A folder that paths resolve inside: a container's root, --symfs, or a section of an archive. By
// default, our own root.
struct Root {
  std::string label;  // The folder's path, for messages. Empty for our own root.
  std::weak_ptr<const Descriptor> folder;  // Expires some time after a container has ended.
  std::shared_ptr<const archive::Reader> archive;
  std::string_view section;

  static Root in_archive(const std::shared_ptr<const archive::Reader>& archive,
                         std::string_view section);
  bool is_ours() const { return label.empty(); }
};

// Null if there is no such folder.
SharedDescriptor open_folder(const std::string& path);

// Where a file may be.
struct Place {
  Root root;
  std::string path;

  Lookup<Descriptor> open() const;
  // Its root is an archive that has it.
  bool is_archived() const;
  std::string describe() const { return root.label + path; }
  // The path of the folder that holds the file, with its closing slash.
  std::string folder() const { return path.substr(0, path.rfind('/') + 1); }
};

}  // namespace hotline::binary
